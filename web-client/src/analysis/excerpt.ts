import { Op } from "../paint/format.js";
import { IDENTITY, type Matrix } from "../paint/matrix.js";
import { Complexity, PaintRecord, type Resource } from "../paint/resources.js";
import { snapRect } from "../paint/snap.js";
import { WordBuffer } from "../paint/word-buffer.js";
import { ZoomRangeWriter } from "../paint/zoom-range.js";
import type { Draw, RecordedClip } from "./draws.js";

/** Builds a record from some of the draws of others. */
export class Excerpt {
  readonly complexity = new Complexity();
  readonly #out = new WordBuffer();
  readonly #slots: number[] = [];
  readonly #uses: Resource[] = [];
  /** Unknown after a restore. */
  #matrix: Readonly<Matrix> | undefined = IDENTITY;
  #clip?: RecordedClip;
  readonly #zooms = new ZoomRangeWriter();

  /** `snapped` takes the antialiasing from a draw of a rect. */
  add(record: PaintRecord, draw: Draw, snapped = false): void {
    this.#setClip(record, draw.clip);
    this.#zooms.set(this.#out, draw.zooms);
    this.#setMatrix(draw.matrix);
    const start = this.#out.length;
    this.#copy(record, draw);
    if (snapped) snapRect(this.#out, start, draw.matrix);
    this.complexity.includeDraw(draw.complexity);
  }

  finish(): PaintRecord {
    while (this.#clip) this.#restore();
    return new PaintRecord(this.#out.slice(), this.#slots, this.#uses, this.complexity);
  }

  #copy({ ops, slots, uses }: PaintRecord, { start, end, slot }: Draw | RecordedClip): void {
    for (let at = slot; at < slots.length && slots[at] < end; at++) {
      this.#slots.push(this.#out.length + slots[at] - start);
      this.#uses.push(uses[at]);
    }
    this.#out.copy(ops, start, end);
  }

  #setMatrix(matrix: Readonly<Matrix>): void {
    if (this.#matrix?.equals(matrix)) return;
    this.#matrix = matrix;
    const start = this.#out.beginOp(Op.SetMatrix);
    this.#out.matrix(matrix);
    this.#out.endOp(start);
  }

  #restore(): void {
    this.#out.emptyOp(Op.Restore);
    this.#clip = this.#clip?.parent;
    this.#matrix = undefined;
    this.#zooms.restored();
  }

  #setClip(record: PaintRecord, wanted: RecordedClip | undefined): void {
    const missing: RecordedClip[] = [];
    for (let node = wanted; node !== this.#clip; ) {
      if (node && node.depth > (this.#clip?.depth ?? 0)) {
        missing.push(node);
        node = node.parent;
      } else {
        this.#restore();
      }
    }
    for (const clip of missing.reverse()) {
      this.#out.emptyOp(Op.Save);
      this.#setMatrix(clip.matrix);
      this.#copy(record, clip);
      this.#clip = clip;
    }
  }
}
