// The guide's JavaScript and Python programs, run as they are written. `./dev docs` also runs its commands.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { writeInputs } from "../canvas/support/inputs.js";
import { Reader, stepsOf } from "../support/guide.js";
import { root, snapshot, startServer } from "../support/paintwire.js";
import { blank, compare, overWhite } from "../support/pictures.js";

const programs = readdirSync(join(root, "docs/guide")).flatMap((page) =>
  stepsOf(page)
    .filter(({ file }) => /\.(mjs|py|c)$/.test(file))
    .map((step) => ({ page, ...step })),
);

test("the guide's programs draw", { concurrency: 2 }, async (t) => {
  assert.ok(programs.length >= 12, `only ${programs.length} programs were found`);
  const server = await startServer();
  const reader = new Reader(server);
  writeInputs(reader.folder);
  t.after(async () => {
    await reader.stop();
    await server.stop();
  });

  const check = async (step) => {
    await reader.follow(step);
    const picture = overWhite(await snapshot(server.socketUrl(step.session), ["--wait", 60]));
    const empty = blank(picture.width, picture.height);
    assert.ok(compare(picture, overWhite(empty)).percentOver(32) > 5, "the scene is nearly white");
    assert.ok(new Set(new Uint32Array(Uint8Array.from(picture.data).buffer)).size > 1);
  };
  await Promise.all(
    programs.map((step) => t.test(`${step.page}: ${step.file}`, () => check(step))),
  );
});
