import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "paintwire";
import { launchChromium } from "../support/browser.js";
import { corpusPages, needsCorpus } from "../support/corpus.js";
import { runLoad, startLoad } from "../support/load.js";
import { startInterceptor } from "../support/network/interceptor.js";
import { startRelay } from "../support/network/relay.js";
import { root, startServer, temporaryFolder } from "../support/paintwire.js";

const FIXTURE = join(root, "tests/fixtures/version-1.pwr");
const DASHBOARD = "--scenario dashboard --viewers 2";
const TILES_IN_VIEWPORT = 5 * 4;

/** The harness numbers its commits in the low half of their tags. */
const commitOf = (body) => Number((body.value.frame?.tag ?? 0n) & 0xffffffffn);

function assertPassed({ code, stderr, report }) {
  assert.equal(code, 0, stderr);
  assert.deepEqual([report.passed, report.errors, report.wrong_tiles], [true, 0, 0]);
  assert.ok(report.checked_tiles >= TILES_IN_VIEWPORT);
  assert.ok(report.latency_ms.p50 > 0 && report.latency_ms.p50 <= report.latency_ms.p99);
  return report;
}

function assertFailed({ code, stdout, stderr, report }, pattern) {
  assert.match(stderr + stdout, pattern);
  assert.deepEqual([code, report.passed], [1, false]);
  return report;
}

/** A function, and a promise that resolves once that has been called `count` times. */
function countdown(count) {
  let left = count;
  let tick;
  const done = new Promise((resolve) => {
    tick = () => --left === 0 && resolve();
  });
  return [tick, done];
}

async function ownServer(t, ...args) {
  const server = await startServer(...args);
  t.after(() => server.stop());
  return server;
}

