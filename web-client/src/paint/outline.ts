// A path as verbs and points. It remembers when it is no more than a rect, an oval or a round rect.

import type { Affine } from "../base/math.js";
import { type FillRule, Shape, Verb } from "./format.js";
import { Box } from "./matrix.js";
import { clampFloat, type WordBuffer } from "./word-buffer.js";

const TURN = 2 * Math.PI;
/** A tolerance, since callers' angles are often rounded to floats or summed from parts. */
const ANGLE_SLACK = 1e-6;
export const POINTS_OF_VERB = [1, 1, 2, 2, 3, 0];

/**
 * Callers pass finite numbers. Segments of no length are left out, but for a line that starts a
 * contour: in Chromium, its caps make a dot.
 */
export class Outline {
  // The arrays are reused, so only their counted parts hold the path.
  readonly verbs: number[] = [];
  readonly coordinates: number[] = [];
  readonly weights: number[] = [];
  verbCount = 0;
  coordinateCount = 0;
  weightCount = 0;
  /** The current point. */
  x = 0;
  y = 0;

  /** The bounds of the rect, oval or round rect that `classify` found. */
  readonly box = new Box();
  /** For a round rect, the x and y radius of each corner, clockwise from the top left. */
  radii: number[] = [];
  #shape = Shape.Path;
  /** `#shape` is valid only while the path has exactly this many verbs. */
  #shapeVerbs = 0;
  #startX = 0;
  #startY = 0;
  #lastVerb = Verb.Close;

  clear(): void {
    this.verbCount = this.coordinateCount = this.weightCount = this.#shapeVerbs = 0;
    this.#lastVerb = Verb.Close;
  }

  get closed(): boolean {
    return this.#lastVerb === Verb.Close;
  }

  /** Whether all of it lies on one point, and so draws nothing. */
  get isPoint(): boolean {
    if (this.coordinateCount > 4) return false;
    const { coordinates } = this;
    return (
      this.verbCount < 2 || (coordinates[0] === coordinates[2] && coordinates[1] === coordinates[3])
    );
  }

