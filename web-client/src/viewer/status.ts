import { element } from "./dom.js";
import type { Viewer } from "./viewer.js";

function describe({ state, error, sceneSize }: Viewer): string {
  switch (state) {
    case "connecting":
      return "Connecting…";
    case "waiting":
      return "Waiting for a producer to draw…";
    case "reconnecting":
      return sceneSize ? "Connection lost. Reconnecting…" : "Cannot reach the server. Retrying…";
    case "failed":
      return `Cannot show this session: ${error?.message}`;
    default:
      return "";
  }
}

/** Says why the picture is missing or out of date. */
export function createStatus(viewer: Viewer): HTMLElement {
  const status = element("div", "status card");
  status.setAttribute("role", "status");
  const update = () => {
    status.textContent = describe(viewer);
    status.classList.toggle("alone", !viewer.sceneSize);
    status.classList.toggle("failed", viewer.state === "failed");
  };
  viewer.on("statechange", update);
  update();
  return status;
}
