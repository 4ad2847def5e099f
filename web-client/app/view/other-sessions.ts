// Where to go from a name that has no scene.
import type { Viewer } from "../../src/viewer/index.js";
import { fetchSessions, find, sessionPath } from "../shared/page.js";

const MAX_CANDIDATES = 1000;
const MAX_SHOWN = 5;

/** Each two letters in a row. The spaces make the first and the last letter count. */
function pairsOf(name: string): Set<string> {
  const text = ` ${name.toLowerCase()} `;
  return new Set(Array.from(text.slice(1), (letter, at) => text[at] + letter));
}

/** Dice's coefficient, from 0 to 1. */
function similarity(a: Set<string>, b: Set<string>): number {
  return (2 * [...a].filter((pair) => b.has(pair)).length) / (a.size + b.size);
}

async function similarNames(name: string, token: string): Promise<string[]> {
  const response = await fetchSessions(new URLSearchParams({ limit: `${MAX_CANDIDATES}` }), token);
  const { sessions }: { sessions: { name: string }[] } = await response.json();
  const wanted = pairsOf(name);
  return sessions
    .map((other) => ({ name: other.name, score: similarity(wanted, pairsOf(other.name)) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_SHOWN)
    .map((other) => other.name);
}

function createItem(name: string): HTMLElement {
  const item = document.createElement("li");
  const link = item.appendChild(document.createElement("a"));
  link.href = sessionPath(name);
  link.textContent = name;
  return item;
}

export function offerOtherSessions(viewer: Viewer, name: string, token: string): void {
  const panel = find("#others");
  viewer.on("scenestatechange", async () => {
    const isUnknownName = viewer.sceneState === "missing" && !viewer.sceneSize;
    panel.hidden = !isUnknownName && viewer.sceneState !== "removed";
    if (panel.hidden) return;
    // Without the names, the link to the list is still there.
    const names = await similarNames(name, token).catch(() => []);
    find("ul", panel).replaceChildren(...names.map(createItem));
  });
}
