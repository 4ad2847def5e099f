import type { CameraController } from "./camera-controller.js";
import { element } from "./dom.js";
import { ZOOM_STEP } from "./gestures.js";
import type { Viewer } from "./viewer.js";

const SVG = "http://www.w3.org/2000/svg";

/** Strokes in a 20 by 20 box. */
const ICONS = {
  minus: "M5 10h10",
  plus: "M5 10h10M10 5v10",
  fit: "M3.5 7.5v-4h4M12.5 3.5h4v4M16.5 12.5v4h-4M7.5 16.5h-4v-4",
  stats: "M4.5 16v-5M10 16V4M15.5 16V8",
};

function icon(outline: string): SVGElement {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", outline);
  return svg;
}

function button(label: string, content: Node | string, action: () => void): HTMLButtonElement {
  const result = element("button", "", content);
  result.type = "button";
  result.title = label;
  result.setAttribute("aria-label", label);
  result.addEventListener("click", action);
  return result;
}

function formatZoom(zoom: number): string {
  if (zoom >= 100) return `${Math.round(zoom)}×`;
  return `${zoom >= 0.1 ? Math.round(100 * zoom) : Number((100 * zoom).toPrecision(2))}%`;
}

export function createToolbar(viewer: Viewer, controller: CameraController): HTMLElement {
  const zoom = button("Actual size (1)", "100%", () => controller.zoomTo(1));
  zoom.className = "zoom";
  const stats = button("Statistics", icon(ICONS.stats), () => {
    viewer.showStats = !viewer.showStats;
  });
  viewer.on("viewchange", () => {
    zoom.textContent = formatZoom(viewer.view.zoom);
    toolbar.hidden = !viewer.sceneSize?.width;
  });
  viewer.on("redraw", () => stats.setAttribute("aria-pressed", String(viewer.showStats)));

  const toolbar = element(
    "div",
    "toolbar card",
    button("Zoom out (−)", icon(ICONS.minus), () => controller.zoomBy(1 / ZOOM_STEP)),
    zoom,
    button("Zoom in (+)", icon(ICONS.plus), () => controller.zoomBy(ZOOM_STEP)),
    element("span", "divider"),
    button("Fit to window (0)", icon(ICONS.fit), () => controller.fit()),
    stats,
  );
  toolbar.hidden = true;
  // A click leaves the focus on the scene, so that the keys go on working.
  toolbar.addEventListener("mousedown", (event) => {
    event.preventDefault();
    viewer.focus();
  });
  return toolbar;
}
