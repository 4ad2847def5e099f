// The decoder of codec/tile, which build.js compiles to WebAssembly with web-client/wasm.

import type { Pixels } from "../../base/pixels.js";
import wasm from "../../generated/tile-decoder.wasm";
import { TILE_SIZE } from "./size.js";

/** A copy of a `struct pwr_mask`. Kept out here, it lives for as long as a tile needs it. */
export type Mask = Uint8Array;

/** Undoes a zstd frame that states `size`. The result has another length if it is damaged. */
export type Decompress = (frame: Uint8Array, size: number) => Uint8Array;

/** A tile's premultiplied pixels, in rows of `TILE_SIZE`. */
export interface SavedTile {
  width: number;
  height: number;
  bytes: Uint8Array;
}

export interface References {
  findMask(id: number): Mask | undefined;
  /** Whether the codec's current tile is the base. */
  hasBase?: boolean;
  /** The pixels of the tile's JPEG, once `decode` has asked for them. */
  photo?: Pixels;
}

interface Exports {
  memory: WebAssembly.Memory;
  allocate(size: number): number;
  freeAll(): void;
  tile(): number;
  decodeMasks(data: number, size: number): number;
  decodeTile(data: number, size: number, hasBase: boolean): number;
  makeImage(): void;
}

const ROW_BYTES = 4 * TILE_SIZE;
const FAILED = -1;

/** zstddec allocates what it is told to, so the size that a frame states is checked first. */
function contentSize(frame: Uint8Array): number {
  const [sizeFlag, singleSegment] = [frame[4] >> 6, (frame[4] >> 5) & 1];
  const field = frame.subarray(6 - singleSegment).subarray(0, 1 << sizeFlag);
  const size = field.reduceRight((sum, byte) => 256 * sum + byte, 0) + (sizeFlag === 1 ? 256 : 0);
  return size > 0 && size < 2 ** 31 ? size : FAILED;
}

/** Holds one tile, the last that it decoded or restored. Its methods throw if bytes are damaged. */
export class TileCodec {
  #exports!: Exports;
  #heap = new Uint8Array();

  // The state of one call into the module.
  #references!: References;
  /** Where the masks that it has used are in its memory. */
  readonly #addresses = new Map<number, number>();
  readonly #newMasks = new Map<number, Mask>();
  #jpeg?: Uint8Array;
  #problem = "";

  private constructor(private readonly decompress: Decompress) {}

  static async create(decompress: Decompress): Promise<TileCodec> {
    const codec = new TileCodec(decompress);
    const { instance } = await WebAssembly.instantiate(wasm, { env: codec.#imports() });
    codec.#exports = instance.exports as unknown as Exports;
    return codec;
  }

  /** Returns the batch's masks, by id. */
  decodeMasks(batch: Uint8Array, references: References): Map<number, Mask> {
    const address = this.#begin(batch, references);
    if (!this.#exports.decodeMasks(address, batch.length)) throw new Error(this.#problem);
    return new Map(this.#newMasks);
  }

  /** If the tile has a JPEG and `references` has no photo, it only returns that file. */
  decode(data: Uint8Array, references: References): Uint8Array | undefined {
    const address = this.#begin(data, references);
    const decoded = this.#exports.decodeTile(address, data.length, references.hasBase ?? false);
    if (!decoded && !this.#jpeg) throw new Error(this.#problem);
    return this.#jpeg;
  }

  save(): SavedTile {
    const [pixels, width, height] = this.#view(this.#exports.tile());
    return { width, height, bytes: this.#bytes(pixels, height * ROW_BYTES).slice() };
  }

  restore({ width, height, bytes }: SavedTile): void {
    const view = this.#view(this.#exports.tile());
    view.set([width, height], 1);
    this.#bytes(view[0], bytes.length).set(bytes);
  }

  /** Uses the tile up. The result is part of the module's memory, until the next call. */
  takeImage(): Pixels {
    this.#exports.makeImage();
    const [pixels, width, height] = this.#view(this.#exports.tile());
    const data = new Uint8ClampedArray(this.#exports.memory.buffer, pixels, 4 * width * height);
    return { width, height, data };
  }

  #begin(input: Uint8Array, references: References): number {
    this.#exports.freeAll();
    this.#addresses.clear();
    this.#newMasks.clear();
    this.#references = references;
    this.#jpeg = undefined;
    return this.#copyIn(input);
  }

  #bytes(address: number, size: number): Uint8Array {
    // Growing the memory empties the views of it.
    if (this.#heap.length === 0) this.#heap = new Uint8Array(this.#exports.memory.buffer);
    return this.#heap.subarray(address, address + size);
  }

  /** A `struct pwr_tile_view`: pixels, width, height and stride. */
  #view(address: number): Uint32Array {
    return new Uint32Array(this.#exports.memory.buffer, address, 4);
  }

  #copyIn(bytes: Uint8Array): number {
    const address = this.#exports.allocate(bytes.length);
    this.#bytes(address, bytes.length).set(bytes);
    return address;
  }

  #string(address: number): string {
    const bytes = this.#bytes(address, Infinity);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  #findMask(id: number): number {
    let address = this.#addresses.get(id);
    if (address === undefined) {
      const mask = this.#references.findMask(id);
      address = mask ? this.#copyIn(mask) : 0;
      this.#addresses.set(id, address);
    }
    return address;
  }

  #readJpeg(data: number, size: number, to: number): boolean {
    const { photo } = this.#references;
    if (!photo) {
      this.#jpeg = this.#bytes(data, size).slice();
      return false;
    }
    const pixels = this.#copyIn(new Uint8Array(photo.data.buffer));
    this.#view(to).set([pixels, photo.width, photo.height, photo.width]);
    return true;
  }

  #imports(): WebAssembly.ModuleImports {
    return {
      contentSize: (frame: number, size: number) => contentSize(this.#bytes(frame, size)),
      decompress: (to: number, capacity: number, address: number, frameSize: number) => {
        const frame = this.#bytes(address, frameSize);
        const size = contentSize(frame);
        const body = size !== FAILED && size <= capacity && this.decompress(frame, size);
        if (!body || body.length !== size) return FAILED;
        this.#bytes(to, size).set(body);
        return size;
      },
      // Ids are unsigned, and WebAssembly's numbers arrive signed.
      findMask: (id: number) => this.#findMask(id >>> 0),
      addMask: (id: number, address: number, size: number) => {
        this.#addresses.set(id >>> 0, address);
        this.#newMasks.set(id >>> 0, this.#bytes(address, size).slice());
      },
      readJpeg: (data: number, size: number, to: number) => this.#readJpeg(data, size, to),
      // The decoder's messages have at most one argument.
      fail: (format: number, argumentList: number) => {
        const [value] = new Uint32Array(this.#exports.memory.buffer, argumentList, 1);
        const text = (code: string) => (code === "%s" ? this.#string(value) : `${value}`);
        this.#problem = this.#string(format).replace(/%[su]/, text);
      },
    };
  }
}
