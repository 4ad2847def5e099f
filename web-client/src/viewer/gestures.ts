import type { Point, Rect } from "../base/geometry.js";
import { clamp } from "../base/math.js";
import type { CameraController } from "./camera-controller.js";
import { VelocityTracker } from "./compositor/motion.js";
import { MIDDLE_BUTTON, wheelPixels } from "./input.js";
import { pointOf } from "./ui/dom.js";
import type { Viewer } from "./viewer.js";

/** A press that strays further is a drag, and no longer a click. */
const CLICK_SLOP = { mouse: 4, touch: 10 };
const ARROW_PIXELS = 60;
const PAGE_FRACTION = 0.875;
const WHEEL_PIXELS_TO_DOUBLE = 100;
/** A mouse's notch is far larger than a step of a trackpad's pinch. */
const MAX_WHEEL_ZOOM_PIXELS = 37.5;
export const ZOOM_STEP = Math.SQRT2;

/** What the wheel does without Ctrl. `auto` scrolls a tall scene, and zooms any other. */
export type WheelAction = "scroll" | "zoom" | "auto";

/** The middle of some pointers, and their mean distance from it. */
function cluster(points: Point[]): Point & { spread: number } {
  const mean = (value: (point: Point) => number) =>
    points.reduce((sum, point) => sum + value(point), 0) / points.length;
  const [x, y] = [mean((point) => point.x), mean((point) => point.y)];
  return { x, y, spread: mean((point) => Math.hypot(point.x - x, point.y - y)) };
}

/** A `touch-action` that leaves the page each direction in which the scene cannot move. */
function pansForPage({ left, top, right, bottom }: Rect): string {
  const along = (before: number, after: number, both: string, back: string, forward: string) => {
    if (before < 1 && after < 1) return both;
    // Only some browsers tell the two directions of an axis apart.
    if (!CSS.supports("touch-action", back)) return "";
    if (before < 1) return back;
    return after < 1 ? forward : "";
  };
  const across = along(left, right, "pan-x", "pan-left", "pan-right");
  const down = along(top, bottom, "pan-y", "pan-up", "pan-down");
  return `${across} ${down}`.trim() || "none";
}

/** Turns wheel, drag, pinch and keys on a canvas into movement. */
export class Gestures {
  /** Whether the current or last press moved the view, and so is not a click. */
  dragged = false;
  readonly #pointers = new Map<number, Point>();
  readonly #velocity = new VelocityTracker();
  /** The middle of the last pinch, until it has settled. */
  #pinchedAt?: Point;
  #overControl = false;
  /** The ways in which the wheel scrolls a box of the producer's under the pointer. */
  #boxWays = new Set<string>();

