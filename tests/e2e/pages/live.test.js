// `paintwire-draw --live`, as a viewer in Chromium sees and uses it.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { screenshot } from "../support/browser.js";
import { snapshot, startServer, temporaryFolder } from "../support/paintwire.js";
import { eventually, jump, pixelAt, startHarness } from "../support/viewing.js";
import { descendants, startCommand, startSite, writeFile, writePage } from "./support/pages.js";

const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];
const at = (top, more = "") =>
  `style="position: absolute; left: 0; top: ${top}px; width: 200px; height: 40px; ${more}"`;
/** The tests read the colour of this corner. */
const lamp = (color) =>
  `<div id="lamp" style="position: fixed; left: 300px; top: 0; width: 50px; height: 50px; background: ${color}"></div>`;
const light = (color) => `lamp.style.background = '${color}'`;

describe("a live page", { timeout: 240_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness();
  });
  after(() => harness.stop());

  function goLive(t, input, target, ...options) {
    const command = startCommand("draw", [input, target, "--live", "--width", 800, ...options]);
    t.after(async () => {
      command.child.kill("SIGINT");
      assert.equal((await command.finished).code, 0, command.log());
    });
    return command;
  }

  async function open(t, name, input, ...options) {
    const command = goLive(t, input, harness.server.socketUrl(name), ...options);
    const page = await harness.open(t, `/s/${name}?bare#x=400&y=300&zoom=1`);
    const shows = (color, point = [320, 20]) =>
      eventually(
        async () => String(pixelAt(await screenshot(page), ...point)) === String(color),
        `the colour ${color}; ${command.log()}`,
      );
    const cursorAt = (y, cursor) =>
      eventually(async () => {
        await page.mouse.move(20 + 20 * Math.random(), y);
        return (await page.locator("canvas").evaluate(({ style }) => style.cursor)) === cursor;
      }, `the cursor ${cursor}`);
    return { command, page, shows, cursorAt };
  }

  async function siteOf(t, pages) {
    const site = await startSite(pages);
    t.after(site.stop);
    return site;
  }

  test("takes clicks, drags, the wheel, keys and text, and shows its cursor", async (t) => {
    // The field shows discs, so that the size of the machine's fonts for its text does not matter.
    const site = await siteOf(t, {
      "/": `${lamp("#f00")}<div style="height: 3000px"></div>
        <button ${at(0, "cursor: help")} onclick="${light("#0f0")}"></button>
        <input ${at(50, "-webkit-text-security: disc")} onchange="fetch('/typed?' + encodeURIComponent(value))">
        <input ${at(100)} type="range" value="0" onchange="fetch('/slid?' + value)">
        <div ${at(150, "overflow: auto")} onscroll="${light("#00f")}"><p style="height: 900px"></div>
        <button ${at(200, "position: fixed")} onclick="${light("#f00")}"></button>
        <canvas id="chart" ${at(300)} onclick="with (getContext('2d')) { fillStyle = '#00f'; fillRect(0, 0, 300, 150) }"></canvas>`,
    });
    const { page, shows, cursorAt } = await open(t, "form", site.origin);
    const asked = (url) =>
      eventually(() => site.requests.includes(url), `${url} in ${site.requests}`);
    await shows(RED);
    await cursorAt(20, "help");
    await page.mouse.click(50, 20);
    await shows(GREEN);

    await cursorAt(70, "text");
    await page.mouse.click(50, 70);
    await page.keyboard.type("a 10x");
    await page.keyboard.press("Backspace");
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Input.imeSetComposition", {
      text: "にほ",
      selectionStart: 2,
      selectionEnd: 2,
    });
    await devtools.send("Input.insertText", { text: "日本" });
    // Its first part is as large as one event may be.
    const pasted = "😀".repeat(1024 + 9);
    await page.keyboard.insertText(pasted);
    await page.keyboard.press("Enter");
    await asked(`/typed?${encodeURIComponent(`a 10日本${pasted}`)}`);
    assert.deepEqual(await page.evaluate(() => viewer.view), { x: 0, y: 0, zoom: 1 });

    await page.mouse.move(10, 122);
    await page.mouse.down();
    await page.mouse.move(290, 122, { steps: 3 });
    await page.mouse.up();
    await asked("/slid?100");
    await page.mouse.click(50, 320);
    await shows(BLUE, [50, 320]);
    await page.evaluate(() => viewer.on("hit", ({ detail }) => Object.assign(window, { detail })));
    const boxScrolls = (ways) =>
      eventually(async () => {
        await page.mouse.move(20 + 20 * Math.random(), 170);
        return (await page.evaluate(() => `${window.detail?.wheel}`)) === ways;
      }, `a box that scrolls ${ways}`);
    await boxScrolls("down");
    await page.mouse.wheel(0, 2000);
    await shows(BLUE);
    await boxScrolls("up");
    assert.equal((await page.evaluate(() => viewer.view)).y, 0);
    await page.mouse.wheel(0, 30);
    await page.waitForFunction(() => viewer.view.y === 30);

    await jump(page, { y: 2000 });
    assert.equal((await page.evaluate(() => viewer.view)).y, 2000);
    await page.mouse.click(50, 220);
    await shows(RED);
  });

  test("stays on its origin and those allowed, and outlives a crash", async (t) => {
    const other = await siteOf(t, { "/": lamp("#000") });
    const allowed = await siteOf(t, { "/": lamp("#00f") });
    const frame = `<a style="display: block; height: 40px" href="${other.origin}/framed" onclick="fetch('/clicked?220')"></a>`;
    const site = await siteOf(t, {
      "/": `${lamp("#f00")}<script>onclick = ({ y }) => { fetch("/clicked?" + y) }</script>
        <a ${at(0)} href="${other.origin}/link"></a>
        <a ${at(50)} href="${other.origin}/tab" target="_blank"></a>
        <a ${at(100)} href="/redirect"></a>
        <a ${at(150)} onclick="window.open('${other.origin}/window')"></a>
        <iframe ${at(200, "border: 0")} src="/frame"></iframe>
        <a ${at(250)} href="/download"></a>
        <a ${at(300)} href="chrome://version" onclick="alert(1)"></a>
        <a ${at(350)} href="/next" target="_blank"></a>`,
      "/frame": frame,
      "/redirect": (_, response) =>
        response.writeHead(302, { Location: `${other.origin}/redirected` }).end(),
      "/download": (_, response) =>
        response
          .writeHead(200, { "Content-Disposition": "attachment; filename=a.bin" })
          .end("data"),
      "/next": `${lamp("#0f0")}<a ${at(0)} href="${allowed.origin.replace("127.0.0.1", "localhost")}"></a>`,
    });
    const allow = ["--allow", allowed.origin.replace("127.0.0.1", "localhost")];
    const { command, page, shows } = await open(t, "guarded", site.origin, ...allow);
    await shows(RED);
    for (const y of [20, 70, 120, 170, 220, 270, 320]) {
      const request = `/clicked?${y}`;
      // A click can be lost while a new window has the focus.
      await eventually(async () => {
        await page.mouse.click(50, y);
        await sleep(200);
        return site.requests.includes(request);
      }, request);
    }
    await page.mouse.click(50, 370);
    await shows(GREEN);
    await page.mouse.click(50, 20);
    await shows(BLUE);
    assert.deepEqual(other.requests, []);
    assert.ok(["/redirect", "/download"].every((path) => site.requests.includes(path)));

    const commandOf = (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8");
    const processes = descendants(command.child.pid);
    const [, folder] = /--user-data-dir=(\S+?)\/profile/.exec(processes.map(commandOf).join(" "));
    assert.ok(!readdirSync(folder, { recursive: true }).some((name) => name.includes("a.bin")));
    allowed.pages["/"] = lamp("#f00");
    for (const pid of processes)
      if (commandOf(pid).includes("--type=renderer")) process.kill(Number(pid), "SIGKILL");
    await shows(RED);
  });

  test("keeps a long page's layout, anchors and dialogs, and outlasts bad links", async (t) => {
    const other = await siteOf(t, {});
    const site = await siteOf(t, {
      "/": `${lamp("#f00")}<style>html { scroll-padding-top: 60px }</style>
        <div style="height: 300vh"></div><div id="end" style="height: 100vh"></div>
        <a ${at(0, "position: fixed; background: gray")} href="#end"></a><a ${at(50, "position: fixed")} href="#"></a>
        <a ${at(100)} href="/missing"></a><a ${at(150)} href="${other.origin}"></a>
        <button ${at(200)} ondblclick="box.showModal()"></button>
        <dialog id="box" style="width: 99px; height: 99px; background: #0f0"></dialog>`,
    });
    const { command, page, shows, cursorAt } = await open(t, "long", site.origin);
    const says = (text) => eventually(() => command.log().includes(text), text);
    const isAt = (y) =>
      eventually(async () => (await page.evaluate(() => viewer.view)).y === y, `the view at ${y}`);
    await shows(RED);
    await cursorAt(20, "pointer");
    assert.equal(await page.evaluate(() => viewer.sceneSize.height), 3200);
    await page.mouse.click(50, 20);
    await isAt(2340);
    await page.mouse.click(50, 70);
    await isAt(0);
    await page.mouse.click(50, 120);
    await says("/missing answers HTTP 404");
    await page.mouse.click(50, 170);
    await says(`--allow ${other.origin}`);
    await cursorAt(220, "auto");
    await page.mouse.dblclick(50, 220);
    await shows(GREEN, [400, 400]);
    assert.deepEqual(await page.evaluate(() => viewer.view), { x: 0, y: 0, zoom: 1 });
    command.child.kill("SIGINT");
    assert.match((await command.finished).stdout, /^The page is live at http:\S+\/s\/long\n$/);
  });

  test("leads to no other local file", async (t) => {
    const folder = temporaryFolder();
    const secret = pathToFileURL(writeFile("secret.html", lamp("#000"), folder));
    const file = writePage(
      `${lamp("#f00")}<a ${at(0)} href="${secret}"></a><a ${at(50)} href="." target="_blank"></a>
      <a ${at(100)} onclick="location = '${secret}'; setTimeout(() => ${light("#0f0")}, 300)"></a>`,
      folder,
    );
    const { page, shows } = await open(t, "local", file);
    await shows(RED);
    for (const y of [20, 70, 120]) await page.mouse.click(50, y);
    await shows(GREEN);
  });

  test("comes back when the server does", async (t) => {
    let server = await startServer();
    const url = server.socketUrl("lasting");
    goLive(t, writePage(lamp("#0f0")), url);
    t.after(() => server.stop());
    const lampColor = async () => pixelAt(await snapshot(url, ["--wait", 60]), 320, 20);
    assert.deepEqual(await lampColor(), GREEN);
    await server.stop("SIGKILL");
    server = await startServer([], { port: server.port });
    assert.deepEqual(await lampColor(), GREEN);
  });
});
