// The canvas tests of web-platform-tests that Chromium passes, against a real server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "paintwire";
import { root, startServer } from "../support/paintwire.js";
import { runPage } from "./support/wpt.js";

const { PAINTWIRE_WPT: checkout, PAINTWIRE_CORPUS: corpus } = process.env;
const skip =
  (!checkout && "PAINTWIRE_WPT is not set") || (!corpus && "PAINTWIRE_CORPUS is not set");
const MIN_PASSES = 850;
/** Many pages wait half a second for their fonts. */
const PAGES_AT_ONCE = 32;

for (const acrossCorner of [false, true]) {
  const where = acrossCorner ? "across a tile corner" : "at the origin";
  test(`web-platform-tests pass with the canvas ${where}, but for those that the docs list`, {
    skip,
  }, async (t) => {
    const names = readFileSync(join(corpus, "wpt-canvas-chromium-passes.txt"), "utf8")
      .trim()
      .split("\n");
    const server = await startServer();
    t.after(() => server.stop());
    const session = await connect(server.socketUrl("wpt"), { store: false });
    const misses = new Map();
    const waiting = names.values();
    const work = async () => {
      for (const name of waiting) {
        const problem = await runPage(session, checkout, name, { acrossCorner }).catch(String);
        if (problem) misses.set(/([^/]*)\.html$/.exec(name)[1], problem);
      }
    };
    await Promise.all(Array.from({ length: PAGES_AT_ONCE }, work));
    await session.close();

    const passes = names.length - misses.size;
    t.diagnostic(`${passes} of ${names.length} pass`);
    const docs = readFileSync(join(root, "docs/reference/canvas.md"), "utf8");
    for (const miss of misses) t.diagnostic(miss.join(": "));
    assert.deepEqual(
      [...misses].filter(([name]) => !docs.includes(`\`${name}\``)),
      [],
    );
    assert.ok(passes >= MIN_PASSES);
  });
}
