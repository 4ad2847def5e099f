// Scenes with axes: in the viewer, with a mouse and on a phone, and in exported pictures.
import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "paintwire";
import { needsChromium, screenshot, touchscreen } from "../support/browser.js";
import { render, run, snapshot, temporaryFolder } from "../support/paintwire.js";
import { compare, crop, readPng } from "../support/pictures.js";
import { eventually, PHONE, pixelAt, ready, startHarness } from "../support/viewing.js";

/** The margins of docs/reference/axes.md, in CSS pixels. */
const [LEFT, BOTTOM] = [74, 42];
const SCENE = { width: 1000, height: 500 };
const YEAR = [Date.UTC(2026, 0, 1), Date.UTC(2027, 0, 1)];
const EVENT = Date.UTC(2026, 10, 5, 12, 30, 5, 40);
const NUMBERS = {
  x: { domain: [0, 100], label: "Distance" },
  y: { domain: [1, 1e4], type: "log", label: "Count" },
};
const TIMES = {
  x: { domain: YEAR.map((time) => new Date(time)) },
  y: { domain: [-1, 1] },
  zoom: "x",
};

const stateFolder = temporaryFolder();
const harness = await startHarness({ args: ["--state-dir", stateFolder] });
after(() => harness.stop());
const { server } = harness;

/** A red mark, 4 CSS pixels square at any zoom, at these fractions of the axes. */
async function drawPlot(session, axes, across, up) {
  session.axes = axes;
  session.background = "white";
  const ctx = (session.canvases[0] ?? session.createCanvas(SCENE.width, SCENE.height)).getContext(
    "2d",
  );
  ctx.clearRect(0, 0, SCENE.width, SCENE.height);
  ctx.fillStyle = "red";
  ctx.pinned(across * SCENE.width, (1 - up) * SCENE.height, () => ctx.fillRect(-2, -2, 4, 4));
  await session.commit();
}

async function publish(target, ...plot) {
  const session = await connect(target);
  await drawPlot(session, ...plot);
  await session.close();
}

const recording = join(temporaryFolder(), "numbers.pwr");
await publish({ record: recording }, NUMBERS, 0.25, 0.5);
await publish(server.socketUrl("numbers"), NUMBERS, 0.25, 0.5);
await publish(server.socketUrl("year"), TIMES, (EVENT - YEAR[0]) / (YEAR[1] - YEAR[0]), 0.5);

const domainOf = (page) => page.evaluate(() => viewer.domain);

function assertNear(actual, expected, tolerance) {
  const isNear = expected.every((value, at) => Math.abs(actual[at] - value) <= tolerance);
  assert.ok(isNear, `${actual} is not within ${tolerance} of ${expected}`);
}

/** The middle and the width of what is red, in pixels. */
function findMark({ width, data }) {
  const sum = { weight: 0, x: 0, y: 0 };
  for (let at = 0; at < data.length / 4; at++) {
    const weight =
      data[4 * at] === 255 && data[4 * at + 1] === data[4 * at + 2]
        ? 1 - data[4 * at + 1] / 255
        : 0;
    sum.weight += weight;
    sum.x += weight * ((at % width) + 0.5);
    sum.y += weight * (Math.floor(at / width) + 0.5);
  }
  return [sum.x / sum.weight, sum.y / sum.weight, Math.sqrt(sum.weight)];
}

/** The area within the axes, in the page's CSS pixels. `at` takes fractions of the axes. */
async function plotArea(page) {
  const box = await page.locator("canvas").boundingBox();
  const [width, height] = [box.width - LEFT, box.height - BOTTOM];
  return { width, at: (across, up) => [LEFT + across * width, box.y + (1 - up) * height] };
}

/** The texts of the axes, as the viewer draws them now. */
function labelsOf(page) {
  return page.evaluate(() => {
    const texts = [];
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.fillText = (text) => texts.push(text);
    viewer.draw(context);
    return texts;
  });
}

async function dragMouse(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up();
}

