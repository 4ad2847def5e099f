// Tight bounds of encoded paths and their strokes. Loose ones would keep alive a chart's lines that
// end on the edge of the area that it clears.

import { CAPS, JOINS, Verb } from "../paint/format.js";
import { Box } from "../paint/matrix.js";
import type { WordReader } from "./op-reader.js";

/** After this many halvings, a quarter circle's control points lie within 0.2% of it. */
const CURVE_SPLITS = 4;

export interface Stroke {
  halfWidth: number;
  miterLimit: number;
  cap: (typeof CAPS)[number];
  join: (typeof JOINS)[number];
  dashed: boolean;
}

export const NO_STROKE: Stroke = {
  halfWidth: 0,
  miterLimit: 0,
  cap: CAPS[0],
  join: JOINS[1],
  dashed: false,
};

/** How far a stroke can reach from its path, whatever that is like. */
export function strokeReach({ halfWidth, join, miterLimit }: Stroke): number {
  return halfWidth * Math.max(Math.SQRT2, join === "miter" ? miterLimit : 0);
}

/** x and y, both times the weight, and the weight. */
type ControlPoint = readonly [number, number, number];
type Direction = readonly [number, number];

function directionOf(dx: number, dy: number): Direction | undefined {
  const length = Math.sqrt(dx * dx + dy * dy);
  return length > 0 ? [dx / length, dy / length] : undefined;
}

function directionFrom([x, y]: ControlPoint, others: ControlPoint[], sign: number) {
  for (const [otherX, otherY, weight] of others) {
    const direction = directionOf(sign * (otherX / weight - x), sign * (otherY / weight - y));
    if (direction) return direction;
  }
  return undefined;
}

class PathMeasurer {
  readonly bounds = Box.nothing();
  #x = 0;
  #y = 0;
  #startX = 0;
  #startY = 0;
  #open = false;
  #firstDirection?: Direction;
  #lastDirection?: Direction;

  constructor(private readonly stroke: Stroke) {}

  moveTo(x: number, y: number): void {
    this.endContour();
    this.#x = this.#startX = x;
    this.#y = this.#startY = y;
  }

  lineTo(x: number, y: number): void {
    const { halfWidth, dashed } = this.stroke;
    const direction = halfWidth > 0 ? directionOf(x - this.#x, y - this.#y) : undefined;
    const reachX = direction ? halfWidth * Math.abs(direction[1]) : 0;
    const reachY = direction ? halfWidth * Math.abs(direction[0]) : 0;
    this.bounds.include(this.#x, this.#y, reachX, reachY).include(x, y, reachX, reachY);
    if (dashed) this.#addCaps(this.#x, this.#y, x, y);
    this.#advance(x, y, direction, direction);
  }

  curveTo(...rest: ControlPoint[]): void {
    const points: ControlPoint[] = [[this.#x, this.#y, 1], ...rest];
    const last = rest[rest.length - 1];
    this.#addCurve(points, CURVE_SPLITS);
    const leaving = directionFrom(points[0], rest, 1);
    this.#advance(last[0], last[1], leaving, directionFrom(last, points.reverse(), -1));
  }

  close(): void {
    this.lineTo(this.#startX, this.#startY);
    this.#open = !this.#firstDirection;
    this.#addJoin(this.#firstDirection);
    this.endContour();
  }

  endContour(): void {
    if (this.#open) this.#addCaps(this.#startX, this.#startY, this.#x, this.#y);
    this.#open = false;
    this.#firstDirection = this.#lastDirection = undefined;
  }

  #advance(x: number, y: number, leaving?: Direction, arriving?: Direction): void {
    this.#addJoin(leaving);
    this.#firstDirection ??= leaving;
    this.#lastDirection = arriving ?? this.#lastDirection;
    this.#open = true;
    this.#x = x;
    this.#y = y;
  }

  #addCaps(x0: number, y0: number, x1: number, y1: number): void {
    const { cap, halfWidth } = this.stroke;
    if (cap === "butt") return;
    const reach = cap === "square" ? Math.SQRT2 * halfWidth : halfWidth;
    this.bounds.include(x0, y0, reach, reach).include(x1, y1, reach, reach);
  }

  #addJoin(leaving?: Direction): void {
    const arriving = this.#lastDirection;
    const { join, halfWidth, miterLimit } = this.stroke;
    if (!arriving || !leaving || join === "bevel") return;
    if (join === "round") {
      this.bounds.include(this.#x, this.#y, halfWidth, halfWidth);
      return;
    }
    // The slack keeps a miter that the server, which rounds otherwise, finds just within the limit.
    const ratio = Math.sqrt(2 / (1 + arriving[0] * leaving[0] + arriving[1] * leaving[1]));
    const outward = directionOf(arriving[0] - leaving[0], arriving[1] - leaving[1]);
    if (!outward || !(ratio <= 1.01 * miterLimit)) return;
    const length = ratio * halfWidth;
    this.bounds.include(this.#x + length * outward[0], this.#y + length * outward[1], 0, 0);
  }

  /** A curve lies within its control points. It is halved while they would widen the bounds. */
  #addCurve(points: ControlPoint[], splits: number): void {
    const { halfWidth, dashed, cap } = this.stroke;
    const reach = dashed && cap === "square" ? Math.SQRT2 * halfWidth : halfWidth;
    const hull = Box.nothing();
    for (const [x, y, weight] of points) hull.include(x / weight, y / weight, reach, reach);
    if (splits === 0 || this.bounds.contains(hull)) {
      this.bounds.unite(hull);
      return;
    }
    const [before, after]: ControlPoint[][] = [[], []];
    for (let row = points; row.length > 0; ) {
      before.push(row[0]);
      after.push(row[row.length - 1]);
      const above = row;
      row = above.slice(1).map(([x, y, weight], at) => {
        return [(x + above[at][0]) / 2, (y + above[at][1]) / 2, (weight + above[at][2]) / 2];
      });
    }
    this.#addCurve(before, splits - 1);
    this.#addCurve(after, splits - 1);
  }
}

/** Reads a path's data. */
export function readPath(reader: WordReader, stroke: Stroke): { bounds: Box; verbCount: number } {
  const { ints, floats } = reader;
  const [verbCount, pointCount, weightCount] = ints.subarray(reader.at + 1, reader.at + 4);
  const verbs = new Uint8Array(ints.buffer, ints.byteOffset + 4 * (reader.at + 4), verbCount);
  reader.skip(4 + ((verbCount + 3) >> 2));
  let nextWeight = reader.at + 2 * pointCount;
  const point = (weight = 1): ControlPoint => [
    weight * reader.float(),
    weight * reader.float(),
    weight,
  ];
  const measurer = new PathMeasurer(stroke);
  for (const verb of verbs) {
    if (verb === Verb.Move) measurer.moveTo(reader.float(), reader.float());
    else if (verb === Verb.Line) measurer.lineTo(reader.float(), reader.float());
    else if (verb === Verb.Quad) measurer.curveTo(point(), point());
    else if (verb === Verb.Conic) measurer.curveTo(point(floats[nextWeight++]), point());
    else if (verb === Verb.Cubic) measurer.curveTo(point(), point(), point());
    else measurer.close();
  }
  measurer.endContour();
  reader.skip(weightCount);
  return { bounds: measurer.bounds, verbCount };
}
