// The limits on connections, each at its boundary, and clients that misbehave.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomFillSync } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { connectProducer, ops } from "../support/network/producer.js";
import {
  assertRefused,
  Code,
  commandsEnvelope,
  envelope,
  join,
  openSocket,
  sayHello,
} from "../support/network/socket.js";
import { snapshot, startServer } from "../support/paintwire.js";
import { eventually } from "../support/viewing.js";

/** With room for a sanitizer's own memory. */
const MAX_RESIDENT_KIB = 768 * 1024;
const VIEWER = { viewer: true };
const SIZE = { width: 512, height: 512 };
const RED = { ops: [ops.rect([0, 0, 512, 512], [255, 0, 0])] };

async function serve(t, ...args) {
  const server = await startServer(["--memory=128M", "--threads=2", ...args]);
  t.after(async () => {
    const [, peak] = /VmHWM:\s*(\d+) kB/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"));
    assert.equal((await server.stop()).code, 0);
    assert.ok(peak < MAX_RESIDENT_KIB, `the server took ${peak} KiB`);
  });
  const metric = async (name) => {
    const text = await (await fetch(`${server.origin}/metrics`)).text();
    return Number(new RegExp(`^paintwire_${name} (\\d+)$`, "m").exec(text)[1]);
  };
  const settles = (name, value) =>
    eventually(async () => (await metric(name)) === value, `${name} to be ${value}`);
  return { ...server, url: server.socketUrl("a"), metric, settles };
}

async function assertRed(url) {
  const { data } = await snapshot(url);
  assert.deepEqual([...data.subarray(0, 4)], [255, 0, 0, 255]);
}

describe("limits", { concurrency: true, timeout: 60_000 }, () => {
  test("one connection too many is refused until another leaves", async (t) => {
    const server = await serve(t, "--connections=2");
    await (await connectProducer(server.url)).commit(SIZE, RED);
    const second = await join(server.url, VIEWER);
    await assertRefused(await sayHello(server.url, VIEWER), Code.BUDGET, /limit of 2 connections/);
    const picture = () => fetch(`${server.pageUrl("a")}/image.png`);
    assert.match(await (await picture()).text(), /limit of 2 connections/);
    assert.ok((await fetch(`${server.origin}/healthz`)).ok);
    second.terminate();
    await server.settles("viewers", 0);
    assert.ok(await (await picture()).arrayBuffer());
    await join(server.url, VIEWER);
  });

  test("one session too many is refused, while the others still admit", async (t) => {
    const server = await serve(t, "--sessions=2");
    for (const name of ["a", "b", "a"]) await join(server.socketUrl(name), VIEWER);
    await assertRefused(await sayHello(server.socketUrl("c"), VIEWER), Code.BUDGET, /2 sessions/);
  });

  test("a hello at the limit is read, and one byte more is refused", async (t) => {
    const server = await serve(t);
    const { limits } = (await join(server.url, VIEWER)).welcome;
    const frame = envelope("hello", { version: 1, ...VIEWER, token: "x".repeat(200) }).length - 200;
    const token = "x".repeat(Number(limits.hello_bytes) - frame);
    await join(server.url, { ...VIEWER, token });
    const socket = await sayHello(server.url, { ...VIEWER, token: `${token}x` });
    await assertRefused(socket, Code.LIMIT, /hello is over the limit of 8192/);
  });

  test("a request's events at the limit reach the producer, and one more is refused", async (t) => {
    const server = await serve(t);
    const producer = await connectProducer(server.url);
    await producer.commit(SIZE, RED);
    const socket = await join(server.url, VIEWER);
    const limit = Number(socket.welcome.limits.request_events);
    for (const count of [limit, limit + 1]) {
      socket.send(envelope("view", { events: Array(count).fill({ kind: 7 }) }));
    }
    await assertRefused(socket, Code.LIMIT, /256 events/);
    await producer.commit(SIZE, RED);
    assert.equal(producer.inputs.length, limit);
  });

  for (const [role, metric] of [
    ["producer", "memory_bytes"],
    ["viewer", "viewer_bytes"],
  ]) {
    test(`a ${role}'s unfinished message draws on ${metric}, and gives it back`, async (t) => {
      const server = await serve(t);
      const socket = await join(server.url, { [role]: true });
      await server.settles(`${role}s`, 1);
      const idle = await server.metric(metric);
      socket.send(Buffer.alloc(1e6), { fin: false });
      await server.settles(metric, idle + 1e6);
      socket.terminate();
      await server.settles(metric, 0);
    });
  }
});

// Apart from the other tests, whose work in this process would make a client late.
describe("times", { concurrency: true, timeout: 60_000 }, () => {
  test("an opening that stalls, or trickles, is closed", async (t) => {
    const server = await serve(t, "--handshake-time=1s");
    const [silent, slow] = [1, 2].map(() =>
      createConnection(server.port, "127.0.0.1")
        .on("error", () => {})
        .resume(),
    );
    const trickling = await openSocket(server.url);
    slow.write("GET / HTTP/1.1\r\nX: ");
    const drip = setInterval(() => {
      slow.write("x");
      trickling.send(Buffer.of(0), { fin: false });
    }, 400);
    t.after(() => clearInterval(drip));
    await Promise.all([
      ...[silent, slow].map((socket) => new Promise((resolve) => socket.on("close", resolve))),
      assertRefused(trickling, Code.TIMEOUT, /no hello came within the limit of 1000 ms/),
    ]);
  });

  test("a half-open connection is closed, and one that answers pings stays", async (t) => {
    const server = await serve(t, "--idle-time=2s");
    const live = await join(server.url, VIEWER);
    for (const role of [VIEWER, { producer: true }]) (await join(server.url, role)).pause();
    await server.settles("producers", 0);
    await server.settles("viewers", 1);
    await once(live, "ping");
    assert.equal(live.readyState, live.OPEN);
  });
});

