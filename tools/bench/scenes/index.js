// Every generated scene, small and large, made afresh from the run's seed.
import { copyFileSync, mkdirSync } from "node:fs";
import { extname, join } from "node:path";
import { seededRandom } from "../../../tests/e2e/support/random.js";
import { FRAME, recordFile } from "../peers/canvaskit.js";
import { drawWithCanvasKit } from "../peers/painters.js";
import { keep, seed } from "../support/options.js";
import { markScenes } from "./marks.js";
import { pictureScenes } from "./pictures.js";

export const SIZES = { large: FRAME, small: { width: 480, height: 270 } };

const makers = { ...pictureScenes, ...markScenes };

const SAMPLE = [...Object.keys(pictureScenes), "paths", "linear gradients", "enlarged images"];

const rowsOf = (names) =>
  Object.keys(SIZES).flatMap((size) =>
    names.map((scene) => ({ name: `${scene}, ${size}`, scene, size })),
  );

export const allRows = () => rowsOf(Object.keys(makers));

/** Fewer, for the suites that take longer over each. */
export const sampleRows = () => rowsOf(SAMPLE);

export const sceneTitle = (size) => `Scenes of ${SIZES[size].width}×${SIZES[size].height}`;

/** Copies a row's input to the folder of `--keep`. */
export function keepFile(name, file) {
  if (!keep) return;
  mkdirSync(keep, { recursive: true });
  copyFileSync(file, join(keep, name.replace(/\W+/g, "-") + extname(file)));
}

/** A `width`, a `height`, the `marks`, and the `file` that Skia records of them. */
export function makeScene(name, size) {
  const frame = SIZES[size];
  const marks = makers[name]({ ...frame, random: seededRandom(seed) });
  const file = recordFile(frame, (canvas) => {
    for (const mark of marks) drawWithCanvasKit(canvas, mark);
  });
  keepFile(`${name} ${size}`, file);
  return { ...frame, marks, file };
}
