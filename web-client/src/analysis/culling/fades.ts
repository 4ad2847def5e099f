// Drops the draws that translucent fills of the whole canvas have faded away, as in a trail effect.

import { Blend, Op } from "../../paint/format.js";
import type { PaintRecord } from "../../paint/resources.js";
import { type Draw, readDraws } from "../draws.js";
import { Excerpt } from "../excerpt.js";

/** A quarter of a level. */
const MIN_VISIBLE_SHARE = 1 / 1024;
const COLOR_WORD = 2;

/** Give it records from front to back. */
export class Fades {
  /** How much of the next draw still shows. */
  #share = 1;

  constructor(
    private readonly width: number,
    private readonly height: number,
  ) {}

  /** The record less its faded draws: itself if there are none, or nothing if they are all. */
  cull(record: PaintRecord): PaintRecord | undefined {
    const draws = readDraws(record).reverse();
    const kept = draws.filter((draw) => this.#keeps(record, draw));
    if (kept.length === draws.length) return record;
    if (kept.length === 0) return undefined;
    const excerpt = new Excerpt();
    for (const draw of kept.reverse()) excerpt.add(record, draw);
    return excerpt.finish();
  }

  #keeps({ ops }: PaintRecord, draw: Draw): boolean {
    const alpha = this.#fillsCanvas(draw) ? (ops[draw.start + COLOR_WORD] >>> 24) / 255 : 0;
    // A background stays, since in bytes no number of translucent fills is quite opaque.
    if (this.#share < MIN_VISIBLE_SHARE) return alpha === 1 || draw.noteKind !== undefined;
    this.#share *= 1 - alpha;
    return true;
  }

  #fillsCanvas({ op, paint, box, clip }: Draw): boolean {
    if (clip || !paint || paint.shaded || (op !== Op.DrawRect && op !== Op.DrawColor)) return false;
    const fades = paint.blend === Blend.SourceOver || paint.blend === Blend.DestinationOut;
    return fades && !!box?.covers(this.width, this.height);
  }
}
