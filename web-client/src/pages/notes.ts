// A document's links, tooltips, cursors and scrolling boxes, which its pictures do not have.
import type { Tab } from "./chromium/tab.js";
import { intersect, isEmpty, unite } from "./layers/geometry.js";
import type { Layer, Note, Rect } from "./layers/manifest.js";

/** `fixed` has the bounds of the fixed element that it is in, if any. */
type FoundNote = Note & { fixed?: Rect };

/** Runs in the page. A live page follows its own links, so there a link only moves the view. */
function collectNotes(live: boolean, scale: number): FoundNote[] {
  const MAX_TEXT = 2000;
  const MAX_NOTES = 50_000;
  const SVG = "http://www.w3.org/2000/svg";
  const EDITABLE = ":read-write";
  const CONTROL = "button, input, select, label, summary, [onclick], [ondblclick], [role=button]";
  interface Context extends Omit<FoundNote, "rect"> {
    /** Left, top, right and bottom in the window. */
    clip: number[];
    /** Of the frame. */
    origin: number[];
  }
  const notes: FoundNote[] = [];
  const withoutHash = (url: string) => url.split("#")[0];

  function placeOf(hash: string): string | undefined {
    const named = (name: string) =>
      document.getElementById(name) ?? document.getElementsByName(name)[0];
    const target = named(
      new URLSearchParams(`id=${hash.replace(/[+&]/g, encodeURIComponent)}`).get("id") ?? "",
    );
    if (!target) return hash === "" || hash === "top" ? "#left=0&top=0" : undefined;
    const { left, top } = target.getBoundingClientRect();
    const margin = Number.parseFloat(getComputedStyle(target).scrollMarginTop) || 0;
    const { scrollPaddingTop } = getComputedStyle(document.documentElement);
    const unit = scrollPaddingTop.endsWith("%") ? document.documentElement.clientHeight / 100 : 1;
    const padding = unit * Number.parseFloat(scrollPaddingTop) || 0;
    return `#left=${Math.round(left / scale)}&top=${Math.round((top - margin - padding) / scale)}`;
  }

  /** Many a link to "#" is a script's button, and leads nowhere. */
  function leadsToTop(link: Element, url: URL): boolean {
    const isScripted = (name: string) => /^(onclick$|role$|data-|aria-(?!label))/.test(name);
    return url.href.endsWith("#") && !link.getAttributeNames().some(isScripted);
  }

  function linkOf(element: Element): string | undefined {
    if (element.localName !== "a") return undefined;
    const href = element.getAttribute("href") ?? element.getAttribute("xlink:href");
    const url = href === null ? null : URL.parse(href, element.baseURI);
    if (!url || url.href.length > MAX_TEXT) return undefined;
    if (withoutHash(url.href) === withoutHash(document.URL))
      return live && !url.hash && !leadsToTop(element, url)
        ? undefined
        : placeOf(url.hash.slice(1));
    if (live) return url.origin === location.origin ? "#left=0&top=0" : undefined;
    // A file's neighbours are out of a viewer's reach.
    const isPublic = /^(https?|mailto):$/.test(url.protocol) && !url.hostname.endsWith(".invalid");
    return isPublic ? url.href : undefined;
  }

  function tooltipOf(element: Element): string | undefined {
    if (element.namespaceURI !== SVG) return element.getAttribute("title") ?? undefined;
    if (element === document.documentElement) return undefined;
    const title = [...element.children].find((child) => child.localName === "title");
    return title?.textContent?.trim() ?? element.getAttribute("xlink:title") ?? undefined;
  }

  function cursorOf(element: Element, style: CSSStyleDeclaration): string | undefined {
    if (!live) return undefined;
    const keyword = /[\w-]+$/.exec(style.cursor)?.[0] ?? "auto";
    if (keyword === "auto" && element.matches(EDITABLE)) return "text";
    if (keyword !== "auto" && keyword !== "default") return keyword;
    // Both are arrows, but a viewer zooms on a double click only over "default".
    return element.closest(CONTROL) ? "auto" : "default";
  }

  /** The ways in which the wheel would now scroll a box or a frame. Viewers scroll the page itself. */
  function waysToScroll(element: Element, style: CSSStyleDeclaration): string[] {
    const isRoot = element === element.ownerDocument.scrollingElement;
    if (!live || element === document.scrollingElement) return [];
    const scrolls = (overflow: string) =>
      overflow === "auto" || overflow === "scroll" || (isRoot && overflow === "visible");
    const ways = (overflow: string, at: number, room: number, back: string, forward: string) => {
      if (!scrolls(overflow) || room < 1) return [];
      // The position is negative in a box that starts at its far end.
      const passed = at < 0 || (at === 0 && startsAtEnd(style, back)) ? room + at : at;
      return [...(passed >= 1 ? [back] : []), ...(room - passed >= 1 ? [forward] : [])];
    };
    if (!scrolls(style.overflowX) && !scrolls(style.overflowY)) return [];
    const { scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth } = element;
    return [
      ...ways(style.overflowY, scrollTop, scrollHeight - clientHeight, "up", "down"),
      ...ways(style.overflowX, scrollLeft, scrollWidth - clientWidth, "left", "right"),
    ];
  }

  function startsAtEnd(style: CSSStyleDeclaration, back: string): boolean {
    const flow = style.display.endsWith("flex") ? style.flexDirection : "";
    if (back === "up") return flow === "column-reverse";
    return (flow === "row-reverse") !== (style.direction === "rtl");
  }

  function clipped(clip: number[], box: DOMRect, [x, y]: number[]): number[] {
    return [
      Math.max(clip[0], box.left + x),
      Math.max(clip[1], box.top + y),
      Math.min(clip[2], box.right + x),
      Math.min(clip[3], box.bottom + y),
    ];
  }

  /** Whether something else, such as a dialog, takes the pointer there. */
  function isCovered(element: Element, x: number, y: number): boolean {
    const top = (element.getRootNode() as Document).elementFromPoint(x, y);
    return (
      !top ||
      !(element.contains(top) || top.contains(element) || top.localName === "slot") ||
      (top !== element && top === element.ownerDocument.documentElement)
    );
  }

  function annotate(element: Element, { clip, origin, ...fields }: Context): void {
    for (const box of element.getClientRects()) {
      const [left, top, right, bottom] = clipped(clip, box, origin);
      if (left >= right || top >= bottom || notes.length >= MAX_NOTES) continue;
      const middle = [(left + right) / 2 - origin[0], (top + bottom) / 2 - origin[1]] as const;
      if (element.namespaceURI !== SVG && isCovered(element, ...middle)) continue;
      const rect = [left, top, right - left, bottom - top].map((length) => length / scale);
      notes.push({ ...fields, rect });
    }
  }

  function boundsOf(element: Element, origin: number[]): Rect {
    const window = [0, 0, innerWidth, innerHeight];
    const [left, top, right, bottom] = clipped(window, element.getBoundingClientRect(), origin);
    return [left, top, right - left, bottom - top].map((length) => length / scale);
  }

  function visit(element: Element, outer: Context): void {
    const style = getComputedStyle(element);
    if (
      style.display === "none" ||
      element.matches("defs, symbol, clipPath, mask, pattern, marker")
    )
      return;
    const isFixed = style.position === "fixed";
    // At its end, a box passes the wheel on to the one around it.
    const ways = new Set([...(outer.wheel?.split(" ") ?? []), ...waysToScroll(element, style)]);
    const own = {
      ...outer,
      wheel: [...ways].join(" ") || undefined,
      link: linkOf(element) ?? outer.link,
      tooltip:
        tooltipOf(element)
          ?.slice(0, MAX_TEXT)
          .replace(/[\0\p{Cs}]/gu, "\ufffd") ?? outer.tooltip,
      cursor: cursorOf(element, style),
      fixed: outer.fixed ?? (isFixed ? boundsOf(element, outer.origin) : undefined),
      clip: isFixed || style.position === "absolute" ? [0, 0, innerWidth, innerHeight] : outer.clip,
    };
    // An SVG group is only where its shapes are.
    const isShape = element.namespaceURI === SVG && !element.matches("a, g, svg, switch");
    const isNew = (["link", "tooltip", "cursor"] as const).some((key) => own[key] !== outer[key]);
    const isNoted =
      own.link || own.tooltip || own.cursor !== outer.cursor || own.wheel !== outer.wheel;
    const hasArea = element.namespaceURI === SVG ? isShape : isNew || style.display !== "inline";
    if (isNoted && hasArea && style.visibility === "visible") annotate(element, own);

    const frame = (element as HTMLIFrameElement).contentDocument?.documentElement;
    const isWindow = element === element.ownerDocument.body || !element.parentNode?.parentNode;
    if (frame || (style.overflow !== "visible" && style.display !== "inline" && !isWindow)) {
      const box = element.getBoundingClientRect();
      own.clip = clipped(own.clip, box, own.origin);
      const inside = [box.left + element.clientLeft, box.top + element.clientTop];
      if (frame) visit(frame, { ...own, origin: inside.map((at, axis) => at + own.origin[axis]) });
    }
    for (const child of [...(element.shadowRoot?.children ?? []), ...element.children])
      visit(child, own);
  }

  const cursor = live ? "default" : undefined;
  if (live) notes.push({ rect: [0, 0, innerWidth, innerHeight], cursor });
  const clip = [0, 0, innerWidth, innerHeight];
  if (document.documentElement) visit(document.documentElement, { clip, origin: [0, 0], cursor });
  return notes;
}

