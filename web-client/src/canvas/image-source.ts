import type { Picture } from "../paint/paint-image.js";
import { platform } from "../platform/platform.js";

/** The method by which canvases and images give their picture, or null if they have none yet. */
export const PICTURE = Symbol("picture");

export interface PictureSource {
  [PICTURE](): Picture | null;
}

/** In a browser, its own canvases, images and videos count too. */
export type ImageSource = PictureSource | CanvasImageSource;

export function pictureOf(source: ImageSource): Picture | null {
  if (typeof source === "object" && source !== null && PICTURE in source) return source[PICTURE]();
  const picture = platform.nativeImage?.(source);
  if (picture === undefined) throw new TypeError("that is not an image or a canvas");
  return picture;
}
