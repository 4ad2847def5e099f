import type { CameraController } from "./camera-controller.js";
import { withZoomY } from "./compositor/camera.js";
import { ZOOM_STEP } from "./gestures.js";
import { createLayerMenu } from "./layer-menu.js";
import type { Reader } from "./reader/reader.js";
import { button, icon } from "./ui/button.js";
import { element } from "./ui/dom.js";
import type { Viewer } from "./viewer.js";

function formatZoom(zoom: number): string {
  if (zoom >= 1e6) return `${zoom.toExponential(1).replace("+", "")}×`;
  if (zoom >= 100) return `${Math.round(zoom)}×`;
  return `${zoom >= 0.1 ? Math.round(100 * zoom) : Number((100 * zoom).toPrecision(2))}%`;
}

/** That of a plot is counted from the view that shows it whole. */
function magnification({ camera, view }: Viewer): number {
  if (!camera.plot) return view.zoom;
  const [now, whole] = [view, camera.fitted("window")].map(withZoomY);
  return Math.max(now.zoom / whole.zoom, now.zoomY / whole.zoomY);
}

export function createToolbar(
  viewer: Viewer,
  controller: CameraController,
  reading: Reader["controls"],
  boxZoom: HTMLElement,
): HTMLElement {
  const zoom = button("Actual size (1)", "100%", () => controller.showActualSize());
  zoom.className = "zoom";
  const stats = button("Statistics", icon("stats"), () => {
    viewer.showStats = !viewer.showStats;
  });
  viewer.on("viewchange", () => {
    zoom.textContent = formatZoom(magnification(viewer));
    toolbar.hidden = !viewer.sceneSize?.width;
  });
  viewer.on("redraw", () => stats.setAttribute("aria-pressed", String(viewer.showStats)));

  const zooming = [
    button("Zoom out (−)", icon("minus"), () => controller.zoomBy(1 / ZOOM_STEP)),
    zoom,
    button("Zoom in (+)", icon("plus"), () => controller.zoomBy(ZOOM_STEP)),
    element("span", "divider"),
    boxZoom,
    button("Fit to window (0)", icon("fit"), () => controller.fit()),
  ];
  for (const control of [...zooming, stats]) control.classList.add("optional");
  const { back, contents, counter, search, width, print } = reading;
  const toolbar = element("div", "toolbar card", back, contents, counter, search);
  toolbar.append(...zooming, width, ...createLayerMenu(viewer), print, stats);
  toolbar.hidden = true;
  // A click leaves the focus on the scene, so that the keys go on working.
  toolbar.addEventListener("mousedown", (event) => {
    if (event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    viewer.focus();
  });
  return toolbar;
}
