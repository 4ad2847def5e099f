// What the viewer shows in a browser, and what it costs the link.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { needsChromium, openPlainTab, screenshot } from "../support/browser.js";
import { corpusPages, needsCorpus } from "../support/corpus.js";
import { connectProducer, ops } from "../support/network/producer.js";
import { startRelay } from "../support/network/relay.js";
import { startServer } from "../support/paintwire.js";
import { compare } from "../support/pictures.js";
import { seededRandom } from "../support/random.js";
import {
  assertShows,
  DOCUMENT,
  eventually,
  jump,
  paintedAhead,
  pixelAt,
  quiet,
  ready,
  startHarness,
  statsOf,
  WINDOW,
} from "../support/viewing.js";

const WHOLE = [0, 0, WINDOW.width, WINDOW.height];

/** Some hundreds of kilobytes that differ with the seed, inside a frame that shows the seed. */
function noise(seed) {
  const random = seededRandom(seed);
  const specks = Array.from({ length: 12_000 }, () => {
    const [x, y] = [20 + random(740), 20 + random(540)];
    return ops.rect([x, y, x + 12, y + 12], [random(256), random(256), random(256), 160]);
  });
  return { ops: [ops.rect(WHOLE, [seed, 0, 255]), ...specks] };
}

/** Has the page note the frame's seed in each of its corners, at every redraw. */
function watchCorners(page) {
  return page.evaluate(() => {
    const context = document
      .querySelector("main > div")
      .shadowRoot.querySelector("canvas")
      .getContext("2d");
    const seedAt = ([x, y]) => context.getImageData(x, y, 1, 1).data[0];
    window.seen = [];
    viewer.on("redraw", () =>
      seen.push(
        [
          [5, 5],
          [795, 5],
          [5, 595],
          [795, 595],
        ].map(seedAt),
      ),
    );
  });
}

const showsSeed = (page, seed) => ready(page, (wanted) => seen.at(-1)?.[0] === wanted, seed);

