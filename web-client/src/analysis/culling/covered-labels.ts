// Drops the labels that later draws cover. Unlike other covered draws they cannot wait, since each
// would keep its room, and hide the label that was drawn in its place.

import type { PaintRecord } from "../../paint/resources.js";
import { readDraws } from "../draws.js";
import { Excerpt } from "../excerpt.js";
import { type Footprint, Occlusion } from "./occlusion.js";

/**
 * For the records that an earlier pass kept. What they cover has gone already, so they are read
 * again only to drop a label.
 */
const knownLabels = new WeakMap<PaintRecord, Footprint[]>();

/** Give it records from front to back. */
export class CoveredLabels {
  readonly #occlusion: Occlusion;

  constructor(width: number, height: number) {
    this.#occlusion = new Occlusion(width, height);
  }

  /** The record less its covered labels: itself if it has none, or nothing if they are all. */
  cull(record: PaintRecord): PaintRecord | undefined {
    if (knownLabels.get(record)?.every((label) => !this.#isCovered(label))) return record;
    const draws = readDraws(record).reverse();
    const kept = draws.filter((draw) => {
      this.#occlusion.add(draw);
      return !(draw.isLabel && this.#isCovered(draw));
    });
    if (kept.length === 0) return undefined;

    let culled = record;
    if (kept.length < draws.length) {
      const excerpt = new Excerpt();
      for (const draw of kept.reverse()) excerpt.add(record, draw);
      culled = excerpt.finish();
    }
    const labels = kept.filter(({ isLabel }) => isLabel);
    knownLabels.set(
      culled,
      labels.map(({ unzoomedBounds, clip }) => ({ unzoomedBounds, clip })),
    );
    return culled;
  }

  #isCovered(label: Footprint): boolean {
    return this.#occlusion.hidesUnzoomed(label, 1);
  }
}
