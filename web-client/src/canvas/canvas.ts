// A canvas: as much of HTMLCanvasElement and OffscreenCanvas as drawing libraries use.

import { invalidStateError, requireArguments } from "../dom/idl.js";
import type { PaintImage } from "../paint/paint-image.js";
import type { Producer } from "../producer/producer.js";
import { DisplayList } from "../recorder/display-list.js";
import { CanvasRenderingContext2D } from "./context.js";
import { PAINT_IMAGE } from "./image-source.js";
import { encodePixels, imageTypeOf, readPixels, readPixelsSync, toDataUrl } from "./readback.js";

const DEFAULT_WIDTH = 300;
const DEFAULT_HEIGHT = 150;
const EMPTY_DATA_URL = "data:,";

/** An offscreen canvas. It shows only where it is drawn onto a layer. */
export class Canvas extends EventTarget {
  /** `color` is what `currentColor` means, and `fontSize` what relative font sizes refer to. */
  style: Record<string, string | undefined> = {};
  /** With `rtl`, text runs from right to left unless the context says otherwise. */
  dir = "";
  /** @internal */
  readonly displayList: DisplayList;
  /** @internal */
  readonly producer: Producer | undefined;
  /** @internal Told of the characters that are drawn as boxes, since no font has them. */
  onMissingText?: (characters: string, family: string) => void;
  readonly #attributes = new Map<string, string>();
  #context?: CanvasRenderingContext2D;

  /** @internal */
  constructor(
    producer: Producer | undefined,
    width = DEFAULT_WIDTH,
    height = DEFAULT_HEIGHT,
    isLayer = false,
  ) {
    super();
    this.producer = producer;
    this.displayList = new DisplayList(0, 0, producer, isLayer);
    if (!(width >= 0 && height >= 0)) throw new RangeError(`${width} by ${height} is not a size`);
    this.displayList.width = this.#side(width, DEFAULT_WIDTH);
    this.displayList.height = this.#side(height, DEFAULT_HEIGHT);
  }

  get width(): number {
    return this.displayList.width;
  }

  /** Setting either side clears the canvas and resets its context. */
  set width(width: number) {
    this.displayList.width = this.#side(width, DEFAULT_WIDTH);
    this.#context?.reset();
  }

  get height(): number {
    return this.displayList.height;
  }

  set height(height: number) {
    this.displayList.height = this.#side(height, DEFAULT_HEIGHT);
    this.#context?.reset();
  }

  /**
   * Whether the session may replace drawing that nears a limit by an image at the canvas's own
   * size, which is not sharp under zoom. Without it, such drawing gives an error.
   */
  get allowRasterization(): boolean {
    return this.displayList.allowRasterization;
  }

  set allowRasterization(allow: boolean) {
    this.displayList.allowRasterization = Boolean(allow);
  }

  getContext(kind: "2d", settings?: CanvasRenderingContext2DSettings): CanvasRenderingContext2D;
  getContext(kind: string, settings?: unknown): CanvasRenderingContext2D | null;
  getContext(...values: unknown[]): CanvasRenderingContext2D | null {
    requireArguments(values.length, 1);
    if (values[0] !== "2d") return null;
    const settings = values[1] as CanvasRenderingContext2DSettings;
    this.#context ??= new CanvasRenderingContext2D(this, settings);
    return this.#context;
  }

  getAttribute(name: string): string | null {
    if (name === "width" || name === "height") return `${this[name]}`;
    return this.#attributes.get(name) ?? null;
  }

  setAttribute(name: string, value: string | number): void {
    const text = `${value}`;
    this.#attributes.set(name, text);
    if (name === "width" || name === "height") {
      const side = Number.parseInt(text, 10);
      this[name] = Number.isNaN(side) ? -1 : side;
    } else if (name === "dir") {
      this.dir = text;
    } else if (name === "style") {
      const declarations = [...text.matchAll(/([\w-]+)\s*:([^;]*)/g)];
      const camelCase = (property: string) =>
        property.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
      this.style = Object.fromEntries(
        declarations.map(([, property, setting]) => [camelCase(property), setting.trim()]),
      );
    }
  }

  removeAttribute(name: string): void {
    this.setAttribute(name, "");
    this.#attributes.delete(name);
  }

  /** A PNG or a JPEG file; in Node, a Buffer. It blocks, so in a browser use `toBufferAsync`. */
  toBuffer(type?: string, quality?: number): Uint8Array {
    return this.#encodeSync("toBuffer", type, quality);
  }

  async toBufferAsync(type?: string, quality?: number): Promise<Uint8Array> {
    return encodePixels(await readPixels(this, this.#whole()), type, quality);
  }

  /** It blocks, so in a browser use `toDataURLAsync`. */
  toDataURL(type?: string, quality?: number): string {
    if (!this.width || !this.height) return EMPTY_DATA_URL;
    return toDataUrl(this.#encodeSync("toDataURL", type, quality), type);
  }

  async toDataURLAsync(type?: string, quality?: number): Promise<string> {
    if (!this.width || !this.height) return EMPTY_DATA_URL;
    return toDataUrl(await this.toBufferAsync(type, quality), type);
  }

  async convertToBlob({ type, quality }: ImageEncodeOptions = {}): Promise<Blob> {
    const bytes = await this.toBufferAsync(type, quality);
    return new Blob([bytes as BlobPart], { type: imageTypeOf(type) });
  }

  /** The callback gets null if the pixels cannot be had; `convertToBlob` tells why. */
  toBlob(callback: (blob: Blob | null) => void, type?: string, quality?: number): void {
    this.convertToBlob({ type, quality }).then(callback, () => callback(null));
  }

  [PAINT_IMAGE](): PaintImage {
    this.#whole();
    return this.displayList.snapshot();
  }

  #whole() {
    const { width, height } = this;
    if (!width || !height) throw invalidStateError("the canvas's width or height is zero");
    return { x: 0, y: 0, width, height };
  }

  #encodeSync(method: string, type?: string, quality?: number): Uint8Array {
    // Only Node can read pixels synchronously, and its encoders are synchronous too.
    return encodePixels(readPixelsSync(this, this.#whole(), method), type, quality) as Uint8Array;
  }

  /** As in HTML, a value that is not a valid size gives the default. */
  #side(value: number, otherwise: number): number {
    const side = value >>> 0;
    if (side >= 2 ** 31) return otherwise;
    const max = this.displayList.limits.scene_extent;
    if (side > max) throw new RangeError(`a canvas is at most ${max} on a side`);
    return side;
  }
}
