// The links, anchors and tooltips of pages and SVG files, in the viewer.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { eventually, startHarness, viewOf } from "../support/viewing.js";
import { draw, writeFile, writePage } from "./support/pages.js";

const at = (top, more = "") =>
  `style="position: absolute; left: 0; top: ${top}px; width: 100px; height: 40px; ${more}"`;
const PAGE = `<div style="height: 3000px"></div>
  <a ${at(0)} href="https://example.org/a?b" title="A &lt;b&gt; tip">out</a>
  <a ${at(50)} href="#über">down</a>
  <a ${at(100)} href="https://example.org/covered">covered</a><div ${at(100, "background: white")}></div>
  <a ${at(150)} href="neighbour.html">a file</a>
  <div ${at(200, "overflow: hidden")}><p style="height: 90px; margin: 0" title="clipped"></p></div>
  <a ${at(300, "position: fixed")} href="https://example.org/fixed">fixed</a>
  <h2 ${at(1500, "margin: 0")} id="über">Target</h2>`;
const DRAWING = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="800" height="600">
  <title>The whole drawing</title>
  <a xlink:href="https://example.org/room"><g><title>Studio</title><rect width="100" height="40"/><rect y="100" width="100" height="40"/></g></a>
</svg>`;

describe("notes", { timeout: 120_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness();
  });
  after(() => harness.stop());

  async function open(t, name, file, ...options) {
    assert.equal((await draw([file, harness.server.socketUrl(name), ...options])).stderr, "");
    const page = await harness.open(t, `/s/${name}?bare`);
    /** The link and the tooltip under a point of the window, which this clicks. */
    async function click(y) {
      const hit = page.evaluate(
        () =>
          new Promise((resolve) =>
            viewer.on("hit", (event) => {
              if (event.detail.link) event.preventDefault();
              if (event.detail.clicked) resolve([event.detail.link, event.detail.tooltip]);
            }),
          ),
      );
      await page.mouse.click(50, y);
      return hit;
    }
    return { page, click };
  }

  test("a page's links, tooltips and anchors work where they show", async (t) => {
    const { page, click } = await open(t, "page", writePage(PAGE), "--width", 800);
    assert.deepEqual(await click(20), ["https://example.org/a?b", "A <b> tip"]);
    for (const y of [120, 170, 260]) assert.deepEqual(await click(y), ["", ""], `at ${y}`);
    assert.deepEqual(await click(220), ["", "clipped"]);
    await click(70);
    await eventually(async () => (await viewOf(page)).y === 1500, "the view to reach the anchor");
    assert.deepEqual(await click(320), ["https://example.org/fixed", ""]);
  });

  test("an SVG's links and titles work on its shapes", async (t) => {
    const { click } = await open(t, "drawing", writeFile("a.svg", DRAWING));
    assert.deepEqual(await click(120), ["https://example.org/room", "Studio"]);
    assert.deepEqual(await click(70), ["", ""]);
  });
});
