import { withZoomY } from "./compositor/camera.js";
import { element } from "./ui/dom.js";
import type { Viewer } from "./viewer.js";

const MIN_THUMB_PIXELS = 32;
const MARGIN_PIXELS = 4;

/** Shows the position along one edge. A press on the track brings the thumb there, to be dragged. */
export function createScrollbar(viewer: Viewer, axis: "x" | "y"): HTMLElement {
  const [extent, edge] = axis === "x" ? (["width", "left"] as const) : (["height", "top"] as const);
  const farEdge = axis === "x" ? "right" : "bottom";
  const thumb = element("div", `thumb ${axis}`);
  const track = element("div", `track ${axis}`, thumb);
  track.hidden = true;
  let unitsPerPixel = 0;
  let grabbed = { pointer: 0, position: 0 };

  viewer.on("viewchange", () => {
    const { view, size, camera } = viewer;
    const zoom = withZoomY(view)[axis === "x" ? "zoom" : "zoomY"];
    const visible = size[extent] / zoom;
    const { [edge]: before, [farEdge]: after } = camera.overflow;
    const room = (before + after) / zoom;
    track.hidden = room * zoom < 1;
    if (track.hidden) return;
    const span = track[axis === "x" ? "offsetWidth" : "offsetHeight"] - 2 * MARGIN_PIXELS;
    const length = Math.max(MIN_THUMB_PIXELS, (span * visible) / (visible + room));
    unitsPerPixel = room / Math.max(span - length, 1);
    thumb.style[extent] = `${length}px`;
    thumb.style[edge] = `${MARGIN_PIXELS + before / zoom / unitsPerPixel}px`;
  });
  const drag = (event: PointerEvent) =>
    viewer.moveView({ [axis]: grabbed.position + (event[axis] - grabbed.pointer) * unitsPerPixel });
  track.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const box = thumb.getBoundingClientRect();
    const pointer = event.target === thumb ? event[axis] : box[edge] + box[extent] / 2;
    grabbed = { pointer, position: viewer.view[axis] };
    track.setPointerCapture(event.pointerId);
    drag(event);
    event.preventDefault();
  });
  track.addEventListener("pointermove", (event) => {
    if (track.hasPointerCapture(event.pointerId)) drag(event);
  });
  return track;
}
