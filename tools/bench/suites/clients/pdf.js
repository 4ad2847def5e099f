// `paintwire-draw` on long PDFs: how soon a viewer has the first page, and what all of them cost.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { envelope, join as joinSession } from "../../../../tests/e2e/support/network/socket.js";
import {
  paintwire,
  root,
  startServer,
  temporaryFolder,
} from "../../../../tests/e2e/support/paintwire.js";
import { book } from "../../scenes/book.js";
import { middleOf } from "../../support/measure.js";
import { seed } from "../../support/options.js";
import { figure, printHead, printRow, timeTarget } from "../../support/report.js";

const RUNS = 3;
const TARGET_PAGES = 1000;

/** Resolves once a viewer waits for the scene. `sharp` then gives the time of its first whole view. */
async function waitingViewer(url) {
  const socket = await joinSession(url, { viewer: true });
  socket.send(envelope("view", { viewport: { scale: 1, width: 1280, height: 800 } }));
  const watch = async () => {
    for (;;) {
      const { value } = await socket.next();
      socket.send(envelope("view", { acknowledged: value.sequence }));
      if (value.frame?.complete && value.frame.commit > 0) break;
    }
    socket.terminate();
    return performance.now();
  };
  return { sharp: watch() };
}

async function timeCommand(file) {
  const server = await startServer();
  const url = server.socketUrl("book");
  const { sharp } = await waitingViewer(url);
  const start = performance.now();
  await paintwire([join(root, "web-client/dist/draw.js"), file, url], { file: process.execPath });
  const end = performance.now();
  const first = (await sharp) - start;
  await server.stop();
  return [first, end - start];
}

export const rows = () =>
  [10, 100, TARGET_PAGES, 4 * TARGET_PAGES].map((pages) => ({ name: `${pages} pages`, pages }));

export async function run(chosen) {
  const headings = ["First page sharp, ms", "Whole command, ms", "For each page, ms"];
  printHead("A long PDF", "Book", ...headings);
  for (const { name, pages } of chosen) {
    const file = join(temporaryFolder(), "book.pdf");
    writeFileSync(file, book(pages, seed));
    const runs = [];
    for (let run = 0; run < RUNS; run++) runs.push(await timeCommand(file));
    const [first, whole] = [0, 1].map((column) => middleOf(runs.map((times) => times[column])));
    printRow(name, ...[first, whole, whole / pages].map(figure));
    if (pages === TARGET_PAGES)
      timeTarget("The first of a PDF's 1,000 pages, from the start of the command", 1500, first);
  }
}
