import type { ViewStats } from "../../generated/viewing_pb.js";

/** Totals are since the viewer was made. Times are in milliseconds. */
export interface ViewerStats {
  bytesReceived: number;
  tilesReceived: number;
  framesReceived: number;
  tilesHeld: number;
  /** The memory of the decoded tiles held. */
  tileBytes: number;
  /** The session's count of the commit shown. */
  commit: number;
  /** From the last viewport that was answered to its first frame. */
  latency?: number;
  /** From the last viewport that became sharp to the frame that made it so. */
  timeToSharp?: number;
  /** The session's totals, while `showStats` is on. */
  server?: Omit<ViewStats, "$typeName" | "$unknown">;
}

const MOST_UNANSWERED = 256;

/** Times the frames that answer each viewport. */
export class LatencyMeter {
  latency?: number;
  timeToSharp?: number;
  readonly #asked = new Map<number, { at: number; answered: boolean }>();

  asked(sequence: number): void {
    this.#asked.set(sequence, { at: performance.now(), answered: false });
    this.#asked.delete(sequence - MOST_UNANSWERED);
  }

  answered(sequence: number, complete: boolean): void {
    const question = this.#asked.get(sequence);
    if (!question) return;
    const elapsed = performance.now() - question.at;
    if (!question.answered) this.latency = elapsed;
    question.answered = true;
    if (!complete) return;
    this.timeToSharp = elapsed;
    this.#asked.delete(sequence);
  }
}
