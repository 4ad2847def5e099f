// Runs of text as they lie in the window. Points are CSS pixels, and a position counts the
// characters of the scene's text that come before it.
import type { Point } from "../../base/geometry.js";
import type { TextSpan } from "../../generated/viewing_pb.js";

/** The unit of a span's widths, as a part of its height. */
const WIDTH_UNIT = 1 / 64;
/** A point this near a line, in its heights, is still beside it. */
const LINE_SLOP = 0.35;
/** More than any distance in a window. */
const OFF_LINE_COST = 1e6;

export interface TextRange {
  start: number;
  end: number;
}

/** The top at its start, the top at its end, the bottom at its end, and the bottom at its start. */
export type Corners = [Point, Point, Point, Point];

const words = new Intl.Segmenter(undefined, { granularity: "word" });

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

export class PlacedSpan implements TextRange {
  readonly start: number;
  readonly end: number;
  readonly width: number;
  readonly height: number;
  /** The top of its first character's leading edge, and unit vectors along and down the text. */
  readonly #origin: Point;
  readonly #along: Point;
  readonly #down: Point;
  readonly #totalWidth: number;

  constructor(
    readonly span: TextSpan,
    toWindow: (point: Point) => Point,
  ) {
    const { x, y, angle, height, widths, rightToLeft } = span;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    // A plot stretches the scene, but not its pinned text.
    const [zero, unit] = [toWindow({ x: 0, y: 0 }), toWindow({ x: 1, y: 1 })];
    const aspect = span.pinned ? (unit.x - zero.x) / (unit.y - zero.y) : 1;
    const at = (along: number, down: number) =>
      toWindow({ x: x + along * cos - down * sin, y: y + aspect * (along * sin + down * cos) });
    const totalWidth = widths.reduce((sum, width) => sum + width, 0) || 1;
    const ends = [0, totalWidth * WIDTH_UNIT * height];
    const [first, last] = rightToLeft ? ends.reverse() : ends;
    const [origin, end, foot] = [at(first, 0), at(last, 0), at(first, height)];
    this.start = span.start;
    this.end = span.start + widths.length;
    this.width = distance(origin, end);
    this.height = distance(origin, foot);
    this.#origin = origin;
    this.#along = { x: (end.x - origin.x) / this.width, y: (end.y - origin.y) / this.width };
    this.#down = { x: (foot.x - origin.x) / this.height, y: (foot.y - origin.y) / this.height };
    this.#totalWidth = totalWidth;
  }

  /** How far `point` is outside the box: negative before its start and above it. */
  offsetOf(point: Point): { along: number; down: number } {
    const beyond = (value: number, length: number) =>
      Math.min(value, 0) + Math.max(value - length, 0);
    return {
      along: beyond(this.#project(point, this.#along), this.width),
      down: beyond(this.#project(point, this.#down), this.height),
    };
  }

  /** It is fractional within a character. */
  positionAt(point: Point): number {
    let rest = (this.#project(point, this.#along) / this.width) * this.#totalWidth;
    if (rest <= 0) return this.start;
    for (const [at, width] of this.span.widths.entries()) {
      if (rest < width) return this.start + at + rest / width;
      rest -= width;
    }
    return this.end;
  }

  /** Of the part of `range` that is in this span. */
  corners({ start, end }: TextRange = this): Corners {
    const [from, to] = [this.#distanceTo(start), this.#distanceTo(end)];
    const at = (along: number, down: number) => ({
      x: this.#origin.x + along * this.#along.x + down * this.#down.x,
      y: this.#origin.y + along * this.#along.y + down * this.#down.y,
    });
    return [at(from, 0), at(to, 0), at(to, this.height), at(from, this.height)];
  }

  textOf({ start, end }: TextRange): string {
    return [...this.span.text].slice(start - this.start, end - this.start).join("");
  }

  /** The word that has the character at `position`. A finger easily hits a space, and means the nearer word. */
  wordAt(position: number): TextRange {
    let nearest = { start: this.start, end: this.end };
    let least = Infinity;
    let start = this.start;
    for (const { segment } of words.segment(this.span.text)) {
      const end = start + [...segment].length;
      const gap = Math.max(start - position, position - end, 0);
      if (segment.trim() && gap <= least) [nearest, least] = [{ start, end }, gap];
      start = end;
    }
    return nearest;
  }

  #project({ x, y }: Point, direction: Point): number {
    return (x - this.#origin.x) * direction.x + (y - this.#origin.y) * direction.y;
  }

  #distanceTo(position: number): number {
    const before = this.span.widths.slice(0, Math.max(position - this.start, 0));
    return (before.reduce((sum, width) => sum + width, 0) / this.#totalWidth) * this.width;
  }
}

export interface TextHit {
  span: PlacedSpan;
  /** Fractional within a character. */
  position: number;
  /** Whether the point is on the text, or just beside it. */
  isOver: boolean;
}

/** The text that `point` stands for: on its own line if it has one, or else on the nearest. */
export function hitText(spans: readonly PlacedSpan[], point: Point): TextHit | undefined {
  let best: { span: PlacedSpan; cost: number } | undefined;
  for (const span of spans) {
    const { along, down } = span.offsetOf(point);
    // The space after a short line belongs to that line, more than to the next column.
    const across = along > 0 ? along / 4 : -along;
    const isOnLine = Math.abs(down) <= LINE_SLOP * span.height;
    const cost = across + 4 * Math.abs(down) + (isOnLine ? 0 : OFF_LINE_COST);
    if (cost < (best?.cost ?? Infinity)) best = { span, cost };
  }
  if (!best) return undefined;
  const { span, cost } = best;
  const { along, down } = span.offsetOf(point);
  if (cost >= OFF_LINE_COST)
    return { span, position: down < 0 ? span.start : span.end, isOver: false };
  return { span, position: span.positionAt(point), isOver: Math.abs(along) <= span.height };
}

/** The whole line that `span` is a part of. `spans` are in reading order. */
export function lineOf(spans: readonly PlacedSpan[], span: PlacedSpan): TextRange {
  const continues = (at: number) =>
    spans[at] && !spans[at].span.endsLine && spans[at + 1]?.start === spans[at].end;
  let first = spans.indexOf(span);
  let last = first;
  while (continues(first - 1)) first--;
  while (continues(last)) last++;
  return { start: spans[first].start, end: spans[last].end };
}

/** The `d` of an SVG path that fills the polygons. */
export function toPathData(polygons: Point[][]): string {
  const pair = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  return polygons.map((corners) => `M${corners.map(pair).join("L")}z`).join("");
}
