import type { PaintImage } from "../paint/paint-image.js";
import { platform } from "../platform/platform.js";

/** The key of the method that gives a source's PaintImage, or null if it has not loaded yet. */
export const PAINT_IMAGE = Symbol("paint image");

export interface PaintImageSource {
  [PAINT_IMAGE](): PaintImage | null;
}

/** In a browser, its own canvases, images and videos count too. */
export type ImageSource = PaintImageSource | CanvasImageSource;

export function paintImageOf(source: ImageSource): PaintImage | null {
  if (typeof source === "object" && source !== null && PAINT_IMAGE in source)
    return source[PAINT_IMAGE]();
  const paintImage = platform.nativeImage?.(source);
  if (paintImage === undefined) throw new TypeError("that is not an image or a canvas");
  return paintImage;
}
