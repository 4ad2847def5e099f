// PDF, through pdf.js.
import { pathToFileURL } from "node:url";
import type { PageViewport, PDFDocumentProxy, PDFPageProxy } from "pdfjs-dist";
import type { Canvas } from "../../canvas/canvas.js";
import type { LayerCanvas } from "../../session/layer.js";
import type { Session } from "../../session/session.js";
import { findPeer } from "../peers.js";
import { type Annotation, drawAnnotations, requestAppearances } from "./annotations.js";
import { MissingText } from "./missing-text.js";
import { canvasFactory, pdfOptions } from "./options.js";
import { supplyOutlines } from "./outlines.js";

type PdfJs = typeof import("pdfjs-dist");

const PIXELS_PER_POINT = 96 / 72;
const PAGE_GAP = 16;

export interface PdfOptions {
  /** Scene units to a point: 4/3 by default. */
  scale?: number;
  password?: string;
  /** Called after each page. */
  progress?(done: number, total: number): void;
}

async function drawPage(
  pdfjs: PdfJs,
  document: PDFDocumentProxy,
  page: PDFPageProxy,
  viewport: PageViewport,
  canvas: Canvas,
): Promise<void> {
  const context = canvas.getContext("2d");
  const annotations: Annotation[] = await page.getAnnotations();
  requestAppearances(document, annotations);
  const annotationMode = pdfjs.AnnotationMode.ENABLE_STORAGE;
  const canvasContext = context as never;
  await page.render({ canvas: null, canvasContext, viewport, annotationMode }).promise;
  const [a, b, c, d, e, f] = viewport.transform;
  context.setTransform(a, b, c, d, e, f);
  drawAnnotations(context, annotations);
  page.cleanup();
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
  const missing = new MissingText();
  const createCanvas = (width: number, height: number) =>
    Object.assign(session.createOffscreenCanvas(width, height), { onMissingText: missing.add });
  // Release 4 takes outlines in another form, so it keeps its own standard fonts, which have them.
  const useSystemFonts = Number.parseInt(pdfjs.version, 10) >= 5;
  const task = pdfjs.getDocument({
    ...options,
    CanvasFactory: canvasFactory(createCanvas),
    useSystemFonts,
    data: new Uint8Array(bytes),
    password,
    verbosity: 0,
  });
  try {
    const document = await task.promise;
    const pages = await Promise.all(
      Array.from({ length: document.numPages }, (_, at) => document.getPage(at + 1)),
    );
    if (useSystemFonts && pages.length > 0) supplyOutlines(pages[0]);
    const views = pages.map((page) => page.getViewport({ scale }));
    const width = views.reduce((widest, view) => Math.max(widest, Math.ceil(view.width)), 0);
    const height = views.reduce((sum, view) => sum + Math.ceil(view.height) + PAGE_GAP, -PAGE_GAP);
    const layer = session.createCanvas(width, height);
    let top = 0;
    for (const [at, viewport] of views.entries()) {
      const canvas = createCanvas(Math.ceil(viewport.width), Math.ceil(viewport.height));
      await drawPage(pdfjs, document, pages[at], viewport, canvas);
      layer.getContext("2d").drawImage(canvas, Math.floor((width - canvas.width) / 2), top);
      top += canvas.height + PAGE_GAP;
      progress?.(at + 1, pages.length);
    }
    if (missing.message) console.warn(`paintwire: ${missing.message}`);
    return layer;
  } finally {
    await task.destroy();
  }
}
