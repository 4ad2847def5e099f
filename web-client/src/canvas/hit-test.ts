// isPointInPath and isPointInStroke, on flattened contours in the path's own units.
import type { Point as Position } from "../base/geometry.js";
import { clamp } from "../base/math.js";
import { CAPS, FillRule, JOINS, Verb } from "../paint/format.js";
import { type Outline, POINTS_OF_VERB } from "../paint/outline.js";
import type { State } from "../recorder/state.js";

/** In canvas pixels. */
const TOLERANCE = 0.01;
const MAX_CURVE_STEPS = 512;

interface Point extends Position {
  /** Set for a point inside a curve, where a stroke has no join. */
  smooth?: boolean;
}

interface Contour {
  points: Point[];
  closed: boolean;
}

const minus = (p: Point, q: Point): Point => ({ x: p.x - q.x, y: p.y - q.y });
const along = (p: Point, step: Point, by: number): Point => ({
  x: p.x + step.x * by,
  y: p.y + step.y * by,
});
const dot = (p: Point, q: Point) => p.x * q.x + p.y * q.y;
const cross = (p: Point, q: Point) => p.x * q.y - p.y * q.x;
const distance = (p: Point, q: Point) => Math.hypot(p.x - q.x, p.y - q.y);

function direction(from: Point, to: Point): Point {
  return along({ x: 0, y: 0 }, minus(to, from), 1 / distance(from, to));
}

/** A point of a rational Bézier curve, whose inner control points have the given weight. */
function evaluate(controls: Point[], weight: number, t: number): Point {
  const u = 1 - t;
  const shares =
    controls.length === 3
      ? [u * u, 2 * u * t * weight, t * t]
      : [u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t];
  const total = shares.reduce((sum, share) => sum + share);
  const point = controls.reduce((sum, control, at) => along(sum, control, shares[at] / total), {
    x: 0,
    y: 0,
  });
  return { ...point, smooth: true };
}

/** `scale` is canvas pixels to a unit. */
function flatten({ verbs, coordinates, weights, verbCount }: Outline, scale: number): Contour[] {
  const contours: Contour[] = [];
  let at = 0;
  let weightAt = 0;
  for (const verb of verbs.slice(0, verbCount)) {
    if (verb === Verb.Move) contours.push({ points: [], closed: false });
    const contour = contours[contours.length - 1];
    const controls = contour.points.slice(-1);
    for (let left = POINTS_OF_VERB[verb]; left > 0; left--) {
      controls.push({ x: coordinates[at++], y: coordinates[at++] });
    }
    if (controls.length > 2) {
      const weight = verb === Verb.Conic ? weights[weightAt++] : 1;
      const reach = Math.max(...controls.map((control) => distance(control, controls[0])));
      const steps = Math.min(Math.ceil(Math.sqrt((reach * scale) / TOLERANCE)), MAX_CURVE_STEPS);
      for (let step = 1; step < steps; step++)
        contour.points.push(evaluate(controls, weight, step / steps));
    }
    if (verb === Verb.Close) contour.closed = true;
    else contour.points.push(controls[controls.length - 1]);
  }
  return contours.filter(({ points }) => points.length > 1);
}

/** The winding number of the polygon around the point, or NaN if the point is on an edge. */
function winding(polygon: Point[], point: Point): number {
  let count = 0;
  let from = minus(polygon[polygon.length - 1], point);
  for (const corner of polygon) {
    const to = minus(corner, point);
    const side = cross(from, to);
    if (side === 0 && dot(from, to) <= 0) return Number.NaN;
    if (from.y <= 0 && to.y > 0 && side > 0) count++;
    if (from.y > 0 && to.y <= 0 && side < 0) count--;
    from = to;
  }
  return count;
}

export function fillContains(
  outline: Outline,
  rule: FillRule,
  point: Point,
  scale: number,
): boolean {
  const total = flatten(outline, scale).reduce(
    (sum, { points }) => sum + winding(points, point),
    0,
  );
  return (rule === FillRule.EvenOdd ? total % 2 : total) !== 0;
}

