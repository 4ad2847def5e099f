// Blend modes, shaders, colour filters and mask blurs.
import {
  BLUE,
  BOX,
  checks,
  each,
  fill,
  GREEN,
  gradient,
  HEART,
  INK,
  kit,
  path,
  RED,
  record,
  rounded,
  shaded,
  stripes,
  stroke,
  TILE_MODES,
  WAVE,
  withAlpha,
  YELLOW,
} from "./kit.js";

const AREA = [12, 12, 244, 244];
const BLEND_MODES = Object.keys(kit.BlendMode).filter((name) => /^[A-Z]/.test(name));

// Hues across, over opaque, translucent and empty bands.
function destination(canvas) {
  const hues = gradient([INK, RED, YELLOW, GREEN, BLUE, kit.WHITE], [12, 0], [244, 0]);
  canvas.drawRect([12, 12, 244, 132], shaded(hues));
  canvas.drawRect([12, 132, 244, 192], shaded(hues, { alphaf: 0.5 }));
}

function source(canvas, properties) {
  const colors = [kit.WHITE, BLUE, withAlpha(YELLOW, 0.6), INK, GREEN, withAlpha(RED, 0.5), RED];
  canvas.drawRRect(
    rounded([32, 24, 224, 232], 30),
    shaded(gradient(colors, [0, 24], [0, 232]), properties),
  );
}

export const blend = {
  ...each("draw", BLEND_MODES, (canvas, mode) => {
    destination(canvas);
    source(canvas, { blendMode: kit.BlendMode[mode] });
  }),
  ...each("layer", ["Src", "SrcIn", "DstIn", "DstATop", "Multiply", "Hue"], (canvas, mode) => {
    destination(canvas);
    canvas.saveLayer(fill(INK, { blendMode: kit.BlendMode[mode], alphaf: 0.8 }));
    source(canvas);
  }),
};

// The ends match in no tile mode but mirror, so each mode looks different.
const COLORS = [RED, YELLOW, withAlpha(GREEN, 0.6), BLUE];
const STOPS = [0, 0.3, 0.7, 1];
const { Shader, TileMode, Matrix } = kit;
const PREMULTIPLIED = 1;

function cover(shader, properties) {
  return (canvas) => canvas.drawRect(AREA, shaded(shader, properties));
}

function tiled(prefix, makeShader) {
  return each(prefix, TILE_MODES, (canvas, mode) => cover(makeShader(TileMode[mode]))(canvas));
}

function linear(colors, stops, ...rest) {
  return Shader.MakeLinearGradient([30, 60], [226, 196], colors, stops, TileMode.Clamp, ...rest);
}

function conical(start, startRadius, end, endRadius, mode = TileMode.Clamp) {
  return Shader.MakeTwoPointConicalGradient(
    start,
    startRadius,
    end,
    endRadius,
    COLORS,
    STOPS,
    mode,
  );
}

export const gradients = {
  ...tiled("linear", (mode) =>
    Shader.MakeLinearGradient([96, 110], [160, 147], COLORS, STOPS, mode),
  ),
  ...tiled("radial", (mode) => Shader.MakeRadialGradient([120, 134], 61, COLORS, STOPS, mode)),
  ...tiled("conical", (mode) => conical([112, 116], 14, [130, 130], 70, mode)),
  ...tiled("sweep", (mode) =>
    Shader.MakeSweepGradient(122, 132, COLORS, STOPS, mode, null, 0, 40, 170),
  ),
  "sweep-full": cover(Shader.MakeSweepGradient(128, 128, COLORS, null, TileMode.Clamp)),
  "conical-cone": cover(conical([70, 90], 16, [170, 150], 50)),
  "conical-strip": cover(conical([70, 90], 40, [180, 160], 40)),
  "conical-touching": cover(conical([88, 128], 20, [138, 128], 70)),
  "conical-concentric": cover(conical([128, 128], 40, [128, 128], 100)),
  "conical-shrinking": cover(conical([128, 128], 100, [150, 110], 0)),
  "hard-stops": cover(linear([RED, RED, GREEN, GREEN, BLUE], [0, 0.4, 0.4, 0.7, 0.7])),
  "inner-stops": cover(linear([RED, BLUE], [0.4, 0.6])),
  "many-stops": cover(
    linear(
      Array.from({ length: 40 }, (_, at) => COLORS[at % 4]),
      null,
    ),
  ),
  straight: cover(linear([RED, withAlpha(GREEN, 0), BLUE], null)),
  premultiplied: cover(linear([RED, withAlpha(GREEN, 0), BLUE], null, null, PREMULTIPLIED)),
  "local-matrix": cover(
    Shader.MakeRadialGradient(
      [0, 0],
      50,
      COLORS,
      STOPS,
      TileMode.Mirror,
      [1.6, -0.4, 128, 0.7, 0.8, 128, 0, 0, 1],
    ),
  ),
  dithered: cover(linear([INK, BLUE], null), { dither: true }),
  translucent: cover(linear(COLORS, STOPS), { alphaf: 0.5 }),
  stroked: (canvas) => canvas.drawPath(path(WAVE), stroke(30, { shader: linear(COLORS, STOPS) })),
};

const { Linear, Nearest } = kit.FilterMode;
const { None } = kit.MipmapMode;
const texture = checks(64, 16);
const motif = record(64, 64, (canvas) => {
  canvas.drawRect([0, 0, 40, 24], fill(RED));
  canvas.drawRect([24, 32, 64, 64], fill(BLUE));
  canvas.drawRect([4, 40, 16, 52], fill(withAlpha(GREEN, 0.6)));
});
const CENTERED = Matrix.translated(96, 96);
const TURNED = Matrix.multiply(CENTERED, Matrix.rotated(0.4), Matrix.scaled(1.5, 1.5));

