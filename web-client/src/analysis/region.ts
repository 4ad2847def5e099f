import { Box } from "../paint/matrix.js";

/** In pixels. Edges this close are taken as one, since scrolling by fractions leaves rounding errors. */
const TOLERANCE = 1 / 256;

const isNear = (a: number, b: number) => Math.abs(a - b) < TOLERANCE;

/** The parts of `box` that lie outside `hole`. */
function partsOutside(box: Box, hole: Box): Box[] {
  const { left, top, right, bottom } = hole.clone().intersect(box);
  return [
    new Box().set(box.left, box.top, box.right, top),
    new Box().set(box.left, bottom, box.right, box.bottom),
    new Box().set(box.left, top, left, bottom),
    new Box().set(right, top, box.right, bottom),
  ].filter(({ width, height }) => width >= TOLERANCE && height >= TOLERANCE);
}

function shareSide(a: Box, b: Box): boolean {
  if (isNear(a.left, b.left) && isNear(a.right, b.right))
    return isNear(a.top, b.bottom) || isNear(a.bottom, b.top);
  const isLevel = isNear(a.top, b.top) && isNear(a.bottom, b.bottom);
  return isLevel && (isNear(a.left, b.right) || isNear(a.right, b.left));
}

/** An area, as rects that do not overlap. It is immutable. */
export class Region {
  constructor(readonly rects: readonly Box[]) {}

  overlaps(box: Box): boolean {
    const across = Math.min(TOLERANCE, box.width / 2);
    const down = Math.min(TOLERANCE, box.height / 2);
    const { left, top, right, bottom } = box;
    const inner = {
      left: left + across,
      top: top + down,
      right: right - across,
      bottom: bottom - down,
    };
    return !box.isEmpty && this.rects.some((rect) => rect.overlaps(inner));
  }

  /** Joins the rects that it can, so that taking away strip after strip leaves only a few. */
  subtract(hole: Box): Region {
    const rects = this.rects.filter((rect) => !rect.overlaps(hole));
    for (const cut of this.rects.filter((rect) => rect.overlaps(hole))) {
      for (const part of partsOutside(cut, hole)) {
        const neighbour = () => rects.findIndex((rect) => shareSide(rect, part));
        for (let at = neighbour(); at >= 0; at = neighbour()) part.unite(rects.splice(at, 1)[0]);
        rects.push(part);
      }
    }
    return new Region(rects);
  }
}
