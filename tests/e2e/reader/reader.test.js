// Reading a document in the viewer, with a mouse and keys, and on a phone.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { connect } from "paintwire";
import { needsChromium, screenshot, touchscreen } from "../support/browser.js";
import {
  baselineOf,
  EXTERNAL_LINK,
  lineOf,
  PAGE,
  startBook,
  TEXT,
  topOf,
} from "../support/content/book.js";
import { mint } from "../support/network/token.js";
import { eventually, PHONE, pixelAt, ready, startHarness, viewOf } from "../support/viewing.js";

const PAGES = 30;
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };
const chromium = needsChromium("touch, the clipboard and printing");

const harness = await startHarness({ tokens: true });
after(() => harness.stop());

async function publish(name, draw) {
  const session = await connect(`${harness.server.socketUrl(name)}#token=${mint(name, "draw")}`);
  await draw(session);
  await session.commit();
  await session.close();
}

await publish("book", (session) => startBook(session, PAGES, ["i", "ii"])());
await publish("leaflet", (session) => {
  const ctx = session.createCanvas(192, 304).getContext("2d");
  session.pages = [
    { x: 48, y: 0, width: 96, height: 192 },
    { x: 0, y: 208, width: 192, height: 96 },
  ];
  for (const [at, { x, y, width, height }] of session.pages.entries()) {
    ctx.fillStyle = ["red", "blue"][at];
    ctx.fillRect(x, y, width, height);
  }
  // Neither of these may reach the paper, whose zoom is 1.
  ctx.minZoom = 2;
  ctx.fillRect(48, 0, 96, 192);
  const stamp = session.createCanvas(192, 304);
  stamp.layer.name = "stamp";
  stamp.getContext("2d").fillRect(0, 0, 192, 304);
});
await publish("map", (session) => {
  const ctx = session.createCanvas(4000, 3000).getContext("2d");
  ctx.font = "200px sans-serif";
  ctx.fillText("Atlantis", 1500, 1500);
  ctx.font = "1px sans-serif";
  ctx.fillText("Café Zürich", 3000, 2500);
  drawCrowdedLabels(ctx);
  Object.assign(ctx, { minZoom: 3.3, maxZoom: 5 });
  ctx.pinned(2500, 500, () => ctx.fillText("Outpost", 0, 0));
});

function drawCrowdedLabels(ctx) {
  ctx.font = "bold 16px sans-serif";
  ctx.pinned(500, 500, () => ctx.fillText("Upper Town", 0, 0), { priority: 2 });
  ctx.fillStyle = "blue";
  ctx.pinned(501, 501, () => ctx.fillText("Outskirts", 0, 0), { priority: 1 });
}

function open(t, name, { hash = "", claims, ...options } = {}) {
  return harness.open(t, `/s/${name}#token=${mint(name, "view", claims)}&${hash}`, options);
}

async function openBook(t, number, options) {
  const page = await open(t, "book", { hash: `page=${number}`, ...options });
  await line(page, number, 1).waitFor();
  return page;
}

const line = (page, ...place) => page.getByText(lineOf(...place), { exact: true });
const counter = (page) => page.getByRole("textbox", { name: "Page" });
const onPage = (page, number) => page.waitForFunction((wanted) => viewer.page === wanted, number);
const selected = (page) => page.evaluate(() => viewer.selectedText());

async function assertCopied(page, text) {
  const read = () => page.evaluate(() => navigator.clipboard.readText());
  await eventually(async () => (await read()) === text, `the clipboard to have ${text}`);
}

/** For a blue label: its text, its ink and the current match are all in one place. */
async function assertHighlighted(page, name) {
  await page.getByText(name).waitFor();
  await ready(page);
  const box = await page.locator(".found.current").boundingBox();
  const text = await page.getByText(name).boundingBox();
  for (const side of ["x", "y", "height"]) assert.ok(Math.abs(text[side] - box[side]) < 4, side);
  await eventually(async () => {
    const { data } = await screenshot(page, { clip: box });
    const isBlue = (_, at) => at % 4 === 0 && data[at + 2] > data[at] + 30;
    return data.filter(isBlue).length > 100;
  }, `${name} to be drawn under its highlight`);
}

