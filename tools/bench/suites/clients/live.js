// A live page in the viewer, beside DevTools' JPEG screencast of the same page and the same input.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { descendants, startCommand, startSite } from "../../../../tests/e2e/pages/support/pages.js";
import { launchChromium, screenshot } from "../../../../tests/e2e/support/browser.js";
import { startRelay } from "../../../../tests/e2e/support/network/relay.js";
import { snapshot } from "../../../../tests/e2e/support/paintwire.js";
import { compare, overWhite } from "../../../../tests/e2e/support/pictures.js";
import { quiet, ready } from "../../../../tests/e2e/support/viewing.js";
import { dashboard, form, LAMP } from "../../scenes/live-pages.js";
import { usageOf, withServer } from "../../support/load.js";
import { exactness, middleOf } from "../../support/measure.js";
import {
  ceilingTarget,
  figure,
  kilobytes,
  printHead,
  printRow,
  ratioTarget,
  speedUp,
  timeTarget,
} from "../../support/report.js";

const WINDOW = { width: 1280, height: 800 };
const KEYS = [..."The quick brown fox jumps over a lazy dog"];
const CLICKS = 15;
const IDLE_MS = 5000;
const UPDATES_IN_AN_HOUR = 3600;
const MEMORY_READINGS = 4;

const hasJapanese = () => execFileSync("fc-list", [":lang=ja"]).length > 0;

export const rows = () => [
  { name: "dashboard", html: dashboard({ chartScrolls: false }), hasTargets: true },
  {
    name: "dashboard whose chart scrolls",
    html: dashboard({ chartScrolls: true }),
    hasTargets: true,
  },
  { name: "form", html: form("Delivery address"), hasTargets: true },
  ...(hasJapanese() ? [{ name: "form with a CJK font", html: form("配送先の住所") }] : []),
  { name: "an hour", html: dashboard({ chartScrolls: true }), isLong: true },
];

/** Chromium's default quality, and a frame for each key. */
async function screencastBytes(browser, url) {
  const page = await browser.newPage({ viewport: WINDOW });
  await page.goto(url);
  const devtools = await page.context().newCDPSession(page);
  const nextFrame = () =>
    new Promise((resolve) =>
      devtools.once("Page.screencastFrame", ({ data, sessionId }) => {
        devtools.send("Page.screencastFrameAck", { sessionId }).catch(() => {});
        resolve(Buffer.byteLength(data, "base64"));
      }),
    );
  await Promise.all([nextFrame(), devtools.send("Page.startScreencast", { format: "jpeg" })]);
  let bytes = 0;
  for (const key of KEYS) bytes += (await Promise.all([nextFrame(), page.keyboard.press(key)]))[0];
  await page.close();
  return bytes;
}

/** Presses a key, and waits for the viewer to show the result. */
async function press(page, key) {
  await page.evaluate(() => {
    window.redrawn = new Promise((resolve) => viewer.on("redraw", () => resolve(), { once: true }));
  });
  await page.keyboard.press(key);
  await page.evaluate(() => redrawn);
}

/** From the click's event in the viewer until its canvas has the lamp's new colour. */
async function timeClick(page) {
  await page.locator("canvas").evaluate((canvas, { x, y }) => {
    const color = () => String(canvas.getContext("2d").getImageData(x, y, 1, 1).data);
    const before = color();
    window.seen = new Promise((resolve) => {
      const listen = ({ timeStamp }) => {
        const look = () =>
          color() === before
            ? viewer.on("redraw", look, { once: true })
            : resolve(performance.now() - timeStamp);
        look();
      };
      canvas.addEventListener("click", listen, { once: true });
    });
  }, LAMP);
  await page.mouse.click(LAMP.x, LAMP.y);
  const milliseconds = await page.evaluate(() => seen);
  await sleep(500); // Two quick clicks would zoom.
  return milliseconds;
}

const processesOf = ({ child }) => [child.pid, ...descendants(child.pid)];

async function idlePercent(pids) {
  const seconds = () => pids.reduce((sum, pid) => sum + usageOf({ pid }).whole, 0);
  const before = seconds();
  await sleep(IDLE_MS);
  return (100_000 * (seconds() - before)) / IDLE_MS;
}