describe("paintwire-load", { concurrency: 4 }, () => {
  let server;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  async function meddle(t, hooks, target = server) {
    const interceptor = await startInterceptor(target, hooks);
    t.after(() => interceptor.close());
    return interceptor;
  }

  test("dashboard times every commit at every viewer, and reports in three forms", async (t) => {
    const html = join(temporaryFolder(), "report.html");
    const options = `--scenario dashboard --viewers 7 --seconds 1 --exact --html ${html}`;
    const result = await runLoad(server.origin, options);
    const report = assertPassed(result);
    assert.deepEqual([report.viewers, report.latency_ms.count], [7, 7 * 10]);
    assert.match(result.stderr, /1\/1 s {2}7 online/);
    assert.match(result.stdout, /Commit to frame +70 .*Passed/s);
    assert.match(readFileSync(html, "utf8"), /<td>Commit to frame<\/td><td>70<.*<svg/s);

    const browser = await launchChromium();
    t.after(() => browser.close());
    const phone = await browser.newPage({ viewport: { width: 320, height: 640 } });
    await phone.setContent(readFileSync(html, "utf8"));
    assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 320);
  });

  test("sessions gives each viewer a producer, and removes the sessions that it named", async (t) => {
    const own = await ownServer(t);
    const paths = new Set();
    const interceptor = await meddle(t, { toServer: (_, { path }) => paths.add(path) }, own);
    const options = "--scenario sessions --viewers 5 --rate 4 --seconds 1 --exact";
    const report = assertPassed(await runLoad(interceptor.origin, options));
    assert.deepEqual([paths.size, report.sessions, report.latency_ms.count], [5, 5, 5 * 4]);
    assert.deepEqual(await (await fetch(`${own.origin}/sessions.json`)).json(), { sessions: [] });
  });

  test("explore moves each viewer its own way, and times each stop", async (t) => {
    const places = new Map();
    const toServer = ({ value }, client) => value.viewport && places.set(client, value.viewport);
    const interceptor = await meddle(t, { toServer });
    const options = "--scenario explore --viewers 3 --seconds 2 --exact";
    const report = assertPassed(await runLoad(interceptor.origin, options));
    assert.deepEqual([report.latency_of, report.latency_ms.count], ["move_to_sharp", 3]);
    assert.equal(new Set([...places.values()].map(({ x }) => x)).size, 3);
    assert.ok([...places.values()].every(({ sequence }) => sequence > 10));
  });

  test("churn has every viewer leave and join again, which is no loss", async () => {
    const options = "--scenario churn --viewers 6 --seconds 2 --exact";
    const report = assertPassed(await runLoad(server.origin, options));
    assert.ok(report.join_to_sharp_ms.count >= 2 * 6);
    assert.deepEqual([report.reconnects, report.latency_ms.count], [0, 6 * 20]);
  });

  test("slow holds half of the viewers back, and times them apart", async () => {
    const options = "--scenario slow --viewers 4 --seconds 1 --exact";
    const report = assertPassed(await runLoad(server.origin, options));
    assert.deepEqual([report.latency_ms.count, report.commit_to_slow_frame_ms.count], [20, 20]);
    assert.ok(report.commit_to_slow_frame_ms.max >= 1000, "one reads nothing until the end");
  });

  test("replay plays each commit of a recording, and leaves the stored scene alone", async (t) => {
    const [recording, state] = [join(temporaryFolder(), "bars.pwr"), temporaryFolder()];
    const session = await connect({ record: recording });
    const context = session.createCanvas(300, 200).getContext("2d");
    for (let bar = 0; bar < 3; bar++) {
      context.fillRect(20 + 90 * bar, 20, 60, 100);
      await session.commit();
    }
    await session.close();

    const own = await ownServer(t, ["--state-dir", state]);
    await own.publish(FIXTURE, "kept");
    const stored = () => readFileSync(join(state, "scenes/kept.pwr"));
    const original = stored();
    const options = `--scenario replay --input ${recording} --viewers 1 --seconds 2 --exact`;
    const report = assertPassed(await runLoad(own.socketUrl("kept"), options));
    assert.ok(report.latency_ms.count > 3, "it starts again after a second's rest");
    assert.deepEqual(stored(), original);
  });

  test("replay scrolls a captured page, whose photos end up exact", needsCorpus, async () => {
    const { folder } = corpusPages().find(({ name }) => name === "adminlte-ribbons");
    const options = `--scenario replay --input ${folder} --viewers 2 --seconds 1 --exact`;
    assert.equal(assertPassed(await runLoad(server.origin, options)).move_to_sharp_ms.count, 2);
  });

  test("a tile that stays stale while commits go by is wrong", async (t) => {
    const interceptor = await meddle(t, {
      toClient(body) {
        if (commitOf(body) === 0) return;
        for (const tiling of body.value.frame.tilings)
          tiling.quads = tiling.quads.filter(({ column, row }) => column + row > 0);
      },
    });
    const result = await runLoad(interceptor.origin, `${DASHBOARD} --seconds 300ms`);
    const report = assertFailed(result, /wrong tiles in commit \d+ of load-.* is #\w{8}, not #/);
    assert.equal(report.errors, 0);
    assert.ok(report.wrong_tiles >= 2 && report.wrong_tiles < report.checked_tiles / 20);
  });

  test("pixels may be off by a GPU's two levels, but by none with --exact", async (t) => {
    async function runOffBy(levels, options = "") {
      const toClient = ({ value }) => {
        if (value.frame?.layout) value.frame.layout.background += levels;
      };
      const { origin } = await meddle(t, { toClient });
      return runLoad(origin, `${DASHBOARD} --seconds 100ms${options}`);
    }
    assertPassed(await runOffBy(2));
    assertFailed(await runOffBy(3), /pixel 0,0 is #f4f5f9ff, not #f1f5f9ff/);
    assertFailed(await runOffBy(1, " --exact"), /pixel 0,0 is #f2f5f9ff, not #f1f5f9ff/);
  });

  test("a tile that cannot be decoded is an error, even with --allow-loss", async (t) => {
    let damaged = false;
    const interceptor = await meddle(t, {
      toClient(body, client) {
        client.commit = commitOf(body) || client.commit;
        if (damaged || !client.commit || !body.value.tiles?.length) return;
        body.value.tiles[0].data = body.value.tiles[0].data.subarray(0, 20);
        damaged = true;
      },
    });
    const load = startLoad(interceptor.origin, `${DASHBOARD} --seconds 1h --allow-loss`);
    await load.logged(/ 1 errors/);
    load.interrupt();
    assert.equal(assertFailed(await load.finished, /a viewer: .*tile/).errors, 1);
  });

  test("a refusal is an error, and the server's words stay text in the report", async (t) => {
    const html = join(temporaryFolder(), "report.html");
    const toClient = ({ case: kind, value }) => {
      if (kind === "error") value.message += " <script>";
    };
    const interceptor = await meddle(t, { toClient }, await ownServer(t, ["--connections", 2]));
    const result = await runLoad(interceptor.origin, `${DASHBOARD} --html ${html}`);
    assert.equal(assertFailed(result, /a viewer: .*limit of 2 connections/).errors, 1);
    assert.match(readFileSync(html, "utf8"), /connections &lt;script&gt;/);
  });

  test("commits go on through a stall, and each counts from when it was due", async (t) => {
    // The first scene takes two lists. Commit 8 is due 700 ms after commit 1.
    const [lists, eighthCommit] = countdown(2 + 8);
    let begun = false;
    const interceptor = await meddle(t, {
      toServer(body) {
        if (body.case === "commands") lists();
        begun ||= body.case === "view";
      },
      toClient: (body) =>
        (commitOf(body) > 0 || (begun && body.case === "replies")) && eighthCommit,
    });
    const result = await runLoad(interceptor.origin, `${DASHBOARD} --seconds 1 --target 600ms`);
    const { errors, latency_ms: latency } = assertFailed(result, /over the target/);
    assert.deepEqual([errors, latency.count], [0, 2 * 10]);
    assert.ok(latency.max >= 700 && latency.p90 >= 600 && latency.p50 >= 200);
  });

  test("viewers that never get the last commit are errors, and the run still ends", async (t) => {
    const interceptor = await meddle(t, {
      toClient: (body) => commitOf(body) > 0 && new Promise(() => {}),
    });
    const result = await runLoad(interceptor.origin, `${DASHBOARD} --seconds 300ms --wait 5`);
    const report = assertFailed(result, /did not get its last picture within 5 s/);
    assert.deepEqual([report.errors, report.latency_ms.count], [2, 2 * 3]);
    assert.ok(report.latency_ms.p50 >= 5000);
  });

  for (const [title, signal, option, errors] of [
    ["a drain, which is no error", "SIGTERM", "", 0],
    ["a crash, which is an error for each", "SIGKILL", "", 3],
    ["a crash, which --allow-loss forgives", "SIGKILL", " --allow-loss", 0],
  ]) {
    test(`all clients move to another server after ${title}`, async (t) => {
      const first = await ownServer(t);
      const [hellos, allHaveReturned] = countdown(2 * 3);
      const interceptor = await meddle(
        t,
        { toServer: (body) => body.case === "hello" && hellos() },
        first,
      );
      const load = startLoad(interceptor.origin, `${DASHBOARD} --seconds 1h --exact${option}`);
      await load.running();
      interceptor.server = server;
      await first.stop(signal);
      await allHaveReturned;
      load.interrupt();
      const { code, report } = await load.finished;
      assert.deepEqual([code, report.errors, report.wrong_tiles], [errors ? 1 : 0, errors, 0]);
      assert.deepEqual([report.reconnects, report.loss_to_sharp_ms.count], [3, 2]);
    });
  }

  test("a ramp finds the most viewers that meet the target", async (t) => {
    const viewerCounts = new Map();
    const interceptor = await meddle(t, {
      toServer({ value }, { path }) {
        if (value.viewer) viewerCounts.set(path, 1 + (viewerCounts.get(path) ?? 0));
      },
      toClient: (body, { path }) => commitOf(body) > 0 && viewerCounts.get(path) > 3 && sleep(2100),
    });
    const options = `${DASHBOARD} --seconds 100ms --ramp --target 2s --check 1`;
    const { viewers, ramp } = assertPassed(await runLoad(interceptor.origin, options));
    assert.deepEqual([viewers, ramp.capacity, ramp.breaks_at], [3, 3, 4]);
    assert.deepEqual(
      ramp.steps.map((step) => step.viewers),
      [2, 3, 4],
    );
  });

  test("a server that is not there fails the run at once", async (t) => {
    const relay = await startRelay(server.port);
    t.after(() => relay.close());
    relay.cut();
    const result = await runLoad(relay.origin, `${DASHBOARD} --seconds 1h --allow-loss`);
    assert.equal(assertFailed(result, /a producer: cannot connect/).latency_ms.p99, null);
  });

  test("it has no default server or scenario, and names what is wrong before any load", async () => {
    const missing = join(temporaryFolder(), "none/file");
    for (const [url, options, code, pattern] of [
      ["--exact", DASHBOARD, 2, /usage: paintwire-load URL/],
      [server.origin, "--exact", 2, /choose a --scenario: dashboard/],
      [`${server.origin}/s/.x`, DASHBOARD, 2, /an address is ws:/],
      [server.origin, "--scenario replay", 2, /needs an --input/],
      [server.origin, `${DASHBOARD} --rate fast`, 2, /--rate must be a number/],
      [server.origin, `${DASHBOARD} --target 100`, 2, /a unit, such as 100ms/],
      [server.origin, `${DASHBOARD} --html ${missing}`, 1, /^paintwire-load: cannot write/],
      [server.origin, `--scenario replay --input ${missing}`, 1, /^paintwire-load: cannot read/],
    ]) {
      const result = await runLoad(url, options);
      assert.match(result.stderr, pattern);
      assert.deepEqual([result.code, result.report], [code, undefined]);
    }
  });
});
