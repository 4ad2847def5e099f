// PDF, through pdf.js.
import type { LayerCanvas } from "../../session/layer.js";
import type { Session } from "../../session/session.js";
import { PdfFile, type PdfLimits } from "./file.js";
import { Navigation, placePages } from "./navigation.js";
import { Preview } from "./preview.js";

const PIXELS_PER_POINT = 96 / 72;

export interface PdfOptions extends PdfLimits {
  /** Scene units to a point: 4/3 by default. */
  scale?: number;
  password?: string;
  /** Commits now and then, so that viewers see the first pages while the rest are read. */
  preview?: boolean;
  /** Called after each page. */
  progress?(done: number, total: number): void;
}

async function drawPages(session: Session, file: PdfFile, options: PdfOptions) {
  const { scale = PIXELS_PER_POINT, password, progress } = options;
  const { document, pages: sources, labels } = await file.open(password);
  const { pages, width, height } = placePages(sources, scale, labels);
  const navigation = new Navigation(document, pages, session.producer.limits);
  const before = { pages: session.pages, outline: session.outline };
  Object.assign(session, { pages: pages.map(({ rect }) => rect), outline: [] });
  const hasViewers = options.preview && session.producer.hasServer;
  const preview = hasViewers ? new Preview(session, { width, height }) : undefined;
  const layer = session.createCanvas(width, height);
  try {
    for (const [at, page] of pages.entries()) {
      const canvas = await file.drawPage(page, navigation);
      layer.getContext("2d").drawImage(canvas, page.rect.x, page.rect.y);
      if (at < pages.length - 1) await preview?.update();
      // A long outline would hold up the first page.
      if (at === 0) session.outline = await file.watch("its outline", () => navigation.outline());
      progress?.(at + 1, pages.length);
    }
    await preview?.committed;
    return layer;
  } catch (error) {
    layer.remove();
    Object.assign(session, before);
    throw error;
  } finally {
    preview?.remove();
  }
}

/** Adds a layer that holds all pages, one under another, and sets the session's pages and outline. */
export async function drawPdf(
  session: Session,
  bytes: Uint8Array,
  options: PdfOptions = {},
): Promise<LayerCanvas> {
  const file = new PdfFile(session, bytes, options);
  try {
    const layer = await drawPages(session, file, options);
    await file.close();
    for (const warning of file.warnings) console.warn(`paintwire: ${warning}`);
    return layer;
  } catch (error) {
    await file.abandon();
    throw error;
  }
}
