// The viewer and its pages, on a server that asks for tokens.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { ops } from "../support/network/producer.js";
import { mint } from "../support/network/token.js";
import {
  assertShows,
  eventually,
  jump,
  ready,
  startHarness,
  viewOf,
  WINDOW,
} from "../support/viewing.js";

describe("with tokens", { timeout: 240_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness({ tokens: true, args: ["--handshake-time=3s"] });
  });
  after(() => harness.stop());

  test("a viewer on a dense screen stops zooming where it is still sharp", async (t) => {
    const token = mint("document", "view", { max_scale: 3 });
    const page = await harness.open(t, `/s/document?bare#token=${token}`, { deviceScaleFactor: 2 });
    await jump(page, { zoom: 10 });
    assert.equal((await viewOf(page)).zoom, 1.5);
    await assertShows(page, harness.document);
  });

  /** An element whose token callback is `answers`, one for each call. It is set before the module loads. */
  async function openElement(t, name, answers) {
    const page = await harness.openHost(
      t,
      `<paintwire-view src="${harness.server.socketUrl(name)}"></paintwire-view>`,
    );
    await page.exposeFunction("nextToken", () =>
      (answers.length > 1 ? answers.shift() : answers[0])(),
    );
    await page.evaluate(async (module) => {
      const element = document.querySelector("paintwire-view");
      element.token = () => nextToken();
      await import(module);
      window.viewer = element.viewer;
    }, `${harness.server.origin}/static/viewer.js`);
    return page;
  }

  test("an element outlasts a token's endpoint that hangs, fails and sends an error page", async (t) => {
    const answers = [
      () => new Promise(() => {}),
      () => Promise.reject(new Error("no network")),
      () => "<html><h1>502 Bad Gateway</h1></html>",
      () => `<html>${"A long error page. ".repeat(1000)}</html>`,
      () => `${mint("document")}\n`,
    ];
    await ready(await openElement(t, "document", answers));
    assert.equal(answers.length, 1);
  });

  test("an element uses a token that is too late for its connection, unless it has expired", async (t) => {
    // Each call is answered only once the next has been made.
    const tokens = [mint("document", "view", { seconds: -100 }), mint("document")];
    let answerLast;
    const answerLate = () => {
      answerLast?.(tokens.shift());
      return new Promise((resolve) => {
        answerLast = resolve;
      });
    };
    await ready(await openElement(t, "document", [answerLate]));
    assert.deepEqual(tokens, []);
  });

  test("an element fails if its callback's token is for another session", async (t) => {
    const page = await openElement(t, "document", [() => mint("other")]);
    await page.locator("paintwire-view[state=failed]").waitFor();
  });

  test("a token's renewal shows nothing, and loses no click", async (t) => {
    const producer = await harness.produce(t, "renewed");
    await producer.commit(WINDOW, { ops: [ops.customData([0, 0, 800, 600], 7)] });
    const click = () => viewer.sendInput(new MouseEvent("click"), { x: 400, y: 200 });
    const page = await openElement(t, "renewed", [
      () => mint("renewed", "view", { seconds: 4 }),
      () => page.evaluate(click).then(() => mint("renewed")),
    ]);
    await ready(page);
    await page.evaluate(() => {
      window.states = [];
      viewer.on("statechange", () => states.push(viewer.state));
    });
    assert.equal((await eventually(() => producer.inputs[0], "the click")).customData, 7);
    await ready(page);
    const states = await page.evaluate(() => states);
    assert.deepEqual(
      states.filter((state) => state !== "loading" && state !== "ready"),
      [],
    );
  });

  test("a card that is opened in a new tab has the list's access", async (t) => {
    const list = await harness.newPage(t);
    await list.goto(`${harness.server.origin}/#token=${mint("*")}`);
    const card = list.getByRole("link", { name: "document" });
    const address = await card.evaluate((link) => link.href);
    assert.equal(address, harness.server.pageUrl("document"));
    const tab = await list.context().newPage();
    await tab.goto(address, { waitUntil: "commit" });
    await tab.locator("body[data-state=ready]").waitFor();
  });

  test("a copied link has no token, and the page says so", async (t) => {
    const page = await harness.open(t, `/s/document#token=${mint("document")}`);
    await page.evaluate(() => {
      navigator.clipboard.writeText = async (text) => Object.assign(window, { copied: text });
    });
    await page.getByText("Copy link").click();
    await page.getByText("The link carries no access").waitFor();
    const stranger = await harness.newPage(t);
    await stranger.goto(await page.evaluate(() => copied));
    await stranger.getByText("needs a token").waitFor();
  });
});