test("a refused client that is slow to read, and goes on sending, still learns why", async (t) => {
  const server = await serve(t);
  const socket = await join(server.url, VIEWER);
  socket.pause();
  for (let count = 0; count < 4; count++) {
    await promisify(socket.send).call(socket, "text");
    await sleep(250);
  }
  socket.resume();
  await assertRefused(socket, Code.MALFORMED, /text/);
});

test("every thread that the server starts has a name for profilers", async (t) => {
  const { pid } = await serve(t);
  const names = () =>
    readdirSync(`/proc/${pid}/task`)
      .filter((thread) => thread !== `${pid}`)
      .map((thread) => readFileSync(`/proc/${pid}/task/${thread}/comm`, "utf8").trim());
  // The last thread starts just after the server says that it listens.
  const named = () => names().includes("pwr-heap") && names().every((name) => /^pwr-/.test(name));
  await eventually(named, "threads' names");
  assert.deepEqual([...new Set(names())].sort(), ["pwr-disk", "pwr-heap", "pwr-worker"]);
});

test("neither ids nor pixels pass from one session to the next", async (t) => {
  const server = await serve(t, "--threads=1");
  const first = await connectProducer(server.url);
  await first.commit(SIZE, { ops: [...RED.ops, ops.rect([9, 9, 500, 500], [0, 255, 0])] });
  await assertRed(server.url);

  const owner = await join(server.socketUrl("owner"), { producer: true });
  const record = { id: 1, begin: true, ops: RED.ops[0], end: true };
  owner.send(commandsEnvelope({ action: { case: "record", value: record }, acknowledge: 1n }));
  await owner.next();
  const borrower = await join(server.socketUrl("b"), { producer: true });
  const layers = [{ id: 1, ...SIZE, scale: 1, opacity: 1, records: [1] }];
  borrower.send(commandsEnvelope({ action: { case: "commit", value: { layers } } }));
  await assertRefused(borrower, Code.UNKNOWN_ID, /record 1/);

  const second = await connectProducer(server.socketUrl("b"));
  await second.commit(SIZE, { ops: [ops.rect([0, 0, 1, 1], [0, 0, 255])] });
  const { data } = await snapshot(server.socketUrl("b"));
  assert.deepEqual([...data.subarray(0, 4)], [0, 0, 255, 255]);
  assert.ok(data.subarray(4).every((byte) => byte === 0));
});

describe("faults", { concurrency: true, timeout: 60_000 }, () => {
  test("a producer that dies in the middle of a record leaves the last scene", async (t) => {
    const server = await serve(t);
    const first = await connectProducer(server.url);
    await first.commit(SIZE, RED);
    first.close();
    await server.settles("producers", 0);
    const idle = await server.metric("memory_bytes");

    const socket = await join(server.url, { producer: true });
    const blue = Buffer.concat(Array(9000).fill(ops.rect([0, 0, 9, 9], [0, 0, 255])));
    const action = { case: "record", value: { id: 1, begin: true, ops: blue } };
    socket.send(commandsEnvelope({ action, acknowledge: 1n }));
    await socket.next();
    assert.ok((await server.metric("memory_bytes")) > idle);
    socket.send(commandsEnvelope({ action }).subarray(0, 999), { fin: false }, () =>
      socket.terminate(),
    );
    await server.settles("memory_bytes", idle);
    await assertRed(server.url);
  });

  test("a viewer that never reads is sent one window, and holds nobody up", async (t) => {
    const server = await serve(t);
    const deaf = await join(server.url, VIEWER);
    deaf.pause();
    deaf.send(envelope("view", { viewport: { scale: 1, ...SIZE } }));
    const producer = await connectProducer(server.url);
    for (let commit = 0; commit < 30; commit++) {
      // About 50 KB of tiles that do not compress.
      const noise = randomFillSync(Buffer.alloc(3 * 32 * 512));
      const cells = Array.from({ length: 32 * 512 }, (_, at) => {
        const [x, y] = [at % 512, at >> 9];
        return ops.rect([x, y, x + 1, y + 1], noise.subarray(3 * at, 3 * at + 3));
      });
      await producer.commit(SIZE, { ops: cells });
    }
    await producer.commit(SIZE, RED);
    await assertRed(server.url);
    assert.ok((await server.metric("sent_bytes_total")) < 2 * 256 * 1024);
  });

  test("a storm of reconnects, past the descriptors, leaves nothing behind", async (t) => {
    const server = await serve(t);
    const producer = await connectProducer(server.url);
    await producer.commit(SIZE, RED);
    const descriptors = () => readdirSync(`/proc/${server.pid}/fd`).length;
    const before = descriptors();
    execFileSync("prlimit", [`--pid=${server.pid}`, `--nofile=${before + 32 + 15}`]);

    let welcomed = 0;
    const reconnect = async (_, client) => {
      for (let round = 0; round < 12; round++) {
        const url = server.socketUrl(client % 2 ? "a" : `other-${client % 3}`);
        const hello = { viewer: true, producer: client % 2 === 0 };
        const socket = await sayHello(url, hello).catch(() => {});
        socket?.send(envelope("view", { viewport: { scale: 1 + round, ...SIZE } }));
        if (round % 2 && (await socket?.next())?.case === "welcome") welcomed++;
        socket?.terminate();
      }
    };
    await Promise.all([...Array.from({ length: 30 }, reconnect), producer.commit(SIZE, RED)]);
    assert.ok(welcomed > 30, `${welcomed} were welcomed`);
    await eventually(() => descriptors() === before, "the descriptors to close");
    await server.settles("sessions", 1);
    await assertRed(server.url);
  });
});
