// A PDF's pages, outline and destinations, as those of a scene.
import type { PageViewport, PDFDocumentProxy, PDFPageProxy } from "pdfjs-dist";
import type { Limits } from "../../paint/format.js";
import type { OutlineEntry, Page } from "../../producer/contents.js";

const PAGE_GAP = 16;
const MAX_TITLE_LENGTH = 256;
const MAX_LABEL_LENGTH = 32;
/** For each kind of destination, which of its numbers are the left and the top of the view. */
const CORNERS: Record<string, [left: number, top: number] | undefined> = {
  XYZ: [0, 1],
  FitH: [-1, 0],
  FitBH: [-1, 0],
  FitV: [0, -1],
  FitBV: [0, -1],
  FitR: [0, 3],
};

type Reference = { num: number; gen: number };
type Destination = [page: Reference | number, kind: { name: string }, ...(number | null)[]];

/** Where a link or an entry of the outline leads, as pdf.js gives it. */
export interface Target {
  url?: string | null;
  dest?: string | unknown[] | null;
  /** Such as "NextPage". */
  action?: string;
}

interface Bookmark extends Target {
  title: string;
  items: Bookmark[];
}

/** A page of the file, and its place in the scene. */
export interface PlacedPage {
  source: PDFPageProxy;
  viewport: PageViewport;
  rect: Page;
}

const keyOf = ({ num, gen }: Reference) => `${num} ${gen}`;

/** Puts the pages one under another, centred. */
export function placePages(sources: PDFPageProxy[], scale: number, labels: string[] | null) {
  const viewports = sources.map((source) => source.getViewport({ scale }));
  const width = viewports.reduce((widest, view) => Math.max(widest, Math.ceil(view.width)), 0);
  let y = 0;
  const pages = viewports.map((viewport, at): PlacedPage => {
    const size = { width: Math.ceil(viewport.width), height: Math.ceil(viewport.height) };
    const rect: Page = { x: Math.floor((width - size.width) / 2), y, ...size };
    if (labels?.[at] && labels[at] !== `${at + 1}`)
      rect.label = labels[at].slice(0, MAX_LABEL_LENGTH);
    y += size.height + PAGE_GAP;
    return { source: sources[at], viewport, rect };
  });
  return { pages, width, height: y - PAGE_GAP };
}

export class Navigation {
  readonly #indices = new Map<string, number>();
  #named?: Promise<Map<string, unknown>>;

  constructor(
    private readonly document: PDFDocumentProxy,
    private readonly pages: PlacedPage[],
    private readonly limits: Limits,
  ) {
    for (const [at, { source }] of pages.entries())
      if (source.ref) this.#indices.set(keyOf(source.ref), at);
  }

  /** The link for a target on the page with index `from`, or undefined if it leads nowhere. */
  async linkOf({ url, dest, action = "" }: Target, from = 0): Promise<string | undefined> {
    if (url) return Buffer.byteLength(url) <= this.limits.note_bytes ? url : undefined;
    const destination = typeof dest === "string" ? (await this.#destinations()).get(dest) : dest;
    if (Array.isArray(destination)) return this.#linkTo(destination as Destination);
    const last = this.pages.length - 1;
    const index = { FirstPage: 0, PrevPage: from - 1, NextPage: from + 1, LastPage: last }[action];
    return index !== undefined && this.pages[index] ? `#page=${index + 1}` : undefined;
  }

  /** It ends early rather than pass a limit of the scene, since the pages matter more. */
  async outline(): Promise<OutlineEntry[]> {
    let entriesLeft = this.limits.outline_items;
    let bytesLeft = this.limits.contents_bytes;
    for (const { rect } of this.pages) bytesLeft -= Buffer.byteLength(rect.label ?? "");
    const convert = async (bookmarks: Bookmark[]): Promise<OutlineEntry[]> => {
      const entries: OutlineEntry[] = [];
      for (const bookmark of bookmarks) {
        const words = bookmark.title.replace(/[\s\p{Cc}]+/gu, " ").trim();
        const title = words.slice(0, MAX_TITLE_LENGTH);
        const link = await this.linkOf(bookmark);
        bytesLeft -= Buffer.byteLength(title + (link ?? ""));
        if (--entriesLeft < 0 || bytesLeft < 0) break;
        entries.push({ title, link, children: await convert(bookmark.items) });
      }
      return entries;
    };
    return convert((await this.document.getOutline()) ?? []);
  }

  /** All are read at once, since pdf.js may search all of them for each name. */
  #destinations(): Promise<Map<string, unknown>> {
    this.#named ??= this.document.getDestinations().then(
      (all) => (all instanceof Map ? all : new Map(Object.entries(all ?? {}))),
      () => new Map(),
    );
    return this.#named;
  }

  #linkTo([page, kind, ...numbers]: Destination): string | undefined {
    const index = typeof page === "number" ? page : page && this.#indices.get(keyOf(page));
    if (index === undefined || !this.pages[index]) return undefined;
    const { viewport, rect } = this.pages[index];
    const [x, y] = (CORNERS[kind?.name] ?? []).map((at) => numbers[at]);
    const [across, down] = viewport.convertToViewportPoint(x ?? 0, y ?? 0);
    // On a page that is turned sideways, the file's x runs down the scene.
    const [givesLeft, givesTop] = viewport.rotation % 180 === 0 ? [x, y] : [y, x];
    const part = (name: string, given: unknown, value: number, max: number) =>
      typeof given === "number" && value >= 0.5 && value <= max
        ? `&${name}=${Math.round(value)}`
        : "";
    const left = part("left", givesLeft, across, rect.width);
    return `#page=${index + 1}${left}${part("top", givesTop, down, rect.height)}`;
  }
}
