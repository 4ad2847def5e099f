import type { Point, Rect, Size } from "../../base/geometry.js";
import { clamp } from "../../base/math.js";
import { type Axes, Axes_Zoom, Axis_Type } from "../../generated/viewing_pb.js";
import { type Axis, fractionOf, marginOf, valueAt } from "./axes-module.js";

export type Direction = "x" | "y";

/** A part of a plot, in the values of its axes. A direction that is left out shows whole. */
export type Domain = Partial<Record<Direction, [number, number]>>;

/** The parts of the axes that show. Rects are in CSS pixels of the window. */
export interface ShownAxes extends Partial<Record<Direction, Axis>> {
  /** What they span. */
  area: Rect;
  /** Where the pointer has values. */
  frame: Rect;
  /** Whether the viewer draws each, in its margin beside the area. */
  drawn: Record<Direction, boolean>;
}

/** The axis that a viewport was made for, and the length of the scene along it. */
interface AxisBasis {
  start: number;
  end: number;
  length: number;
}

interface PlotView extends Point {
  zoom: number;
  zoomY: number;
}

/** Where a plot is shown: `area` is the window within the axes, in CSS pixels. */
export interface PlotWindow {
  area: Rect;
  maxZoom: Point;
}

/** A view this close to an end of the scene, in CSS pixels, is at that end. */
const END_SLACK = 0.01;

/** A scene with axes, which is stretched over the window and zoomed in each direction apart. */
export class Plot {
  #margins?: { pixelRatio: number; left: number; bottom: number };

  constructor(
    readonly axes: Axes,
    readonly size: Size,
  ) {}

  /** One that the scene does not declare is in scene units. */
  axis(direction: Direction): Axis {
    const [start, end] = direction === "x" ? [0, this.size.width] : [this.size.height, 0];
    return this.axes[direction] ?? { type: Axis_Type.LINEAR, start, end, label: "" };
  }

  zooms(direction: Direction): boolean {
    return this.axes.zoom !== (direction === "x" ? Axes_Zoom.Y : Axes_Zoom.X);
  }

  /** Whether each value lies at the same scene point in both. */
  hasSamePlaces(other: Plot): boolean {
    const places = (plot: Plot) =>
      [plot.axis("x"), plot.axis("y")].flatMap(({ type, start, end }) => [type, start, end]);
    return (
      JSON.stringify([places(this), this.size]) === JSON.stringify([places(other), other.size])
    );
  }

  /** The CSS pixels that the axes take from the window. */
  margins(pixelRatio: number): { left: number; bottom: number } {
    if (this.#margins?.pixelRatio !== pixelRatio) {
      const margin = (direction: Direction) =>
        marginOf(this.axes[direction], direction, pixelRatio) / pixelRatio;
      this.#margins = { pixelRatio, left: margin("y"), bottom: margin("x") };
    }
    return this.#margins;
  }

  /** From scene units to the values of the axes. */
  toValues({ x, y }: Point): Point {
    return {
      x: valueAt(this.axis("x"), x / this.size.width),
      y: valueAt(this.axis("y"), 1 - y / this.size.height),
    };
  }

