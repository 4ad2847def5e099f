import { element, setText } from "./ui/dom.js";
import type { Viewer } from "./viewer.js";

interface Notice {
  /** `busy` has a spinner, and only a `warning` can be dismissed. */
  kind: "busy" | "info" | "warning" | "failed";
  text: string;
}

function formatTime(time: Date): string {
  const isToday = time.toDateString() === new Date().toDateString();
  const dateStyle = isToday ? undefined : "medium";
  return time.toLocaleString(undefined, { dateStyle, timeStyle: "medium" });
}

function describeConnection({ state, error, retryCause, sceneSize }: Viewer): Notice | undefined {
  if (state === "connecting") return { kind: "busy", text: "Connecting…" };
  if (state === "failed")
    return { kind: "failed", text: `Cannot show this session: ${error?.message}` };
  if (state !== "reconnecting") return undefined;
  if (sceneSize) {
    const cause = retryCause ? ` (${retryCause.message})` : "";
    return { kind: "busy", text: `Connection lost${cause}. Reconnecting…` };
  }
  const problem = retryCause ? `Cannot connect (${retryCause.message})` : "Cannot reach the server";
  return { kind: "busy", text: `${problem}. Retrying…` };
}

function describeScene({ state, sceneState, sceneSize, updatedAt }: Viewer): Notice | undefined {
  if (sceneState === "removed") return { kind: "info", text: "This scene has been removed." };
  if (sceneState === "abandoned" && updatedAt && sceneSize) {
    const text = `The producer has gone. Last update: ${formatTime(updatedAt)}.`;
    return { kind: "warning", text };
  }
  if (state !== "waiting") return undefined;
  if (sceneState === "awaited") return { kind: "busy", text: "Waiting for the producer to draw…" };
  if (sceneState !== "missing")
    return sceneSize ? undefined : { kind: "busy", text: "Waiting for the scene…" };
  const problem = sceneSize ? "The server no longer has this scene" : "No scene has this name";
  return { kind: "info", text: `${problem}. Waiting for a producer to draw it.` };
}

/** Says why the picture is missing or out of date. */
export class Status {
  readonly #text = element("span", "");
  readonly #dismiss = element("button", "", "×");
  readonly element = element("div", "status card", this.#text, this.#dismiss);

  /** Without `showsWarnings`, it tells of a producer's going only if the viewer saw it there. */
  constructor(
    private readonly viewer: Viewer,
    private showsWarnings: boolean,
  ) {
    this.element.setAttribute("role", "status");
    this.#dismiss.setAttribute("aria-label", "Dismiss");
    this.#dismiss.addEventListener("click", () => {
      this.showsWarnings = false;
      this.update();
    });
    for (const type of ["statechange", "scenestatechange"] as const)
      viewer.on(type, () => this.update());
    this.update();
  }

  update(): void {
    const { viewer } = this;
    this.showsWarnings ||= viewer.sceneState === "live";
    const found = describeConnection(viewer) ?? describeScene(viewer);
    const notice = found?.kind === "warning" && !this.showsWarnings ? undefined : found;
    this.element.hidden = !notice;
    this.element.dataset.kind = notice?.kind;
    this.element.classList.toggle("alone", !viewer.sceneSize?.width);
    this.#dismiss.hidden = notice?.kind !== "warning";
    setText(this.#text, notice?.text ?? "");
  }
}
