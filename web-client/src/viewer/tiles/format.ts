// The pixel modes of docs/reference/tile-coding.md. A pixel is a word whose low byte is red.

export const TILE_SIZE = 256;

/** Undoes one zstd frame, which must come to at most `maxBytes`. */
export type Decompress = (frame: Uint8Array, maxBytes: number) => Uint8Array;

export interface TilePixels {
  width: number;
  height: number;
  /** Premultiplied, in rows with no gaps. */
  pixels: Int32Array<ArrayBuffer>;
  /** True if the tile is known to be opaque without a scan. Blending glyphs keeps it opaque. */
  opaque?: boolean;
}

export enum Mode {
  Solid,
  Palette,
  Color,
  Planar,
  Lossy,
  Glyphs,
  Delta,
}

const HEADER_BYTES = 3;
const MAX_BODY_BYTES = 4 * TILE_SIZE ** 2 + (TILE_SIZE + TILE_SIZE ** 2) / 8;

export function check(condition: boolean, problem: string): void {
  if (!condition) throw new Error(`a tile ${problem}`);
}

/** zstddec reports no errors, and allocates what it is told to, so the frame's size is checked. */
export function checkedDecompress(
  decode: (frame: Uint8Array, size: number) => Uint8Array,
): Decompress {
  return (frame, maxBytes) => {
    const [sizeFlag, singleSegment] = [frame[4] >> 6, (frame[4] >> 5) & 1];
    const field = frame.subarray(6 - singleSegment).subarray(0, 1 << sizeFlag);
    const size = field.reduceRight((sum, byte) => 256 * sum + byte, 0) + (sizeFlag === 1 ? 256 : 0);
    check(size > 0 && size <= maxBytes, "states an impossible size");
    const body = decode(frame, size);
    check(body.length === size, "is damaged");
    return body;
  };
}

/** Copies, since `bytes` may start anywhere. */
function words(bytes: Uint8Array): Int32Array {
  return new Int32Array(new Uint8Array(bytes).buffer);
}

const isOpaque = (pixel: number) => pixel >>> 24 === 255;

/** Reads the row mask at the start of `body`. */
function readRows({ width, height }: TilePixels, body: Uint8Array) {
  const repeats = Array.from({ length: height }, (_, y) => Boolean(body[y >> 3] & (1 << (y & 7))));
  check(!repeats[0], "repeats a row above its first");
  const storedPixels = width * repeats.filter((repeat) => !repeat).length;
  return { repeats, storedPixels, rest: body.subarray(Math.ceil(height / 8)) };
}

/** Puts `indices` into `colors`, or else those themselves, from band order into rows. */
function unpackBands(
  { width, height, pixels }: TilePixels,
  repeats: boolean[],
  colors: Int32Array,
  indices?: Uint8Array,
) {
  let from = 0;
  for (let top = 0; top < height; ) {
    if (repeats[top]) {
      pixels.copyWithin(top * width, (top - 1) * width, top * width);
      top++;
      continue;
    }
    let bottom = top + 1;
    while (bottom < height && !repeats[bottom]) bottom++;
    for (let x = 0; x < width; x++) {
      for (let at = top * width + x; at < bottom * width; at += width, from++) {
        pixels[at] = colors[indices ? indices[from] : from];
      }
    }
    top = bottom;
  }
}

function decodePalette(tile: TilePixels, body: Uint8Array): void {
  const { repeats, storedPixels, rest } = readRows(tile, body);
  const paletteEnd = 1 + 4 * (rest[0] + 1);
  check(rest.length === paletteEnd + storedPixels, "has the wrong length");
  const channels = rest.slice(1, paletteEnd);
  for (let at = 4; at < channels.length; at++) channels[at] += channels[at - 4];
  const palette = words(channels);
  tile.opaque = palette.every(isOpaque);
  unpackBands(tile, repeats, palette, rest.subarray(paletteEnd));
}

function decodeColor(tile: TilePixels, body: Uint8Array): void {
  const { repeats, storedPixels, rest } = readRows(tile, body);
  check(rest.length === 4 * storedPixels, "has the wrong length");
  unpackBands(tile, repeats, words(rest));
}

/** Selects two channels of a pixel, each with a spare byte above it, to compute on both at once. */
export const PAIR = 0x00ff00ff;
const CARRIES = 0x01000100;

