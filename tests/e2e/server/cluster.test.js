// Three servers behind HAProxy. A commit that is not stored shows only on its producer's server, so
// whoever sees one has met the producer. The tests follow one cluster through its life, in order.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "paintwire";
import { launchChromium, screenshot } from "../support/browser.js";
import {
  addScenes,
  assertNewcomersMeet,
  startNode,
  startProxy,
  token,
  writeNodes,
} from "../support/cluster.js";
import { program, temporaryFolder } from "../support/paintwire.js";
import { launch } from "../support/shell.js";
import { eventually, pixelAt, WINDOW } from "../support/viewing.js";

const SIDE = 16;
const RECOVERY_MS = 5000;
const HANG_MS = 10_000;
const IDLE_SECONDS = Number(process.env.PAINTWIRE_IDLE_SECONDS ?? 0);
const slow = { skip: !IDLE_SECONDS && "`./dev test cluster` runs it" };

const state = temporaryFolder();
const nodesFile = join(temporaryFolder(), "nodes.cfg");
const nodes = [];
const scenes = [];
const readers = [];
let proxy, browser, page;

const addressOf = (name) => `ws://${proxy.host}/s/${name}#token=${token}`;
const live = () => scenes.filter(({ session }) => session.state !== "closed");
const count = (metric) => Promise.all(nodes.map((node) => node.metric(metric)));

async function busiest() {
  const producers = await count("producers");
  return producers.indexOf(Math.max(...producers));
}

let colors = 0;
function repaint(scene) {
  scene.color = [++colors, 0, 128];
  scene.context.fillStyle = `rgb(${scene.color})`;
  scene.context.fillRect(0, 0, SIDE, SIDE);
  return scene.session.commit();
}

async function startScene(name) {
  const session = await connect(addressOf(name));
  const scene = { name, session, context: session.createCanvas(SIDE, SIDE).getContext("2d") };
  await repaint(scene);
  return scene;
}

/** Adds a browser's viewer, in a row with the others. */
function watch({ name }) {
  const add = async ([address, side]) => {
    const { Viewer } = await import("/static/viewer.js");
    const container = document.body.appendChild(document.createElement("div"));
    const left = side * viewers.length;
    container.style = `position: fixed; top: 0; left: ${left}px; width: ${side}px; height: ${side}px`;
    viewers.push(new Viewer(address, { container }));
  };
  return page.evaluate(add, [addressOf(name), SIDE]);
}

async function viewersAreRight() {
  if (!(await page.evaluate(() => viewers.every(({ state }) => state === "ready")))) return false;
  const picture = await screenshot(page);
  const shown = (at) => pixelAt(picture, at * SIDE + SIDE / 2, SIDE / 2);
  return scenes.every(({ color }, at) => `${shown(at)}` === `${color}`);
}

/** Resolves to the milliseconds that it took every viewer to show a new commit. */
async function assertAllMeet() {
  const start = performance.now();
  await Promise.all(live().map(repaint));
  await eventually(viewersAreRight, "every viewer to show its producer's last commit");
  const elapsed = performance.now() - start;
  await Promise.all(readers.map(({ session }) => session.commit()));
  await assertNewcomersMeet(proxy, [...scenes, ...readers]);
  return elapsed;
}

/** Signals the busiest server, checks the recovery, and starts it again. Resolves to its code. */
async function assertRecovers(t, signal) {
  const at = await busiest();
  const down = proxy.nextChange(`node${at}`, "DOWN");
  const start = performance.now();
  const { code } = await nodes[at].stop(signal);
  const elapsed = Math.round(performance.now() - start + (await assertAllMeet()));
  t.diagnostic(`all viewers were right after ${elapsed} ms`);
  assert.ok(elapsed < RECOVERY_MS, `it took ${elapsed} ms`);

  // It must not take back the names that hash to it.
  await down;
  const up = proxy.nextChange(`node${at}`, "UP");
  nodes[at] = await startNode(state, nodes[at]);
  await up;
  await assertAllMeet();
  assert.equal(await nodes[at].metric("viewers"), 0);
  return code;
}

