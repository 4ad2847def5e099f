// Finds text that has been drawn over itself so often that once more changes nothing.

import { Blend, Op } from "../../paint/format.js";
import type { Box } from "../../paint/matrix.js";
import type { PaintRecord, Resource } from "../../paint/resources.js";
import { BoxIndex } from "../box-index.js";
import type { Draw } from "../draws.js";

/** Each repeat moves a pixel's byte the same way as the last did, or leaves it for good. */
const MAX_REPEATS = 255;
/** This bounds the time spent on a draw. Text past it is kept. */
const MAX_TEXTS_IN_CELL = 32;

interface Text {
  readonly bounds: Box;
  /** How many times it has been drawn with nothing else in between that touches it. */
  repeats: number;
}

/** Give it the draws that show, from front to back. */
export class Overprints {
  readonly #texts = new Map<string, Text>();
  readonly #index = new BoxIndex<Text>(MAX_TEXTS_IN_CELL);
  readonly #numbers = new Map<Resource, number>();

  isRedundant(record: PaintRecord, draw: Draw): boolean {
    const isText = draw.op === Op.DrawTextBlob && draw.paint?.blend === Blend.SourceOver;
    const text = isText ? this.#find(record, draw) : undefined;
    if (text && ++text.repeats > MAX_REPEATS) return true;
    if (this.#texts.size === 0 || draw.noteKind) return false;
    this.#index.search(draw.bounds, (other) => {
      if (other !== text && other.bounds.overlaps(draw.bounds)) other.repeats = 0;
    });
    return false;
  }

  #find({ ops, uses }: PaintRecord, draw: Draw): Text | undefined {
    const { start, end, slot, endSlot, matrix, clip, bounds } = draw;
    const key = [
      ops.subarray(start, end),
      uses.slice(slot, endSlot).map((use) => this.#numberOf(use)),
      Object.values(matrix),
      clip ? [Object.values(clip.bounds), clip.depth, clip.shapes] : [],
    ].join(" ");
    const known = this.#texts.get(key);
    if (known) return known;
    const text = { bounds, repeats: 0 };
    if (!this.#index.add(bounds, text)) return undefined;
    this.#texts.set(key, text);
    return text;
  }

  #numberOf(resource: Resource): number {
    const number = this.#numbers.get(resource) ?? this.#numbers.size;
    this.#numbers.set(resource, number);
    return number;
  }
}
