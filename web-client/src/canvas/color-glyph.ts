// COLR glyphs, recorded on offscreen canvases so that they stay sharp at any size.

import { type Color, type ColorLine, PaintExtend, PaintFuncs } from "harfbuzzjs";
import { Cache } from "../base/cache.js";
import { clamp } from "../base/math.js";
import { channelsOf } from "../base/pixels.js";
import type { Box } from "../paint/matrix.js";
import type { PaintImage } from "../paint/paint-image.js";
import type { CanvasGradient } from "../recorder/shaders.js";
import type { Face } from "../text/face.js";
import { Canvas } from "./canvas.js";
import type { CanvasRenderingContext2D } from "./context.js";
import { PAINT_IMAGE } from "./image-source.js";
import { Path2D } from "./path2d.js";

const CANVAS_SIDE = 256;
/** Half the side, in font units, of a rect that covers any glyph. */
const PAINT_EXTENT = 2 ** 17;
/** Canvas gradients only pad, so a repeating one is unrolled this often each way. */
const UNROLLED_PERIODS = 8;

/** In the order of OpenType's composite modes. "destination" draws nothing. */
const OPERATIONS = `clear copy destination source-over destination-over source-in destination-in
  source-out destination-out source-atop destination-atop xor lighter screen overlay darken lighten
  color-dodge color-burn hard-light soft-light difference exclusion multiply hue saturation color
  luminosity`.split(/\s+/);

/** The glyph's own canvas, and one more for each open group. */
const stack: CanvasRenderingContext2D[] = [];
const top = () => stack[stack.length - 1];
const drawn = new Cache<string, { paintImage: PaintImage; bounds: Box }>(1024);
let functions: PaintFuncs | undefined;

function css({ red, green, blue, alpha }: Color): string {
  return `rgba(${red}, ${green}, ${blue}, ${alpha / 255})`;
}

function paint(style: string | CanvasGradient): void {
  top().fillStyle = style;
  top().fillRect(-PAINT_EXTENT, -PAINT_EXTENT, 2 * PAINT_EXTENT, 2 * PAINT_EXTENT);
}

function unroll({ extend, colorStops }: ColorLine) {
  const stops = [...colorStops].sort((p, q) => p.offset - q.offset);
  const first = stops[0].offset;
  const period = stops[stops.length - 1].offset - first;
  if ((extend !== PaintExtend.REPEAT && extend !== PaintExtend.REFLECT) || period === 0)
    return stops;
  return Array.from({ length: 2 * UNROLLED_PERIODS + 1 }, (_, at) => at - UNROLLED_PERIODS).flatMap(
    (turn) => {
      const mirrored = extend === PaintExtend.REFLECT && turn % 2 !== 0;
      return (mirrored ? [...stops].reverse() : stops).map((stop) => ({
        ...stop,
        offset: turn * period + (mirrored ? 2 * first + period - stop.offset : stop.offset),
      }));
    },
  );
}

/** `create` makes a gradient for a range of offsets, and returns the range that it covers. */
function paintGradient(
  line: ColorLine,
  create: (from: number, to: number) => [CanvasGradient, number, number],
): void {
  if (line.colorStops.length === 0) return;
  const stops = unroll(line);
  const [gradient, from, to] = create(
    Math.min(stops[0].offset, 0),
    Math.max(stops[stops.length - 1].offset, 1),
  );
  for (const { offset, color } of to < from ? stops.reverse() : stops) {
    gradient.addColorStop(clamp((offset - from) / (to - from) || 0, 0, 1), css(color));
  }
  paint(gradient);
}

function clipTo(path: Path2D): void {
  top().save();
  top().clip(path);
}

function newContext(): CanvasRenderingContext2D {
  return new Canvas(undefined, CANVAS_SIDE, CANVAS_SIDE).getContext("2d");
}

function setGradientFunctions(funcs: PaintFuncs): void {
  funcs.setLinearGradientFunc((line, x0, y0, x1, y1, x2, y2) => {
    // Colours are constant along the line from the first point to the third.
    const [normalX, normalY] = [y2 - y0, x0 - x2];
    const share = ((x1 - x0) * normalX + (y1 - y0) * normalY) / (normalX ** 2 + normalY ** 2) || 0;
    const at = (t: number) => [x0 + t * share * normalX, y0 + t * share * normalY] as const;
    paintGradient(line, (from, to) => [
      top().createLinearGradient(...at(from), ...at(to)),
      from,
      to,
    ]);
  });
  funcs.setRadialGradientFunc((line, x0, y0, r0, x1, y1, r1) => {
    const at = (t: number) =>
      [x0 + t * (x1 - x0), y0 + t * (y1 - y0), Math.max(r0 + t * (r1 - r0), 0)] as const;
    const apex = r0 / (r0 - r1);
    paintGradient(line, (first, last) => {
      const from = r1 > r0 ? Math.max(first, apex) : first;
      const to = r1 < r0 ? Math.min(last, apex) : last;
      return [top().createRadialGradient(...at(from), ...at(to)), from, to];
    });
  });
  funcs.setSweepGradientFunc((line, x, y, start, end) => {
    const offsetOf = (angle: number) => (angle - start) / (end - start);
    const gradient = top().createConicGradient(0, x, y);
    paintGradient(line, () => [gradient, offsetOf(0), offsetOf(2 * Math.PI)]);
  });
}

function createFunctions(): PaintFuncs {
  const funcs = new PaintFuncs();
  funcs.setPushTransformFunc((a, b, c, d, e, f) => {
    top().save();
    top().transform(a, b, c, d, e, f);
  });
  funcs.setPopTransformFunc(() => top().restore());
  funcs.setPushClipGlyphFunc((glyph, font) => clipTo(new Path2D(font.glyphToPath(glyph))));
  funcs.setPushClipRectangleFunc((left, low, right, high) =>
    clipTo(new Path2D(`M${left} ${low}H${right}V${high}H${left}Z`)),
  );
  funcs.setPopClipFunc(() => top().restore());
  funcs.setColorFunc((_, color) => paint(css(color)));
  funcs.setPushGroupFunc(() => {
    const group = newContext();
    group.setTransform(top().getTransform());
    stack.push(group);
  });
  funcs.setPopGroupFunc((mode) => {
    const { canvas } = top();
    stack.pop();
    if (OPERATIONS[mode] === "destination") return;
    top().save();
    top().resetTransform();
    top().globalCompositeOperation = OPERATIONS[mode] as GlobalCompositeOperation;
    top().drawImage(canvas, 0, 0);
    top().restore();
  });
  setGradientFunctions(funcs);
  return funcs;
}

/** `bounds` is where the picture goes, in ems. `color` is for the parts that take the text's. */
export function colorGlyph(face: Face, glyph: number, color: number) {
  const key = `${face.serial} ${glyph} ${color}`;
  const known = drawn.get(key);
  if (known) return known;
  const bounds = face.boundsOf(glyph);
  if (bounds.left === bounds.right || bounds.top === bounds.bottom) return undefined;
  const context = newContext();
  const { left, top, right, bottom } = bounds;
  context.scale(CANVAS_SIDE / (right - left), CANVAS_SIDE / (bottom - top));
  context.translate(-left, -top);
  context.scale(1 / face.unitsPerEm, -1 / face.unitsPerEm);
  stack.splice(0, stack.length, context);
  functions ??= createFunctions();
  const [red, green, blue, alpha] = channelsOf(color);
  face.font.paintGlyph(glyph, functions, undefined, 0, { red, green, blue, alpha });
  return drawn.set(key, { paintImage: context.canvas[PAINT_IMAGE](), bounds });
}
