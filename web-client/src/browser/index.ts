// `paintwire`, in a browser.

import { Canvas } from "../canvas/canvas.js";
import { type FontSource, isWoff } from "../platform/font-sources.js";
import { download, setPlatform } from "../platform/platform.js";
import { Connection } from "../protocol/connection.js";
import { loadBundledFonts } from "./fonts.js";
import { decodeImage, encodeImage, installGlobals, nativeImage, nativeText } from "./native.js";

export * from "../api.js";

// Libraries such as Chart.js take any other canvas for an element of the page.
Object.setPrototypeOf(Canvas.prototype, OffscreenCanvas.prototype);

const bundled: FontSource[] = await loadBundledFonts();

setPlatform({
  base: globalThis.document?.baseURI ?? globalThis.location?.href,
  socket: (address, roles) => (listener) => new Connection(address, roles, listener),
  createFile() {
    throw new TypeError("a browser has no files: record to an object with a write(bytes) method");
  },
  randomBytes: (count) => crypto.getRandomValues(new Uint8Array(count)),
  load: download,
  decodeImage,
  nativeImage,
  encodeImage,
  async loadFont(source) {
    const bytes = source instanceof Uint8Array ? source : await download(source);
    return isWoff(bytes) ? (await import("../text/woff.js")).unpackWoff(bytes) : bytes;
  },
  bundledFonts: () => bundled,
  nativeText,
  installGlobals,
});
