// Servers on one state folder, behind real HAProxy with the configuration in deploy/haproxy.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { connectProducer, ops } from "./network/producer.js";
import { paintwire, root, startServer, temporaryFolder } from "./paintwire.js";
import { readPng } from "./pictures.js";
import { freePort, launch } from "./shell.js";
import { eventually, pixelAt } from "./viewing.js";

const shipped = join(root, "deploy/haproxy");
/** In `show peers`: from the old process, and from other proxies. */
const RESYNCED = 0b11;
const SECRET = { PAINTWIRE_SECRET: randomUUID() };

export const token = (
  await paintwire(["token", "*", "--role", "draw"], { env: SECRET })
).stdout.trim();

/** Like `startServer`, with a `metricsPort`, and `metric(name)` to read one. */
export async function startNode(state, { listen = "127.0.0.1", port, metricsPort = 0 } = {}) {
  const args = ["--state-dir", state, "--metrics-listen", `${listen}:${metricsPort}`];
  const server = await startServer(args, { listen, port, env: SECRET });
  async function metric(name) {
    const lines = await (await fetch(`${server.metricsOrigin}/metrics`)).text();
    return Number(new RegExp(`^paintwire_${name} (.*)`, "m").exec(lines)[1]);
  }
  return { ...server, metricsPort: Number(new URL(server.metricsOrigin).port), metric };
}

/** HAProxy, by default on a free port, with haproxy.cfg and the file `nodesFile`. */
export async function startProxy(nodesFile, { port, env, args = [] } = {}) {
  const host = `127.0.0.1:${port ?? (await freePort())}`;
  const folder = temporaryFolder();
  const files = ["-f", join(shipped, "haproxy.cfg"), "-f", nodesFile];
  const proxy = launch(["haproxy", "-W", "-S", `${folder}/master`, ...files, ...args], {
    env: {
      PATH: `${process.env.PATH}:/usr/sbin`,
      PAINTWIRE_PROXY_LISTEN: host,
      PAINTWIRE_PEER_LISTEN: `unix@${folder}/peers`,
      ...env,
    },
  });
  let loads = 0;
  const loaded = () => proxy.prints(new RegExp(`(Loading success.*){${++loads}}`, "s"));
  await loaded();

  // HAProxy hands its table on only once it has stopped waiting to be taught one.
  async function hasTable() {
    const socket = createConnection(`${folder}/master`).end("@1 show peers\n");
    const answer = await text(socket).catch(() => "not listening yet");
    return (Number(/flags=(\w+)/.exec(answer)?.[1]) & RESYNCED) === RESYNCED;
  }
  return {
    ...proxy,
    host,
    settled: () => eventually(hasTable, "the proxy's table"),
    /** Resolves once it next finds that the server is UP or DOWN. */
    nextChange: (server, status) =>
      proxy.prints(new RegExp(`^.{${proxy.log().length}}.*/${server} is ${status}`, "s")),
    reload() {
      process.kill(proxy.pid, "SIGUSR2");
      return loaded();
    },
  };
}

/** Writes the shipped nodes.cfg to `file`, with `nodes` in place of its example servers. */
export function writeNodes(file, nodes) {
  const lines = nodes.map(
    ({ port, metricsPort }, at) => `    server node${at} 127.0.0.1:${port} port ${metricsPort}\n`,
  );
  const example = readFileSync(join(shipped, "nodes.cfg"), "utf8");
  writeFileSync(file, example.replace(/( +server node.*\n)+/, lines.join("")));
}

/** Enough sessions that any change of the hash moves some. They last as long as the test. */
export function addScenes(t, proxy, prefix) {
  const add = async (_, number) => {
    const [name, color] = [`${prefix}-${number}`, [number, 0, 255]];
    const producer = await connectProducer(`ws://${proxy.host}/s/${name}`, token);
    t.after(producer.close);
    await producer.commit({ width: 1, height: 1 }, { ops: [ops.rect([0, 0, 1, 1], color)] });
    return { name, color };
  };
  return Promise.all(Array.from({ length: 32 }, add));
}

/** Asserts that a new request for each scene's `name` gets its `color`. */
export async function assertNewcomersMeet(proxy, scenes) {
  for (const { name, color } of scenes) {
    const response = await fetch(`http://${proxy.host}/s/${name}/image.png?token=${token}`);
    const body = Buffer.from(await response.arrayBuffer());
    assert.equal(response.status, 200, `${name}: ${body}`);
    assert.deepEqual(pixelAt(readPng(body), 0, 0), color, name);
  }
}
