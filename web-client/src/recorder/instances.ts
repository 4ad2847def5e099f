// One shape at many positions.
import { bytesOf } from "../base/bytes.js";
import { finite } from "../base/math.js";
import { multiplyAlpha } from "../dom/css-color.js";
import { ArrayBit, Blend, type FillRule, Inline, Op, Shape } from "../paint/format.js";
import type { Outline } from "../paint/outline.js";
import type { WordBuffer } from "../paint/word-buffer.js";
import type { DrawContext } from "./draw-context.js";
import { isScreen, type State, type Units } from "./state.js";

/** Each is drawn as if after `translate(x, y)` and `scale(size, size)`. */
export interface Instances {
  /** x and y of each. One that is not finite is left out. */
  positions: ArrayLike<number>;
  /** One for each. One that is negative or not finite is left out. */
  sizes?: ArrayLike<number>;
  /** In place of the style's colour: R, G, B and A bytes for each, or those as one word each. */
  colors?: Uint8Array | Uint8ClampedArray | Uint32Array;
  /** With "screen", the shape is upright and in CSS pixels at any zoom. */
  units?: Units;
}

/** This many instances, with sizes and colours, fill half of the largest op. */
const INSTANCES_PER_OP = 2 ** 19;
const MAX_VERBS = 2 ** 18;

function colorWords(colors: NonNullable<Instances["colors"]>): Int32Array {
  const bytes = bytesOf(colors);
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : bytes.slice();
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length >> 2);
}

type Arrays = Omit<Instances, "colors"> & { colors?: Int32Array; inScreenUnits: boolean };

/** The indices of the instances whose position and size are valid. */
function drawable({ positions, sizes }: Arrays, start: number, end: number): Uint32Array {
  const kept = new Uint32Array(end - start);
  let length = 0;
  for (let at = start; at < end; at++) {
    const size = sizes ? sizes[at] : 1;
    if (size >= 0 && finite(positions[2 * at], positions[2 * at + 1], size)) kept[length++] = at;
  }
  return kept.subarray(0, length);
}

function writeArrays(
  out: WordBuffer,
  { positions, sizes, colors, inScreenUnits }: Arrays,
  kept: Uint32Array,
  alpha: number,
): void {
  const { length } = kept;
  out.word(length);
  out.word(
    (colors ? ArrayBit.Colors : 0) |
      (sizes ? ArrayBit.Sizes : 0) |
      (inScreenUnits ? ArrayBit.ScreenUnits : 0),
  );
  for (let at = 0; at < length; at++)
    out.point(positions[2 * kept[at]], positions[2 * kept[at] + 1]);
  if (colors) for (let at = 0; at < length; at++) out.word(multiplyAlpha(colors[kept[at]], alpha));
  if (sizes) for (let at = 0; at < length; at++) out.float(sizes[kept[at]]);
}

/** Returns the number of instances. Throws if the lengths of the arrays disagree. */
function countOf({ positions, sizes, colors }: Instances): number {
  const count = positions.length / 2;
  // A list of points would otherwise draw nothing, as if none of them were finite.
  if (!Number.isInteger(count) || Object(positions[0]) === positions[0]) {
    throw new RangeError("`positions` needs an x and a y for each instance, in one flat list");
  }
  if (sizes && sizes.length !== count) {
    throw new RangeError(`\`sizes\` needs a list of ${count} numbers, one for each instance`);
  }
  if (colors && colors.byteLength !== 4 * count) {
    throw new RangeError(
      `\`colors\` needs a Uint8Array of ${4 * count} bytes, 4 for each instance`,
    );
  }
  return count;
}

export function drawInstances(
  drawContext: DrawContext,
  state: State,
  outline: Outline,
  instances: Instances,
  stroke: boolean,
  rule: FillRule,
): void {
  const { positions, sizes } = instances;
  const count = countOf(instances);
  if (outline.verbCount > MAX_VERBS)
    throw new RangeError(`an instanced shape has at most ${MAX_VERBS} segments`);
  if (outline.isPoint) return;

  const shape = drawContext.shapeOf(state, outline, stroke);
  const arrays = {
    positions,
    sizes,
    colors: instances.colors && colorWords(instances.colors),
    inScreenUnits: isScreen(instances.units ?? "scene", "units"),
  };
  // An effect applies to the set as a whole. Without one, each op can go out as soon as it is full.
  const hasEffect = state.blend !== Blend.SourceOver || state.hasShadow || state.filter.graph;
  const perDraw = hasEffect ? count : INSTANCES_PER_OP;
  for (let first = 0; first < count; first += perDraw) {
    if (!drawContext.begin(state, state.matrix, perDraw > INSTANCES_PER_OP)) return;
    const { out } = drawContext.recorder;
    for (let at = first; at < Math.min(first + perDraw, count); at += INSTANCES_PER_OP) {
      const start = drawContext.beginOp(Op.DrawInstances, state, stroke);
      out.word(shape);
      if (shape === Shape.Path) {
        out.word(Inline.Uncached);
        outline.write(out, rule);
      } else {
        drawContext.simpleShape(shape, outline);
      }
      const kept = drawable(arrays, at, Math.min(at + INSTANCES_PER_OP, count));
      writeArrays(out, arrays, kept, state.alpha);
      drawContext.endOp(start, kept.length * (1 + (outline.verbCount >> 4)));
    }
    drawContext.end();
  }
}
