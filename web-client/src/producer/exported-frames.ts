// The frames that a session's mailbox holds, kept so that a reconnect loses none of them.
import { markReachable, type Resource } from "../paint/resources.js";
import type { Scene } from "./scene.js";

/** As many as the server keeps. */
const MAILBOX_FRAMES = 8;

export class ExportedFrames {
  /** Oldest first. */
  #frames: { scene: Scene; accepted: boolean }[] = [];

  /** Call when a scene with a sync point is sent. Returns what to call once it is acknowledged. */
  sent(scene: Scene): () => void {
    const frame = this.#frames.find((each) => each.scene === scene) ?? { scene, accepted: false };
    if (!this.#frames.includes(frame))
      this.#frames = [...this.#frames, frame].slice(-MAILBOX_FRAMES);
    return () => {
      frame.accepted = true;
    };
  }

  /** Call when the server has refused all that it has not acknowledged. */
  refused(): void {
    this.#frames = this.#frames.filter(({ accepted }) => accepted);
  }

  /** The frames before `current`, oldest first: the last, and those that fit in `maxBytes`. */
  toReplay(current: Scene | undefined, maxBytes: number): Scene[] {
    const chosen: Scene[] = [];
    const found = new Set<Resource>();
    let bytes = 0;
    for (const { scene } of [...this.#frames].reverse()) {
      const records = scene.layers.flatMap(({ records, count }) => records.slice(0, count));
      bytes += markReachable(records, found);
      if (bytes > maxBytes && scene !== this.#frames.at(-1)?.scene) break;
      if (scene !== current) chosen.unshift(scene);
    }
    return chosen.map((scene) => ({ ...scene, fields: { ...scene.fields, mailboxOnly: true } }));
  }
}
