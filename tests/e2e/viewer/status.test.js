// What the pages say when the scene, its producer or the link is not as it should be.
import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { screenshot } from "../support/browser.js";
import { connectProducer, ops } from "../support/network/producer.js";
import { startRelay } from "../support/network/relay.js";
import { envelope, join as joinSession } from "../support/network/socket.js";
import { paintwire, startServer, temporaryFolder } from "../support/paintwire.js";
import { eventually, pixelAt, ready, startHarness, WINDOW } from "../support/viewing.js";

const filled = (color) => ({ ops: [ops.rect([0, 0, 800, 600], color)] });
const [RED, GREEN] = [
  [200, 0, 0],
  [0, 200, 0],
];

describe("the pages", { timeout: 240_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness();
  });
  after(() => harness.stop());

  /** Makes the page's periodic timers five times as quick. */
  async function openHurried(t, address) {
    const page = await harness.newPage(t);
    await page.addInitScript(() => {
      const original = setInterval;
      window.setInterval = (action, time) => original(action, time / 5);
    });
    await page.goto(address);
    await ready(page);
    return page;
  }

  test("say that a scene was removed, as its producer is told, and show the next one", async (t) => {
    const session = await harness.connect(t, "removed");
    session.createCanvas(80, 60).getContext("2d").fillRect(0, 0, 80, 60);
    await session.commit();
    const page = await harness.open(t, "/s/removed");
    await paintwire(["remove", harness.server.socketUrl("removed")]);
    await page.getByText("This scene has been removed").waitFor();
    assert.equal(await page.locator(".state").textContent(), "Removed");
    const error = await eventually(() => session.error, "the producer to fail");
    assert.equal(error.message, "session removed is being removed");

    await (await harness.produce(t, "removed")).commit(WINDOW, filled(RED));
    await page.getByText("Connected").waitFor();
    assert.ok(await page.locator(".status").isHidden());
  });

  test("say when a producer has died, but not when it has finished", async (t) => {
    const dying = await harness.produce(t, "live");
    const start = Date.now();
    await dying.commit(WINDOW, filled(RED));
    const end = Date.now();
    const page = await openHurried(t, harness.server.pageUrl("live"));
    await ready(page, () => viewer.sceneState === "live");
    dying.close();
    await page.getByText(/The producer has gone. Last update: \d/).waitFor();
    const updatedAt = await page.evaluate(() => viewer.updatedAt.getTime());
    assert.ok(updatedAt > start - 50 && updatedAt < end + 1400, "it is the commit's time");
    await page.getByLabel("Dismiss").click();
    await page.locator(".status").waitFor({ state: "hidden" });

    const next = await harness.produce(t, "live");
    await next.commit(WINDOW, filled(GREEN));
    await next.finish();
    next.close();
    await ready(page, () => viewer.sceneState === "finished");
    assert.equal(await page.locator(".state").textContent(), "Connected");
  });

  test("date an unfinished scene by its file, after a restart", async (t) => {
    const state = temporaryFolder();
    const first = await startServer(["--state-dir", state]);
    await (await connectProducer(first.socketUrl("old"))).commit(WINDOW, filled(RED));
    await first.stop();
    const then = new Date("2021-03-04T12:00:00Z");
    utimesSync(join(state, "scenes/old.unfinished"), then, then);
    const second = await startServer(["--state-dir", state]);
    t.after(() => second.stop());
    const page = await harness.open(t, second.pageUrl("old"));
    await page.getByText(/The producer has gone. Last update: .*2021/).waitFor();
  });

  test("reconnect when the link goes silent without closing", async (t) => {
    const producer = await harness.produce(t, "silent");
    await producer.commit(WINDOW, filled(RED));
    const relay = await startRelay(harness.server.port);
    t.after(relay.close);
    const page = await openHurried(t, `${relay.origin}/s/silent?bare`);
    relay.freeze();
    relay.down = true;
    await producer.commit(WINDOW, filled(GREEN));
    await page.getByText("Connection lost").waitFor();
    relay.down = false;
    await ready(page, () => viewer.stats.commit === 2);
    assert.deepEqual(pixelAt(await screenshot(page), 400, 300), GREEN);
  });

  test("ask a crowded server for its status less often, until they are used", async (t) => {
    const url = harness.server.socketUrl("document");
    const crowd = [];
    t.after(() => {
      for (const socket of crowd) socket.terminate();
    });
    const ask = async () => {
      const socket = await joinSession(url, { viewer: true });
      crowd.push(socket);
      socket.send(envelope("askStatus", {}));
    };
    while (crowd.length < 2500) await Promise.all(Array.from({ length: 100 }, ask));

    const page = await harness.newPage(t);
    await page.addInitScript(() => {
      window.asks = 0;
      const { send } = WebSocket.prototype;
      WebSocket.prototype.send = function (bytes) {
        asks += bytes.length === 3 && bytes[0] === 0xc2; // the field `ask_status`
        send.call(this, bytes);
      };
      window.setInterval = (action) => Object.assign(window, { tick: action });
    });
    await page.goto(`${harness.server.pageUrl("document")}?bare`);
    await ready(page);
    /** How many of the heartbeat's seconds pass until it asks. */
    const nextAsk = () =>
      page.evaluate(() => {
        let ticks = 0;
        for (const before = asks; asks === before && ticks < 99; ticks++) tick();
        return ticks;
      });
    await eventually(async () => (await sleep(200).then(nextAsk)) === 10, "a rest of 10 s");
    await eventually(async () => {
      await sleep(200);
      await page.mouse.click(10, 10);
      return (await nextAsk()) === 3;
    }, "a rest of 3 s");
  });

  test("lead from a mistyped address to the sessions that there are", async (t) => {
    const { origin } = harness.server;
    const page = await harness.newPage(t);
    await page.goto(`${origin}/s/documnet`);
    await page.getByText("No scene has this name").waitFor();
    assert.equal(await page.locator("#others li").first().textContent(), "document");

    await page.goto(`${origin}/s/document/?bare#x=600&y=900&zoom=2`);
    await ready(page, () => window.viewer?.view.zoom === 2);
    assert.equal(page.url(), `${origin}/s/document?bare#x=600&y=900&zoom=2`);

    await page.goto(`${origin}/s/my document/1`);
    await page.getByText("There is nothing at this address").waitFor();
    await page.getByText("All sessions").click();
    await page.getByRole("link", { name: "document" }).waitFor();
  });

  test("show the new thumbnail when an idle name is published again", async (t) => {
    const page = await harness.newPage(t);
    const thumbnail = page.locator('a[href="/s/again"] img.loaded');
    for (const color of [RED, GREEN]) {
      const producer = await harness.produce(t, "again");
      await producer.commit(WINDOW, filled(color));
      await producer.finish();
      producer.close();
      if (color === RED) await page.goto(harness.server.origin);
      await eventually(
        async () => `${pixelAt(await screenshot(thumbnail), 100, 100)}` === `${color}`,
        "the thumbnail",
      );
    }
  });
});
