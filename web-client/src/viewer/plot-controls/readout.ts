import type { Point } from "../../base/geometry.js";
import { clamp } from "../../base/math.js";
import { readOut } from "../plot/axes-module.js";
import type { Host } from "../reader/host.js";
import { element, pointOf, setText } from "../ui/dom.js";

/** Lines through the pointer, or the last tap, with their values on the axes. */
export function createReadout(host: Host, canvas: HTMLElement): HTMLElement {
  const lines = { x: element("div", "line"), y: element("div", "line") };
  const values = { x: element("div", "value x"), y: element("div", "value y") };
  const readout = element("div", "readout", lines.x, lines.y, values.x, values.y);
  readout.hidden = true;
  let pointer: Point | undefined;

  const update = () => {
    const { area, shownAxes, plot, size } = host.camera;
    const { x, y } = pointer ?? { x: -1, y: -1 };
    readout.hidden = !plot || x < area.left || x > area.right || y < area.top || y > area.bottom;
    if (readout.hidden || !shownAxes) return;
    const [width, height] = [area.right - area.left, area.bottom - area.top];
    lines.x.hidden = values.x.hidden = !plot?.axes.x;
    lines.y.hidden = values.y.hidden = !plot?.axes.y;
    setText(values.x, readOut(shownAxes.x, width, (x - area.left) / width));
    setText(values.y, readOut(shownAxes.y, height, (area.bottom - y) / height));
    place(lines.x, { x, y: area.top }, { width: "1px", height: `${height}px` });
    place(lines.y, { x: area.left, y }, { width: `${width}px`, height: "1px" });
    const [across, down] = [values.x.offsetWidth, values.y.offsetHeight];
    place(values.x, { x: clamp(x - across / 2, 0, size.width - across), y: area.bottom + 3 });
    place(values.y, {
      x: Math.max(area.left - 3 - values.y.offsetWidth, 0),
      y: clamp(y - down / 2, 0, area.bottom - down),
    });
  };
  const show = (event?: MouseEvent) => {
    pointer = event && pointOf(event, canvas);
    update();
  };
  // A finger has no hover: its readout comes with the touch, and stays until it pans.
  const isTouch = (event: PointerEvent) => event.pointerType === "touch";
  canvas.addEventListener("pointerdown", show);
  canvas.addEventListener("pointermove", (event) => {
    show(isTouch(event) && canvas.classList.contains("dragging") ? undefined : event);
  });
  canvas.addEventListener("pointerleave", (event) => isTouch(event) || show());
  canvas.addEventListener("pointercancel", () => show());
  host.addEventListener("viewchange", update);
  return readout;
}

function place(target: HTMLElement, { x, y }: Point, size = {}): void {
  Object.assign(target.style, { left: `${Math.round(x)}px`, top: `${Math.round(y)}px`, ...size });
}
