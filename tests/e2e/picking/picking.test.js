// Picking by shape and by instance, asked of the server itself.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { connect, Path2D } from "paintwire";
import { startServer } from "../support/paintwire.js";
import { seededRandom } from "../support/random.js";
import { openProbe } from "./probe.js";

const SIZE = 400;

function dot(radius) {
  const path = new Path2D();
  path.arc(0, 0, radius, 0, 2 * Math.PI);
  return path;
}

/** Contours of every kind of segment, which cross themselves and need not be closed. */
function randomPath(random) {
  const path = new Path2D();
  const numbers = (count) => Array.from({ length: count }, () => (random() - 0.5) * 300);
  const steps = [
    () => path.moveTo(...numbers(2)),
    () => path.lineTo(...numbers(2)),
    () => path.quadraticCurveTo(...numbers(4)),
    () => path.bezierCurveTo(...numbers(6)),
    () => path.ellipse(...numbers(2), ...numbers(2).map(Math.abs), ...numbers(3)),
    () => path.roundRect(...numbers(4), 40 * random()),
    () => path.closePath(),
  ];
  for (let left = 2 + random() * 6; left > 0; left--) steps[Math.floor(random() * steps.length)]();
  return path;
}

function randomMatrix(random) {
  const [a, b, c, d] = Array.from({ length: 4 }, () => 2 * random() - 1);
  return [
    a + Math.sign(a) / 2,
    b / 2,
    c / 2,
    d + Math.sign(d) / 2,
    SIZE * random(),
    SIZE * random(),
  ];
}

