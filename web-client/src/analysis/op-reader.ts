// Reads the fields of ops that the recorder wrote. It trusts them, and checks nothing.

import { Box, Matrix } from "../paint/matrix.js";
import type { PaintRecord, Resource } from "../paint/resources.js";

const doubleValue = new Float64Array(1);
const doubleHalves = new Int32Array(doubleValue.buffer);

export class WordReader {
  at = 0;
  readonly floats: Float32Array;

  constructor(readonly ints: Int32Array) {
    this.floats = new Float32Array(ints.buffer, ints.byteOffset, ints.length);
  }

  skip(count: number): void {
    this.at += count;
  }

  word(): number {
    return this.ints[this.at++];
  }

  float(): number {
    return this.floats[this.at++];
  }

  double(): number {
    doubleHalves[0] = this.word();
    doubleHalves[1] = this.word();
    return doubleValue[0];
  }

  box(): Box {
    return new Box().set(this.float(), this.float(), this.float(), this.float());
  }

  /** The radii that follow a round rect's box: x and y of one corner, or of all four. */
  radii(): number[] {
    return Array.from({ length: this.word() === 0 ? 2 : 8 }, () => this.float());
  }

  matrix(): Matrix {
    const matrix = new Matrix();
    if (this.word() === 0) return matrix;
    const next = () => this.double();
    return matrix.set(next(), next(), next(), next(), next(), next());
  }
}

export class OpReader extends WordReader {
  /** The first of the record's slots that lies in the current op or after it. */
  slot = 0;
  /** Where the current op ends. */
  end = 0;

  constructor(readonly record: PaintRecord) {
    super(record.ops);
  }

  /** The type of the op after the current one, if there is any. */
  peek(): number | undefined {
    return this.end < this.ints.length ? this.ints[this.end] & 255 : undefined;
  }

  /** Moves on to the next op, and returns its type. */
  next(): number {
    this.at = this.end;
    this.slot = this.slotAfter();
    const header = this.word();
    this.end += header >>> 10;
    return header & 255;
  }

  /** The first slot after the current op. */
  slotAfter(): number {
    const { slots } = this.record;
    let slot = this.slot;
    while (slot < slots.length && slots[slot] < this.end) slot++;
    return slot;
  }

  /** Reads a word, and returns the resource that it stands for if it is a slot. */
  resource(): Resource | undefined {
    const { slots, uses } = this.record;
    return slots[this.slot] === this.at++ ? uses[this.slot++] : undefined;
  }
}
