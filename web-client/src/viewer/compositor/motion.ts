import type { Point } from "../../base/geometry.js";
import type { DeviceView } from "./camera.js";

/** Older positions say nothing about where a movement is going. */
const HISTORY_MS = 100;

/** The velocity of a point, from its recent positions. */
export class VelocityTracker {
  #history: (Point & { time: number })[] = [];

  add({ x, y }: Point, time = performance.now()): void {
    this.#history = [...this.#recent(time), { x, y, time }];
  }

  reset(): void {
    this.#history = [];
  }

  /** In units a second. */
  velocity(time = performance.now()): Point {
    const history = this.#recent(time);
    const [first, last] = [history.at(0), history.at(-1)];
    if (!first || !last || last.time === first.time) return { x: 0, y: 0 };
    const seconds = (last.time - first.time) / 1000;
    return { x: (last.x - first.x) / seconds, y: (last.y - first.y) / seconds };
  }

  #recent(time: number) {
    return this.#history.filter((sample) => time - sample.time <= HISTORY_MS);
  }
}

const IDLE_MS = 120;

/** Follows a view that the user is moving, so that the server can paint ahead of it. */
export class Motion {
  moving = false;
  zooming = false;
  readonly #tracker = new VelocityTracker();
  #idleTimer?: ReturnType<typeof setTimeout>;

  /** `onIdle` is called when the steps have stopped for a moment. */
  constructor(private readonly onIdle: () => void) {}

  /** In device pixels a second. */
  get velocity(): Point {
    return this.#tracker.velocity();
  }

  step(from: DeviceView, to: DeviceView): void {
    if (from.scale !== to.scale || from.scaleY !== to.scaleY) {
      this.zooming = true;
      this.#tracker.reset();
    }
    this.#tracker.add(to);
    this.moving = true;
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      this.stop();
      this.onIdle();
    }, IDLE_MS);
  }

  stop(): void {
    clearTimeout(this.#idleTimer);
    this.#tracker.reset();
    this.moving = this.zooming = false;
  }
}
