// The guide's pages that mirror a canvas, in Chromium on a 2× screen, watched from a real viewer.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, test } from "node:test";
import { launchChromium, openPlainTab } from "../support/browser.js";
import { bundlePage, stepsOf } from "../support/guide.js";
import { snapshot, startServer } from "../support/paintwire.js";
import { compare, readPng } from "../support/pictures.js";
import { eventually } from "../support/viewing.js";
import { assertAlike, pixelAt } from "./support/helpers.js";

const PAGE = `<script>errors = []; onerror = onunhandledrejection = (e) => errors.push(String(e.reason ?? e))</script>
  <body><script type="module" src="main.js"></script>`;

describe("a mirrored canvas", () => {
  const scripts = new Map();
  const site = createServer(({ url }, response) => {
    response.setHeader("content-type", url.endsWith(".js") ? "text/javascript" : "text/html");
    response.end(scripts.get(url) ?? PAGE);
  });
  let server;
  let browser;
  let origin;

  before(async () => {
    await once(site.listen(0, "127.0.0.1"), "listening");
    origin = `http://127.0.0.1:${site.address().port}`;
    [server, browser] = await Promise.all([
      startServer(["--allow-origin", origin]),
      launchChromium({ args: ["--force-device-scale-factor=2", "--window-size=1000,700"] }),
    ]);
  });
  after(async () => {
    site.close();
    await Promise.all([browser?.close(), server?.stop()]);
  });

  /** Runs `code` in a tab. Resolves once the session that it names has a scene. */
  async function produce(t, { code, session }) {
    scripts.set(
      `/${session}/main.js`,
      await bundlePage(code.replaceAll(":7878", `:${server.port}`)),
    );
    const tab = await openPlainTab(browser, `${origin}/${session}/`);
    t.after(() => tab.close());
    await tab.show();
    const picture = (...args) => snapshot(server.socketUrl(session), ["--wait", 60, ...args]);
    await picture();
    const shows = (point, color) =>
      eventually(
        async () => `${pixelAt(await picture(), ...point)}` === `${color}`,
        `${color} at ${point}`,
      );
    return { tab, picture, shows };
  }

  const recipe = (name) => stepsOf("in-a-page.md").find(({ file }) => file === name);

  /** A mouse whose points are in scene units. */
  async function watch(t, session) {
    const page = await browser.newPage({ viewport: { width: 800, height: 400 } });
    t.after(() => page.close());
    await page.goto(`${server.pageUrl(session)}?bare`);
    await page.waitForFunction(() => window.viewer?.state === "ready");
    assert.deepEqual(await page.evaluate(() => viewer.toScene({ x: 9, y: 9 })), { x: 9, y: 9 });
    return page.mouse;
  }

  test("Chart.js animates, and answers hover and clicks, from a tab in the background", async (t) => {
    const { tab, picture, shows } = await produce(t, recipe("chart.js"));
    await tab.hide();
    await eventually(() => tab.evaluate(() => document.hidden), "the tab to be hidden");
    const mouse = await watch(t, "orders");
    const first = await picture();
    assert.deepEqual([first.width, first.height], [800, 400]);

    // A value changes once a second, so only an animation gives the first bar many heights.
    const heights = new Set();
    await eventually(async () => {
      const { data } = await picture("--rect", "120,0,1,400");
      return heights.add(data.indexOf(0x9a) >> 2).size > 14;
    }, "the frames of an animation");

    const hasTooltip = async () => {
      const { data } = await picture("--rect", "400,200,200,100");
      return data.filter((byte) => byte < 70).length > 3000;
    };
    assert.ok(!(await hasTooltip()));
    await mouse.move(505, 330);
    await eventually(hasTooltip, "the tooltip");
    await mouse.click(400, 16);
    await shows([700, 340], [255, 255, 255, 255]);
    assert.deepEqual(await tab.evaluate(() => [document.hidden, errors]), [true, []]);
  });

  test("fabric.js draws as it does in its page, and a click selects an object", async (t) => {
    const { tab, picture, shows } = await produce(t, recipe("fabric.js"));
    await shows([200, 200], [255, 99, 71, 255]);
    const plain = await picture();
    await (await watch(t, "editor")).click(200, 200);
    await eventually(async () => compare(await picture(), plain).largest > 0, "the selection");
    const address = await tab.evaluate(() => document.querySelector("canvas").toDataURL());
    const own = readPng(Buffer.from(address.split(",")[1], "base64"));
    assertAlike(t, await picture("--scale", 2), own, { off: 32, percent: 0.01 });
    assert.deepEqual(await tab.evaluate(() => errors), []);
  });

  test("a locked viewer drags an object of fabric.js", async (t) => {
    const { code } = recipe("fabric.js");
    const { shows } = await produce(t, { code: code.replace("/editor", "/drag"), session: "drag" });
    const page = await browser.newPage({ viewport: { width: 800, height: 400 } });
    t.after(() => page.close());
    const viewing = `import { Viewer } from "paintwire/viewer";
      const container = document.body;
      container.style.cssText = "margin: 0; height: 400px";
      window.viewer = new Viewer("${server.socketUrl("drag")}", { container, locked: true });`;
    scripts.set("/locked/main.js", await bundlePage(viewing));
    await page.goto(`${origin}/locked/`);
    await page.waitForFunction(() => window.viewer?.state === "ready");
    await page.mouse.move(200, 200);
    await page.mouse.down();
    await page.mouse.move(500, 200, { steps: 3 });
    await shows([500, 200], [255, 99, 71, 255]);
    await shows([200, 200], [255, 255, 255, 255]);
  });

  test("paper.js draws, and its item takes a click", async (t) => {
    const { tab, shows } = await produce(t, recipe("paper.js"));
    await shows([200, 200], [0, 128, 128, 255]);
    await (await watch(t, "sketch")).click(200, 200);
    await shows([400, 200], [0, 128, 128, 255]);
    await shows([200, 200], [0, 0, 0, 0]);
    assert.deepEqual(await tab.evaluate(() => errors), []);
  });

  test("it repeats gradients, patterns, paths and copies, starts afresh on a resize, and can end", async (t) => {
    const code = `import { connect, mirrorCanvas } from "paintwire";
      window.session = await connect("ws://127.0.0.1:7878/s/plain");
      window.c = document.createElement("canvas").getContext("2d");
      window.layer = mirrorCanvas(session, c.canvas);
      c.fillRect(0, 0, 300, 150);
      c.canvas.setAttribute("width", 30);
      const gradient = c.createLinearGradient(0, 0, 1, 0);
      c.fillStyle = gradient;
      gradient.addColorStop(1, "red");
      c.fill(new Path2D("M0 0h10v10H0z"));
      c.fillStyle = c.createPattern(c.canvas, "no-repeat");
      c.fillStyle.setTransform(new DOMMatrix().translate(20, 0));
      c.fillRect(0, 0, 30, 10);
      c.drawImage(c.canvas, 0, 20);`;
    const { tab, picture } = await produce(t, { code, session: "plain" });
    const drawn = await picture();
    const colors = [5, 15, 25].map((x) => pixelAt(drawn, x, 5).join());
    assert.deepEqual([drawn.width, ...colors], [30, "255,0,0,255", "0,0,0,0", "255,0,0,255"]);
    assert.deepEqual([pixelAt(drawn, 5, 25)[3], pixelAt(drawn, 5, 45)[3]], [255, 0]);
    const left = await tab.evaluate(() => {
      layer.remove();
      return [session.canvases.length, Object.keys(Object.getOwnPropertyDescriptors(c))];
    });
    assert.deepEqual(left, [0, []]);
  });

  test("it takes `em` and `currentColor` from the element's style", async (t) => {
    const code = `import { connect, mirrorCanvas } from "paintwire";
      document.body.innerHTML = '<canvas style="font-size: 50px; color: red"></canvas>';
      const c = document.querySelector("canvas").getContext("2d");
      mirrorCanvas(await connect("ws://127.0.0.1:7878/s/relative"), c.canvas);
      c.font = "2em monospace";
      c.fillStyle = "currentColor";
      c.fillRect(0, 0, c.measureText("m").width, 10);`;
    const drawn = await (await produce(t, { code, session: "relative" })).picture();
    assert.deepEqual([pixelAt(drawn, 58, 5), pixelAt(drawn, 62, 5)[3]], [[255, 0, 0, 255], 0]);
  });

  test("without a mirror, Chart.js draws a still chart of its canvas's size", async (t) => {
    const code = `import { Chart } from "chart.js/auto";
      import { connect } from "paintwire";
      const session = await connect("ws://127.0.0.1:7878/s/still");
      const datasets = [{ data: [1], backgroundColor: "red" }];
      new Chart(session.createCanvas(800, 400), { type: "bar", data: { labels: ["a"], datasets } });
      await session.commit();`;
    const { tab, picture } = await produce(t, { code, session: "still" });
    const drawn = await picture();
    assert.deepEqual([drawn.width, pixelAt(drawn, 400, 200)], [800, [255, 0, 0, 255]]);
    assert.deepEqual(await tab.evaluate(() => errors), []);
  });
});
