import type { ViewUpdate } from "../../generated/viewing_pb.js";
import { ErrorCode, PaintwireError } from "../../protocol/error.js";
import type { EncodedTile } from "./store.js";
import workerSource from "./worker.ts?inline";

export type DecodeRequest =
  | { kind: "decode"; masks: Uint8Array; tiles: EncodedTile[] }
  | { kind: "release"; tileIds: number[]; maskIds: number[] }
  | { kind: "clear" };

export type DecodeReply = { bitmaps: ImageBitmap[]; maskIds: number[] } | { error: string };

let workerUrl: string | undefined;

/** Decodes tiles off the main thread, where it keeps the masks, and the bases of deltas. */
export class TileDecoder {
  readonly #worker: Worker;
  readonly #maskIds = new Set<number>();
  /** The masks of the last update decoded. They count as held once it is accepted. */
  #newMaskIds: number[] = [];

  /** `failed` is called if the worker cannot run. */
  constructor(failed: (error: PaintwireError) => void) {
    workerUrl ??= URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
    this.#worker = new Worker(workerUrl, { name: "paintwire tiles" });
    this.#worker.onerror = () => {
      const message = "the tile decoder did not start; the page's policy must allow blob: workers";
      failed(new PaintwireError(ErrorCode.Unsupported, message));
    };
  }

  get maskIds(): number[] {
    return [...this.#maskIds];
  }

  /** Forgets all tiles and masks, for when the server starts a new epoch. */
  clear(): void {
    this.#maskIds.clear();
    this.#post({ kind: "clear" });
  }

  /** Follow it with `accept` or `discard` before the next. The caller closes the bitmaps. */
  decode({ masks, tiles }: ViewUpdate): Promise<ImageBitmap[]> {
    this.#newMaskIds = [];
    if (tiles.length === 0) return Promise.resolve([]);
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data }: MessageEvent<DecodeReply>) => {
        if ("error" in data) return reject(new PaintwireError(ErrorCode.Malformed, data.error));
        this.#newMaskIds = data.maskIds;
        resolve(data.bitmaps);
      };
      this.#post({ kind: "decode", masks, tiles });
    });
  }

  accept({ releasedTiles, releasedMasks }: ViewUpdate): void {
    for (const id of this.#newMaskIds) this.#maskIds.add(id);
    for (const id of releasedMasks) this.#maskIds.delete(id);
    if (releasedTiles.length + releasedMasks.length === 0) return;
    this.#post({ kind: "release", tileIds: releasedTiles, maskIds: releasedMasks });
  }

  /** Undoes an update whose socket has gone: the next one has been told what was held before it. */
  discard({ tiles }: ViewUpdate, heldTileIds: number[]): void {
    const tileIds = tiles.map(({ id }) => id).filter((id) => !heldTileIds.includes(id));
    const maskIds = this.#newMaskIds.filter((id) => !this.#maskIds.has(id));
    this.#post({ kind: "release", tileIds, maskIds });
  }

  /** A batch in progress never settles. */
  close(): void {
    this.#worker.terminate();
  }

  #post(request: DecodeRequest): void {
    this.#worker.postMessage(request);
  }
}
