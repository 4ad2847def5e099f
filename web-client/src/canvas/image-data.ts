import type { Pixels } from "../base/pixels.js";
import { indexSizeError, invalidStateError, requireArguments } from "../dom/idl.js";

const MAX_BYTES = 2 ** 31;

export function colorSpaceOf(settings?: ImageDataSettings): PredefinedColorSpace {
  const space = settings?.colorSpace ?? "srgb";
  if (space === "srgb" || space === "display-p3") return space;
  throw new TypeError(`"${space}" is not a colour space`);
}

function heightOf(data: Uint8ClampedArray, width: number, given?: number): number {
  if (data.length === 0 || data.length % 4 !== 0) {
    throw invalidStateError("the data's length is not a positive multiple of 4");
  }
  const height = data.length / 4 / width;
  if (!Number.isInteger(height) || (given !== undefined && given >>> 0 !== height)) {
    throw indexSizeError("the data's length does not match the size");
  }
  return height;
}

export class ImageData {
  declare readonly width: number;
  declare readonly height: number;
  declare readonly data: Uint8ClampedArray<ArrayBuffer>;
  declare readonly colorSpace: PredefinedColorSpace;

  constructor(width: number, height: number, settings?: ImageDataSettings);
  constructor(
    data: Uint8ClampedArray,
    width: number,
    height?: number,
    settings?: ImageDataSettings,
  );
  constructor(...values: unknown[]) {
    requireArguments(values.length, 2);
    const given =
      values[0] instanceof Uint8ClampedArray ? (values.shift() as Uint8ClampedArray) : undefined;
    const [first, second, settings] = values as [number, number, ImageDataSettings?];
    if (typeof (settings ?? {}) !== "object")
      throw new TypeError("the data is not a Uint8ClampedArray");
    const width = first >>> 0;
    const height = given ? heightOf(given, width, second) : second >>> 0;
    if (width === 0 || height === 0) throw indexSizeError("the width or the height is zero");
    if (4 * width * height > MAX_BYTES) throw indexSizeError(`${width} by ${height} is too large`);
    const data = given ?? new Uint8ClampedArray(4 * width * height);
    const members = { width, height, data, colorSpace: colorSpaceOf(settings) };
    for (const [name, value] of Object.entries(members)) {
      Object.defineProperty(this, name, { value, enumerable: true });
    }
  }

  get [Symbol.toStringTag](): string {
    return "ImageData";
  }
}

/** Accepts the ImageData of browsers and of other canvas libraries too. */
export function isImageData(value: unknown): value is ImageData {
  const { width = 0, height = 0, data } = (value ?? {}) as Partial<Pixels>;
  return data instanceof Uint8ClampedArray && data.length === 4 * width * height;
}
