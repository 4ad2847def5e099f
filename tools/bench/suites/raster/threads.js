// Two threads beside one, by the clock on the wall.

import { makeScene, sampleRows } from "../../scenes/index.js";
import { exactness, geometricMean, timeRender } from "../../support/measure.js";
import { figure, printHead, printRow, ratioTarget, speedUp } from "../../support/report.js";

const RUNS = 20;

export const rows = () => sampleRows().filter(({ size }) => size === "large");

export async function run(chosen) {
  printHead("Threads", "Scene", "One thread, ms", "Two threads, ms", "Speed-up");
  const ratios = [];
  for (const { scene, size } of chosen) {
    const { file } = makeScene(scene, size);
    const one = await timeRender(file, RUNS);
    const two = await timeRender(file, RUNS, { threads: 2 });
    ratios.push(one.wall / two.wall);
    const check = exactness(one.picture.data.equals(two.picture.data));
    printRow(scene, figure(one.wall), figure(two.wall), speedUp(ratios.at(-1)) + check);
  }
  ratioTarget("Two threads beside one", 1.8, geometricMean(ratios));
}
