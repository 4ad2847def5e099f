// The image files that the server decodes: PNG, JPEG and WebP. They travel as they are, so their
// size must be read here just as codec/image reads it.
import { imageMeta } from "image-meta";
import { Image_Format } from "../generated/paintwire_pb.js";
import { DEFAULT_LIMITS } from "../paint/format.js";
import { Bitmap } from "../paint/resources.js";
import { tagAt } from "../platform/font-sources.js";

const PNG_SIGNATURE_SIZE = 8;
/** A PNG chunk's length, type and checksum. */
const PNG_CHUNK_OVERHEAD = 12;
const JPEG_EXIF = 0xe1;
const JPEG_SCAN = 0xda;
const JPEG_END = [0xff, 0xd9];
const EXIF_SIGNATURE_SIZE = 6;
const EXIF_ENTRY_SIZE = 12;
const EXIF_ORIENTATION = 0x0112;
const EXIF_LONG = 4;

/** What a walk through a file finds. Damage inside the pixels shows only when they are decoded. */
interface Layout {
  isWhole: boolean;
  exif?: Uint8Array;
}

function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}

/** The closing chunk may be missing, and EXIF data counts only before the pixels. */
function readPng(bytes: Uint8Array): Layout {
  const layout: Layout = { isWhole: false };
  const view = viewOf(bytes);
  for (let at = PNG_SIGNATURE_SIZE; at + PNG_CHUNK_OVERHEAD <= bytes.length; ) {
    const type = tagAt(bytes, at + 4);
    const end = at + PNG_CHUNK_OVERHEAD + view.getUint32(at);
    if (type === "IEND") break;
    if (end > bytes.length) return { isWhole: false };
    if (type === "eXIf" && !layout.isWhole) layout.exif ??= bytes.subarray(at + 8, end - 4);
    layout.isWhole ||= type === "IDAT";
    at = end;
  }
  return layout;
}

function readJpeg(bytes: Uint8Array): Layout {
  const view = viewOf(bytes);
  let exif: Uint8Array | undefined;
  let at = 2;
  while (at + 4 <= bytes.length && !(bytes[at] === 0xff && bytes[at + 1] === JPEG_SCAN)) {
    const isMarker = bytes[at] === 0xff && bytes[at + 1] !== 0xff;
    const end = at + (isMarker ? 2 + view.getUint16(at + 2) : 1);
    if (isMarker && bytes[at + 1] === JPEG_EXIF && tagAt(bytes, at + 4) === "Exif")
      exif ??= bytes.subarray(at + 4 + EXIF_SIGNATURE_SIZE, end);
    at = end;
  }
  // A thumbnail has an end marker too, but that comes before the first scan.
  const isEnd = (byte: number, index: number) =>
    byte === JPEG_END[0] && bytes[index + 1] === JPEG_END[1];
  return { isWhole: bytes.findLastIndex(isEnd) > at, exif };
}

/** Browsers ignore a WebP file's EXIF data. */
function readWebp(bytes: Uint8Array): Layout {
  return { isWhole: viewOf(bytes).getUint32(4, true) + 8 <= bytes.length };
}

const READERS: Record<string, ((bytes: Uint8Array) => Layout) | undefined> = {
  png: readPng,
  jpg: readJpeg,
  webp: readWebp,
};

/** Whether the EXIF orientation swaps the width and the height. */
function isTransposed(exif: Uint8Array): boolean {
  if (exif.length < 8) return false;
  const view = viewOf(exif);
  const little = exif[0] !== "M".charCodeAt(0);
  const directory = view.getUint32(4, little);
  if (directory + 2 > exif.length) return false;
  const end = Math.min(
    directory + 2 + EXIF_ENTRY_SIZE * view.getUint16(directory, little),
    exif.length,
  );
  for (let at = directory + 2; at + EXIF_ENTRY_SIZE <= end; at += EXIF_ENTRY_SIZE) {
    if (view.getUint16(at, little) !== EXIF_ORIENTATION) continue;
    const isLong = view.getUint16(at + 2, little) === EXIF_LONG;
    const orientation = isLong ? view.getUint32(at + 8, little) : view.getUint16(at + 8, little);
    return orientation >= 5 && orientation <= 8;
  }
  return false;
}

export function describeImage(bytes: Uint8Array): Partial<ReturnType<typeof imageMeta>> {
  try {
    return imageMeta(bytes);
  } catch {
    return {};
  }
}

export function withJpegEnd(bytes: Uint8Array): Uint8Array {
  const completed = new Uint8Array(bytes.length + JPEG_END.length);
  completed.set(bytes);
  completed.set(JPEG_END, bytes.length);
  return completed;
}

export function checkImageSize(width: number, height: number): void {
  const max = DEFAULT_LIMITS.image_pixels;
  if (width * height > max)
    throw new RangeError(`${width} by ${height} is over the limit of ${max} pixels`);
}

/**
 * Wraps a file for the server to decode. Returns undefined for any other format, and for a JPEG
 * without its end marker, since only decoding tells whether that is whole.
 */
export function encodedBitmap(data: Uint8Array): Bitmap | undefined {
  const { type = "", width, height } = describeImage(data);
  const layout = READERS[type]?.(data);
  if (!layout || !width || !height || (type === "jpg" && !layout.isWhole)) return undefined;
  if (!layout.isWhole) throw new TypeError("the file is cut short");
  checkImageSize(width, height);
  const [across, down] =
    layout.exif && isTransposed(layout.exif) ? [height, width] : [width, height];
  return new Bitmap(across, down, { format: Image_Format.ENCODED, data }, type === "jpg");
}
