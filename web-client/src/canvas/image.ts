// Image and ImageBitmap.
import { bytesOf } from "../base/bytes.js";
import { invalidStateError } from "../dom/idl.js";
import { type PaintImage, pixelBitmap } from "../paint/paint-image.js";
import { Bitmap } from "../paint/resources.js";
import { platform } from "../platform/platform.js";
import { isImageData } from "./image-data.js";
import { describeImage, encodedBitmap } from "./image-file.js";
import { type ImageSource, PAINT_IMAGE, paintImageOf } from "./image-source.js";

/** A file's bytes, its path, or its address (`data:` too). */
export type ImageLocation = string | URL | ArrayBuffer | ArrayBufferView;

function decode(bytes: Uint8Array, location?: string | URL): PaintImage | Promise<PaintImage> {
  return encodedBitmap(bytes) ?? platform.decodeImage(bytes, describeImage(bytes).type, location);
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
      const decoding = decode(bytes, named ? location : undefined);
      const paintImage = decoding instanceof Promise ? await decoding : decoding;
      if (paintImage instanceof Bitmap) paintImage.prescaled = true;
      if (named && paintImage instanceof Bitmap) paintImage.name = name;
      if (!named && paintImage === decoding) this.#paintImage = paintImage;
      return paintImage;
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
