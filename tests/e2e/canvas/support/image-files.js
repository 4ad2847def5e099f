// Image files of the kinds that no encoder at hand writes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { PNG } from "pngjs";
import { root } from "../../support/paintwire.js";

const join8 = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")));
const little32 = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const big32 = (value) => little32(value).reverse();
const pair = (low, high) => low | (high << 16);
/** A gzip file ends with the same checksum as a PNG chunk has. */
const crc32 = (bytes) => Buffer.from(gzipSync(bytes).subarray(-8, -4)).reverse();

const exif = (orientation) =>
  join8("MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01", [0, orientation, 0, 0, 0, 0, 0, 0]);

/** Each adds EXIF data to a file that Chromium wrote. */
export const withOrientation = {
  png(file, orientation) {
    const chunk = join8("eXIf", exif(orientation));
    return join8(
      file.subarray(0, 33),
      big32(chunk.length - 4),
      chunk,
      crc32(chunk),
      file.subarray(33),
    );
  },
  jpeg(file, orientation) {
    const data = join8("Exif\0\0", exif(orientation));
    return join8([0xff, 0xd8, 0xff, 0xe1, 0, data.length + 2], data, file.subarray(2));
  },
  webp(file, orientation) {
    const data = exif(orientation);
    const result = join8(file, "EXIF", little32(data.length), data);
    result.writeUInt32LE(result.length - 8, 4);
    result[20] |= 0x08; // The flag for EXIF data, in the VP8X chunk.
    return result;
  },
};

const noise = (count) => Array.from({ length: count }, (_, at) => (at * at * 37 + at * 91) & 255);

/** A bitmap's header, palette and rows of noise. Its width must need no padding. */
function dib({ width = 32, height = 8, depth, masks, compression = masks ? 3 : 0, rows }) {
  const size = masks ? 124 : 40;
  const colors = depth <= 8 ? 2 ** depth : 0;
  const pixels = rows ?? noise((width * Math.abs(height) * depth) / 8);
  const header = Buffer.alloc(size);
  header.set(
    little32(size, width, height, pair(1, depth), compression, pixels.length, 0, 0, colors),
  );
  if (masks) header.set(join8(little32(...masks), "BGRs"), 40);
  return { header: join8(header, noise(4 * colors)), pixels };
}

function bmp(options) {
  const { header, pixels } = dib(options);
  const offset = 14 + header.length;
  return join8("BM", little32(offset + pixels.length, 0, offset), header, pixels);
}

/** `type` is 1 for an icon, and 2 for a cursor. An image is a side and a depth, or "png" for that. */
function ico(type, images) {
  const files = images.map(([side, depth]) => {
    if (depth === "png")
      return PNG.sync.write({
        width: side,
        height: side,
        data: Buffer.from(noise(4 * side * side)),
      });
    const rows = noise((side * side * depth) / 8);
    const { header } = dib({ width: side, height: 2 * side, depth, rows });
    return join8(header, rows, Buffer.alloc((side * side) / 8, depth === 32 ? 0 : 0x0f));
  });
  let offset = 6 + 16 * images.length;
  const entries = images.map(([side, depth], at) => {
    offset += files[at].length;
    const bits = Number(depth) || 32;
    return join8(
      [side, side, 0, 0],
      little32(pair(1, bits), files[at].length, offset - files[at].length),
    );
  });
  return join8([0, 0, type, 0, images.length, 0], ...entries, ...files);
}

const fixture = (name) => readFileSync(join(root, "tests/fixtures", name));
const ARGB = [0xff0000, 0xff00, 0xff, 0xff000000];
/** Two rows, of two runs each. */
const RUNS = [16, 1, 16, 2, 0, 0, 8, 3, 24, 4, 0, 0, 0, 1];

export const imageFiles = {
  "an AVIF": fixture("still.avif"),
  "an animated WebP": fixture("animated.webp"),
  ...Object.fromEntries(
    [1, 4, 8, 16, 24, 32].map((depth) => [`a BMP of ${depth} bits`, bmp({ depth })]),
  ),
  "a BMP stored from the top": bmp({ depth: 24, height: -8 }),
  "a BMP in runs": bmp({ depth: 8, height: 2, compression: 1, rows: RUNS }),
  "a BMP with alpha": bmp({ depth: 32, masks: ARGB }),
  "a BMP with only a mask for alpha": bmp({ depth: 32, masks: ARGB, compression: 0 }),
  "a BMP with one bit of alpha": bmp({ depth: 16, masks: [0x7c00, 0x3e0, 0x1f, 0x8000] }),
  "an icon of several sizes": ico(1, [
    [32, 32],
    [64, 4],
    [64, 24],
    [16, "png"],
  ]),
  "an icon with a PNG": ico(1, [
    [32, 8],
    [256, "png"],
  ]),
  "a cursor": ico(2, [[32, 32]]),
};
