// pdf.js's parser, in a thread of its own. A file can make it loop or allocate without ever
// yielding, and only a thread can be stopped then.
import { Worker } from "node:worker_threads";
import { findPeer } from "../peers.js";

/** One thread is kept for the next file, since starting it costs more than reading a small one. */
let idle: Worker | undefined;

function startThread(): Worker {
  const thread = new Worker(new URL("./pdf-parser.js", import.meta.url), {
    workerData: findPeer("pdfjs-dist/legacy/build/pdf.worker.mjs", "PDF"),
    // Flags such as --input-type would stop it from starting.
    execArgv: [],
  });
  return thread.on("error", () => {
    if (idle === thread) idle = undefined;
  });
}

export interface ParserListener {
  warned(warning: string): void;
  failed(error: Error): void;
}

/** Parses one file. To pdf.js it is the port of a web worker. */
export class Parser extends EventTarget {
  readonly #thread = idle ?? startThread();
  readonly #detach: () => void;

  constructor({ warned, failed }: ParserListener) {
    super();
    idle = undefined;
    const receive = (data: { warning?: string }) => {
      if (data.warning) warned(data.warning);
      else this.dispatchEvent(Object.assign(new Event("message"), { data }));
    };
    this.#thread.on("message", receive).on("error", failed).ref();
    this.#detach = () => this.#thread.off("message", receive).off("error", failed);
  }

  postMessage(message: unknown, transfer?: ArrayBuffer[] | null): void {
    this.#thread.postMessage(message, transfer ?? []);
  }

  /** Call once pdf.js has closed the file. */
  release(): void {
    this.#detach();
    void idle?.terminate();
    idle = this.#thread;
    idle.unref();
  }

  /** Stops it wherever it is. It answers nothing more. */
  async terminate(): Promise<void> {
    this.#detach();
    await this.#thread.terminate();
  }
}
