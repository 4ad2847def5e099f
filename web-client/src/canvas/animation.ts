import { invalidStateError } from "../dom/idl.js";
import { FrameList, type PaintRecord } from "../paint/resources.js";
import type { Canvas } from "./canvas.js";

/** Frames that are recorded once, from a canvas. Playing one then sends only a number. */
export class Animation {
  readonly width: number;
  readonly height: number;
  readonly #canvas: Canvas;
  readonly #frames: PaintRecord[] = [];
  #list?: FrameList;

  constructor(canvas: Canvas) {
    if (!canvas.width || !canvas.height) throw invalidStateError("the canvas has no pixels");
    this.#canvas = canvas;
    this.width = canvas.width;
    this.height = canvas.height;
  }

  get frameCount(): number {
    return this.#frames.length;
  }

  /** Takes what the canvas shows now as the next frame. */
  addFrame(): void {
    this.#frames.push(this.#canvas.displayList.asRecord());
    this.#list = undefined;
  }

  /** @internal */
  frameList(): FrameList | undefined {
    if (this.#frames.length === 0) return undefined;
    this.#list ??= new FrameList(this.width, this.height, [...this.#frames]);
    return this.#list;
  }
}
