import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { program, root, snapshot, startServer } from "../support/paintwire.js";
import { compare } from "../support/pictures.js";
import { eventually } from "../support/viewing.js";

test("the demo publishes three scenes, keeps one live, and ends with the server", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const demo = spawn(`${program}-demo`, [`ws://127.0.0.1:${server.port}`], { stdio: "inherit" });
  t.after(() => demo.kill());
  const ended = once(demo, "close");

  const look = () => snapshot(server.socketUrl("dashboard"), ["--wait", 60]);
  const first = await look();
  await eventually(async () => compare(await look(), first).largest > 0, "the next frame");
  const { sessions } = await (await fetch(`${server.origin}/sessions.json`)).json();
  assert.deepEqual(
    sessions.map(({ name }) => name),
    ["dashboard", "drawing", "plot"],
  );
  await server.stop();
  assert.deepEqual(await ended, [0, null]);
});

test("./dev demo keeps away from a server that is already at its address", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const demo = spawnSync(join(root, "dev"), ["demo", `127.0.0.1:${server.port}`], {
    encoding: "utf8",
    timeout: 60_000,
  });
  assert.match(demo.stderr, /^dev: .* is in use/);
  assert.equal(demo.status, 1);
});
