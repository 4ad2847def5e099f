import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "paintwire";
import { runChart } from "../../../examples/js/chart.js";
import { drawWorld, projection } from "../../../examples/js/world.js";
import { InputEvent_Kind as Kind } from "../../../web-client/src/generated/viewing_pb.js";
import { openProbe } from "../picking/probe.js";
import { envelope, join as joinSession } from "../support/network/socket.js";
import { program, root, snapshot, startServer } from "../support/paintwire.js";
import { compare } from "../support/pictures.js";
import { eventually, pixelAt } from "../support/viewing.js";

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

test("a tap on the demo's chart gives a readout, and shows everybody that it is paused", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const url = server.socketUrl("chart");
  const session = await connect(url, { reconnectFor: 0 });
  runChart(session).catch(() => {});
  const visitor = await joinSession(url, { viewer: true });
  t.after(() => visitor.terminate());
  // The badge's left end, and the corner of the readout's card.
  const marks = async () => {
    const picture = await snapshot(url, ["--wait", 60]);
    return [pixelAt(picture, 845, 46), pixelAt(picture, 330, 106)];
  };
  const before = await marks();
  const tap = [Kind.POINTER_DOWN, Kind.POINTER_UP, Kind.POINTER_LEAVE, Kind.CLICK];
  visitor.send(envelope("view", { events: tap.map((kind) => ({ kind, x: 300, y: 300 })) }));
  await eventually(
    async () => (await marks()).every((color, at) => `${color}` !== `${before[at]}`),
    "the badge and the readout",
  );
});

test("a click on the demo's map names the country, the state or the county", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const session = await connect(server.socketUrl("world"));
  drawWorld(session);
  await session.commit();
  await session.close();
  const probe = await openProbe(server.socketUrl("world"));
  t.after(probe.close);
  for (const [place, zoom, name] of [
    [[28.2, -29.6], 1, "Lesotho"],
    [[8.54, 47.37], 30, "Switzerland"],
    [[-97.74, 30.27], 1, "United States of America"],
    [[-97.74, 30.27], 4, "Texas"],
    [[-97.74, 30.27], 30, "Travis, Texas"],
    [[-77.03, 38.91], 1000, "District of Columbia, District of Columbia"],
    [[-30, 30], 1, ""],
  ])
    assert.equal((await probe.click(...projection(place), { zoom })).tooltip, name);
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
