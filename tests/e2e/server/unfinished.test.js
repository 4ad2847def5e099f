// Commits that no finish stored, sessions that are never stored, and a close that cannot succeed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, ErrorCode } from "paintwire";
import { scrape } from "../support/metrics.js";
import { drawCostly, MEBIBYTE } from "../support/network/crowd.js";
import { program, root, run, startServer, temporaryFolder } from "../support/paintwire.js";
import {
  BLUE,
  colorOf,
  draw,
  GREEN,
  list,
  paint,
  RED,
  serve,
  specks,
  store,
} from "../support/storage.js";
import { eventually } from "../support/viewing.js";

const filesIn = (state) => readdirSync(join(state, "scenes")).filter((name) => name[0] !== ".");

const awaitFile = (state, file) => eventually(() => filesIn(state).includes(file), file);

const awaitUnloading = (server) =>
  eventually(async () => (await scrape(server.origin)).sessions === 0, "the unloading");

/** Commits and leaves, and waits until the server has stored and unloaded that. */
async function abandon(server, name, color, hidden) {
  (await draw(server, name, color, hidden)).close();
  await awaitUnloading(server);
}

test("a commit lasts once its producer has left, beside the finished scene", async (t) => {
  const state = temporaryFolder();
  const first = await serve(t, state, "--unload-after", "10ms");
  await store(first, "a", RED);
  const finished = readFileSync(join(state, "scenes/a.pwr"));
  await abandon(first, "a", GREEN);
  await first.stop("SIGKILL");

  const second = await serve(t, state);
  assert.deepEqual(await list(second), ["a 40x30 unfinished"]);
  assert.deepEqual(await colorOf(second, "a"), GREEN);
  assert.deepEqual(readFileSync(join(state, "scenes/a.pwr")), finished);
  await store(second, "a", BLUE);
  assert.deepEqual([await list(second), filesIn(state)], [["a 40x30"], ["a.pwr"]]);
});

test("a drain stores the commits of producers that are still there", async (t) => {
  const state = temporaryFolder();
  const first = await serve(t, state);
  await draw(first, "a", GREEN);
  await first.stop();
  assert.deepEqual(await colorOf(await serve(t, state), "a"), GREEN);
});

test("a live scene is stored now and then, and so outlives a crash", async (t) => {
  const state = temporaryFolder();
  const first = await serve(t, state, "--store-every", "100ms");
  const session = await connect(first.socketUrl("a"), { reconnectFor: 0 });
  const began = performance.now();
  for (let frame = 0; frame < 200; frame++) await paint(session, GREEN);
  await awaitFile(state, "a.unfinished");
  const stores = (await scrape(first.origin)).scenes_stored_total;
  assert.ok(stores <= (performance.now() - began) / 100, `${stores} stores`);
  await first.stop("SIGKILL");
  assert.deepEqual(await colorOf(await serve(t, state), "a"), GREEN);
});

test("a commit that could not be stored is stored once the disk is back", async (t) => {
  const state = temporaryFolder();
  const server = await serve(t, state, "--store-every", "50ms", "--unload-after", "10ms");
  mkdirSync(join(state, "scenes/a.draft"));
  (await draw(server, "a", GREEN)).close();
  await server.logged(/(cannot store the unfinished scene a.*){2}/s);
  assert.deepEqual(await colorOf(server, "a"), GREEN);
  rmdirSync(join(state, "scenes/a.draft"));
  await awaitUnloading(server);
  assert.deepEqual(await colorOf(server, "a"), GREEN);
});

