// Every generated scene, small and large, made afresh from the run's seed; and the corpus's scenes.
import { execFileSync } from "node:child_process";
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

/** The corpus has each of these as a list of marks, with a size of its own. */
const CORPUS_SCENES = process.env.PAINTWIRE_CORPUS ? ["osm-sf", "osm-chicago", "tiger"] : [];

export const allRows = () => [
  ...CORPUS_SCENES.map((scene) => ({ name: `${scene}, large`, scene, size: "large" })),
  ...rowsOf(Object.keys(makers)),
];

/** Fewer, for the suites that take longer over each. */
export const sampleRows = () => rowsOf(SAMPLE);

export const sceneTitle = (size) => `Scenes of ${SIZES[size].width}×${SIZES[size].height}`;

/** Copies a row's input to the folder of `--keep`. */
export function keepFile(name, file) {
  if (!keep) return;
  mkdirSync(keep, { recursive: true });
  copyFileSync(file, join(keep, name.replace(/\W+/g, "-") + extname(file)));
}

function marksOf(name, size) {
  if (!CORPUS_SCENES.includes(name))
    return { ...SIZES[size], marks: makers[name]({ ...SIZES[size], random: seededRandom(seed) }) };
  const file = join(process.env.PAINTWIRE_CORPUS, "scenes", `${name}.json.zst`);
  return JSON.parse(execFileSync("zstd", ["-dc", file], { maxBuffer: 2 ** 30 }));
}

/** A `width`, a `height`, the `marks`, whether it `isOpaque`, and the `file` that Skia records. */
export function makeScene(name, size) {
  const { width, height, marks } = marksOf(name, size);
  const file = recordFile({ width, height }, (canvas) => {
    for (const mark of marks) drawWithCanvasKit(canvas, mark);
  });
  keepFile(`${name} ${size}`, file);
  const isOpaque = `${marks[0].rect}` === `0,0,${width},${height}` && marks[0].color[3] === 255;
  return { width, height, marks, isOpaque, file };
}