/** Where a scene point is on the screen. */
async function spot(page, x, y) {
  const [view, box] = await Promise.all([viewOf(page), page.locator("canvas").boundingBox()]);
  return [box.x + (x - view.x) * view.zoom, box.y + (y - view.y) * view.zoom];
}

const inLine = (page, number, row, x = TEXT.left + 1) => spot(page, x, baselineOf(number, row) - 5);

async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up();
}

/** The sizes of a PDF's pages, in points. */
function sheetsOf(pdf) {
  const boxes = pdf.toString("latin1").matchAll(/\/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]/g);
  return [...boxes].map((box) => box.slice(1).map((side) => Math.round(side)));
}

test("goes to pages by the address, the counter and the contents, and back", async (t) => {
  const page = await openBook(t, 20);
  assert.equal((await viewOf(page)).y, topOf(20));
  assert.equal(await counter(page).inputValue(), "20");
  await counter(page).fill(" II ");
  await page.keyboard.press("Enter");
  await page.getByText("(2 / 30)").waitFor();
  await page.waitForURL(/#page=2$/);

  await page.getByRole("button", { name: "Contents", exact: true }).click();
  await page.getByLabel("Sections of Chapter 3").click();
  await page.getByRole("link", { name: "Section 12" }).click();
  await page.locator("[aria-current]", { hasText: "Section 12" }).waitFor();
  assert.equal((await viewOf(page)).y, topOf(12) + 60);
  const panel = await page.getByRole("navigation", { name: "Contents" }).boundingBox();
  assert.ok((await spot(page, 0, 0))[0] >= panel.width - 0.5, "the panel covers the page");

  await page.goBack();
  await onPage(page, 2);
  await page.getByLabel("Back").click();
  await onPage(page, 20);
  await page.getByLabel("Back").waitFor({ state: "hidden" });
});

test("goes to a page that is drawn later, and finds its text", async (t) => {
  const add = startBook(await harness.connect(t, "growing"), 8);
  await add(2);
  const page = await open(t, "growing", { hash: "page=6" });
  await page.evaluate(() => viewer.find("Heading"));
  await page.getByText(/\d of 2/).waitFor();
  await page.evaluate(() => viewer.goTo("#page=6"));
  await add(8);
  await onPage(page, 6);
  await page.getByText(/\d of 8/).waitFor();
});

test("finds text from the view on, counts it, highlights it and steps through it", async (t) => {
  const page = await openBook(t, 29);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("HEADING");
  await page.getByText("29 of 30").waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await page.getByText("1 of 30", { exact: true }).waitFor();
  await page.keyboard.press("Shift+Enter");
  await page.getByText("30 of 30").waitFor();
  await ready(page);
  const between = (await spot(page, TEXT.left + 40, topOf(30) + 72)).map(Math.round);
  const [red, , blue] = pixelAt(await screenshot(page), ...between);
  assert.ok(red > blue + 50, "the match is not highlighted");

  await page.getByRole("searchbox").fill("no such words");
  await page.getByText("No matches").waitFor();
  await page.keyboard.press("Escape");
  assert.ok(await page.getByRole("search").isHidden());
});

test("steps past the matches that it holds", async (t) => {
  const page = await openBook(t, 1);
  await page.evaluate(() => viewer.find("l"));
  const [, total] = /of (.*)/.exec(await page.getByText(/^1 of/).textContent());
  await page.getByLabel("Previous match").click();
  await page.getByText(`${total} of ${total}`).waitFor();
  await onPage(page, PAGES);
});

test("selects with the mouse, and copies in reading order across pages", chromium, async (t) => {
  const page = await openBook(t, 3, CLIPBOARD);
  const before = await viewOf(page);
  await drag(page, await inLine(page, 3, 3, 790), await inLine(page, 3, 2));
  assert.equal(await selected(page), "", "a drag from the margin selects");
  await drag(page, await inLine(page, 3, 2), await inLine(page, 3, 3, 790));
  await page.keyboard.press("Control+c");
  await assertCopied(page, `${lineOf(3, 2)}\n${lineOf(3, 3)}`);

  await page.mouse.dblclick(...(await inLine(page, 3, 5, TEXT.left + 9)));
  assert.equal(await selected(page), "p3l5");
  assert.equal((await viewOf(page)).zoom, before.zoom);
  await page.mouse.click(...(await inLine(page, 3, 7, 300)), { clickCount: 3 });
  await page.mouse.click(...(await inLine(page, 3, 7, 300)), { button: "right" });
  await page.getByRole("button", { name: "Copy", exact: true }).click();
  await assertCopied(page, lineOf(3, 7));

  await page.evaluate(() => viewer.goTo("#page=9"));
  await line(page, 9, 2).waitFor();
  await page.keyboard.down("Shift");
  await page.mouse.click(...(await inLine(page, 9, 2)));
  await page.keyboard.up("Shift");
  const names = (await selected(page)).match(/^p\d+l\d+/gm);
  assert.deepEqual([names[0], names.at(-1), names.length], ["p3l7", "p9l1", 35 + 5 * 41 + 1]);

  await page.keyboard.press("Control+a");
  assert.equal((await selected(page)).match(/^p\d+l/gm).length, PAGES * TEXT.lines);
  await page.mouse.click(...(await spot(page, 20, topOf(9) + 200)));
  assert.equal(await selected(page), "");
});

test("scrolls while a selection is dragged to the window's edge", async (t) => {
  const page = await openBook(t, 3);
  await page.mouse.move(...(await inLine(page, 3, 1)));
  await page.mouse.down();
  await page.mouse.move(100, page.viewportSize().height - 1, { steps: 2 });
  await eventually(async () => (await selected(page)).includes("p4l30"), "the next page's text");
  await page.mouse.up();
});

test("gives screen readers the text in view, and the keyboard its links", async (t) => {
  const page = await openBook(t, 3);
  const tree = await page.getByRole("document", { name: "Text in view" }).ariaSnapshot();
  assert.match(tree, /Heading 3[\s\S]*link "See page 13"[\s\S]*link "Errata"[\s\S]*p3l1 .*p3l2 /);
  assert.doesNotMatch(tree, /p5l1 /);
  const [box, [x, y]] = [await line(page, 3, 4).boundingBox(), await inLine(page, 3, 4)];
  assert.ok(Math.abs(box.x - x) < 3 && box.y < y && y < box.y + box.height);

  await page.evaluate(() => {
    window.open = (address) => Object.assign(window, { opened: address });
  });
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal(await page.evaluate(() => window.opened), EXTERNAL_LINK);
  for (const key of ["Shift+Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal((await viewOf(page)).y, topOf(13) + 60);
  await page.keyboard.press("Alt+ArrowLeft");
  await onPage(page, 3);
});

test("holds the same text and links after scrolling as a viewer that opens there", async (t) => {
  const textAt = async (page, y) => {
    await page.evaluate((top) => viewer.setView({ y: top }), y);
    return () => page.getByRole("document", { name: "Text in view" }).ariaSnapshot();
  };
  const scrolled = await openBook(t, 10);
  for (const y of [topOf(11), topOf(10), topOf(9)]) {
    const [read, expected] = [await textAt(scrolled, y), await textAt(await openBook(t, 20), y)];
    const isThere = async () => {
      const text = await expected();
      return !text.includes("p20l1 ") && (await read()) === text;
    };
    await eventually(isThere, `the text around ${y}`);
  }
});

test("keeps a word in small capitals whole, and selects the word nearest to a space", async (t) => {
  let gap;
  await publish("capitals", (session) => {
    const ctx = session.createCanvas(400, 300).getContext("2d");
    session.pages = [{ x: 0, y: 0, width: 400, height: 300 }];
    ctx.font = "40px monospace";
    ctx.fillText("L", 20, 100);
    const x = 20 + ctx.measureText("L").width;
    ctx.font = "28px monospace";
    ctx.fillText("ONDON", x, 100);
    ctx.fillText("near far", 20, 200);
    gap = 20 + 4.25 * ctx.measureText(" ").width;
  });
  const page = await open(t, "capitals");
  await page.getByText("LONDON", { exact: true }).waitFor();
  await page.mouse.dblclick(...(await spot(page, gap, 190)));
  assert.equal(await selected(page), "near");
});

test("on a phone, finds, selects, copies and follows a link", chromium, async (t) => {
  const page = await openBook(t, 3, { ...PHONE, ...CLIPBOARD });
  const touch = await touchscreen(page);
  await touch("touchStart", await inLine(page, 3, 10, TEXT.left + 12));
  await eventually(async () => (await selected(page)) === "p3l10", "a long press");
  await touch("touchEnd");
  const handle = await page.locator(".handle.end").boundingBox();
  await touch("touchStart", [handle.x + 10, handle.y + 10]);
  await touch("touchMove", [360, handle.y + 10 + TEXT.leading * (await viewOf(page)).zoom]);
  await touch("touchEnd");
  await page.getByRole("button", { name: "Copy", exact: true }).tap();
  await assertCopied(page, `${lineOf(3, 10)}\n${lineOf(3, 11)}`);

  await page.touchscreen.tap(...(await spot(page, TEXT.left + 30, topOf(3) + 120)));
  await onPage(page, 13);
  await page.getByLabel("Back").tap();
  await onPage(page, 3);
  await page.getByLabel("Find (").tap();
  await page.keyboard.type("p25l20");
  await page.getByText("1 of 1").waitFor();
  await onPage(page, 25);
});

test("keeps a page's width and its top line through a rotation", chromium, async (t) => {
  const page = await openBook(t, 7, PHONE);
  await page.mouse.move(100, 300);
  await page.mouse.wheel(0, 50);
  await ready(page, (top) => viewer.view.y > top, topOf(7));
  const { y } = await viewOf(page);
  await page.setViewportSize({ width: 748, height: 390 });
  await ready(page, () => viewer.size.width === 748);
  assert.deepEqual(await viewOf(page), { x: 0, y, zoom: 748 / PAGE.width });

  await page.keyboard.press("End");
  const [, end] = await spot(page, 0, topOf(PAGES) + PAGE.height);
  assert.ok(end <= (await page.locator(".toolbar").boundingBox()).y, "the toolbar covers the end");
});

test("prints a sheet for each page, by Ctrl+P and by the browser's menu", chromium, async (t) => {
  const page = await open(t, "leaflet");
  await page.evaluate(() => viewer.setLayerVisible("stamp", false));
  const sizes = [
    [72, 144],
    [144, 72],
  ];
  const fromMenu = await page.pdf({ preferCSSPageSize: true });
  assert.deepEqual(sheetsOf(fromMenu), sizes);
  assert.match(fromMenu.toString("latin1"), /\/Width 300\s+\/Height 600/);
  assert.equal(await page.locator(".paintwire-sheets").count(), 0);

  await page.evaluate(() => {
    window.print = () => Object.assign(window, { printed: true });
  });
  await page.keyboard.press("Control+p");
  await page.waitForFunction(() => window.printed);
  await page.emulateMedia({ media: "print" });
  const shown = await screenshot(page);
  const colors = [pixelAt(shown, 1, 1), pixelAt(shown, 190, 200)];
  assert.deepEqual(colors, [
    [255, 0, 0],
    [0, 0, 255],
  ]);
  assert.deepEqual(sheetsOf(await page.pdf({ preferCSSPageSize: true })), sizes);
});

test("prints a sheet for each page from a phone's toolbar", chromium, async (t) => {
  const page = await open(t, "leaflet", PHONE);
  await page.evaluate(() => {
    window.print = () => Object.assign(window, { printed: true });
  });
  await page.getByLabel("Print (").tap({ timeout: 5000 });
  await page.waitForFunction(() => window.printed);
  assert.deepEqual(sheetsOf(await page.pdf({ preferCSSPageSize: true })), [
    [72, 144],
    [144, 72],
  ]);
});

test("asks which pages of a long document to print", chromium, async (t) => {
  await publish("long", (session) => {
    session.createCanvas(96, 96 * 400);
    const pageAt = (_, at) => ({ x: 0, y: 96 * at, width: 96, height: 96 });
    session.pages = Array.from({ length: 400 }, pageAt);
  });
  const page = await open(t, "long");
  assert.equal(sheetsOf(await page.pdf()).length, 1, "the menu gets one sheet that explains");
  await page.evaluate(() => Object.assign(window, { print() {} }).name);
  await page.getByLabel("Print (").click();
  await page.getByLabel("First page").fill("398");
  await page.keyboard.press("Enter");
  await page.locator(".paintwire-sheets").waitFor({ state: "attached" });
  assert.equal(sheetsOf(await page.pdf()).length, 3);
});

test("an embedded viewer has all of it, and leaves its page alone", chromium, async (t) => {
  const { origin, socketUrl } = harness.server;
  const page = await harness.openHost(
    t,
    `<script type="module" src="${origin}/static/viewer.js"></script><input id="own">
    <paintwire-view controls src="${socketUrl("book")}#token=${mint("book")}&page=4"></paintwire-view>`,
  );
  await line(page, 4, 1).waitFor();
  await page.evaluate(() => {
    Object.assign(window, { print() {}, viewer: document.querySelector("paintwire-view").viewer });
  });
  await page.locator("#own").press("Control+f");
  assert.ok(await page.getByRole("search").isHidden());
  await page.mouse.click(...(await spot(page, TEXT.left + 30, topOf(4) + 120)));
  await onPage(page, 14);
  await page.getByLabel("Back").click();
  await onPage(page, 4);
  assert.ok(!page.url().includes("#"));
  await page.keyboard.press("Control+f");
  await page.getByRole("searchbox").waitFor();

  assert.equal(sheetsOf(await page.pdf()).length, 1);
  await page.evaluate(() => viewer.print({ from: 2, to: 3 }));
  assert.equal(sheetsOf(await page.pdf()).length, 2);
  assert.ok(await page.locator("#own").isVisible());
});

test("a map still pans under a label, and a search zooms to a small one", async (t) => {
  const page = await open(t, "map", { hash: "x=1825&y=1450&zoom=1" });
  await page.getByText("Atlantis").waitFor();
  for (const name of ["Print (", "Fit to width"]) assert.ok(await page.getByLabel(name).isHidden());
  const before = await viewOf(page);
  const [x, y] = await spot(page, 1510, 1450);
  await drag(page, [x, y], [x - 40, y]);
  assert.deepEqual([(await viewOf(page)).x, await selected(page)], [before.x + 40, ""]);
  await page.keyboard.down("Alt");
  await drag(page, [x - 40, y], await spot(page, 2190, 1450));
  await page.keyboard.up("Alt");
  assert.equal(await selected(page), "Atlantis");

  await page.getByLabel("Find (").click();
  await page.keyboard.type("cafe zurich");
  await page.getByText("1 of 1").waitFor();
  const [left, top] = await spot(page, 3000, 2500);
  assert.ok((await viewOf(page)).zoom >= 10 && left > 0 && left < 800 && top > 0 && top < 600);
});

test("goes to a zoom at which a crowded or ranged label is drawn", async (t) => {
  const page = await open(t, "map", { deviceScaleFactor: 1.1 });
  await page.getByText("Upper Town").waitFor();
  assert.equal(await page.getByText(/Outskirts|Outpost/).count(), 0);
  await page.evaluate(() => viewer.find("out"));
  for (const [at, name] of ["Outskirts", "Outpost"].entries()) {
    await page.getByText(`${at + 1} of 2`).waitFor();
    await assertHighlighted(page, name);
    await page.keyboard.press("Enter");
  }
});

for (const zoom of ["x", "y", "xy"]) {
  test(`goes to a crowded label in a plot that zooms in ${zoom}`, async (t) => {
    await publish(zoom, (session) => {
      session.axes = { x: { domain: [0, 1] }, y: { domain: [0, 1] }, zoom };
      drawCrowdedLabels(session.createCanvas(1000, 3000).getContext("2d"));
    });
    const page = await open(t, zoom, { deviceScaleFactor: 1.1 });
    await page.getByText("Upper Town").waitFor();
    await page.evaluate(() => viewer.find("out"));
    await assertHighlighted(page, "Outskirts");
  });
}

test("a long press selects a label of a map", chromium, async (t) => {
  const page = await open(t, "map", PHONE);
  await page.getByText("Atlantis").waitFor();
  await (await touchscreen(page))("touchStart", await spot(page, 1700, 1440));
  await eventually(async () => (await selected(page)) === "Atlantis", "a long press");
});

test("a drag selects a label of a map that shows whole, but with Shift it zooms", async (t) => {
  const page = await open(t, "map");
  await page.getByText("Atlantis").waitFor();
  const [before, from] = [await viewOf(page), await spot(page, 1505, 1450)];
  await page.keyboard.down("Shift");
  await drag(page, from, await spot(page, 2200, 1900));
  await page.keyboard.up("Shift");
  assert.ok((await viewOf(page)).zoom > 2 * before.zoom);
  assert.equal(await selected(page), "");
  await page.keyboard.press("0");
  await ready(page, (zoom) => viewer.view.zoom === zoom, before.zoom);
  await drag(page, from, await spot(page, 2200, 1450));
  assert.equal(await selected(page), "Atlantis");
});

test("leaves out the text and the links of a layer that the viewer hides", async (t) => {
  await publish("layered", (session) => {
    session.pages = [{ x: 0, y: 0, width: 200, height: 100 }];
    for (const [at, name] of ["road", "rail"].entries()) {
      const canvas = session.createCanvas(200, 100);
      canvas.layer.name = name;
      canvas.getContext("2d").fillText(`${name} bridge`, 20, 30 + 40 * at);
      canvas.getContext("2d").annotate(20, 20 + 40 * at, 60, 12, { link: EXTERNAL_LINK });
    }
  });
  const page = await open(t, "layered");
  await page.keyboard.press("Control+a");
  await page.evaluate(() => viewer.find("bridge"));
  await page.getByText("1 of 2").waitFor();
  await page.evaluate(() => viewer.setLayerVisible("road", false));
  await page.getByText("1 of 1").waitFor();
  const tree = await page.getByRole("document", { name: "Text in view" }).ariaSnapshot();
  assert.deepEqual(tree.match(/r\w+ bridge/g), ["rail bridge", "rail bridge"]);
  assert.equal(await selected(page), "rail bridge\n");
});

test("a token can withhold text and printing, and links still work", chromium, async (t) => {
  const page = await open(t, "book", { hash: "page=3", claims: { text: false, export: false } });
  await page.getByRole("link", { name: "Page 13" }).waitFor();
  assert.equal(await page.getByText("p3l1").count(), 0);
  await page.keyboard.press("Control+f");
  for (const name of ["Find (", "Find in", "Print ("])
    assert.ok(await page.getByLabel(name).isHidden());
  await page.keyboard.press("Control+p");
  await page.getByText("the token does not allow printing").waitFor();
  await page.emulateMedia({ media: "print" });
  assert.ok(await page.locator("canvas").isHidden());
});
