import { svgElement } from "../ui/button.js";
import type { Host } from "./host.js";
import { type Corners, type TextRange, toPathData } from "./spans.js";
import type { VisibleText } from "./visible-text.js";

/** Past the end of any text, so that a selection of everything takes in pages yet to come. */
const END_OF_TEXT = 2 ** 32 - 1;

/**
 * A range of the scene's text, which may reach far beyond what the viewer holds. Its `change` event
 * comes when it has changed, or moved in the window.
 */
export class Selection extends EventTarget {
  readonly highlight = svgElement("path", { class: "selected" });
  #range?: TextRange;

  constructor(
    private readonly host: Host,
    private readonly text: VisibleText,
  ) {
    super();
    host.addEventListener("viewchange", () => this.#range && this.#draw());
    text.addEventListener("change", () => this.#range && this.#draw());
  }

  get range(): TextRange | undefined {
    return this.#range;
  }

  set range(range: TextRange | undefined) {
    this.#range = range && range.start < range.end ? range : undefined;
    this.text.eager = this.#range !== undefined;
    this.#draw();
  }

  /** Its parts in and around the window, in reading order. */
  get parts(): (TextRange & { corners: Corners })[] {
    const range = this.#range;
    if (!range) return [];
    return this.text.spans
      .filter(({ start, end }) => start < range.end && end > range.start)
      .map((span) => ({ start: span.start, end: span.end, corners: span.corners(range) }));
  }

  selectAll(): void {
    this.range = { start: 0, end: END_OF_TEXT };
  }

  /** Asks the server for its text. */
  async read(): Promise<string> {
    let { start, end } = this.#range ?? { start: 0, end: 0 };
    let text = "";
    for (let more = start < end; more; ) {
      const part = await this.host.client.requests.ask("copy", { start, end });
      text += part.text;
      ({ end: start, more } = part);
    }
    return text;
  }

  #draw(): void {
    this.highlight.setAttribute("d", toPathData(this.parts.map(({ corners }) => corners)));
    this.dispatchEvent(new Event("change"));
  }
}
