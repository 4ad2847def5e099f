// A scene's pages and outline: checking them, and sending only what a commit adds.
import type { Limits } from "../paint/format.js";

/** A part of the scene, in scene units, that viewers count, go to and print as one sheet. */
export interface Page {
  x: number;
  y: number;
  width: number;
  height: number;
  /** What is printed on it, such as "iv", if that is not its number. */
  label?: string;
}

/** An entry in the scene's table of contents. */
export interface OutlineEntry {
  title: string;
  /** A place in the scene, such as `#page=3&top=120`, or an address. */
  link?: string;
  children?: readonly OutlineEntry[];
}

interface OutlineItem {
  title: string;
  link: string;
  depth: number;
}

/** As they were at a commit, with the outline listed depth first. */
export interface Contents {
  pages: Page[];
  items: OutlineItem[];
}

const encoder = new TextEncoder();

/** The server would end a string at a NUL. */
function toText(value: unknown): string {
  return `${value ?? ""}`.replaceAll("\0", "\ufffd");
}

function copyPage({ x, y, width, height, label }: Page, at: number, extent: number): Page {
  const isRect = [x, y, width, height].every(Number.isFinite) && width > 0 && height > 0;
  if (!isRect || Math.min(x, y) < 0 || Math.max(x + width, y + height) > extent) {
    throw new RangeError(`page ${at + 1} needs an x, y, width and height within 0 to ${extent}`);
  }
  return { x, y, width, height, label: toText(label) };
}

function flatten(outline: readonly OutlineEntry[], max: number): OutlineItem[] {
  const items: OutlineItem[] = [];
  const levels = [outline.values()];
  while (levels.length > 0) {
    const depth = levels.length - 1;
    const { done, value: entry } = levels[depth].next();
    if (done) {
      levels.pop();
      continue;
    }
    if (items.length === max) throw new RangeError(`an outline has at most ${max} entries`);
    items.push({ title: toText(entry.title), link: toText(entry.link), depth });
    if (entry.children) levels.push(entry.children.values());
  }
  return items;
}

/** Copies them, and throws what the server would refuse. */
export function toContents(
  pages: readonly Page[],
  outline: readonly OutlineEntry[],
  limits: Limits,
): Contents | undefined {
  if (pages.length + outline.length === 0) return undefined;
  if (pages.length > limits.pages)
    throw new RangeError(`a scene has at most ${limits.pages} pages`);
  const contents = {
    pages: pages.map((page, at) => copyPage(page, at, limits.scene_extent)),
    items: flatten(outline, limits.outline_items),
  };
  const labels = contents.pages.map(({ label }) => label).join("");
  const entries = contents.items.map(({ title, link }) => title + link).join("");
  const max = limits.contents_bytes;
  if (encoder.encode(labels + entries).length > max) {
    throw new RangeError(`page labels and the outline have at most ${max} bytes of text`);
  }
  return contents;
}

function countKept<Entry extends object>(list: Entry[], before: Entry[] = []): number {
  const keys = Object.keys(list[0] ?? {}) as (keyof Entry)[];
  const changed = list.findIndex((entry, at) =>
    keys.some((key) => entry[key] !== before[at]?.[key]),
  );
  return changed < 0 ? list.length : changed;
}

/** The `contents` of the commit that follows the one with `before`. */
export function describeContents({ pages, items }: Contents, before?: Contents) {
  const [keptPages, keptItems] = [countKept(pages, before?.pages), countKept(items, before?.items)];
  return { keptPages, pages: pages.slice(keptPages), keptItems, items: items.slice(keptItems) };
}
