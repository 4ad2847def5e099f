// The parent compositor: places and blends a scene's quads as docs/reference/viewing.md says.

import { fixedPan, isOverlay } from "../../base/fixed-layer.js";
import { intersect, isEmpty, type Point, type Rect, type Size, xywh } from "../../base/geometry.js";
import { channelsOf, unpremultiply } from "../../base/pixels.js";
import { Axes_Zoom, type LayerLayout, Quad_Priority } from "../../generated/viewing_pb.js";
import { TILE_SIZE } from "../tiles/size.js";
import { anchoredOrigin } from "./anchor.js";
import type { DeviceView } from "./camera.js";
import { type Cell, cellKey, type Scene, type Tiling } from "./scene.js";

export type Context = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

/** A tiling shrunk more than this has too many cells in view to be worth drawing. */
const MIN_STRETCH = 1 / 16;
/** How much a tiling's zoom counts in the choice of a stand-in, beside its scale in one direction. */
const ZOOM_WEIGHT = 2;

/** The part of the window that one cell fills. All its edges are whole device pixels. */
interface DrawQuad {
  cell: Cell;
  /** The whole cell. */
  bounds: Rect;
  part: Rect;
  stretched: boolean;
}

function sceneRect({ width, height }: { width: number; height: number }, view: DeviceView): Rect {
  const right = Math.round(view.scale * width) - view.x;
  const bottom = Math.round(view.scaleY * height) - view.y;
  const window = { left: 0, top: 0, right: view.width, bottom: view.height };
  return intersect({ left: -view.x, top: -view.y, right, bottom }, window);
}

/** In device pixels per layer unit. */
function layerScale(layer: LayerLayout, view: DeviceView): Point {
  if (layer.anchor) return { x: view.pixelRatio * layer.scale, y: view.pixelRatio * layer.scale };
  return { x: view.scale * layer.scale, y: view.scaleY * layer.scale };
}

function clipAt(origin: Point, layer: LayerLayout, scale: Point): Rect {
  return {
    left: origin.x + Math.round(scale.x * layer.clipLeft),
    top: origin.y + Math.round(scale.y * layer.clipTop),
    right: origin.x + Math.round(scale.x * layer.clipRight),
    bottom: origin.y + Math.round(scale.y * layer.clipBottom),
  };
}

function layerOrigin(layer: LayerLayout, scene: Size, view: DeviceView): Point {
  if (layer.anchor) return anchoredOrigin(layer, view);
  const x = Math.round(view.scale * layer.translationX);
  const y = Math.round(view.scaleY * layer.translationY);
  if (!layer.fixed) return { x: x - view.x, y: y - view.y };
  // Like the server, this takes the window without the margin around a small scene.
  const margin = { x: Math.min(view.x, 0), y: Math.min(view.y, 0) };
  const window = { ...view, width: view.width + margin.x, height: view.height + margin.y };
  const width = layer.scale * (layer.clipRight - layer.clipLeft);
  const height = layer.scale * (layer.clipBottom - layer.clipTop);
  const pan = isOverlay({ width, height }, scene)
    ? margin
    : fixedPan(clipAt({ x, y }, layer, layerScale(layer, view)), window);
  return { x: x - pan.x, y: y - pan.y };
}

/** How far a layer is from where it would be if it panned with the scene, in device pixels. */
export function layerShift({ layout }: Scene, layerId: number, view: DeviceView): Point {
  const layer = layout?.layers.find(({ id }) => id === layerId);
  if (!layout || !layer) return { x: 0, y: 0 };
  const placed = layerOrigin(layer, layout, view);
  const panned = layerOrigin({ ...layer, fixed: false }, layout, view);
  return { x: placed.x - panned.x, y: placed.y - panned.y };
}

/** Covers `area` from the first tiling, and whatever that lacks from the rest. */
function* cover(area: Rect, origin: Point, scale: Point, tilings: Tiling[]): Generator<DrawQuad> {
  const [tiling, ...rest] = tilings;
  if (!tiling || isEmpty(area)) return;
  const step = {
    x: TILE_SIZE * (scale.x / tiling.scale),
    y: TILE_SIZE * (scale.y / tiling.scaleY),
  };
  const stretched = tiling.scale !== scale.x || tiling.scaleY !== scale.y;
  // Neighbours round their shared edge alike, so there is no seam at any scale.
  const x = (column: number) => origin.x + Math.round(column * step.x);
  const y = (row: number) => origin.y + Math.round(row * step.y);
  const firstColumn = Math.floor((area.left - origin.x) / step.x);
  for (let row = Math.floor((area.top - origin.y) / step.y); y(row) < area.bottom; row++) {
    for (let column = firstColumn; x(column) < area.right; column++) {
      const bounds = { left: x(column), top: y(row), right: x(column + 1), bottom: y(row + 1) };
      const part = intersect(bounds, area);
      if (isEmpty(part)) continue;
      const cell = tiling.cells.get(cellKey(column, row));
      if (cell) yield { cell, bounds, part, stretched };
      else yield* cover(part, origin, scale, rest);
    }
  }
}

