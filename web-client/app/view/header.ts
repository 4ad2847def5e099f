import type { SceneState, Viewer, ViewerState } from "../../src/viewer/index.js";
import { find } from "../shared/page.js";
import { writePlace } from "../shared/place.js";

const COPIED_MS = 1500;
const NOTE_MS = 6000;

const STATE_LABELS: Partial<Record<ViewerState, string>> = {
  connecting: "Connecting",
  reconnecting: "Reconnecting",
  failed: "Failed",
  closed: "Closed",
};

const SCENE_LABELS: Partial<Record<SceneState, string>> = {
  missing: "No scene",
  abandoned: "Producer gone",
  removed: "Removed",
};

function showState({ state, sceneState }: Viewer): void {
  const waiting = state === "waiting" ? "Waiting" : undefined;
  const problem = STATE_LABELS[state] ?? SCENE_LABELS[sceneState] ?? waiting;
  find(".state").textContent = problem ?? "Connected";
  find(".state").classList.toggle("good", !problem);
}

async function copyLink(viewer: Viewer, hasToken: boolean): Promise<void> {
  const [button, note] = [find("#share"), find("#note")];
  const link = new URL(writePlace(viewer), location.href);
  const copied = await navigator.clipboard.writeText(link.href).then(
    () => true,
    () => false,
  );
  button.textContent = copied ? "Copied" : "Not allowed";
  setTimeout(() => button.replaceChildren("Copy link"), COPIED_MS);
  if (copied && hasToken) {
    note.textContent = "The link carries no access. Others need a token of their own to open it.";
    setTimeout(() => note.replaceChildren(), NOTE_MS);
  }
  viewer.focus();
}

export function showHeader(viewer: Viewer, name: string, hasToken: boolean): void {
  find("h1").textContent = name;
  viewer.on("statechange", () => showState(viewer));
  viewer.on("scenestatechange", () => showState(viewer));
  showState(viewer);

  // Only a secure page has a clipboard.
  find("#share").hidden = !navigator.clipboard;
  find("#share").addEventListener("click", () => copyLink(viewer, hasToken));
}
