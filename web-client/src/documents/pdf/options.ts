// What pdf.js takes from a page in a browser: scratch canvases, filters and fonts.
import { dirname, join } from "node:path";
import { installGlobals, registerFilter } from "../../api.js";
import type { Canvas } from "../../canvas/canvas.js";
import { ImageData } from "../../canvas/image-data.js";
import type { ColorFilter } from "../../paint/filter.js";
import type { Session } from "../../session/session.js";
import { findPeer } from "../peers.js";
import { documentFonts, FontFace } from "./fonts.js";
import { installPolyfills } from "./polyfills.js";

type Table = Uint8Array | null | undefined;

/** pdf.js reads pixels only to learn whether text is antialiased, from a canvas of this size. */
const PROBE_SIZE = 10;
const LUMINOSITY_TO_ALPHA = [...Array(15).fill(0), 0.3, 0.59, 0.11, 0, 0];

let lastFilter = 0;

/** pdf.js's transfer functions and soft masks, which in a browser are SVG filters. */
class FilterFactory {
  readonly #ids: string[] = [];

  addFilter(maps?: Table[]): string {
    if (!maps) return "none";
    return this.#register({
      tables: maps.length === 1 ? [maps[0], maps[0], maps[0]] : maps.slice(0, 3),
    });
  }

  addAlphaFilter(map: Table): string {
    return this.#register({ tables: [null, null, null, map] });
  }

  addLuminosityFilter(map: Table): string {
    return this.#register({
      matrix: LUMINOSITY_TO_ALPHA,
      tables: map ? [null, null, null, map] : undefined,
    });
  }

  /** Turns a shape that was drawn with `alpha` into its coverage. */
  addKnockoutFilter(alpha = 0): string {
    const table = Uint8ClampedArray.from({ length: 256 }, (_, value) => value / alpha);
    return this.addAlphaFilter(Uint8Array.from(table));
  }

  destroy(): void {
    for (const id of this.#ids.splice(0)) registerFilter(id);
  }

  #register(filter: ColorFilter): string {
    const id = `paintwire-pdf-${++lastFilter}`;
    this.#ids.push(id);
    registerFilter(id, filter);
    return `url(#${id})`;
  }
}

/** A partly covered pixel, which pdf.js looks for on its probe. A recording has no server to ask. */
function antialiasedPixel(): ImageData {
  return new ImageData(Uint8ClampedArray.of(0, 0, 0, 128), 1, 1);
}

export function canvasFactory(createCanvas: (width: number, height: number) => Canvas) {
  return class CanvasFactory {
    create(width: number, height: number) {
      const canvas = createCanvas(width, height);
      const context = canvas.getContext("2d");
      if (width === PROBE_SIZE && height === PROBE_SIZE) context.getImageData = antialiasedPixel;
      return { canvas, context };
    }

    getNoAlphaContext(canvas: Canvas) {
      return canvas.getContext("2d", { alpha: false });
    }

    reset({ canvas }: { canvas: Canvas }, width: number, height: number): void {
      Object.assign(canvas, { width, height });
    }

    destroy(entry: { canvas: Canvas }): void {
      this.reset(entry, 0, 0);
    }
  };
}

/** Options for pdf.js's `getDocument` that make it draw on canvases of `session`. */
export function pdfOptions(session: Session) {
  installGlobals(session);
  installPolyfills();
  Object.assign(globalThis, { FontFace });
  const folder = dirname(findPeer("pdfjs-dist/package.json", "PDF"));
  return {
    CanvasFactory: canvasFactory((width, height) => session.createOffscreenCanvas(width, height)),
    FilterFactory,
    ownerDocument: { fonts: documentFonts } as unknown as Document,
    disableFontFace: false,
    useSystemFonts: false,
    standardFontDataUrl: `${join(folder, "standard_fonts")}/`,
    cMapUrl: `${join(folder, "cmaps")}/`,
    wasmUrl: `${join(folder, "wasm")}/`,
    isEvalSupported: false,
  };
}