describe("a cluster", () => {
  before(async () => {
    nodes.push(...(await Promise.all([1, 2, 3].map(() => startNode(state)))));
    writeNodes(nodesFile, nodes);
    [proxy, browser] = await Promise.all([startProxy(nodesFile), launchChromium()]);
    page = await browser.newPage({ viewport: WINDOW });
    await page.goto(`http://${proxy.host}/proxyz`);
    await page.evaluate("document.body.replaceChildren(); window.viewers = []");
  });

  after(async () => {
    await Promise.allSettled([...live(), ...readers].map(({ session }) => session.close()));
    await Promise.all([browser?.close(), proxy?.stop(), ...nodes.map((node) => node.stop())]);
  });

  test("producers and their viewers meet, on every server", async () => {
    // Chromium delays a page that opens many more sockets than these at once.
    const names = [0, 1, 2, 3, 4, 5].map((number) => `live-${number}`);
    scenes.push(...(await Promise.all([...names, "stored-0", "stored-1"].map(startScene))));
    await Promise.all(scenes.slice(names.length).map(({ session }) => session.close()));
    for (const scene of scenes) await watch(scene);
    await assertAllMeet();
    assert.ok((await count("producers")).every((producers) => producers > 0));
  });

  test("sessions whose names agree up to the first dot share mailboxes", async () => {
    const share = async ({ name, session, color }) => {
      const reader = await connect(addressOf(`${name}.reader.one`));
      const image = reader.importMailbox(await session.exportMailbox(), { width: 8, height: 8 });
      reader.createCanvas(8, 8).getContext("2d").drawImage(image, 0, 0);
      readers.push({ session: reader, name: `${name}.reader.one`, color });
      await reader.commit();
    };
    await Promise.all(live().map(share));
    await assertNewcomersMeet(proxy, readers);
  });

  test("the proxy logs paths, and no token", async () => {
    await proxy.prints(/ 200 .* \/s\/live-0\/image\.png\n/);
    assert.ok(!proxy.log().includes(token));
  });

  test("adding a server and reloading the proxy parts nobody, even meanwhile", async (t) => {
    const scenes = await addScenes(t, proxy, "before");
    nodes.push(await startNode(state));
    writeNodes(nodesFile, nodes);
    await proxy.settled();
    let reloading = true;
    const reload = proxy.reload().finally(() => {
      reloading = false;
    });
    const keepArriving = async (scene) => {
      while (reloading) await assertNewcomersMeet(proxy, [scene]);
      await assertNewcomersMeet(proxy, [scene]);
    };
    await Promise.all([reload, ...scenes.map(keepArriving)]);
    await assertAllMeet();
    assert.equal(await nodes[3].metric("sessions"), 0);
  });

  test("the added server takes new sessions", async (t) => {
    await assertNewcomersMeet(proxy, await addScenes(t, proxy, "after"));
    assert.ok((await nodes[3].metric("producers")) > 0);
  });

  test("a silence longer than every timeout drops nobody and parts nobody", slow, async () => {
    const states = [];
    for (const { session } of live()) {
      session.addEventListener("statechange", () => states.push(session.state));
    }
    await page.evaluate(() => {
      window.states = [];
      for (const viewer of viewers) viewer.on("statechange", () => states.push(viewer.state));
    });
    await sleep(1000 * IDLE_SECONDS);
    assert.deepEqual([...states, ...(await page.evaluate("states"))], []);
    await assertAllMeet();
  });

  test("after a drain, every viewer shows the right pixels within 5 s", async (t) => {
    assert.equal(await assertRecovers(t, "SIGTERM"), 0);
  });

  test("after kill -9, every viewer shows the right pixels within 5 s", async (t) => {
    await assertRecovers(t, "SIGKILL");
  });

  for (const signal of ["SIGTERM", "SIGKILL"]) {
    test(`under load, ${signal} costs no viewer 5 s or a wrong tile`, slow, async (t) => {
      const scenario = ["--scenario", "sessions", "--viewers", "60", "--seconds", "12", "--exact"];
      const report = join(temporaryFolder(), "report.json");
      const options = ["--json", report, ...(signal === "SIGKILL" ? ["--allow-loss"] : [])];
      const address = `ws://${proxy.host}#token=${token}`;
      const load = launch([`${program}-load`, address, ...scenario, ...options]);
      await load.prints(/ \d+\/12 s /);
      await assertRecovers(t, signal);
      assert.equal(await load.ended, 0, load.log());
      const { count, max } = JSON.parse(readFileSync(report, "utf8")).loss_to_sharp_ms;
      t.diagnostic(`${count} of the harness's viewers moved, the slowest in ${max} ms`);
      assert.ok(count > 0 && max < RECOVERY_MS);
    });
  }

  test("clients leave a server that hangs, and go on once it is killed", slow, async () => {
    const at = await busiest();
    const down = proxy.nextChange(`node${at}`, "DOWN");
    process.kill(nodes[at].pid, "SIGSTOP");
    await down;
    // It holds its names' locks meanwhile, as a lost machine does on a network file system.
    await sleep(HANG_MS);
    await nodes[at].stop("SIGKILL");
    await assertAllMeet();
  });
});
