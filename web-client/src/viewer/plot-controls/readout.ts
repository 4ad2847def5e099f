import type { Point, Rect } from "../../base/geometry.js";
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
    const { shownAxes, size } = host.camera;
    readout.hidden = !(shownAxes && pointer && isWithin(pointer, shownAxes.frame));
    if (readout.hidden || !shownAxes || !pointer) return;
    const [{ area, frame }, { x, y }] = [shownAxes, pointer];
    const [width, height] = [area.right - area.left, area.bottom - area.top];
    const texts = {
      x: shownAxes.x && readOut(shownAxes.x, width, (x - area.left) / width),
      y: shownAxes.y && readOut(shownAxes.y, height, (area.bottom - y) / height),
    };
    for (const way of ["x", "y"] as const) {
      lines[way].hidden = values[way].hidden = !texts[way];
      setText(values[way], texts[way] ?? "");
    }
    place(lines.x, { x, y: frame.top }, { width: "1px", height: `${frame.bottom - frame.top}px` });
    place(lines.y, { x: frame.left, y }, { width: `${frame.right - frame.left}px`, height: "1px" });
    const [across, down] = [values.x.offsetWidth, values.y.offsetHeight];
    place(values.x, {
      x: clamp(x - across / 2, 0, size.width - across),
      y: Math.min(frame.bottom + 3, size.height - values.x.offsetHeight),
    });
    place(values.y, {
      x: Math.max(frame.left - 3 - values.y.offsetWidth, 0),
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

function isWithin({ x, y }: Point, { left, top, right, bottom }: Rect): boolean {
  return x >= left && x <= right && y >= top && y <= bottom;
}

function place(target: HTMLElement, { x, y }: Point, size = {}): void {
  Object.assign(target.style, { left: `${Math.round(x)}px`, top: `${Math.round(y)}px`, ...size });
}
