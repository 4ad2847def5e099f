// What a producer hears of its viewers' views.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { snapshot } from "../support/paintwire.js";
import { eventually, jump, startHarness } from "../support/viewing.js";
import { solidCanvas } from "./support.js";

describe("views", () => {
  let harness;
  before(async () => {
    harness = await startHarness();
  });
  after(() => harness.stop());

  async function produce(t, name) {
    const session = await harness.connect(t, name);
    const events = [];
    for (const type of ["view", "viewend"])
      session.addEventListener(type, (event) => events.push(event));
    solidCanvas(session, [0, 0, 255], 4000, 4000);
    await session.commit();
    return { session, next: () => eventually(() => events.shift(), "an event") };
  }

  const summary = ({ type, rect, zoom, pixelRatio }) => [
    type,
    ...Object.values(rect),
    zoom,
    pixelRatio,
  ];

  test("a producer hears each view at rest, and none on the way there", async (t) => {
    const { session, next } = await produce(t, "rest");
    const page = await harness.open(t, "/s/rest?bare", { deviceScaleFactor: 2 });
    const first = await next();
    assert.deepEqual(summary(first), ["view", 0, 0, 800, 600, 1, 2]);
    await page.evaluate(() => {
      for (let zoom = 2; zoom <= 8; zoom++) viewer.moveView({ x: 100, y: 50, zoom });
    });
    assert.deepEqual(summary(await next()), ["view", 100, 50, 100, 75, 8, 2]);
    assert.equal(session.views.get(first.viewerId).zoom, 8);

    await snapshot(harness.server.socketUrl("rest"), ["--scale", 0.1]);
    await page.evaluate(() => Object.assign(viewer, { paused: true }).state);
    assert.deepEqual(summary(await next()), ["viewend", 100, 50, 100, 75, 8, 2]);
    await page.evaluate(() => Object.assign(viewer, { paused: false }).state);
    assert.equal((await next()).type, "view");
    await page.close();
    const last = await next();
    assert.deepEqual(
      [last.type, last.viewerId, session.views.size],
      ["viewend", first.viewerId, 0],
    );
  });

  test("a new producer hears the views that were there before it", async (t) => {
    const earlier = await produce(t, "later");
    const page = await harness.open(t, "/s/later?bare");
    await jump(page, { x: 10, y: 20, zoom: 4 });
    await eventually(() => [...earlier.session.views.values()][0]?.zoom === 4, "the view");
    const session = await harness.connect(t, "later");
    await eventually(() => session.views.size, "a view");
    let view;
    session.addEventListener("view", (event) => {
      view = event;
    });
    await eventually(() => view, "the event, for a listener that comes late");
    assert.deepEqual(view.rect, { x: 10, y: 20, width: 200, height: 150 });
    assert.equal(earlier.session.views.size, 0);
  });
});
