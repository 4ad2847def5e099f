// The methods that build a path, which contexts and Path2D share.
// biome-ignore-all lint/complexity/noArguments: Web IDL tells a missing argument from `undefined`
import { finite } from "../base/math.js";
import { indexSizeError, requireArguments } from "../dom/idl.js";
import { arcSweep, Outline } from "../paint/outline.js";

type Radius = number | DOMPointInit;

/** For a list of one to four radii, the index that each corner takes. */
const CORNER_RADII = [
  [0, 0, 0, 0],
  [0, 1, 0, 1],
  [0, 1, 2, 1],
  [0, 1, 2, 3],
];

/** The x and y radius of each corner, scaled to fit the sides; undefined if one is not finite. */
function cornerRadii(given: Radius | Iterable<Radius>, width: number, height: number) {
  const isList = typeof given === "object" && given !== null && Symbol.iterator in given;
  const list = isList ? [...given] : [given];
  const choices = CORNER_RADII[list.length - 1];
  if (!choices) throw new RangeError(`a round rect takes 1 to 4 radii, not ${list.length}`);
  const radii: number[] = [];
  for (const choice of choices) {
    const radius = list[choice] ?? 0;
    const x = typeof radius === "object" ? Number(radius.x ?? 0) : +radius;
    const y = typeof radius === "object" ? Number(radius.y ?? 0) : x;
    if (!finite(x, y)) return undefined;
    if (x < 0 || y < 0) throw new RangeError("a radius is negative");
    radii.push(x, y);
  }
  const across = Math.max(radii[0] + radii[2], radii[4] + radii[6]);
  const down = Math.max(radii[3] + radii[5], radii[7] + radii[1]);
  const scale = Math.min(across > width ? width / across : 1, down > height ? height / down : 1);
  return scale < 1 ? radii.map((radius) => radius * scale) : radii;
}

function arcTo(path: Outline, x1: number, y1: number, x2: number, y2: number, radius: number) {
  const [inX, inY, outX, outY] = [x1 - path.x, y1 - path.y, x2 - x1, y2 - y1];
  const inLength = Math.hypot(inX, inY);
  const lengths = inLength * Math.hypot(outX, outY);
  const cross = inX * outY - inY * outX;
  if (radius === 0 || !(Math.abs(cross) > 1e-9 * lengths)) {
    path.lineTo(x1, y1);
    return;
  }
  const sweep = Math.atan2(cross, inX * outX + inY * outY);
  const [unitX, unitY] = [inX / inLength, inY / inLength];
  const back = radius * Math.tan(Math.abs(sweep) / 2);
  const side = Math.sign(cross);
  path.arc(
    x1 - back * unitX - side * radius * unitY,
    y1 - back * unitY + side * radius * unitX,
    radius,
    radius,
    0,
    Math.atan2(-side * unitX, side * unitY),
    sweep,
  );
}

export abstract class CanvasPath {
  /** @internal */
  readonly outline = new Outline();
  /** @internal Set while `prepareOutline` has to run before the next change. */
  outlineIsStale = false;

  /** @internal Returns false if the change is to be ignored. */
  abstract prepareOutline(): boolean;

  closePath(): void {
    if (this.outlineIsStale) this.prepareOutline();
    this.outline.close();
  }

  moveTo(x: number, y: number): void {
    if (!finite(+x, +y)) requireArguments(arguments.length, 2);
    else if (!this.outlineIsStale || this.prepareOutline()) this.outline.moveTo(+x, +y);
  }

  lineTo(x: number, y: number): void {
    if (!finite(+x, +y)) requireArguments(arguments.length, 2);
    else if (!this.outlineIsStale || this.prepareOutline()) this.outline.lineTo(+x, +y);
  }

  quadraticCurveTo(controlX: number, controlY: number, x: number, y: number): void {
    if (!finite(+controlX, +controlY, +x, +y)) requireArguments(arguments.length, 4);
    else if (this.#ready()) this.outline.quadTo(+controlX, +controlY, +x, +y);
  }

  bezierCurveTo(x1: number, y1: number, x2: number, y2: number, x: number, y: number): void {
    if (!finite(+x1, +y1, +x2, +y2, +x, +y)) requireArguments(arguments.length, 6);
    else if (this.#ready()) this.outline.cubicTo(+x1, +y1, +x2, +y2, +x, +y);
  }

  arcTo(x1: number, y1: number, x2: number, y2: number, radius: number): void {
    if (!finite(+x1, +y1, +x2, +y2, +radius)) {
      requireArguments(arguments.length, 5);
    } else if (radius < 0) {
      throw indexSizeError(`the radius ${radius} is negative`);
    } else if (this.#ready()) {
      if (this.outline.verbCount === 0) this.outline.moveTo(+x1, +y1);
      else arcTo(this.outline, +x1, +y1, +x2, +y2, +radius);
    }
  }

  rect(x: number, y: number, width: number, height: number): void {
    if (!finite(+x, +y, +width, +height)) requireArguments(arguments.length, 4);
    else if (this.#ready()) this.outline.rect(+x, +y, +width, +height);
  }

  roundRect(
    x: number,
    y: number,
    width: number,
    height: number,
    radii: Radius | Iterable<Radius> = 0,
  ): void {
    if (!finite(+x, +y, +width, +height)) {
      requireArguments(arguments.length, 4);
      return;
    }
    const corners = cornerRadii(radii, Math.abs(width), Math.abs(height));
    if (corners && this.#ready()) this.outline.roundRect(+x, +y, +width, +height, corners);
  }

  arc(
    x: number,
    y: number,
    radius: number,
    start: number,
    end: number,
    counterclockwise = false,
  ): void {
    if (!finite(+x, +y, +radius, +start, +end)) {
      requireArguments(arguments.length, 5);
    } else if (radius < 0) {
      throw indexSizeError(`the radius ${radius} is negative`);
    } else if (this.#ready()) {
      const sweep = arcSweep(+start, +end, counterclockwise);
      this.outline.arc(+x, +y, +radius, +radius, 0, +start, sweep);
    }
  }

  ellipse(
    x: number,
    y: number,
    radiusX: number,
    radiusY: number,
    rotation: number,
    start: number,
    end: number,
    counterclockwise = false,
  ): void {
    if (!finite(+x, +y, +radiusX, +radiusY) || !finite(+rotation, +start, +end)) {
      requireArguments(arguments.length, 7);
    } else if (radiusX < 0 || radiusY < 0) {
      throw indexSizeError("a radius is negative");
    } else if (this.#ready()) {
      const sweep = arcSweep(+start, +end, counterclockwise);
      this.outline.arc(+x, +y, +radiusX, +radiusY, +rotation, +start, sweep);
    }
  }

  #ready(): boolean {
    return !this.outlineIsStale || this.prepareOutline();
  }
}