test("a plot fills the window, with ticks, titles and a readout", async (t) => {
  const page = await harness.open(t, "/s/numbers?bare");
  const area = await plotArea(page);
  // A pinned group lies on whole pixels.
  assertNear(findMark(await screenshot(page)), [...area.at(0.25, 0.5).map(Math.round), 4], 0.1);
  const across = ["0", "10", "20", "30", "40", "50", "60", "70", "80", "90", "100", "Distance"];
  const up = "1 2 5 10 20 50 100 200 500 1000 2000 5000 10000 Count".split(" ");
  assert.deepEqual(await labelsOf(page), [...across, ...up]);

  await page.mouse.move(...area.at(0.5, 0.5));
  assert.deepEqual(await page.locator(".readout .value").allInnerTexts(), ["50.0", "100"]);
  await page.mouse.move(10, 10);
  await page.locator(".readout").waitFor({ state: "hidden" });
});

test("categories stand in for numbers, and long ones widen the margin", async (t) => {
  const x = { domain: [-0.5, 2.5], categories: ["Tea", "Two\nlines", "Café"] };
  const y = { domain: [1.5, -0.5], categories: ["North", "The far north-west coast"] };
  await drawPlot(await harness.connect(t, "named"), { x, y }, 0, 0.5);
  const page = await harness.open(t, "/s/named?bare");
  assert.deepEqual(await labelsOf(page), ["Tea", "Two lines", "Café", "North", "The far north-w…"]);
  const area = await plotArea(page);
  await page.mouse.move(...area.at(0.9, 0.3));
  const values = await page.locator(".readout .value").allInnerTexts();
  assert.deepEqual(values, ["Café", "The far north-west coast"]);
  assert.equal(await page.evaluate(() => viewer.camera.area.left), LEFT + 16 * 7 - 48);
});

test("a scene with a frame keeps its shape, and gets each axis once its own is out of sight", async (t) => {
  const frame = { x: 200, y: 100, width: 500, height: 300 };
  const axes = {
    x: { domain: [0, 50], label: "Across" },
    y: { domain: [0, 3], label: "Up" },
    frame,
  };
  await drawPlot(await harness.connect(t, "framed"), axes, 0.45, 0.5);
  const page = await harness.open(t, "/s/framed?bare");
  assert.deepEqual(await labelsOf(page), []);
  assert.equal(await page.evaluate(() => viewer.view.zoomY), undefined);

  const titlesAt = async (view) => {
    await page.evaluate((wanted) => viewer.setView(wanted), view);
    await ready(page);
    return (await labelsOf(page)).filter((text) => /^[A-Z]/.test(text));
  };
  assert.deepEqual(await titlesAt({ x: 100, y: 200, zoom: 4 }), ["Across"]);
  assert.deepEqual(await titlesAt({ x: 400, y: 200, zoom: 4 }), ["Across", "Up"]);
  await page.mouse.move(...findMark(await screenshot(page)).slice(0, 2));
  assert.deepEqual(await page.locator(".readout .value").allInnerTexts(), ["25.00", "1.500"]);

  // In a picture of the frame alone, the axes are those of a whole plot of its size.
  const cut = await snapshot(server.socketUrl("framed"), ["--axes", "--rect", "200,100,500,300"]);
  await publish(server.socketUrl("unframed"), { ...axes, frame: undefined }, 0.5, 0.5);
  const whole = await snapshot(server.socketUrl("unframed"), ["--axes", "--scale", "0.5x0.6"]);
  assert.equal(compare(cut, whole).largest, 0);
});

