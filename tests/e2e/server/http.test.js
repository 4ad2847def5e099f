// HTTP as balancers and other people's clients speak it, on bare sockets.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomFillSync } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createConnection } from "node:net";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connectProducer, ops } from "../support/network/producer.js";
import { join } from "../support/network/socket.js";
import { startServer } from "../support/paintwire.js";

const HEALTH = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n";

async function serve(t, ...args) {
  const server = await startServer(["--threads=1", ...args]);
  t.after(async () => assert.equal((await server.stop()).code, 0));
  return server;
}

/** `closed` resolves to all that was received, and `ask` to the first piece of an answer. */
function connect(t, server) {
  const socket = createConnection(server.port, "127.0.0.1").on("error", () => {});
  t.after(() => socket.destroy());
  const pieces = [];
  socket.on("data", (piece) => pieces.push(piece));
  const closed = new Promise((resolve) => socket.on("close", () => resolve(Buffer.concat(pieces))));
  async function ask(request) {
    socket.write(request);
    return String(await Promise.race([once(socket, "data"), closed.then(() => "closed")]));
  }
  const assertHealthy = async (headers = "") =>
    assert.match(await ask(`${HEALTH}${headers}\r\n`), /^HTTP\/1.1 200 .*\r\n\r\nok\n$/s, headers);
  return { socket, closed, ask, assertHealthy };
}

describe("HTTP", { concurrency: true, timeout: 60_000 }, () => {
  test("an offer of another protocol is ignored", async (t) => {
    const client = connect(t, await serve(t));
    await client.assertHealthy(
      "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQCAAAAAAIAAAAA\r\n",
    );
    for (const protocol of ["TLS/1.2", "websockets", "x".repeat(300)])
      await client.assertHealthy(`Connection: Upgrade\r\nUpgrade: ${protocol}\r\n`);
  });

  test("HTTP/1.0 gets a streamed picture without chunks, ended by a close", async (t) => {
    const server = await serve(t);
    const noise = randomFillSync(Buffer.alloc(3 * 64 * 1024));
    const cells = Array.from({ length: 64 * 1024 }, (_, at) => {
      const [x, y] = [at % 128, at >> 7];
      return ops.rect([x, y, x + 1, y + 1], noise.subarray(3 * at, 3 * at + 3));
    });
    const producer = await connectProducer(server.socketUrl("a"));
    await producer.commit({ width: 128, height: 512 }, { ops: cells });
    const chunked = await fetch(`${server.pageUrl("a")}/image.png`);
    assert.equal(chunked.headers.get("transfer-encoding"), "chunked");
    const picture = Buffer.from(await chunked.arrayBuffer());

    const client = connect(t, server);
    const head = await client.ask(
      "GET /s/a/image.png HTTP/1.0\r\nHost: localhost\r\nConnection: keep-alive\r\n\r\n",
    );
    assert.doesNotMatch(head.split("\r\n\r\n")[0], /chunked/);
    const response = await client.closed;
    assert.ok(response.subarray(response.indexOf("\r\n\r\n") + 4).equals(picture));
  });

  test("HTTP/1.0 needs no Host, but then no Origin is the server's own", async (t) => {
    const server = await serve(t);
    const ask = (path, headers = "") =>
      connect(t, server).ask(`GET ${path} HTTP/1.0\r\n${headers}\r\n`);
    for (const path of ["/", "/s/a", "/sessions.json"]) assert.match(await ask(path), /^\S+ 200/);
    assert.match(await ask("/s/a/"), /^\S+ 30/);
    assert.match(await ask("/sessions.json", "Origin: http://localhost\r\n"), /^\S+ 403/);
  });

  test("an idle connection outlasts the time for a request", async (t) => {
    const client = connect(t, await serve(t, "--handshake-time=1s"));
    await client.assertHealthy();
    await sleep(5500); // libwebsockets' own limit is 5 s
    await client.assertHealthy();
  });

  test("an idle connection is closed after --keep-alive-time", async (t) => {
    const client = connect(t, await serve(t, "--keep-alive-time=200ms"));
    await client.assertHealthy();
    await client.closed;
  });

  test("a later request that trickles is closed, even one begun with the last", async (t) => {
    const server = await serve(t, "--handshake-time=1s");
    const [later, pipelined] = [connect(t, server), connect(t, server)];
    await later.assertHealthy();
    later.socket.write(`${HEALTH}X: `);
    await pipelined.assertHealthy(`\r\n${HEALTH}X: x`);
    const drip = setInterval(() => {
      for (const { socket } of [later, pipelined]) socket.write("x");
    }, 200);
    t.after(() => clearInterval(drip));
    await Promise.all([later.closed, pipelined.closed]);
  });

  test("idle connections give way, oldest first, when descriptors run short", async (t) => {
    const server = await serve(t);
    const first = connect(t, server);
    await first.assertHealthy();
    const open = readdirSync(`/proc/${server.pid}/fd`).length;
    execFileSync("prlimit", [`--pid=${server.pid}`, `--nofile=${open + 32 + 5}`]);
    let last;
    for (let count = 0; count < 20; count++) {
      last = connect(t, server);
      await last.assertHealthy();
    }
    await join(server.socketUrl("a"), { viewer: true });
    await first.closed;
    await last.assertHealthy();
  });

  test("the kernel keeps the set of sockets, so no wake-up has to list them", async (t) => {
    const server = await serve(t);
    const folder = `/proc/${server.pid}`;
    const watched = () =>
      readdirSync(`${folder}/fd`)
        .filter((fd) => readlinkSync(`${folder}/fd/${fd}`) === "anon_inode:[eventpoll]")
        .flatMap((fd) => readFileSync(`${folder}/fdinfo/${fd}`, "utf8").match(/^tfd:/gm)).length;
    await join(server.socketUrl("a"), { viewer: true });
    const before = watched();
    for (let count = 0; count < 10; count++) await join(server.socketUrl("a"), { viewer: true });
    assert.equal(watched(), before + 10);
  });
});
