import type { Point, Rect, Size } from "../../base/geometry.js";
import { clamp } from "../../base/math.js";

/** Where a viewer looks. */
export interface View {
  /** The scene point at the window's top left. */
  x: number;
  y: number;
  /** CSS pixels per scene unit. */
  zoom: number;
}

/**
 * `window` shows the whole scene and `width` its whole width. `auto` takes a tall scene for a
 * document and shows its top, shows any other whole, and never enlarges.
 */
export type Fit = "auto" | "window" | "width";

/** A window onto the scene drawn at `scale`, in whole device pixels. */
export interface DeviceView extends Point, Size {
  scale: number;
  scaleY: number;
  pixelRatio: number;
  /** The part of the window that anchored layers are placed in. */
  anchorWindow: Point & Size;
}

/** Beyond this, only a scene that follows the zoom has more to show. */
const MAX_ZOOM = 65536;
const MAX_SCALE = 1e12;
/** How far a view may be from the origin, which is just within what the server accepts. */
const MAX_DEVICE_PIXELS = 2 ** 38 - 2 ** 18;
const DOCUMENT_ASPECT = 1.25;
/** Gestures end on one of a fixed series of zooms, so that viewers share tiles. */
const ZOOM_STEPS_TO_DOUBLE = 8;

export function snapZoom(zoom: number): number {
  return 2 ** (Math.round(Math.log2(zoom) * ZOOM_STEPS_TO_DOUBLE) / ZOOM_STEPS_TO_DOUBLE);
}

/** The window onto a scene, and the rules that keep the scene in it. */
export class Camera {
  /** In device pixels per scene unit. */
  maxScale = Infinity;
  scene?: Size;
  /** Whether any layer does. */
  followsZoom = false;
  pageCount = 0;
  /** The CSS pixels that controls cover along each edge. The scene can be scrolled clear of them. */
  insets: Rect = { left: 0, top: 0, right: 0, bottom: 0 };
  /** The CSS pixels at the bottom that anchored layers leave to the toolbar. */
  anchorFloor = 0;
  /** In device pixels. */
  #window: Size = { width: 0, height: 0 };
  #pixelRatio = 1;
  /** A fit stays in force, through changes of size, until a view replaces it. */
  #wanted: View | Fit;
  /** The last fit, until the zoom is changed. */
  #zoomFit?: Fit;

  /** A scene smaller than the window is in its middle if `centered`, or else at its top left. */
  constructor(
    start: View | Fit,
    private readonly centered: boolean,
  ) {
    this.#wanted = start;
    this.#zoomFit = this.fit;
  }

