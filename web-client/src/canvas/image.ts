// Image files. The server decodes PNG, JPEG and WebP, so those travel as they are.
import { imageMeta } from "image-meta";
import { bytesOf } from "../base/bytes.js";
import { invalidStateError } from "../dom/idl.js";
import { Image_Format } from "../generated/paintwire_pb.js";
import { DEFAULT_LIMITS } from "../paint/format.js";
import { type PaintImage, pixelBitmap } from "../paint/paint-image.js";
import { Bitmap } from "../paint/resources.js";
import { platform } from "../platform/platform.js";
import { isImageData } from "./image-data.js";
import { type ImageSource, PAINT_IMAGE, paintImageOf } from "./image-source.js";

/** A file's bytes, its path, or its address (`data:` too). */
export type ImageLocation = string | URL | ArrayBuffer | ArrayBufferView;

const SERVER_TYPES = ["png", "jpg", "webp"];
const PNG_END = [0, 0, 0, 0, 0x49, 0x45, 0x4e, 0x44];
const JPEG_END = [0xff, 0xd9];
/** EXIF orientations from this one up swap the width and the height. */
const FIRST_TURNED_ORIENTATION = 5;

function describe(bytes: Uint8Array): Partial<ReturnType<typeof imageMeta>> {
  try {
    return imageMeta(bytes);
  } catch {
    return {};
  }
}

/** Detects a truncated file. Other damage shows only when the server decodes it. */
function isWhole(bytes: Uint8Array, type: string): boolean {
  if (type === "webp") return new DataView(bytes.buffer).getUint32(4, true) + 8 <= bytes.length;
  const end = type === "png" ? PNG_END : JPEG_END;
  return bytes.findLastIndex((_, at) => end.every((byte, step) => bytes[at + step] === byte)) >= 0;
}

/** Wraps a file for the server to decode. Returns undefined if it does not know the format. */
function encodedBitmap(data: Uint8Array): Bitmap | undefined {
  const { type = "", width, height, orientation = 1, animated } = describe(data);
  if (!SERVER_TYPES.includes(type) || !width || !height || (animated && type === "webp"))
    return undefined;
  if (!isWhole(data, type)) throw new TypeError("the file is cut short");
  if (width * height > DEFAULT_LIMITS.image_pixels) {
    throw new RangeError(
      `${width} by ${height} is over the limit of ${DEFAULT_LIMITS.image_pixels} pixels`,
    );
  }
  const [across, down] =
    orientation >= FIRST_TURNED_ORIENTATION ? [height, width] : [width, height];
  return new Bitmap(across, down, { format: Image_Format.ENCODED, data }, type === "jpg");
}

function decode(bytes: Uint8Array): PaintImage | Promise<PaintImage> {
  return encodedBitmap(bytes) ?? platform.decodeImage(bytes, describe(bytes).type);
}

function copyOf(bytes: ArrayBuffer | ArrayBufferView): Uint8Array {
  return new Uint8Array(ArrayBuffer.isView(bytes) ? bytesOf(bytes) : new Uint8Array(bytes));
}

/** An image that needs no loading: what `createImageBitmap` and `importImage` give. */
export class ImageBitmap {
  #paintImage?: PaintImage;

  /** @internal */
  constructor(paintImage: PaintImage) {
    this.#paintImage = paintImage;
  }

  get width(): number {
    return this.#paintImage?.width ?? 0;
  }

  get height(): number {
    return this.#paintImage?.height ?? 0;
  }

  close(): void {
    this.#paintImage = undefined;
  }