describe("picking", () => {
  let server;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  /** Stores what `draw` draws, and leaves it with no producer. */
  async function probeOf(t, name, draw, placement) {
    const session = await connect(server.socketUrl(name));
    await draw(session.createCanvas(SIZE, SIZE, placement).getContext("2d"), session);
    await session.commit();
    await session.close();
    const probe = await openProbe(server.socketUrl(name));
    t.after(probe.close);
    const idAt = async (...where) => (await probe.click(...where)).customData;
    return { ...probe, idAt };
  }

  for (const seed of [1, 2]) {
    test(`agrees with isPointInPath, under clips, zoom ranges and pins: seed ${seed}`, async (t) => {
      const random = seededRandom(seed);
      const shape = () => ({
        path: randomPath(random),
        matrix: randomMatrix(random),
        rule: random() < 0.5 ? "evenodd" : "nonzero",
      });
      const regions = Array.from({ length: 40 }, (_, at) => ({
        ...shape(),
        id: at + 1,
        clip: random() < 0.3 && shape(),
        zooms: random() < 0.3 ? [4 * random(), 4 + 4 * random()] : [0, Infinity],
        isPinned: random() < 0.3,
      }));
      let oracle;
      const probe = await probeOf(t, `property-${seed}`, (context, session) => {
        oracle = session.createOffscreenCanvas(SIZE, SIZE).getContext("2d");
        for (const { id, path, matrix, rule, clip, zooms, isPinned } of regions) {
          context.save();
          if (clip) context.setTransform(...clip.matrix);
          if (clip) context.clip(clip.path, clip.rule);
          context.setTransform(...matrix);
          [context.minZoom, context.maxZoom] = zooms;
          const annotate = () => context.annotatePath(path, { id, tooltip: `#${id}` }, rule);
          if (isPinned) context.pinned(0, 0, annotate);
          else annotate();
          context.restore();
        }
      });
      const contains = ({ path, matrix, rule }, x, y) => {
        oracle.setTransform(...matrix);
        return oracle.isPointInPath(path, x, y, rule);
      };
      const shows = (region, x, y, { zoom, zoomY }) => {
        const { matrix, clip, zooms, isPinned } = region;
        const onScreen = isPinned ? [1 / zoom, 0, 0, 1 / zoomY, ...matrix.slice(4)] : matrix;
        const greater = Math.max(zoom, zoomY);
        if (greater < zooms[0] || greater >= zooms[1]) return false;
        return (!clip || contains(clip, x, y)) && contains({ ...region, matrix: onScreen }, x, y);
      };
      const seen = new Set();
      for (let left = 250; left > 0; left--) {
        const zoom = 2 ** (4 * random() - 1);
        const view = { zoom, zoomY: left % 4 ? zoom : 1, pixelRatio: 1 + (left % 2) };
        const [x, y] = [SIZE * random(), SIZE * random()];
        const id = regions.findLast((region) => shows(region, x, y, view))?.id ?? 0;
        const { customData, tooltip } = await probe.click(x, y, view);
        assert.deepEqual([customData, tooltip], [id, id ? `#${id}` : ""], `at ${x}, ${y}`);
        seen.add(id);
      }
      assert.ok(seen.size > 10, "the points must meet many regions");
    });
  }

  test("goes by the zoom in x, as the picture does, in a plot that zooms in x alone", async (t) => {
    const probe = await probeOf(t, "zoom-in-x", (context, session) => {
      session.axes = { x: { domain: [0, 1] }, zoom: "x" };
      context.annotate(0, 0, 20, 20, { id: 1 });
      Object.assign(context, { minZoom: 4 }).annotate(0, 0, 20, 20, { id: 2 });
    });
    assert.equal((await probe.click(9, 9, { zoom: 1, zoomY: 8 })).customData, 1);
    assert.equal((await probe.click(9, 9, { zoom: 8, zoomY: 1 })).customData, 2);
  });

  test("takes the current path with the matrix that it was built under, and its edge", async (t) => {
    const { idAt, click } = await probeOf(t, "current", (context) => {
      context.translate(100, 100);
      for (const [x, y] of [
        [0, 0],
        [50, 0],
        [0, 50],
      ])
        context.lineTo(x, y);
      context.resetTransform();
      context.annotatePath({ id: 3, link: "https://example.org/" });
    });
    assert.deepEqual([await idAt(125, 125), await idAt(126, 125), await idAt(10, 10)], [3, 0, 0]);
    assert.equal((await click(110, 110)).link, "https://example.org/");
  });

  test("finds a label only at the zooms at which it is drawn, in a scaled copy too", async (t) => {
    const { idAt } = await probeOf(t, "labels", (context, session) => {
      const labels = session.createOffscreenCanvas(SIZE, SIZE);
      const inner = labels.getContext("2d");
      for (const [id, x] of [
        [1, 50],
        [2, 55],
      ]) {
        const draw = () => {
          inner.fillRect(-20, -5, 40, 10);
          inner.annotate(-20, -5, 40, 10, { id });
        };
        inner.pinned(x, 50, draw, { priority: -id });
      }
      context.pinned(300, 300, () => context.fillRect(0, 0, 9, 9), { priority: 0 });
      context.scale(2, 2);
      context.drawImage(labels, 0, 0);
    });
    assert.deepEqual([await idAt(110, 100), await idAt(125, 100)], [1, 0]);
    const zoomed = (x) => idAt(x, 100, { zoom: 10 });
    assert.deepEqual([await zoomed(101.9), await zoomed(105), await zoomed(108.1)], [1, 0, 2]);
  });

  test("finds the topmost of many instances, as a search of them all does", async (t) => {
    const random = seededRandom(5);
    const count = 60_000; // their tooltips take two ops
    const positions = Float32Array.from({ length: 2 * count }, () => SIZE * random());
    positions[10] = NaN;
    const sizes = Float32Array.from({ length: count }, () => 0.25 + random());
    const ids = Array.from({ length: count }, (_, at) => at + 1);
    const tooltips = ids.map((id) => `Point № ${id}`);
    for (const units of ["screen", "scene"]) {
      const instances = { positions, sizes, units, ids, tooltips };
      const { click } = await probeOf(
        t,
        units,
        (context) => context.fillInstances(dot(1), instances),
        { x: 7, scale: 2 },
      );
      let hits = 0;
      for (let left = 100; left > 0; left--) {
        const [x, y, zoom] = [SIZE * random(), SIZE * random(), 2 ** (3 * random() - 2)];
        const perUnit = units === "screen" ? 2 * zoom : 1;
        const covers = (size, at) =>
          perUnit * Math.hypot(positions[2 * at] - x, positions[2 * at + 1] - y) <= size;
        const at = sizes.findLastIndex(covers);
        const { customData, tooltip } = await click(7 + 2 * x, 2 * y, { zoom });
        assert.deepEqual([customData, tooltip], [at + 1, tooltips[at] ?? ""]);
        hits += at >= 0;
      }
      assert.ok(hits > 20 && hits < 90, `${hits} hits`);
    }
  });

  test("lets a finger miss an instance narrowly, even over a region, but not a mouse", async (t) => {
    const { idAt } = await probeOf(t, "touch", (context) => {
      context.annotate(0, 0, SIZE, SIZE, { id: 9 });
      context.fillInstances(dot(2), { positions: [100, 100], units: "screen", ids: [1] });
      context.strokeInstances(dot(2), { positions: [110, 100], units: "screen", ids: [2] });
    });
    const tap = (x) => idAt(x, 100, { touch: true });
    assert.deepEqual([await idAt(104, 100), await idAt(110, 100)], [9, 2]);
    assert.deepEqual([await tap(104), await tap(106), await tap(130)], [1, 2, 9]);
  });

  test("keeps the regions that differ in shape, when a canvas drops what is drawn again", async (t) => {
    const halves = ["M0 0H99L0 99Z", "M99 99H0L99 0Z"].map((text) => new Path2D(text));
    let bytes;
    const { idAt } = await probeOf(t, "redrawn", async (context, session) => {
      const tooltip = "x".repeat(4000);
      for (let frame = 1; frame <= 300; frame++) {
        if (frame === 1) context.annotatePath(halves[0], { id: 1000, tooltip });
        context.annotatePath(halves[1], { id: frame, tooltip });
        await session.commit();
      }
      bytes = session.stats.bytesHeld;
    });
    assert.deepEqual([await idAt(10, 10), await idAt(90, 90)], [1000, 300]);
    assert.ok(bytes < 300 * 4000, `${bytes} bytes are held`);
  });

  test("names the argument that is wrong", async () => {
    const session = await connect(server.socketUrl("errors"), { store: false });
    const context = session.createCanvas(SIZE, SIZE).getContext("2d");
    const fill = (more) => () =>
      context.fillInstances(dot(1), { positions: [1, 2, 3, 4], ...more });
    assert.throws(fill({ ids: [1] }), /`ids` needs a list of 2/);
    assert.throws(fill({ ids: [1, -2] }), /`ids\[1\]` is -2/);
    assert.throws(fill({ tooltips: "ab" }), /`tooltips` needs a list of 2/);
    assert.throws(fill({ tooltips: ["", "é".repeat(4097)] }), /at most 8192 bytes/);
    assert.throws(() => context.annotatePath(dot(1), { id: 0.5 }), /id is a whole number/);
    await session.commit();
    await session.close();
  });
});