export const shader = {
  color: cover(Shader.MakeColor(withAlpha(GREEN, 0.8), kit.ColorSpace.SRGB)),
  ...tiled("image", (mode) => texture.makeShaderOptions(mode, mode, Linear, None, CENTERED)),
  "image-mixed": cover(
    texture.makeShaderOptions(TileMode.Mirror, TileMode.Decal, Nearest, None, CENTERED),
  ),
  "image-rotated": cover(
    texture.makeShaderOptions(TileMode.Repeat, TileMode.Repeat, Linear, None, TURNED),
  ),
  "image-cubic": cover(
    texture.makeShaderCubic(TileMode.Mirror, TileMode.Repeat, 1 / 3, 1 / 3, TURNED),
  ),
  ...tiled("record", (mode) => motif.makeShader(mode, mode, Linear, CENTERED)),
  "record-scaled": cover(
    motif.makeShader(TileMode.Repeat, TileMode.Repeat, Linear, Matrix.scaled(2, 2)),
  ),
  "record-cell": cover(
    motif.makeShader(TileMode.Repeat, TileMode.Repeat, Nearest, CENTERED, [8, 8, 88, 56]),
  ),
};

const { ColorFilter, BlendMode } = kit;

export const SWAP_CHANNELS = ColorFilter.MakeMatrix(
  [
    [0, 0.9, 0, 0, 0.1],
    [0, 0, 1, 0, 0],
    [0.7, 0.3, 0, 0, 0],
    [0, 0, 0, 0.9, 0],
  ].flat(),
);
export const RAISE_ALPHA = ColorFilter.MakeMatrix(
  [
    [1, 0, 0, 0, 0],
    [0, 1, 0, 0, 0.4],
    [0, 0, 1, 0, 0],
    [0, 0, 0, 0.6, 0.4],
  ].flat(),
);
const TINT = ColorFilter.MakeBlend(withAlpha(GREEN, 0.6), BlendMode.SrcATop);

function filtered(colorFilter) {
  return (canvas) => source(canvas, { colorFilter });
}

export const colorFilter = {
  matrix: filtered(SWAP_CHANNELS),
  ...each("blend", ["SrcIn", "SrcOver", "Modulate", "Screen", "Color"], (canvas, mode) => {
    filtered(ColorFilter.MakeBlend(withAlpha(RED, 0.7), BlendMode[mode]))(canvas);
  }),
  luma: filtered(ColorFilter.MakeLuma()),
  compose: filtered(ColorFilter.MakeCompose(SWAP_CHANNELS, TINT)),
  "to-linear": filtered(ColorFilter.MakeSRGBToLinearGamma()),
  "to-srgb": filtered(ColorFilter.MakeLinearToSRGBGamma()),
  solid: (canvas) => canvas.drawOval(BOX, fill(RED, { colorFilter: SWAP_CHANNELS })),
  image: (canvas) =>
    canvas.drawImage(checks(192, 24), 32, 32, fill(INK, { colorFilter: SWAP_CHANNELS })),
  layer: (canvas) => {
    canvas.saveLayer(fill(INK, { colorFilter: SWAP_CHANNELS }));
    stripes(canvas);
  },
  "layer-unbounded": (canvas) => {
    canvas.saveLayer(fill(INK, { colorFilter: RAISE_ALPHA }));
    source(canvas);
  },
};

function blurred(sigma, style = "Normal", properties = {}) {
  return fill(BLUE, {
    maskFilter: kit.MaskFilter.MakeBlur(kit.BlurStyle[style], sigma, true),
    ...properties,
  });
}

const BLUR_STYLES = ["Normal", "Solid", "Outer", "Inner"];
const CARD = [60, 64, 196, 192];

export const maskBlur = {
  ...each("path", BLUR_STYLES, (canvas, style) => canvas.drawPath(path(HEART), blurred(7, style))),
  ...each("rect", BLUR_STYLES, (canvas, style) => canvas.drawRect(CARD, blurred(10, style))),
  ...each("rrect-sigma", [1, 6, 30], (canvas, sigma) =>
    canvas.drawRRect(rounded(CARD, 24), blurred(sigma)),
  ),
  circle: (canvas) => canvas.drawCircle(128, 128, 60, blurred(12)),
  stroke: (canvas) => {
    canvas.drawPath(
      path(WAVE),
      blurred(5, "Normal", { style: kit.PaintStyle.Stroke, strokeWidth: 14 }),
    );
  },
  shaded: (canvas) => canvas.drawOval(CARD, blurred(9, "Normal", { shader: gradient() })),
  transformed: (canvas) => {
    canvas.translate(128, 128);
    canvas.rotate(20, 0, 0);
    canvas.scale(2, 2);
    canvas.drawRect([-36, -26, 36, 26], blurred(4));
  },
  "box-shadow": (canvas) => {
    const colorFilter = ColorFilter.MakeBlend(withAlpha(INK, 0.7), BlendMode.SrcIn);
    canvas.clipRRect(rounded(CARD, 12), kit.ClipOp.Difference, true);
    canvas.translate(6, 10);
    canvas.drawRRect(rounded(CARD, 12), blurred(8, "Normal", { colorFilter }));
  },
  "inset-shadow": (canvas) => {
    canvas.clipRRect(rounded(BOX, 12), kit.ClipOp.Intersect, true);
    canvas.drawDRRect(rounded([0, 0, 256, 256], 0), rounded([52, 62, 216, 208], 12), blurred(8));
  },
};