  constructor(
    private readonly viewer: Viewer,
    private readonly controller: CameraController,
    private readonly canvas: HTMLElement,
    private readonly wheel: WheelAction,
  ) {
    // The wheel works over the scrollbars too.
    const onWheel = (event: Event) => this.#wheel(event as WheelEvent);
    canvas.parentNode?.addEventListener("wheel", onWheel, { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => this.#release(event));
    canvas.addEventListener("dblclick", (event) => {
      if (!this.#overControl) controller.zoomBy(event.shiftKey ? 1 / 2 : 2, pointOf(event, canvas));
    });
    canvas.addEventListener("keydown", (event) => this.#key(event));
    viewer.on("hit", ({ detail }) => {
      this.#overControl =
        Boolean(detail.link || detail.target) || !["", "default"].includes(detail.cursor);
      this.#boxWays = new Set(detail.wheel);
    });
    viewer.on("viewchange", () => {
      canvas.style.touchAction = pansForPage(viewer.camera.overflow);
    });
  }

  /** The current press is somebody else's from here on, such as a selection's. */
  yieldPress(): void {
    this.#pointers.clear();
  }

  #wheel(event: WheelEvent): void {
    const delta = wheelPixels(event);
    // Some systems turn the wheel sideways for Shift, and some leave that to the page.
    const pan = event.shiftKey && delta.x === 0 ? { x: delta.y, y: 0 } : delta;
    if (!event.ctrlKey && !event.metaKey && this.#scrollsBox(pan)) {
      event.preventDefault();
      return;
    }
    const { scene, isDocument } = this.viewer.camera;
    const zooms = this.wheel === "zoom" || (this.wheel === "auto" && scene && !isDocument);
    const sideways = event.shiftKey || Math.abs(delta.x) > Math.abs(delta.y);
    if ((zooms && !sideways) || event.ctrlKey || event.metaKey) {
      const pixels = clamp(delta.y, -MAX_WHEEL_ZOOM_PIXELS, MAX_WHEEL_ZOOM_PIXELS);
      this.controller.zoomStep(
        pointOf(event, this.canvas),
        2 ** (-pixels / WHEEL_PIXELS_TO_DOUBLE),
      );
      event.preventDefault();
      return;
    }
    this.controller.stop();
    // At the scene's edge the wheel goes on to scroll the page around the viewer.
    if (this.controller.scrollBy(pan)) event.preventDefault();
  }

  #scrollsBox({ x, y }: Point): boolean {
    const [step, ways] = Math.abs(x) > Math.abs(y) ? [x, ["left", "right"]] : [y, ["up", "down"]];
    if (!this.#boxWays.has(ways[Number(step > 0)])) return false;
    // The box can now go back too, which the server would say only after the next event.
    for (const way of ways) this.#boxWays.add(way);
    return true;
  }

  #press(event: PointerEvent): void {
    if (event.button > MIDDLE_BUTTON) return;
    this.controller.stop();
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, pointOf(event, this.canvas));
    this.#velocity.reset();
    this.dragged = this.#pointers.size > 1;
  }

  #move(event: PointerEvent): void {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    const point = pointOf(event, this.canvas);
    const slop = event.pointerType === "mouse" ? CLICK_SLOP.mouse : CLICK_SLOP.touch;
    if (!this.dragged && Math.hypot(point.x - last.x, point.y - last.y) < slop) return;
    this.dragged = true;
    this.canvas.classList.add("dragging");

    const from = cluster([...this.#pointers.values()]);
    this.#pointers.set(event.pointerId, point);
    const to = cluster([...this.#pointers.values()]);
    if (from.spread > 0 && to.spread > 0) {
      this.controller.pinch(from, to, to.spread / from.spread);
      this.#pinchedAt = to;
    } else {
      this.controller.scrollBy({ x: from.x - to.x, y: from.y - to.y });
      this.#velocity.add(to, event.timeStamp);
    }
  }

  #release(event: PointerEvent): void {
    if (!this.#pointers.delete(event.pointerId) || this.#pointers.size > 0) return;
    this.canvas.classList.remove("dragging");
    if (this.#pinchedAt) {
      this.controller.settle(this.#pinchedAt);
    } else if (this.dragged && event.pointerType !== "mouse") {
      this.controller.fling(this.#velocity.velocity(event.timeStamp));
    }
    this.#pinchedAt = undefined;
  }

  #key(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { controller } = this;
    const page = PAGE_FRACTION * this.viewer.size.height;
    const scroll = (x: number, y: number) => () => {
      controller.stop();
      controller.scrollBy({ x, y });
    };
    const actions: Record<string, (() => void) | undefined> = {
      ArrowLeft: scroll(-ARROW_PIXELS, 0),
      ArrowRight: scroll(ARROW_PIXELS, 0),
      ArrowUp: scroll(0, -ARROW_PIXELS),
      ArrowDown: scroll(0, ARROW_PIXELS),
      PageUp: scroll(0, -page),
      PageDown: scroll(0, page),
      " ": scroll(0, event.shiftKey ? -page : page),
      Home: () => this.viewer.setView({ y: 0 }),
      End: () => this.viewer.setView({ y: this.viewer.sceneSize?.height ?? 0 }),
      "+": () => controller.zoomBy(ZOOM_STEP),
      "=": () => controller.zoomBy(ZOOM_STEP),
      "-": () => controller.zoomBy(1 / ZOOM_STEP),
      "1": () => controller.showActualSize(),
      "0": () => controller.fit(),
    };
    const action = actions[event.key];
    if (!action) return;
    action();
    event.preventDefault();
  }
}
