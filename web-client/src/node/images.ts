// The image files that Node has to handle itself. The libraries load on first use.
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type { Pixels } from "../base/pixels.js";
import { encodedBitmap } from "../canvas/image-file.js";
import { decodeText } from "../documents/text.js";
import { type PaintImage, pixelBitmap } from "../paint/paint-image.js";
import type { ImageType } from "../platform/platform.js";
import { pathOf } from "./files.js";

const require = createRequire(import.meta.url);
const PNG_FILTER_UP = 2;
const MAGICK_TYPES = ["avif", "bmp", "cur", "ico", "jpg"];

/** Canvas draws the first frame of an animation. */
function decodeGif(bytes: Uint8Array): PaintImage {
  const { GifReader } = require("omggif") as typeof import("omggif");
  const reader = new GifReader(bytes);
  const { width, height } = reader;
  const data = new Uint8ClampedArray(4 * width * height);
  reader.decodeAndBlitFrameRGBA(0, data);
  return pixelBitmap({ width, height, data });
}

async function decodeWithMagick(bytes: Uint8Array, type: string): Promise<PaintImage> {
  const { completeJpeg, convertToPng } = await import("./magick.js");
  let file: Uint8Array;
  try {
    file = type === "jpg" ? completeJpeg(bytes) : convertToPng(bytes, type);
  } catch (cause) {
    // ImageMagick's messages end with a place in its source.
    const reason = (cause as Error).message.replace(/ (`' )?@ .*/s, "");
    throw new TypeError(`it cannot be decoded as ${type.toUpperCase()}: ${reason}`, { cause });
  }
  const bitmap = encodedBitmap(file);
  if (!bitmap) throw new TypeError("it has no pixels");
  return bitmap;
}

export async function decodeImage(
  bytes: Uint8Array,
  type?: string,
  location?: string | URL,
): Promise<PaintImage> {
  if (type === "gif") return decodeGif(bytes);
  if (type && MAGICK_TYPES.includes(type)) return decodeWithMagick(bytes, type);
  const text = decodeText(bytes);
  if (!text.startsWith("<") || !text.includes("<svg"))
    throw new TypeError("it is not a PNG, JPEG, WebP, AVIF, GIF, BMP, ICO or SVG file");
  const { svgCanvas } = await import("../documents/svg.js");
  const path = location && pathOf(location);
  return (await svgCanvas(text, { folder: path && dirname(path) })).displayList.snapshot();
}

export function encodeImage(
  { width, height, data }: Pixels,
  type: ImageType,
  quality: number,
): Buffer {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  if (type === "image/png") {
    const { PNG } = require("pngjs") as typeof import("pngjs");
    const image = { width, height, data: bytes } as InstanceType<typeof PNG>;
    return PNG.sync.write(image, { filterType: PNG_FILTER_UP });
  }
  // JPEG has no alpha, and Canvas puts the picture over black.
  for (let at = 0; at < data.length; at++) if (at % 4 !== 3) data[at] *= data[at | 3] / 255;
  const jpeg = require("jpeg-js") as typeof import("jpeg-js");
  return jpeg.encode({ width, height, data: bytes }, Math.max(1, Math.round(100 * quality))).data;
}
