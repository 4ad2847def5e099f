import { contains, type Rect, toSceneRect } from "../../base/geometry.js";
import type { KeptItems, TextLink, TextSpan } from "../../generated/viewing_pb.js";
import { type Host, visibleArea, windowMapping } from "./host.js";
import { PlacedSpan } from "./spans.js";

const REST_MS = 120;
/** A live scene's text is asked for no more often than this. */
const COMMIT_INTERVAL_MS = 1500;
/** In heights of a document's window: the text that is asked for beyond it, and the least kept. */
const WANTED_MARGIN = 0.75;
const MIN_MARGIN = 0.25;

/**
 * The text and the links in and around the window. Its `change` event comes when they have changed,
 * and when the view has come to rest.
 */
export class VisibleText extends EventTarget {
  links: readonly TextLink[] = [];
  /** Of the scene's whole text, once that is known. */
  length?: number;
  /** While it is set, text is also fetched for a view that is still moving. */
  eager = false;

  #spans: readonly TextSpan[] = [];
  #placed?: { view: string; spans: PlacedSpan[] };
  /** What `#spans` answer. It is absent if they may be out of date. */
  #held?: { area: Rect; zoom: number; zoomY?: number };
  /** Names the last answer, so that the server can leave out what the next one shares with it. */
  #answered?: { digest: number; heldArea: ReturnType<typeof toSceneRect> };
  /** A zoom at which there is too much text for a margin, which would crowd out the window's. */
  #denseZoom?: number;
  #fetching = false;
  #restTimer?: ReturnType<typeof setTimeout>;
  #commitTimer?: ReturnType<typeof setTimeout>;
  #commitCheckedAt = -Infinity;

  constructor(private readonly host: Host) {
    super();
    host.addEventListener("viewchange", () => {
      clearTimeout(this.#restTimer);
      this.#restTimer = setTimeout(() => this.#rested(), REST_MS);
      if (this.eager) this.#fetch();
    });
    host.addEventListener("scenechange", () => this.#committed());
    host.addEventListener("layerchange", () => {
      this.#held = undefined;
      this.#fetch();
    });
    // As when a hidden viewer comes back into sight.
    host.addEventListener("statechange", () => host.state === "ready" && this.#fetch());
  }

  /** In reading order, as they lie in the window now. */
  get spans(): readonly PlacedSpan[] {
    const view = JSON.stringify(this.host.camera.device);
    if (this.#placed?.view === view) return this.#placed.spans;
    const layers = new Set(this.#spans.map(({ layerId }) => layerId));
    const mappings = Object.fromEntries(
      [...layers].map((id) => [id, windowMapping(this.host, id)]),
    );
    const spans = this.#spans.map((span) => new PlacedSpan(span, mappings[span.layerId]));
    this.#placed = { view, spans };
    return spans;
  }

  #rested(): void {
    this.#fetch();
    this.dispatchEvent(new Event("change"));
  }

  #committed(): void {
    this.#placed = undefined;
    const wait = this.#commitCheckedAt + COMMIT_INTERVAL_MS - performance.now();
    this.#commitTimer ??= setTimeout(
      () => {
        this.#commitTimer = this.#held = undefined;
        this.#commitCheckedAt = performance.now();
        this.#fetch();
      },
      Math.max(wait, 0),
    );
  }

  #area(margin: number): Rect {
    const { isDocument, view } = this.host.camera;
    return visibleArea(this.host, isDocument && view.zoom !== this.#denseZoom ? margin : 0);
  }

  async #fetch(): Promise<void> {
    const { camera, client, paused } = this.host;
    const { zoom, zoomY } = camera.view;
    if (this.#fetching || !client.hasFrame || paused || document.hidden) return;
    const held = this.#held;
    if (held?.zoom === zoom && held.zoomY === zoomY && contains(held.area, this.#area(MIN_MARGIN)))
      return;
    const area = this.#area(WANTED_MARGIN);
    this.#held = { area, zoom, zoomY };
    this.#fetching = true;
    const request = { area: toSceneRect(area), zoom, zoomY, ...this.#answered };
    // The picture is of use without its text, and the next move or commit tries again.
    const result = await client.requests.ask("text", request).catch(() => undefined);
    this.#fetching = false;
    if (!result) return;
    this.length = result.length;
    this.#answered = { digest: result.digest, heldArea: request.area };
    if (!result.unchanged) {
      this.#spans = withKept(result.spans, result.keptSpans, this.#spans);
      this.links = withKept(result.links, result.keptLinks, this.links);
      this.#placed = undefined;
    }
    if (result.truncated && camera.isDocument && zoom !== this.#denseZoom) {
      this.#denseZoom = zoom;
      this.#held = undefined;
    }
    this.dispatchEvent(new Event("change"));
    if (this.eager || this.host.state === "ready") this.#fetch();
  }
}

function withKept<Item>(sent: Item[], kept: KeptItems[], held: readonly Item[]): Item[] {
  for (const { from, count, to } of kept) sent.splice(to, 0, ...held.slice(from, from + count));
  return sent;
}