test("a dragged box is zoomed to, the address holds it, and Back undoes it", async (t) => {
  const page = await harness.open(t, "/s/numbers");
  const area = await plotArea(page);
  await page.keyboard.down("Shift");
  await dragMouse(page, area.at(0.2, 0.75), area.at(0.4, 0.25));
  await page.keyboard.up("Shift");
  await ready(page, () => location.hash !== "");
  const boxed = await domainOf(page);
  assertNear([...boxed.x, ...boxed.y.map(Math.log10)], [20, 40, 1, 3], 0.15);
  assertNear(findMark(await screenshot(page)), [...area.at(0.25, 0.5), 4], 5);

  const address = page.url();
  await page.evaluate(() => history.back());
  await ready(page, () => viewer.fit === "auto");
  assert.deepEqual(await domainOf(page), { x: [0, 100], y: [1, 1e4] });

  await page.evaluate(() => history.forward());
  await ready(page, () => !viewer.fit);
  await page.setViewportSize({ width: 500, height: 700 });
  await ready(page, () => viewer.size.width === 500 && !viewer.fit);
  for (const shown of [page, await harness.open(t, address, PHONE)]) {
    const { x, y } = await domainOf(shown);
    assertNear([...x, ...y], [...boxed.x, ...boxed.y], 0.01);
  }
});

test("in a scene without axes, a dragged box keeps its shape", async (t) => {
  await drawPlot(await harness.connect(t, "picture"), undefined, 0.3, 0.5);
  const page = await harness.open(t, "/s/picture?bare");
  await page.keyboard.down("Shift");
  await dragMouse(page, [200, 225], [400, 275]);
  await ready(page, () => viewer.view.zoom > 1);
  assert.deepEqual(await page.evaluate(() => viewer.view), { x: 200, y: 175, zoom: 4 });
});

test("the wheel zooms in x alone if the scene says so, or in the axis that it is over", async (t) => {
  const page = await harness.open(t, "/s/year");
  const area = await plotArea(page);
  const turn = async (point, delta) => {
    const before = JSON.stringify(await domainOf(page));
    await page.mouse.move(...point);
    await page.mouse.wheel(0, delta);
    await ready(page, (text) => JSON.stringify(viewer.domain) !== text, before);
    return domainOf(page);
  };
  const { x, y } = await turn(area.at(0.5, 0.3), -100);
  assert.deepEqual(y, [-1, 1]);
  assertNear([x[0] - YEAR[0]], [YEAR[1] - x[1]], 1000);
  assert.deepEqual(await turn(area.at(0.5, 0.3), 100), { x: YEAR, y: [-1, 1] });

  await page.goto(`${server.origin}/s/numbers`);
  await ready(page);
  const overY = await turn(area.at(-0.05, 0.5), -100);
  assert.deepEqual(overY.x, [0, 100]);
  assert.ok(overY.y[0] > 1 && overY.y[1] < 1e4);
});

test("a year zooms to milliseconds, and pans there by whole pixels", async (t) => {
  const page = await harness.open(t, `/s/year?bare#x=${EVENT - 45},${EVENT + 55}`);
  const area = await plotArea(page);
  const [x, y] = area.at(0.45, 0.5);
  const before = findMark(await screenshot(page));
  // The view and the pinned group are each rounded to a pixel.
  assertNear(before, [x, y, 4], 1);
  const labels = await labelsOf(page);
  assert.deepEqual([labels[0], labels[4]], [":05.00", ":05.04"]);
  assert.ok(labels.includes("2026-11-05 12:30 UTC"));

  const { zoom } = await page.evaluate(() => viewer.view);
  await dragMouse(page, [400, 100], [437, 160]);
  await page.mouse.move(10, 10);
  await ready(page);
  assertNear(findMark(await screenshot(page)), [before[0] + 37, y, 4], 0.1);
  assert.equal(await page.evaluate(() => viewer.view.zoom), zoom);
});

test("the part of a plot that lies under an axis gets no clicks", async (t) => {
  const session = await harness.connect(t, "clicked");
  await drawPlot(session, NUMBERS, 0, 0);
  const page = await harness.open(t, "/s/clicked?bare#x=50,60");
  const clicked = once(session, "click");
  await page.mouse.click(LEFT - 20, 100);
  await page.mouse.click(LEFT + 363, 100);
  assertNear([(await clicked)[0].x], [550], 0.1);
});

