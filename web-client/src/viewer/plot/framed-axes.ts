import { isEmpty, type Point, type Rect, type Size } from "../../base/geometry.js";
import type { Axes } from "../../generated/viewing_pb.js";
import { Plot, type ShownAxes } from "./plot.js";

/** A scene that is cut by less than this, in CSS pixels, still shows its own axis whole. */
const SLACK = 1;

/**
 * The axes of a scene that draws its own around `frame`, as a matplotlib figure does. It is viewed
 * as any other scene is, and each axis is drawn over it while the scene's own is out of the window.
 */
export class FramedAxes {
  /** Its units are the scene's, from the frame's corner. */
  readonly #plot: Plot;

  constructor(
    axes: Axes,
    private readonly frame: Point & Size,
  ) {
    this.#plot = new Plot(axes, frame);
  }

  toValues({ x, y }: Point): Point {
    return this.#plot.toValues({ x: x - this.frame.x, y: y - this.frame.y });
  }

  /** `overflow` is how much of the scene lies beyond each edge of the window. */
  show(
    view: Point & { zoom: number },
    window: Size,
    overflow: Rect,
    pixelRatio: number,
  ): ShownAxes | undefined {
    const { zoom } = view;
    const [left, top] = [(this.frame.x - view.x) * zoom, (this.frame.y - view.y) * zoom];
    const [right, bottom] = [left + this.frame.width * zoom, top + this.frame.height * zoom];
    const margins = this.#plot.margins(pixelRatio);
    const drawn = {
      x: overflow.bottom > SLACK && bottom > window.height - margins.bottom,
      y: overflow.left > SLACK && left < margins.left,
    };
    const area = {
      left: drawn.y ? margins.left : 0,
      top: 0,
      right: window.width,
      bottom: window.height - (drawn.x ? margins.bottom : 0),
    };
    const frame = {
      left: Math.max(left, area.left),
      top: Math.max(top, area.top),
      right: Math.min(right, area.right),
      bottom: Math.min(bottom, area.bottom),
    };
    if (isEmpty(frame)) return undefined;
    const shown = {
      left: (area.left - left) / zoom,
      top: (area.top - top) / zoom,
      right: (area.right - left) / zoom,
      bottom: (area.bottom - top) / zoom,
    };
    return { ...this.#plot.show(shown, area), frame, drawn };
  }
}
