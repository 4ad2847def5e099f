// How the viewer answers its user in a browser: gestures, the address, input and annotations.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { InputEvent_Kind as Kind } from "../../../web-client/src/generated/viewing_pb.js";
import { needsChromium, touchscreen } from "../support/browser.js";
import { ops } from "../support/network/producer.js";
import {
  DOCUMENT,
  eventually,
  jump,
  quiet,
  ready,
  startHarness,
  viewOf,
  WINDOW,
} from "../support/viewing.js";

const MIDDLE = { x: 200, y: 3000, zoom: 1 };

const under = (page, x, y) => page.evaluate((point) => viewer.toScene(point), { x, y });

/** A document ends 10 px above the toolbar. The header takes the page's first 48. */
const clearHeight = async (page) => (await page.locator(".toolbar").boundingBox()).y - 48 - 10;

function assertNear(actual, expected, tolerance = 0.01) {
  for (const [name, value] of Object.entries(expected)) {
    assert.ok(
      Math.abs(actual[name] - value) <= tolerance,
      `${name} is ${actual[name]}, not ${value}`,
    );
  }
}

function assertOnLadder(zoom) {
  assertNear({ rung: 8 * Math.log2(zoom) }, { rung: Math.round(8 * Math.log2(zoom)) }, 1e-9);
}

async function drag(page, [fromX, fromY], [toX, toY]) {
  await page.mouse.move(fromX, fromY);
  await page.mouse.down();
  await page.mouse.move(toX, toY, { steps: 4 });
  await page.mouse.up();
}

