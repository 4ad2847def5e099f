import { isEmpty, type Point, type Rect, type Size } from "../../base/geometry.js";
import { clamp } from "../../base/math.js";
import type { Axes } from "../../generated/viewing_pb.js";
import { FramedAxes } from "../plot/framed-axes.js";
import { type Domain, Plot, type PlotWindow, type ShownAxes } from "../plot/plot.js";

/** Where a viewer looks. */
export interface View {
  /** The scene point at the window's top left. */
  x: number;
  y: number;
  /** CSS pixels per scene unit. */
  zoom: number;
  /** The same in y. Only a plot has it, and `zoom` is then that in x. */
  zoomY?: number;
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
/** How far a view may be from the origin, which is all that the server accepts. */
const MAX_DEVICE_PIXELS = 2 ** 38;
const DOCUMENT_ASPECT = 1.25;
/** Gestures end on one of a fixed series of zooms, so that viewers share tiles. */
const ZOOM_STEPS_TO_DOUBLE = 8;

export function snapZoom(zoom: number): number {
  return 2 ** (Math.round(Math.log2(zoom) * ZOOM_STEPS_TO_DOUBLE) / ZOOM_STEPS_TO_DOUBLE);
}

export function withZoomY<Zooms extends Pick<View, "zoom" | "zoomY">>(
  view: Zooms,
): Zooms & { zoomY: number } {
  return { ...view, zoomY: view.zoomY ?? view.zoom };
}

/** The window onto a scene, and the rules that keep the scene in it. */
export class Camera {
  /** In device pixels per scene unit. */
  maxScale = Infinity;
  scene?: Size;
  /** Whether any layer does. */
  followsZoom = false;
  pageCount = 0;
  /** The CSS pixels that controls cover along each edge. */
  covered: Rect = { left: 0, top: 0, right: 0, bottom: 0 };
  #plot?: Plot;
  /** In its place, for a scene that draws axes of its own. */
  #framedAxes?: FramedAxes;
  /** While the scene is a plot, this takes the place of `#wanted`. */
  #domain?: Domain;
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

  /** What controls and axes cover along each edge. The scene can be scrolled clear of them. */
  get insets(): Rect {
    const { left, top, right, bottom } = this.covered;
    const axes = this.#plot?.margins(this.#pixelRatio) ?? { left: 0, bottom: 0 };
    return { left: Math.max(left, axes.left), top, right, bottom: Math.max(bottom, axes.bottom) };
  }

  /** The rest of the window, in CSS pixels. */
  get area(): Rect {
    const { left, top, right, bottom } = this.insets;
    return { left, top, right: this.size.width - right, bottom: this.size.height - bottom };
  }

  /** Set if the scene has axes, and the window has room for them. */
  get plot(): Plot | undefined {
    return this.#plot && !isEmpty(this.area) ? this.#plot : undefined;
  }

  /** The part of a plot that shows, without the directions in which that is all of it. */
  get domain(): Domain | undefined {
    return this.plot?.domainOf(this.plot.shownBy(withZoomY(this.view), this.area));
  }

