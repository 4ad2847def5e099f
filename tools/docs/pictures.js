// `./dev docs`: follows the guide against a real server, and saves the results in docs/images.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { createCanvas, loadImage } from "@napi-rs/canvas";
import { launchChromium } from "../../tests/e2e/support/browser.js";
import { bundlePage, Reader, stepsOf } from "../../tests/e2e/support/guide.js";
import { root, startServer } from "../../tests/e2e/support/paintwire.js";
import { printManual } from "./manual.js";

const PAGES = `first-drawing live-chart scatter-plot point-cloud series axes map documents web-page
  input picking embedding http-pictures load-testing python c`.split(/\s+/);
const WINDOW = { width: 800, height: 420 };
const WEBP_QUALITY = 85;
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

/** Each picture shows a session in the viewer, or a `page` from the reader's folder. */
const SCREENSHOTS = {
  viewer: { session: "map#x=1075&y=160&zoom=4", viewport: { width: 1000, height: 440 } },
  hello: { session: "hello", viewport: { width: 800, height: 320 } },
  live: { session: "live" },
  scatter: { session: "scatter" },
  "scatter-zoomed": { session: "scatter#x=372&y=200&zoom=40" },
  cloud: { session: "cloud" },
  "cloud-zoomed": { session: "cloud#x=-0.4525,-0.4475&y=-0.9016,-0.8984" },
  sensor: { session: "sensor" },
  "sensor-zoomed": { session: "sensor", act: zoomToSpike },
  weather: { session: "weather" },
  "weather-zoomed": {
    session: `weather#x=${Date.UTC(2026, 6, 10)},${Date.UTC(2026, 6, 14)}`,
    act: (tab) => tab.mouse.move(370, 150),
  },
  map: { session: "map" },
  trips: { session: "trips" },
  waves: { session: "waves" },
  figure: { session: "figure", viewport: { width: 800, height: 520 } },
  "figure-zoomed": { session: "figure#x=470&y=215&zoom=16" },
  stars: { session: "stars" },
  plan: { session: "plan" },
  reading: { session: "manual", act: searchManual, viewport: { width: 1100, height: 600 } },
  report: { session: "report" },
  cafe: { session: "cafe", act: placeOrders },
  seats: { session: "seats", act: reserveSeats },
  wells: { session: "wells", act: openLayerMenu },
  orders: { session: "orders", act: pointAtBar },
  atlas: { page: "atlas.html", act: (tab) => tab.waitForSelector("paintwire-view[state=ready]") },
  leaflet: { page: "leaflet.html", act: (tab) => tab.waitForLoadState("networkidle") },
  routes: { page: "routes.html", act: (tab) => tab.waitForLoadState("networkidle") },
  load: { page: "load.html", viewport: { width: 1000, height: 635 } },
};

async function reserveSeats(tab) {
  const corner = await tab.evaluate(() => window.viewer.toScene({ x: 0, y: 0 }));
  for (const x of [230, 290, 350]) {
    await tab.locator("canvas").click({ position: { x: x - corner.x, y: 140 - corner.y } });
    await tab.waitForTimeout(600); // Two quick clicks would zoom.
  }
  await tab.getByText("Seat 16").waitFor();
}

async function openLayerMenu(tab) {
  await tab.getByRole("button", { name: "Layers" }).click();
  await tab.mouse.move(400, 190);
  await tab.getByRole("tooltip").waitFor();
}

async function zoomToSpike(tab) {
  await tab.evaluate(() => {
    const spike = window.viewer.domain.x[0] + 2_400_000;
    window.viewer.setDomain({ x: [spike - 2000, spike + 2000] });
  });
  await tab.waitForTimeout(1500);
}

async function pointAtBar(tab) {
  await tab.mouse.move(505, 330);
  await tab.waitForTimeout(1000); // The tooltip fades in.
}

async function publishManual() {
  await printManual(browser, join(reader.folder, "manual.pdf"));
  await reader.follow({ code: "npx paintwire-draw manual.pdf ws://127.0.0.1:7878/s/manual" });
}

async function searchManual(tab) {
  await tab.getByRole("button", { name: "Contents", exact: true }).click();
  await tab.keyboard.press("Control+f");
  await tab.getByLabel("Sections of Text", { exact: true }).click();
  await tab.getByRole("link", { name: "Reading order" }).click();
  await tab.evaluate(() => window.viewer.find("text"));
  await tab
    .getByText(/\d of \d/)
    .last()
    .waitFor();
  await tab.waitForTimeout(1000);
}

/** Opens the page that produces the chart. */
async function openChartPage() {
  const [{ code }] = stepsOf("in-a-page.md");
  const content = await bundlePage(code.replaceAll(":7878", `:${server.port}`));
  writeFileSync(join(reader.folder, "orders.html"), "<body>");
  const tab = await browser.newPage();
  await tab.goto(`${siteOrigin}/orders.html`);
  await tab.addScriptTag({ content, type: "module" });
}

async function placeOrders(tab) {
  const corner = await tab.evaluate(() => window.viewer.toScene({ x: 0, y: 0 }));
  await tab.locator("canvas").click({ position: { x: 150 - corner.x, y: 118 - corner.y } });
  await tab.waitForTimeout(500);
  await tab.keyboard.type("Two coffees\nA croissant\nAnd a gl", { delay: 50 });
  await tab.waitForTimeout(1500);
}

async function save(name, png) {
  const image = await loadImage(png);
  const canvas = createCanvas(image.width, image.height);
  canvas.getContext("2d").drawImage(image, 0, 0);
  const file = `docs/images/${name}.webp`;
  writeFileSync(join(root, file), await canvas.encode("webp", WEBP_QUALITY));
  console.log(file);
}

async function screenshot({ session, page, act, viewport = WINDOW }) {
  const tab = await browser.newPage({ viewport });
  await tab.goto(session ? server.pageUrl(session) : `${siteOrigin}/${page}`);
  if (session) await tab.waitForSelector("body[data-state=ready]");
  await act?.(tab);
  const png = await tab.screenshot({ animations: "disabled" });
  await tab.close();
  return png;
}

const site = createServer(async ({ url }, response) => {
  const body = await readFile(join(reader.folder, url)).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(url)] ?? "text/plain" });
  response.end(body);
});
await once(site.listen(0, "127.0.0.1"), "listening");
const siteOrigin = `http://127.0.0.1:${site.address().port}`;
const server = await startServer(["--allow-origin", siteOrigin]);
const reader = new Reader(server);
const browser = await launchChromium();
try {
  for (const step of PAGES.flatMap((page) => stepsOf(`${page}.md`))) await reader.follow(step);
  await openChartPage();
  await publishManual();
  for (const [name, shot] of Object.entries(SCREENSHOTS)) await save(name, await screenshot(shot));
  await save("europe", readFileSync(join(reader.folder, "europe.png")));
} finally {
  await browser.close();
  await reader.stop();
  await server.stop();
  site.close();
}
