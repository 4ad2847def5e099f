// The forms of a tile, from the server to Chromium and to `snapshot`.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { fill, font, INK, image, kit, record } from "../drawings/kit.js";
import { screenshot } from "../support/browser.js";
import { writeTypedPage } from "../support/content/typing.js";
import { watchFirstView } from "../support/network/first-view.js";
import { startRelay } from "../support/network/relay.js";
import { render, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";
import { compare, crop, readPng } from "../support/pictures.js";
import { seededRandom } from "../support/random.js";
import { deliverInSteps, ready, startHarness, statsOf } from "../support/viewing.js";

const CAPTION = [0, 420, 800, 180];

function writePhotoPage() {
  const random = seededRandom(3);
  const grain = (level) => level + random(24);
  const photo = image(500, 400, (x, y) => [grain(x / 3), grain(y / 2), grain(90), 255]);
  const page = record(800, 600, (canvas) => {
    canvas.drawColor(kit.WHITE);
    canvas.drawImage(photo, 37, 20);
    canvas.drawText("Across the photo", 60, 200, fill(kit.WHITE), font(30));
    canvas.drawText("Under the photo", 37, 436, fill(INK), font(16));
  });
  const file = join(temporaryFolder(), "photo.skp");
  writeFileSync(file, page.serialize());
  return file;
}

/** Thin lines in two colours, whose edges make tiles of about 50 KB. */
function writeStreets() {
  const random = seededRandom(4);
  const page = record(1280, 768, (canvas) => {
    canvas.drawColor(kit.Color(240, 236, 228));
    const paints = [kit.Color(200, 190, 180), kit.Color(240, 170, 90)].map((color) => fill(color));
    for (let count = 0; count < 900; count++)
      canvas.drawLine(random(1280), random(768), random(1280), random(768), paints[count % 2]);
    canvas.drawText("Market Street", 20, 40, fill(INK), font(16));
  });
  const file = join(temporaryFolder(), "streets.skp");
  writeFileSync(file, page.serialize());
  return file;
}

const rendered = (input) => render(input, ["--backend", "cpu"]);

describe("tile coding", { timeout: 120_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness();
  });
  after(() => harness.stop());

  test("typing costs under 200 bytes a character and is exact, also over a reconnect", async (t) => {
    const relay = await startRelay(harness.server.port);
    t.after(relay.close);
    await harness.server.publish(writeTypedPage(3), "typing");
    // Slow steps stay outside the loop, which must end before the viewer refreshes its text.
    const files = [4, 5, 6, 7, 8].map((count) => [count, writeTypedPage(count)]);
    const shots = [];
    const page = await harness.open(t, `${relay.origin}/s/typing?bare`);
    for (const [count, file] of files) {
      if (count === 7) {
        relay.cut();
        await page.waitForFunction(() => viewer.state === "reconnecting");
        relay.down = false;
        await ready(page);
      }
      const [{ commit }, bytes] = [await statsOf(page), relay.bytes];
      await harness.server.publish(file, "typing");
      await ready(page, (last) => viewer.stats.commit !== last, commit);
      assert.ok(relay.bytes - bytes < 200, `character ${count} took ${relay.bytes - bytes} bytes`);
      shots.push([await screenshot(page), file]);
    }
    for (const [shot, file] of shots) assert.equal(compare(shot, await rendered(file)).largest, 0);
  });

  test("a photo comes first as JPEG, and is exact after a rest", async (t) => {
    const file = writePhotoPage();
    const exact = await rendered(file);
    const page = await harness.newPage(t);
    await deliverInSteps(page);
    await page.goto(`${harness.server.pageUrl("photo")}?bare`);
    await page.waitForFunction(() => window.viewer?.state === "waiting");
    // The canvas is read at each redraw.
    await page.evaluate(() => {
      const canvas = document.querySelector("main > div").shadowRoot.querySelector("canvas");
      window.pictures = [];
      viewer.on("redraw", () => pictures.push(canvas.toDataURL()));
    });
    await harness.server.publish(file, "photo");
    await ready(page);
    assert.equal(compare(await screenshot(page), exact).largest, 0);

    const preview = await snapshot(harness.server.socketUrl("photo"), ["--quality", "auto"]);
    const { psnr } = compare(crop(preview, 37, 20, 500, 400), crop(exact, 37, 20, 500, 400));
    assert.ok(psnr >= 38 && psnr < 50, `the preview has ${psnr} dB`);
    assert.equal(compare(crop(preview, ...CAPTION), crop(exact, ...CAPTION)).largest, 0);
    const shown = (await page.evaluate(() => pictures)).map((url) =>
      readPng(Buffer.from(url.split(",")[1], "base64")),
    );
    const closest = Math.min(...shown.map((picture) => compare(picture, preview).largest));
    assert.ok(closest <= 3, `the viewer came no closer to the preview than ${closest}`);
  });

  test("on a slow link line art comes first rounded, but never in a snapshot", async (t) => {
    const file = writeStreets();
    const exact = await rendered(file);
    await harness.server.publish(file, "streets");
    const relay = await startRelay(harness.server.port, 5e6 / 8);
    t.after(relay.close);
    const page = await harness.newPage(t);
    await page.goto(`${relay.origin}/healthz`);
    const url = `${relay.origin.replace("http", "ws")}/s/streets`;
    const { whole, sharp } = await watchFirstView(page, url, exact);
    const { largest, psnr } = compare(whole.picture, exact);
    assert.ok(largest > 0 && largest <= 4 && psnr >= 40, `off by ${largest}, with ${psnr} dB`);
    assert.equal(compare(sharp.picture, exact).largest, 0);

    const before = relay.bytes;
    assert.equal(compare(await snapshot(url, ["--quality", "auto"]), exact).largest, 0);
    assert.ok(whole.bytes < relay.bytes - before);
  });

  test("snapshot equals render on Vulkan, with text left to the viewer", async (t) => {
    const server = await startServer(["--backend", "vulkan"]);
    t.after(() => server.stop());
    for (const file of [writePhotoPage(), writeTypedPage(5), writeTypedPage(6)]) {
      await server.publish(file, "page");
      const expected = await render(file, ["--backend", "vulkan"]);
      assert.equal(compare(await snapshot(server.socketUrl("page")), expected).largest, 0);
    }
  });
});
