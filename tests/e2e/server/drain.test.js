// What SIGTERM does to a server, and to the clients that it has.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { get } from "node:http";
import { join as joinPath } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { connect } from "paintwire";
import { pixelAt } from "../canvas/support/helpers.js";
import { launchChromium, screenshot } from "../support/browser.js";
import { writeSmallPage } from "../support/content/small-page.js";
import { ops } from "../support/network/producer.js";
import { startRelay } from "../support/network/relay.js";
import { assertRefused, Code, commandsEnvelope, join } from "../support/network/socket.js";
import { paintwire, root, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";
import { eventually } from "../support/viewing.js";

const [RED, GREEN] = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
];
const page = writeSmallPage();

async function serve(t, args) {
  const server = await startServer(args);
  t.after(() => server.stop("SIGKILL"));
  return server;
}

/** Two servers with one state folder, behind a relay that prefers the first. */
async function servePair(t) {
  const args = ["--state-dir", temporaryFolder()];
  const servers = [await serve(t, args), await serve(t, args)];
  const relay = await startRelay(servers.map(({ port }) => port));
  t.after(() => relay.close());
  return [...servers, relay];
}

const statusOf = async (url) => (await fetch(url)).status;

/** A response of which nothing is read yet, and which is too long for the sockets' buffers. */
async function startDownload(server) {
  const [response] = await once(get(`${server.pageUrl("page")}/image.png?scale=100`), "response");
  return response.on("error", () => {});
}

test("during the delay it is not ready but serves, and a second signal ends it", async (t) => {
  const server = await serve(t, [page, "--drain-delay", "1h", "--metrics-listen", "127.0.0.1:0"]);
  assert.equal(await statusOf(`${server.origin}/readyz`), 200);
  server.stop();
  await server.logged(/Draining/);
  for (const origin of [server.origin, server.metricsOrigin]) {
    assert.equal(await statusOf(`${origin}/readyz`), 503);
    assert.equal(await statusOf(`${origin}/healthz`), 200);
  }
  assert.equal((await snapshot(server.socketUrl("page"))).width, 700);
  assert.equal((await server.stop()).code, 128 + 15);
});

test("SIGINT skips the delay, and every kind of client is told to connect again", async (t) => {
  const server = await serve(t, ["--drain-delay", "1h"]);
  const sockets = [
    await join(server.socketUrl("a"), { viewer: true }),
    await join(server.socketUrl("a"), { producer: true }),
    await join(server.socketUrl("b"), { producer: true, viewer: true }),
  ];
  const stopped = server.stop("SIGINT");
  await Promise.all(sockets.map((socket) => assertRefused(socket, Code.DRAINING, /connect again/)));
  assert.equal((await stopped).code, 0);
  assert.match(server.log(), /Drained in/);
});

test("a scene that has arrived is stored and acknowledged before its producer is sent away", async (t) => {
  const state = temporaryFolder();
  const server = await serve(t, ["--state-dir", state]);
  const socket = await join(server.socketUrl("late"), { producer: true });
  const rects = Buffer.concat(Array(100_000).fill(ops.rect([0, 0, 8, 8], GREEN)));
  const layer = { id: 1, width: 8, height: 8, scale: 1, opacity: 1, records: [1] };
  socket.send(
    commandsEnvelope(
      { action: { case: "record", value: { id: 1, begin: true, ops: rects, end: true } } },
      { action: { case: "commit", value: { layers: [layer] } } },
      { action: { case: "finish", value: {} }, acknowledge: 1n },
    ),
  );
  socket.ping();
  await once(socket, "pong");
  const stopped = server.stop();
  assert.equal((await socket.next()).case, "replies");
  await assertRefused(socket, Code.DRAINING, /shutting down/);
  assert.equal((await stopped).code, 0);
  assert.ok(readdirSync(joinPath(state, "scenes")).includes("late.pwr"));
});