/** The zoom that draws' ranges go by. */
function zoomOf({ scale, scaleY, pixelRatio }: DeviceView, axes?: Axes_Zoom): number {
  const counted =
    axes === Axes_Zoom.X ? scale : axes === Axes_Zoom.Y ? scaleY : Math.max(scale, scaleY);
  return Math.fround(counted / pixelRatio);
}

function layerQuads(scene: Scene, layer: LayerLayout, view: DeviceView, sceneArea: Rect) {
  const { x, y, width, height } = view.anchorWindow;
  const area = layer.anchor ? { left: x, top: y, right: x + width, bottom: y + height } : sceneArea;
  const scale = layerScale(layer, view);
  const origin = layerOrigin(layer, scene.layout ?? view, view);
  const clip = clipAt(origin, layer, scale);
  const zoom = zoomOf(view, scene.layout?.axes?.zoom);
  const gap = (a: number, b: number) => Math.abs(Math.log(a / b));
  // Where the drawing follows the zoom, a coarse tile of this zoom is better than one of another.
  const distance = (tiling: Tiling) =>
    gap(tiling.scale, scale.x) +
    gap(tiling.scaleY, scale.y) +
    (layer.followsZoom ? ZOOM_WEIGHT * gap(tiling.zoom, zoom) : 0);
  const tilings = scene
    .tilingsOf(layer.id)
    .filter((tiling) => Math.min(scale.x / tiling.scale, scale.y / tiling.scaleY) >= MIN_STRETCH)
    .sort((a, b) => distance(a) - distance(b));
  return cover(intersect(clip, area), origin, scale, tilings);
}

function fill(context: Context, premultiplied: number, rect: Rect): void {
  if (premultiplied === 0) return;
  const [red, green, blue, alpha] = channelsOf(unpremultiply(premultiplied));
  context.fillStyle = `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
  context.fillRect(...xywh(rect));
}

function drawQuad(context: Context, { cell, bounds, part }: DrawQuad): void {
  const { bitmap, quad } = cell;
  if (!bitmap) {
    fill(context, quad.color, part);
    return;
  }
  const across = TILE_SIZE / (bounds.right - bounds.left);
  const down = TILE_SIZE / (bounds.bottom - bounds.top);
  const source = {
    left: (part.left - bounds.left) * across,
    top: (part.top - bounds.top) * down,
    right: Math.min((part.right - bounds.left) * across, bitmap.width),
    bottom: Math.min((part.bottom - bounds.top) * down, bitmap.height),
  };
  if (!isEmpty(source)) context.drawImage(bitmap, ...xywh(source), ...xywh(part));
}

/** Draws the scene over `paper`, one unit of the context to a device pixel of the view. */
export function drawScene(context: Context, scene: Scene, view: DeviceView, paper: string): void {
  const { layout } = scene;
  const area = layout && sceneRect(layout, view);
  if (!layout || !area) return;
  context.save();
  const hostAlpha = context.globalAlpha;
  context.fillStyle = paper;
  if (!isEmpty(area)) {
    context.fillRect(...xywh(area));
    fill(context, layout.background, area);
  }
  for (const layer of scene.shownLayers) {
    context.globalAlpha = (hostAlpha * layer.alpha) / 255;
    for (const placed of layerQuads(scene, layer, view, area)) drawQuad(context, placed);
  }
  context.restore();
}

/** The colours of tile borders, by the priority that a quad was sent with. */
export const BORDER_COLORS = {
  now: "#16a34a",
  soon: "#d97706",
  eventually: "#2563eb",
  stretched: "#dc2626",
};

function borderColor({ cell: { quad }, stretched }: DrawQuad): string {
  if (stretched || quad.provisional) return BORDER_COLORS.stretched;
  if (quad.priority === Quad_Priority.NOW) return BORDER_COLORS.now;
  return quad.priority === Quad_Priority.SOON ? BORDER_COLORS.soon : BORDER_COLORS.eventually;
}

/** Outlines each quad in view: solid for a tile, and dashed for a colour. */
export function drawBorders(context: Context, scene: Scene, view: DeviceView): void {
  const { layout } = scene;
  if (!layout) return;
  context.save();
  context.lineWidth = 1;
  for (const layer of scene.shownLayers) {
    for (const placed of layerQuads(scene, layer, view, sceneRect(layout, view))) {
      const [x, y, width, height] = xywh(placed.part);
      context.strokeStyle = borderColor(placed);
      context.setLineDash(placed.cell.bitmap ? [] : [3, 5]);
      context.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
    }
  }
  context.restore();
}
