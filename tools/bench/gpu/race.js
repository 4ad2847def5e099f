// Heavy scenes on a GPU: beside our native back end, and beside Skia's Vulkan back end.
import { availableParallelism, cpus } from "node:os";
import * as skia from "skia-canvas";
import { paintwire } from "../../../tests/e2e/support/paintwire.js";
import { FONT, scenePainter } from "../peers/painters.js";
import { makeScene } from "../scenes/index.js";
import * as host from "../suites/raster/host.js";
import { disagreement, geometricMean, timeRender } from "../support/measure.js";
import { filter, seed, update } from "../support/options.js";
import * as report from "../support/report.js";
import { updateDocs } from "../update.js";

const SCENES = ["map", "roads", "scatter plot", "paths", "radial gradients", "blur filters"];

const { figure, printHead, printRow, speedUp } = report;
const hardware = /^vulkan.*\[auto\]$/m.test((await paintwire(["devices"])).stdout);
const { engine } = new skia.Canvas(1, 1);
// Without a GPU, small frames only show that this program runs.
const [size, runs] = hardware ? ["large", 20] : ["small", 1];

skia.FontLibrary.use(FONT.family, FONT.file);
const paint = await scenePainter(skia);

/** The canvas records calls, and an export rasterizes and reads back. Only that is timed. */
function timeSkia(scene) {
  const canvas = new skia.Canvas(scene.width, scene.height);
  let best = { wall: Infinity };
  // Skia gets the faster of its two kinds of antialiasing.
  for (const msaa of engine.msaa.filter((samples) => samples === 0 || samples === 4)) {
    for (let run = 0; run <= runs; run++) {
      paint(canvas, scene);
      const start = performance.now();
      const data = canvas.toBufferSync("raw", { msaa });
      const wall = performance.now() - start;
      if (wall < best.wall) best = { wall, picture: { ...scene, data } };
    }
  }
  return best;
}

async function raceNative() {
  const chosen = host.rows().filter(({ name }) => filter.test(name));
  const results = await host.measureRows(hardware ? chosen : chosen.slice(0, 1), hardware ? 7 : 1);
  host.printTimes("Processor time for a cold view, on a GPU", results, "all");
  host.printTimes("Time until a cold view is whole, on a GPU", results, "wall");
  host.printTraffic("Traffic to and from a GPU", results);
  return results;
}

async function raceSkia(scenes) {
  const headings = ["Scene", "skia-canvas", "Paintwire", "Speed-up", "Off by over 64"];
  printHead("Frames read back a second, on a GPU", ...headings);
  const ratios = [];
  for (const [name, scene] of scenes) {
    const peer = timeSkia(scene);
    const ours = await timeRender(scene.file, runs, {
      threads: availableParallelism(),
      backend: "vulkan",
    });
    ratios.push(peer.wall / ours.wall);
    const rates = [peer, ours].map(({ wall }) => figure(1000 / wall));
    printRow(name, ...rates, speedUp(ratios.at(-1)), disagreement(ours.picture, peer.picture));
  }
  return geometricMean(ratios);
}

const scenes = SCENES.filter((name) => filter.test(name)).map((name) => [
  name,
  makeScene(name, size),
]);
printHead("GPU machine", "Processor", "Cores", "Skia's renderer", "Its device", "Seed");
printRow(cpus()[0].model, availableParallelism(), engine.renderer, engine.device, seed);
const [views, overSkia] = [await raceNative(), await raceSkia(scenes)];

if (!hardware) {
  console.error("\nThere is no hardware GPU here, so these are not GPU figures.");
} else if (engine.renderer !== "GPU") {
  console.error(`\nskia-canvas did not use the GPU, so its figures are void: ${engine.error}`);
  process.exitCode = 1;
} else {
  host.addTargets("On a GPU, processor time beside the native back end", views, "all");
  const sooner = geometricMean(host.gains(views, "again", "wall"));
  report.ratioTarget(
    "On a GPU, a cold view's tiles a second beside the native back end",
    5,
    sooner,
  );
  report.ratioTarget("On a GPU, frames read back beside Skia's Vulkan", 2, overSkia);
  report.printTargets();
  if (update) updateDocs(report.takePrinted());
}