  /** The parts of a plot's axes that show. They follow the tiles, which lie on whole pixels. */
  get shownAxes(): ShownAxes | undefined {
    const { x, y, scale, scaleY, pixelRatio } = this.device;
    const view = {
      x: x / scale,
      y: y / scaleY,
      zoom: scale / pixelRatio,
      zoomY: scaleY / pixelRatio,
    };
    if (this.#framedAxes) return this.#framedAxes.show(view, this.size, this.overflow, pixelRatio);
    return this.plot?.show(this.plot.shownBy(view, this.area), this.area);
  }

  /** From CSS pixels in the window to the values of the scene's axes. */
  toValues(point: Point): Point | undefined {
    return (this.#framedAxes ?? this.plot)?.toValues(this.toScene(point));
  }

  /** Whether the view is known. A fit is not until the scene's size has arrived. */
  get hasView(): boolean {
    return this.scene !== undefined || typeof this.#wanted !== "string";
  }

  /** The fit that is in force, if any. */
  get fit(): Fit | undefined {
    if (this.#plot && this.#domain) return this.#domain.x || this.#domain.y ? undefined : "auto";
    return typeof this.#wanted === "string" ? this.#wanted : undefined;
  }

  /** A tall scene, or one of several pages, is read from the top down. Another is looked at whole. */
  get isDocument(): boolean {
    const { width = 0, height = 0 } = this.scene ?? {};
    return !this.#plot && (this.pageCount > 1 || height > DOCUMENT_ASPECT * width);
  }

  /** A document, or a single page of any shape. */
  get isForReading(): boolean {
    return this.isDocument || (this.pageCount > 0 && !this.#plot);
  }

  /** The fit that sets the zoom by the width, if one does. Scrolling does not end it. */
  get widthFit(): Fit | undefined {
    return this.#zoomFit && this.#isByWidth(this.#zoomFit) ? this.#zoomFit : undefined;
  }

  get view(): View {
    const [wanted, fit] = [this.#wanted, this.widthFit];
    if (this.plot && this.#domain)
      return this.constrain(this.plot.viewOf(this.#domain, this.#plotWindow));
    if (typeof wanted === "string") return this.constrain(this.fitted(wanted));
    return this.constrain(fit ? { ...wanted, zoom: this.fitted(fit).zoom } : wanted);
  }

  get device(): DeviceView {
    const { x, y, zoom, zoomY } = withZoomY(this.view);
    // The product can round to just over the limit.
    const [scale, scaleY] = [zoom, zoomY].map((along) =>
      Math.min(along * this.#pixelRatio, this.maxScale, MAX_SCALE),
    );
    const corner = { x: Math.round(x * scale), y: Math.round(y * scaleY) };
    return {
      ...corner,
      scale,
      scaleY,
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
    if (!this.fit) this.#domain ??= this.domain;
    this.#window = window;
    this.#pixelRatio = pixelRatio;
  }

  /** Keeps the same point in the middle, except that a view at the top or the left stays there. */
  resizeAboutCenter(window: Size, pixelRatio: number): void {
    const [before, { x, y, zoom }] = [this.size, this.view];
    this.resize(window, pixelRatio);
    const after = this.size;
    const hasNoArea = before.width * before.height * after.width * after.height === 0;
    if (this.fit || this.widthFit || hasNoArea || this.#plot) return;
    const shifted = (start: number, axis: keyof Size) =>
      start === 0 ? 0 : start + (before[axis] - after[axis]) / 2 / zoom;
    this.#wanted = { x: shifted(x, "width"), y: shifted(y, "height"), zoom };
  }

  /** A plot goes on showing the same values, wherever the new axes put them. */
  setScene(size: Size, axes?: Axes): void {
    this.#framedAxes = axes?.frame && new FramedAxes(axes, axes.frame);
    const isPlot = axes && !axes.frame && size.width * size.height > 0;
    const plot = isPlot ? new Plot(axes, size) : undefined;
    if (plot && this.plot && !this.fit && !plot.hasSamePlaces(this.plot))
      this.#domain = plot.follow(this.#domain ?? this.domain ?? {}, this.plot);
    this.scene = size;
    this.#plot = plot;
  }

  setDomain(domain: Domain): void {
    this.#domain = domain;
  }

  setView(wanted: View | Fit): void {
    this.#domain = undefined;
    if (typeof wanted === "string") this.#zoomFit = wanted;
    else if (!this.widthFit || wanted.zoom !== this.view.zoom) this.#zoomFit = undefined;
    this.#wanted = wanted;
  }

  fitted(fit: Fit): View {
    if (this.plot) return this.plot.viewOf({}, this.#plotWindow);
    const scene = this.scene;
    const { left, top, right, bottom } = this.insets;
    const [width, height] = [this.size.width - left - right, this.size.height - top - bottom];
    if (!scene?.width || !scene.height || width <= 0 || height <= 0) return { x: 0, y: 0, zoom: 1 };
    const byWidth = this.#isByWidth(fit);
    const zoom = Math.min(width / scene.width, byWidth ? Infinity : height / scene.height);
    return { x: 0, y: 0, zoom: fit === "auto" ? Math.min(zoom, 1) : zoom };
  }

  constrainZoom(zoom: number): number {
    if (this.plot) return this.plot.constrainZooms(zoom, zoom, this.#plotWindow).zoom;
    if (!this.scene) return clamp(zoom, 1 / MAX_ZOOM, MAX_ZOOM);
    const min = Math.min(this.fitted("window").zoom / 2, 0.25);
    const max = this.#maxZoom(Math.max(this.scene.width, this.scene.height));
    return clamp(zoom, Math.min(min, max), max);
  }

  /** The nearest view that keeps the scene in the window. */
  constrain(view: View): View {
    const zooms = this.plot?.constrainZooms(
      view.zoom,
      view.zoomY ?? view.zoom,
      this.#plotWindow,
    ) ?? { zoom: this.constrainZoom(view.zoom) };
    const along = (position: number, axis: keyof Size, before: number, after: number) => {
      const zoom = withZoomY(zooms)[axis === "width" ? "zoom" : "zoomY"];
      const extent = this.scene?.[axis] ?? MAX_DEVICE_PIXELS / (zoom * this.#pixelRatio);
      const [min, max] = [0 - before / zoom, extent - (this.size[axis] - after) / zoom];
      if (max >= min) return clamp(position, min, max);
      return this.centered ? (min + max) / 2 : min;
    };
    const { left, top, right, bottom } = this.insets;
    return {
      x: along(view.x, "width", left, right),
      y: along(view.y, "height", top, bottom),
      ...zooms,
    };
  }

  /** How many CSS pixels of the scene lie beyond each edge of the window, or under its inset. */
  get overflow(): Rect {
    const { x, y, zoom, zoomY } = withZoomY(this.view);
    const { width = 0, height = 0 } = this.scene ?? {};
    return {
      left: x * zoom + this.insets.left,
      top: y * zoomY + this.insets.top,
      right: (width - x) * zoom - this.size.width + this.insets.right,
      bottom: (height - y) * zoomY - this.size.height + this.insets.bottom,
    };
  }

  /** From CSS pixels in the window to scene units. */
  toScene(point: Point): Point {
    const { x, y, zoom, zoomY } = withZoomY(this.view);
    return { x: x + point.x / zoom, y: y + point.y / zoomY };
  }

  /** From scene units to CSS pixels in the window. */
  toWindow(point: Point): Point {
    const { x, y, zoom, zoomY } = withZoomY(this.view);
    return { x: (point.x - x) * zoom, y: (point.y - y) * zoomY };
  }

  /**
   * The view at `zoom` that has the scene point `target` at the window's `anchor`. A plot is zoomed
   * in y by as much as this changes the zoom of `from`.
   */
  anchored(target: Point, anchor: Point, zoom: number, from = this.view): View {
    const zooms = this.plot?.scaleZooms(
      withZoomY(from),
      zoom / from.zoom,
      anchor,
      this.#plotWindow,
    ) ?? { zoom: this.constrainZoom(zoom) };
    const allowed = withZoomY(zooms);
    return {
      x: target.x - anchor.x / allowed.zoom,
      y: target.y - anchor.y / allowed.zoomY,
      ...zooms,
    };
  }

  /** The view that fills the area with what is now in `box`, which is in CSS pixels. */
  enlarged(box: Rect): View {
    const middle = ({ left, top, right, bottom }: Rect) => ({
      x: (left + right) / 2,
      y: (top + bottom) / 2,
    });
    const { area } = this;
    const { zoom, zoomY } = withZoomY(this.view);
    const across = zoom * ((area.right - area.left) / (box.right - box.left));
    const down = zoomY * ((area.bottom - area.top) / (box.bottom - box.top));
    const wanted = { x: 0, y: 0, zoom: this.plot ? across : Math.min(across, down), zoomY: down };
    return this.anchored(this.toScene(middle(box)), middle(area), wanted.zoom, wanted);
  }

  /** For a scene that is `extent` units long. */
  #maxZoom(extent: number): number {
    const useful = this.followsZoom || this.#plot ? MAX_SCALE : MAX_ZOOM * this.#pixelRatio;
    return Math.min(useful, this.maxScale, MAX_DEVICE_PIXELS / extent) / this.#pixelRatio;
  }

  get #plotWindow(): PlotWindow {
    const { width = 0, height = 0 } = this.scene ?? {};
    return { area: this.area, maxZoom: { x: this.#maxZoom(width), y: this.#maxZoom(height) } };
  }

  #isByWidth(fit: Fit): boolean {
    return (fit === "width" && !this.#plot) || (fit === "auto" && this.isDocument);
  }
}
