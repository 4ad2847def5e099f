// `paintwire`, in Node.
/// <reference types="node" />

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import * as api from "../api.js";
import { isWoff } from "../platform/font-sources.js";
import { setPlatform } from "../platform/platform.js";
import type { Producer } from "../producer/producer.js";
import { createFile, load } from "./files.js";
import { bundledFonts, substituteFamily, systemFonts } from "./fonts.js";
import { decodeImage, encodeImage } from "./images.js";
import { socketInWorker, unpackWoffSync } from "./threads.js";

export * from "../api.js";

const GLOBALS = [
  "CanvasGradient",
  "CanvasPattern",
  "CanvasRenderingContext2D",
  "createImageBitmap",
  "DOMMatrix",
  "DOMPoint",
  "Image",
  "ImageBitmap",
  "ImageData",
  "Path2D",
  "TextMetrics",
] as const;

function installGlobals(producer: Producer): void {
  class OffscreenCanvas extends api.Canvas {
    constructor(width: number, height: number) {
      super(producer, width, height);
    }

    static override [Symbol.hasInstance](value: unknown): boolean {
      return value instanceof api.Canvas;
    }
  }
  const classes = Object.entries(api).filter(([name]) =>
    (GLOBALS as readonly string[]).includes(name),
  );
  Object.assign(globalThis, Object.fromEntries(classes), { OffscreenCanvas });
}

setPlatform({
  socket: socketInWorker,
  createFile,
  randomBytes: (count) => Uint8Array.from(randomBytes(count)),
  load,
  decodeImage,
  encodeImage,
  loadFont(source) {
    const bytes = source instanceof Uint8Array ? source : readFileSync(source);
    return isWoff(bytes) ? unpackWoffSync(bytes) : bytes;
  },
  bundledFonts,
  systemFonts,
  substituteFamily,
  installGlobals,
});
