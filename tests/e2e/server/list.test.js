// The list of scenes, a page at a time: over HTTP, and in the browser.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launchChromium } from "../support/browser.js";
import { root, temporaryFolder } from "../support/paintwire.js";
import { draw, GREEN, serve } from "../support/storage.js";

const numbered = (stem, count) => Array.from({ length: count }, (_, at) => `${stem}-${at + 1}`);
const stored = ["a", "A-01", "a-1", "B", ...numbered("map", 50)];
const all = [...stored.slice(0, 4), "left", "live", ...stored.slice(4)];

async function serveScenes(t) {
  const state = temporaryFolder();
  mkdirSync(join(state, "scenes"));
  for (const name of stored) {
    copyFileSync(join(root, "tests/fixtures/version-1.pwr"), join(state, `scenes/${name}.pwr`));
  }
  const server = await serve(t, state);
  (await draw(server, "left", GREEN)).close();
  await draw(server, "live", GREEN);
  (await draw(server, "map-2", GREEN)).close();
  return server;
}

const namesOf = ({ sessions }) => sessions.map(({ name }) => name);

test("pages of any size hold each scene once, in order, and a filter narrows them", async (t) => {
  const server = await serveScenes(t);
  const get = (query) => fetch(`${server.origin}/sessions.json?${new URLSearchParams(query)}`);
  const pageOf = async (query) => (await get(query)).json();
  for (const limit of [1, 7, 28, 56, 1000]) {
    const pages = [await pageOf({ limit })];
    while (pages.at(-1).next) pages.push(await pageOf({ limit, after: pages.at(-1).next }));
    assert.deepEqual(pages.flatMap(namesOf), all);
    assert.deepEqual([pages.length, pages[0].total], [Math.ceil(all.length / limit), all.length]);
  }
  const filtered = await pageOf({ limit: 2, filter: "AP-4", after: "map-40" });
  assert.deepEqual([namesOf(filtered), filtered.total], [["map-41", "map-42"], 11]);
  for (const limit of [0, 1001, "many"]) assert.equal((await get({ limit })).status, 400);

  const whole = await pageOf({});
  assert.deepEqual([Object.keys(whole), namesOf(whole)], [["sessions"], all]);
});

test("the list page turns pages, filters on the server, and shows scenes that are not loaded", async (t) => {
  const server = await serveScenes(t);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(server.origin);
  const shown = () => page.locator("li strong").allTextContents();
  const card = (name) => page.locator(`a[href="/s/${name}"]`);

  await page.getByText("1–24 of 56").waitFor();
  assert.deepEqual(await shown(), all.slice(0, 24));
  await card("B").getByText("64 × 80").waitFor();
  await card("B").locator("img.loaded").waitFor();
  await card("left").getByText("Unfinished").waitFor();
  assert.deepEqual(await card("live").locator("span:visible").allTextContents(), ["Live"]);

  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("25–48 of 56").waitFor();
  assert.deepEqual(await shown(), all.slice(24, 48));
  await page.getByRole("button", { name: "Previous" }).click();
  await page.getByText("1–24 of 56").waitFor();

  await page.getByLabel("Filter by name").fill("map-5");
  await card("map-50").waitFor();
  assert.deepEqual(await shown(), ["map-5", "map-50"]);
  await page.getByLabel("Filter by name").fill("<none> & 100%");
  await page.getByText("No session has such a name.").waitFor();
});

test("the list page gives up on a request that hangs, says so, and asks again", async (t) => {
  const server = await serveScenes(t);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.addInitScript(() => {
    const { timeout } = AbortSignal;
    let calls = 0;
    AbortSignal.timeout = (milliseconds) => timeout(calls++ ? milliseconds : milliseconds / 50);
  });
  let requests = 0;
  await page.route(/sessions\.json/, (route) => requests++ && route.continue());
  await page.goto(server.origin);
  await page.getByText("the server does not answer").waitFor();
  await page.getByText("1–24 of 56").waitFor();
});
