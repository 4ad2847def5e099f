// Pages and the outline, from a producer through the server and its disk to a viewer's socket.
import assert from "node:assert/strict";
import { join as joinPath } from "node:path";
import { after, test } from "node:test";
import { toBinary } from "@bufbuild/protobuf";
import { connect } from "paintwire";
import { ContentsChangeSchema } from "../../../web-client/src/generated/viewing_pb.js";
import {
  assertRefused,
  Code,
  commandsEnvelope,
  envelope,
  join,
} from "../support/network/socket.js";
import { startServer, temporaryFolder } from "../support/paintwire.js";

const server = await startServer();
after(() => server.stop());

const pageAt = (at, label) => ({ x: 0, y: 110 * at, width: 80, height: 100, label });
const OUTLINE = [
  { title: "Één", link: "#page=1", children: [{ title: "Two", link: "#page=2&top=40" }] },
  { title: "Three" },
];
const ITEMS = [
  ["Één", "#page=1", 0],
  ["Two", "#page=2&top=40", 1],
  ["Three", "", 0],
];
const itemsOf = ({ items }) => items.map(({ title, link, depth }) => [title, link, depth]);
const runsOf = ({ runs }) => runs.map(({ y, count, step }) => [y, count, step]);

async function watch(t, url, settings = {}) {
  const socket = await join(url, { viewer: true });
  t.after(() => socket.terminate());
  const send = (request) => socket.send(envelope("view", request));
  send({ settings, viewport: { scale: 1 } });
  const next = async () => {
    const { value } = await socket.next();
    send({ acknowledged: value.sequence });
    return value;
  };
  return { send, next };
}

async function produce(t, name) {
  const session = await connect(server.socketUrl(name), { store: false });
  t.after(() => session.close());
  session.createCanvas(80, 110_000);
  return session;
}

test("a thousand pages of one size cost a viewer a few bytes, and only once", async (t) => {
  const session = await produce(t, "thousand");
  session.pages = Array.from({ length: 1000 }, (_, at) => pageAt(at, ["i", "ii"][at]));
  await session.commit();
  const viewer = await watch(t, server.socketUrl("thousand"));
  const { contents } = await viewer.next();
  assert.deepEqual([runsOf(contents), contents.labels], [[[0, 1000, 110]], ["i", "ii"]]);
  assert.ok(toBinary(ContentsChangeSchema, contents).length < 60);

  const sent = session.stats.bytesSent;
  session.background = "gray";
  await session.commit();
  assert.ok(session.stats.bytesSent - sent < 150);
  const update = await viewer.next();
  assert.ok(update.frame.layout);
  assert.equal(update.contents, undefined);
});

test("a viewer gets pages as they are added, changed and removed", async (t) => {
  const session = await produce(t, "growing");
  session.pages = [pageAt(0), pageAt(1)];
  await session.commit();
  const viewer = await watch(t, server.socketUrl("growing"));
  await viewer.next();
  const change = async (edit) => {
    edit();
    await session.commit();
    const { contents } = await viewer.next();
    return [contents.keptPages, ...runsOf(contents).flat()];
  };
  assert.deepEqual(await change(() => session.pages.push(pageAt(2))), [2, 220, 1, 0]);
  const moved = await change(() => Object.assign(session.pages[2], { y: 230 }));
  assert.deepEqual(moved, [0, 0, 2, 110, 230, 1, 0]);
  assert.deepEqual(await change(() => session.pages.splice(0)), [0]);
});

test("a viewer gets the outline only once it asks", async (t) => {
  const session = await produce(t, "outline");
  session.outline = OUTLINE;
  await session.commit();
  const viewer = await watch(t, server.socketUrl("outline"));
  const { contents } = await viewer.next();
  assert.deepEqual([contents.hasOutline, contents.items], [true, []]);
  viewer.send({ settings: { outline: true } });
  let update;
  do update = await viewer.next();
  while (!update.contents);
  assert.deepEqual(itemsOf(update.contents), ITEMS);
});

test("pages and the outline last through a recording and a restart", async (t) => {
  const record = joinPath(temporaryFolder(), "book.pwr");
  const session = await connect({ record });
  session.createCanvas(80, 300);
  session.outline = OUTLINE;
  for (const at of [0, 1, 2]) {
    session.pages.push(pageAt(at, `A-${at}`));
    await session.commit();
  }
  await session.close();
  const env = { XDG_STATE_HOME: temporaryFolder() };
  const first = await startServer([], { env });
  await first.publish(record, "book");
  await first.stop();
  const second = await startServer([], { env });
  const viewer = await watch(t, second.socketUrl("book"), { outline: true });
  t.after(() => second.stop());
  const { contents } = await viewer.next();
  assert.deepEqual(runsOf(contents), [[0, 3, 110]]);
  assert.deepEqual([contents.labels, itemsOf(contents)], [["A-0", "A-1", "A-2"], ITEMS]);
});

test("the library takes contents up to the limits, and names what is wrong with others", async (t) => {
  const session = await produce(t, "limits");
  const commit = (fields) => Object.assign(session, { pages: [], outline: [] }, fields).commit();
  const [pages, outline] = [pageAt(0), { title: "a" }].map((one) => Array(2 ** 17).fill(one));
  await commit({ outline });
  await commit({ pages, outline: [{ title: "é".repeat(2 ** 21) }] });
  await assert.rejects(commit({ pages: [...pages, pageAt(1)] }), /at most 131072 pages/);
  await assert.rejects(commit({ outline: [{ title: "", children: outline }] }), /131072 entries/);
  await assert.rejects(commit({ outline: [{ title: "é".repeat(2 ** 21 + 1) }] }), /bytes of text/);
  await assert.rejects(commit({ pages: [pageAt(0), { x: 0, y: 0, width: 5 }] }), /page 2 needs/);
});

test("the server refuses contents that break a rule", async () => {
  const cases = [
    [{ keptPages: 1 }, /keeps 1 pages, but had only 0/],
    [
      { pages: [pageAt(0), { ...pageAt(1), x: NaN }] },
      /page 2: .* no part of a scene/,
      "MALFORMED",
    ],
    [{ pages: [{ ...pageAt(0), y: 2 ** 30 }] }, /page 1: it reaches past/, "LIMIT"],
    [{ pages: Array(2 ** 17 + 1).fill(pageAt(0)) }, /131073 pages are over/, "LIMIT"],
    [{ items: [{ title: "a" }, { title: "b", depth: 2 }] }, /item 2: .* no parent/, "MALFORMED"],
  ];
  for (const [contents, pattern, code = "PROTOCOL"] of cases) {
    const socket = await join(server.socketUrl("bad"), { producer: true });
    socket.send(commandsEnvelope({ action: { case: "commit", value: { contents } } }));
    await assertRefused(socket, Code[code], pattern);
  }
});