/** The dashes of a line. Where it is further than `near` from `point`, they are passed over. */
function* dashes(
  line: Point[],
  { dash, dashOffset }: State,
  point: Point,
  near: number,
): Generator<Point[]> {
  const period = dash.reduce((sum, length) => sum + length);
  let index = 0;
  let left = dash[0];
  let piece: Point[] = [];
  const skip = (length: number) => {
    for (left -= ((length % period) + period) % period; left < 0; left += dash[index]) {
      index = (index + 1) % dash.length;
    }
  };
  skip(dashOffset);
  for (let at = 1; at < line.length; at++) {
    const from = line[at - 1];
    const length = distance(from, line[at]);
    const unit = direction(from, line[at]);
    const middle = dot(minus(point, from), unit);
    const start = clamp(middle - near, 0, length);
    const end = Math.max(Math.min(middle + near, length), start);
    if (start > 0) {
      yield piece;
      piece = [];
      skip(start);
    }
    let done = start;
    if (piece.length === 0 && index % 2 === 0) piece.push(along(from, unit, done));
    while (left < end - done) {
      done += left;
      // A dash of no length still has caps, which need a direction.
      const cut = along(from, unit, done + (index % 2 === 0 && left === 0 ? 1e-9 * near : 0));
      if (index % 2 === 0) yield [...piece, cut];
      index = (index + 1) % dash.length;
      piece = index % 2 === 0 ? [cut] : [];
      left = dash[index];
    }
    left -= end - done;
    if (index % 2 === 0) piece.push(end < length ? along(from, unit, end) : line[at]);
    if (end < length) {
      yield piece;
      piece = [];
      skip(length - end);
    }
  }
  yield piece;
}

function joinContains(
  before: Point,
  corner: Point,
  after: Point,
  state: State,
  point: Point,
): boolean {
  const half = state.lineWidth / 2;
  const [into, out] = [direction(before, corner), direction(corner, after)];
  const offset = minus(point, corner);
  if (dot(offset, into) < 0 || dot(offset, out) > 0) return false;
  if (corner.smooth || JOINS[state.join] === "round") return distance(point, corner) <= half;
  const cosine = Math.sqrt((1 + dot(into, out)) / 2); // of half the turn
  if (JOINS[state.join] === "miter" && cosine * state.miterLimit >= 1) {
    return Math.abs(cross(offset, into)) <= half && Math.abs(cross(offset, out)) <= half;
  }
  return dot(offset, direction(out, into)) <= half * cosine;
}

function capContains(end: Point, inner: Point, { cap, lineWidth }: State, point: Point): boolean {
  const outward = direction(inner, end);
  const offset = minus(point, end);
  if (CAPS[cap] === "butt" || dot(offset, outward) < 0) return false;
  if (CAPS[cap] === "round") return distance(point, end) <= lineWidth / 2;
  return Math.max(dot(offset, outward), Math.abs(cross(offset, outward))) <= lineWidth / 2;
}

function withoutRepeats(points: Point[]): Point[] {
  return points.filter((point, at) => at === 0 || distance(point, points[at - 1]) > 0);
}

function lineContains(given: Point[], closed: boolean, state: State, point: Point): boolean {
  const line = withoutRepeats(given);
  const last = line.length - 1;
  if (last < 1) return false;
  for (let at = 0; at < last; at++) {
    const unit = direction(line[at], line[at + 1]);
    const offset = minus(point, line[at]);
    const beside = dot(offset, unit) >= 0 && dot(offset, unit) <= distance(line[at], line[at + 1]);
    if (beside && Math.abs(cross(offset, unit)) <= state.lineWidth / 2) return true;
    if (at > 0 && joinContains(line[at - 1], line[at], line[at + 1], state, point)) return true;
  }
  if (closed) return joinContains(line[last - 1], line[0], line[1], state, point);
  return (
    capContains(line[0], line[1], state, point) ||
    capContains(line[last], line[last - 1], state, point)
  );
}

export function strokeContains(outline: Outline, state: State, point: Point): boolean {
  const near = state.lineWidth * Math.max(state.miterLimit, 2);
  // Dashes too fine to count are as good as a solid line.
  const dashed = state.dashed && Math.max(...state.dash) > near * 1e-5;
  return flatten(outline, state.scale).some(({ points, closed }) => {
    const line = withoutRepeats(closed ? [...points, points[0]] : points);
    if (!dashed) return lineContains(line, closed, state, point);
    for (const piece of dashes(line, state, point, near)) {
      if (lineContains(piece, false, state, point)) return true;
    }
    return false;
  });
}
