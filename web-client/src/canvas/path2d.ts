import svgpath from "svgpath";
import { finite } from "../base/math.js";
import { affineFrom } from "../dom/dom-matrix.js";
import { FillRule } from "../paint/format.js";
import { IDENTITY } from "../paint/matrix.js";
import type { Outline } from "../paint/outline.js";
import { sharedPath } from "../paint/path-table.js";
import type { EncodedPath } from "../paint/resources.js";
import { CanvasPath } from "./canvas-path.js";

/** As in SVG, what comes before an error still counts. */
function addSvg(outline: Outline, data: string): void {
  let parsed = svgpath(data);
  if (parsed.err) {
    const before = data.slice(0, Number(/at pos (\d+)/.exec(parsed.err)?.[1] ?? 0));
    parsed = svgpath(before);
    if (parsed.err) parsed = svgpath(before.replace(/[a-df-z][^a-df-z]*$/i, ""));
  }
  for (const segment of parsed.abs().unshort().unarc().segments) {
    if (segment[0] === "M") outline.moveTo(segment[1], segment[2]);
    else if (segment[0] === "L") outline.lineTo(segment[1], segment[2]);
    else if (segment[0] === "H") outline.lineTo(segment[1], outline.y);
    else if (segment[0] === "V") outline.lineTo(outline.x, segment[1]);
    else if (segment[0] === "Q") outline.quadTo(segment[1], segment[2], segment[3], segment[4]);
    else if (segment[0] !== "C") outline.close();
    else outline.cubicTo(segment[1], segment[2], segment[3], segment[4], segment[5], segment[6]);
  }
}

/** The key under which a browser's Path2D holds its copy as our Path2D; see installGlobals. */
export const MIRROR = Symbol("mirror");

export class Path2D extends CanvasPath {
  #nonZero?: EncodedPath;
  #evenOdd?: EncodedPath;

  constructor(source?: Path2D | string) {
    super();
    if (isPath(source)) this.outline.append(asPath(source).outline, IDENTITY);
    else if (source !== undefined) addSvg(this.outline, `${source}`);
  }

  addPath(path: Path2D, transform?: DOMMatrix2DInit): void {
    const { outline } = asPath(path);
    const matrix = affineFrom(transform);
    if (!finite(matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f)) return;
    this.prepareOutline();
    this.outline.append(outline, matrix);
  }

  /** @internal */
  prepareOutline(): boolean {
    this.#nonZero = this.#evenOdd = undefined;
    this.outlineIsStale = false;
    return true;
  }

  /** @internal */
  encoded(rule: FillRule): EncodedPath {
    this.outlineIsStale = true;
    if (rule === FillRule.EvenOdd) {
      this.#evenOdd ??= sharedPath(this.outline, rule);
      return this.#evenOdd;
    }
    this.#nonZero ??= sharedPath(this.outline, rule);
    return this.#nonZero;
  }

  get [Symbol.toStringTag](): string {
    return "Path2D";
  }
}

function isPath(value: unknown): boolean {
  return (
    value instanceof Path2D || (typeof value === "object" && value !== null && MIRROR in value)
  );
}

export function asPath(value: unknown): Path2D {
  if (value instanceof Path2D) return value;
  if (isPath(value)) return (value as { [MIRROR]: Path2D })[MIRROR];
  throw new TypeError(
    "the path is not Paintwire's Path2D: import that, or call installGlobals(session) first",
  );
}