  /** The axes from the bottom left of a rect of the scene to its top right. */
  #axesOver({ left, top, right, bottom }: Rect): Record<Direction, Axis> {
    const start = this.toValues({ x: left, y: bottom });
    const end = this.toValues({ x: right, y: top });
    return {
      x: { ...this.axis("x"), start: start.x, end: end.x },
      y: { ...this.axis("y"), start: start.y, end: end.y },
    };
  }

  /** Those of the axes that the scene declares, over `rect` of it, which shows in `area`. */
  show(rect: Rect, area: Rect): ShownAxes {
    const { x, y } = this.#axesOver(rect);
    const drawn = { x: true, y: true };
    return { x: this.axes.x && x, y: this.axes.y && y, area, frame: area, drawn };
  }

  /** The part of the scene within the axes. Its edges are exact where they are the scene's. */
  shownBy({ x, y, zoom, zoomY }: PlotView, area: Rect): Rect {
    const snap = (at: number, extent: number, pixelsPerUnit: number) =>
      [0, extent].find((end) => Math.abs(at - end) * pixelsPerUnit < END_SLACK) ?? at;
    const across = (edge: number) => snap(x + edge / zoom, this.size.width, zoom);
    const down = (edge: number) => snap(y + edge / zoomY, this.size.height, zoomY);
    const [left, right] = [area.left, area.right].map(across);
    const [top, bottom] = [area.top, area.bottom].map(down);
    return { left, top, right, bottom };
  }

  /** Leaves out the directions in which the rect spans the whole scene. */
  domainOf(rect: Rect): Domain {
    const { x, y } = this.#axesOver(rect);
    const domain: Domain = {};
    if (rect.left > 0 || rect.right < this.size.width) domain.x = [x.start, x.end];
    if (rect.top > 0 || rect.bottom < this.size.height) domain.y = [y.start, y.end];
    return domain;
  }

  #followsEnd(domain: Domain): boolean {
    const { end, type } = this.axis("x");
    return domain.x?.[1] === end && type !== Axis_Type.LOG;
  }

  /** Tells the server of the values that `follow` will keep, so that it can draw them at once. */
  basisOf(domain: Domain): { basisX?: AxisBasis; basisY?: AxisBasis } {
    const basis = (direction: Direction, length: number) => {
      const axis = domain[direction] && this.axes[direction];
      return axis && { start: axis.start, end: axis.end, length };
    };
    return {
      basisX: this.#followsEnd(domain) ? undefined : basis("x", this.size.width),
      basisY: basis("y", this.size.height),
    };
  }

  /** The same values as `domain` in `before`, unless it was at the end of x, which it follows. */
  follow(domain: Domain, before: Plot): Domain {
    const [was, now] = [before.axis("x"), this.axis("x")];
    if (!domain.x || !before.#followsEnd(domain)) return domain;
    return { ...domain, x: [domain.x[0] + (now.end - was.end), now.end] };
  }

  viewOf(domain: Domain, window: PlotWindow): PlotView {
    const { area } = window;
    const place = (direction: Direction, extent: number, length: number) => {
      const ends = domain[direction]?.map((value) => fractionOf(this.axis(direction), value));
      // A log axis has no place for zero.
      const [start, end] = ends?.every(Number.isFinite) ? ends : [0, 1];
      return {
        middle: ((start + end) / 2) * extent,
        zoom: length / Math.abs(end - start) / extent,
      };
    };
    const across = place("x", this.size.width, area.right - area.left);
    const down = place("y", this.size.height, area.bottom - area.top);
    const { zoom, zoomY } = this.constrainZooms(across.zoom, down.zoom, window);
    const x = across.middle - (area.left + area.right) / 2 / zoom;
    const y = this.size.height - down.middle - (area.top + area.bottom) / 2 / zoomY;
    return { x, y, zoom, zoomY };
  }

  /** The plot always fills the area, unless a token forbids a zoom that large. */
  constrainZooms(zoom: number, zoomY: number, { area, maxZoom }: PlotWindow) {
    const constrain = (direction: Direction, wanted: number, fit: number) =>
      clamp(this.zooms(direction) ? wanted : fit, fit, maxZoom[direction]);
    return {
      zoom: constrain("x", zoom, (area.right - area.left) / this.size.width),
      zoomY: constrain("y", zoomY, (area.bottom - area.top) / this.size.height),
    };
  }

  /** The zooms of `from`, times `factor`. Over one of the axes, only that one is zoomed. */
  scaleZooms(from: PlotView, factor: number, anchor: Point, window: PlotWindow) {
    const onlyY = anchor.x < window.area.left && this.axes.y && this.zooms("y");
    const onlyX = !onlyY && anchor.y > window.area.bottom && this.axes.x && this.zooms("x");
    const [across, down] = [onlyY ? 1 : factor, onlyX ? 1 : factor];
    return this.constrainZooms(from.zoom * across, from.zoomY * down, window);
  }
}