async function withLivePage({ browser, server }, { name, html }, work) {
  const site = await startSite({ "/": html });
  const session = name.replaceAll(" ", "-");
  const command = startCommand("draw", [site.origin, server.socketUrl(session), "--live"]);
  const relay = await startRelay(server.port);
  const page = await browser.newPage({ viewport: WINDOW });
  try {
    await page.goto(`${relay.origin}/s/${session}?bare`);
    await ready(page);
    await page.evaluate(() => viewer.focus());
    await quiet(page);
    return await work({ site, command, relay, page, url: server.socketUrl(session) });
  } finally {
    await page.close();
    command.child.kill("SIGINT");
    await command.finished;
    site.stop();
    relay.close();
  }
}

async function measureUse(setting, row) {
  const result = await withLivePage(setting, row, async ({ site, command, relay, page, url }) => {
    // Into the form's field, where the viewer leaves every key to the page.
    await page.mouse.move(300, 150);
    await sleep(500);
    await page.mouse.click(301, 150);
    await sleep(2000);
    await quiet(page);
    relay.bytes = 0;
    for (const key of KEYS) await press(page, key);
    await sleep(2000);
    await quiet(page);
    const { bytes } = relay;
    const exact = compare(await screenshot(page), overWhite(await snapshot(url))).largest === 0;
    const idle = await idlePercent([...processesOf(command), setting.server.pid]);
    const times = [];
    for (let click = 0; click < CLICKS; click++) times.push(await timeClick(page));
    const jpeg = await screencastBytes(setting.browser, site.origin);
    return { bytes, exact, idle, jpeg, click: middleOf(times) };
  });
  const { bytes, exact, idle, jpeg, click } = result;
  const sizes = [jpeg, bytes].map((size) => kilobytes(size / KEYS.length));
  printRow(
    row.name,
    ...sizes,
    speedUp(jpeg / bytes) + exactness(exact),
    figure(click),
    idle.toFixed(1),
  );
  if (!row.hasTargets) return;
  ratioTarget(`A live ${row.name}, fewer bytes than a JPEG screencast`, 10, jpeg / bytes);
  timeTarget(`A live ${row.name}, from a click to its result`, 150, click);
  ceilingTarget(`A live ${row.name}, share of a core when idle`, 2, idle, "%");
}

/** Shared pages count once. */
function megabytes(pids) {
  const kibibytes = (pid) =>
    /^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1];
  return figure(pids.reduce((sum, pid) => sum + 1024 * kibibytes(pid), 0) / 1e6);
}

function measureMemory(setting, row) {
  const headings = [
    "Updates",
    "paintwire-draw, MB",
    "The importer, MB",
    "Chromium, MB",
    "The server, MB",
  ];
  printHead("A live page's memory", ...headings);
  return withLivePage(setting, row, async ({ command, page }) => {
    for (let update = 1; update <= UPDATES_IN_AN_HOUR; update++) {
      await press(page, "t");
      if (update % (UPDATES_IN_AN_HOUR / MEMORY_READINGS) !== 0) continue;
      const [own, ...children] = processesOf(command);
      const isImporter = (pid) => readFileSync(`/proc/${pid}/comm`, "utf8") === "paintwire\n";
      const chromium = children.filter((pid) => !isImporter(pid));
      const groups = [[own], children.filter(isImporter), chromium, [setting.server.pid]];
      printRow(update, ...groups.map(megabytes));
    }
  });
}

export function run(chosen) {
  return withServer(async (server) => {
    const browser = await launchChromium();
    try {
      const brief = chosen.filter(({ isLong }) => !isLong);
      const headings = [
        "JPEG, KB an update",
        "Paintwire, KB an update",
        "Fewer bytes",
        "Click, ms",
        "Idle, % of a core",
      ];
      if (brief.length > 0) printHead("Live pages", "Page", ...headings);
      for (const row of brief) await measureUse({ browser, server }, row);
      for (const row of chosen) if (row.isLong) await measureMemory({ browser, server }, row);
    } finally {
      await browser.close();
    }
  });
}
