import { Op } from "./format.js";
import type { WordBuffer } from "./word-buffer.js";

/** A draw shows while `min <= zoom < max`. */
export interface ZoomRange {
  readonly min: number;
  readonly max: number;
}

export const ALL_ZOOMS: ZoomRange = { min: 0, max: Infinity };

/** Gives `ALL_ZOOMS` itself for every zoom, so that the usual case is one comparison. */
export function zoomRange(min: number, max: number): ZoomRange {
  return min === 0 && max === Infinity ? ALL_ZOOMS : { min, max };
}

/** Writes the SetZoomRange ops of one record, where the range changes. */
export class ZoomRangeWriter {
  /** Unknown after a restore, once any range has been written. */
  #current: ZoomRange | undefined = ALL_ZOOMS;
  #hasWritten = false;

  set(out: WordBuffer, zooms: ZoomRange): void {
    if (zooms === this.#current) return;
    const { min, max } = zooms;
    if (Math.fround(min) >= Math.fround(max))
      throw new RangeError(`\`minZoom\` (${min}) must be below \`maxZoom\` (${max})`);
    const isSame = min === this.#current?.min && max === this.#current.max;
    this.#current = zooms;
    if (isSame) return;
    this.#hasWritten = true;
    const start = out.beginOp(Op.SetZoomRange);
    out.point(min, max === Infinity ? 0 : max);
    out.endOp(start);
  }

  restored(): void {
    if (this.#hasWritten) this.#current = undefined;
  }

  reset(): void {
    this.#current = ALL_ZOOMS;
    this.#hasWritten = false;
  }
}
