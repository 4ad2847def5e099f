// The main job, for any installation: a page is captured, published, and seen in a browser.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../../e2e/support/browser.js";
import { render, root, temporaryFolder } from "../../e2e/support/paintwire.js";
import { readPng } from "../../e2e/support/pictures.js";
import { shell } from "../../e2e/support/shell.js";
import { assertShows, ready, WINDOW } from "../../e2e/support/viewing.js";

/** A folder that any user may write in, with a page captured into its `page`. */
export async function jobFolder() {
  const folder = temporaryFolder();
  chmodSync(folder, 0o777);
  const source = join(root, "tests/e2e/pages/effects.html");
  await shell(["node", join(root, "web-client/dist/capture.js"), source, join(folder, "page")]);
  return folder;
}

export async function originOf(server) {
  return `http://127.0.0.1:${(await server.prints(/Listening on http:\/\/[\d.]+:(\d+)\//))[1]}`;
}

/** Asserts that Chromium shows the folder's page at the session's address. */
export async function assertViewed(folder, address) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: WINDOW });
    await page.goto(Object.assign(new URL(address), { search: "bare&quality=lossless" }).href);
    await ready(page);
    await assertShows(page, join(folder, "page"));
  } finally {
    await browser.close();
  }
}

/** `paintwire` runs the installed program, to which `folder` is `inside`. */
export async function assertMainJob({ paintwire, address, folder, inside = folder }) {
  await paintwire("publish", `${inside}/page`, address);
  await paintwire("snapshot", address, "--scale", "1.5", "-o", `${inside}/seen.png`);
  const expected = await render(join(folder, "page"), ["--scale", 1.5, "--backend", "cpu"]);
  assert.ok(readPng(join(folder, "seen.png")).data.equals(expected.data), "the snapshot differs");
  await assertViewed(folder, address);
}
