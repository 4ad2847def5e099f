// Turns the latest frame, notes and pixels of a live page into commits, one at a time.
import { isDeepStrictEqual } from "node:util";
import type { Scene } from "../../producer/scene.js";
import type { Session } from "../../session/session.js";
import type { Tab } from "../chromium/tab.js";
import type { Importer } from "../import/importer.js";
import { type Capture, hasPixels, type Layer, withLayers } from "../layers/manifest.js";
import { PAGE_BACKGROUND } from "../page.js";

export class Publisher {
  /** The last one that was committed. */
  scene?: Scene;
  #capture?: Capture;
  #notes: Layer[] = [];
  /** Whether the importer has refused a picture of this document. */
  #isRefused = false;
  /** While there are patches, a screencast gives their pixels. Unlike a screenshot, it causes no draw. */
  #screencast?: { png?: string };
  #isStale = false;
  #working?: Promise<void>;

  constructor(
    private readonly tab: Tab,
    private readonly importer: Importer,
    private readonly session: Session,
    private readonly failed: (error: Error) => void,
    pixelsChanged: () => void,
  ) {
    tab.devtools.on("Page.screencastFrame", async ({ data, sessionId }) => {
      if (this.#screencast && this.#screencast.png !== data) {
        this.#screencast.png = data;
        pixelsChanged();
        await this.#update();
      }
      tab.devtools.post("Page.screencastFrameAck", { sessionId });
    });
  }

  /** Resolves once the server has it, or to false if it is the same as the last. */
  async setFrame(capture: Capture): Promise<boolean> {
    capture.manifest.background = PAGE_BACKGROUND;
    if (isDeepStrictEqual(capture, this.#capture)) return false;
    this.#capture = capture;
    await this.#update();
    return true;
  }

  setNotes(notes: Layer[]): void {
    if (JSON.stringify(notes) === JSON.stringify(this.#notes)) return;
    this.#notes = notes;
    this.#update();
  }

  /** Call when the tab leaves its document. Viewers keep the last scene until the next frame. */
  reset(): void {
    this.#capture = undefined;
    this.#notes = [];
    this.#isRefused = false;
    this.#castPixels(false);
  }

  #update(): Promise<void> {
    this.#isStale = true;
    this.#working ??= this.#work();
    return this.#working;
  }

  async #work(): Promise<void> {
    do {
      this.#isStale = false;
      await this.#publish().catch(this.failed);
    } while (this.#isStale);
    this.#working = undefined;
  }

  async #publish(): Promise<void> {
    if (!this.#capture) return;
    const capture = withLayers(this.#capture, this.#notes);
    let scene = this.#isRefused ? undefined : await this.importer.convertVectors(capture);
    this.#isRefused ||= !scene && !hasPixels(capture.manifest.layers);
    this.#castPixels(!scene);
    const png = this.#screencast?.png;
    if (png) scene = await this.importer.convertWithPixels(capture, Buffer.from(png, "base64"));
    if (!scene) return;
    this.scene = scene;
    await this.session.producer.commit(scene);
  }

  #castPixels(wanted: boolean): void {
    if (wanted === Boolean(this.#screencast)) return;
    this.#screencast = wanted ? {} : undefined;
    if (wanted) this.tab.devtools.post("Page.startScreencast", { format: "png" });
    else this.tab.devtools.post("Page.stopScreencast");
  }
}
