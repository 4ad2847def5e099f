import type { Point, Rect } from "../../base/geometry.js";
import { clamp } from "../../base/math.js";
import type { Host } from "../reader/host.js";
import type { Navigation } from "../reader/navigation.js";
import type { Panning } from "../reader/selection-input.js";
import { button, icon } from "../ui/button.js";
import { element, pointOf } from "../ui/dom.js";

/** A drag that is shorter than this, in CSS pixels, leaves its direction of a plot as it is. */
const MIN_SIDE = 8;

/** Zooms to a box that is dragged with Shift, or after a press of `button`. */
export class BoxZoom {
  readonly element = element("div", "box");
  readonly button = button("Zoom to a box (Shift+drag)", icon("box"), () =>
    this.#arm(!this.#armed),
  );
  #armed = false;
  #drag?: { pointerId: number; start: Point; box?: Rect };

  constructor(
    private readonly host: Host & { readonly navigation: Navigation },
    private readonly canvas: HTMLElement,
    private readonly panning: Panning,
  ) {
    this.#cancel();
    this.button.hidden = true;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", () => this.#release());
    canvas.addEventListener("pointercancel", () => this.#cancel());
    canvas.addEventListener("keydown", (event) => event.key === "Escape" && this.#cancel());
    host.addEventListener("viewchange", () => {
      this.button.hidden = !host.camera.plot;
    });
  }

  #arm(armed: boolean): void {
    this.#armed = armed;
    this.button.setAttribute("aria-pressed", `${armed}`);
    this.canvas.classList.toggle("boxing", armed);
  }

  #cancel(): void {
    this.#drag = undefined;
    this.element.hidden = true;
    this.#arm(false);
  }

  #press(event: PointerEvent): void {
    // In a document, Shift extends the selection.
    const wanted = this.#armed || (event.shiftKey && !this.host.camera.isForReading);
    if (this.#drag) this.#cancel();
    else if (wanted && event.button === 0) {
      // It is then no press on a label, either.
      event.preventDefault();
      this.host.focus();
      this.panning.yieldPress();
      this.#drag = { pointerId: event.pointerId, start: this.#pointOf(event) };
    }
  }

  #pointOf(event: PointerEvent): Point {
    const { x, y } = pointOf(event, this.canvas);
    const { left, top, right, bottom } = this.host.camera.area;
    return { x: clamp(x, left, right), y: clamp(y, top, bottom) };
  }

  #move(event: PointerEvent): void {
    const drag = this.#drag;
    if (drag?.pointerId !== event.pointerId) return;
    drag.box = this.#boxBetween(drag.start, this.#pointOf(event));
    this.element.hidden = !drag.box;
    if (!drag.box) return;
    this.panning.dragged = true;
    const { left, top, right, bottom } = drag.box;
    const sides = { left, top, width: right - left, height: bottom - top };
    for (const [name, pixels] of Object.entries(sides))
      this.element.style.setProperty(name, `${pixels}px`);
  }

  #boxBetween(start: Point, end: Point): Rect | undefined {
    const { area, plot } = this.host.camera;
    const [across, down] = (["x", "y"] as const).map(
      (way) => Math.abs(end[way] - start[way]) >= MIN_SIDE && (plot?.zooms(way) ?? true),
    );
    if (!across && !down) return undefined;
    const [left, right] = [Math.min(start.x, end.x), Math.max(start.x, end.x)];
    const [top, bottom] = [Math.min(start.y, end.y), Math.max(start.y, end.y)];
    return {
      ...area,
      ...((across || !plot) && { left, right }),
      ...((down || !plot) && { top, bottom }),
    };
  }

  #release(): void {
    if (!this.#drag) return;
    const { box } = this.#drag;
    this.#cancel();
    if (!box) return;
    this.host.navigation.history.push();
    this.host.setView(this.host.camera.enlarged(box));
  }
}
