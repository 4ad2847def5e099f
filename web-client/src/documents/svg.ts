// SVG, as Chromium paints it, on a canvas.
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Canvas } from "../canvas/canvas.js";
import { ImageBitmap } from "../canvas/image.js";
import type { BrowserOptions } from "../pages/chromium/options.js";
import { renderSvg } from "../pages/svg.js";
import { Snapshot } from "../paint/paint-image.js";
import type { SceneLayer } from "../producer/scene.js";
import type { LayerCanvas } from "../session/layer.js";
import type { Session } from "../session/session.js";
import { type DocumentOptions, loadAsset } from "./assets.js";

export interface SvgOptions extends DocumentOptions, BrowserOptions {}

function drawLayer(canvas: Canvas, { fields, records: [record] }: SceneLayer): void {
  const { width = 0, height = 0, translationX = 0, translationY = 0, scale = 1 } = fields;
  const { left = 0, top = 0, right = width, bottom = height } = fields.clip ?? {};
  const context = canvas.getContext("2d");
  const shown = [left, top, right - left, bottom - top] as const;
  context.save();
  context.transform(scale, 0, 0, scale, translationX, translationY);
  context.globalAlpha = fields.opacity ?? 1;
  context.drawImage(new ImageBitmap(new Snapshot(width, height, record)), ...shown, ...shown);
  context.restore();
}

async function render<Target extends Canvas>(
  text: string,
  options: SvgOptions,
  createCanvas: (width: number, height: number) => Target,
): Promise<Target> {
  const base = options.folder ? pathToFileURL(`${resolve(options.folder)}/`).pathname : "/";
  const load = (reference: string) => {
    const path = reference.startsWith("/") ? fileURLToPath(`file://${reference}`) : undefined;
    return loadAsset(path ? encodeURI(path) : reference, options);
  };
  const { width, height, scene } = await renderSvg({ text: text.trimStart(), base, load }, options);
  const canvas = createCanvas(width, height);
  for (const layer of scene?.layers ?? []) drawLayer(canvas, layer);
  return canvas;
}

/** Adds a layer of the drawing's own size. */
export function drawSvg(
  session: Session,
  text: string,
  options: SvgOptions = {},
): Promise<LayerCanvas> {
  return render(text, options, (width, height) => session.createCanvas(width, height));
}

/** Draws an SVG for an Image. */
export function svgCanvas(text: string, options: SvgOptions): Promise<Canvas> {
  return render(text, options, (width, height) => new Canvas(undefined, width, height));
}
