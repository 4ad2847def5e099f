// Looks into the copies of canvases that a record draws.

import { BLACK } from "../dom/css-color.js";
import { Blend, Op } from "../paint/format.js";
import { Box, type Matrix } from "../paint/matrix.js";
import type { PaintRecord } from "../paint/resources.js";
import { ALL_ZOOMS } from "../paint/zoom-range.js";
import { type Draw, readDraws } from "./draws.js";

export interface PlainCopy {
  readonly record: PaintRecord;
  readonly hasLayer: boolean;
  readonly matrix: Readonly<Matrix>;
}

/** For a copy of a canvas that is upright, and has no alpha, blend mode, shadow or shaped clip. */
export function plainCopyOf({ ops }: PaintRecord, draw: Draw): PlainCopy | undefined {
  const { op, start, copies, clip, copyMatrix: matrix } = draw;
  if (copies?.length !== 1 || !matrix?.rectStaysRect || clip?.shapes.length) return undefined;
  if (copies[0].isImported || draw.zooms !== ALL_ZOOMS) return undefined;
  const hasLayer = op === Op.SaveLayer;
  if (hasLayer && (ops[start + 1] !== Blend.SourceOver || ops[start + 2] !== (BLACK | 0)))
    return undefined;
  const clipAt = start + (ops[start] >>> 10);
  if ((!hasLayer && op !== Op.Save) || (ops[clipAt] & 255) !== Op.ClipRect || ops[clipAt + 1] !== 0)
    return undefined;
  return { record: copies[0], hasLayer, matrix };
}

const knownBounds = new WeakMap<PaintRecord, Box>();

function contentBounds(record: PaintRecord): Box {
  let bounds = record.isImported ? Box.everything() : knownBounds.get(record);
  if (bounds) return bounds;
  bounds = Box.nothing();
  if (record.isGroup) {
    for (const part of record.uses) bounds.unite(contentBounds(part as PaintRecord));
  } else {
    for (const draw of readDraws(record)) {
      const box = tightBounds(draw, plainCopyOf(record, draw));
      if (!box.isEmpty) bounds.unite(box);
    }
  }
  knownBounds.set(record, bounds);
  return bounds;
}

/** The draw's bounds, less the margins that are empty in the canvas that it copies. */
export function tightBounds({ bounds }: Draw, copy: PlainCopy | undefined): Box {
  if (!copy) return bounds.clone();
  return contentBounds(copy.record).clone().transform(copy.matrix).intersect(bounds);
}

/** Estimates how many times over a record paints its canvas, with its copies and their layers. */
export function overdrawOf(whole: PaintRecord, canvasArea: number): number {
  const known = new Map<PaintRecord, number>();
  const areaOf = (box: Box) => (box.isEmpty ? 0 : Math.min(box.width * box.height, canvasArea));

  function pixelsOfDraw({ op, bounds, copies = [], copyMatrix }: Draw): number {
    const area = areaOf(bounds);
    if (!copyMatrix) return area;
    const { a, b, c, d } = copyMatrix;
    let pixels = op === Op.SaveLayer ? area : 0;
    for (const copy of copies) {
      // A cropped copy paints only its share.
      const share = area / Math.max(areaOf(contentBounds(copy)), 1);
      pixels += pixelsOf(copy) * Math.min(Math.abs(a * d - b * c), share);
    }
    return pixels;
  }

  function pixelsOf(record: PaintRecord): number {
    let pixels = record.isImported ? canvasArea : known.get(record);
    pixels ??= record.isGroup
      ? record.uses.reduce((sum, part) => sum + pixelsOf(part as PaintRecord), 0)
      : readDraws(record).reduce((sum, draw) => sum + pixelsOfDraw(draw), 0);
    known.set(record, pixels);
    return pixels;
  }

  return pixelsOf(whole) / canvasArea;
}
