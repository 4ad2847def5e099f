// Text that follows the zoom: labels, zoom ranges, and what covers text at only some zooms.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Path2D } from "paintwire";
import { seededRandom } from "../support/random.js";
import { assertNear, EVERYWHERE, startTextServer } from "./support.js";

const { server, show } = await startTextServer();
after(() => server.stop());

const label = (c, text, x, y, options) => c.pinned(x, y, () => c.fillText(text, 0, 0), options);
const between = (c, minZoom, maxZoom = Infinity) => Object.assign(c, { minZoom, maxZoom });
const rangesOf = (matches) => matches.map((match) => [match.min_zoom, match.max_zoom]);

async function textAt(scene, zoom, area = EVERYWHERE) {
  const { spans } = await (await scene.view()).ask("text", { area, zoom });
  return spans.map(({ text }) => text);
}

test("a label keeps its size about its point, at the zoom that is asked for", async (t) => {
  const scene = await show(t, (c) => label(c, "Port Town", 100, 300));
  const [left, width] = ["Port ", "Town"].map((text) => scene.context.measureText(text).width);
  for (const zoom of [1, 8]) {
    const [match] = (await scene.answer("town", { zoom })).matches;
    assert.deepEqual([match.zoom, ...rangesOf([match])], [zoom, [0, null]]);
    const box = [100 + left / zoom, 300 - 17.5 / zoom, width / zoom, 22.5 / zoom];
    assertNear(match.rects[0], box, 0.5 / zoom);
  }
  const viewer = await scene.view();
  const [span] = (await viewer.ask("text", { area: EVERYWHERE, zoom: 4, zoomY: 2 })).spans;
  assertNear([span.x, span.y, span.height], [100, 300 - 17.5 / 2, 22.5 / 4], 0.01);
  const beside = { x: 150, y: 290, width: 10, height: 10 };
  assert.deepEqual(await textAt(scene, 1, beside), ["Port Town"]);
  assert.deepEqual(await textAt(scene, 4, beside), []);
  assert.equal((await scene.get("search.json?q=a&zoom=0")).status, 400);
});

test("text with a zoom range is found from any zoom, and sent only within it", async (t) => {
  const scene = await show(t, (c) => {
    between(c, 0, 4).fillText("Region", 100, 100);
    between(c, 4, 32).fillText("Street", 100, 100);
    label(between(c, 64), "House", 100, 100);
  });
  for (const [q, min, max] of [
    ["region", 0, 4],
    ["street", 4, 32],
    ["house", 64, null],
  ]) {
    for (const zoom of [1, 4, 1000]) {
      const [match] = (await scene.answer(q, { zoom })).matches;
      const shows = (at) => at >= min && at < (max ?? Infinity);
      assert.deepEqual(rangesOf([match]), [[min, max]]);
      assert.ok(shows(zoom) ? match.zoom === zoom : shows(match.zoom), `${q} at ${match.zoom}`);
    }
  }
  const texts = await Promise.all([1, 4, 32, 64].map((zoom) => textAt(scene, zoom)));
  assert.deepEqual(texts, [["Region"], ["Street"], [], ["House"]]);
  assert.equal((await scene.answer("house", {}, { max_scale: 32 })).total, 0);
  assert.equal((await scene.answer("street", {}, { max_scale: 32 })).total, 1);
});

test("a decluttered label is found at the zoom from which it is drawn", async (t) => {
  const scene = await show(t, (c) => {
    label(c, "Hamlet", 110, 300, { priority: 1 });
    label(c, "Twin", 100, 300, { priority: 0 });
  });
  const before = (await scene.search("hamlet"))[0].min_zoom;
  label(scene.context, "Capital", 100, 300, { priority: 2 });
  await scene.session.commit();
  const [{ min_zoom, zoom }] = await scene.search("hamlet");
  assert.equal(before, 0);
  // Their points are 10 apart, and each label has 2 pixels of room.
  assertNear([min_zoom], [(scene.context.measureText("Capital").width + 4) / 10], 0.4);
  assert.ok(zoom >= min_zoom);
  assert.deepEqual(await textAt(scene, 0.99 * min_zoom), ["Capital"]);
  assert.deepEqual(await scene.search("twin"), []);
});

