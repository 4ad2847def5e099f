// Each drawing of the feature table, repeated over a frame, beside CanvasKit.
import { drawings } from "../../../../tests/e2e/drawings/index.js";
import { kit, SIZE } from "../../../../tests/e2e/drawings/kit.js";
import { FRAME, recordAndTime } from "../../peers/canvaskit.js";
import { disagreement, geometricMean, timeRender } from "../../support/measure.js";
import { figure, printHead, printRow, speedUp } from "../../support/report.js";

// Not a multiple of the tile size, so that no two copies meet the tiles alike.
const PITCH = 270;

function drawCopies(canvas, draw) {
  for (let y = 7; y + SIZE <= FRAME.height; y += PITCH) {
    for (let x = 7; x + SIZE <= FRAME.width; x += PITCH) {
      const saves = canvas.save();
      canvas.translate(x, y);
      canvas.clipRect([0, 0, SIZE, SIZE], kit.ClipOp.Intersect, false);
      draw(canvas);
      canvas.restoreToCount(saves);
    }
  }
}

export const rows = drawings;

export async function run(features) {
  const groups = new Map();
  printHead(
    "Features, one thread",
    "Feature",
    "CanvasKit, ms",
    "Paintwire, ms",
    "Speed-up",
    "Off by over 64",
  );
  for (const { name, draw } of features) {
    const skia = recordAndTime((canvas) => drawCopies(canvas, draw));
    const ours = await timeRender(skia.file, skia.runs);
    const ratio = skia.milliseconds / ours.milliseconds;
    const times = [skia, ours].map(({ milliseconds }) => figure(milliseconds));
    printRow(name, ...times, speedUp(ratio), disagreement(ours.picture, skia.picture));
    const [group] = name.split(".");
    groups.set(group, [...(groups.get(group) ?? []), { name, ratio }]);
  }

  printHead(
    "Features by group",
    "Group",
    "Drawings",
    "Speed-up, geometric mean",
    "Least",
    "Which is",
  );
  for (const [group, results] of groups) {
    const ratios = results.map(({ ratio }) => ratio);
    const worst = results[ratios.indexOf(Math.min(...ratios))];
    printRow(
      group,
      results.length,
      speedUp(geometricMean(ratios)),
      speedUp(worst.ratio),
      worst.name,
    );
  }
}
