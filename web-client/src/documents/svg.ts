// SVG, through canvg.
import { Canvas } from "../canvas/canvas.js";
import { loadImage } from "../canvas/image.js";
import { toPixels } from "../dom/css-values.js";
import type { LayerCanvas } from "../session/layer.js";
import { Session } from "../session/session.js";
import { type DocumentOptions, loadAsset } from "./assets.js";
import { requirePeer } from "./peers.js";

type Canvg = new (context: unknown, svg: Document, settings: object) => { render(): Promise<void> };

const DEFAULT_SIZE = [300, 150];
const FONT_PIXELS = 16;

/** A side that is not a length follows from the other and the viewBox. */
function sizeOf(root: Element): number[] {
  const [width, height] = ["width", "height"].map((name) => {
    const text = root.getAttribute(name)?.trim() || "auto";
    return Number(text) || toPixels(text, FONT_PIXELS);
  });
  const box = (root.getAttribute("viewBox") ?? "")
    .trim()
    .split(/[\s,]+/)
    .slice(2)
    .map(Number);
  const hasBox = box[0] > 0 && box[1] > 0;
  const natural = hasBox ? box : DEFAULT_SIZE;
  const scale = hasBox ? width / box[0] || height / box[1] || 1 : 1;
  return [width, height].map((side, at) => (side >= 0 ? side : natural[at] * scale));
}

async function render(text: string, canvas: Canvas, options: DocumentOptions): Promise<void> {
  const canvg = requirePeer<{ Canvg: Canvg }>("canvg", "SVG");
  const { DOMParser } = requirePeer<{ DOMParser: new (options: object) => globalThis.DOMParser }>(
    "@xmldom/xmldom",
    "SVG",
  );
  const parser = new DOMParser({ onError: () => {} });
  const document = parser.parseFromString(text.trimStart(), "image/svg+xml");
  const root = document.documentElement;
  if (root?.localName !== "svg") throw new TypeError("its root element is not <svg>");
  const [width, height] = sizeOf(root);
  canvas.width = Math.ceil(width);
  canvas.height = Math.ceil(height);
  if (!width || !height) return;
  root.setAttribute("width", `${width}`);
  root.setAttribute("height", `${height}`);

  // canvg would log a file that fails to load, and draw without it.
  let failure: unknown;
  const orNothing = <Value>(loading: Promise<Value>, nothing: Value) =>
    loading.catch((error) => {
      failure ??= error;
      return nothing;
    });
  const settings = {
    DOMParser,
    window: null,
    ignoreDimensions: true,
    createCanvas: (across: number, down: number) =>
      new Canvas(canvas.producer, across || 0, down || 0),
    createImage: (reference: string) =>
      orNothing<unknown>(loadAsset(reference, options).then(loadImage), null),
    fetch: async (reference: string) => {
      const bytes = await orNothing(
        loadAsset(reference, options),
        new TextEncoder().encode("<svg/>"),
      );
      return new Response(bytes as BodyInit);
    },
  };
  await new canvg.Canvg(canvas.getContext("2d"), document, settings).render();
  if (failure) throw failure;
}

/** Adds a layer of the drawing's own size. */
export async function drawSvg(
  session: Session,
  text: string,
  options: DocumentOptions = {},
): Promise<LayerCanvas> {
  const canvas = session.createCanvas();
  await render(text, canvas, options);
  return canvas;
}

/** Draws an SVG for an Image. That has no session, so masks and filters use the newest one. */
export async function svgCanvas(text: string): Promise<Canvas> {
  const canvas = new Canvas(Session.newest?.deref()?.producer);
  await render(text, canvas, {});
  return canvas;
}