test("a match crosses the lines of one label, and not from one label into another", async (t) => {
  const scene = await show(t, (c) => {
    c.pinned(100, 100, () => ["New", "York"].map((text, at) => c.fillText(text, 0, 24 * at)));
    label(c, "Boston", 400, 100);
  });
  assert.equal((await scene.search("new york"))[0].rects.length, 2);
  assert.deepEqual(await scene.search("york boston"), []);
});

test("a cover with a zoom range hides text at those zooms alone", async (t) => {
  const scene = await show(t, (c) => {
    for (const [at, text] of ["near", "far", "never"].entries())
      c.fillText(text, 50, 100 + 100 * at);
    between(c, 0, 8).fillRect(40, 70, 100, 50);
    between(c, 2).fillRect(40, 170, 100, 50);
    between(c, 0, 3).fillRect(40, 270, 100, 50);
    between(c, 3).fillRect(40, 270, 100, 50);
  });
  assert.deepEqual(rangesOf(await scene.search("near")), [[8, null]]);
  assert.deepEqual(rangesOf(await scene.search("far")), [[0, 2]]);
  assert.equal(await scene.text(), "near\nfar\n");
});

const SCREEN_COVERS = {
  "a pinned box": (c) => c.pinned(130, 95, () => c.fillRect(-50, -20, 100, 40)),
  "an instance in screen units": (c) =>
    c.fillInstances(new Path2D("M-50-20h100v40h-100z"), { positions: [130, 95], units: "screen" }),
  "a stroke in screen units": (c) =>
    Object.assign(c, { lineUnits: "screen", lineWidth: 40 }).stroke(new Path2D("M0 95H400")),
};

for (const [name, cover] of Object.entries(SCREEN_COVERS)) {
  test(`${name} hides words until one zooms in past it`, async (t) => {
    const scene = await show(t, (c) => {
      c.fillText("under", 105, 100);
      between(c, 0, 1.5).fillText("overview", 90, 101);
      cover(between(c, 0));
    });
    const [{ min_zoom }] = await scene.search("under");
    assert.ok(min_zoom > 2 && min_zoom < 16, `from ${min_zoom}`);
    assert.deepEqual(await scene.search("vie"), []);
  });
}

test("a label is hidden by what covers or clips it at every zoom", async (t) => {
  const scene = await show(t, (c) => {
    label(c, "Painted over", 300, 300);
    Object.assign(c, { fillStyle: "silver" }).fillRect(0, 0, 800, 600);
    c.fillStyle = "black";
    c.pinned(100, 100, () => {
      c.fillText("Open Secret", 0, 0);
      c.fillRect(c.measureText("Open ").width, -20, 100, 30);
    });
    label(c, "Same point", 100, 300);
    c.pinned(100, 300, () => c.fillRect(0, -20, 200, 30));
    label(c, "Off the map", 900, 300);
    label(between(c, 4), "Blacked out", 500, 500);
    between(c, 0).fillRect(490, 490, 50, 20);
  });
  assert.equal(await scene.text(), "Open\n");
});

test("a label that sticks out of a box when zoomed out is found there", async (t) => {
  const scene = await show(t, (c) => {
    c.pinned(400, 300, () => c.fillText("Above", -20, -40));
    c.fillRect(300, 280, 200, 40);
  });
  const [{ max_zoom }] = await scene.search("above");
  assert.ok(max_zoom > 1 && max_zoom < 3, `up to ${max_zoom}`);
});

test("every name in a crowd of markers is found, though they overlap at some zooms", async (t) => {
  const random = seededRandom(19);
  const scene = await show(t, (c) => {
    for (let at = 0; at < 500; at++) {
      c.pinned(300 + 100 * random(), 300 + 100 * random(), () => {
        c.fillRect(-20, -20, 18, 18);
        c.fillText("Marker", 0, 0);
      });
    }
  });
  assert.equal((await scene.answer("marker")).total, 500);
});
