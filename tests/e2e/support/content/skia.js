// Skia's own raster, through CanvasKit.
import { kit } from "../../drawings/kit.js";

/**
 * Premultiplied, as Chromium's tiles are. CanvasKit's own MakeSurface is not, which keeps Skia off
 * its fast paths and makes it up to twenty times slower.
 */
export function createSurface(width, height) {
  const format = { colorType: kit.ColorType.RGBA_8888, colorSpace: kit.ColorSpace.SRGB };
  const memory = kit.Malloc(Uint8Array, 4 * width * height);
  const info = { ...format, width, height, alphaType: kit.AlphaType.Premul };
  const surface = kit.MakeRasterDirectSurface(info, memory, 4 * width);
  const canvas = surface.getCanvas();
  return {
    canvas,
    /** A picture of the whole surface, or of a part. */
    read(x = 0, y = 0, size = { width, height }) {
      const pixels = canvas.readPixels(x, y, {
        ...format,
        ...size,
        alphaType: kit.AlphaType.Unpremul,
      });
      return { ...size, data: Buffer.from(pixels) };
    },
    free() {
      surface.delete();
      kit.Free(memory);
    },
  };
}
