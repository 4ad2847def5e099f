// What a reader in Chromium downloads to open the middle of a long PDF.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../../../../tests/e2e/support/browser.js";
import {
  paintwire,
  root,
  startServer,
  temporaryFolder,
} from "../../../../tests/e2e/support/paintwire.js";
import { PHONE, paintedAhead, ready, statsOf } from "../../../../tests/e2e/support/viewing.js";
import { book } from "../../scenes/book.js";
import { seed } from "../../support/options.js";
import { kilobytes, printHead, printRow, sizeTarget } from "../../support/report.js";

const PAGES = 1000;
const OPENED = 500;
const TARGET_KILOBYTES = 150;
const SCREENS = {
  "1920×1080": { viewport: { width: 1920, height: 1080 } },
  "1440×900 at 2×": { viewport: { width: 1440, height: 900 }, deviceScaleFactor: 2 },
  "390×748 at 3×": { ...PHONE, deviceScaleFactor: 3 },
};

export const rows = () => Object.entries(SCREENS).map(([name, screen]) => ({ name, screen }));

export async function run(chosen) {
  const [server, browser] = await Promise.all([startServer(), launchChromium()]);
  const file = join(temporaryFolder(), "book.pdf");
  writeFileSync(file, book(PAGES, seed));
  const command = [join(root, "web-client/dist/draw.js"), file, server.socketUrl("book")];
  await paintwire(command, { file: process.execPath });
  printHead("Opening page 500 of 1,000, KB", "Screen", "Sharp, with its text", "With all prepaint");
  let most = 0;
  for (const { name, screen } of chosen) {
    const page = await browser.newPage(screen);
    await page.goto(`${server.pageUrl("book")}#page=${OPENED}`);
    await ready(page);
    await page.getByText(`Page ${OPENED}`, { exact: true }).waitFor();
    const [sharp, idle] = [await statsOf(page), await paintedAhead(page)];
    printRow(name, kilobytes(sharp.bytesReceived), kilobytes(idle.bytesReceived));
    most = Math.max(most, idle.bytesReceived);
    await page.close();
  }
  sizeTarget("Opening page 500 of 1,000, on any screen", TARGET_KILOBYTES, most);
  await Promise.all([browser.close(), server.stop()]);
}
