// What can be drawn as an image: pixels, or a canvas as it stood at some moment.

import { bytesOf } from "../base/bytes.js";
import type { Pixels } from "../base/pixels.js";
import { Image_Format } from "../generated/paintwire_pb.js";
import { DEFAULT_LIMITS } from "./format.js";
import { Bitmap, type PaintRecord } from "./resources.js";

/** The longest side of an image that the server renders. */
export const MAX_RENDERED_SIDE = 2 ** 18;

/** An image that the server rasterizes from records, scaled down if it would exceed `maxPixels`. */
export function renderedBitmap(
  records: readonly PaintRecord[],
  width: number,
  height: number,
  maxPixels = DEFAULT_LIMITS.image_pixels,
): Bitmap {
  const scale = Math.min(
    1,
    Math.sqrt(maxPixels / (width * height)),
    MAX_RENDERED_SIDE / Math.max(width, height),
  );
  const side = (length: number) => Math.max(1, Math.floor(length * scale));
  return new Bitmap(side(width), side(height), { records, scale });
}

/** Wraps the pixels without copying them, so the caller must not change them afterwards. */
export function pixelBitmap({ width, height, data }: Pixels): Bitmap {
  return new Bitmap(width, height, { format: Image_Format.RGBA_STRAIGHT, data: bytesOf(data) });
}

export class Snapshot {
  #bitmap?: Bitmap;

  constructor(
    readonly width: number,
    readonly height: number,
    readonly record: PaintRecord,
  ) {}

  /** The snapshot as a bitmap, because drawing without smoothing has to show its pixels. */
  rasterized(): PaintImage {
    this.#bitmap ??= renderedBitmap([this.record], this.width, this.height);
    return this.#bitmap.width === this.width ? this.#bitmap : this;
  }
}

export type PaintImage = Bitmap | Snapshot;
