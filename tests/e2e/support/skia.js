// Skia's own raster, through CanvasKit.
import { kit } from "../drawings/kit.js";

/** A surface in memory, premultiplied and with no colour management, as Chromium's tiles are. */
export function createSurface(width, height) {
  const surface = kit.MakeSurface(width, height);
  if (!surface) throw new Error(`CanvasKit cannot make a ${width}x${height} surface`);
  return surface;
}

export function readSurface(
  surface,
  x = 0,
  y = 0,
  width = surface.width(),
  height = surface.height(),
) {
  const pixels = surface.getCanvas().readPixels(x, y, {
    width,
    height,
    alphaType: kit.AlphaType.Unpremul,
    colorType: kit.ColorType.RGBA_8888,
    colorSpace: kit.ColorSpace.SRGB,
  });
  return { width, height, data: Buffer.from(pixels) };
}