/** Saturating `a - b` in each channel of a pair. A branch would mispredict on noisy images. */
function excess(a: number, b: number): number {
  const difference = ((a | CARRIES) - b) | 0;
  const carries = difference & CARRIES;
  return difference & (carries - (carries >> 8));
}

/** For each channel of a pair, the median of `left`, `up` and `left + up - corner`. */
function predict(left: number, up: number, corner: number): number {
  const gap = excess(left, up);
  const low = (left - gap) | 0;
  return (low + excess((up + gap) | 0, corner) - excess(low, corner)) | 0;
}

interface Residuals {
  bytes: Uint8Array;
  /** Where the next row's flags are, and the next residual in the first of four planes. */
  flags: number;
  next: number;
  plane: number;
}

/** Decodes a row, and returns the AND of its pixels, which tells whether they are all opaque. */
function decodePlanarRow({ width, pixels }: TilePixels, y: number, residuals: Residuals): number {
  const { bytes, flags, plane } = residuals;
  let { next } = residuals;
  let common = -1;
  for (let x = 0, at = y * width, left = 0, corner = 0; x < width; x++, at++) {
    const up = y > 0 ? pixels[at - width] : 0;
    const flagged = (bytes[flags + (x >> 3)] >> (x & 7)) & 1;
    if (flagged || up !== corner) {
      let redBlue = predict(left & PAIR, up & PAIR, corner & PAIR);
      let greenAlpha = predict((left >> 8) & PAIR, (up >> 8) & PAIR, (corner >> 8) & PAIR);
      if (flagged) {
        const green = bytes[next + plane];
        redBlue += (bytes[next] + green) | ((bytes[next + 2 * plane] + green) << 16);
        greenAlpha += green | (bytes[next + 3 * plane] << 16);
        next++;
      }
      left = (redBlue & PAIR) | ((greenAlpha & PAIR) << 8);
    }
    corner = up;
    pixels[at] = left;
    common &= left;
  }
  residuals.next = next;
  residuals.flags += (width + 7) >> 3;
  return common;
}

function decodePlanar(tile: TilePixels, body: Uint8Array): void {
  const { width, height, pixels } = tile;
  const { repeats, storedPixels, rest } = readRows(tile, body);
  const start = (storedPixels / width) * Math.ceil(width / 8);
  const residuals = { bytes: rest, flags: 0, next: start, plane: (rest.length - start) >> 2 };
  let common = -1;
  for (let y = 0; y < height; y++) {
    if (repeats[y]) pixels.copyWithin(y * width, (y - 1) * width, y * width);
    else common &= decodePlanarRow(tile, y, residuals);
  }
  tile.opaque = isOpaque(common);
  check(rest.length === start + 4 * (residuals.next - start), "has the wrong length");
}

let spare: ArrayBuffer | undefined;

/** Offers a tile's memory to the next one. New memory costs as much as decoding most tiles. */
export function recycle({ pixels }: TilePixels): void {
  if (pixels.buffer.byteLength === 4 * TILE_SIZE ** 2) spare = pixels.buffer;
}

/** Reuses the recycled buffer if there is one, so the pixels may hold anything. */
function allocate(count: number): Int32Array<ArrayBuffer> {
  const pixels = spare ? new Int32Array(spare, 0, count) : new Int32Array(count);
  spare = undefined;
  return pixels;
}

/** Throws if the tile is damaged. */
export function decodePixels(data: Uint8Array, decompress: Decompress): TilePixels {
  check(data.length > HEADER_BYTES, "is cut short");
  const [mode, width, height] = [data[0], data[1] + 1, data[2] + 1];
  const tile: TilePixels = { width, height, pixels: allocate(width * height) };
  const body = data.subarray(HEADER_BYTES);
  switch (mode) {
    case Mode.Solid:
      check(body.length === 4, "has the wrong length");
      tile.pixels.fill(words(body)[0]);
      tile.opaque = isOpaque(tile.pixels[0]);
      break;
    case Mode.Palette:
      decodePalette(tile, decompress(body, MAX_BODY_BYTES));
      break;
    case Mode.Color:
      decodeColor(tile, decompress(body, MAX_BODY_BYTES));
      break;
    case Mode.Planar:
      decodePlanar(tile, decompress(body, MAX_BODY_BYTES));
      break;
    default:
      check(false, `has the unknown mode ${mode}`);
  }
  return tile;
}
