// /metrics: its format, and that each figure moves with what it counts.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { test } from "node:test";
import { connect, createImageBitmap, ImageData, Path2D } from "paintwire";
import { writeSmallPage } from "../support/content/small-page.js";
import { scrape } from "../support/metrics.js";
import { connectProducer, ops } from "../support/network/producer.js";
import { assertRefused, Code, envelope, join, openSocket } from "../support/network/socket.js";
import { paintwire, root, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";
import { seededRandom } from "../support/random.js";
import { eventually } from "../support/viewing.js";

const page = writeSmallPage();
const hasPromtool = !spawnSync("promtool", ["--version"]).error;

async function serve(t, args = []) {
  const server = await startServer(["--metrics-listen", "127.0.0.1:0", ...args]);
  t.after(() => server.stop("SIGKILL"));
  const read = () => scrape(server.metricsOrigin);
  return Object.assign(server, {
    read,
    text: async () => (await fetch(`${server.metricsOrigin}/metrics`)).text(),
    /** How much each sample grows during `action`. */
    async growth(action) {
      const before = await read();
      await action();
      const after = Object.entries(await read());
      return Object.fromEntries(after.map(([name, value]) => [name, value - before[name]]));
    },
  });
}

function assertPositive(samples, ...names) {
  for (const name of names) assert.ok(samples[name] > 0, `${name} is ${samples[name]}`);
}

function assertSamples(samples, expected) {
  const actual = Object.keys(expected).map((name) => [name, samples[name]]);
  assert.deepEqual(Object.fromEntries(actual), expected);
}

const cache = (figure, name) => `cache_${figure}{cache="${name}"}`;
const stage = (name) => `stage_seconds_count{stage="${name}"}`;

test("workers compress a viewer's glyph masks, even when its tiles are ready", async (t) => {
  const server = await serve(t);
  await server.publish(page, "page");
  await snapshot(server.socketUrl("page"));
  const growth = await server.growth(() => snapshot(server.socketUrl("page")));
  assertSamples(growth, { [stage("raster")]: 0 });
  assertPositive(growth, "mask_sent_bytes_total", stage("masks"));
});

/** A viewer of the top left. `until` gives the tiles that it got on the way to that commit. */
async function watch(url, width, height) {
  const socket = await join(url, { viewer: true });
  socket.send(envelope("view", { viewport: { sequence: 1, width, height, scale: 1 } }));
  return Object.assign(socket, {
    async until(commit) {
      const tiles = [];
      for (;;) {
        const { value } = await socket.next();
        tiles.push(...value.tiles);
        socket.send(envelope("view", { acknowledged: value.sequence }));
        if (value.frame?.complete && value.frame.commit === commit) return tiles;
      }
    },
  });
}

function noise(seed, side) {
  const random = seededRandom(seed);
  const pixels = new ImageData(side, side);
  pixels.data.set(pixels.data.map((_, at) => (at % 4 === 3 ? 255 : random(256))));
  return createImageBitmap(pixels);
}

test("promtool accepts them", { skip: !hasPromtool && "promtool is not on PATH" }, async (t) => {
  const server = await serve(t, [page, "--backend", "vulkan"]);
  await snapshot(server.socketUrl("page"));
  const check = spawnSync("promtool", ["check", "metrics"], { input: await server.text() });
  assert.deepEqual([check.status, `${check.stdout}${check.stderr}`], [0, ""]);
});

test("on Vulkan the device's time counts, and the manual lists every family", async (t) => {
  const server = await serve(t, [page, "--backend", "vulkan", "--device", "llvmpipe"]);
  const grown = await server.growth(() => snapshot(server.socketUrl("page")));
  assertPositive(grown, 'gpu_seconds_total{phase="shade"}', "gpu_batches_total", "gpu_tiles_total");
  assert.equal((await server.read()).gpu_active, 0);

  const manual = readFileSync(joinPath(root, "docs/reference/metrics.md"), "utf8");
  for (const [, name] of (await server.text()).matchAll(/^# TYPE (?:paintwire_)?(\w+)/gm)) {
    assert.match(manual, new RegExp(`\`${name}[\`{]`));
  }
});

test("the metrics port needs no token, and serves nothing else", async (t) => {
  const server = await serve(t, [page, "--secret", "a".repeat(32)]);
  assert.equal((await fetch(`${server.origin}/metrics`)).status, 401);
  assert.equal((await server.read()).ready, 1);
  for (const path of ["/", "/sessions.json", "/s/page", "/s/page/image.png"]) {
    assert.equal((await fetch(server.metricsOrigin + path)).status, 404, path);
  }
  await assert.rejects(openSocket(`${server.metricsOrigin}/s/page`), /404/);
});

test("gauges follow the clients, and no client adds a series or lowers a counter", async (t) => {
  const server = await serve(t, ["--sessions", 7, "--connections", 9, "--threads", 3]);
  const empty = await server.read();
  assertSamples(empty, { sessions_limit: 7, connections_limit: 9, workers: 3, sessions: 0 });
  assertPositive(empty, "process_resident_memory_bytes", "process_open_fds", "tile_limit_bytes");
  assert.ok(Math.abs(empty.process_start_time_seconds - Date.now() / 1000) < 600);

  await server.publish(page, "a");
  const viewers = [await watch(server.socketUrl("a"), 700, 600)];
  await viewers[0].until(1);
  viewers.push(await join(server.socketUrl("b"), { viewer: true, producer: true }));
  await eventually(async () => (await server.read()).viewers === 2, "the second viewer");
  const busy = await server.read();
  assertSamples(busy, { sessions: 2, producers: 1, connections: 2 });
  assertPositive(busy, "memory_bytes", "tile_bytes", cache("bytes", "strike"));

  for (const viewer of viewers) viewer.close();
  await paintwire(["remove", server.socketUrl("a")]);
  await eventually(async () => (await server.read()).sessions === 0, "the sessions to go");
  const after = await server.read();
  assertSamples(after, {
    viewers: 0,
    producers: 0,
    tile_bytes: 0,
    [cache("bytes", "transfer")]: 0,
  });
  assert.deepEqual(Object.keys(after), Object.keys(empty));
  for (const name of Object.keys(after).filter((key) => /_(total|count|bucket|sum)\b/.test(key))) {
    assert.ok(after[name] >= busy[name], name);
  }
});

test("each stage is timed when it runs, and a second viewer finds the tiles cached", async (t) => {
  const state = temporaryFolder();
  const server = await serve(t, ["--state-dir", state]);
  const published = await server.growth(() => server.publish(page, "a"));
  assertPositive(
    published,
    stage("validate"),
    stage("decode"),
    stage("store"),
    "received_bytes_total",
  );
  assertSamples(published, {
    commits_total: 1,
    scenes_stored_total: 1,
    'storage_seconds_count{operation="store"}': 1,
    [stage("raster")]: 0,
  });

  // The page is 3 by 3 tiles.
  const first = await server.growth(() => snapshot(server.socketUrl("a")));
  assertSamples(first, {
    tiles_rasterized_total: 9,
    [stage("raster")]: 9,
    [stage("encode")]: 9,
    [stage("export")]: 0,
    [cache("misses_total", "tile")]: 9,
    [cache("hits_total", "tile")]: 0,
  });
  assertPositive(
    first,
    'stage_seconds_sum{stage="raster"}',
    'queue_delay_seconds_count{category="foreground"}',
    cache("misses_total", "strike"),
    cache("hits_total", "strike"),
    "mask_sent_bytes_total",
    "frames_sent_total",
    "sent_bytes_total",
    "worker_busy_seconds_total",
    "service_busy_seconds_total",
    "process_cpu_seconds_total",
  );
  const second = await server.growth(() => snapshot(server.socketUrl("a")));
  assertSamples(second, { tiles_rasterized_total: 0, [cache("hits_total", "tile")]: 9 });

  const other = await serve(t, ["--state-dir", state]);
  const exported = await other.growth(async () =>
    (await fetch(`${other.pageUrl("a")}/image.png`)).arrayBuffer(),
  );
  assertPositive(exported, stage("export"));
  assertSamples(exported, { scenes_loaded_total: 1, 'storage_seconds_count{operation="load"}': 1 });
});

test("tiles and their bytes count by mode, and a live commit has a delay", async (t) => {
  const server = await serve(t);
  const producer = await connectProducer(server.socketUrl("live"));
  t.after(producer.close);
  const random = seededRandom(1);
  const specks = Array.from({ length: 300 }, () => [random(250), random(250)]);
  const speckled = (left) =>
    specks.map(([x, y]) => ops.rect([left + x, y, left + x + 3, y + 3], [0, 0, 0]));
  // Two equal tiles, and a plain one.
  const scene = [ops.rect([0, 0, 768, 256], [9, 9, 99]), ...speckled(0), ...speckled(256)];
  const size = { width: 768, height: 256 };
  await producer.commit(size, { ops: scene });

  let viewer;
  let tiles;
  const joined = await server.growth(async () => {
    viewer = await watch(server.socketUrl("live"), 768, 256);
    tiles = await viewer.until(1);
  });
  assertSamples(joined, {
    'tiles_sent_total{mode="palette"}': 1,
    'tiles_sent_total{mode="reference"}': 1,
    'tiles_sent_total{mode="solid"}': 1,
    'tile_sent_bytes_total{mode="palette"}': tiles[0].data.length,
    frame_delay_seconds_count: 0,
  });
  const edited = await server.growth(async () => {
    await producer.commit(size, { ops: [...scene, ops.rect([9, 9, 12, 12], [255, 0, 0])] });
    tiles = await viewer.until(2);
  });
  assertSamples(edited, {
    'tiles_sent_total{mode="delta"}': 1,
    'tile_sent_bytes_total{mode="delta"}': tiles[0].data.length,
    frame_delay_seconds_count: 1,
    'frame_delay_seconds_bucket{le="+Inf"}': 1,
    [stage("damage")]: 1,
  });
  viewer.close();
});

test("caches count what is used again, and what is dropped", async (t) => {
  const tiny = ["--paint-cache", "16K", "--geometry-cache", "256K"];
  const server = await serve(t, [...tiny, "--session-tile-memory", "1M"]);
  const url = server.socketUrl("cached");
  const session = await connect(url, { reconnectFor: 0 });
  const context = session.createCanvas(768, 768).getContext("2d");
  const random = seededRandom(2);
  const scribble = () =>
    new Path2D(
      `M0 0${Array.from({ length: 200 }, () => `Q${random(768)} ${random(768)} ${random(768)} ${random(768)}`).join("")}`,
    );
  const draw = async (path, image) => {
    context.reset();
    context.drawImage(image, 0, 0, 768, 768);
    context.fill(path);
    await session.commit();
  };
  const [path, image] = [scribble(), await noise(0, 64)];
  for (const [hits, misses] of [
    [0, 1],
    [1, 0],
  ]) {
    const grown = await server.growth(() => draw(path, image));
    for (const name of ["paint", "transfer"]) {
      assertSamples(grown, {
        [cache("hits_total", name)]: hits,
        [cache("misses_total", name)]: misses,
      });
    }
  }
  assertPositive(await server.read(), cache("bytes", "transfer"));

  const churned = await server.growth(async () => {
    for (let seed = 1; seed < 9; seed++) {
      await draw(scribble(), await noise(seed, 64));
      await snapshot(url, ["--scale", 1 + seed / 8]);
    }
  });
  const evictions = ["paint", "geometry", "tile"].map((name) => cache("evictions_total", name));
  assertPositive(
    churned,
    ...evictions,
    cache("hits_total", "geometry"),
    cache("misses_total", "geometry"),
  );
  await session.close();
});

test("refusals count by reason, and responses by class", async (t) => {
  const server = await serve(t, [page]);
  const grown = await server.growth(async () => {
    const socket = await openSocket(server.socketUrl("page"));
    socket.send("text");
    await assertRefused(socket, Code.MALFORMED, /text/);
    for (const path of ["/", "/s/none/image.png", "/readyz"])
      await (await fetch(server.origin + path)).text();
    await assert.rejects(openSocket(server.socketUrl("page"), { origin: "http://other.example" }));
  });
  assertSamples(grown, {
    'refusals_total{reason="malformed"}': 1,
    'refusals_total{reason="not_found"}': 1,
    'refusals_total{reason="forbidden"}': 1,
    'refusals_total{reason="limit"}': 0,
    'http_responses_total{code="2xx"}': 1,
    'http_responses_total{code="4xx"}': 2,
  });
});

test("it is not ready while it drains", async (t) => {
  const server = await serve(t, ["--drain-delay", "1h"]);
  server.stop();
  await server.logged(/Draining/);
  assert.equal((await server.read()).ready, 0);
});
