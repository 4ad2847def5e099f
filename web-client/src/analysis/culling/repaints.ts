// Drops the rects that later records paint again in the same order, as the frames of a heat map do.
// It compares words and reads no draws back, so it costs a small part of what `Occlusion` does.

import { Blend, Op, PaintBit } from "../../paint/format.js";
import { Complexity, PaintRecord } from "../../paint/resources.js";
import { WordBuffer } from "../../paint/word-buffer.js";
import { WordReader } from "../op-reader.js";
import { REPAINTS_TO_HIDE } from "./occlusion.js";

/** A header, a paint's bits and colour, and a box. */
const PLAIN_RECT_WORDS = 7;
const PLAIN_RECT = Op.DrawRect | (PLAIN_RECT_WORDS << 10);
const PLAIN_PAINT = Blend.SourceOver | PaintBit.Antialias;
const COLOR = 2;

function areEqual(a: Int32Array, aAt: number, b: Int32Array, bAt: number, count: number): boolean {
  for (let at = 0; at < count; at++) if (a[aAt + at] !== b[bAt + at]) return false;
  return true;
}

const isPlainRect = (ops: Int32Array, at: number) =>
  ops[at] === PLAIN_RECT && ops[at + 1] === PLAIN_PAINT;

const changesState = (op: Op) =>
  op === Op.SetMatrix ||
  op === Op.Save ||
  op === Op.SaveLayer ||
  op === Op.SavePinned ||
  op === Op.SetZoomRange;

/** Give it records from front to back. */
export class Repaints {
  #later: Int32Array = new Int32Array();
  /** For each op of that record, how many times it is painted again. */
  #repaints: number[] = [];

  /** The record less its repainted rects: itself if they are few, or nothing if they are all. */
  cull(record: PaintRecord): PaintRecord | undefined {
    const repaints = this.#countRepaints(record.ops);
    this.#later = record.ops;
    this.#repaints = repaints;
    let dropped = 0;
    for (const count of repaints) if (count >= REPAINTS_TO_HIDE) dropped++;
    if (dropped === 0 || 2 * dropped < record.complexity.work) return record;
    return withoutCovered(record, repaints, dropped);
  }

  /** Goes through both records in step, until their matrices differ or either clips. */
  #countRepaints(ops: Int32Array): number[] {
    const later = this.#later;
    const repaints: number[] = [];
    for (let at = 0, laterAt = 0; at < ops.length && laterAt < later.length; ) {
      const words = ops[at] >>> 10;
      if (changesState(ops[at] & 255) || changesState(later[laterAt] & 255)) {
        if ((ops[at] & 255) !== Op.SetMatrix || !areEqual(ops, at, later, laterAt, words)) break;
        if (!new WordReader(ops.subarray(at + 1, at + words)).matrix().rectStaysRect) break;
      }
      const isRepainted =
        isPlainRect(ops, at) &&
        isPlainRect(later, laterAt) &&
        later[laterAt + COLOR] >>> 24 === 255 &&
        areEqual(ops, at + COLOR + 1, later, laterAt + COLOR + 1, 4);
      repaints.push(isRepainted ? (this.#repaints[repaints.length] ?? 0) + 1 : 0);
      if (words === 0 || later[laterAt] >>> 10 === 0) break; // too long for its header
      at += words;
      laterAt += later[laterAt] >>> 10;
    }
    return repaints;
  }
}

function withoutCovered(
  { ops, slots, uses, complexity }: PaintRecord,
  repaints: readonly number[],
  dropped: number,
): PaintRecord | undefined {
  const out = new WordBuffer();
  const movedSlots: number[] = [];
  const keep = (start: number, end: number) => {
    while (slots[movedSlots.length] < end)
      movedSlots.push(slots[movedSlots.length] - start + out.length);
    out.copy(ops, start, end);
  };
  let at = 0;
  let wordsDrawn = 0; // a matrix after these is not needed if another follows
  for (const count of repaints) {
    const end = at + (ops[at] >>> 10);
    if (end === at) break;
    const isMatrix = (ops[at] & 255) === Op.SetMatrix;
    if (isMatrix) out.length = wordsDrawn;
    if (count < REPAINTS_TO_HIDE) keep(at, end);
    if (count < REPAINTS_TO_HIDE && !isMatrix) wordsDrawn = out.length;
    at = end;
  }
  if (wordsDrawn === 0 && at === ops.length) return undefined;
  keep(at, ops.length);
  const less = Object.assign(new Complexity(), complexity);
  less.work -= dropped;
  less.ownWork -= dropped;
  return new PaintRecord(out.slice(), movedSlots, uses, less);
}
