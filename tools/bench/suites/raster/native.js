// Generated scenes, beside native Skia (@napi-rs/canvas) and Blend2D.
import { join } from "node:path";
import * as paintwire from "paintwire";
import { temporaryFolder } from "../../../../tests/e2e/support/paintwire.js";
import { drawWithCanvas2d, texturePng } from "../../peers/painters.js";
import { installedPeers } from "../../peers/peers.js";
import { timeBestSkia } from "../../peers/skia.js";
import { allRows, keepFile, makeScene, sceneTitle } from "../../scenes/index.js";
import { geometricMean, middleOf, timeRender, worstDisagreement } from "../../support/measure.js";
import { figure, printHead, printRow, ratioTarget, speedUp } from "../../support/report.js";

/** The least speed-ups that we aim for: the geometric mean, and on any one scene. */
const TARGETS = { Skia: [4, 2], Blend2D: [2, 1] };

export const rows = allRows;

/** A Skia picture would give a shader's shadow as a blurred shape, and so do our work for us. */
async function inputOf(name, scene) {
  if (!scene.marks.some((mark) => mark.shadow && (mark.gradient || mark.pattern)))
    return scene.file;
  const file = join(temporaryFolder(), "scene.pwr");
  const session = await paintwire.connect({ record: file });
  const context = session.createCanvas(scene.width, scene.height).getContext("2d");
  const pattern = context.createPattern(await paintwire.loadImage(texturePng), "repeat");
  for (const mark of scene.marks) drawWithCanvas2d(context, mark, { ...paintwire, pattern });
  await session.commit();
  await session.close();
  keepFile(name, file);
  return file;
}

/** Prints a row, and gives the speed-up over Skia and over each peer, or null. */
async function race({ scene: name, size }, peers) {
  const scene = makeScene(name, size);
  const skia = timeBestSkia(scene);
  const others = [skia, ...peers.map((peer) => peer.time(scene, skia.runs))];
  const ours = await timeRender(await inputOf(`${name} ${size}`, scene), skia.runs);
  const ratios = others.map((other) => other && other.milliseconds / ours.milliseconds);
  printRow(
    name,
    figure(ours.milliseconds),
    ...others.flatMap((other, at) =>
      other ? [figure(other.milliseconds), speedUp(ratios[at])] : ["", ""],
    ),
    worstDisagreement(others.filter(Boolean).map(({ picture }) => [ours.picture, picture])),
  );
  return ratios;
}

function printSummary(peers, results) {
  const headings = ["Peer", "Scenes", "Speed-up, geometric mean", "Median", "Least", "Which is"];
  printHead("Scenes by peer", ...headings);
  for (const [at, { name, version }] of peers.entries()) {
    const drawn = results.filter(({ ratios }) => ratios[at]);
    if (drawn.length === 0) continue;
    const ratios = drawn.map((result) => result.ratios[at]);
    const [mean, least] = [geometricMean(ratios), Math.min(...ratios)];
    const worst = drawn[ratios.indexOf(least)].name;
    printRow(
      `${name} ${version}`,
      drawn.length,
      ...[mean, middleOf(ratios), least].map(speedUp),
      worst,
    );
    ratioTarget(`Raster beside ${name}, geometric mean`, TARGETS[name][0], mean);
    ratioTarget(`Raster beside ${name}, worst scene`, TARGETS[name][1], least);
  }
}

export async function run(chosen) {
  const peers = installedPeers();
  const all = [{ name: "Skia", version: "of @napi-rs/canvas" }, ...peers];
  const results = [];
  for (const size of new Set(chosen.map((row) => row.size))) {
    printHead(
      sceneTitle(size),
      "Scene",
      "Paintwire, ms",
      ...all.flatMap(({ name }) => [`${name}, ms`, "Speed-up"]),
      "Off by over 64",
    );
    for (const row of chosen.filter((other) => other.size === size))
      results.push({ name: row.name, ratios: await race(row, peers) });
  }
  printSummary(all, results);
}
