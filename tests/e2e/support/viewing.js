// What the viewer's tests share: a server, a browser, and scenes to look at.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fromBinary } from "@bufbuild/protobuf";
import { connect } from "paintwire";
import {
  ClientEnvelopeSchema,
  ServerEnvelopeSchema,
} from "../../../web-client/src/generated/paintwire_pb.js";
import {
  BLUE,
  checks,
  fill,
  font,
  GREEN,
  INK,
  RED,
  record,
  rounded,
  subject,
  withAlpha,
} from "../drawings/kit.js";
import { isBrowserNoise, launchBrowser, screenshot } from "./browser.js";
import { connectProducer } from "./network/producer.js";
import { KEY, mint } from "./network/token.js";
import { render, startServer, temporaryFolder } from "./paintwire.js";
import { compare, overWhite } from "./pictures.js";

export const WINDOW = { width: 800, height: 600 };
export const PHONE = {
  viewport: { width: 390, height: 748 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};
export const DOCUMENT = { width: 1200, height: 12000 };

/** A folder with a long page of text and pictures, under a translucent layer. No two tiles match. */
function writeDocument() {
  const folder = temporaryFolder();
  const { width, height } = DOCUMENT;
  const [photo, type, ink] = [checks(200, 25), font(17), fill(INK)];
  const page = record(width, height, (canvas) => {
    for (let y = 30; y < height; y += 26) {
      const line = Array.from({ length: 14 }, (_, at) => (y * 7919 + at * 104729).toString(36));
      canvas.drawText(line.join("  —  "), 20, y, ink, type);
    }
    for (let y = 100; y < height; y += 700) {
      canvas.drawImage(photo, 60 + (y % 530), y + 180);
      canvas.save();
      canvas.translate(420, y);
      subject(canvas);
      canvas.restore();
    }
  });
  const badge = record(300, 300, (canvas) => {
    canvas.drawRRect(rounded([0, 0, 300, 300], 40), fill(withAlpha(GREEN, 0.5)));
    canvas.drawCircle(150, 150, 90, fill(RED));
    canvas.drawRect([20, 130, 280, 170], fill(BLUE));
  });
  writeFileSync(join(folder, "page.skp"), page.serialize());
  writeFileSync(join(folder, "badge.skp"), badge.serialize());
  const layers = [
    { file: "page.skp", size: [width, height] },
    {
      file: "badge.skp",
      size: [300, 300],
      transform: [0.8, 0, 0, 0.8, 130.4, 77.7],
      clip: [0, 0, 280, 300],
      opacity: 0.7,
    },
  ];
  writeFileSync(join(folder, "layers.json"), JSON.stringify({ width, height, layers }));
  return folder;
}

/** Polls until `condition` gives something truthy, and returns that. */
export async function eventually(condition, what) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    const result = await condition();
    if (result) return result;
    assert.ok(Date.now() < deadline, `timed out waiting for ${what}`);
    await sleep(20);
  }
}

/** Waits until the page's `viewer` is sharp, and `condition(argument)` holds in the page. */
export async function ready(page, condition = () => true, argument = undefined) {
  await page.waitForFunction(condition, argument);
  await page.waitForFunction(() => window.viewer?.state === "ready");
}

export const viewOf = (page) => page.evaluate(() => viewer.view);
export const statsOf = (page) => page.evaluate(() => viewer.stats);

export async function jump(page, view) {
  await page.evaluate((wanted) => viewer.setView(wanted), view);
  await ready(page);
}

/** Waits until the server says that it has nothing left to paint ahead, and gives the stats. */
export async function paintedAhead(page) {
  const showStats = (on) =>
    page.evaluate((wanted) => Object.assign(viewer, { showStats: wanted }).state, on);
  await showStats(true);
  await ready(page, () => viewer.stats.server?.waiting === 0);
  await showStats(false);
  await ready(page);
  return statsOf(page);
}

/** Gives the stats after a silence. Only to show that nothing comes: a busy server is silent too. */
export async function quiet(page) {
  let last = await statsOf(page);
  for (;;) {
    await sleep(400);
    const now = await statsOf(page);
    if (now.bytesReceived === last.bytesReceived) return now;
    last = now;
  }
}

