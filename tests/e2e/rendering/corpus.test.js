// Real pages, through a server and a viewer, against Chromium's own screenshots of them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { corpusPages, needsCorpus } from "../support/corpus.js";
import { render, snapshot, startServer } from "../support/paintwire.js";
import { compare, readPng } from "../support/pictures.js";

const features = readFileSync("/proc/cpuinfo", "utf8").split(/\s+/);
const instructionSets = Object.entries({ baseline: "", avx2: "avx2", avx512: "avx512bw" })
  .filter(([, feature]) => !feature || features.includes(feature))
  .map(([name]) => name);

function assertAgrees(actual, expected) {
  if (actual.data.equals(expected.data)) return;
  const { largest } = compare(actual, expected);
  assert.ok(largest <= 2, `a pixel is off by ${largest}`);
}

describe("the corpus", needsCorpus, () => {
  let server;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  for (const page of corpusPages()) {
    test(page.name, async (t) => {
      await server.publish(page.folder, page.name);
      const viewed = await snapshot(server.socketUrl(page.name));

      await t.test("is as close to Chromium as Skia's own replay", () => {
        const difference = compare(viewed, readPng(page.screenshot));
        const wanted = Math.min(Number(page.canvaskit_psnr_db), 42);
        const farOff = difference.percentOver(64);
        t.diagnostic(`${difference.psnr.toFixed(1)} dB, ${farOff.toFixed(3)}% off by more than 64`);
        assert.ok(difference.psnr >= wanted, `${difference.psnr} dB is under ${wanted}`);
        assert.ok(farOff <= 0.15, `${farOff}% of pixels are off by more than 64`);
      });
      await t.test("renders exactly as a viewer sees it", async () => {
        const rendered = await render(page.folder, ["--backend", "cpu"]);
        assert.ok(rendered.data.equals(viewed.data));
      });
      for (const name of instructionSets) {
        await t.test(`agrees in ${name}`, async () => {
          const options = ["--backend", "cpu", "--instruction-set", name];
          assertAgrees(await render(page.folder, options), viewed);
        });
      }
      await t.test("agrees on Vulkan", async () => {
        assertAgrees(await render(page.folder, ["--backend", "vulkan"]), viewed);
      });
    });
  }
});
