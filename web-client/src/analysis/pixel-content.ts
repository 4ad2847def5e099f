// Whether an image at a canvas's own size would hold all that its records show under zoom.

import type { PaintRecord } from "../paint/resources.js";
import { readDraws } from "./draws.js";

/** From the least detail to the most. */
export enum Detail {
  /** Only images, each texel on a pixel. */
  Texels,
  /** Also rects and edges on whole pixels, which stay sharp if the image is not smoothed. */
  Squares,
  Finer,
}

const known = new WeakMap<PaintRecord, Detail>();

function measure(record: PaintRecord): Detail {
  if (record.isImported) return Detail.Finer;
  let detail = Detail.Texels;
  for (const { onPixels, box, image, copies = [] } of readDraws(record)) {
    if (!onPixels) return Detail.Finer;
    const isSquares = image ? image.squarePixels : box && Number.isFinite(box.width);
    detail = Math.max(detail, isSquares ? Detail.Squares : Detail.Texels, detailOf(copies));
  }
  return detail;
}

export function detailOf(records: readonly PaintRecord[]): Detail {
  let most = Detail.Texels;
  for (const record of records) {
    const detail = known.get(record) ?? measure(record);
    known.set(record, detail);
    most = Math.max(most, detail);
    if (most === Detail.Finer) break;
  }
  return most;
}
