// A producer that comes back gets its session, unless a newer one has had it meanwhile.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdir, readFile, rename, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, ErrorCode } from "paintwire";
import { scrape } from "../support/metrics.js";
import { startRelay } from "../support/network/relay.js";
import { paintwire, run, temporaryFolder } from "../support/paintwire.js";
import { BLUE, colorOf, draw, GREEN, paint, RED, serve, store } from "../support/storage.js";
import { eventually } from "../support/viewing.js";

/** The relay goes to whichever of `ports` accepts, and the test may change those. */
async function connectThroughRelay(t, ports) {
  const relay = await startRelay(ports);
  const session = await connect(`${relay.origin}/s/a`);
  t.after(async () => {
    relay.down = false;
    await Promise.race([session.close().catch(() => {}), sleep(100)]);
    relay.close();
  });
  return { relay, session };
}

/** Each gives the server that the old producer comes back to. */
const events = {
  async unloading(_t, _state, server) {
    await eventually(async () => (await scrape(server.origin)).sessions === 0, "the unloading");
    return server;
  },
  async "a crash"(t, state, server) {
    await server.stop("SIGKILL");
    return serve(t, state);
  },
  failover: (t, state) => serve(t, state),
};

for (const [name, happen] of Object.entries(events)) {
  test(`a returning producer does not overwrite a newer scene after ${name}`, async (t) => {
    const state = temporaryFolder();
    const first = await serve(t, state, "--unload-after", "10ms");
    const ports = [first.port];
    const { relay, session } = await connectThroughRelay(t, ports);
    await paint(session, RED);
    relay.cut();
    await store(first, "a", GREEN);
    const server = await happen(t, state, first);
    ports[0] = server.port;
    relay.down = false;
    await assert.rejects(session.close(), { code: ErrorCode.Replaced });
    assert.deepEqual(await colorOf(server, "a"), GREEN);
  });
}

test("a returning producer does not bring back a scene that was removed", async (t) => {
  const server = await serve(t, temporaryFolder());
  const { relay, session } = await connectThroughRelay(t, [server.port]);
  await paint(session, RED);
  relay.cut();
  await paintwire(["remove", server.socketUrl("a")]);
  relay.down = false;
  await assert.rejects(session.close(), { code: ErrorCode.Replaced });
  assert.equal(await colorOf(server, "a"), undefined);
});

test("the newest producer fails over to a server that remembers an older one", async (t) => {
  const state = temporaryFolder();
  const [first, second] = [await serve(t, state), await serve(t, state)];
  await store(first, "a", RED);
  const { session } = await connectThroughRelay(t, [second.port, first.port]);
  await paint(session, GREEN);
  await second.stop("SIGKILL");
  await session.close();
  assert.deepEqual(await colorOf(first, "a"), GREEN);
});

test("publish, when a drain makes it start again, yields to a newer producer", async (t) => {
  const state = temporaryFolder();
  const [first, second] = [await serve(t, state), await serve(t, state)];
  const recording = join(temporaryFolder(), "slow.pwr");
  const session = await connect({ record: recording });
  await paint(session, RED);
  await sleep(1500);
  await paint(session, BLUE);
  await session.close();

  const ports = [first.port];
  const relay = await startRelay(ports);
  t.after(() => relay.close());
  const published = run(["publish", "--paced", recording, `${relay.origin}/s/a`]);
  await first.logged(/A producer joined/);
  await first.stop();
  await store(second, "a", GREEN);
  ports[0] = second.port;
  assert.match((await published).stderr, /a newer producer has taken/);
  assert.deepEqual(await colorOf(second, "a"), GREEN);
});

test("a new producer waits while another server stores what the last one left", async (t) => {
  const state = temporaryFolder();
  const [first, second] = [await serve(t, state), await serve(t, state)];
  const draft = join(state, "scenes/a.draft");
  execFileSync("mkfifo", [draft]); // the write waits until somebody reads it
  (await draw(first, "a", RED)).close();
  const stored = store(second, "a", GREEN);
  await sleep(1500);
  await readFile(draft);
  await stored;
  assert.deepEqual(await colorOf(first, "a"), GREEN);
});

test("a scene that could not be stored is not stored later over a newer one", async (t) => {
  const state = temporaryFolder();
  const [first, second] = [await serve(t, state, "--store-every", "300ms"), await serve(t, state)];
  const obstacle = join(state, "scenes/a.draft");
  await mkdir(obstacle);
  (await draw(first, "a", RED)).close();
  await first.logged(/cannot store the unfinished scene a/);
  await rmdir(obstacle);
  await store(second, "a", GREEN);
  const idle = await connect(first.socketUrl("a"));
  await sleep(800);
  await idle.close();
  await first.stop();
  assert.deepEqual(await colorOf(second, "a"), GREEN);
});

test("a finished file that is moved into the folder shows in place of an unfinished one", async (t) => {
  const state = temporaryFolder();
  const server = await serve(t, state);
  await store(server, "backup", BLUE);
  await store(server, "a", RED);
  (await draw(server, "a", GREEN)).close();
  await server.stop();
  await rename(join(state, "scenes/backup.pwr"), join(state, "scenes/a.pwr"));
  assert.deepEqual(await colorOf(await serve(t, state), "a"), BLUE);
});
