import { BORDER_COLORS } from "./compositor/compositor.js";
import type { ViewerStats } from "./compositor/latency-meter.js";
import { element } from "./ui/dom.js";
import type { Viewer } from "./viewer.js";

const REFRESH_MS = 500;

function bytes(count: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${Number((count / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB"][power]}`;
}

function milliseconds(time?: number): string {
  return time === undefined ? "–" : `${time.toFixed(time < 10 ? 1 : 0)} ms`;
}

function rows(now: ViewerStats, before: ViewerStats, seconds: number): Record<string, string> {
  const rate = (name: "bytesReceived" | "framesReceived") => (now[name] - before[name]) / seconds;
  const { server } = now;
  return {
    Received: `${bytes(now.bytesReceived)}, ${now.tilesReceived} tiles`,
    Rate: `${bytes(rate("bytesReceived"))}/s, ${Math.round(rate("framesReceived"))} frames/s`,
    Held: `${bytes(now.tileBytes)}, ${now.tilesHeld} tiles`,
    Latency: milliseconds(now.latency),
    "Sharp after": milliseconds(now.timeToSharp),
    Commit: server ? `${now.commit}, in ${milliseconds(server.commitMillis)}` : `${now.commit}`,
    ...(server && {
      "Server holds": `${bytes(server.tileBytes)}, ${server.tiles} tiles`,
      "Still to send": `${server.waiting} tiles`,
      Viewers: `${server.viewers}`,
    }),
  };
}

function createLegend(): HTMLElement {
  const keys = Object.entries(BORDER_COLORS).map(([name, color]) => {
    const key = element("span", "", name);
    key.style.setProperty("--key", color);
    return key;
  });
  return element("div", "legend", ...keys);
}

/** A panel of statistics, with a legend for the tile borders. It shows while `showStats` is on. */
export function createStatsPanel(viewer: Viewer, signal: AbortSignal): HTMLElement {
  const list = element("dl", "");
  const panel = element("div", "stats card", list, createLegend());
  panel.hidden = true;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const refresh = (before: ViewerStats, since: number) => {
    const [now, time] = [viewer.stats, performance.now()];
    const entries = Object.entries(rows(now, before, Math.max(time - since, 1) / 1000));
    list.replaceChildren(
      ...entries.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]),
    );
    timer = setTimeout(() => refresh(now, time), REFRESH_MS);
  };
  viewer.on("redraw", () => {
    if (panel.hidden !== viewer.showStats) return;
    panel.hidden = !viewer.showStats;
    clearTimeout(timer);
    if (viewer.showStats) refresh(viewer.stats, performance.now());
  });
  signal.addEventListener("abort", () => clearTimeout(timer));
  return panel;
}