test("a live plot keeps the values that are zoomed to, or follows its end", async (t) => {
  const session = await harness.connect(t, "live");
  const grow = (end) => drawPlot(session, { x: { domain: [0, end] }, zoom: "x" }, 30 / end, 0.5);
  await grow(100);
  const page = await harness.open(t, "/s/live?bare");
  const growTo = async (end) => {
    const commit = await page.evaluate(() => viewer.stats.commit);
    await grow(end);
    await ready(page, (before) => viewer.stats.commit > before, commit);
    return (await domainOf(page)).x;
  };
  assert.deepEqual(await growTo(120), [0, 120]);
  await page.evaluate(() => viewer.setDomain({ x: [20, 40] }));
  assertNear(await growTo(200), [20, 40], 1e-9);
  assertNear(findMark(await screenshot(page)), [400, (600 - BOTTOM) / 2, 4], 0.6);
  await page.evaluate(() => viewer.setDomain({ x: [190, 200] }));
  assertNear(await growTo(230), [220, 230], 1e-9);
});

test("the address holds the view of a live plot that never rests", async (t) => {
  const session = await harness.connect(t, "restless");
  let end = 100;
  const grow = () => drawPlot(session, { x: { domain: [0, end++] }, zoom: "x" }, 0.5, 0.5);
  await grow();
  const page = await harness.open(t, "/s/restless");
  await page.evaluate(() => viewer.setDomain({ x: [20, 40] }));
  while (!page.url().endsWith("#x=20,40") && end < 400) await Promise.all([grow(), sleep(30)]);
  assert.match(page.url(), /#x=20,40$/);
});

test("a zoomed plot shows its values in every frame while its domains change", async (t) => {
  const session = await harness.connect(t, "shifting");
  const grow = (end) => {
    const axes = { x: { domain: [0, end] }, y: { domain: [-end, 50] } };
    return drawPlot(session, axes, 30 / end, end / (end + 50));
  };
  await grow(100);
  const page = await harness.open(t, "/s/shifting?bare#x=29.9,30.1&y=-0.1,0.1");
  await page.evaluate(
    ([x, y]) => {
      const context = new OffscreenCanvas(innerWidth, innerHeight).getContext("2d");
      window.marks = [];
      viewer.on("scenechange", () => {
        viewer.draw(context);
        marks.push([...context.getImageData(x, y, 1, 1).data].join());
      });
    },
    [(800 + LEFT) / 2, (600 - BOTTOM) / 2],
  );
  for (const [at, end] of [120, 200, 150].entries()) {
    await grow(end);
    await ready(page, (count) => marks.length > count, at);
  }
  assert.deepEqual(await page.evaluate(() => marks), Array(3).fill("255,0,0,255"));
});

test(
  "on a phone, a tap reads out, a pinch zooms, and the toolbar starts a box",
  needsChromium("touch"),
  async (t) => {
    const page = await harness.open(t, "/s/year", PHONE);
    const area = await plotArea(page);
    const touch = await touchscreen(page);
    await page.touchscreen.tap(...area.at(0.5, 0.75));
    const [date, value] = await page.locator(".readout .value").allInnerTexts();
    assert.equal(date, "2026-07-02");
    assertNear([Number(value)], [0.5], 0.01);

    await page.getByLabel("Zoom to a box").tap();
    await touch("touchStart", area.at(0.5, 0.4));
    await touch("touchMove", area.at(0.75, 0.6));
    await touch("touchEnd");
    await ready(page, () => !viewer.fit);
    const fractions = async () =>
      (await domainOf(page)).x.map((time) => (time - YEAR[0]) / (YEAR[1] - YEAR[0]));
    assertNear(await fractions(), [0.5, 0.75], 0.005);

    await touch("touchStart", area.at(0.4, 0.5), area.at(0.6, 0.5));
    await touch("touchMove", area.at(0.3, 0.5), area.at(0.7, 0.5));
    await touch("touchMove", area.at(0.1, 0.5), area.at(0.9, 0.5));
    await touch("touchEnd");
    await eventually(async () => (await fractions())[1] < 0.67, "the pinch");
    await ready(page);
    assertNear(await fractions(), [0.625 - 1 / 32, 0.625 + 1 / 32], 0.005);
    assert.deepEqual((await domainOf(page)).y, [-1, 1]);
  },
);

test("render, snapshot and HTTP add the same axes, where the viewer has them", async (t) => {
  const args = ["--scale", "1.452x2.232", "--pixel-ratio", "2"];
  const rendered = await render(recording, [...args, "--axes"]);
  assert.deepEqual([rendered.width, rendered.height], [1600, 1200]);
  assertNear(findMark(rendered), [2 * LEFT + 363, 558, 8], 0.1);
  const plain = await render(recording, args);
  assert.equal(compare(crop(rendered, 2 * LEFT, 0, 1452, 1116), plain).largest, 0);

  const address = `${server.origin}/s/numbers/image.png?scale=1.452x2.232&pixel-ratio=2&axes=1`;
  const fetched = readPng(Buffer.from(await (await fetch(address)).arrayBuffer()));
  const snapped = await snapshot(server.socketUrl("numbers"), [...args, "--axes"]);
  for (const picture of [fetched, snapped]) assert.equal(compare(picture, rendered).largest, 0);

  // The browser draws the text in its own way, but the lines and the ticks are the same.
  const shown = await screenshot(
    await harness.open(t, "/s/numbers?bare", { deviceScaleFactor: 2 }),
  );
  const withoutText = (picture) => crop(picture, 2 * LEFT - 12, 0, 1464, 1128);
  assert.ok(compare(withoutText(shown), withoutText(rendered)).largest <= 2);
  assert.deepEqual(pixelAt(rendered, 2 * LEFT + 726, 1122), [120, 120, 120]);
  const hasInk = (picture) => picture.data.some((byte) => byte < 100);
  assert.ok(hasInk(crop(rendered, 800, 1166, 150, 24)) && hasInk(crop(rendered, 0, 510, 30, 90)));
});

test("axes are stored with the scene, and a picture of a scene without them says so", async () => {
  const stored = await render(join(stateFolder, "scenes", "numbers.pwr"), ["--axes"]);
  assert.equal(compare(stored, await render(recording, ["--axes"])).largest, 0);
  const output = join(temporaryFolder(), "out.png");
  const { stderr } = await run(["snapshot", server.socketUrl("document"), "--axes", "-o", output]);
  assert.match(stderr, /the scene has no axes to draw/);
  const response = await fetch(`${server.origin}/s/numbers/image.png?axes=1&scale=17x1`);
  assert.match(await response.text(), /over the limit of 16384 on a side/);
});

test("axes that make no sense are refused by name, and the session goes on", async (t) => {
  const session = await harness.connect(t, "refused");
  const mistakes = [
    [{ x: { domain: [3, 3] } }, /axes\.x\.domain is \[3, 3\], but it must not be empty/],
    [
      { y: { domain: [0, 10], type: "log" } },
      /axes\.y\.domain .* a log axis needs positive values/,
    ],
    [{ x: { domain: [0, Number.NaN] } }, /axes\.x\.domain .* finite/],
    [{ x: { domain: [0, 1e18], type: "time" } }, /axes\.x\.domain .* milliseconds since 1970/],
    [{ x: { domain: ["a", "b"] } }, /axes\.x\.domain must be two numbers/],
    [{ y: { domain: [0, 1], type: "date" } }, /axes\.y\.type is "date"/],
    [{ y: { domain: [0, 1], label: "é".repeat(128) } }, /axes\.y\.label is over the limit/],
    [{ x: { domain: [0, 1], categories: ["x".repeat(4095)] } }, /axes\.x\.categories is over/],
    [{ frame: { x: 0, y: 0, width: 0, height: 1 } }, /axes\.frame/],
    [{ zoom: "both" }, /axes\.zoom is "both"/],
  ];
  for (const [axes, message] of mistakes)
    await assert.rejects(drawPlot(session, axes, 0, 0), message);
  await drawPlot(session, NUMBERS, 0, 0);
});