/** Before the page connects: lets it draw each update before it gets the next, however late. */
export function deliverInSteps(page) {
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => resolve()));
  return page.routeWebSocket(/\/s\//, (client) => {
    const server = client.connectToServer();
    let acknowledge;
    let delivered = Promise.resolve();
    client.onMessage((message) => {
      server.send(message);
      if (fromBinary(ClientEnvelopeSchema, message).body.value.acknowledged) acknowledge();
    });
    server.onMessage((message) => {
      delivered = delivered.then(async () => {
        const acknowledged = new Promise((resolve) => {
          acknowledge = resolve;
        });
        client.send(message);
        if (fromBinary(ServerEnvelopeSchema, message).body.case !== "view") return;
        await acknowledged;
        await page.evaluate(nextFrame).catch(() => {});
      });
    });
  });
}

export function pixelAt({ width, data }, x, y) {
  return [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)];
}

/** Asserts that `picture` is what `render` draws of `input` from the scene point (x, y). */
export async function assertRendered(picture, input, { x = 0, y = 0, scale = 1 } = {}) {
  const rect = [x, y, picture.width / scale, picture.height / scale].join();
  const expected = overWhite(
    await render(input, ["--backend", "cpu", "--scale", scale, "--rect", rect]),
  );
  const { largest, percentOver } = compare(picture, expected);
  assert.ok(
    largest <= 2,
    `${percentOver(2)}% of pixels are off by more than 2, at worst by ${largest}`,
  );
}

/** Asserts that a bare viewer's window is what `render` draws there. */
export async function assertShows(page, input) {
  const { x, y, zoom } = await viewOf(page);
  const scale = zoom * (await page.evaluate(() => devicePixelRatio));
  await assertRendered(await screenshot(page), input, { x, y, scale });
}

/** A site on loopback whose every page is the `html` in its query. */
async function startSite() {
  const site = createServer(({ url }, response) => {
    const html = new URL(url, "http://127.0.0.1").searchParams.get("html");
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" });
    response.end(`<!doctype html><body style="margin: 0">${html}`);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  site.unref();
  return `http://127.0.0.1:${site.address().port}`;
}

/** A server that has the document as the session `document`, and a browser. */
export async function startHarness({ tokens = false, args = [] } = {}) {
  const siteOrigin = await startSite();
  const env = { PAINTWIRE_ALLOW_ORIGIN: siteOrigin, ...(tokens && { PAINTWIRE_SECRET: KEY }) };
  const server = await startServer(args, { env });
  const token = tokens ? mint("*", "draw") : "";
  const browser = await launchBrowser();
  const document = writeDocument();
  const stop = () => Promise.all([browser.close(), server.stop()]);
  await server.publish(document, `document#token=${token}`).catch(async (error) => {
    await stop();
    throw error;
  });

  /** A page that lasts as long as the test, which fails if the page throws. */
  async function newPage(t, options = {}) {
    const context = await browser.newContext({ viewport: WINDOW, ...options });
    const errors = [];
    context.on("weberror", (failure) => {
      if (!isBrowserNoise(failure.error())) errors.push(failure.error().stack);
    });
    t.after(async () => {
      await context.close();
      assert.deepEqual(errors, []);
    });
    return context.newPage();
  }

  return {
    server,
    browser,
    document,
    stop,
    newPage,
    /** Opens a path of the server, or a whole address, and waits until the view is sharp. */
    async open(t, address, options) {
      const page = await newPage(t, options);
      await page.goto(new URL(address, server.origin).href);
      await ready(page);
      return page;
    },
    /** Opens `html` as a page of another site, which the server allows. */
    async openHost(t, html, options) {
      const page = await newPage(t, options);
      await page.goto(`${siteOrigin}/?${new URLSearchParams({ html })}`);
      return page;
    },
    async produce(t, name) {
      const producer = await connectProducer(server.socketUrl(name), token);
      t.after(producer.close);
      return producer;
    },
    /** Like `produce`, but with the npm package. */
    async connect(t, name) {
      const session = await connect(`${server.socketUrl(name)}#token=${token}`, { store: false });
      t.after(() => session.close().catch(() => {}));
      return session;
    },
  };
}
