// The masks that a viewer holds, and what it needs to make each of its tiles again for a delta.

import type { Pixels } from "../../base/pixels.js";
import type { Mask, SavedTile, TileCodec } from "./codec.js";

export interface ImageHost<Image> {
  decodeJpeg(file: Uint8Array): Promise<Pixels>;
  /** It must copy the pixels before it returns. */
  createImage(pixels: Pixels): Promise<Image>;
}

export interface EncodedTile {
  id: number;
  data: Uint8Array;
  baseId: number;
}

/** A tile's encoded form. Its pixels are fifty times larger, so only changing tiles keep them. */
interface RetainedTile {
  data: Uint8Array;
  /** Those that it names. The server may release them before the tile. */
  masks: Map<number, Mask | undefined>;
  base?: RetainedTile;
  /** Deltas since a tile that has no base, or that keeps its pixels for good. */
  depth: number;
  kept?: SavedTile;
}

const MAX_DEPTH = 16;

export class TileStore<Image> {
  readonly #masks = new Map<number, Mask>();
  readonly #retained = new Map<number, RetainedTile>();

  constructor(
    private readonly codec: TileCodec,
    private readonly host: ImageHost<Image>,
  ) {}

  /** Adds a batch of masks, and returns their ids. Throws if the batch is damaged. */
  addMasks(batch: Uint8Array): number[] {
    if (batch.length === 0) return [];
    const masks = this.codec.decodeMasks(batch, { findMask: (id) => this.#masks.get(id) });
    for (const [id, mask] of masks) this.#masks.set(id, mask);
    return [...masks.keys()];
  }

  /** Decodes a tile, or rejects if it is damaged. Calls may overlap. */
  async addTile({ id, data, baseId }: EncodedTile): Promise<Image> {
    const base = this.#retained.get(baseId);
    const tile: RetainedTile = { data, masks: new Map(), base, depth: base ? base.depth + 1 : 0 };
    const findMask = (maskId: number) =>
      tile.masks.set(maskId, this.#masks.get(maskId)).get(maskId);
    if (base) this.#restore(base);
    const jpeg = this.codec.decode(data, { findMask, hasBase: !!base });
    // Decoders of JPEG differ a little, so such a tile is never a base.
    if (jpeg) this.codec.decode(data, { findMask, photo: await this.host.decodeJpeg(jpeg) });
    else this.#retain(id, tile);
    return this.host.createImage(this.codec.takeImage());
  }

  release(tileIds: number[], maskIds: number[]): void {
    for (const id of tileIds) this.#retained.delete(id);
    for (const id of maskIds) this.#masks.delete(id);
  }

  /** `tile` is the codec's current one. */
  #retain(id: number, tile: RetainedTile): void {
    if (tile.base) tile.kept = this.codec.save();
    if (tile.base?.base) tile.base.kept = undefined;
    if (tile.depth === MAX_DEPTH) Object.assign(tile, { base: undefined, depth: 0 });
    this.#retained.set(id, tile);
  }

  /** Makes it the codec's current tile. */
  #restore({ data, masks, base, kept }: RetainedTile): void {
    if (kept) {
      this.codec.restore(kept);
      return;
    }
    if (base) this.#restore(base);
    this.codec.decode(data, { findMask: (id) => masks.get(id), hasBase: !!base });
  }
}
