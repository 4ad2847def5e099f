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

const MAX_UNANSWERED = 256;

/** Times the frames that answer each viewport. */
export class LatencyMeter {
  latency?: number;
  timeToSharp?: number;
  readonly #requests = new Map<number, { at: number; answered: boolean }>();

  requested(sequence: number): void {
    this.#requests.set(sequence, { at: performance.now(), answered: false });
    this.#requests.delete(sequence - MAX_UNANSWERED);
  }

  answered(sequence: number, complete: boolean): void {
    const request = this.#requests.get(sequence);
    if (!request) return;
    const elapsed = performance.now() - request.at;
    if (!request.answered) this.latency = elapsed;
    request.answered = true;
    if (!complete) return;
    this.timeToSharp = elapsed;
    this.#requests.delete(sequence);
  }
}
