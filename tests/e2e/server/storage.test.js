// Stored scenes, through the program: restarts, a shared folder, and a disk that fails.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { open, readdir, rm, symlink, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { connectProducer, ops } from "../support/network/producer.js";
import { paintwire, root, run, snapshot, temporaryFolder } from "../support/paintwire.js";
import { readPng } from "../support/pictures.js";
import {
  BLUE,
  draw,
  GREEN,
  list,
  pixel,
  RED,
  SIZE,
  serve,
  specks,
  store,
  WHITE,
} from "../support/storage.js";
import { eventually } from "../support/viewing.js";

const fixture = join(root, "tests/fixtures/version-1.pwr");
const colorOf = async (server, name) => pixel(await snapshot(server.socketUrl(name)));

// Over a layer of 160 random ops lie a nested record, a rendered image and a PNG, side by side.
test("a stored scene of file version 1 still opens", async (context) => {
  const state = temporaryFolder();
  mkdirSync(join(state, "scenes"));
  copyFileSync(fixture, join(state, "scenes/old.pwr"));
  const server = await serve(context, state);
  assert.deepEqual(await list(server), ["old 64x80"]);

  const file = join(state, "old.png");
  const response = await fetch(`${server.pageUrl("old")}/image.png?scale=2`);
  await writeFile(file, Buffer.from(await response.arrayBuffer()));
  const colors = [16, 48, 80, 112].map((x) => pixel(readPng(file), x, 16));
  assert.deepEqual(colors, [RED, GREEN, BLUE, WHITE]);
});

test("a state folder that release 0.1.0 wrote opens whole, and takes new scenes", async (context) => {
  const state = temporaryFolder();
  cpSync(join(root, "tests/fixtures/state-0.1.0"), state, { recursive: true });
  const server = await serve(context, state);
  assert.deepEqual(await list(server), ["app.red 40x30", "green.unfinished 40x30"]);
  assert.deepEqual(await colorOf(server, "app.red"), RED);
  assert.deepEqual(await colorOf(server, "green.unfinished"), GREEN);

  // It names no owner, so a producer that was connected during the upgrade goes on.
  const hello = { producerKey: Buffer.from("key"), reconnect: true };
  await (await draw(server, "app.red", BLUE, [], hello)).finish();
  assert.deepEqual(await colorOf(await serve(context, state), "app.red"), BLUE);
});

test("what was published outlives a killed server, until it is removed", async (context) => {
  const state = temporaryFolder();
  const first = await serve(context, state, fixture);
  await first.publish(fixture, "kept");
  const before = await snapshot(first.socketUrl("kept"));
  assert.deepEqual(await list(first), ["kept 64x80", "version-1 64x80"]);
  await first.stop("SIGKILL");

  const second = await serve(context, state);
  assert.deepEqual(await list(second), ["kept 64x80"]);
  assert.deepEqual((await snapshot(second.socketUrl("kept"))).data, before.data);
  await paintwire(["remove", second.socketUrl("kept")]);
  assert.deepEqual(await list(second), []);
  assert.equal((await fetch(`${second.pageUrl("kept")}/image.png`)).status, 404);
  const again = await run(["remove", second.socketUrl("kept")]);
  assert.equal(again.stderr, "paintwire: cannot remove session kept: it has no scene\n");
  assert.equal(again.code, 1);
});

test("another server on the folder shows each new scene at once", async (context) => {
  const state = temporaryFolder();
  const servers = [await serve(context, state), await serve(context, state)];
  for (const [index, color] of [RED, GREEN, BLUE].entries()) {
    await store(servers[index % 2], "shared", color);
    assert.deepEqual(await colorOf(servers[1 - (index % 2)], "shared"), color);
  }
});

test("a producer that reconnects waits for the lock of the server that it left", async (context) => {
  const state = temporaryFolder();
  const [left, next] = [await serve(context, state), await serve(context, state)];
  await Promise.all([draw(left, "moved", RED), draw(left, "other", RED)]);
  const producer = await connectProducer(next.socketUrl("moved"), "", { reconnect: true });
  const committed = producer.commit(SIZE, { ops: [ops.rect([0, 0, 40, 30], GREEN)] });
  // A new producer, though it came later, has given up by then.
  await assert.rejects(draw(next, "other", BLUE), /a producer on another server/);
  await left.stop("SIGKILL");
  await committed;
  assert.deepEqual(await colorOf(next, "moved"), GREEN);
});

test("a write that hangs delays no viewer, and a kill then leaves the old scene", async (context) => {
  const state = temporaryFolder();
  const server = await serve(context, state, "--threads", 1);
  await store(server, "a", RED);
  const old = readFileSync(join(state, "scenes/a.pwr"));

  // A pipe in the draft's place stalls the write: before its start, and again once it is full.
  const draft = join(state, "scenes/a.draft");
  execFileSync("mkfifo", [draft]);
  const producer = await draw(server, "a", GREEN, specks(30_000));
  const finished = producer.finish().then(() => "stored");
  assert.deepEqual(await colorOf(server, "a"), GREEN);
  const pipe = await open(draft);
  assert.equal((await pipe.read(Buffer.alloc(1000), 0, 1000, null)).bytesRead, 1000);
  await server.stop("SIGKILL");
  await pipe.close();
  assert.equal(await Promise.race([finished, "not acknowledged"]), "not acknowledged");

  const next = await serve(context, state);
  assert.deepEqual(readFileSync(join(state, "scenes/a.pwr")), old);
  assert.ok(!existsSync(draft));
  assert.deepEqual(await colorOf(next, "a"), RED);
  await store(next, "a", BLUE);
});

test("a full disk and a damaged file are named, and harm no other scene", async (context) => {
  const state = temporaryFolder();
  const scenes = join(state, "scenes");
  const server = await serve(context, state, "--keep-unfinished", "0.001");
  for (const name of ["full", "damaged", "sound"]) await store(server, name, RED);

  await symlink("/dev/full", join(scenes, "full.draft"));
  const refused = await run(["publish", fixture, server.socketUrl("full")]);
  assert.match(refused.stderr, /cannot store session full: .*No space left on device\n$/);
  assert.equal(refused.code, 1);
  assert.deepEqual(await colorOf(server, "full"), RED);
  const hasDraft = async () => (await readdir(scenes)).some((name) => name.endsWith(".draft"));
  await eventually(async () => !(await hasDraft()), "the draft to go");

  await truncate(join(scenes, "damaged.pwr"), 60);
  const cause = /cannot load the stored scene damaged: the recording is truncated/;
  await assert.rejects(colorOf(server, "damaged"), cause);
  const response = await fetch(`${server.pageUrl("damaged")}/thumbnail.png`);
  assert.equal(response.status, 503);
  assert.match(await response.text(), cause);
  assert.deepEqual(await colorOf(server, "sound"), RED);
  assert.deepEqual(await list(server), ["damaged damaged", "full 40x30", "sound 40x30"]);
  await paintwire(["remove", server.socketUrl("damaged")]);

  await rm(join(scenes, "sound.pwr"));
  assert.deepEqual(await list(server), ["full 40x30"]);
});

test("a state folder that cannot be made is refused at the start", async () => {
  const { code, stderr } = await run(["serve", "--listen", "127.0.0.1:0", "--state-dir", fixture]);
  assert.match(stderr, /^paintwire: .*version-1\.pwr\/scenes: cannot .*: Not a directory\n$/);
  assert.equal(code, 1);
});