test("a commit that could not be stored stays in memory while producers have room", async (t) => {
  const state = temporaryFolder();
  const server = await serve(t, state, "--store-every", "20ms", "--memory", "40M");
  mkdirSync(join(state, "scenes/a.draft"));
  (await draw(server, "a", GREEN)).close();
  await server.logged(/cannot store the unfinished scene a/);
  for (const name of ["b", "c"]) {
    const session = await connect(server.socketUrl(name), { reconnectFor: 0, store: false });
    drawCostly(session.createCanvas(1024, 1024), 11 * MEBIBYTE, 1);
    await session.commit();
    await session.commit();
  }
  const { memory_bytes, memory_limit_bytes } = await scrape(server.origin);
  assert.ok(memory_bytes > memory_limit_bytes / 2, `${memory_bytes} of ${memory_limit_bytes}`);
  assert.deepEqual(await colorOf(server, "a"), GREEN);
});

test("a damaged unfinished scene does not hide the finished one", async (t) => {
  const state = temporaryFolder();
  const first = await serve(t, state, "--unload-after", "10ms");
  await store(first, "a", RED);
  for (const name of ["a", "alone"]) {
    await abandon(first, name, GREEN, specks(100));
    const path = join(state, `scenes/${name}.unfinished`);
    writeFileSync(path, readFileSync(path).fill(0, 200, 300));
  }
  const second = await serve(t, state, "--unload-after", "10ms");
  assert.deepEqual(await colorOf(second, "a"), RED);
  await second.logged(/cannot load the unfinished scene a, so any finished one shows/);
  assert.equal((await list(second))[0], "a 40x30");
  await assert.rejects(colorOf(second, "alone"), /cannot load the stored scene alone/);
  await abandon(second, "a", BLUE);
  assert.deepEqual(await colorOf(second, "a"), BLUE);
});

test("unfinished scenes give way at the disk limit, oldest first, and finished ones never", async (t) => {
  const state = temporaryFolder();
  const server = await serve(t, state, "--disk", "12K", "--unload-after", "10ms");
  for (const name of ["b", "c", "a"]) await abandon(server, name, GREEN);
  await store(server, "x", RED);
  await server.logged(/warning Deleted the unfinished scene b, to make room on the disk for x/);
  await abandon(server, "d", GREEN);
  const kept = ["a 40x30 unfinished", "d 40x30 unfinished", "x 40x30"];
  assert.deepEqual(await list(server), kept);

  // One that cannot fit costs no other its place.
  await assert.rejects(store(server, "y", RED, specks(3000)), /over the disk limit/);
  await server.stop();
  assert.deepEqual(await list(await serve(t, state)), kept);
});

test("--keep-unfinished brings the finished scene back", async (t) => {
  const state = temporaryFolder();
  const first = await serve(t, state, "--unload-after", "10ms");
  await store(first, "a", RED);
  await abandon(first, "a", GREEN);
  const second = await serve(t, state, "--keep-unfinished", "1ms");
  assert.deepEqual([await colorOf(second, "a"), filesIn(state)], [RED, ["a.pwr"]]);
});

test("a session that is never stored leaves the folder as it was", async (t) => {
  const state = temporaryFolder();
  const server = await serve(t, state, "--store-every", "10ms", "--unload-after", "1s");
  await store(server, "a", RED);
  for (const name of ["a", "b"]) {
    const session = await connect(server.socketUrl(name), { store: false });
    await paint(session, GREEN);
    await sleep(100);
    await session.close();
    // The next producer is stored, but must not take this scene with it.
    const next = await connect(server.socketUrl(name));
    await sleep(100);
    assert.deepEqual(await colorOf(server, name), GREEN);
    await next.close();
  }
  await awaitUnloading(server);
  assert.deepEqual([await colorOf(server, "a"), filesIn(state)], [RED, ["a.pwr"]]);
});

