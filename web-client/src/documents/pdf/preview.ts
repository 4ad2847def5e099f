// Shows viewers the pages that are ready, while the rest are read.
import type { Size } from "../../base/geometry.js";
import type { LayerCanvas } from "../../session/layer.js";
import type { Session } from "../../session/session.js";

const MIN_INTERVAL_MS = 250;
/** A commit costs in proportion to the whole scene, so the intervals grow with the time spent. */
const INTERVAL_SHARE = 1 / 8;

export class Preview {
  /** The last commit, which rejects if it is refused. */
  committed: Promise<void> = Promise.resolve();
  /** Blank sheets, which stand for the pages that are still to come. */
  readonly #paper: LayerCanvas;
  readonly #start = performance.now();
  #due = 0;

  /** Call once the session has its pages, and before their layer is made. */
  constructor(
    private readonly session: Session,
    { width, height }: Size,
  ) {
    this.#paper = session.createCanvas(width, height);
    const context = this.#paper.getContext("2d");
    context.fillStyle = "#fff";
    for (const page of session.pages) context.fillRect(page.x, page.y, page.width, page.height);
  }

  /** Commits if that is due. It waits only for the commit before, so reading goes on meanwhile. */
  async update(): Promise<void> {
    if (performance.now() < this.#due) return;
    await this.committed;
    const now = performance.now();
    this.#due = now + Math.max(MIN_INTERVAL_MS, INTERVAL_SHARE * (now - this.#start));
    this.committed = this.session.commit();
    this.committed.catch(() => {});
  }

  /** Takes the blank sheets out of the scene. */
  remove(): void {
    this.#paper.remove();
  }
}
