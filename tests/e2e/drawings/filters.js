// Image filters, on layers and on backdrops.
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
  rounded,
  stripes,
  subject,
  TILE_MODES,
  withAlpha,
} from "./kit.js";
import { RAISE_ALPHA, SWAP_CHANNELS } from "./paints.js";

const { ImageFilter, TileMode, BlendMode, ColorChannel } = kit;
const LINEAR = { filter: kit.FilterMode.Linear };
const SHADOW = withAlpha(INK, 0.8);

function blur(sigmaX, sigmaY = sigmaX) {
  return ImageFilter.MakeBlur(sigmaX, sigmaY, TileMode.Decal, null);
}

const offset = ImageFilter.MakeOffset(24, -18, null);
const recolor = ImageFilter.MakeColorFilter(SWAP_CHANNELS, null);
const waves = ImageFilter.MakeShader(
  kit.Shader.MakeRadialGradient([128, 128], 40, [RED, GREEN], null, TileMode.Mirror),
);

// Skia builds a drop shadow from a merge. Arithmetic, convolution and table filters are beyond
// CanvasKit's API, so the page captured from Chromium tests those.
const FILTERS = {
  Blur: blur(5),
  BlurSmall: blur(1.2),
  BlurLarge: blur(28),
  BlurOneAxis: blur(14, 0),
  DropShadow: ImageFilter.MakeDropShadow(14, 18, 4, 4, SHADOW, null),
  DropShadowOnly: ImageFilter.MakeDropShadowOnly(14, 18, 4, 4, SHADOW, null),
  Color: recolor,
  ColorUnbounded: ImageFilter.MakeColorFilter(RAISE_ALPHA, null),
  Compose: ImageFilter.MakeCompose(blur(3), ImageFilter.MakeCompose(recolor, offset)),
  Offset: offset,
  Matrix: ImageFilter.MakeMatrixTransform([0.9, 0.3, -20, -0.3, 0.9, 50, 0, 0, 1], LINEAR, null),
  Dilate: ImageFilter.MakeDilate(7, 3, null),
  Erode: ImageFilter.MakeErode(3, 7, null),
  Blend: ImageFilter.MakeBlend(BlendMode.Multiply, recolor, offset),
  BlendIn: ImageFilter.MakeBlend(BlendMode.SrcIn, blur(4), ImageFilter.MakeShader(gradient())),
  Displacement: ImageFilter.MakeDisplacementMap(
    ColorChannel.Red,
    ColorChannel.Green,
    24,
    waves,
    null,
  ),
  Image: ImageFilter.MakeImage(checks(64, 8), LINEAR, [8, 8, 56, 56], BOX),
};

function inLayer(canvas, imageFilter, properties = {}, bounds = null) {
  canvas.saveLayer(fill(INK, { imageFilter, ...properties }), bounds);
  subject(canvas);
  canvas.restore();
}

export const filter = {
  ...each("layer", Object.keys(FILTERS), (canvas, name) => inLayer(canvas, FILTERS[name])),
  "layer-bounds": (canvas) => inLayer(canvas, blur(6), {}, [80, 80, 176, 186]),
  ...each("layer-blur-edge", TILE_MODES, (canvas, mode) => {
    const bounds = [56, 96, 200, 200];
    canvas.clipRect(bounds, kit.ClipOp.Intersect, false);
    canvas.saveLayer(
      fill(INK, { imageFilter: ImageFilter.MakeBlur(10, 10, TileMode[mode], null) }),
      bounds,
    );
    stripes(canvas);
  }),
  "layer-scaled": (canvas) => {
    canvas.concat([1.5, 0, -64, 0, 0.75, 32, 0, 0, 1]);
    inLayer(canvas, FILTERS.DropShadow);
  },
  "layer-rotated": (canvas) => {
    canvas.rotate(30, 128, 128);
    inLayer(canvas, blur(12, 2));
  },
  "layer-clipped": (canvas) => {
    canvas.clipPath(path(HEART), kit.ClipOp.Intersect, true);
    inLayer(canvas, blur(8));
  },
  "layer-blended": (canvas) => {
    stripes(canvas);
    inLayer(canvas, blur(4), { blendMode: BlendMode.Difference, alphaf: 0.8 });
  },
  "layer-nested": (canvas) => {
    canvas.saveLayer(fill(INK, { imageFilter: FILTERS.DropShadow }));
    inLayer(canvas, FILTERS.Erode);
  },
  draw: (canvas) => canvas.drawPath(path(HEART), fill(BLUE, { imageFilter: FILTERS.DropShadow })),
  ...each("backdrop", Object.keys(FILTERS), (canvas, name) => {
    stripes(canvas);
    canvas.clipRRect(rounded([56, 56, 200, 200], 20), kit.ClipOp.Intersect, true);
    canvas.saveLayer(undefined, null, FILTERS[name]);
    canvas.drawRect([70, 150, 186, 180], fill(withAlpha(kit.WHITE, 0.6)));
  }),
};
