// Captured pages, beside CanvasKit replaying the same files.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fill, kit } from "../../../../tests/e2e/drawings/kit.js";
import { corpusPages } from "../../../../tests/e2e/support/corpus.js";
import { compare } from "../../../../tests/e2e/support/pictures.js";
import { timeCanvasKit } from "../../peers/canvaskit.js";
import { disagreement, geometricMean, timeRender } from "../../support/measure.js";
import { figure, printHead, printRow, ratioTarget, speedUp } from "../../support/report.js";

export function loadPage(folder) {
  const page = JSON.parse(readFileSync(join(folder, "layers.json")));
  // The page's own background is a layer of one colour.
  page.background = page.layers[0].color ?? page.background;
  page.layers = page.layers.filter(({ file }) => file);
  for (const layer of page.layers) {
    const bytes = execFileSync("zstd", ["-dcf", join(folder, layer.file)], { maxBuffer: 2 ** 30 });
    layer.picture = kit.MakePicture(bytes);
    layer.paint = fill(kit.BLACK, { alphaf: layer.opacity ?? 1 });
  }
  return page;
}

function drawLayers(canvas, layers, isolated) {
  for (const { picture, paint, transform, clip, opacity } of layers) {
    const [a, b, c, d, e, f] = transform;
    const saves = canvas.save();
    canvas.concat([a, c, e, b, d, f, 0, 0, 1]);
    canvas.clipRect(kit.XYWHRect(...clip), kit.ClipOp.Intersect, false);
    if (isolated || opacity < 1) canvas.saveLayer(paint);
    canvas.drawPicture(picture);
    canvas.restoreToCount(saves);
  }
}

/** Skia is spared a surface for each layer, and the background, wherever the picture allows. */
export function timeSkia(page) {
  const time = ({ isolated, cleared }) =>
    timeCanvasKit(page, (canvas) => {
      if (cleared) canvas.clear(kit.parseColorString(page.background));
      drawLayers(canvas, page.layers, isolated);
    });
  const full = time({ isolated: true, cleared: true });
  return [time({ cleared: true }), time({})]
    .filter(({ picture }) => compare(picture, full.picture).percentOver(24) < 0.01)
    .reduce((best, next) => (next.milliseconds < best.milliseconds ? next : best), full);
}

export const rows = corpusPages;

export async function run(pages) {
  printHead(
    "Captured pages, one thread",
    "Page",
    "Size",
    "CanvasKit, ms",
    "Paintwire, ms",
    "Speed-up",
    "Off by over 64",
  );
  const ratios = [];
  for (const { name, folder } of pages) {
    const page = loadPage(folder);
    const skia = timeSkia(page);
    const ours = await timeRender(folder, skia.runs);
    ratios.push(skia.milliseconds / ours.milliseconds);
    const times = [skia, ours].map(({ milliseconds }) => figure(milliseconds));
    printRow(
      name,
      `${page.width}×${page.height}`,
      ...times,
      speedUp(ratios.at(-1)),
      disagreement(ours.picture, skia.picture),
    );
  }
  printRow("Geometric mean", "", "", "", `**${speedUp(geometricMean(ratios))}**`, "");
  ratioTarget("Captured pages, beside CanvasKit", 8, geometricMean(ratios));
}
