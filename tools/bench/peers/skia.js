// Native Skia, through @napi-rs/canvas. It only records calls, and rasterizes when a pixel is read.
import * as napi from "@napi-rs/canvas";
import { pixelsOf } from "../../../tests/e2e/canvas/support/libraries.js";
import { fastest } from "../support/measure.js";
import { timeFile } from "./canvaskit.js";
import { FONT, scenePainter } from "./painters.js";

napi.GlobalFonts.registerFromPath(FONT.file, FONT.family);
const paint = await scenePainter(napi);

export const readOnePixel = (canvas) => canvas.getContext("2d").getImageData(0, 0, 1, 1);

/** Times `finish(canvas)` on a canvas that has recorded the scene. */
export function timeNativeSkia(scene, finish = readOnePixel) {
  const canvas = napi.createCanvas(scene.width, scene.height);
  const timing = fastest(
    () => finish(canvas),
    () => paint(canvas, scene),
  );
  return { ...timing, picture: pixelsOf(canvas) };
}

/** Canvas 2D cannot ask for Skia's quickest blurs, so on those CanvasKit may be the faster. */
export function timeBestSkia(scene) {
  const native = timeNativeSkia(scene);
  if (!scene.marks.some((mark) => mark.blur || mark.shadow)) return native;
  const wasm = timeFile(scene, scene.file);
  return wasm.milliseconds < native.milliseconds ? wasm : native;
}
