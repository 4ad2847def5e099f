// A canvas's pixels, which only the server has.

import type { Point, Size } from "../base/geometry.js";
import { copyPixels, unpremultiplyInPlace } from "../base/pixels.js";
import { invalidStateError } from "../dom/idl.js";
import { Box } from "../paint/matrix.js";
import { MAX_RENDERED_SIDE } from "../paint/paint-image.js";
import { Bitmap } from "../paint/resources.js";
import { type ImageType, platform } from "../platform/platform.js";
import type { Producer } from "../producer/producer.js";
import type { RunLengthImage } from "../producer/run-length-image.js";
import { groupRecords } from "../recorder/recorder.js";
import type { Canvas } from "./canvas.js";
import { ImageData } from "./image-data.js";

const DEFAULT_QUALITY = 0.92;

function producerOf({ producer }: Canvas): Producer {
  if (producer) return producer;
  throw invalidStateError("this canvas belongs to no session, so nothing can draw its pixels");
}

/** Plans a read: the image for the server to render, and a function that makes the ImageData. */
function plan({ displayList }: Canvas, rect: Point & Size) {
  const { left, top, right, bottom } = new Box()
    .set(rect.x, rect.y, rect.x + rect.width, rect.y + rect.height)
    .intersect(new Box().set(0, 0, displayList.width, displayList.height));
  const [width, height] = [right - left, bottom - top];
  if (width === 0 || height === 0 || displayList.empty) return undefined;
  const { image_pixels, session_bytes } = displayList.limits;
  const max = Math.floor(Math.min(image_pixels, session_bytes / 16));
  if (width * height > max || Math.max(width, height) > MAX_RENDERED_SIDE) {
    throw new RangeError(
      `${width} by ${height} is over the ${max} pixels that can be read at once`,
    );
  }
  const all = displayList.finishRecords();
  const records = left === 0 && top === 0 ? [...all] : [groupRecords(all, -left, -top)];
  return {
    image: new Bitmap(width, height, { records, scale: 1 }),
    finish(runs: RunLengthImage): ImageData {
      unpremultiplyInPlace(new Int32Array(runs.pixels.buffer));
      const part = new ImageData(new Uint8ClampedArray(runs.expand().buffer), width, height);
      if (width === rect.width && height === rect.height) return part;
      const whole = new ImageData(rect.width, rect.height);
      copyPixels(part, whole, left - rect.x, top - rect.y);
      return whole;
    },
  };
}

export async function readPixels(canvas: Canvas, rect: Point & Size): Promise<ImageData> {
  const work = plan(canvas, rect);
  if (!work) return new ImageData(rect.width, rect.height);
  return work.finish(await producerOf(canvas).read(work.image));
}

/** Blocks until the pixels arrive. `method` names the user's call in the error message. */
export function readPixelsSync(canvas: Canvas, rect: Point & Size, method: string): ImageData {
  const producer = producerOf(canvas);
  if (producer.hasServer && !producer.canBlock) {
    throw invalidStateError(
      `${method} has to wait for the server, which a browser cannot: use ${method}Async`,
    );
  }
  const work = plan(canvas, rect);
  return work ? work.finish(producer.readSync(work.image)) : new ImageData(rect.width, rect.height);
}

/** As in browsers, a type that cannot be written gives a PNG. */
export function imageTypeOf(type?: string): ImageType {
  return `${type}`.toLowerCase() === "image/jpeg" ? "image/jpeg" : "image/png";
}

export function encodePixels(pixels: ImageData, type?: string, quality?: number) {
  const valid = typeof quality === "number" && quality >= 0 && quality <= 1;
  return platform.encodeImage(pixels, imageTypeOf(type), valid ? quality : DEFAULT_QUALITY);
}

export function toDataUrl(bytes: Uint8Array, type?: string): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 2 ** 13) {
    text += String.fromCharCode.apply(
      null,
      bytes.subarray(at, at + 2 ** 13) as unknown as number[],
    );
  }
  return `data:${imageTypeOf(type)};base64,${btoa(text)}`;
}
