// Search in a document of 1,000 pages and in a map, and what it does to another session.
import { connect } from "paintwire";
import { envelope, join } from "../../../../tests/e2e/support/network/socket.js";
import { startServer } from "../../../../tests/e2e/support/paintwire.js";
import { seededRandom } from "../../../../tests/e2e/support/random.js";
import { median, middleOf } from "../../support/measure.js";
import { seed } from "../../support/options.js";
import { figure, kilobytes, printHead, printRow, timeTarget } from "../../support/report.js";

const PAGES = 1000;
const PAGE = { width: 816, height: 1056 };
const [LINES, WORDS_IN_LINE, VOCABULARY] = [48, 11, 20_000];
const LABELS = 100_000;
const RUNS = 9;
/** By their frequency in English. */
const LETTERS = "eeeeeeetttttaaaaooooiiiinnnnssshhhrrrddllcumwfgypbvk";

export const rows = () => [{ name: "1,000 pages" }];

function makeWords(random) {
  const pick = (items) => items[Math.floor(random() ** 2 * items.length)];
  const letter = () => LETTERS[Math.floor(random() * LETTERS.length)];
  const words = Array.from({ length: VOCABULARY }, () =>
    Array.from({ length: 2 + Math.floor(random() * 7) }, letter).join(""),
  );
  return () => pick(words);
}

/** Draws each page on a canvas of its own, as the PDF importer does. Returns the last line. */
async function publish(session) {
  const nextWord = makeWords(seededRandom(seed));
  const context = session.createCanvas(PAGE.width, PAGES * PAGE.height).getContext("2d");
  let line;
  for (let at = 0; at < PAGES; at++) {
    const page = session.createOffscreenCanvas(PAGE.width, PAGE.height).getContext("2d");
    Object.assign(page, { fillStyle: "white" }).fillRect(0, 0, PAGE.width, PAGE.height);
    Object.assign(page, { fillStyle: "black", font: "15px serif" });
    for (let row = 0; row < LINES; row++) {
      line = Array.from({ length: WORDS_IN_LINE }, nextWord).join(" ");
      page.fillText(line, 72, 72 + 19 * row);
    }
    context.drawImage(page.canvas, 0, at * PAGE.height);
  }
  await session.commit();
  return line;
}

/** Decluttered labels with halos, over as many parcels. Returns the last label. */
async function publishMap(session) {
  const random = seededRandom(seed);
  const nextWord = makeWords(random);
  const context = session.createCanvas(4000, 4000).getContext("2d");
  const place = () => [4000 * random(), 4000 * random()];
  Object.assign(context, { fillStyle: "silver", strokeStyle: "white", font: "12px sans-serif" });
  for (let at = 0; at < LABELS; at++) context.fillRect(...place(), 10, 10);
  context.fillStyle = "black";
  let name;
  const draw = () => {
    context.strokeText(name, 0, 0);
    context.fillText(name, 0, 0);
  };
  for (let at = 0; at < LABELS; at++) {
    name = `${nextWord()} ${nextWord()}`;
    context.pinned(...place(), draw, { priority: random() });
  }
  await session.commit();
  return name;
}

/** The time to answer a viewer's request for the text of one page, and the answer's size. */
async function readPage(url, page) {
  const socket = await join(url, { viewer: true });
  let bytes = 0;
  socket.on("message", (message) => {
    bytes = message.length;
  });
  const milliseconds = await median(RUNS, async () => {
    socket.send(envelope("view", { text: { area: { y: page * PAGE.height, ...PAGE } } }));
    socket.send(envelope("view", { acknowledged: (await socket.next()).value.sequence }));
  });
  socket.close();
  return { milliseconds, bytes };
}

/** The median time from a commit to its picture in a small session, alone and beside `work`. */
async function timeNeighbour(server, work) {
  const session = await connect(server.socketUrl("other"), { store: false });
  const context = session.createCanvas(256, 256).getContext("2d");
  const frame = async (run) => {
    context.fillRect(run, run, 9, 9);
    await session.commit();
    await (await fetch(`${server.pageUrl("other")}/image.png`)).arrayBuffer();
  };
  const alone = await median(10 * RUNS, frame);
  let busy = true;
  const loops = Array.from({ length: 4 }, async () => {
    while (busy) await work();
  });
  const beside = await median(10 * RUNS, frame);
  busy = false;
  await Promise.all([...loops, session.close()]);
  return { alone, beside };
}

export async function run() {
  const server = await startServer();
  const session = await connect(server.socketUrl("book"), { store: false });
  let searched = "book";
  const search = async (q, limit = 1000) => {
    const query = new URLSearchParams({ q, limit });
    return (await fetch(`${server.pageUrl(searched)}/search.json?${query}`)).json();
  };
  const timeSearch = async (name, q, runs = RUNS, before = () => {}) => {
    let total;
    const times = [];
    for (let at = 0; at < runs; at++) {
      await before(at);
      times.push(await median(1, async () => ({ total } = await search(q))));
    }
    printRow(name, figure(middleOf(times)), `${total} matches`);
    return middleOf(times);
  };

  const line = await publish(session);
  const note = session.createCanvas(200, 200).getContext("2d");
  printHead("Search in 1,000 pages", "Request", "ms", "Answer");
  await timeSearch("The first, straight after the commit, which makes the index", line, 1);
  const times = [
    await timeSearch("A line of the last page", line),
    await timeSearch("A word", line.split(" ")[0]),
    await timeSearch("The letter e", "e"),
    await timeSearch("A line, after each commit to a layer over one page", line, RUNS, (at) => {
      note.fillText(`Note ${at}`, 10, 20 + 20 * at);
      return session.commit();
    }),
  ];
  const page = await readPage(server.socketUrl("book"), 499);
  printRow("A viewer's text of page 500", figure(page.milliseconds), `${kilobytes(page.bytes)} KB`);
  const { alone, beside } = await timeNeighbour(server, () => search("e", 1));
  printRow("Another session's commit and picture", figure(alone), "");
  printRow("The same, beside four clients that search without pause", figure(beside), "");
  timeTarget("The slowest search of 1,000 indexed pages", 50, Math.max(...times));
  await session.close();

  searched = "map";
  const map = await connect(server.socketUrl(searched), { store: false });
  const label = await publishMap(map);
  await timeSearch("A map of 100,000 labels: the first, which makes the index", label, 1);
  await timeSearch("A label of that map", label);
  await timeSearch("The letter e in that map", "e");
  await map.close();
  await server.stop();
}
