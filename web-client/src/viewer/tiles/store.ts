// The masks that a viewer holds, and what it needs to make each of its tiles again for a delta.

import { viewOf } from "../../base/bytes.js";
import { check, type Decompress, decodePixels, Mode, type TilePixels } from "./format.js";
import { blendGlyphs, type Placement, readGlyphs } from "./glyphs.js";
import { type Mask, readMasks } from "./masks.js";

export interface Codecs {
  decompress: Decompress;
  decodeJpeg(file: Uint8Array): Promise<TilePixels>;
}

export interface EncodedTile {
  id: number;
  data: Uint8Array;
  baseId: number;
}

/** A tile's encoded form. Its pixels are fifty times larger, so only changing tiles keep them. */
interface RetainedTile {
  glyphs: Placement[];
  /** The background, or for a delta its changes. */
  rest: Uint8Array;
  base?: RetainedTile;
  /** Deltas since a tile that has no base, or that keeps its pixels for good. */
  depth: number;
  kept?: TilePixels;
}

const MAX_DEPTH = 16;
const BLOCK = 16;
const LOSSY_HEADER_BYTES = 37;

function applyChanges(tile: TilePixels, data: Uint8Array, decompress: Decompress): void {
  if (data.length === 1 && data[0] === 0) return;
  check(data[0] === 1, "has damaged changes");
  tile.opaque = false;
  const [, left, top] = data;
  const { width, height, pixels } = decodePixels(data.subarray(3), decompress);
  check(left + width <= tile.width && top + height <= tile.height, "has changes outside it");
  for (let y = 0, from = 0; y < height; y++) {
    const start = (top + y) * tile.width + left;
    for (let x = 0; x < width; x++) tile.pixels[start + x] ^= pixels[from++];
  }
}

async function decodeLossy(data: Uint8Array, codecs: Codecs): Promise<TilePixels> {
  check(data.length >= LOSSY_HEADER_BYTES, "ends within its lossy region");
  const header = viewOf(data);
  const end = LOSSY_HEADER_BYTES + header.getUint32(LOSSY_HEADER_BYTES - 4, true);
  const tile = decodePixels(data.subarray(end), codecs.decompress);
  const { width, height, pixels } = tile;
  const lossy = await codecs.decodeJpeg(data.subarray(LOSSY_HEADER_BYTES, end));

  const blocks: { x: number; y: number; right: number; bottom: number }[] = [];
  for (let y = 0; y < height; y += BLOCK) {
    const marks = header.getUint16(1 + (2 * y) / BLOCK, true);
    for (let x = 0; x < width; x += BLOCK) {
      const [right, bottom] = [Math.min(x + BLOCK, width), Math.min(y + BLOCK, height)];
      if ((marks >> (x / BLOCK)) & 1) blocks.push({ x, y, right, bottom });
    }
  }
  const [left, top] = [Math.min(...blocks.map(({ x }) => x)), blocks[0]?.y];
  check(
    left + lossy.width === Math.max(...blocks.map(({ right }) => right)) &&
      top + lossy.height === blocks[blocks.length - 1].bottom,
    "has a lossy region that does not fit its blocks",
  );
  for (const block of blocks) {
    for (let y = block.y; y < block.bottom; y++) {
      for (let x = block.x; x < block.right; x++) {
        pixels[y * width + x] ||= lossy.pixels[(y - top) * lossy.width + x - left];
      }
    }
  }
  return tile;
}

const copyOf = (tile: TilePixels) => ({ ...tile, pixels: tile.pixels.slice() });

export class TileStore {
  readonly #masks = new Map<number, Mask>();
  readonly #retained = new Map<number, RetainedTile>();

  constructor(private readonly codecs: Codecs) {}

  /** Adds a batch of masks, and returns their ids. Throws if the batch is damaged. */
  addMasks(batch: Uint8Array): number[] {
    return batch.length ? readMasks(batch, this.#masks, this.codecs.decompress) : [];
  }

  /** Decodes a tile, or rejects if it is damaged. The caller owns the pixels; calls may overlap. */
  async addTile({ id, data, baseId }: EncodedTile): Promise<TilePixels> {
    const delta = data[0] === Mode.Delta;
    const { glyphs, rest } =
      delta || data[0] === Mode.Glyphs
        ? readGlyphs(data.subarray(1), this.#masks)
        : { glyphs: [], rest: data };
    if (!delta && rest[0] === Mode.Lossy) {
      const tile = await decodeLossy(rest, this.codecs);
      blendGlyphs(tile, glyphs);
      return tile;
    }

    const base = delta ? this.#retained.get(baseId) : undefined;
    check(!delta || !!base, "changes one that is not held");
    const retained: RetainedTile = { glyphs, rest, base, depth: base ? base.depth + 1 : 0 };
    const tile = this.#make(retained);
    if (base) retained.kept = copyOf(tile);
    if (base?.base) base.kept = undefined;
    if (retained.depth === MAX_DEPTH) Object.assign(retained, { base: undefined, depth: 0 });
    this.#retained.set(id, retained);
    return tile;
  }

  release(tileIds: number[], maskIds: number[]): void {
    for (const id of tileIds) this.#retained.delete(id);
    for (const id of maskIds) this.#masks.delete(id);
  }

  #make({ glyphs, rest, base, kept }: RetainedTile): TilePixels {
    if (kept) return copyOf(kept);
    const tile = base ? this.#make(base) : decodePixels(rest, this.codecs.decompress);
    blendGlyphs(tile, glyphs);
    if (base) applyChanges(tile, rest, this.codecs.decompress);
    return tile;
  }
}
