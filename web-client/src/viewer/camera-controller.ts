import type { Point } from "../base/geometry.js";
import { snapZoom } from "./compositor/camera.js";
import type { Viewer } from "./viewer.js";

const ANIMATION_MS = 160;
const SETTLE_MS = 90;
/** How long a fling takes to lose 63% of its speed. */
const FLING_DECAY_MS = 325;
const MIN_FLING_SPEED = 30;

/** Moves a viewer's view for the user. Points are CSS pixels in its window. */
export class CameraController {
  #animation?: number;
  #settling?: ReturnType<typeof setTimeout>;
  /** Where an animation is heading, so that quick presses add up. */
  #targetZoom?: number;
  /** The zoom before the steps that have yet to settle. */
  #zoomBeforeSteps?: number;

  constructor(
    private readonly viewer: Viewer,
    signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => this.stop());
  }

  get #center(): Point {
    const { width, height } = this.viewer.size;
    return { x: width / 2, y: height / 2 };
  }

  stop(): void {
    if (this.#animation !== undefined) cancelAnimationFrame(this.#animation);
    clearTimeout(this.#settling);
    this.#animation = this.#targetZoom = this.#zoomBeforeSteps = undefined;
  }

  /** Returns false if the view is already as far as it goes. */
  scrollBy(delta: Point): boolean {
    const from = this.viewer.view;
    const to = this.viewer.camera.constrain({ ...from, ...this.viewer.toScene(delta) });
    if (to.x === from.x && to.y === from.y) return false;
    this.viewer.moveView(to);
    return true;
  }

  /** One step of a pinch: what was under `from` goes under `to`. */
  pinch(from: Point, to: Point, factor: number): void {
    const { camera, view } = this.viewer;
    this.viewer.moveView(camera.anchored(camera.toScene(from), to, view.zoom * factor));
  }

  /** One step of a zoom whose end is not announced, such as a wheel's. */
  zoomStep(anchor: Point, factor: number): void {
    const start = this.#zoomBeforeSteps ?? this.viewer.view.zoom;
    this.stop();
    this.#zoomBeforeSteps = start;
    this.pinch(anchor, anchor, factor);
    this.#settling = setTimeout(() => {
      const { zoom } = this.viewer.view;
      // Settling must not undo the steps, or slow ones would never add up.
      if ((this.#snap(zoom) - start) * (zoom - start) > 0) this.settle(anchor);
      else this.stop();
    }, SETTLE_MS);
  }

  settle(anchor: Point): void {
    this.zoomTo(this.#snap(this.viewer.view.zoom), anchor);
  }

  zoomBy(factor: number, anchor = this.#center): void {
    this.zoomTo(this.#snap((this.#targetZoom ?? this.viewer.view.zoom) * factor), anchor);
  }

  zoomTo(zoom: number, anchor = this.#center): void {
    const { camera, view } = this.viewer;
    const target = camera.toScene(anchor);
    const duration = matchMedia("(prefers-reduced-motion)").matches ? 0 : ANIMATION_MS;
    this.#animate((elapsed) => {
      if (elapsed >= duration || zoom === view.zoom) {
        this.viewer.setView(camera.anchored(target, anchor, zoom, view));
        return false;
      }
      const eased = 1 - (1 - elapsed / duration) ** 3;
      this.viewer.moveView(
        camera.anchored(target, anchor, view.zoom * (zoom / view.zoom) ** eased, view),
      );
      return true;
    });
    this.#targetZoom = camera.constrainZoom(zoom);
  }

  /** A plot has no size of its own, and shows whole. */
  showActualSize(): void {
    if (this.viewer.camera.plot) this.fit();
    else this.zoomTo(1);
  }

  fit(): void {
    this.stop();
    this.viewer.navigation.fitWindow();
  }

  /** Lets the scene coast on from a drag, at `velocity` pixels a second. */
  fling(velocity: Point): void {
    const speed = Math.hypot(velocity.x, velocity.y);
    let before = 1;
    this.#animate((elapsed) => {
      const left = Math.exp(-elapsed / FLING_DECAY_MS);
      const seconds = ((before - left) * FLING_DECAY_MS) / 1000;
      before = left;
      if (speed * left < MIN_FLING_SPEED) return false;
      return this.scrollBy({ x: -velocity.x * seconds, y: -velocity.y * seconds }) || seconds === 0;
    });
  }

  /** A plot's zooms depend on the window, so no other viewer would share its tiles anyway. */
  #snap(zoom: number): number {
    return this.viewer.camera.plot ? zoom : snapZoom(zoom);
  }

  /** Calls `step` each display frame until it returns false. */
  #animate(step: (elapsed: number) => boolean): void {
    this.stop();
    const start = performance.now();
    const frame = () => {
      if (step(performance.now() - start)) this.#animation = requestAnimationFrame(frame);
      else this.stop();
    };
    this.#animation = requestAnimationFrame(frame);
  }
}
