// A browser does not tell a page why its WebSocket was refused, so the page asks over HTTP.
import type { Viewer } from "../../src/viewer/index.js";
import { find } from "../shared/page.js";

const DELAY_MS = 1000;

async function diagnose(): Promise<string> {
  // Unlike a GET, this carries the page's Origin. The server checks that first, and then the method.
  const response = await fetch(location.pathname, { method: "POST", referrerPolicy: "origin" });
  if (response.status === 403) return `The server refuses this page: ${await response.text()}`;
  if (response.status !== 405) return "";
  return "The server answers, but not over a WebSocket. A proxy must pass on the Upgrade header.";
}

/** Explains a first connection that keeps failing. */
export function explainRefusal(viewer: Viewer): void {
  const isUnexplained = () => viewer.state === "reconnecting" && !viewer.retryCause;
  const explain = async () => {
    const text = isUnexplained() ? await diagnose().catch(() => "") : "";
    if (!isUnexplained()) return;
    find("#note").textContent = text;
    viewer.on("statechange", () => find("#note").replaceChildren(), { once: true });
  };
  viewer.on("statechange", () => isUnexplained() && setTimeout(explain, DELAY_MS), { once: true });
}
