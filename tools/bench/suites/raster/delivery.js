// From ops to compressed tiles: all that the server spends, beside Skia and its PNG encoder.
import { startServer } from "../../../../tests/e2e/support/paintwire.js";
import { timeNativeSkia } from "../../peers/skia.js";
import { makeScene, sampleRows } from "../../scenes/index.js";
import { processorTime } from "../../support/cold_view.js";
import { disagreement, geometricMean } from "../../support/measure.js";
import {
  figure,
  kilobytes,
  printHead,
  printRow,
  ratioTarget,
  speedUp,
} from "../../support/report.js";
import { countedSnapshot } from "./coding.js";

const RUNS = 4;
const TARGETS = { large: 10, small: 4 };

/** Each run is a new session, so nothing is cached. */
async function timeServer(file) {
  const server = await startServer();
  let best = { milliseconds: Infinity };
  for (let run = 0; run < RUNS; run++) {
    const start = processorTime(server.pid).all;
    await server.publish(file, `scene-${run}`);
    const result = await countedSnapshot(server, `scene-${run}`, "lossless");
    const milliseconds = processorTime(server.pid).all - start;
    if (milliseconds < best.milliseconds) best = { ...result, milliseconds };
  }
  await server.stop();
  return best;
}

export const rows = sampleRows;

export async function run(chosen) {
  printHead(
    "Ops in, compressed pixels out",
    "Scene",
    "Skia and PNG, CPU ms",
    "Paintwire, CPU ms",
    "Less by",
    "PNG, KB",
    "Tiles, KB",
    "Off by over 64",
  );
  const ratios = {};
  for (const { name, scene: kind, size } of chosen) {
    const scene = makeScene(kind, size);
    let png;
    const skia = timeNativeSkia(scene, (canvas) => {
      png = canvas.encodeSync("png");
    });
    const ours = await timeServer(scene.file);
    const ratio = skia.milliseconds / ours.milliseconds;
    ratios[size] = [...(ratios[size] ?? []), ratio];
    printRow(
      name,
      ...[skia, ours].map(({ milliseconds }) => figure(milliseconds)),
      speedUp(ratio),
      ...[png.length, ours.bytes].map(kilobytes),
      disagreement(ours.picture, skia.picture),
    );
  }
  for (const [size, all] of Object.entries(ratios))
    ratioTarget(
      `Ops to compressed tiles beside Skia and PNG, ${size}`,
      TARGETS[size],
      geometricMean(all),
    );
}
