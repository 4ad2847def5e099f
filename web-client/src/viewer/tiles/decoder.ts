import { ErrorCode, PaintwireError } from "../../protocol/error.js";
import workerSource from "./worker.ts?inline";

export type DecodeReply = { bitmaps: ImageBitmap[] } | { error: string };

let workerUrl: string | undefined;

/** Decodes tiles off the main thread. */
export class TileDecoder {
  readonly #worker: Worker;

  /** `failed` is called if the worker cannot run. */
  constructor(failed: (error: PaintwireError) => void) {
    workerUrl ??= URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
    this.#worker = new Worker(workerUrl, { name: "paintwire tiles" });
    this.#worker.onerror = () => {
      const message = "the tile decoder did not start; the page's policy must allow blob: workers";
      failed(new PaintwireError(ErrorCode.Unsupported, message));
    };
  }

  /** Call it again only once the last batch is done. The caller closes the bitmaps. */
  decode(tiles: Uint8Array[]): Promise<ImageBitmap[]> {
    if (tiles.length === 0) return Promise.resolve([]);
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data }: MessageEvent<DecodeReply>) => {
        if ("bitmaps" in data) resolve(data.bitmaps);
        else reject(new PaintwireError(ErrorCode.Malformed, data.error));
      };
      this.#worker.postMessage(tiles);
    });
  }

  /** A batch in progress never settles. */
  close(): void {
    this.#worker.terminate();
  }
}