describe("the viewer", { timeout: 240_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness();
  });
  after(() => harness.stop());

  async function relayTo(t, server, bytesPerSecond) {
    const relay = await startRelay(server.port, bytesPerSecond);
    t.after(relay.close);
    return relay;
  }

  test("equals render within 2/255 when it joins an idle scene, and after scrolling", async (t) => {
    const page = await harness.open(t, "/s/document?bare");
    await assertShows(page, harness.document);
    await page.mouse.wheel(130, 5017);
    await ready(page, () => viewer.view.x === 130 && viewer.view.y === 5017);
    await assertShows(page, harness.document);
  });

  test("equals render within 2/255 on every captured page", needsCorpus, async (t) => {
    const page = await harness.newPage(t, { viewport: { width: 1280, height: 800 } });
    for (const { name, folder } of corpusPages()) {
      await harness.server.publish(folder, name);
      await page.goto(`${harness.server.pageUrl(name)}?bare`);
      await ready(page);
      await assertShows(page, folder);
    }
  });

  for (const deviceScaleFactor of [1.25, 1.5, 2.625]) {
    test(`equals render at a pixel ratio of ${deviceScaleFactor}`, async (t) => {
      const page = await harness.open(t, "/s/document?bare", { deviceScaleFactor });
      await jump(page, { x: 33.3, y: 41.7, zoom: 1.1 });
      await assertShows(page, harness.document);
    });
  }

  test("stretches translucent tiles with no seam or overlap until sharp ones arrive", async (t) => {
    const producer = await harness.produce(t, "veil");
    const size = { width: 3000, height: 3000 };
    // Marks too faint to matter, which make the top rows tiles. The rest are plain colours.
    const marks = Array.from({ length: 6 }, (_, at) =>
      ops.rect([0, 50 * at, 3000, 50 * at + 9], [0, 0, 0, 2]),
    );
    await producer.commit(size, { ops: [ops.rect([0, 0, 3000, 3000], [0, 0, 0, 128]), ...marks] });
    const relay = await relayTo(t, harness.server);
    const page = await harness.open(t, `${relay.origin}/s/veil?bare`, { deviceScaleFactor: 1.5 });
    await paintedAhead(page);
    relay.cut();
    for (const zoom of [1.37, 0.83]) {
      const greys = await page.evaluate((wanted) => {
        viewer.setView({ x: 10.3, y: 7.7, zoom: wanted });
        const context = new OffscreenCanvas(1200, 900).getContext("2d");
        viewer.draw(context);
        const { data } = context.getImageData(0, 0, 1200, 900);
        return [...new Set(data.filter((_, at) => at % 4 === 0))];
      }, zoom);
      assert.deepEqual(
        greys.filter((grey) => Math.abs(grey - 127) > 3),
        [],
      );
    }
  });

  test("pans a fixed sidebar until its end shows, and away sideways", async (t) => {
    const session = await harness.connect(t, "sidebar");
    session.createCanvas(2000, 4000).getContext("2d").fillRect(0, 0, 2000, 4000);
    const sidebar = session.createCanvas(300, 1000, { fixed: true });
    const context = Object.assign(sidebar.getContext("2d"), { fillStyle: "#f00" });
    context.fillRect(0, 900, 300, 100);
    context.annotate(0, 900, 300, 100, { id: 7 });
    await session.commit();
    const page = await harness.open(t, "/s/sidebar?bare");
    await jump(page, { x: 200, y: 2500, zoom: 1 });
    const picture = await screenshot(page);
    const reds = [
      [99, 500],
      [99, 599],
      [99, 499],
      [100, 500],
    ].map((at) => pixelAt(picture, ...at)[0]);
    assert.deepEqual(reds, [255, 255, 0, 0]);
    const clicked = new Promise((resolve) => session.addEventListener("click", resolve));
    await page.mouse.click(50, 550);
    const { regionId, offsetX, offsetY } = await clicked;
    assert.deepEqual([regionId, offsetX, offsetY], [7, 250, 950]);
  });

  test("keeps a fixed layer in place while the page scrolls", async (t) => {
    const producer = await harness.produce(t, "fixed");
    await producer.commit(
      { width: 800, height: 4000 },
      { ops: [ops.rect([0, 2000, 800, 4000], [0, 0, 255])] },
      { ops: [ops.rect([0, 0, 100, 40], [255, 0, 0])], fixed: true, translationX: 50 },
    );
    const page = await harness.open(t, "/s/fixed?bare");
    await jump(page, { y: 2500 });
    const picture = await screenshot(page);
    assert.deepEqual(
      [pixelAt(picture, 149, 39), pixelAt(picture, 150, 40)],
      [
        [255, 0, 0],
        [0, 0, 255],
      ],
    );
  });

  test("is sent no tile again when it scrolls back", async (t) => {
    const page = await harness.open(t, "/s/document?bare");
    const stops = [0, 2500, 5000, 7500];
    const { tilesReceived: atTop } = await paintedAhead(page);
    for (const y of stops) {
      await jump(page, { y });
      await paintedAhead(page);
    }
    const { tilesReceived: atBottom } = await statsOf(page);
    assert.ok(atBottom > atTop);
    for (const y of stops.reverse()) await jump(page, { y });
    assert.equal((await paintedAhead(page)).tilesReceived, atBottom);
    await assertShows(page, harness.document);
  });

  test("stays within its memory limit, and right, through a long scroll", async (t) => {
    const limit = 8 * 2 ** 20;
    const page = await harness.openHost(
      t,
      `<main style="height: 100vh"></main><script type="module">
        import { Viewer } from "${harness.server.origin}/static/viewer.js";
        const container = document.querySelector("main");
        window.viewer = new Viewer("${harness.server.socketUrl("document")}", { container, memoryLimit: ${limit} });
      </script>`,
    );
    await ready(page);
    for (let y = 0; y < DOCUMENT.height; y += 1500) {
      await jump(page, { x: 0, y, zoom: 1 });
      assert.ok((await statsOf(page)).tileBytes <= limit);
    }
    await jump(page, { y: 0 });
    assert.ok((await statsOf(page)).tilesReceived > 3 * (limit / (4 * 256 * 256)));
    await assertShows(page, harness.document);
  });

  test("waits for a producer, and then shows each commit", async (t) => {
    const page = await harness.newPage(t);
    await page.goto(`${harness.server.pageUrl("early")}?bare`);
    await page.getByText("Waiting for a producer").waitFor();
    await watchCorners(page);
    const producer = await harness.produce(t, "early");
    for (const seed of [1, 2]) {
      await producer.commit(WINDOW, noise(seed));
      await showsSeed(page, seed);
    }
  });

  test(
    "never lets a tile that is slow to decode overwrite a newer one",
    needsChromium("workers"),
    async (t) => {
      const producer = await harness.produce(t, "late");
      const marked = (seed) => ({
        ops: [ops.rect(WHOLE, [seed, 0, 255]), ops.rect([9, 9, 790, 590], [0, seed, 0])],
      });
      await producer.commit(WINDOW, marked(1));
      const page = await harness.open(t, "/s/late?bare");
      await watchCorners(page);
      const [worker] = page.workers();
      await worker.evaluate(() => {
        const original = createImageBitmap;
        self.createImageBitmap = (...args) => {
          self.createImageBitmap = original;
          return new Promise((resolve) => {
            self.release = () => resolve(original(...args));
          });
        };
      });
      await producer.commit(WINDOW, marked(2));
      await eventually(() => worker.evaluate(() => "release" in self), "the held tile");
      // A plain colour needs no decoding, so it would be the first to finish.
      const { bytesReceived } = await statsOf(page);
      await producer.commit(WINDOW, { ops: [ops.rect(WHOLE, [3, 0, 255])] });
      await page.waitForFunction((bytes) => viewer.stats.bytesReceived > bytes, bytesReceived);
      await worker.evaluate(() => release());
      await showsSeed(page, 3);
      await quiet(page);
      const seeds = (await page.evaluate(() => seen)).flat();
      assert.deepEqual(seeds, [...seeds].sort());
      assert.deepEqual(pixelAt(await screenshot(page), 400, 300), [3, 0, 255]);
    },
  );

  test(
    "takes no memory or bytes while its tab is hidden, and is current on return",
    needsChromium("hidden tabs"),
    async (t) => {
      const producer = await harness.produce(t, "hidden");
      await producer.commit(WINDOW, noise(0));
      const tab = await openPlainTab(harness.browser, `${harness.server.pageUrl("hidden")}?bare`);
      t.after(tab.close);
      const until = (condition) => eventually(() => tab.evaluate(condition), condition);
      await until(() => window.viewer?.state === "ready");
      await watchCorners(tab);
      await tab.hide();
      await until(() => document.hidden);
      // This follows the news on the same socket, so the server has heard that by then.
      await tab.evaluate(() => viewer.sendInput(new KeyboardEvent("keydown")));
      await eventually(() => producer.inputs.length > 0, "the key");
      const atStart = await quiet(tab);
      for (let seed = 1; seed <= 20; seed++) await producer.commit(WINDOW, noise(seed));
      const atEnd = await quiet(tab);
      assert.equal(atEnd.bytesReceived, atStart.bytesReceived);
      assert.equal(atEnd.tileBytes, atStart.tileBytes);
      await tab.show();
      await until(() => viewer.state === "ready" && seen.at(-1)?.[0] === 20);
    },
  );

  test("skips whole frames at 300 KB/s, and holds back no other viewer", async (t) => {
    const commits = 20;
    const producer = await harness.produce(t, "paced");
    await producer.commit(WINDOW, noise(0));
    const relay = await relayTo(t, harness.server);
    const [slow, fast] = [
      await harness.open(t, `${relay.origin}/s/paced?bare`),
      await harness.open(t, "/s/paced?bare"),
    ];
    await Promise.all([slow, fast].map(watchCorners));
    relay.bytesPerSecond = 300_000;
    for (let seed = 1; seed <= commits; seed++) {
      await producer.commit(WINDOW, noise(seed));
      await showsSeed(fast, seed);
    }
    // Each commit waited for the fast viewer. Had that waited for the slow one, this would be level.
    const [behind, ahead] = await Promise.all([slow, fast].map(statsOf));
    assert.ok(behind.commit < ahead.commit);
    await showsSeed(slow, commits);

    const frames = await slow.evaluate(() => seen);
    assert.deepEqual(
      frames.filter((corners) => new Set(corners).size > 1),
      [],
    );
    assert.ok(new Set(frames.flat()).size < commits);
    assert.equal(compare(await screenshot(slow), await screenshot(fast)).largest, 0);
  });

  test("says that the link is down, reconnects, and keeps its tiles", async (t) => {
    const relay = await relayTo(t, harness.server);
    const page = await harness.open(t, `${relay.origin}/s/document?bare`);
    const { tilesReceived } = await paintedAhead(page);
    relay.cut();
    await page.getByText("Connection lost").waitFor();
    await eventually(() => relay.refused > 0, "a try that fails");
    relay.down = false;
    await ready(page);
    assert.equal((await paintedAhead(page)).tilesReceived, tilesReceived);
    await assertShows(page, harness.document);
  });

  test("shows the new scene after the server restarts", async (t) => {
    const first = await startServer();
    t.after(() => first.stop());
    const producer = await connectProducer(first.socketUrl("restart"));
    await producer.commit(WINDOW, noise(1));
    const page = await harness.open(t, `${first.pageUrl("restart")}?bare`);
    await first.stop("SIGKILL");
    producer.close();
    await page.getByText("Connection lost").waitFor();
    const second = await startServer([], { port: first.port });
    t.after(() => second.stop());
    await second.publish(harness.document, "restart");
    await ready(page);
    await assertShows(page, harness.document);
  });
});