test("close() rejects if the drawing was never committed, and warns of any after the last", async (t) => {
  const server = await serve(t, temporaryFolder());
  await store(server, "a", RED);
  const file = join(temporaryFolder(), "scene.pwr");
  for (const target of [server.socketUrl("a"), { record: file }]) {
    const session = await connect(target);
    session.createCanvas(40, 30).getContext("2d").fillRect(0, 0, 9, 9);
    await assert.rejects(session.close(), /never committed.*call commit\(\) before close\(\)/);
  }
  assert.deepEqual([await colorOf(server, "a"), existsSync(file)], [RED, false]);

  const warn = t.mock.method(console, "warn", () => {});
  for (const extra of [0, 1]) {
    const session = await connect(server.socketUrl("a"));
    await paint(session, GREEN);
    if (extra) session.canvases[0].getContext("2d").clearRect(0, 0, 9, 9);
    await session.close();
    assert.deepEqual([await colorOf(server, "a"), warn.mock.callCount()], [GREEN, extra]);
  }
});

test("close() rejects if the server refused the only commit", async (t) => {
  const server = await serve(t, temporaryFolder(), "--memory", "16M");
  const session = await connect(server.socketUrl("a"));
  const context = session.createCanvas(2000, 2000).getContext("2d");
  context.putImageData(context.createImageData(2000, 2000), 0, 0);
  await assert.rejects(session.commit(), { code: ErrorCode.Budget });
  await assert.rejects(session.close(), {
    code: ErrorCode.Budget,
    message: /server refused the drawing.*no scene to store.*memory budget.*a smaller one/,
  });
  context.reset();
  await paint(session, GREEN);
  await session.close();
  assert.deepEqual(await list(server), ["a 2000x2000"]);
});

test("after close() has rejected for want of a commit, the drawing can still be stored", async (t) => {
  const server = await serve(t, temporaryFolder());
  const file = join(temporaryFolder(), "scene.pwr");
  const sessions = [];
  for (const target of [server.socketUrl("a"), { record: file }, server.socketUrl("taken")]) {
    const session = await connect(target);
    Object.assign(session.createCanvas(40, 30).getContext("2d"), { fillStyle: "lime" }).fillRect(
      0,
      0,
      9,
      9,
    );
    await assert.rejects(session.close(), /call commit\(\) before close/);
    sessions.push(session);
  }
  await awaitUnloading(server); // none has kept its connection
  await store(server, "taken", RED);
  await assert.rejects(sessions.pop().commit(), { code: ErrorCode.Replaced });
  for (const session of sessions) {
    await session.commit();
    await session.close();
  }
  await server.publish(file, "b");
  const colors = ["a", "b", "taken"].map((name) => colorOf(server, name));
  assert.deepEqual(await Promise.all(colors), [GREEN, GREEN, RED]);
});

test("a program that ignores that rejection exits, and leaves no recording", async (t) => {
  const server = await serve(t, temporaryFolder());
  const folder = temporaryFolder();
  const script = `
    import { connect } from "paintwire";
    for (const target of [process.argv[1], { record: process.argv[2] }]) {
      const session = await connect(target);
      session.createCanvas(40, 30).getContext("2d").fillRect(0, 0, 9, 9);
      await session.close().catch(() => {});
    }`;
  const args = ["--input-type=module", "-e", script, server.socketUrl("a"), join(folder, "a.pwr")];
  const { code } = await run(args, { file: process.execPath, cwd: root, timeout: 25_000 });
  assert.deepEqual([code, readdirSync(folder)], [0, []]);
});

test("a drain tries once more to store what the disk refused, and logs each loss", async (t) => {
  const state = temporaryFolder();
  const server = await serve(t, state, "--store-every", "1h");
  for (const name of ["saved", "lost"]) {
    mkdirSync(join(state, `scenes/${name}.draft`));
    (await draw(server, name, GREEN)).close();
    await eventually(
      () => server.log().includes(`cannot store the unfinished scene ${name}`),
      name,
    );
  }
  rmdirSync(join(state, "scenes/saved.draft"));
  await server.stop("SIGTERM");
  assert.deepEqual(server.log().match(/Lost the unfinished scene \w+/g), [
    "Lost the unfinished scene lost",
  ]);
  assert.deepEqual(filesIn(state).sort(), ["lost.draft", "saved.unfinished"]);
});

