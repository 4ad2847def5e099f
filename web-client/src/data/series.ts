import type { Box } from "../paint/matrix.js";
import { DataChunk } from "../paint/resources.js";
import {
  appendChunk,
  boundsOf,
  countItems,
  numberAt,
  requireNumbers,
  splitEvenly,
} from "./chunks.js";

export interface Samples {
  /** Never decreasing. A sample whose x is not finite is left out. */
  x: ArrayLike<number>;
  /** One for each x. One that is not finite makes a gap in the line. */
  y: ArrayLike<number>;
}

const MAX_CHUNK_SAMPLES = 2 ** 22;
const SAMPLE_BYTES = 16;

function measure({ buffer }: DataChunk): Box {
  const pairs = new Float64Array(buffer);
  return boundsOf(pairs, pairs.subarray(1), 2);
}

const createChunk = (count: number) =>
  new DataChunk("samples", count, new ArrayBuffer(count * SAMPLE_BYTES), measure);

function join(parts: DataChunk[]): DataChunk {
  const chunk = createChunk(countItems(parts));
  let offset = 0;
  for (const { buffer } of parts) {
    new Uint8Array(chunk.buffer).set(new Uint8Array(buffer), offset);
    offset += buffer.byteLength;
  }
  return chunk;
}

/** Returns the last x that is finite. */
function requireSorted(x: ArrayLike<number>, before: number): number {
  let last = before;
  for (let at = 0; at < x.length; at++) {
    const value = numberAt(x, at);
    if (!Number.isFinite(value)) continue;
    if (value < last)
      throw new RangeError(`\`x\` must be sorted, but x[${at}] is ${value}, after ${last}`);
    last = value;
  }
  return last;
}

/** Samples for `strokeSeries` that can grow. Drawing them again sends only what is new. */
export class Series {
  /** @internal */
  readonly chunks: DataChunk[] = [];
  #lastX = -Infinity;

  constructor(samples?: Samples) {
    if (samples) this.append(samples);
  }

  get length(): number {
    return countItems(this.chunks);
  }

  /** Copies the samples, or throws and adds none. Earlier draws stay as they were. */
  append({ x, y }: Samples): void {
    requireNumbers("x", x);
    requireNumbers("y", y, x.length);
    this.#lastX = requireSorted(x, this.#lastX);
    for (const [first, end] of splitEvenly(x.length, MAX_CHUNK_SAMPLES)) {
      const chunk = createChunk(end - first);
      const pairs = new Float64Array(chunk.buffer);
      for (let at = first; at < end; at++) {
        pairs[2 * (at - first)] = numberAt(x, at);
        pairs[2 * (at - first) + 1] = numberAt(y, at);
      }
      appendChunk(this.chunks, chunk, MAX_CHUNK_SAMPLES, join);
    }
  }
}
