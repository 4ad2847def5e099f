import type { Point, Size } from "../../base/geometry.js";
import { element, styleSheet } from "../ui/dom.js";

/** In CSS pixels. It fits on A4 too. */
const LETTER: Size = { width: 816, height: 1056 };
/** Of a sheet's height: what the next repeats, so that a line that is cut is whole on one. */
const OVERLAP = 0.025;

const STYLES = `
  @media screen { .paintwire-sheets { display: none } }
  @media print {
    @page { margin: 0 }
    html, body { all: initial !important; display: block !important }
    body > :not(.paintwire-sheets) { display: none !important }
    .paintwire-sheets > * { all: initial; display: block; overflow: hidden; break-inside: avoid }
    .paintwire-sheets > :not(:last-child) { break-after: page }
    .paintwire-sheets > p { margin: 1in; font: 12pt sans-serif }
    .paintwire-sheets img { all: initial; display: block; width: 100% }
  }`;

export interface Sheet {
  /** In scene units. */
  area: Point & Size;
  /** In CSS pixels. */
  paper: Size;
}

/** One for each page, or else as many as it takes to hold a tall scene at the paper's width. */
export function planSheets(pages: readonly (Point & Size)[], scene: Size): Sheet[] {
  if (pages.length > 0) return pages.map((page) => ({ area: page, paper: page }));
  const { width } = scene;
  const height = (width * LETTER.height) / LETTER.width;
  const step = (1 - OVERLAP) * height;
  const count = Math.max(1, Math.ceil((scene.height - height) / step) + 1);
  return Array.from({ length: Math.min(count, 2 ** 17) }, (_, at) => ({
    area: { x: 0, y: at * step, width, height: Math.min(height, scene.height - at * step) },
    paper: LETTER,
  }));
}

/** What the browser prints in place of the page, from `show` until it has printed. */
export class Printout {
  readonly #element = element("div", "paintwire-sheets");
  readonly #styles = styleSheet(STYLES);
  /** The names of `@page` rules, by size. */
  readonly #papers = new Map<string, string>();

  /** Returns the sheet's picture, whose `src` is for the caller to set. */
  addSheet({ paper }: Sheet): HTMLImageElement {
    const [width, height] = [paper.width, paper.height].map((side) => `${side}px`);
    const size = `${width} ${height}`;
    const name = this.#papers.get(size) ?? `paintwire-${this.#papers.size}`;
    if (!this.#papers.has(size))
      this.#styles.insertRule(`@page ${name} { size: ${size}; margin: 0 }`);
    this.#papers.set(size, name);
    const picture = element("img", "");
    const sheet = element("div", "", picture);
    // Rounding must not push a last row of pixels onto a sheet of its own.
    Object.assign(sheet.style, { page: name, width, height: `calc(${height} - 1px)` });
    this.#element.append(sheet);
    return picture;
  }

  /** In place of all sheets. */
  explain(text: string): void {
    this.#element.replaceChildren(element("p", "", text));
  }

  get isShown(): boolean {
    return this.#element.isConnected;
  }

  show(): void {
    document.body.append(this.#element);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, this.#styles];
    addEventListener("afterprint", () => this.discard(), { once: true });
  }

  discard(): void {
    for (const { src } of this.#element.querySelectorAll("img")) URL.revokeObjectURL(src);
    this.#element.remove();
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((s) => s !== this.#styles);
  }
}
