// What viewers and downloads do must not cost a producer its commits, its session or its turn.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { connect, createImageBitmap, ErrorCode, ImageData, Path2D } from "paintwire";
import { scrape } from "../support/metrics.js";
import { drawCostly, MEBIBYTE, startDownload, startViewer } from "../support/network/crowd.js";
import { connectProducer, ops } from "../support/network/producer.js";
import { startRelay } from "../support/network/relay.js";
import { Code, sayHello } from "../support/network/socket.js";
import { paintwire, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";

const SESSION_BYTES = 8 * MEBIBYTE;
const SIDE = 1024;
const CORNER = ["--rect", "0,0,1,1"];

async function serve(t, ...args) {
  const server = await startServer(args);
  t.after(() => server.stop("SIGKILL"));
  return { ...server, url: server.socketUrl("a") };
}

const serveTight = (t, ...args) => serve(t, "--session-memory", SESSION_BYTES, ...args);

/** A producer whose `show` commits a scene of that many bytes, with `mark` as its corner's red. */
async function open(t, url, reconnectFor = 0) {
  const session = await connect(url, { reconnectFor });
  t.after(() => session.close().catch(() => {}));
  const canvas = session.createCanvas(SIDE, SIDE);
  const show = (bytes, mark, options) => {
    drawCostly(canvas, bytes, mark);
    Object.assign(canvas.getContext("2d"), { fillStyle: `rgb(${mark} 0 0)` }).fillRect(0, 0, 9, 9);
    return session.commit(options);
  };
  return Object.assign(session, { show });
}

const markOf = async (url) => (await snapshot(url, CORNER)).data[0];

describe("viewers give way to a producer", { timeout: 60_000 }, () => {
  test("when each holds another of its old scenes", async (t) => {
    const server = await serveTight(t);
    const session = await open(t, server.url);
    const viewers = [];
    for (let mark = 1; mark <= 12; mark++) {
      await session.show(SESSION_BYTES / 5, mark);
      viewers.push(await startViewer(server.url, { delay: 1500, settings: { windowBytes: 1 } }));
    }
    assert.deepEqual(
      viewers.flatMap(({ error }) => error ?? []),
      [],
    );
    assert.equal(await markOf(server.url), 12);
  });

  test("a snapshot of an old scene fails, and says why", async (t) => {
    const server = await serveTight(t);
    const session = await open(t, server.url);
    await session.show(0.8 * SESSION_BYTES, 1);
    const viewer = await startViewer(server.url, { settings: { snapshot: true } });
    for (const mark of [2, 3]) await session.show(0.8 * SESSION_BYTES, mark);
    await viewer.socket.closed;
    assert.equal(viewer.error.code, Code.BUDGET);
    assert.match(viewer.error.message, /a producer needed its memory/);
  });

  test("unread downloads are broken off when another session needs the memory", async (t) => {
    const server = await serve(t, "--memory", "60M", "--threads", 1);
    await (await open(t, server.url)).show(6 * MEBIBYTE, 1);
    const picture = `${server.pageUrl("a")}/image.png?scale=3.001`;
    const downloads = [];
    for (let count = 0; count < 10; count++) downloads.push(await startDownload(picture));
    t.after(() => downloads.map((response) => response.destroy()));
    assert.equal(downloads[0].statusCode, 200);
    assert.equal(downloads[9].statusCode, 503);
    await (await open(t, server.socketUrl("b"))).show(21 * MEBIBYTE, 2);
    assert.equal(await markOf(server.socketUrl("b")), 2);
  });

  test("and so do the frames that it keeps for importers", async (t) => {
    const session = await open(t, (await serveTight(t)).url);
    for (let mark = 1; mark <= 8; mark++) {
      await session.show(SESSION_BYTES / 3, mark, { syncPoint: mark });
    }
  });
});

describe("with one worker", { timeout: 60_000 }, () => {
  test("downloads that go on and on hold up neither an image nor a close", async (t) => {
    const server = await serve(t, "--threads", 1);
    const session = await open(t, server.url);
    await session.show(4 * MEBIBYTE, 1);
    const picture = `${server.pageUrl("a")}/image.png?scale=60`;
    const downloads = await Promise.all([1, 2, 3, 4].map(() => startDownload(picture)));
    t.after(() => downloads.map((response) => response.destroy()));
    for (const response of downloads) response.resume();
    const image = await createImageBitmap(new ImageData(9, 9));
    session.canvases[0].getContext("2d").drawImage(image, 0, 0);
    await session.commit();
    await session.close();
    assert.ok(downloads.every(({ complete, destroyed }) => !complete && !destroyed));
  });

  test("commits that come faster than they parse are still shown", async (t) => {
    const server = await serve(t, "--threads", 1);
    const producer = await connectProducer(server.url);
    const layer = { ops: [Buffer.concat(Array(50_000).fill(ops.rect([1, 1, 4, 4], [9, 9, 9])))] };
    await producer.commitAll({ width: 9, height: 9 }, 30, () => layer);
    producer.close();
    assert.equal((await scrape(server.origin)).commits_total, 30);
  });
});

describe("a scene that nearly fills its session's budget", { timeout: 60_000 }, () => {
  const LARGE = 0.8 * SESSION_BYTES;

  test("can be drawn again, and published again", async (t) => {
    const server = await serveTight(t);
    const first = await open(t, server.url);
    for (const mark of [1, 2, 3]) await first.show(LARGE, mark);
    await first.close();
    assert.ok((await scrape(server.origin)).memory_bytes > SESSION_BYTES / 2);
    await (await open(t, server.url)).show(LARGE, 4);
    assert.equal(await markOf(server.url), 4);
  });

  test("can be published again on a full server, and is kept if that fails", async (t) => {
    const server = await serveTight(t, "--memory", 20 * MEBIBYTE);
    const first = await open(t, server.url);
    await first.show(LARGE, 1);
    await first.close();
    await (await open(t, server.socketUrl("b"))).show(LARGE, 1);
    const viewer = await startViewer(server.url, { delay: 0 });

    const second = await open(t, server.url);
    await assert.rejects(second.show(3 * LARGE, 2), { code: ErrorCode.Budget });
    assert.equal(await markOf(server.url), 1);
    await second.show(LARGE, 3);
    assert.equal(await markOf(server.url), 3);
    assert.equal(viewer.error, undefined);
    assert.ok(!viewer.commits.has(0), "the viewer was shown a blank");
  });

  test("survives a reconnect", async (t) => {
    const server = await serveTight(t);
    const relay = await startRelay(server.port);
    t.after(() => relay.close());
    const session = await open(t, `${relay.origin}/s/a`, 30_000);
    await session.show(LARGE, 1);
    relay.cut();
    relay.down = false;
    await once(session, "statechange");
    await session.close();
    assert.equal(await markOf(server.url), 1);
  });

  test("cannot grow past that budget, though there is room to replace it", async (t) => {
    const session = await open(t, (await serveTight(t)).url);
    await session.show(LARGE, 1);
    drawCostly(session.createCanvas(SIDE, SIDE), SESSION_BYTES / 2, 2);
    await assert.rejects(session.commit(), { code: ErrorCode.Budget });
  });
});

describe("the largest scene that replaces another", { timeout: 60_000 }, () => {
  const dot = new Path2D("M0 0h1v1h-1z");
  const drawings = {
    instances(context, bytes) {
      const positions = new Float32Array(2 * Math.round(bytes / 20)).map((_, at) => at % 997);
      context.fillInstances(dot, { positions });
    },
    pixels(context, bytes) {
      context.putImageData(context.createImageData(SIDE, Math.round(bytes / SIDE / 9)), 0, 0);
    },
  };

  for (const [kind, draw] of Object.entries(drawings)) {
    test(`can be sent again, replayed and published from its file: ${kind}`, async (t) => {
      const state = temporaryFolder();
      const args = ["--memory", 2.5 * SESSION_BYTES, "--state-dir", state];
      const server = await serve(t, ...args);
      const session = await open(t, server.url, 30_000);
      const context = session.canvases[0].getContext("2d");
      const show = (bytes) => {
        context.reset();
        draw(context, bytes);
        return session.commit();
      };
      let [fits, tooLarge] = [SESSION_BYTES / 4, 1.25 * SESSION_BYTES];
      while (tooLarge - fits > SESSION_BYTES / 200) {
        const bytes = (fits + tooLarge) / 2;
        await show(fits);
        await show(bytes).then(
          () => (fits = bytes),
          () => (tooLarge = bytes),
        );
      }
      assert.ok(fits > SESSION_BYTES / 3);
      for (let again = 0; again < 3; again++) await show(fits);

      await server.stop("SIGKILL");
      const fresh = await startServer(args, { port: server.port });
      t.after(() => fresh.stop("SIGKILL"));
      await session.close();
      await paintwire(["publish", `${state}/scenes/a.pwr`, fresh.socketUrl("b")]);
    });
  }
});

describe("after a commit that does not fit", { timeout: 60_000 }, () => {
  const refusal = { code: ErrorCode.Budget, message: /session's memory budget/ };

  test("the producer can commit a smaller one", async (t) => {
    const server = await serveTight(t);
    const session = await open(t, server.url);
    for (const mark of [1, 3]) {
      await assert.rejects(session.show(2 * SESSION_BYTES, mark), refusal);
      assert.equal(session.state, "open");
      await session.show(MEBIBYTE, mark + 1);
      assert.equal(await markOf(server.url), mark + 1);
    }
  });

  test("closing stores the commit before it", async (t) => {
    const state = ["--state-dir", temporaryFolder()];
    const server = await serveTight(t, ...state);
    const session = await open(t, server.url);
    await session.show(MEBIBYTE, 1);
    await assert.rejects(session.show(2 * SESSION_BYTES, 2), refusal);
    await session.close();
    await server.stop("SIGKILL");
    assert.equal(await markOf((await serve(t, ...state)).url), 1);
  });
});

describe("the process's memory", { timeout: 60_000 }, () => {
  test("goes back to the system once its scenes are removed", async (t) => {
    const server = await serve(t);
    const resident = async () => (await scrape(server.origin)).process_resident_memory_bytes;
    const before = await resident();
    // The small scenes that stay lie between the large ones, so the heap cannot simply shrink.
    for (let round = 0; round < 4; round++) {
      const large = await open(t, server.socketUrl(`large${round}`));
      await large.show(24 * MEBIBYTE, 1);
      await large.close();
      await (await open(t, server.socketUrl(`small${round}`))).show(MEBIBYTE, 1);
    }
    assert.ok((await resident()) > before + 80 * MEBIBYTE);
    for (let round = 0; round < 4; round++) {
      await paintwire(["remove", server.socketUrl(`large${round}`)]);
    }
    while ((await resident()) > before + 36 * MEBIBYTE)
      await setTimeout(200, 0, { signal: t.signal });
  });

  test("is not charged for a scene that an idle producer has replaced", async (t) => {
    const server = await serve(t);
    const session = await open(t, server.url);
    await session.show(16 * MEBIBYTE, 1);
    await session.show(1000, 2);
    while ((await scrape(server.origin)).memory_bytes > MEBIBYTE) {
      await setTimeout(20, 0, { signal: t.signal });
    }
  });

  test("is not taken by more viewers than it has room for", async (t) => {
    const server = await serve(t, "--memory", "16M");
    await (await open(t, server.url)).show(1000, 1);
    const viewers = [];
    let answer;
    while (answer?.case !== "error" && viewers.length < 600) {
      viewers.push(await sayHello(server.url, { viewer: true }));
      answer = await viewers.at(-1).next();
    }
    assert.equal(answer.value.code, Code.BUDGET);
    assert.match(answer.value.message, /no memory for another viewer/);
    await (await open(t, server.socketUrl("b"))).show(4 * MEBIBYTE, 2);
  });
});
