// In the parser's thread, turns large images into files. As raw pixels, a scanned page would take
// 35 MB in this process, on the wire and in a recording.
import { encodedBitmap } from "../../../canvas/image-file.js";
import { encodePng, rowBytes, type Samples } from "./png.js";
import { reduce } from "./reduce.js";

const MIN_PIXELS = 2 ** 14;
const JPEG_START = 0xffd8;
const JPEG_SCAN = 0xffda;
/** EXIF data and a colour profile, which a server would apply and a PDF reader must not. */
const IGNORED_SEGMENTS = [0xffe1, 0xffe2];
/** By pdf.js's ImageKind. A mask has none. */
const LAYOUTS = [
  { channels: 1, depth: 1, isMask: true },
  { channels: 1, depth: 1 },
  { channels: 3, depth: 8 },
  { channels: 4, depth: 8 },
] as const;

/** What pdf.js sends from its parser for an image. */
export interface ImageData {
  width: number;
  height: number;
  kind?: number;
  /** Samples, or with `isFile` a PNG or JPEG file, which may be of a smaller size. */
  data: Uint8Array | Uint8ClampedArray;
  isFile?: boolean;
  /** The object that it comes from. */
  ref?: string;
}

/** The members that we use of pdf.js's PDFImage. */
interface PdfImage {
  image: { bytes: Uint8Array; params?: { has(key: string): boolean } };
  colorSpace: { name: string };
  needsDecode: boolean;
  mask: unknown;
  smask: unknown;
  createImageData(...values: unknown[]): Promise<ImageData>;
}

export interface ParserClasses {
  JpegStream: new () => unknown;
  PDFImage: { prototype: PdfImage };
  PartialEvaluator: {
    prototype: { _sendImgData(id: string, image: ImageData | null, ...rest: unknown[]): void };
  };
}

/** Undefined unless the file starts with a plain run of segments. */
function withoutMetadata(bytes: Uint8Array): Uint8Array | undefined {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (file.length < 2 || file.readUint16BE(0) !== JPEG_START) return undefined;
  const kept = [file.subarray(0, 2)];
  for (let at = 2; at + 4 <= file.length && file[at] === 0xff; ) {
    const [marker, end] = [file.readUint16BE(at), at + 2 + file.readUint16BE(at + 2)];
    if (marker === JPEG_SCAN) return Buffer.concat([...kept, file.subarray(at)]);
    if (!IGNORED_SEGMENTS.includes(marker)) kept.push(file.subarray(at, end));
    at = end;
  }
  return undefined;
}

/** The image's JPEG file, if that alone decodes to the same picture. */
function plainJpeg(source: PdfImage, { width, height }: ImageData): Uint8Array | undefined {
  const { image, colorSpace, needsDecode, mask, smask } = source;
  if (mask || smask || needsDecode || image.params?.has?.("ColorTransform")) return undefined;
  if (!/^Device(Gray|RGB)$/.test(colorSpace.name)) return undefined;
  const file = withoutMetadata(image.bytes);
  const bitmap = file && encodedBitmap(file);
  return bitmap?.width === width && bitmap.height === height ? file : undefined;
}

export class ImageEncoder {
  /** An image with more is reduced. */
  maxPixels = Infinity;
  /** The caller counts pdf.js's warnings here. */
  warnings = 0;
  readonly #jpegs = new WeakMap<ImageData, Uint8Array>();

  attach({ JpegStream, PDFImage, PartialEvaluator }: ParserClasses): void {
    const encoder = this;
    const { createImageData } = PDFImage.prototype;
    PDFImage.prototype.createImageData = async function (...values) {
      const { warnings } = encoder;
      const image = await createImageData.apply(this, values);
      // pdf.js shows what it can of a damaged JPEG, of which a server would show nothing.
      const isSound = this.image instanceof JpegStream && encoder.warnings === warnings;
      const fits = image.width * image.height <= encoder.maxPixels;
      const jpeg = isSound && fits && plainJpeg(this, image);
      if (jpeg) encoder.#jpegs.set(image, jpeg);
      return image;
    };
    const { _sendImgData: send } = PartialEvaluator.prototype;
    PartialEvaluator.prototype._sendImgData = function (id, image, ...rest) {
      return send.call(this, id, image && encoder.#encode(image), ...rest);
    };
  }

  #encode(image: ImageData): ImageData {
    const { width, height, kind = 0, data } = image;
    const samples: Samples = { width, height, data, ...LAYOUTS[kind] };
    const isWhole = data?.length >= rowBytes(samples) * height;
    if (width * height < MIN_PIXELS || !isWhole) return image;
    let factor = 1;
    while (Math.ceil(width / factor) * Math.ceil(height / factor) > this.maxPixels) factor++;
    const file =
      this.#jpegs.get(image) ?? encodePng(factor > 1 ? reduce(samples, factor) : samples);
    // pdf.js gives the buffer away, so it must not be one of Node's pool.
    return { ...image, data: new Uint8Array(file), isFile: true };
  }
}
