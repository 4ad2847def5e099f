// Busy frames, beside CanvasKit and beside Skia built for this machine (@napi-rs/canvas).
import { createCanvas } from "@napi-rs/canvas";
import { FRAME, recordAndTime } from "./canvaskit.js";
import {
  disagreement,
  fastest,
  figure,
  geometricMean,
  printHead,
  printRow,
  speedUp,
  timeRender,
} from "./measure.js";
import { drawWithCanvas2d, drawWithCanvasKit } from "./painters.js";
import { workloads } from "./workloads.js";

/** The canvas only records calls, and rasterizes them all when a pixel is read. That is timed. */
function timeNativeSkia(marks) {
  const { width, height } = FRAME;
  const context = createCanvas(width, height).getContext("2d");
  const timing = fastest(
    () => context.getImageData(0, 0, 1, 1),
    () => {
      context.clearRect(0, 0, width, height);
      context.save();
      for (const mark of marks) drawWithCanvas2d(context, mark);
      context.restore();
    },
  );
  return { ...timing, picture: context.getImageData(0, 0, width, height) };
}

export const rows = () => Object.entries(workloads).map(([name, make]) => ({ name, make }));

export async function run(frames) {
  printHead(
    "Busy frames, one thread",
    "Frame",
    "CanvasKit, ms",
    "Native Skia, ms",
    "Paintwire, ms",
    "Speed-up over the faster",
    "Off by over 64",
  );
  const ratios = [];
  for (const { name, make } of frames) {
    const marks = make();
    const wasm = recordAndTime((canvas) => {
      for (const mark of marks) drawWithCanvasKit(canvas, mark);
    });
    const native = timeNativeSkia(marks);
    const ours = await timeRender(wasm.file, native.runs);
    ratios.push(Math.min(wasm.milliseconds, native.milliseconds) / ours.milliseconds);
    const times = [wasm, native, ours].map(({ milliseconds }) => figure(milliseconds));
    const checks = [wasm, native].map(({ picture }) => disagreement(ours.picture, picture));
    printRow(name, ...times, speedUp(ratios.at(-1)), checks.join(", "));
  }
  printRow("Geometric mean", "", "", "", `**${speedUp(geometricMean(ratios))}**`, "");
}
