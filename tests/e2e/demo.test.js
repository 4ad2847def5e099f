import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { program, snapshot, startServer } from "./support/paintwire.js";
import { compare } from "./support/pictures.js";
import { eventually } from "./support/viewing.js";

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
