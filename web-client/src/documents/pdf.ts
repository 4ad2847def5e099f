// PDF, through pdf.js.
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { installGlobals, registerFilter } from "../api.js";
import type { Canvas } from "../canvas/canvas.js";
import type { ColorFilter } from "../paint/filter.js";
import type { LayerCanvas } from "../session/layer.js";
import type { Session } from "../session/session.js";
import { findPeer } from "./peers.js";

type PdfJs = typeof import("pdfjs-dist");
type Table = Uint8Array | null | undefined;
type Page = import("pdfjs-dist").PDFPageProxy;

const PIXELS_PER_POINT = 96 / 72;
const PAGE_GAP = 16;
const LUMINOSITY_TO_ALPHA = [...Array(15).fill(0), 0.3, 0.59, 0.11, 0, 0];

export interface PdfOptions {
  /** Scene units to a point: 4/3 by default. */
  scale?: number;
  password?: string;
  /** Called after each page. */
  progress?(done: number, total: number): void;
}

let lastFilter = 0;

/** pdf.js's transfer functions and soft masks, which in a browser are SVG filters. */
class FilterFactory {
  readonly #ids: string[] = [];

  addFilter(maps?: Table[]): string {
    if (!maps) return "none";
    return this.#register({
      tables: maps.length === 1 ? [maps[0], maps[0], maps[0]] : maps.slice(0, 3),
    });
  }

  addAlphaFilter(map: Table): string {
    return this.#register({ tables: [null, null, null, map] });
  }

  addLuminosityFilter(map: Table): string {
    return this.#register({
      matrix: LUMINOSITY_TO_ALPHA,
      tables: map ? [null, null, null, map] : undefined,
    });
  }

  destroy(): void {
    for (const id of this.#ids.splice(0)) registerFilter(id);
  }

  #register(filter: ColorFilter): string {
    const id = `paintwire-pdf-${++lastFilter}`;
    this.#ids.push(id);
    registerFilter(id, filter);
    return `url(#${id})`;
  }
}

/** Options for pdf.js's `getDocument` that make it draw on canvases of `session`. */
export function pdfOptions(session: Session) {
  installGlobals(session);
  const folder = dirname(findPeer("pdfjs-dist/package.json", "PDF"));
  class CanvasFactory {
    create(width: number, height: number) {
      const canvas = session.createOffscreenCanvas(width, height);
      return { canvas, context: canvas.getContext("2d") };
    }

    reset({ canvas }: { canvas: Canvas }, width: number, height: number): void {
      Object.assign(canvas, { width, height });
    }

    destroy(entry: { canvas: Canvas }): void {
      this.reset(entry, 0, 0);
    }
  }
  return {
    CanvasFactory,
    FilterFactory,
    standardFontDataUrl: `${join(folder, "standard_fonts")}/`,
    cMapUrl: `${join(folder, "cmaps")}/`,
    wasmUrl: `${join(folder, "wasm")}/`,
    isEvalSupported: false,
  };
}

async function annotateLinks(
  page: Page,
  canvas: Canvas,
  [a, b, c, d, e, f]: number[],
): Promise<void> {
  const context = canvas.getContext("2d");
  context.setTransform(a, b, c, d, e, f);
  for (const { url, rect } of await page.getAnnotations()) {
    if (url)
      context.annotate(rect[0], rect[1], rect[2] - rect[0], rect[3] - rect[1], { link: url });
  }
}

/** Adds a layer that holds all pages, one under another. */
export async function drawPdf(
  session: Session,
  bytes: Uint8Array,
  { scale = PIXELS_PER_POINT, password, progress }: PdfOptions = {},
): Promise<LayerCanvas> {
  const options = pdfOptions(session);
  const pdfjs: PdfJs = await import(
    pathToFileURL(findPeer("pdfjs-dist/legacy/build/pdf.mjs", "PDF")).href
  );
  const task = pdfjs.getDocument({
    ...options,
    data: new Uint8Array(bytes),
    password,
    verbosity: 0,
  });
  try {
    const document = await task.promise;
    const pages = await Promise.all(
      Array.from({ length: document.numPages }, (_, at) => document.getPage(at + 1)),
    );
    const views = pages.map((page) => page.getViewport({ scale }));
    const width = views.reduce((widest, view) => Math.max(widest, Math.ceil(view.width)), 0);
    const height = views.reduce((sum, view) => sum + Math.ceil(view.height) + PAGE_GAP, -PAGE_GAP);
    const layer = session.createCanvas(width, height);
    let top = 0;
    for (const [at, viewport] of views.entries()) {
      const canvas = session.createOffscreenCanvas(
        Math.ceil(viewport.width),
        Math.ceil(viewport.height),
      );
      await pages[at].render({ canvasContext: canvas.getContext("2d") as never, viewport }).promise;
      await annotateLinks(pages[at], canvas, viewport.transform);
      pages[at].cleanup();
      layer.getContext("2d").drawImage(canvas, Math.floor((width - canvas.width) / 2), top);
      top += canvas.height + PAGE_GAP;
      progress?.(at + 1, pages.length);
    }
    return layer;
  } finally {
    await task.destroy();
  }
}
