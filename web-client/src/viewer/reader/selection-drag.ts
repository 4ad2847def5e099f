import type { Point } from "../../base/geometry.js";
import { type Host, scrollBy } from "./host.js";
import type { Selection } from "./selection.js";
import { hitText, lineOf, type TextRange } from "./spans.js";
import type { VisibleText } from "./visible-text.js";

/** A pointer this near the window's edge scrolls it, faster the further out it is. */
const EDGE_PIXELS = 24;
/** In pixels a millisecond, at the edge itself, which is as far as a full screen lets it go. */
const EDGE_SPEED = 1;

export type Granularity = "character" | "word" | "line";

function scrollSpeed(at: number, length: number): number {
  const depth = Math.min(at - EDGE_PIXELS, 0) + Math.max(at - length + EDGE_PIXELS, 0);
  return Math.sign(depth) * Math.sqrt(Math.abs(depth) / EDGE_PIXELS) * EDGE_SPEED;
}

/** Stretches the selection from a fixed range to a moving point, and scrolls at the window's edges. */
export class SelectionDrag {
  #drag?: { anchor: TextRange; unit: Granularity; point: Point };
  #frameRequest?: number;

  constructor(
    private readonly host: Host,
    private readonly text: VisibleText,
    private readonly selection: Selection,
  ) {
    host.addEventListener("viewchange", () => this.#stretch());
    text.addEventListener("change", () => this.#stretch());
  }

  get active(): boolean {
    return this.#drag !== undefined;
  }

  /** Without an `anchor`, it starts from the text at `point`. */
  begin(point: Point, unit: Granularity, anchor = this.#rangeAt(point, unit)): void {
    this.#drag = anchor && { anchor, unit, point };
    this.#stretch();
  }

  move(point: Point): void {
    if (!this.#drag) return;
    this.#drag.point = point;
    this.#stretch();
    if (this.#frameRequest === undefined) this.#scrollAtEdges(performance.now());
  }

  end(): void {
    this.#drag = undefined;
  }

  #rangeAt(point: Point, unit: Granularity): TextRange | undefined {
    const { spans } = this.text;
    const hit = hitText(spans, point);
    if (!hit) return undefined;
    if (unit === "line") return lineOf(spans, hit.span);
    if (unit === "word") return hit.span.wordAt(hit.position);
    return { start: Math.round(hit.position), end: Math.round(hit.position) };
  }

  #stretch(): void {
    const reached = this.#drag && this.#rangeAt(this.#drag.point, this.#drag.unit);
    if (!this.#drag || !reached) return;
    const { start, end } = this.#drag.anchor;
    this.selection.range = {
      start: Math.min(start, reached.start),
      end: Math.max(end, reached.end),
    };
  }

  #scrollAtEdges(before: number): void {
    this.#frameRequest = requestAnimationFrame(() => {
      this.#frameRequest = undefined;
      if (!this.#drag) return;
      const now = performance.now();
      const { width, height } = this.host.camera.size;
      const { x, y } = this.#drag.point;
      const [across, down] = [scrollSpeed(x, width), scrollSpeed(y, height)];
      if (!across && !down) return;
      scrollBy(this.host, { x: across * (now - before), y: down * (now - before) });
      this.#scrollAtEdges(now);
    });
  }
}
