import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { connect } from "paintwire";
import { startServer } from "../../support/paintwire.js";
import { compare, writePng } from "../../support/pictures.js";

/** A server for the tests of one `describe`. `open` gives a test a session of its own there. */
export function sharedServer(args) {
  let count = 0;
  const shared = {
    async open(t, options) {
      const url = shared.server.socketUrl(`scene${++count}`);
      const session = await connect(url, options);
      t.after(() => session.close().catch(() => {}));
      return Object.assign(session, { url });
    },
  };
  before(async () => {
    shared.server = await startServer(args);
  });
  after(() => shared.server.stop());
  return shared;
}

/** With PAINTWIRE_PICTURES, both pictures are also written to that folder. */
export function assertAlike(t, actual, expected, { off, percent }) {
  const folder = process.env.PAINTWIRE_PICTURES;
  const name = t.name.replace(/\W+/g, "-");
  if (folder) writePng(join(folder, `${name}.png`), actual);
  if (folder) writePng(join(folder, `${name}.expected.png`), expected);
  assert.ok(
    new Int32Array(Uint8Array.from(expected.data).buffer).some((pixel, _, all) => pixel !== all[0]),
    "the expected picture is blank",
  );
  const measured = compare(actual, expected).percentOver(off);
  if (folder) t.diagnostic(`${measured.toFixed(3)}% off by more than ${off}`);
  assert.ok(measured <= percent, `${measured.toFixed(3)}% of pixels are off by more than ${off}`);
}

export function pixelAt({ width, data }, x, y) {
  return [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];
}

/** Runs a program to its end. Resolves to `{ code, stdout, stderr }`. */
export function execute(program, args, cwd) {
  return new Promise((resolve) => {
    execFile(program, args, { cwd, timeout: 120_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

/** The JavaScript examples of a Markdown file, by the heading above each. */
export function examplesIn(file) {
  const sections = readFileSync(file, "utf8").split(/^#+ /m);
  const found = sections
    .map((section) => /^(.*)\n[\s\S]*?```js\n([\s\S]*?)```/.exec(section))
    .filter(Boolean);
  return new Map(found.map(([, heading, code]) => [heading, code]));
}
