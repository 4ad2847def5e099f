// Densities and series, from the canvas to pictures.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { connect, PointCloud, Series } from "paintwire";
import { scrape } from "../support/metrics.js";
import { render, root, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";
import { compare, crop, readPng } from "../support/pictures.js";
import { seededRandom } from "../support/random.js";
import { pixelAt } from "../support/viewing.js";

const SIDE = 300;
const GREYS = { colors: "gray", domain: [0, 255], pointSize: 0 };
const server = await startServer();
after(() => server.stop());

async function open(t, name, target = server.socketUrl(name)) {
  const session = await connect(target, { reconnectFor: 0 });
  t.after(() => session.close().catch(() => {}));
  const ctx = session.createCanvas(SIDE, SIDE).getContext("2d");
  const look = async (query = "") => {
    await session.commit();
    const response = await fetch(`${server.origin}/s/${name}/image.png?${query}`);
    return readPng(Buffer.from(await response.arrayBuffer()));
  };
  return { session, ctx, look };
}

function randomPoints(count, seed = 1) {
  const random = seededRandom(seed);
  return Float32Array.from({ length: 2 * count }, () => random(SIDE) * random());
}

function drawEverything(ctx) {
  const positions = randomPoints(5000);
  const values = Array.from({ length: 5000 }, (_, at) => 1 + (at % 4));
  ctx.fillDensity({ positions }).drawLegend(ctx, 180, 200, 100, { title: "Points" });
  ctx.translate(40, 0);
  ctx.fillDensity({ positions, values, scale: "log", colors: "turbo" });
  ctx.translate(-40, 40);
  ctx.fillDensity({ positions, categories: values }).drawLegend(ctx, 240, 0, 50);
  const x = Float64Array.from({ length: 9000 }, (_, at) => at / 30);
  ctx.strokeSeries({
    x,
    y: x.map((at) => (at % 50 < 5 ? Number.NaN : 150 + 80 * Math.sin(at / 9))),
  });
}

test("a cloud that grows by many appends is the histogram of all its points", async (t) => {
  const { ctx, look } = await open(t, "growing");
  const points = new PointCloud();
  const counts = new Uint32Array(SIDE * SIDE);
  for (let batch = 0; batch < 150; batch++) {
    const positions = randomPoints(1 + ((batch * 37) % 400), batch);
    for (let at = 0; at < positions.length; at += 2)
      counts[Math.floor(positions[at + 1]) * SIDE + Math.floor(positions[at])]++;
    points.append({ positions: [...positions, Number.NaN, 5, 5, Infinity, null, null] });
  }
  ctx.fillDensity({ points, ...GREYS });
  const { data } = await look();
  assert.ok(counts.every((count, at) => data[4 * at] === Math.min(count, 255)));
});

test("points and samples far from zero keep their places", async (t) => {
  const { ctx, look } = await open(t, "far");
  const now = Date.UTC(2027, 0, 1);
  ctx.translate(-now, 0);
  ctx.fillDensity({ positions: [now + 10.5, 20, now + 11.5, 20, now + 11.6, 20], ...GREYS });
  ctx.strokeSeries({
    x: [now - 365 * 864e5, now + 99.5, now + 100.5, now + 101.5],
    y: [200, 200, 100, 200],
  });
  const picture = await look();
  assert.deepEqual(
    [9, 10, 11, 12].map((x) => pixelAt(picture, x, 20)[0]),
    [0, 1, 2, 0],
  );
  const alphas = [99, 100, 101].map((x) => picture.data[4 * (101 * SIDE + x) + 3]);
  assert.deepEqual(
    alphas.map((alpha) => alpha > 128),
    [false, true, false],
  );
});

test("appending sends what is new, and shows what drawing it all at once does", async (t) => {
  const [grown, whole] = [await open(t, "grown"), await open(t, "whole")];
  const random = seededRandom(2);
  const x = Float64Array.from({ length: 104_000 }, (_, at) => at / 350);
  const y = x.map((at) => (random() < 1e-4 ? Number.NaN : 150 + 90 * Math.sin(at) + random(9)));
  const series = new Series({ x: x.subarray(0, 100_000), y: y.subarray(0, 100_000) });
  const redraw = () => {
    grown.ctx.reset();
    grown.ctx.strokeSeries(series);
    return grown.session.commit();
  };
  await redraw();
  await snapshot(server.socketUrl("grown"));
  const before = (await scrape(server.origin)).received_bytes_total;
  for (let at = series.length; at < x.length; at += 100) {
    series.append({ x: x.subarray(at, at + 100), y: y.subarray(at, at + 100) });
    await redraw();
  }
  assert.ok((await scrape(server.origin)).received_bytes_total - before < 3 * 16 * 4000);
  whole.ctx.strokeSeries({ x, y });
  assert.equal(compare(await snapshot(server.socketUrl("grown")), await whole.look()).largest, 0);
});

test("a recording, a stored scene and both back ends give the same picture", async (t) => {
  const record = join(temporaryFolder(), "plots.pwr");
  const { session, ctx } = await open(t, "", { record });
  drawEverything(ctx);
  await session.commit();
  await session.close();
  const view = ["--scale", "5", "--pixel-ratio", "2", "--rect", "100,100,200,150"];
  const expected = await render(record, [...view, "--backend", "cpu"]);
  assert.ok(new Set(new Uint32Array(Uint8Array.from(expected.data).buffer)).size > 100);
  assert.ok(compare(await render(record, [...view, "--backend", "vulkan"]), expected).largest <= 2);

  const env = { XDG_STATE_HOME: temporaryFolder() };
  const first = await startServer([], { env });
  await first.publish(record, "kept").finally(() => first.stop());
  const second = await startServer([], { env });
  t.after(() => second.stop());
  assert.equal(compare(await snapshot(second.socketUrl("kept"), view), expected).largest, 0);
});

test("a legend has the colours and the ends of its scale", async (t) => {
  const { ctx, look } = await open(t, "legend");
  const scale = ctx.fillDensity({
    positions: [5, 5, 25, 5],
    values: [-3, 1200],
    colors: ["red", "blue"],
  });
  scale.drawLegend(ctx, 0, 100, SIDE);
  const picture = await look();
  // The bar's outer pixels have their centres half a pixel from its ends.
  for (const [point, bar] of [
    [5, 0],
    [25, SIDE - 1],
  ])
    assert.ok(compare(crop(picture, point, 5, 1, 1), crop(picture, bar, 106, 1, 1)).largest <= 1);
  for (const label of ["-3", "1,200"]) {
    const response = await fetch(`${server.origin}/s/legend/search.json?q=${label}`);
    assert.equal((await response.json()).matches.length, 1);
  }
});

test("a wrong argument is named, and adds nothing", async (t) => {
  const { ctx, look } = await open(t, "wrong");
  const positions = [1, 2, 3, 4];
  const series = new Series({ x: [5], y: [5] });
  const cases = [
    [() => ctx.fillDensity({}), /`positions` needs a flat list/],
    [
      () =>
        ctx.fillDensity({
          positions: [
            [1, 2],
            [3, 4],
          ],
        }),
      /`positions` needs a flat list/,
    ],
    [() => ctx.fillDensity({ positions: [1, 2, 3] }), /`positions` needs an x and a y/],
    [() => ctx.fillDensity({ points: positions }), /`points` needs a PointCloud/],
    [() => ctx.fillDensity({ positions, values: [1] }), /`values` needs 2 numbers, but has 1/],
    [() => ctx.fillDensity({ positions, values: [0, 1], scale: "log" }), /`values` above zero/],
    [() => ctx.fillDensity({ positions, categories: [0, 1.5] }), /categories\[1\] is 1.5/],
    [() => ctx.fillDensity({ positions, categories: [0, 1], colors: ["red"] }), /`colors` has 1/],
    [() => ctx.fillDensity({ positions, colors: "jet" }), /`colors` needs .* viridis/],
    [() => ctx.fillDensity({ positions, colors: ["reed"] }), /`colors` has "reed"/],
    [() => ctx.fillDensity({ positions, domain: [1, 1] }), /`domain` needs two finite/],
    [() => ctx.fillDensity({ positions, scale: "sqrt" }), /`scale` needs one of/],
    [() => ctx.fillDensity({ positions, pointSize: 17 }), /`pointSize`/],
    [() => new PointCloud({ positions }).append({ positions, values: [1, 2] }), /`values` must/],
    [() => ctx.strokeSeries({ x: [1, 2], y: [1] }), /`y` needs 2 numbers/],
    [() => ctx.strokeSeries({ x: [1, 3, 2], y: [1, 1, 1] }), /x\[2\] is 2, after 3/],
    [() => series.append({ x: [4], y: [1] }), /x\[0\] is 4, after 5/],
  ];
  for (const [call, message] of cases) assert.throws(call, message);
  assert.equal(series.length, 1);
  ctx.fillDensity({ positions: [] });
  ctx.strokeSeries({ x: [], y: [] });
  assert.ok((await look()).data.every((byte) => byte === 0));
});

test("C and TypeScript have the same colour maps", () => {
  const words = (file) =>
    /(?:maps\[\]|MAPS) = \{(.*?)\n\};/s
      .exec(readFileSync(join(root, file), "utf8"))[1]
      .match(/\w+/g);
  assert.deepEqual(
    words("codec/paint/data/color_maps.c"),
    words("web-client/src/data/color-maps.ts"),
  );
});

test("a dashed series has caps, and keeps a spike that falls between dashes", async (t) => {
  const { ctx, look } = await open(t, "dashed");
  ctx.lineWidth = 4;
  ctx.setLineDash([10, 10]);
  ctx.strokeSeries({ x: [0, 54.9, 55, 55.1, 300], y: [100, 100, 20, 100, 100] });
  ctx.lineCap = "round";
  ctx.setLineDash([0, 10]);
  ctx.strokeSeries({ x: [0, 300], y: [200, 200] });
  const picture = await look();
  const alphas = (y, columns) => columns.map((x) => picture.data[4 * (y * SIDE + x) + 3]);
  assert.deepEqual(alphas(100, [20, 29, 30, 39]), [255, 255, 0, 0]);
  assert.deepEqual(alphas(21, [55]), [255]);
  assert.deepEqual(alphas(200, [17, 18, 21, 22]), [0, 255, 255, 0]);
});
