// What a view's pixel ratio and zoom do to drawing that follows the zoom, and to all other drawing.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { screenshot } from "../support/browser.js";
import { run, snapshot } from "../support/paintwire.js";
import { readPng } from "../support/pictures.js";
import { jump, pixelAt, ready, startHarness, statsOf } from "../support/viewing.js";

const harness = await startHarness();
after(() => harness.stop());
const { server } = harness;

/** A black line, 4 CSS pixels wide, down the middle. From a zoom of 3, the paper is yellow. */
async function drawRoad(t, name) {
  const session = await harness.connect(t, name);
  const ctx = session.createCanvas(256, 256).getContext("2d");
  Object.assign(ctx, { minZoom: 3, fillStyle: "yellow" }).fillRect(0, 0, 256, 256);
  Object.assign(ctx, { minZoom: 0, lineUnits: "screen", lineWidth: 4 });
  ctx.moveTo(128, 0);
  ctx.lineTo(128, 256);
  ctx.stroke();
  session.background = "white";
  await session.commit();
}

function measure(picture) {
  const row = Array.from({ length: picture.width }, (_, x) => pixelAt(picture, x, 10));
  const width = row.reduce((sum, [red]) => sum + 1 - red / 255, 0);
  return { width: Math.round(10 * width) / 10, isYellow: row[0][2] === 0 };
}

test("pictures and tiles are drawn at the zoom that their scale and pixel ratio give", async (t) => {
  await drawRoad(t, "road");
  const fetched = async (route) =>
    readPng(Buffer.from(await (await fetch(`${server.origin}/s/road/${route}`)).arrayBuffer()));
  const snapped = (...args) => snapshot(server.socketUrl("road"), args);
  const cases = [
    [snapped("--scale", 4), 4, true],
    [snapped("--scale", 4, "--pixel-ratio", 2), 8, false],
    [snapped("--scale", 3 * 1.1, "--pixel-ratio", 1.1), 4.4, true],
    [snapped("--scale", "1x3"), 4, true],
    [fetched("image.png?scale=4&pixel-ratio=2"), 8, false],
    [fetched("tiles/0/0/0@2x.png"), 8, false],
    [fetched("tiles/2/2/0@3x.png"), 6, undefined],
  ];
  for (const [picture, width, isYellow] of cases) {
    const measured = measure(await picture);
    assert.equal(measured.width, width);
    if (isYellow !== undefined) assert.equal(measured.isYellow, isYellow);
  }
  const { stderr } = await run([
    "snapshot",
    server.socketUrl("road"),
    "--pixel-ratio",
    "0",
    "-o",
    "-",
  ]);
  assert.match(stderr, /the pixel ratio must be a number from 0.125 to 64, not '0'/);
});

test("a viewer at rest has the detail of its own zoom, in place of a gesture's", async (t) => {
  await drawRoad(t, "gesture");
  const page = await harness.open(t, "/s/gesture?bare", { deviceScaleFactor: 1.5 });
  // The gesture's tiles have a scale of 4, which is a zoom under 3.
  await page.evaluate(() => viewer.moveView({ zoom: 3.2 }));
  await ready(page, () => viewer.view.zoom === 3.2);
  assert.deepEqual(measure(await screenshot(page)), { width: 6, isYellow: true });
  await jump(page, { x: 128 - 400 / 1e8, y: 100, zoom: 1e8 });
  assert.equal(await page.evaluate(() => viewer.view.zoom), 1e8);
  assert.deepEqual(measure(await screenshot(page)), { width: 6, isYellow: true });
});

test("viewers at one scale share tiles across pixel ratios, unless the layer follows the zoom", async (t) => {
  await drawRoad(t, "apart");
  const plain = await harness.connect(t, "shared");
  plain.createCanvas(256, 256).getContext("2d").fillRect(20, 20, 100, 100);
  await plain.commit();
  const rasterized = async (name, ratio) => {
    const address = `/s/${name}?bare&stats#x=0&y=0&zoom=${2 / ratio}`;
    const page = await harness.open(t, address, { deviceScaleFactor: ratio });
    return (await statsOf(page)).server.rasterized;
  };
  assert.deepEqual([await rasterized("shared", 1), await rasterized("shared", 2)], [4, 4]);
  assert.deepEqual([await rasterized("apart", 1), await rasterized("apart", 2)], [4, 8]);
});
