import { openPlainTab } from "../../../tests/e2e/support/browser.js";
import { eventually } from "../../../tests/e2e/support/viewing.js";

/** An empty page of the server's. Playwright's own pages copy every WebSocket message to it. */
export async function openUnwatchedTab(browser, { origin }) {
  const tab = await openPlainTab(browser, `${origin}/healthz`);
  const hasLoaded = () => location.pathname === "/healthz" && document.readyState === "complete";
  await eventually(() => tab.evaluate(hasLoaded), hasLoaded);
  return tab;
}
