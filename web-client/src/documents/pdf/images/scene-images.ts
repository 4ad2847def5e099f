// The large images of a PDF, which come from the parser's thread as files. See encoder.ts.
import type { PDFPageProxy } from "pdfjs-dist";
import { ImageBitmap } from "../../../canvas/image.js";
import { encodedBitmap } from "../../../canvas/image-file.js";
import { PAINT_IMAGE } from "../../../canvas/image-source.js";
import type { PaintImage } from "../../../paint/paint-image.js";
import { type Bitmap, DECODED_PIXEL_BYTES } from "../../../paint/resources.js";
import type { Session } from "../../../session/session.js";
import type { ImageData } from "./encoder.js";

const MEBIBYTE = 2 ** 20;
/** The rest of a session's budget is for its records, its caches and its working memory. */
const BUDGET_SHARE = 3 / 4;
/** A page has about 100 dots an inch at this. A scan that would need fewer is better refused. */
const MIN_REDUCED_PIXELS = 2 ** 20;
/** A server also keeps each image's file, and a reduced photograph hardly compresses as a PNG. */
const REDUCED_FILE_PIXEL_BYTES = 3;
/** A dictionary's width and height stand within this many bytes of each other. */
const DICTIONARY_BYTES = 512;

/**
 * The pixels of each image in the file. Pages are read one by one, too late to share out memory
 * evenly, but an image's dictionary is never compressed or encrypted, so a search finds it.
 */
function imageAreas(bytes: Uint8Array): number[] {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const areas: number[] = [];
  for (let at = file.indexOf("/Width"); at >= 0; at = file.indexOf("/Width", at + 1)) {
    const before = file.toString("latin1", Math.max(0, at - DICTIONARY_BYTES), at);
    const after = file.toString("latin1", at, at + DICTIONARY_BYTES);
    const width = /^\/Width\s+(\d+)/.exec(after)?.[1];
    const dictionary = `${before.split("obj").at(-1)}${after.split("stream")[0]}`;
    const height = width && /\/Height\s+(\d+)/.exec(dictionary)?.[1];
    if (height) areas.push(Number(width) * Number(height));
  }
  return areas;
}

/** The most pixels that any one image may keep, if all together are to have at most `total`. */
function fairShare(areas: number[], total: number): number {
  let left = total;
  for (const [at, area] of areas.sort((p, q) => p - q).entries()) {
    const share = left / (areas.length - at);
    if (area > share) return share;
    left -= area;
  }
  return Infinity;
}

export class SceneImages {
  /** An image with more has to be reduced. */
  readonly maxPixels: number;
  readonly #mebibytes: number;
  /** pdf.js sends an image again for each page that uses it, unless it is small. */
  readonly #byObject = new Map<unknown, PaintImage>();
  #reduced = 0;

  /** `mebibytes` is the memory that the images may take on a server. */
  constructor(
    private readonly session: Session,
    file: Uint8Array,
    mebibytes?: number,
  ) {
    const { session_bytes, image_pixels } = session.producer.limits;
    this.#mebibytes = mebibytes ?? Math.floor((BUDGET_SHARE * session_bytes) / MEBIBYTE);
    const bytes = this.#mebibytes * MEBIBYTE - file.length;
    const areas = imageAreas(file);
    const fits = fairShare(areas, bytes / DECODED_PIXEL_BYTES) === Infinity;
    const pixels = fits ? Infinity : bytes / (DECODED_PIXEL_BYTES + REDUCED_FILE_PIXEL_BYTES);
    const share = Math.max(MIN_REDUCED_PIXELS, fairShare(areas, pixels));
    this.maxPixels = Math.min(share, image_pixels);
  }

  /** One line, or undefined if all images are whole. */
  get message(): string | undefined {
    if (this.#reduced === 0) return undefined;
    const { image_pixels } = this.session.producer.limits;
    const count = this.#reduced > 1 ? `${this.#reduced} images have` : "an image has";
    const room =
      this.maxPixels < image_pixels
        ? `${this.#mebibytes} MiB; --image-memory and a server's --session-memory give more room`
        : `the limit of ${image_pixels} pixels`;
    return `${count} a lower resolution, to fit in ${room}`;
  }

  /** Gives a bitmap to each image that arrives as a file among these objects of pdf.js. */
  receive(objects: PDFPageProxy["objs"]): void {
    const resolve = objects.resolve.bind(objects);
    objects.resolve = (id: string, image?: ImageData | null) => {
      // It is not enumerable, since pdf.js may clone the image.
      if (image?.isFile)
        Object.defineProperty(image, "bitmap", { value: new ImageBitmap(this.#imageOf(image)) });
      resolve(id, image);
    };
  }

  #imageOf(image: ImageData): PaintImage {
    const paintImage = this.#byObject.get(image.ref) ?? this.#open(image);
    if (image.ref) this.#byObject.set(image.ref, paintImage);
    return paintImage;
  }

  #open({ width, height, data }: ImageData): PaintImage {
    const bitmap = encodedBitmap(data as Uint8Array) as Bitmap;
    if (bitmap.width === width && bitmap.height === height) return bitmap;
    this.#reduced++;
    // pdf.js goes by the size that the file states.
    const canvas = this.session.createOffscreenCanvas(width, height);
    canvas.getContext("2d").drawImage(new ImageBitmap(bitmap), 0, 0, width, height);
    return canvas[PAINT_IMAGE]();
  }
}
