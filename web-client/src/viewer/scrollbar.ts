import { element } from "./dom.js";
import type { Viewer } from "./viewer.js";

const MIN_THUMB_PIXELS = 32;
const MARGIN_PIXELS = 4;

/** A thumb along one edge that shows the position, and can be dragged. */
export function createScrollbar(viewer: Viewer, axis: "x" | "y"): HTMLElement {
  const [extent, edge] = axis === "x" ? (["width", "left"] as const) : (["height", "top"] as const);
  const thumb = element("div", `thumb ${axis}`);
  thumb.hidden = true;
  let unitsPerPixel = 0;
  let grabbed = { pointer: 0, position: 0 };

  viewer.on("viewchange", () => {
    const { view, size, sceneSize } = viewer;
    const visible = size[extent] / view.zoom;
    const room = (sceneSize?.[extent] ?? 0) - visible;
    thumb.hidden = room * view.zoom < 1;
    if (thumb.hidden) return;
    const track = size[extent] - 2 * MARGIN_PIXELS;
    const length = Math.max(MIN_THUMB_PIXELS, (track * visible) / (visible + room));
    unitsPerPixel = room / Math.max(track - length, 1);
    thumb.style[extent] = `${length}px`;
    thumb.style[edge] = `${MARGIN_PIXELS + view[axis] / unitsPerPixel}px`;
  });
  thumb.addEventListener("pointerdown", (event) => {
    thumb.setPointerCapture(event.pointerId);
    grabbed = { pointer: event[axis], position: viewer.view[axis] };
    event.preventDefault();
  });
  thumb.addEventListener("pointermove", (event) => {
    if (!thumb.hasPointerCapture(event.pointerId)) return;
    viewer.moveView({ [axis]: grabbed.position + (event[axis] - grabbed.pointer) * unitsPerPixel });
  });
  return thumb;
}
