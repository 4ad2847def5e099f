// A canvas's pixels, which only the server has.

import { copyPixels, unpremultiplyInPlace } from "../base/pixels.js";
import { invalidStateError } from "../dom/idl.js";
import { Box } from "../paint/matrix.js";
import { LONGEST_RENDERED_SIDE } from "../paint/paint-image.js";
import { Bitmap } from "../paint/resources.js";
import { type ImageType, platform } from "../platform/platform.js";
import type { Producer } from "../producer/producer.js";
import type { Runs } from "../producer/run-length-image.js";
import { groupRecords } from "../recorder/recorder.js";
import type { Canvas } from "./canvas.js";
import { ImageData } from "./image-data.js";

interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

const DEFAULT_QUALITY = 0.92;

function producerOf({ producer }: Canvas): Producer {
  if (producer) return producer;
  throw invalidStateError("this canvas belongs to no session, so nothing can draw its pixels");
}

/** The image of the part of `rect` that is on the canvas, and how its pixels become the result. */
function plan({ history }: Canvas, rect: Rect) {
  const { left, top, right, bottom } = new Box()
    .set(rect.x, rect.y, rect.x + rect.width, rect.y + rect.height)
    .intersect(new Box().set(0, 0, history.width, history.height));
  const [width, height] = [right - left, bottom - top];
  if (width === 0 || height === 0 || history.empty) return undefined;
  const { image_pixels, session_bytes } = history.limits;
  const most = Math.floor(Math.min(image_pixels, session_bytes / 16));
  if (width * height > most || Math.max(width, height) > LONGEST_RENDERED_SIDE) {
    throw new RangeError(
      `${width} by ${height} is over the ${most} pixels that can be read at once`,
    );
  }
  const all = history.seal();
  const records = left === 0 && top === 0 ? [...all] : [groupRecords(all, -left, -top)];
  return {
    image: new Bitmap(width, height, { records, scale: 1 }),
    finish(runs: Runs): ImageData {
      unpremultiplyInPlace(new Int32Array(runs.pixels.buffer));
      const part = new ImageData(new Uint8ClampedArray(runs.expand().buffer), width, height);
      if (width === rect.width && height === rect.height) return part;
      const whole = new ImageData(rect.width, rect.height);
      copyPixels(part, whole, left - rect.x, top - rect.y);
      return whole;
    },
  };
}

export async function readPixels(canvas: Canvas, rect: Rect): Promise<ImageData> {
  const work = plan(canvas, rect);
  if (!work) return new ImageData(rect.width, rect.height);
  return work.finish(await producerOf(canvas).read(work.image));
}

/** `method` is what the user called. */
export function readPixelsSync(canvas: Canvas, rect: Rect, method: string): ImageData {
  const producer = producerOf(canvas);
  if (producer.answers && !producer.canBlock) {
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
