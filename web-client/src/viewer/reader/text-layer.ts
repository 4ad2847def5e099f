// The text in view as transparent elements, for screen readers, and its links, for the keyboard too.
// Pointers pass through all of it to the canvas.
import { intersect, isEmpty, type Rect, rectOf } from "../../base/geometry.js";
import type { TextLink } from "../../generated/viewing_pb.js";
import { element } from "../ui/dom.js";
import { safeLink } from "../ui/link.js";
import { clearArea, type Host, scrollIntoView, windowRect } from "./host.js";
import { parsePlace } from "./navigation.js";
import { hitText, type PlacedSpan } from "./spans.js";
import type { VisibleText } from "./visible-text.js";

/** As in reader.css. */
const FONT_PIXELS = 16;
/** Thousands of elements would stall a map at each pause, so its further labels share one. */
const MAX_PLACED_LABELS = 200;
const MAX_MAP_LINKS = 200;

interface Item {
  element: HTMLElement;
  /** Orders it among the others. */
  position: number;
  /** A line's width before it is stretched over the picture. */
  naturalWidth?: number;
  link?: TextLink;
}

export class TextLayer {
  readonly element = element("div", "text-layer");
  /** Elements last while they are in view, so that the focus and a screen reader keep their place. */
  #items = new Map<string, Item>();
  readonly #ruler = element("canvas", "").getContext("2d") as CanvasRenderingContext2D;

  constructor(
    private readonly host: Host,
    private readonly text: VisibleText,
    canvas: HTMLElement,
  ) {
    this.#ruler.font = `${FONT_PIXELS}px sans-serif`;
    this.element.setAttribute("role", "document");
    this.element.setAttribute("aria-label", "Text in view");
    this.element.hidden = true;
    text.addEventListener("change", () => this.#update());
    // The rest can wait until the view is still, but the focus ring shows.
    host.addEventListener("viewchange", () => this.#hasFocus && this.#placeLinks());
    // Keys that mean nothing to a link go on scrolling.
    this.element.addEventListener("keydown", (event) => {
      const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
      if (isShortcut || ["Tab", "Enter", "Shift"].includes(event.key)) return;
      host.focus();
      if (!canvas.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
    });
  }

  get #hasFocus(): boolean {
    return this.element.matches(":focus-within");
  }

  #update(): void {
    const items = new Map<string, Item>();
    const { spans, links } = this.text;
    const isMap = !this.host.camera.isForReading;
    const placed = isMap ? spans.slice(0, MAX_PLACED_LABELS) : spans;
    const rest = spans.slice(placed.length);
    if (rest.length > 0) {
      const key = rest.map(({ span }) => span.text).join("\n");
      const item = this.#items.get(key) ?? { element: element("div", "", key), position: Infinity };
      items.set(key, item);
    }
    for (const parts of joinWords(placed)) {
      const text = parts.map(({ span }) => span.text).join("");
      const key = `${parts[0].start} ${text}`;
      const item = this.#items.get(key) ?? this.#createLine(parts[0], text);
      placeLine(item, parts);
      items.set(key, item);
    }
    for (const link of isMap ? links.slice(0, MAX_MAP_LINKS) : links) {
      const key = JSON.stringify(link);
      const item = this.#items.get(key) ?? this.#createLink(link);
      if (item) items.set(key, item);
    }
    this.#replaceItems(items);
    this.#placeLinks();
  }

  #replaceItems(items: Map<string, Item>): void {
    for (const [key, { element }] of this.#items) {
      if (items.has(key)) continue;
      if (element.matches(":focus")) this.host.focus();
      element.remove();
    }
    let next = this.element.firstChild;
    for (const { element } of [...items.values()].sort((a, b) => a.position - b.position)) {
      if (element === next) next = next.nextSibling;
      else this.element.insertBefore(element, next);
    }
    this.#items = items;
    this.element.hidden = items.size === 0;
  }

  #createLine({ span, start }: PlacedSpan, text: string): Item {
    const line = element("div", "", text);
    if (span.rightToLeft) line.dir = "rtl";
    const naturalWidth = this.#ruler.measureText(text).width || 1;
    return { element: line, position: start, naturalWidth };
  }

  #createLink(link: TextLink): Item | undefined {
    const place = parsePlace(link.link);
    const address = place ? link.link : safeLink(link.link);
    if (!address) return undefined;
    const { words, position } = textUnder(this.text.spans, this.#rectOf(link));
    const anchor = element("a", "");
    anchor.href = address;
    const destination = place?.page ? `Page ${place.page}` : address;
    anchor.setAttribute("aria-label", words || destination);
    anchor.addEventListener("click", (event) => {
      event.preventDefault();
      if (place) this.host.focus();
      this.host.followLink(link.link);
    });
    anchor.addEventListener("focus", () => {
      scrollIntoView(this.host, this.#rectOf(link));
      this.#placeLinks();
    });
    anchor.addEventListener("blur", (event) => event.relatedTarget && this.#placeLinks());
    return { element: anchor, position, link };
  }

  #rectOf({ rect, layerId }: TextLink): Rect {
    return windowRect(this.host, rectOf(rect ?? { x: 0, y: 0, width: 0, height: 0 }), layerId);
  }

  /** Tab enters at a link that shows, and from there goes on to those around the window. */
  #placeLinks(): void {
    const hasFocus = this.#hasFocus;
    const clear = clearArea(this.host);
    for (const { element, link } of this.#items.values()) {
      if (!link) continue;
      const rect = this.#rectOf(link);
      element.tabIndex = hasFocus || !isEmpty(intersect(rect, clear)) ? 0 : -1;
      element.style.translate = `${rect.left}px ${rect.top}px`;
      element.style.width = `${rect.right - rect.left}px`;
      element.style.height = `${rect.bottom - rect.top}px`;
    }
  }
}

/** A screen reader pauses after each element, so spans that divide a word, as small capitals do, share one. */
function joinWords(spans: readonly PlacedSpan[]): PlacedSpan[][] {
  const groups: PlacedSpan[][] = [];
  for (const [at, next] of spans.entries()) {
    const last = spans[at - 1];
    const continues =
      last?.end === next.start &&
      !last.span.endsLine &&
      last.span.rightToLeft === next.span.rightToLeft;
    if (continues && !last.span.text.endsWith(" ")) groups[groups.length - 1].push(next);
    else groups.push([next]);
  }
  return groups;
}

function placeLine({ element, naturalWidth = 1 }: Item, spans: PlacedSpan[]): void {
  const [start, , , startFoot] = spans[0].corners();
  const [, end, endFoot] = spans[spans.length - 1].corners();
  const [left, right, foot] = spans[0].span.rightToLeft
    ? [end, start, endFoot]
    : [start, end, startFoot];
  const across = [right.x - left.x, right.y - left.y].map((length) => length / naturalWidth);
  const down = [foot.x - left.x, foot.y - left.y].map((length) => length / FONT_PIXELS);
  element.style.transform = `matrix(${[...across, ...down, left.x, left.y]})`;
}

/** The words across the middle of a link, and its position in the text. */
function textUnder(spans: readonly PlacedSpan[], rect: Rect): { words: string; position: number } {
  const y = (rect.top + rect.bottom) / 2;
  const hit = hitText(spans, { x: (rect.left + rect.right) / 2, y });
  if (!hit?.isOver) return { words: "", position: hit?.position ?? 0 };
  const ends = [rect.left, rect.right].map((x) => Math.round(hit.span.positionAt({ x, y })));
  const words = hit.span.textOf({ start: Math.min(...ends), end: Math.max(...ends) });
  return { words: words.trim(), position: hit.position };
}