test("a producer that waits for a mailbox does not hold the drain up", async (t) => {
  const server = await serve(t, ["--drain-time", "1h"]);
  const source = await connect(server.socketUrl("app.source"), { reconnectFor: 0 });
  const imported = { mailbox: await source.exportMailbox(), syncPoint: 1n, width: 8, height: 8 };
  const content = { case: "imported", value: { ...imported, scale: 1 } };
  const socket = await join(server.socketUrl("app.reader"), { producer: true });
  socket.send(commandsEnvelope({ action: { case: "createEntry", value: { id: 1, content } } }));
  socket.ping();
  await once(socket, "pong");
  const stopped = server.stop();
  await assertRefused(socket, Code.DRAINING, /shutting down/);
  assert.equal((await stopped).code, 0);
});

test("a picture under way is finished, while new connections are refused", async (t) => {
  const server = await serve(t, [page, "--drain-time", "1h"]);
  const viewer = await join(server.socketUrl("page"), { viewer: true });
  const [response] = await once(get(`${server.pageUrl("page")}/image.png?scale=8`), "response");
  const stopped = server.stop();
  await viewer.closed;
  await assert.rejects(join(server.socketUrl("page")), { code: "ECONNREFUSED" });
  assert.equal((await buffer(response)).subarray(-8, -4).toString(), "IEND");
  assert.equal((await stopped).code, 0);
});

test("a client that does not read is cut off when the time to drain is over", async (t) => {
  const server = await serve(t, [page, "--drain-time", "50ms"]);
  const response = await startDownload(server);
  assert.equal((await server.stop()).code, 0);
  assert.match(server.log(), /warning The time to drain is over, with 1 connections/);
  await assert.rejects(buffer(response), { code: "ECONNRESET" });
});

test("a producer in Node moves to the other server, with its scene", async (t) => {
  const [first, second, relay] = await servePair(t);
  const session = await connect(`${relay.origin}/s/moving`);
  const context = session.createCanvas(8, 8).getContext("2d");
  Object.assign(context, { fillStyle: "red" }).fillRect(0, 0, 8, 8);
  await session.commit();
  await first.stop();
  Object.assign(context, { fillStyle: "lime" }).fillRect(0, 0, 4, 8);
  await session.commit();
  await session.close();
  const picture = await snapshot(second.socketUrl("moving"));
  assert.deepEqual([pixelAt(picture, 0, 0), pixelAt(picture, 7, 0)], [GREEN, RED]);
});

test("a producer and a viewer in a browser meet again on the other server", async (t) => {
  const [first, , relay] = await servePair(t);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const tab = await browser.newPage({ viewport: { width: 64, height: 64 } });
  const stdin = { contents: `export * from "paintwire"`, resolveDir: root };
  const [{ text }] = (await build({ stdin, bundle: true, format: "esm", write: false }))
    .outputFiles;
  await tab.route("**/api.js", (route) =>
    route.fulfill({ body: text, contentType: "text/javascript" }),
  );
  await tab.goto(`${relay.origin}/s/moving?bare`);
  const show = async (color, expected) => {
    await tab.evaluate(async (fillStyle) => {
      window.session ??= await (await import("/api.js")).connect(location.href);
      window.context ??= session.createCanvas(64, 64).getContext("2d");
      Object.assign(context, { fillStyle }).fillRect(0, 0, 64, 64);
      await session.commit();
    }, color);
    await eventually(
      async () => `${pixelAt(await screenshot(tab), 9, 9)}` === `${expected}`,
      color,
    );
  };
  await show("red", RED);
  await first.stop();
  await show("lime", GREEN);
});

test("publish starts again on the other server", async (t) => {
  const [first, second, relay] = await servePair(t);
  const recording = joinPath(temporaryFolder(), "slow.pwr");
  const session = await connect({ record: recording });
  const context = session.createCanvas(8, 8).getContext("2d");
  for (const [fillStyle, pause] of [
    ["red", 1000],
    ["lime", 0],
  ]) {
    Object.assign(context, { fillStyle }).fillRect(0, 0, 8, 8);
    await session.commit();
    await sleep(pause);
  }
  await session.close();

  const published = paintwire(["publish", "--paced", recording, `${relay.origin}/s/again`]);
  await first.logged(/A producer joined/);
  await first.stop();
  await published;
  assert.deepEqual(pixelAt(await snapshot(second.socketUrl("again")), 0, 0), GREEN);
});
