// What Chromium's compositors log from inside the sandbox: when they draw, and with which trees of
// transforms, clips and effects. No DevTools domain has those.
import { EventEmitter } from "node:events";

export const LOG_SWITCHES = ["--enable-logging=stderr", "--vmodule=layer_tree_host_impl=3"];

export interface Draw {
  /** Microseconds into the minute, since the log is in local time. */
  time: number;
  /** The text of its trees. */
  trees: string;
}

const MINUTE = 60e6;
const HEADER = /^\[(\d+:\d+):\d{4}\/\d{4}(\d\d)\.(\d{6}):[^\]\n]*\] (.*)\n/gm;
const ACTIVATION = "Renderer: After activating sync tree";
const SUBMISSION = "Renderer: Submitting a frame";
/** A page's console writes to the same log, so nothing in it may grow without limit. */
const MAX_ENTRY_LENGTH = 2 ** 27;
const MAX_THREADS = 16;

/** Whether `time` is at or after `other`, given that they are within half a minute. */
export function isNotBefore(time: number, other: number): boolean {
  return (time - (other % MINUTE) + MINUTE) % MINUTE < MINUTE / 2;
}

/** Emits "draw" with a Draw. */
export class CompositorLog extends EventEmitter {
  /** The last trees of each compositor thread, the most recent last. */
  readonly #trees = new Map<string, string>();
  /** The thread whose trees are being logged, and their text so far. */
  #entry?: { thread: string; text: string };
  #partialLine = "";

  write(data: string): void {
    const end = data.lastIndexOf("\n") + 1;
    const lines = end > 0 ? this.#partialLine + data.slice(0, end) : "";
    this.#partialLine = (end > 0 ? data.slice(end) : this.#partialLine + data).slice(0, 2 ** 20);
    let at = 0;
    for (const header of lines.matchAll(HEADER)) {
      this.#append(lines.slice(at, header.index));
      at = header.index + header[0].length;
      const [, thread, seconds, microseconds, message] = header;
      this.#begin(thread, Number(seconds + microseconds), message);
    }
    this.#append(lines.slice(at));
  }

  #append(text: string): void {
    if (this.#entry && this.#entry.text.length < MAX_ENTRY_LENGTH) this.#entry.text += text;
  }

  #begin(thread: string, time: number, message: string): void {
    if (this.#entry) {
      this.#trees.delete(this.#entry.thread);
      this.#trees.set(this.#entry.thread, this.#entry.text);
      if (this.#trees.size > MAX_THREADS) this.#trees.delete([...this.#trees.keys()][0]);
    }
    this.#entry = message.startsWith(ACTIVATION) ? { thread, text: "" } : undefined;
    if (message.startsWith(SUBMISSION))
      this.emit("draw", { time, trees: this.#trees.get(thread) ?? "" } satisfies Draw);
  }
}
