// The part of a canvas that a cropped copy shows, so that a sprite does not cost its whole sheet.

import { Cache } from "../base/cache.js";
import type { Box } from "../paint/matrix.js";
import type { PaintRecord } from "../paint/resources.js";
import { BoxIndex } from "./box-index.js";
import { type Draw, readDraws } from "./draws.js";
import { Excerpt } from "./excerpt.js";

const CACHED_CROP_BYTES = 2 ** 24;

class Sheet {
  readonly #index = new BoxIndex<{ order: number; record: PaintRecord; draw: Draw }>();
  readonly #crops = new Cache<string, PaintRecord>(CACHED_CROP_BYTES, ({ cost }) => cost);
  readonly #whole: PaintRecord;

  constructor(whole: PaintRecord) {
    this.#whole = whole;
    let order = 0;
    for (const record of whole.leaves())
      for (const draw of readDraws(record))
        this.#index.add(draw.bounds, { order: order++, record, draw });
  }

  crop(area: Box): PaintRecord {
    const key = `${area.left} ${area.top} ${area.right} ${area.bottom}`;
    return this.#crops.get(key) ?? this.#crops.set(key, this.#cut(area));
  }

  #cut(area: Box): PaintRecord {
    const shown: { order: number; record: PaintRecord; draw: Draw }[] = [];
    let work = 0;
    this.#index.search(area, (item) => {
      if (!item.draw.bounds.overlaps(area)) return;
      shown.push(item);
      work += item.draw.complexity.work;
    });
    // The server has the whole already, so a copy of most of it would only add bytes.
    if (2 * work > this.#whole.complexity.work) return this.#whole;
    const excerpt = new Excerpt();
    for (const { record, draw } of shown.sort((a, b) => a.order - b.order))
      excerpt.add(record, draw);
    return excerpt.finish();
  }
}

const sheets = new WeakMap<PaintRecord, Sheet>();

/** A record that shows the same as `record` within `area`. */
export function cropRecord(record: PaintRecord, area: Box): PaintRecord {
  if (record.isImported) return record;
  const sheet = sheets.get(record) ?? new Sheet(record);
  sheets.set(record, sheet);
  return sheet.crop(area);
}