/** Chromium's own ids do not reach this far. */
const FIRST_NOTE_LAYER = 2 ** 29;
const MAX_NOTE_LAYERS = 256;

/**
 * The page's notes, as a layer that scrolls and one for each fixed element, which has that element's
 * bounds and so moves with it. `scale` is what the page is drawn at.
 */
export async function findNotes(tab: Tab, { live = false, scale = 1 } = {}): Promise<Layer[]> {
  const size = [tab.size.width / scale, tab.size.height / scale];
  const window = [0, 0, ...size];
  const layers = new Map<string, Layer & { notes: Note[] }>([["undefined", { notes: [], size }]]);
  for (const { fixed, ...note } of await tab.evaluate(collectNotes, [live, scale])) {
    const { rect } = note;
    const layer = layers.get(`${fixed}`) ?? { notes: [], size, fixed: true, clip: rect };
    layers.set(`${fixed}`, layer);
    layer.notes.push(note);
    if (fixed && layer.clip)
      layer.clip = intersect(window, unite([layer.clip, rect, ...(isEmpty(fixed) ? [] : [fixed])]));
  }
  return [...layers.values()]
    .filter(({ notes }) => notes.length > 0)
    .slice(0, MAX_NOTE_LAYERS)
    .map((layer, at) => ({ id: FIRST_NOTE_LAYER + at, ...layer }));
}

export function isNoteLayer(id: number): boolean {
  return id >= FIRST_NOTE_LAYER && id < FIRST_NOTE_LAYER + MAX_NOTE_LAYERS;
}