  /** The window, in CSS pixels. */
  get size(): Size {
    const { width, height } = this.#window;
    return { width: width / this.#pixelRatio, height: height / this.#pixelRatio };
  }

  /** Whether the view is known. A fit is not until the scene's size has arrived. */
  get hasView(): boolean {
    return this.scene !== undefined || typeof this.#wanted !== "string";
  }

  /** The fit that is in force, if any. */
  get fit(): Fit | undefined {
    return typeof this.#wanted === "string" ? this.#wanted : undefined;
  }

  /** A tall scene, or one of several pages, is read from the top down. Another is looked at whole. */
  get isDocument(): boolean {
    const { width = 0, height = 0 } = this.scene ?? {};
    return this.pageCount > 1 || height > DOCUMENT_ASPECT * width;
  }

  /** The fit that sets the zoom by the width, if one does. Scrolling does not end it. */
  get widthFit(): Fit | undefined {
    return this.#zoomFit && this.#isByWidth(this.#zoomFit) ? this.#zoomFit : undefined;
  }

  get view(): View {
    const [wanted, fit] = [this.#wanted, this.widthFit];
    if (typeof wanted === "string") return this.constrain(this.fitted(wanted));
    return this.constrain(fit ? { ...wanted, zoom: this.fitted(fit).zoom } : wanted);
  }

  get device(): DeviceView {
    const { x, y, zoom } = this.view;
    // The product can round to just over the limit.
    const scale = Math.min(zoom * this.#pixelRatio, this.maxScale, MAX_SCALE);
    const corner = { x: Math.round(x * scale), y: Math.round(y * scale) };
    return {
      ...corner,
      scale,
      scaleY: scale,
      pixelRatio: this.#pixelRatio,
      ...this.#window,
      anchorWindow: this.#anchorWindow,
    };
  }

  get #anchorWindow(): Point & Size {
    const { left, top, right, bottom } = this.insets;
    const edges = [left, top, right, Math.max(bottom, this.anchorFloor)];
    const [x, y, afterX, afterY] = edges.map((edge) => Math.round(edge * this.#pixelRatio));
    const width = Math.max(this.#window.width - x - afterX, 0);
    return { x, y, width, height: Math.max(this.#window.height - y - afterY, 0) };
  }

  resize(window: Size, pixelRatio: number): void {
    this.#window = window;
    this.#pixelRatio = pixelRatio;
  }

  /** Keeps the same point in the middle, except that a view at the top or the left stays there. */
  resizeAboutCenter(window: Size, pixelRatio: number): void {
    const [before, { x, y, zoom }] = [this.size, this.view];
    this.resize(window, pixelRatio);
    const after = this.size;
    const isEmpty = before.width * before.height * after.width * after.height === 0;
    if (this.fit || this.widthFit || isEmpty) return;
    const shifted = (start: number, axis: keyof Size) =>
      start === 0 ? 0 : start + (before[axis] - after[axis]) / 2 / zoom;
    this.#wanted = { x: shifted(x, "width"), y: shifted(y, "height"), zoom };
  }

  setView(wanted: View | Fit): void {
    if (typeof wanted === "string") this.#zoomFit = wanted;
    else if (!this.widthFit || wanted.zoom !== this.view.zoom) this.#zoomFit = undefined;
    this.#wanted = wanted;
  }

  fitted(fit: Fit): View {
    const scene = this.scene;
    const { left, top, right, bottom } = this.insets;
    const [width, height] = [this.size.width - left - right, this.size.height - top - bottom];
    if (!scene?.width || !scene.height || width <= 0 || height <= 0) return { x: 0, y: 0, zoom: 1 };
    const byWidth = this.#isByWidth(fit);
    const zoom = Math.min(width / scene.width, byWidth ? Infinity : height / scene.height);
    return { x: 0, y: 0, zoom: fit === "auto" ? Math.min(zoom, 1) : zoom };
  }

  constrainZoom(zoom: number): number {
    if (!this.scene) return clamp(zoom, 1 / MAX_ZOOM, MAX_ZOOM);
    const extent = Math.max(this.scene.width, this.scene.height) * this.#pixelRatio;
    const min = Math.min(this.fitted("window").zoom / 2, 0.25);
    const useful = this.followsZoom ? MAX_SCALE / this.#pixelRatio : MAX_ZOOM;
    const max = Math.min(useful, this.maxScale / this.#pixelRatio, MAX_DEVICE_PIXELS / extent);
    return clamp(zoom, Math.min(min, max), max);
  }

  /** The nearest view that keeps the scene in the window. */
  constrain(view: View): View {
    const zoom = this.constrainZoom(view.zoom);
    const along = (position: number, axis: keyof Size, before: number, after: number) => {
      const extent = this.scene?.[axis] ?? MAX_DEVICE_PIXELS / (zoom * this.#pixelRatio);
      const [min, max] = [0 - before / zoom, extent - (this.size[axis] - after) / zoom];
      if (max >= min) return clamp(position, min, max);
      return this.centered ? (min + max) / 2 : min;
    };
    const { left, top, right, bottom } = this.insets;
    return {
      x: along(view.x, "width", left, right),
      y: along(view.y, "height", top, bottom),
      zoom,
    };
  }

  /** How many CSS pixels of the scene lie beyond each edge of the window, or under its inset. */
  get overflow(): Rect {
    const { x, y, zoom } = this.view;
    const { width = 0, height = 0 } = this.scene ?? {};
    return {
      left: x * zoom + this.insets.left,
      top: y * zoom + this.insets.top,
      right: (width - x) * zoom - this.size.width + this.insets.right,
      bottom: (height - y) * zoom - this.size.height + this.insets.bottom,
    };
  }

  /** From CSS pixels in the window to scene units. */
  toScene(point: Point): Point {
    const { x, y, zoom } = this.view;
    return { x: x + point.x / zoom, y: y + point.y / zoom };
  }

  /** From scene units to CSS pixels in the window. */
  toWindow(point: Point): Point {
    const { x, y, zoom } = this.view;
    return { x: (point.x - x) * zoom, y: (point.y - y) * zoom };
  }

  /** The view at `zoom` that has the scene point `target` at the window's `anchor`. */
  anchored(target: Point, anchor: Point, zoom: number): View {
    const allowed = this.constrainZoom(zoom);
    return { x: target.x - anchor.x / allowed, y: target.y - anchor.y / allowed, zoom: allowed };
  }

  #isByWidth(fit: Fit): boolean {
    return fit === "width" || (fit === "auto" && this.isDocument);
  }
}
