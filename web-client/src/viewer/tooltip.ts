import type { Point } from "../base/geometry.js";
import { clamp } from "../base/math.js";
import { element, pointOf } from "./ui/dom.js";
import type { Viewer } from "./viewer.js";

const GAP_PIXELS = 16;
const MARGIN_PIXELS = 6;

/** Shows the annotation under the pointer, or the one that was tapped. */
export function createTooltip(viewer: Viewer, canvas: HTMLElement): HTMLElement {
  const [text, link] = [element("div", ""), element("div", "link")];
  const tooltip = element("div", "tooltip", text, link);
  tooltip.setAttribute("role", "tooltip");
  tooltip.hidden = true;
  let pointer: Point = { x: 0, y: 0 };

  const place = () => {
    tooltip.hidden = !text.textContent && !link.textContent;
    if (tooltip.hidden) return;
    const { width, height } = viewer.size;
    const below = pointer.y + GAP_PIXELS;
    const fitsBelow = below + tooltip.offsetHeight + MARGIN_PIXELS <= height;
    const maxX = width - tooltip.offsetWidth - MARGIN_PIXELS;
    const x = clamp(pointer.x + GAP_PIXELS / 2, MARGIN_PIXELS, maxX);
    const y = fitsBelow ? below : pointer.y - GAP_PIXELS - tooltip.offsetHeight;
    tooltip.style.translate = `${Math.round(x)}px ${Math.round(Math.max(y, 0))}px`;
  };
  for (const type of ["pointermove", "pointerdown"] as const) {
    canvas.addEventListener(type, (event) => {
      pointer = pointOf(event, canvas);
      place();
    });
  }
  viewer.on("hit", ({ detail }) => {
    text.textContent = detail.tooltip;
    link.textContent = detail.link;
    canvas.classList.toggle("over-link", Boolean(detail.link || detail.target));
    place();
  });
  for (const type of ["viewchange", "layerchange"] as const) {
    viewer.on(type, () => {
      tooltip.hidden = true;
    });
  }
  return tooltip;
}