  moveTo(x: number, y: number): void {
    if (this.#lastVerb === Verb.Move) this.coordinateCount -= 2;
    else this.#verb(Verb.Move);
    this.#point(x, y);
    this.#startX = x;
    this.#startY = y;
  }

  lineTo(x: number, y: number): void {
    if (this.verbCount === 0) {
      this.moveTo(x, y);
    } else if (x !== this.x || y !== this.y || this.#lastVerb === Verb.Move) {
      this.#segment(Verb.Line);
      this.#point(x, y);
    }
  }

  quadTo(controlX: number, controlY: number, x: number, y: number): void {
    if (this.verbCount === 0) this.moveTo(controlX, controlY);
    if (x === this.x && y === this.y && controlX === x && controlY === y) return;
    this.#segment(Verb.Quad);
    this.#point(controlX, controlY);
    this.#point(x, y);
  }

  conicTo(controlX: number, controlY: number, x: number, y: number, weight: number): void {
    if (x === this.x && y === this.y) return;
    this.#segment(Verb.Conic);
    this.#point(controlX, controlY);
    this.#point(x, y);
    this.weights[this.weightCount++] = weight;
  }

  cubicTo(x1: number, y1: number, x2: number, y2: number, x: number, y: number): void {
    if (this.verbCount === 0) this.moveTo(x1, y1);
    if (x === this.x && y === this.y && x1 === x && y1 === y && x2 === x && y2 === y) return;
    this.#segment(Verb.Cubic);
    this.#point(x1, y1);
    this.#point(x2, y2);
    this.#point(x, y);
  }

  close(): void {
    if (this.#lastVerb === Verb.Close || this.#lastVerb === Verb.Move) return;
    if (this.#shapeVerbs === this.verbCount) this.#shapeVerbs++;
    this.#verb(Verb.Close);
    this.x = this.#startX;
    this.y = this.#startY;
  }

  rect(x: number, y: number, width: number, height: number): void {
    this.moveTo(x, y);
    this.lineTo(x + width, y);
    this.lineTo(x + width, y + height);
    this.lineTo(x, y + height);
    this.close();
  }

  /** `radii` are x and y for each corner from (x, y) on, and already fit the sides. */
  roundRect(x: number, y: number, width: number, height: number, radii: number[]): void {
    const alone = this.verbCount <= 1;
    const right = x + width;
    const bottom = y + height;
    const signX = Math.sign(width);
    const signY = Math.sign(height);
    this.moveTo(x + signX * radii[0], y);
    this.lineTo(right - signX * radii[2], y);
    this.conicTo(right, y, right, y + signY * radii[3], Math.SQRT1_2);
    this.lineTo(right, bottom - signY * radii[5]);
    this.conicTo(right, bottom, right - signX * radii[4], bottom, Math.SQRT1_2);
    this.lineTo(x + signX * radii[6], bottom);
    this.conicTo(x, bottom, x, bottom - signY * radii[7], Math.SQRT1_2);
    this.lineTo(x, y + signY * radii[1]);
    this.conicTo(x, y, x + signX * radii[0], y, Math.SQRT1_2);
    this.close();
    if (alone && width > 0 && height > 0) {
      this.#setShape(Shape.RRect, x, y, right, bottom);
      this.radii = radii;
    }
    this.x = this.#startX = x;
    this.y = this.#startY = y;
  }

  /** Joins the arc to the current point by a line. `sweep` is signed, and at most a turn. */
  arc(
    centerX: number,
    centerY: number,
    radiusX: number,
    radiusY: number,
    rotation: number,
    start: number,
    sweep: number,
  ): void {
    const tiltCosine = rotation === 0 ? 1 : Math.cos(rotation);
    const tiltSine = rotation === 0 ? 0 : Math.sin(rotation);
    const a = radiusX * tiltCosine;
    const b = radiusX * tiltSine;
    const c = -radiusY * tiltSine;
    const d = radiusY * tiltCosine;
    let cosine = start === 0 ? 1 : Math.cos(start);
    let sine = start === 0 ? 0 : Math.sin(start);
    const firstX = centerX + a * cosine + c * sine;
    const firstY = centerY + b * cosine + d * sine;
    // A line as short as a rounding error would give the stroke a join in a random direction.
    const gap = Math.abs(firstX - this.x) + Math.abs(firstY - this.y);
    if (this.verbCount === 0 || gap > ANGLE_SLACK * (radiusX + radiusY))
      this.lineTo(firstX, firstY);
    if (sweep === 0) return;

    const alone = this.verbCount === 1;
    const whole = Math.abs(sweep) > TURN - ANGLE_SLACK;
    const beginX = this.x;
    const beginY = this.y;
    const count = Math.ceil((4 * Math.abs(sweep)) / TURN - ANGLE_SLACK) || 1;
    const weight = whole ? Math.SQRT1_2 : Math.cos(sweep / count / 2);
    const tangent = whole ? Math.sign(sweep) : Math.tan(sweep / count / 2);
    const stepCosine = whole ? 0 : 2 * weight * weight - 1;
    const stepSine = whole ? tangent : 2 * weight * weight * tangent;
    for (let left = count; left > 0; left--) {
      const u = cosine - sine * tangent;
      const v = sine + cosine * tangent;
      const nextCosine = cosine * stepCosine - sine * stepSine;
      sine = sine * stepCosine + cosine * stepSine;
      cosine = nextCosine;
      const home = whole && left === 1;
      this.conicTo(
        centerX + a * u + c * v,
        centerY + b * u + d * v,
        home ? beginX : centerX + a * cosine + c * sine,
        home ? beginY : centerY + b * cosine + d * sine,
        weight,
      );
    }
    if (alone && whole && radiusX > 0 && radiusY > 0 && (rotation === 0 || radiusX === radiusY)) {
      this.#setShape(
        Shape.Oval,
        centerX - radiusX,
        centerY - radiusY,
        centerX + radiusX,
        centerY + radiusY,
      );
    }
  }

  /** Adds the contours of `source`, which may be this outline. */
  append(source: Outline, { a, b, c, d, e, f }: Affine): void {
    const { verbs, coordinates, weights, verbCount, coordinateCount, weightCount } = source;
    if (verbCount === 0) return;
    const { x, y } = source;
    const startX = source.#startX;
    const startY = source.#startY;
    for (let at = 0; at < verbCount; at++) this.#verb(verbs[at]);
    for (let at = 0; at < weightCount; at++) this.weights[this.weightCount++] = weights[at];
    for (let at = 0; at < coordinateCount; at += 2) {
      const [pointX, pointY] = [coordinates[at], coordinates[at + 1]];
      this.#point(a * pointX + c * pointY + e, b * pointX + d * pointY + f);
    }
    this.x = a * x + c * y + e;
    this.y = b * x + d * y + f;
    this.#startX = a * startX + c * startY + e;
    this.#startY = b * startX + d * startY + f;
  }

  transform(matrix: Affine): void {
    const { a, b, c, d, e, f } = matrix;
    const { coordinates, x, y } = this;
    for (let at = 0; at < this.coordinateCount; at += 2) {
      const pointX = coordinates[at];
      coordinates[at] = a * pointX + c * coordinates[at + 1] + e;
      coordinates[at + 1] = b * pointX + d * coordinates[at + 1] + f;
    }
    const startX = this.#startX;
    this.x = a * x + c * y + e;
    this.y = b * x + d * y + f;
    this.#startX = a * startX + c * this.#startY + e;
    this.#startY = b * startX + d * this.#startY + f;
    this.#shapeVerbs = 0;
  }

  /** The simplest shape with the same inside. Unless that is a path, `box` then holds it. */
  classify(): Shape {
    if (this.verbCount === this.#shapeVerbs && this.verbCount > 0) return this.#shape;
    return this.verbCount <= 6 && this.#findRect() ? Shape.Rect : Shape.Path;
  }

  /** Writes a path's data. */
  write(out: WordBuffer, rule: FillRule): void {
    const { verbs, coordinates, weights, verbCount, coordinateCount, weightCount } = this;
    let at = out.reserve(4 + ((verbCount + 3) >> 2) + coordinateCount + weightCount);
    const { ints, floats } = out;
    ints[at++] = rule;
    ints[at++] = verbCount;
    ints[at++] = coordinateCount >> 1;
    ints[at++] = weightCount;
    for (let first = 0; first < verbCount; first += 4) {
      let packed = 0;
      for (let verb = Math.min(first + 4, verbCount) - 1; verb >= first; verb--) {
        packed = (packed << 8) | verbs[verb];
      }
      ints[at++] = packed;
    }
    for (let index = 0; index < coordinateCount; index++) {
      floats[at++] = clampFloat(coordinates[index]);
    }
    for (let index = 0; index < weightCount; index++) floats[at++] = weights[index];
  }

  #findRect(): boolean {
    const { verbs, coordinates: points } = this;
    const lines = this.verbCount - (this.closed ? 2 : 1);
    if (lines < 3 || lines > 4) return false;
    for (let at = 1; at <= lines; at++) if (verbs[at] !== Verb.Line) return false;
    if (lines === 4 && (points[8] !== points[0] || points[9] !== points[1])) return false;
    // The first side runs along one axis, and the others alternate.
    const across = points[1] === points[3] ? 1 : 0;
    const along = 1 - across;
    const upright =
      points[across] === points[2 + across] &&
      points[2 + along] === points[4 + along] &&
      points[4 + across] === points[6 + across] &&
      points[6 + along] === points[along];
    if (upright) this.box.set(points[0], points[1], points[4], points[5]);
    return upright;
  }

  #setShape(shape: Shape, left: number, top: number, right: number, bottom: number): void {
    this.#shape = shape;
    this.#shapeVerbs = this.verbCount;
    this.box.set(left, top, right, bottom);
  }

  #verb(verb: Verb): void {
    this.verbs[this.verbCount++] = verb;
    this.#lastVerb = verb;
  }

  #segment(verb: Verb): void {
    if (this.#lastVerb === Verb.Close) this.moveTo(this.#startX, this.#startY);
    this.#verb(verb);
  }

  #point(x: number, y: number): void {
    const at = this.coordinateCount;
    this.coordinates[at] = this.x = x;
    this.coordinates[at + 1] = this.y = y;
    this.coordinateCount = at + 2;
  }
}

/** The signed sweep of Canvas's arc from `start` to `end`. */
export function arcSweep(start: number, end: number, counterclockwise: boolean): number {
  const forward = counterclockwise ? start - end : end - start;
  let sweep = Math.min(forward, TURN);
  if (forward < 0) {
    const behind = -forward % TURN;
    // Whole turns the wrong way round still draw the circle, in every browser.
    sweep = behind > TURN - ANGLE_SLACK ? TURN : TURN - behind;
  }
  return counterclockwise ? -sweep : sweep;
}