  [PAINT_IMAGE](): PaintImage {
    if (!this.#paintImage) throw invalidStateError("the image has been closed");
    return this.#paintImage;
  }
}

/** Takes the whole source: it neither crops nor resizes. */
export async function createImageBitmap(
  source: ImageSource | ImageData | Blob,
  ...options: unknown[]
): Promise<ImageBitmap> {
  if (options.length > 0)
    throw new DOMException("createImageBitmap takes no options here", "NotSupportedError");
  if (source instanceof Blob)
    return new ImageBitmap(await decode(copyOf(await source.arrayBuffer())));
  const paintImage = isImageData(source)
    ? pixelBitmap({ width: source.width, height: source.height, data: source.data.slice() })
    : paintImageOf(source as ImageSource);
  if (!paintImage) throw invalidStateError("the image has not loaded");
  return new ImageBitmap(paintImage);
}

/** As HTMLImageElement, except that `src` also takes bytes and paths. */
export class Image extends EventTarget {
  onload: ((event: Event) => void) | null = null;
  onerror: ((event: Event & { error: Error }) => void) | null = null;
  crossOrigin: string | null = null;
  #src: ImageLocation = "";
  #paintImage?: PaintImage;
  /** Why loading failed. `missing` means that the file could not even be read. */
  #failure?: { error: Error; missing: boolean };
  #loading?: Promise<void>;
  #width?: number;
  #height?: number;

  constructor(width?: number, height?: number) {
    super();
    this.#width = width;
    this.#height = height;
  }

  get src(): ImageLocation {
    return this.#src;
  }

  /** The bytes of a PNG, JPEG or WebP file can be drawn at once. */
  set src(location: ImageLocation) {
    this.#src = location;
    this.#paintImage = this.#failure = this.#loading = undefined;
    if (!location) return;
    const loading = this.#load(location).then((outcome) => {
      if (this.#loading === loading) this.#finish(outcome);
    });
    this.#loading = loading;
  }

  get complete(): boolean {
    return !this.#loading || this.#paintImage !== undefined;
  }

  get naturalWidth(): number {
    return this.#paintImage?.width ?? 0;
  }

  get naturalHeight(): number {
    return this.#paintImage?.height ?? 0;
  }

  get width(): number {
    return this.#width ?? this.naturalWidth;
  }

  set width(width: number) {
    this.#width = width >>> 0;
  }

  get height(): number {
    return this.#height ?? this.naturalHeight;
  }

  set height(height: number) {
    this.#height = height >>> 0;
  }

  async decode(): Promise<void> {
    while (this.#loading) await this.#loading;
    if (!this.#paintImage) throw this.#failure?.error ?? invalidStateError("the image has no src");
  }

  [PAINT_IMAGE](): PaintImage | null {
    if (this.#failure?.missing) throw invalidStateError(this.#failure.error.message);
    return this.#paintImage?.width && this.#paintImage.height ? this.#paintImage : null;
  }

  async #load(location: ImageLocation): Promise<PaintImage | { error: Error; missing: boolean }> {
    const named = typeof location === "string" || location instanceof URL;
    const name = named ? `image ${`${location}`.slice(0, 200)}` : "the image";
    let bytes: Uint8Array | undefined;
    try {
      bytes = named ? await platform.load(location) : copyOf(location);
      const paintImage = decode(bytes);
      if (named && paintImage instanceof Bitmap) paintImage.name = name;
      if (!named && paintImage instanceof Bitmap) this.#paintImage = paintImage;
      return await paintImage;
    } catch (cause) {
      return {
        error: new Error(`cannot load ${name}: ${(cause as Error).message}`, { cause }),
        missing: !bytes,
      };
    }
  }

  #finish(outcome: PaintImage | { error: Error; missing: boolean }): void {
    this.#loading = undefined;
    if ("error" in outcome) {
      this.#failure = outcome;
      const event = Object.assign(new Event("error"), { error: outcome.error });
      this.dispatchEvent(event);
      this.onerror?.(event);
    } else {
      this.#paintImage = outcome;
      const event = new Event("load");
      this.dispatchEvent(event);
      this.onload?.(event);
    }
  }
}

export async function loadImage(location: ImageLocation): Promise<Image> {
  const image = new Image();
  image.src = location;
  await image.decode();
  return image;
}