test("publish fails for a recording that commits nothing", async (t) => {
  const server = await serve(t, temporaryFolder());
  const file = join(temporaryFolder(), "empty.pwr");
  await (await connect({ record: file })).close();
  const { code, stderr } = await run(["publish", file, server.socketUrl("a")]);
  assert.match(stderr, /empty\.pwr: the recording commits no scene\n$/);
  assert.equal(code, 1);
});

test("close() rejects with the system's reason if the scene cannot be written", async (t) => {
  const state = temporaryFolder();
  const server = await serve(t, state);
  mkdirSync(join(state, "scenes/a.draft"));
  const session = await connect(server.socketUrl("a"), { reconnectFor: 5000 });
  await paint(session, GREEN);
  await assert.rejects(Promise.race([session.close(), sleep(10_000, 0, { ref: false })]), {
    code: ErrorCode.System,
    message: /cannot store session a: .*Is a directory/,
  });
});

// Root may write anywhere, unless it gives up that capability.
const withoutOverride =
  process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : ["env"];

test("a server does not start on a scenes folder that is read-only", async (t) => {
  const state = temporaryFolder();
  await (await serve(t, state)).stop();
  chmodSync(join(state, "scenes"), 0o500);
  t.after(() => chmodSync(join(state, "scenes"), 0o700));
  const [file, ...wrapper] = withoutOverride;
  const args = ["serve", "--backend", "cpu", "--listen", "127.0.0.1:0", "--state-dir", state];
  const { code, stderr } = await run([...wrapper, program, ...args], { file, timeout: 10_000 });
  assert.match(stderr, /scenes: cannot write in the folder: Permission denied\n$/);
  assert.equal(code, 1);
});

/** Runs a command with a file system of 256 KiB on the folder, which only that command sees. */
const onSmallDisk = (folder) => [
  ...["unshare", "--map-root-user", "--mount", "sh", "-c"],
  ...['mount -t tmpfs -o size=256k small "$0" && exec "$@"', folder],
];
const [unshare, ...probe] = onSmallDisk(temporaryFolder());
const skip = spawnSync(unshare, [...probe, "true"]).status !== 0 && "it cannot mount a tmpfs here";

test("on a disk that is really full, unfinished scenes give way if that helps", {
  skip,
}, async (t) => {
  const state = temporaryFolder();
  const server = await startServer(["--state-dir", state, "--unload-after", "10ms"], {
    wrapper: onSmallDisk(state),
  });
  t.after(() => server.stop("SIGKILL"));
  for (const name of ["old", "new"]) await abandon(server, name, GREEN, specks(9000));
  await store(server, "fits", RED, specks(9000));
  assert.deepEqual(await list(server), ["fits 40x30", "new 40x30 unfinished"]);

  const session = await connect(server.socketUrl("large"));
  const context = session.createCanvas(40, 30).getContext("2d");
  for (let i = 0; i < 40_000; i++) context.fillRect(Math.sin(i), Math.cos(i), 2, 2);
  await session.commit();
  await assert.rejects(session.close(), /No space left on device/);
  assert.deepEqual([await colorOf(server, "fits"), await colorOf(server, "new")], [RED, GREEN]);
});

test("none gives way unless the owner's record fits too", { skip }, async (t) => {
  const state = temporaryFolder();
  const server = await startServer(["--state-dir", state, "--unload-after", "10ms"], {
    wrapper: onSmallDisk(state),
  });
  t.after(() => server.stop("SIGKILL"));
  const junk = `/proc/${server.pid}/root${state}/junk`;
  await abandon(server, "old", GREEN);
  assert.throws(() => writeFileSync(junk, Buffer.alloc(MEBIBYTE)), /ENOSPC/);
  const producer = await draw(server, "new", RED);
  await assert.rejects(producer.finish(), /No space left on device/);
  assert.deepEqual(await colorOf(server, "old"), GREEN);
  assert.doesNotMatch(server.log(), /Deleted/);
});
