// Images and their sampling.
import { BOX, checks, each, fill, HEART, INK, image, kit, path, stripes } from "./kit.js";

const { FilterMode, MipmapMode } = kit;
const small = checks(12, 1);
const medium = checks(160, 20);
const large = checks(1024, 12);
const fading = image(160, 160, (x, y) => [
  255 - x,
  y,
  200,
  Math.min(255, 3 * Math.hypot(x - 80, y - 80)),
]);

function whole(source) {
  return [0, 0, source.width(), source.height()];
}

function scaled(canvas, source, filter, mipmap = "None", target = BOX) {
  canvas.drawImageRectOptions(
    source,
    whole(source),
    target,
    FilterMode[filter],
    MipmapMode[mipmap],
  );
}

function cubic(b, c) {
  return (canvas) => canvas.drawImageRectCubic(small, whole(small), BOX, b, c);
}

export const images = {
  copy: (canvas) => canvas.drawImage(medium, 48, 48),
  subpixel: (canvas) =>
    canvas.drawImageOptions(medium, 48.5, 48.25, FilterMode.Linear, MipmapMode.None, fill()),
  ...each("enlarged", ["Nearest", "Linear"], (canvas, filter) => scaled(canvas, small, filter)),
  "enlarged-mitchell": cubic(1 / 3, 1 / 3),
  "enlarged-b-spline": cubic(1, 0),
  "enlarged-catmull-rom": cubic(0, 0.5),
  ...each("reduced", ["Nearest", "Linear"], (canvas, filter) => scaled(canvas, large, filter)),
  ...each("mipmap", ["Nearest", "Linear"], (canvas, mode) => scaled(canvas, large, "Linear", mode)),
  "mipmap-uneven": (canvas) => scaled(canvas, large, "Linear", "Linear", [12, 90, 244, 166]),
  "part-strict": (canvas) =>
    canvas.drawImageRectOptions(small, [3, 2, 9, 7], BOX, FilterMode.Linear, MipmapMode.None),
  "part-nearest": (canvas) => canvas.drawImageRect(medium, [30, 50, 118, 130], BOX, fill(), true),
  rotated: (canvas) => {
    canvas.rotate(28, 128, 128);
    canvas.drawImageOptions(medium, 48, 48, FilterMode.Linear, MipmapMode.None, fill());
  },
  flipped: (canvas) => {
    canvas.concat([-1, 0, 256, 0, -1, 256, 0, 0, 1]);
    canvas.drawImage(medium, 48, 48);
  },
  translucent: (canvas) => {
    stripes(canvas);
    canvas.drawImage(fading, 48, 48, fill(INK, { alphaf: 0.8 }));
  },
  blended: (canvas) => {
    stripes(canvas);
    canvas.drawImage(medium, 48, 48, fill(INK, { blendMode: kit.BlendMode.Multiply }));
  },
  clipped: (canvas) => {
    canvas.clipPath(path(HEART), kit.ClipOp.Intersect, true);
    scaled(canvas, medium, "Linear", "None", [8, 8, 248, 248]);
  },
};
