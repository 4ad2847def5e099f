// The tile formats of docs/viewing.md. A pixel is a word whose low byte is red.

export const TILE_SIZE = 256;

/** Undoes one zstd frame, which must come to at most `mostBytes`. */
export type Decompress = (frame: Uint8Array, mostBytes: number) => Uint8Array;

export interface TilePixels {
  width: number;
  height: number;
  /** Premultiplied, in rows with no gaps. */
  pixels: Uint32Array<ArrayBuffer>;
}

enum Mode {
  Solid,
  Palette,
  Color,
  Planar,
}

const HEADER_BYTES = 3;
const MOST_BODY_BYTES = 4 * TILE_SIZE * TILE_SIZE + TILE_SIZE / 8;

function check(condition: boolean, complaint: string): void {
  if (!condition) throw new Error(`a tile ${complaint}`);
}

/** Copies, since `bytes` may start anywhere. */
function words(bytes: Uint8Array): Uint32Array {
  return new Uint32Array(new Uint8Array(bytes).buffer);
}

/** Reads the row mask at the start of `body`. */
function readRows({ width, height }: TilePixels, body: Uint8Array) {
  const repeats = Array.from({ length: height }, (_, y) => Boolean(body[y >> 3] & (1 << (y & 7))));
  check(!repeats[0], "repeats a row above its first");
  const storedPixels = width * repeats.filter((repeat) => !repeat).length;
  return { repeats, storedPixels, rest: body.subarray(Math.ceil(height / 8)) };
}

/** Puts `stored`, which is in band order, into its rows. */
function unpackBands(
  { width, height, pixels }: TilePixels,
  repeats: boolean[],
  stored: Uint32Array,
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
      for (let at = top * width + x; at < bottom * width; at += width) pixels[at] = stored[from++];
    }
    top = bottom;
  }
}

function decodePalette(tile: TilePixels, body: Uint8Array): void {
  const { repeats, storedPixels, rest } = readRows(tile, body);
  const paletteEnd = 1 + 4 * (rest[0] + 1);
  check(rest.length === paletteEnd + storedPixels, "has the wrong length");
  const palette = words(rest.subarray(1, paletteEnd));
  const stored = new Uint32Array(storedPixels);
  let greatestIndex = 0;
  for (let at = 0; at < storedPixels; at++) {
    const index = rest[paletteEnd + at];
    greatestIndex = Math.max(greatestIndex, index);
    stored[at] = palette[index];
  }
  check(greatestIndex < palette.length, "names a colour that its palette lacks");
  unpackBands(tile, repeats, stored);
}

function decodeColor(tile: TilePixels, body: Uint8Array): void {
  const { repeats, storedPixels, rest } = readRows(tile, body);
  check(rest.length === 4 * storedPixels, "has the wrong length");
  unpackBands(tile, repeats, words(rest));
}

/** The prediction makes each value the one above plus the sum of its row's residuals so far. */
function decodePlanar({ width, height, pixels }: TilePixels, body: Uint8Array): void {
  const plane = width * height;
  check(body.length === 4 * plane, "has the wrong length");
  const columns = new Uint8Array(4 * width);
  const row = new Uint32Array(columns.buffer);
  for (let y = 0, at = 0; y < height; y++) {
    let [red, green, blue, alpha] = [0, 0, 0, 0];
    for (let column = 0; column < columns.length; column += 4, at++) {
      red += body[at];
      green += body[at + plane];
      blue += body[at + 2 * plane];
      alpha += body[at + 3 * plane];
      columns[column] += red + green;
      columns[column + 1] += green;
      columns[column + 2] += blue + green;
      columns[column + 3] += alpha;
    }
    pixels.set(row, y * width);
  }
}

/** Throws if the tile is damaged. */
export function decodeTile(data: Uint8Array, decompress: Decompress): TilePixels {
  check(data.length > HEADER_BYTES, "is cut short");
  const [mode, width, height] = [data[0], data[1] + 1, data[2] + 1];
  const tile = { width, height, pixels: new Uint32Array(width * height) };
  const body = data.subarray(HEADER_BYTES);
  switch (mode) {
    case Mode.Solid:
      check(body.length === 4, "has the wrong length");
      tile.pixels.fill(words(body)[0]);
      break;
    case Mode.Palette:
      decodePalette(tile, decompress(body, MOST_BODY_BYTES));
      break;
    case Mode.Color:
      decodeColor(tile, decompress(body, MOST_BODY_BYTES));
      break;
    case Mode.Planar:
      decodePlanar(tile, decompress(body, MOST_BODY_BYTES));
      break;
    default:
      check(false, `has the unknown mode ${mode}`);
  }
  return tile;
}

/** A canvas takes only straight alpha. Premultiplying the result gives `pixel` again. */
export function unpremultiply(pixel: number): number {
  const alpha = pixel >>> 24;
  if (alpha === 255 || alpha === 0) return pixel;
  const scale = 255 / alpha;
  const red = Math.min(255, (pixel & 255) * scale + 0.5);
  const green = Math.min(255, ((pixel >> 8) & 255) * scale + 0.5);
  const blue = Math.min(255, ((pixel >> 16) & 255) * scale + 0.5);
  return red | (green << 8) | (blue << 16) | (alpha << 24);
}