describe("the viewer", { timeout: 240_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness();
  });
  after(() => harness.stop());

  async function openInMiddle(t, options) {
    const page = await harness.open(t, "/s/document?bare", options);
    await jump(page, MIDDLE);
    return page;
  }

  test("follows a drag, and stops at the scene's edge", async (t) => {
    // A drag that starts on the document's text would select it.
    const producer = await harness.produce(t, "blank");
    await producer.commit(DOCUMENT, { ops: [ops.rect([0, 0, 90, 90], [9, 99, 199])] });
    const page = await harness.open(t, "/s/blank?bare");
    await jump(page, MIDDLE);
    await drag(page, [400, 300], [330, 420]);
    assertNear(await viewOf(page), { x: 270, y: 2880 });
    await drag(page, [100, 300], [700, 300]);
    assertNear(await viewOf(page), { x: 0, y: 2880 });
  });

  test("zooms about the pointer, and settles on the ladder", async (t) => {
    const page = await openInMiddle(t);
    const target = await under(page, 610, 170);
    await page.mouse.move(610, 170);
    await page.keyboard.down("Control");
    for (let notch = 0; notch < 3; notch++) await page.mouse.wheel(0, -23);
    await ready(page, () => viewer.view.zoom > 1.5);
    assertNear(await under(page, 610, 170), target);
    assertOnLadder((await viewOf(page)).zoom);
  });

  test("keeps the scene under two pinching fingers", needsChromium("touch"), async (t) => {
    const page = await openInMiddle(t, { hasTouch: true });
    const target = await under(page, 400, 300);
    const touch = await touchscreen(page);
    await touch("touchStart", [350, 300], [450, 300]);
    await touch("touchMove", [330, 310], [490, 310]);
    await touch("touchMove", [315, 320], [525, 320]);
    await touch("touchEnd");
    await ready(page, () => viewer.view.zoom > 2);
    assertNear(await under(page, 420, 320), target, 1);
    assertNear(await viewOf(page), { zoom: 2 ** (9 / 8) }, 1e-9);
  });

  test("scrolls, zooms and fits from the keyboard", async (t) => {
    const page = await openInMiddle(t);
    const steps = [
      ["ArrowDown", { y: 3060 }],
      ["ArrowLeft", { x: 140 }],
      ["PageUp", { y: 3060 - 525 }],
      ["End", { y: DOCUMENT.height - WINDOW.height }],
      ["Home", { y: 0 }],
      ["+", { zoom: Math.SQRT2 }],
      ["1", { zoom: 1 }],
      ["0", { zoom: WINDOW.height / DOCUMENT.height }],
    ];
    for (const [key, expected] of steps) {
      const view = JSON.stringify(await viewOf(page));
      await page.keyboard.press(key);
      await ready(page, (old) => JSON.stringify(viewer.view) !== old, view);
      assertNear(await viewOf(page), expected, 1e-9);
    }
  });

  test("fits a document's width, until the user takes over with the controls", async (t) => {
    const page = await harness.open(t, "/s/document");
    assertNear(await viewOf(page), { y: 0, zoom: 800 / DOCUMENT.width });
    await page.setViewportSize({ width: 600, height: 648 });
    await ready(page, () => viewer.view.zoom === 0.5);
    await page.getByLabel("Zoom in").click();
    await page.getByText("71%").waitFor();

    const thumb = await page.locator(".thumb.y").boundingBox();
    await drag(page, [thumb.x + 7, thumb.y + 10], [thumb.x + 7, 647]);
    const end = await clearHeight(page);
    assertNear(await under(page, 0, end), { y: DOCUMENT.height });
    await page.getByLabel("Fit to window").click();
    assertNear(await under(page, 300, end / 2), { x: DOCUMENT.width / 2, y: DOCUMENT.height / 2 });
  });

  test("on the page, the wheel scrolls a document and zooms a picture", async (t) => {
    const producer = await harness.produce(t, "picture");
    await producer.commit(WINDOW, { ops: [ops.rect([0, 0, 90, 90], [9, 99, 199])] });
    for (const [name, zooms] of [
      ["document", false],
      ["picture", true],
    ]) {
      const page = await harness.open(t, `/s/${name}`);
      const { y, zoom } = await viewOf(page);
      await page.mouse.move(400, 300);
      await page.mouse.wheel(0, 100);
      await ready(page, (old) => viewer.view.y !== old, y);
      assert.equal((await viewOf(page)).zoom !== zoom, zooms);
    }
  });

  async function openZoomedPicture(t) {
    const producer = await harness.produce(t, "wide");
    await producer.commit({ width: 4000, height: 3000 }, { ops: [] });
    return harness.open(t, "/s/wide#x=2000&y=1500&zoom=1");
  }

  test("pans for Shift+wheel and a sideways wheel, even where the wheel zooms", async (t) => {
    const page = await openZoomedPicture(t);
    const { x, y } = await viewOf(page);
    await page.mouse.move(400, 300);
    await page.mouse.wheel(50, 0);
    await ready(page, (old) => viewer.view.x !== old, x);
    await page.keyboard.down("Shift");
    await page.mouse.wheel(0, 70);
    await ready(page, (old) => viewer.view.x !== old, x + 50);
    assertNear(await viewOf(page), { x: x + 120, y, zoom: 1 });
  });

  test("adds up wheel steps that are slow and small", async (t) => {
    const page = await openZoomedPicture(t);
    await page.mouse.move(400, 300);
    for (let step = 0; step < 4; step++) {
      const { zoom } = await viewOf(page);
      await page.mouse.wheel(0, -2);
      await ready(page, (old) => viewer.view.zoom !== old, zoom);
    }
    await ready(page, () => viewer.view.zoom === 2 ** (1 / 8));
  });

  test("keeps its middle when the window is resized", async (t) => {
    const page = await openZoomedPicture(t);
    await page.setViewportSize({ width: 600, height: 448 });
    await ready(page, () => viewer.size.width === 600);
    assertNear(await under(page, 300, 200), { x: 2000, y: 1500 });
  });

  test("brings the thumb to a click on a scrollbar's track", async (t) => {
    const page = await harness.open(t, "/s/document");
    await page.mouse.click(793, 48 + 276);
    const middle = (await clearHeight(page)) / 2;
    assertNear(await under(page, 0, middle), { y: DOCUMENT.height / 2 }, 25);
  });

  test("goes back to the view before a link, and to the one that it left for the list", async (t) => {
    const page = await harness.open(t, "/s/document");
    const start = await viewOf(page);
    await page.evaluate(() => location.assign("#x=600&y=5000&zoom=2"));
    await ready(page, () => viewer.view.zoom === 2);
    await page.evaluate(() => history.back());
    await ready(page, () => viewer.view.zoom !== 2);
    assert.deepEqual(await viewOf(page), start);

    await page.evaluate((view) => {
      viewer.setView(view);
      document.querySelector("header a").click();
    }, MIDDLE);
    await page.getByRole("searchbox").waitFor();
    await page.evaluate(() => history.back());
    await ready(page, () => window.viewer);
    assertNear(await viewOf(page), MIDDLE);
  });

  test("goes back to a view that was left in the moment of its move", async (t) => {
    const page = await harness.open(t, "/s/document");
    for (const [at, address] of ["#x=600&y=9000&zoom=2", "/"].entries()) {
      const view = { ...MIDDLE, y: 1000 * (at + 1) };
      await page.evaluate(
        ([wanted, next]) => {
          viewer.setView(wanted);
          location.assign(next);
        },
        [view, address],
      );
      await page.waitForURL((url) => url.href.endsWith(address));
      await page.evaluate(() => history.back());
      await ready(page, () => window.viewer?.view.zoom === 1);
      assertNear(await viewOf(page), view);
    }
  });

  test("shares its view, and never its token, through the address", async (t) => {
    const page = await harness.open(t, "/s/document#token=secret");
    assert.doesNotMatch(page.url(), /secret/);
    await jump(page, { x: 411.5, y: 5000.25, zoom: 3.3 });
    await page.waitForURL(/zoom=3\.3/);
    assert.doesNotMatch(page.url(), /secret/);
    const phone = await harness.open(t, page.url(), { viewport: { width: 390, height: 748 } });
    assertNear(await under(phone, 195, 350), await under(page, 400, 276));
    assert.equal((await viewOf(phone)).zoom, 3.3);
  });

  test("takes the nearest view to an impossible one in the address", async (t) => {
    const producer = await harness.produce(t, "vast");
    await producer.commit({ width: 2 ** 30, height: 2 ** 30 }, { ops: [] });
    const page = await harness.open(t, "/s/vast?bare#x=1e300&y=-5&zoom=1e30");
    assertNear(await viewOf(page), { x: 2 ** 30 - 800 / 256, y: 0, zoom: 256 });
  });

  test("draws tile borders and figures in its statistics overlay", async (t) => {
    const page = await harness.open(t, "/s/document");
    await page.getByLabel("Statistics").click();
    await page.getByText("Server holds").waitFor();
    assert.match(
      await page.locator(".stats").innerText(),
      /Received\s+[\d.]+ [kM]B.*Latency\s+[\d.]+ ms/s,
    );
    const edge = await page
      .locator("canvas")
      .evaluate((canvas) => [...canvas.getContext("2d").getImageData(256, 400, 1, 1).data]);
    assert.deepEqual(edge, [0x16, 0xa3, 0x4a, 255]);
  });

  async function openAnnotated(t, name, notes, options) {
    const producer = await harness.produce(t, name);
    await producer.commit(
      { width: 2000, height: 2000 },
      { ops: [ops.rect([0, 0, 900, 900], [9, 99, 199]), ...notes] },
    );
    return { producer, page: await harness.open(t, `/s/${name}?bare`, options) };
  }

  test("sends input to the producer in scene units, with the id under the pointer", async (t) => {
    const { producer, page } = await openAnnotated(t, "input", [
      ops.customData([300, 500, 340, 540], 77),
    ]);
    const next = (kind) =>
      eventually(() => producer.inputs.findLast((input) => input.kind === kind), Kind[kind]);
    await jump(page, { x: 100, y: 400, zoom: 2 });
    await page.keyboard.down("Shift");
    await page.mouse.click(430, 250);
    assertNear(await next(Kind.CLICK), { x: 315, y: 525, customData: 77, modifiers: 1 });
    assertNear(await next(Kind.POINTER_DOWN), { x: 315, y: 525, customData: 77, buttons: 1 });
    await page.keyboard.up("Shift");
    await page.keyboard.press("q");
    await eventually(
      () => producer.inputs.some(({ key, code }) => key === "q" && code === "KeyQ"),
      "the key",
    );

    await drag(page, [20, 20], [60, 60]);
    await page.mouse.wheel(0, 30);
    assertNear(await next(Kind.WHEEL), { deltaY: 30, customData: 0 });
    assert.equal(
      producer.inputs.filter(({ kind }) => kind === Kind.CLICK).length,
      1,
      "a drag is no click",
    );
  });

  /** A large canvas under a fixed one. `events` has what each of them receives. */
  async function openLayers(t, name) {
    const session = await harness.connect(t, name);
    const canvases = {
      map: session.createCanvas(4000, 4000),
      legend: session.createCanvas(100, 100, { x: 20, y: 10, fixed: true }),
    };
    const events = [];
    for (const [target, canvas] of Object.entries(canvases)) {
      canvas.getContext("2d").fillRect(0, 0, 50, 50);
      for (const type of ["click", "pointerleave"]) {
        canvas.addEventListener(type, ({ offsetX, offsetY }) =>
          events.push({ what: `${type} ${target}`, offsetX, offsetY }),
        );
      }
    }
    await session.commit();
    const next = () => eventually(() => events.shift(), "an event");
    return { next, page: await harness.open(t, `/s/${name}?bare`) };
  }

  test("sends a click on a fixed layer to that layer, wherever the view is", async (t) => {
    const { page, next } = await openLayers(t, "fixed");
    await jump(page, { x: 700, y: 900, zoom: 2 });
    await page.mouse.click(100, 100);
    assert.deepEqual(await next(), { what: "click legend", offsetX: 30, offsetY: 40 });
    await page.mouse.click(400, 100);
    assert.equal((await next()).what, "pointerleave legend");
    assert.deepEqual(await next(), { what: "click map", offsetX: 900, offsetY: 950 });
  });

  test("tells a canvas when the pointer leaves the viewer, or the viewer hides or closes", async (t) => {
    const { page, next } = await openLayers(t, "leave");
    await page.evaluate(() =>
      Object.assign(document.querySelector("main").style, { width: "50%" }),
    );
    const ways = [
      () => page.mouse.move(600, 300),
      () => page.evaluate(() => Object.assign(viewer, { paused: true }).state),
      () => page.close(),
    ];
    for (const leave of ways) {
      await page.mouse.click(300, 300);
      assert.equal((await next()).what, "click map");
      await leave();
      assert.equal((await next()).what, "pointerleave map");
    }
  });

  test("shows a tooltip as text, whatever markup it holds", async (t) => {
    const text = '<img src="x" onerror="document.title = 1"> & <b>ünï 日本</b>';
    const { page } = await openAnnotated(t, "tooltip", [ops.tooltip([100, 100, 200, 200], text)]);
    await page.mouse.move(150, 150);
    const tooltip = page.getByRole("tooltip");
    assert.equal(await tooltip.textContent(), text);
    assert.equal(await tooltip.locator("img, b").count(), 0);
    await page.mouse.move(250, 150);
    await tooltip.waitFor({ state: "hidden" });
  });

  test("shows a tooltip for a tap", needsChromium("touch"), async (t) => {
    const notes = [ops.tooltip([100, 100, 200, 200], "Tapped")];
    const { page } = await openAnnotated(t, "tap", notes, { hasTouch: true });
    await page.touchscreen.tap(150, 150);
    await page.getByText("Tapped").waitFor();
    await quiet(page);
    assert.ok(await page.getByText("Tapped").isVisible());
  });

  async function openLink(t, name) {
    const { page } = await openAnnotated(t, name, [ops.link([0, 0, 80, 80], "http://127.0.0.1/")]);
    await page.evaluate(() => {
      Object.assign(window, { opened: 0, open: () => opened++ });
    });
    await page.mouse.move(40, 40);
    await page.getByRole("tooltip").waitFor();
    return page;
  }

  test("opens a link once for a double click", needsChromium("double clicks"), async (t) => {
    const page = await openLink(t, "double");
    await page.mouse.dblclick(40, 40, { delay: 40 });
    await page.waitForFunction(() => opened > 0);
    await quiet(page);
    assert.deepEqual(await page.evaluate(() => [opened, viewer.view.zoom]), [1, 1]);
  });

  test("opens a link for a middle click", async (t) => {
    const page = await openLink(t, "middle");
    await page.mouse.click(40, 40, { button: "middle" });
    await page.waitForFunction(() => opened === 1);
  });

  test("opens http, https and mailto links, and no others", async (t) => {
    const allowed = [
      "http://127.0.0.1/a",
      "https://127.0.0.1/b?c#d",
      "mailto:someone@example.invalid",
    ];
    const refused = [
      "javascript:alert(1)",
      " JaVa\tScript:alert(1)",
      "data:text/html,x",
      "file:///",
      "/relative",
    ];
    const links = [...refused, ...allowed];
    const regions = links.map((link, at) => ops.link([90 * at, 0, 90 * at + 80, 80], link));
    const { page } = await openAnnotated(t, "links", regions);
    await page.evaluate(() => {
      Object.assign(window, { opened: [], answers: 0, open: (address) => opened.push(address) });
      viewer.on("hit", ({ detail }) => {
        answers += detail.clicked;
      });
    });
    for (const at of links.keys()) {
      await page.mouse.click(90 * at + 40, 40);
      await page.waitForFunction((count) => answers === count, at + 1);
    }
    assert.deepEqual(await page.evaluate(() => opened), allowed);
  });
});
