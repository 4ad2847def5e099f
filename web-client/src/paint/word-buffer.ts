import { bytesOf } from "../base/bytes.js";
import type { Affine } from "../base/math.js";
import type { Op } from "./format.js";

/** The limit is well inside a float's range, so that sums of a few lengths stay finite too. */
const MAX_FLOAT = 1e34;
const MAX_SKIP_WORDS = 0x3fffff;
/** Below this, a loop copies faster than a view can be made. */
const SHORT_COPY_WORDS = 48;
const MATRIX_FORM_IDENTITY = 0;
const MATRIX_FORM_AFFINE = 1;

/** The server refuses floats that are not finite. NaN fails both comparisons. */
export function clampFloat(value: number): number {
  if (Math.abs(value) <= MAX_FLOAT) return value;
  return value > 0 ? MAX_FLOAT : -MAX_FLOAT;
}

const doubleValue = new Float64Array(1);
const doubleHalves = new Int32Array(doubleValue.buffer);

/** A growing array of 32-bit words, in which ops and cache entries are written. */
export class WordBuffer {
  length = 0;
  /** Both views are replaced when the array grows. */
  ints = new Int32Array(16);
  floats = new Float32Array(this.ints.buffer);

  /** Makes room for `count` more words, and returns where they start. */
  reserve(count: number): number {
    const start = this.length;
    this.length = start + count;
    if (this.length > this.ints.length) this.#grow();
    return start;
  }

  word(value: number): void {
    const at = this.reserve(1);
    this.ints[at] = value;
  }

  float(value: number): void {
    const at = this.reserve(1);
    this.floats[at] = clampFloat(value);
  }

  point(x: number, y: number): void {
    const at = this.reserve(2);
    this.floats[at] = clampFloat(x);
    this.floats[at + 1] = clampFloat(y);
  }

  rect(left: number, top: number, right: number, bottom: number): void {
    const at = this.reserve(4);
    const { floats } = this;
    floats[at] = clampFloat(left);
    floats[at + 1] = clampFloat(top);
    floats[at + 2] = clampFloat(right);
    floats[at + 3] = clampFloat(bottom);
  }

  /** Writes a packed RGBA colour, whose lowest byte is red, as four floats. */
  color(rgba: number): void {
    const red = (rgba & 255) / 255;
    this.rect(red, ((rgba >> 8) & 255) / 255, ((rgba >> 16) & 255) / 255, (rgba >>> 24) / 255);
  }

  double(value: number): void {
    this.#setDouble(this.reserve(2), value);
  }

  matrix({ a, b, c, d, e, f }: Affine): void {
    if (a === 1 && b === 0 && c === 0 && d === 1 && e === 0 && f === 0) {
      this.word(MATRIX_FORM_IDENTITY);
      return;
    }
    const at = this.reserve(13);
    this.ints[at] = MATRIX_FORM_AFFINE;
    this.#setDouble(at + 1, a);
    this.#setDouble(at + 3, b);
    this.#setDouble(at + 5, c);
    this.#setDouble(at + 7, d);
    this.#setDouble(at + 9, e);
    this.#setDouble(at + 11, f);
  }

  /** Writes the bytes, padded with zeros to a whole word. */
  bytes(view: ArrayBufferView): void {
    if (view.byteLength === 0) return;
    const at = this.reserve(Math.ceil(view.byteLength / 4));
    this.ints[this.length - 1] = 0;
    new Uint8Array(this.ints.buffer).set(bytesOf(view), 4 * at);
  }

  copy(source: Int32Array, start = 0, end = source.length): void {
    let at = this.reserve(end - start);
    const { ints } = this;
    if (end - start > SHORT_COPY_WORDS) ints.set(source.subarray(start, end), at);
    else for (let from = start; from < end; from++) ints[at++] = source[from];
  }

  /** Starts an op, and returns the offset to give to `endOp`. */
  beginOp(op: Op): number {
    const start = this.reserve(1);
    this.ints[start] = op;
    return start;
  }

  /** Puts the op's size in its header. A size that needs more than 24 bits gets its own word. */
  endOp(start: number): void {
    const count = this.length - start;
    if (count <= MAX_SKIP_WORDS) {
      this.ints[start] = (this.ints[start] & 255) | (count << 10);
      return;
    }
    this.reserve(1);
    this.ints.copyWithin(start + 2, start + 1, start + count);
    this.ints[start] &= 255;
    this.ints[start + 1] = 4 * (count + 1);
  }

  /** Writes an op that has no fields. */
  emptyOp(op: Op): void {
    this.endOp(this.beginOp(op));
  }

  slice(start = 0): Int32Array {
    return this.ints.slice(start, this.length);
  }

  #setDouble(at: number, value: number): void {
    doubleValue[0] = clampFloat(value);
    this.ints[at] = doubleHalves[0];
    this.ints[at + 1] = doubleHalves[1];
  }

  #grow(): void {
    const grown = new Int32Array(
      Math.max(this.length, 4 * Math.min(this.ints.length, 2 ** 16), 2 * this.ints.length),
    );
    grown.set(this.ints);
    this.ints = grown;
    this.floats = new Float32Array(grown.buffer);
  }
}

/** The words that `write` produces. */
export function encode(write: (out: WordBuffer) => void): Int32Array {
  const out = new WordBuffer();
  write(out);
  return out.slice();
}
