import {
  contains,
  type Point,
  type Rect,
  rectOf,
  type Size,
  toSceneRect,
} from "../../base/geometry.js";
import { clamp } from "../../base/math.js";
import type { SearchMatch } from "../../generated/viewing_pb.js";
import { snapZoom } from "../compositor/camera.js";
import { clearArea, type Host, scrollIntoView, visibleArea, windowRect } from "./host.js";

/** How many matches are fetched at once. A map's come in no useful order, so it takes more. */
const DOCUMENT_BATCH = 300;
const MAP_BATCH = 1000;
/** A match whose line is under the first height, in CSS pixels, is zoomed to the second. */
const MIN_LINE_PIXELS = 7;
const GOOD_LINE_PIXELS = 16;
/** What should show above and below a match, which also keeps it clear of the controls. */
const CONTEXT_PIXELS = 64;

export function showsAt({ minZoom, maxZoom }: SearchMatch, zoom: number): boolean {
  return zoom >= minZoom && (maxZoom === 0 || zoom < maxZoom);
}

/** The matches of one query, of which the viewer holds those near the window and the current one. */
export class Search {
  /** Both are unknown until the server has answered. */
  total?: number;
  index = 0;
  error?: string;
  /** By index. */
  matches = new Map<number, SearchMatch>();
  /** The commit, the zoom and the layers for which `matches` hold. */
  #fetchedFor = "";
  #work: Promise<void> = Promise.resolve();
  #cancelled = false;

  /** Goes to the first match in the window, or else from the window on. */
  constructor(
    private readonly host: Host,
    readonly query: string,
    private readonly changed: () => void,
  ) {
    this.#enqueue(async () => {
      const first = await this.#fetch();
      this.index = [...this.matches].find(([, match]) => isInView(host, match))?.[0] ?? first;
      await this.#showCurrent();
    });
  }

  cancel(): void {
    this.#cancelled = true;
  }

  /** To the next match or the one before, around the ends. */
  step(delta: 1 | -1): void {
    this.#enqueue(async () => {
      if (!this.total) return;
      this.index = (this.index + delta + this.total) % this.total;
      await this.#showCurrent();
    });
  }

  /** For when the view or the scene has changed. */
  refresh(): void {
    this.#enqueue(async () => {
      if (this.#fetchedFor === this.#conditions && this.matches.size === this.total) return;
      await this.#fetch();
    });
  }

  get #conditions(): string {
    const { zoom, zoomY } = this.host.camera.view;
    const { commit, choices } = this.host.client.scene;
    return JSON.stringify([commit, zoom, zoomY, choices.settings.hiddenLayers]);
  }

  #enqueue(task: () => Promise<void>): void {
    this.#work = this.#work.then(async () => {
      if (this.#cancelled) return;
      await task().catch((error: Error) => {
        this.error = error.message;
      });
      if (!this.#cancelled) this.changed();
    });
  }

  /** Fetches matches around an index, or else from the window on. Returns the first one's index. */
  async #fetch(around?: number): Promise<number> {
    const { camera, client } = this.host;
    const count = camera.isDocument ? DOCUMENT_BATCH : MAP_BATCH;
    const start =
      around === undefined
        ? { from: toSceneRect(visibleArea(this.host)) }
        : { first: Math.max(0, around - count / 2) };
    const conditions = this.#conditions;
    const { zoom, zoomY } = camera.view;
    const request = { query: this.query, count, zoom, zoomY, ...start };
    const { total, first, matches } = await client.requests.ask("search", request);
    if (conditions !== this.#fetchedFor) this.matches = new Map();
    for (const [at, match] of matches.entries()) this.matches.set(first + at, match);
    this.#fetchedFor = conditions;
    this.error = undefined;
    this.total = total;
    this.index = Math.max(0, Math.min(this.index, total - 1));
    return first;
  }

  async #showCurrent(): Promise<void> {
    const isHeld = this.#fetchedFor === this.#conditions && this.matches.has(this.index);
    if (this.total && !isHeld) await this.#fetch(this.index);
    const match = this.matches.get(this.index);
    if (match?.rects.length && !this.#cancelled) reveal(this.host, match);
  }
}

function isInView(host: Host, match: SearchMatch): boolean {
  const window = rectOf({ x: 0, y: 0, ...host.camera.size });
  const isInside = (box: Point & Size) =>
    contains(window, windowRect(host, rectOf(box), match.layerId));
  return showsAt(match, host.camera.view.zoom) && match.rects.some(isInside);
}

/** The zoom nearest to the view's at which the match is drawn, can be read, and fits. */
function zoomFor(match: SearchMatch, zoom: number, window: Rect): number {
  if (match.pinned) return match.zoom;
  const { width, height } = match.rects[0];
  // The box of turned text is higher than its line.
  const line = Math.min(height, 2 * width);
  const good = GOOD_LINE_PIXELS / line;
  const fitting = Math.min(
    (window.right - window.left) / width,
    (window.bottom - window.top) / height,
  );
  let wanted = showsAt(match, zoom) ? zoom : match.zoom;
  if (wanted * line < MIN_LINE_PIXELS) wanted = snapZoom(good);
  else if (wanted > Math.max(fitting, good)) wanted = snapZoom(Math.max(fitting / 2, good));
  if (!(wanted > 0 && Number.isFinite(wanted))) return zoom;
  const max = match.maxZoom ? match.maxZoom * (1 - 1e-6) : Infinity;
  return clamp(wanted, match.minZoom, max);
}

function reveal(host: Host, match: SearchMatch): void {
  const { camera } = host;
  const [box] = match.rects;
  const clear = clearArea(host);
  const zoom = zoomFor(match, camera.view.zoom, clear);
  if (zoom === camera.view.zoom) {
    const rect = windowRect(host, rectOf(box), match.layerId);
    const context = Math.min(CONTEXT_PIXELS, (clear.bottom - clear.top) / 4);
    scrollIntoView(host, { ...rect, top: rect.top - context, bottom: rect.bottom + context });
    return;
  }
  const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  const anchor = { x: (clear.left + clear.right) / 2, y: (clear.top + clear.bottom) / 2 };
  host.setView(camera.anchored(middle, anchor, zoom));
}
