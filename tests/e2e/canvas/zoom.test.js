// Screen units, pinned groups and zoom ranges, from the canvas to pictures.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connect, Path2D } from "paintwire";
import { boundsOfColor } from "../picking/support.js";
import { render, snapshot, temporaryFolder } from "../support/paintwire.js";
import { compare } from "../support/pictures.js";
import { sharedServer } from "./support/helpers.js";

const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];

function label(c, x, y, color, options) {
  const draw = () => Object.assign(c, { fillStyle: `rgb(${color})` }).fillRect(-10, -4, 20, 8);
  c.pinned(x, y, draw, options);
}

const view = (scale, ratio = 1) => ["--scale", scale, "--pixel-ratio", ratio];

describe("drawing that follows the zoom", () => {
  const shared = sharedServer();

  test("keeps its size in CSS pixels, whatever the matrix", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(60, 60).getContext("2d");
    c.scale(10, 10);
    Object.assign(c, { lineUnits: "screen", lineWidth: 4, strokeStyle: "red", fillStyle: "lime" });
    c.stroke(new Path2D("M1 1H5"));
    c.fillInstances(new Path2D("M-3 -3h6v6h-6Z"), { positions: [1, 3], units: "screen" });
    label(c, 3, 5, BLUE);
    await session.commit();
    for (const [scale, ratio] of [
      [1, 1],
      [8, 1],
      [8, 2],
    ]) {
      const picture = await snapshot(session.url, view(scale, ratio));
      const at = (x, y, left, top) => [x * scale + left * ratio, y * scale + top * ratio];
      assert.deepEqual(boundsOfColor(picture, RED), [...at(10, 10, 0, -2), 40 * scale, 4 * ratio]);
      assert.deepEqual(boundsOfColor(picture, GREEN), [
        ...at(10, 30, -3, -3),
        6 * ratio,
        6 * ratio,
      ]);
      assert.deepEqual(boundsOfColor(picture, BLUE), [
        ...at(30, 50, -10, -4),
        20 * ratio,
        8 * ratio,
      ]);
    }
  });

  test("shows a label once it is clear of those above it, even of a later commit", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(60, 20).getContext("2d");
    const shown = async (scale, ratio) => {
      const picture = await snapshot(session.url, view(scale, ratio));
      return [RED, GREEN].filter((color) => boundsOfColor(picture, color));
    };
    label(c, 20, 10, RED, { priority: 1 });
    await session.commit();
    assert.deepEqual(await shown(1), [RED]);
    label(c, 26, 10, GREEN, { priority: 2 });
    await session.commit();
    assert.deepEqual(await shown(1), [GREEN]);
    // They are 20 pixels wide and keep 4 between them, so they part at a zoom of 24 / 6.
    assert.deepEqual(await shown(3.9), [GREEN]);
    assert.deepEqual(await shown(4), [RED, GREEN]);
    assert.deepEqual(await shown(4, 2), [GREEN]);
  });

  test("gives a covered label's room to the next at once", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(100, 20).getContext("2d");
    const covers = [
      () => c.clearRect(0, 0, 40, 20),
      () => c.fillRect(0.5, 0.5, 39, 19),
      () => c.putImageData(c.createImageData(40, 20), 0, 0),
    ];
    label(c, 80, 10, BLUE, { priority: 1 });
    label(c, 20, 10, RED, { priority: 1 });
    for (const [at, cover] of covers.entries()) {
      await session.commit();
      cover();
      label(c, 20 + at, 10, GREEN, { priority: 1 });
      await session.commit();
      const picture = await snapshot(session.url);
      assert.deepEqual(boundsOfColor(picture, GREEN), [10 + at, 6, 20, 8]);
      assert.deepEqual(boundsOfColor(picture, BLUE), [70, 6, 20, 8]);
    }
  });

  test("keeps what sticks out of a rect that is cleared for each frame", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(100, 100).getContext("2d");
    Object.assign(c, { lineUnits: "screen", lineWidth: 8, lineJoin: "round" });
    const dot = new Path2D("M-1 -1h2v2h-2Z");
    label(c, 48, 10, RED, { priority: 1 });
    c.stroke(new Path2D("M48 20v5"));
    c.fillInstances(dot, { positions: [48, 40], sizes: [5], units: "screen" });
    c.strokeSeries({ x: [48], y: [60] });
    c.fillDensity({ positions: [48, 80], pointSize: 9 });
    c.clearRect(0, 0, 50, 100);
    await session.commit();
    const before = await snapshot(session.url);
    for (let frame = 0; frame < 150; frame++) {
      c.fillText(`${frame}`, 5, 50);
      c.clearRect(0, 0, 50, 100);
      await session.commit();
    }
    for (const y of [10, 22, 40, 60, 80]) assert.equal(before.data[4 * (100 * y + 50) + 3], 255);
    assert.equal(compare(await snapshot(session.url), before).largest, 0);
  });

  test("lets no label whose point is clipped away hide another", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(100, 40).getContext("2d");
    const inset = session.createCanvas(40, 20);
    inset.remove();
    label(inset.getContext("2d"), 60, 10, RED, { priority: 9 });
    c.drawImage(inset, 0, 20);
    c.save();
    c.clip(new Path2D("M0 0h40v20h-40Z"));
    label(c, 60, 10, RED, { priority: 9 });
    c.restore();
    for (const y of [10, 30]) label(c, 62, y, GREEN, { priority: 1 });
    await session.commit();
    assert.deepEqual(boundsOfColor(await snapshot(session.url), GREEN), [52, 6, 20, 28]);
  });

  test("keeps what a fill or a clear hides at some zooms only", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(20, 20).getContext("2d");
    Object.assign(c, { fillStyle: "red" }).fillRect(0, 0, 20, 20);
    c.save();
    Object.assign(c, { fillStyle: "lime", minZoom: 2 }).fillRect(0, 0, 20, 20);
    Object.assign(c, { minZoom: 4 }).clearRect(0, 0, 20, 20);
    c.restore();
    c.fillRect(0, 0, 1, 1);
    await session.commit();
    const colors = async (scale) => {
      const { data } = await snapshot(session.url, view(scale));
      return [[...data.subarray(0, 4)], [...data.subarray(-4)]];
    };
    const red = [...RED, 255];
    assert.deepEqual(await colors(1), [red, red]);
    assert.deepEqual(await colors(2), [red, [...GREEN, 255]]);
    assert.deepEqual(await colors(4), [red, [0, 0, 0, 0]]);
  });

  test("goes by the greater zoom, or by x in a plot that zooms in x alone", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(20, 20).getContext("2d");
    Object.assign(c, { fillStyle: "red", minZoom: 4 }).fillRect(0, 0, 20, 20);
    const shows = async (scale) => !!boundsOfColor(await snapshot(session.url, view(scale)), RED);
    await session.commit();
    assert.deepEqual([await shows("1x8"), await shows("8x1")], [true, true]);
    session.axes = { x: { domain: [0, 1] }, zoom: "x" };
    await session.commit();
    assert.deepEqual([await shows("1x8"), await shows("8x1")], [false, true]);
  });

  test("is the same from a recording, on both back ends", async (t) => {
    const file = join(temporaryFolder(), "labels.pwr");
    const sessions = [await shared.open(t), await connect({ record: file })];
    for (const session of sessions) {
      const c = session.createCanvas(100, 100).getContext("2d");
      Object.assign(c, { lineUnits: "screen", lineWidth: 2, font: "14px sans-serif" });
      c.setLineDash([5, 3]);
      for (let at = 0; at < 200; at++) {
        const [x, y] = [(at * 37) % 100, (at * at * 13) % 97];
        c.strokeRect(x, y, 9, 9);
        c.pinned(x, y, () => c.fillText(`Place ${at}`, 0, 0), { priority: at % 7 });
      }
      await session.commit();
    }
    await sessions[1].close();
    const viewed = await snapshot(sessions[0].url, view(7, 1.5));
    for (const backend of ["cpu", "vulkan"]) {
      const rendered = await render(file, [...view(7, 1.5), "--backend", backend]);
      assert.ok(compare(rendered, viewed).largest <= 2, backend);
    }
  });

  test("leaves the state as it was, and draws nothing, if a group throws", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(40, 40).getContext("2d");
    c.fillStyle = "lime";
    c.save();
    c.translate(5, 5);
    const broken = () => {
      c.restore();
      c.restore();
      c.save();
      Object.assign(c, { fillStyle: "red" }).fillRect(0, 0, 9, 9);
      throw new Error("no such place");
    };
    assert.throws(() => c.pinned(9, 9, broken), /no such place/);
    c.pinned(NaN, 9, () => c.fillRect(0, 0, 30, 30));
    c.pinned(9, 9, () => c.fillRect(0, 0, 2, 3));
    await session.commit();
    const picture = await snapshot(session.url);
    assert.equal(boundsOfColor(picture, RED), undefined);
    assert.deepEqual(boundsOfColor(picture, GREEN), [14, 14, 2, 3]);
  });

  test("names the argument that is wrong", async (t) => {
    const c = (await shared.open(t)).createCanvas(9, 9).getContext("2d");
    const dot = new Path2D("M0 0h1v1Z");
    assert.throws(() => Object.assign(c, { lineUnits: "px" }), /`lineUnits` is "scene" or/);
    assert.throws(() => c.fillInstances(dot, { positions: [1, 1], units: "px" }), /`units`/);
    assert.throws(() => Object.assign(c, { minZoom: NaN }), /`minZoom`/);
    assert.throws(() => Object.assign(c, { maxZoom: 0 }), /`maxZoom`/);
    assert.throws(() => c.pinned(0, 0, "Paris"), /`draw`/);
    assert.throws(() => c.pinned(0, 0, () => {}, { priority: NaN }), /`priority`/);
    Object.assign(c, { minZoom: 8, maxZoom: 4 });
    assert.throws(() => c.fill(dot), /`minZoom` \(8\) must be below `maxZoom` \(4\)/);
  });
});
