// CanvasKit, and shorthand for drawing with it. Nothing made here is deleted: the processes that
// use it are short.
import { readFileSync } from "node:fs";
import initCanvasKit from "canvaskit-wasm/full";

// Only the full build can read effects back from a picture.
export const kit = await initCanvasKit();

/** Each drawing fills a square of this size. */
export const SIZE = 256;

export const RED = kit.Color(220, 40, 50);
export const GREEN = kit.Color(30, 170, 80);
export const BLUE = kit.Color(30, 90, 220);
export const YELLOW = kit.Color(250, 200, 30);
export const INK = kit.Color(25, 25, 35);

export const TILE_MODES = ["Clamp", "Repeat", "Mirror", "Decal"];

export function withAlpha([red, green, blue], alpha) {
  return kit.Color4f(red, green, blue, alpha);
}

/** "SrcOver" becomes "src-over". */
export function kebab(name) {
  return name.replace(/(?<=[a-z])(?=[A-Z])/g, "-").toLowerCase();
}

/** A table with one drawing for each value, called PREFIX-VALUE. */
export function each(prefix, values, draw) {
  return Object.fromEntries(
    values.map((value) => [`${prefix}-${kebab(String(value))}`, (canvas) => draw(canvas, value)]),
  );
}

/** Calls a setter for each property: `{ strokeWidth: 2 }` is `setStrokeWidth(2)`. */
function set(object, properties) {
  for (const [name, value] of Object.entries(properties)) {
    object[`set${name[0].toUpperCase()}${name.slice(1)}`](value);
  }
  return object;
}

export function fill(color = BLUE, properties = {}) {
  return set(new kit.Paint(), { antiAlias: true, color, ...properties });
}

export function stroke(strokeWidth, properties = {}) {
  return fill(BLUE, { style: kit.PaintStyle.Stroke, strokeWidth, ...properties });
}

export function shaded(shader, properties = {}) {
  return fill(INK, { shader, ...properties });
}

// CanvasKit names only the first two, but hands any number on to Skia.
const FILL_TYPES = ["Winding", "EvenOdd", "InverseWinding", "InverseEvenOdd"];

export function path(svg, fillType = "Winding") {
  const result = kit.Path.MakeFromSVGString(svg);
  result.setFillType({ value: FILL_TYPES.indexOf(fillType) });
  return result;
}

export const STAR = "M128 24L190 222L28 98L228 98L66 222Z";
export const HEART =
  "M128 224C20 150 14 60 78 44Q112 38 128 78Q144 38 178 44C242 60 236 150 128 224Z";
export const ZIGZAG = "M36 200L80 60L132 190L170 70L220 120";
export const WAVE = "M28 190C60 -20 130 60 128 128S200 270 228 60";
export const BOX = [40, 48, 216, 208];

export function rounded(rect, radius) {
  return kit.RRectXY(rect, radius, radius);
}

export function record(width, height, draw) {
  const recorder = new kit.PictureRecorder();
  draw(recorder.beginRecording([0, 0, width, height]));
  return recorder.finishRecordingAsPicture();
}

/** `colorAt(x, y)` gives straight RGBA bytes. */
export function image(width, height, colorAt) {
  const bytes = new Uint8Array(width * height * 4);
  for (let at = 0; at < width * height; at++) {
    bytes.set(colorAt(at % width, Math.floor(at / width)), at * 4);
  }
  const info = {
    width,
    height,
    alphaType: kit.AlphaType.Unpremul,
    colorType: kit.ColorType.RGBA_8888,
    colorSpace: kit.ColorSpace.SRGB,
  };
  return kit.MakeImage(info, bytes, width * 4);
}

/** Coloured checks with no symmetry, so that a flip or a shift shows. */
export function checks(size, check) {
  return image(size, size, (x, y) =>
    (Math.floor(x / check) + Math.floor(y / check)) % 2
      ? [(255 * x) / size, 40, (255 * y) / size, 255]
      : [250, 255 - (160 * y) / size, 60, 255],
  );
}

export const FONTS = {
  sans: "liberation/LiberationSans-Regular.ttf",
  serif: "liberation/LiberationSerif-Italic.ttf",
  emoji: "noto/NotoColorEmoji.ttf",
  variable: "inter-vf/Inter-roman.var.ttf",
};

export function fontFile(family) {
  return readFileSync(`/usr/share/fonts/truetype/${FONTS[family]}`);
}

const typefaces = {};

/** Unhinted and at subpixel positions, as in a capture from Chromium. */
export function font(size, { family = "sans", ...properties } = {}) {
  typefaces[family] ??= kit.Typeface.MakeTypefaceFromData(fontFile(family));
  return set(new kit.Font(typefaces[family], size), {
    hinting: kit.FontHinting.None,
    linearMetrics: true,
    subpixel: true,
    ...properties,
  });
}

export function gradient(colors = [RED, YELLOW, BLUE], from = [40, 48], to = [216, 208]) {
  return kit.Shader.MakeLinearGradient(from, to, colors, null, kit.TileMode.Clamp);
}

/** Overlapping shapes with hard edges, soft colour and partial alpha, for effects to work on. */
export function subject(canvas) {
  canvas.drawRect([52, 56, 156, 150], shaded(gradient([RED, YELLOW], [52, 0], [156, 0])));
  canvas.drawCircle(150, 146, 52, fill(withAlpha(BLUE, 0.7)));
  canvas.drawRect([64, 172, 124, 196], fill(GREEN));
}

export function stripes(canvas) {
  canvas.drawRect([16, 16, 240, 240], fill(kit.WHITE));
  for (let at = 0; at < 7; at++) {
    canvas.drawRect([16 + 32 * at, 16, 32 + 32 * at, 240], fill([RED, GREEN, BLUE][at % 3]));
  }
  canvas.drawRect([16, 100, 240, 112], fill(INK));
}
