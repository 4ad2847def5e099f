// Churns a server on loopback at a light rate, and fails if its memory or its descriptors grow.
// Usage: node tests/soak/soak.js [SECONDS]
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connectProducer, ops } from "../e2e/support/network/producer.js";
import { root, run, snapshot, startServer } from "../e2e/support/paintwire.js";

const SECONDS = Number(process.argv[2] ?? 600);
const PERIODS = 10;
const PAUSE_MS = 150;
const MAX_GROWTH = 1.15;

const fixture = join(root, "tests/fixtures/version-1.pwr");
const server = await startServer(["--unload-after", "2s", "--keep-unfinished", "2s"]);

function randomRect() {
  const [x, y] = [randomInt(900), randomInt(700)];
  const color = Array.from({ length: 4 }, () => randomInt(256));
  return ops.rect([x, y, x + randomInt(100), y + randomInt(100)], color);
}

async function draw(name) {
  const producer = await connectProducer(server.socketUrl(name));
  const commit = () =>
    producer.commit({ width: 1000, height: 800 }, { ops: Array.from({ length: 500 }, randomRect) });
  await commit();
  return { ...producer, commit };
}

async function get(address) {
  const response = await fetch(address);
  await response.arrayBuffer();
  assert.ok(response.ok || response.status === 404, `${address} gave ${response.status}`);
}

const actions = {
  publish: (name) => server.publish(fixture, name),
  async finish(name) {
    const producer = await draw(name);
    await producer.finish();
    producer.close();
  },
  async vanishWhileWatched(name) {
    const producer = await draw(name);
    await Promise.all([snapshot(server.socketUrl(name)), producer.commit()]);
    producer.close();
  },
  async remove(name) {
    const { code, stderr } = await run(["remove", server.socketUrl(name)]);
    assert.ok(code === 0 || stderr.includes("it has no scene"), stderr);
  },
  tile: (name) => get(`${server.pageUrl(name)}/tiles/1/0/${randomInt(2)}.png`),
  list: () => get(`${server.origin}/sessions.json`),
  async hangUp(name) {
    const socket = connect(server.port, "127.0.0.1");
    await once(socket, "connect");
    socket.write(`GET /s/${name}/image.png?scale=4 HTTP/1.1\r\nHost: localhost\r\n\r\n`);
    await sleep(randomInt(5));
    socket.destroy();
  },
};

/** Waits until every scene has left memory, and every idle connection has been closed. */
async function measureAtRest() {
  await sleep(7000);
  const descriptors = readdirSync(`/proc/${server.pid}/fd`).length;
  const status = readFileSync(`/proc/${server.pid}/status`, "utf8");
  const metrics = await (await fetch(`${server.origin}/metrics`)).text();
  const number = (text, name) => Number(new RegExp(`^${name}\\s+(\\d+)`, "m").exec(text)[1]);
  return {
    residentKiB: number(status, "VmRSS:"),
    descriptors,
    threads: number(status, "Threads:"),
    sessions: number(metrics, "paintwire_sessions"),
    chargedBytes: number(metrics, "paintwire_memory_bytes"),
  };
}

const samples = [];
const kinds = Object.values(actions);
let count = 0;
for (let period = 1; period <= PERIODS; period++) {
  const end = performance.now() + (1000 * SECONDS) / PERIODS;
  for (; performance.now() < end; count++) {
    await kinds[randomInt(kinds.length)](`scene-${randomInt(30)}`);
    await sleep(PAUSE_MS);
  }
  samples.push(await measureAtRest());
  console.log(`after ${count} actions:`, JSON.stringify(samples.at(-1)));
}
assert.equal((await server.stop()).code, 0);

// The allocator takes a few periods to reach its working size.
const peak = (some) => Math.max(...some.map((sample) => sample.residentKiB));
const [early, late] = [samples.slice(0, PERIODS / 2), samples.slice(PERIODS / 2)];
assert.ok(peak(late) <= MAX_GROWTH * peak(early), "resident memory grew");
for (const { descriptors, sessions, chargedBytes } of samples) {
  assert.deepEqual([descriptors, sessions, chargedBytes], [samples[0].descriptors, 0, 0]);
}
console.log("Memory and descriptors stayed flat");
