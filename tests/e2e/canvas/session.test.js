// A producer's session against a real server: layers, history, caches, reconnects and mailboxes.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import {
  Animation,
  connect,
  createImageBitmap,
  ErrorCode,
  ImageData,
  loadImage,
  Path2D,
} from "paintwire";
import { startRelay } from "../support/network/relay.js";
import { render, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";
import { compare, readPng } from "../support/pictures.js";
import { seededRandom } from "../support/random.js";
import { pixelAt, sharedServer } from "./support/helpers.js";
import { pixelsOf } from "./support/libraries.js";

const [RED, GREEN, BLUE, CLEAR] = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
  [0, 0, 255, 255],
  [0, 0, 0, 0],
];

function fill(context, color, ...rect) {
  context.fillStyle = color;
  context.fillRect(...rect);
  return context.canvas;
}

function noise(seed, side) {
  const random = seededRandom(seed);
  const pixels = new ImageData(side, side);
  pixels.data.set(pixels.data.map((_, at) => (at % 4 === 3 ? 255 : random(256))));
  return pixels;
}

/** Something of everything that is cached or nested. */
async function drawMixture(session, context, seed) {
  const random = seededRandom(seed);
  const scratch = session.createOffscreenCanvas(40, 40).getContext("2d");
  scratch.drawImage(await createImageBitmap(noise(seed, 32)), 4, 4);
  context.drawImage(scratch.canvas, random(160), random(160));
  context.font = `${10 + (seed % 9)}px serif`;
  context.fillText(`Frame ${seed}`, random(150), random(200));
  context.stroke(
    new Path2D(
      `M0 0${Array.from({ length: 40 }, () => `L${random(200)} ${random(200)}`).join("")}`,
    ),
  );
}

/** How many pixels of a row through a circle's edge are neither inside nor outside, at 16 times. */
async function edgeWidth(url) {
  const { data } = await snapshot(url, ["--scale", 16, "--rect", "0,20,20,1"]);
  return data.subarray(0, 4 * 320).filter((byte, at) => at % 4 === 3 && byte > 0 && byte < 255)
    .length;
}

function circleOn(context) {
  context.beginPath();
  context.arc(20, 20, 10.3, 0, 7);
  context.fill();
  return context.canvas;
}

describe("a session", () => {
  const shared = sharedServer();

  test("places, orders, clips, fades and removes its layers", async (t) => {
    const session = await shared.open(t);
    const square = (color, placement) =>
      fill(session.createCanvas(10, 10, placement).getContext("2d"), color, 0, 0, 10, 10);
    const front = square("red", { x: 5, zIndex: 1, clip: { x: 0, y: 0, width: 10, height: 5 } });
    square("blue", { scale: 2 });
    square("black", { x: 20, opacity: 0.2 });
    Object.assign(session, { background: "lime", size: { width: 40, height: 20 } });
    await session.commit();
    const picture = await snapshot(session.url);
    assert.deepEqual(
      [
        [7, 2],
        [7, 7],
        [19, 19],
        [25, 5],
        [39, 0],
      ].map((at) => pixelAt(picture, ...at)),
      [RED, BLUE, BLUE, [0, 204, 0, 255], GREEN],
    );
    front.remove();
    await session.commit();
    assert.deepEqual(pixelAt(await snapshot(session.url), 7, 2), BLUE);
  });

  test("refuses bad values itself, and goes on", async (t) => {
    const session = await shared.open(t);
    const canvas = session.createCanvas(20, 20, { opacity: 2 });
    const context = canvas.getContext("2d");
    await assert.rejects(session.commit(), /opacity is from 0 to 1, not 2/);
    const point = [1, 2];
    for (const [instances, pattern] of [
      [{ positions: point, sizes: [] }, /a list of 1 numbers/],
      [{ positions: [point, point] }, /one flat list/],
      [{ positions: point, colors: [255, 0, 0, 255] }, /a Uint8Array of 4 bytes/],
    ]) {
      assert.throws(() => context.fillInstances(new Path2D(), instances), pattern);
    }
    await assert.rejects(connect("127.0.0.1:7878/s/map"), /looks like ws:/);
    await assert.rejects(connect("ws://127.0.0.1:7878/s/my plot"), /NAME is up to 128 ASCII/);
    assert.throws(
      () => context.annotate(0, 0, 1, 1, { tooltip: "x".repeat(8193) }),
      /at most 8192 bytes/,
    );
    const file = fill(context, "red", 0, 0, 5, 5).toBuffer();
    await assert.rejects(loadImage(file.subarray(0, 50)), /cut short/);
    await assert.rejects(loadImage(Buffer.from("hello")), /not a PNG, JPEG/);
    canvas.layer.opacity = 1;
    // Finite as doubles, but not as floats.
    Object.assign(context, {
      lineWidth: 1e300,
      shadowColor: "red",
      shadowOffsetX: 1e300,
    }).setLineDash([1e300, 1e-300]);
    context.strokeRect(1e300, 0, 1e308, 1e308);
    context.reset();
    fill(context, "lime", 1, -1e300, 1e300, 2e300);
    await session.commit();
    assert.deepEqual(pixelAt(await snapshot(session.url), 10, 10), GREEN);
  });

  test("keeps a scratch canvas as it was when drawn, and sharp under zoom", async (t) => {
    const session = await shared.open(t);
    const scratch = session.createOffscreenCanvas(40, 40).getContext("2d");
    session.createCanvas(40, 40).getContext("2d").drawImage(circleOn(scratch), 0, 0);
    fill(scratch, "red", 0, 0, 40, 40);
    await session.commit();
    assert.deepEqual(pixelAt(await snapshot(session.url), 1, 1), CLEAR);
    assert.ok((await edgeWidth(session.url)) <= 2);
  });

  test("draws instances as it would draw them one by one", async (t) => {
    const session = await shared.open(t);
    const [many, single] = [0, 1].map(() =>
      Object.assign(session.createOffscreenCanvas(300, 300).getContext("2d"), { globalAlpha: 0.6 }),
    );
    const random = seededRandom(3);
    const positions = Float32Array.from({ length: 400 }, () => random(300));
    const sizes = Float32Array.from({ length: 200 }, () => 0.5 + random(2));
    const colors = Uint8Array.from({ length: 800 }, () => random(256));
    const shape = new Path2D("M-5 4 0-6 5 4z");
    many.fillInstances(shape, { positions, sizes, colors });
    sizes.forEach((size, at) => {
      single.setTransform(size, 0, 0, size, positions[2 * at], positions[2 * at + 1]);
      single.fillStyle = `#${Buffer.from(colors.subarray(4 * at, 4 * at + 4)).toString("hex")}`;
      single.fill(shape);
    });
    assert.ok(compare(pixelsOf(many.canvas), pixelsOf(single.canvas)).largest <= 3);
  });

  test("draws a path that is too long for an op's header", async (t) => {
    const context = (await shared.open(t)).createOffscreenCanvas(20, 20).getContext("2d");
    context.rect(0, 0, 10, 10);
    context.moveTo(1000, 0);
    for (let at = 0; at < 2_000_000; at++) context.lineTo(1000 + at / 64, at & 1);
    context.fill();
    assert.deepEqual(
      [5, 15].map((x) => pixelAt(pixelsOf(context.canvas), x, 5)[3]),
      [255, 0],
    );
  });

  test("plays the frame of an animation that it is asked for", async (t) => {
    const session = await shared.open(t);
    const source = session.createOffscreenCanvas(10, 10);
    const animation = new Animation(source);
    for (const color of ["red", "lime", "blue"]) {
      fill(source.getContext("2d"), color, 0, 0, 10, 10);
      animation.addFrame();
    }
    const context = session.createOffscreenCanvas(30, 10).getContext("2d");
    for (const at of [0, 1, 2]) context.drawAnimation(animation, at / 2, 10 * at, 0);
    assert.deepEqual(
      [5, 15, 25].map((x) => pixelAt(pixelsOf(context.canvas), x, 5)),
      [RED, GREEN, BLUE],
    );
  });

  test("writes its pixels as PNG and JPEG files", async (t) => {
    const session = await shared.open(t);
    const canvas = fill(
      session.createOffscreenCanvas(32, 16).getContext("2d"),
      "#ff000080",
      0,
      0,
      16,
      16,
    );
    assert.deepEqual(pixelAt(readPng(canvas.toBuffer()), 3, 3), [255, 0, 0, 128]);
    assert.equal(await canvas.toDataURLAsync(), canvas.toDataURL());
    const copy = session.createOffscreenCanvas(32, 16);
    copy.getContext("2d").drawImage(await loadImage(canvas.toDataURL("image/jpeg", 1)), 0, 0);
    assert.ok(
      pixelAt(pixelsOf(copy), 3, 3).every((byte, at) => Math.abs(byte - [128, 0, 0, 255][at]) <= 2),
    );
  });

  test("shows every one of 3,000 frames that were never cleared, still sharp", async (t) => {
    const session = await shared.open(t);
    const context = session.createCanvas(100, 70).getContext("2d");
    circleOn(context);
    for (let frame = 0; frame < 3000; frame++) {
      fill(context, "blue", frame % 100, 40 + Math.floor(frame / 100), 1, 1);
      const commit = session.commit();
      if (frame % 50 === 49) await commit;
    }
    const { data } = await snapshot(session.url, ["--rect", "0,40,100,30"]);
    assert.deepEqual(data, Buffer.alloc(4 * 3000, Buffer.from(BLUE)));
    assert.ok((await edgeWidth(session.url)) <= 2);
  });

  test("follows canvases that are copied into each other past the nesting limit", async (t) => {
    const session = await shared.open(t);
    let [from, to] = [0, 1].map(() => session.createOffscreenCanvas(1600, 2).getContext("2d"));
    fill(from, "red", 0, 0, 1, 2);
    for (let frame = 0; frame < 1500; frame++) {
      to.reset();
      to.drawImage(from.canvas, 1, 0);
      fill(to, "blue", 0, 0, 1, 1);
      [from, to] = [to, from];
    }
    const picture = pixelsOf(from.canvas);
    assert.deepEqual(
      [
        [1500, 1],
        [1499, 1],
        [1499, 0],
        [700, 0],
      ].map((at) => pixelAt(picture, ...at)),
      [RED, CLEAR, BLUE, BLUE],
    );
  });

  test("follows a canvas that is drawn onto itself, which doubles its work each time", async (t) => {
    const session = await shared.open(t);
    const context = session.createCanvas(300, 2).getContext("2d");
    fill(context, "red", 0, 0, 1, 1);
    for (let frame = 0; frame < 200; frame++) context.drawImage(context.canvas, 1, 0);
    await session.commit();
    const picture = await snapshot(session.url);
    assert.deepEqual(
      [0, 200, 201].map((x) => pixelAt(picture, x, 0)),
      [RED, RED, CLEAR],
    );
  });

  test("draws exactly the frame of another session that it waits for", async (t) => {
    const source = await connect(shared.server.socketUrl("family.source"));
    const reader = await connect(shared.server.socketUrl("family.reader"));
    t.after(() => Promise.all([source.close(), reader.close()]));
    const image = reader.importMailbox(await source.exportMailbox(), {
      width: 8,
      height: 8,
      syncPoint: 2,
    });
    reader.createCanvas(8, 8).getContext("2d").drawImage(image, 0, 0);
    const shown = reader.commit();
    const context = source.createCanvas(8, 8).getContext("2d");
    for (const [at, color] of ["red", "lime", "blue"].entries()) {
      fill(context, color, 0, 0, 8, 8);
      await source.commit({ syncPoint: at + 1 });
    }
    await shown;
    assert.deepEqual(
      pixelAt(await snapshot(shared.server.socketUrl("family.reader")), 4, 4),
      GREEN,
    );
  });

  test("fails, and says why, when a newer producer takes over", async (t) => {
    const session = await shared.open(t);
    const changed = once(session, "statechange");
    await (await connect(session.url)).close();
    await changed;
    await assert.rejects(session.commit(), { code: ErrorCode.Replaced });
    const context = circleOn(session.createCanvas().getContext("2d")).getContext("2d");
    assert.throws(() => context.getImageData(0, 0, 1, 1), { code: ErrorCode.Replaced });
  });

  test("sends only the newest scene while the link is full", async (t) => {
    const relay = await startRelay(shared.server.port);
    t.after(() => relay.close());
    const session = await connect(`${relay.origin}/s/congested`);
    const context = session.createCanvas(1024, 1024).getContext("2d");
    const pixels = new ImageData(1024, 1024);
    const commits = [];
    // The relay is on this thread, so nothing gets through until the loop ends.
    for (let frame = 1; frame <= 30; frame++) {
      pixels.data.set([frame, 0, 0, 255]);
      context.putImageData(pixels, 0, 0);
      commits.push(session.commit());
    }
    await Promise.all(commits);
    await session.close();
    assert.ok(session.stats.bytesSent < 7 * pixels.data.length);
    assert.deepEqual(
      pixelAt(await snapshot(shared.server.socketUrl("congested")), 0, 0),
      [30, 0, 0, 255],
    );
  });

  test("records a file that renders as the live scene, and is not there until it is whole", async (t) => {
    const file = join(temporaryFolder(), "scene.pwr");
    writeFileSync(file, "old");
    const sessions = [await shared.open(t), await connect({ record: file })];
    for (const session of sessions) {
      await drawMixture(session, session.createCanvas(200, 200).getContext("2d"), 1);
      await session.commit();
    }
    assert.throws(() => pixelsOf(sessions[1].canvases[0]), /needs a server/);
    assert.equal(readFileSync(file, "utf8"), "old");
    await sessions[1].close();
    assert.equal(compare(await render(file), await snapshot(sessions[0].url)).largest, 0);
    assert.ok(!existsSync(`${file}.${process.pid}.partial`));
  });
});

describe("a session with small budgets", () => {
  const roomy = sharedServer();
  const tight = sharedServer([
    "--session-memory",
    "16M",
    "--paint-cache",
    "2K",
    "--transfer-cache",
    "20K",
    "--strike-cache",
    "64K",
    "--geometry-cache",
    "64K",
  ]);

  test("draws the same while its caches purge", async (t) => {
    const pictures = [];
    for (const session of [await roomy.open(t), await tight.open(t)]) {
      const context = session.createCanvas(200, 200).getContext("2d");
      const photos = await Promise.all(
        [1, 2, 3, 4, 5].map((seed) => createImageBitmap(noise(seed, 64))),
      );
      for (let frame = 0; frame < 200; frame++) {
        context.clearRect(0, 0, 200, 200);
        context.drawImage(photos[Math.floor(frame / 7) % 5], 0, 0);
        for (let part = 0; part < 8; part++)
          await drawMixture(session, context, (frame + part) % 23);
        const commit = session.commit();
        if (frame % 10 === 9) await commit;
      }
      pictures.push(await snapshot(session.url));
    }
    assert.equal(compare(...pictures).largest, 0);
    assert.match(
      await (await fetch(`${tight.server.origin}/metrics`)).text(),
      /cache_evictions_total\{cache="transfer"\} [1-9]/,
    );
  });

  test("keeps a history of images within the budget, and loses none of it", async (t) => {
    const session = await tight.open(t);
    const context = session.createCanvas(200, 200).getContext("2d");
    const patches = Array.from({ length: 16 }, (_, seed) => noise(seed, 50));
    // 80 MB of images in all. The first row is put only once.
    for (let frame = 0; frame < 3500; frame++) {
      const place = frame < 16 ? frame : 4 + (frame % 12);
      context.putImageData(patches[place], 50 * (place % 4), 50 * (place >> 2));
      if (frame % 20 === 19) await session.commit();
      assert.ok(session.stats.bytesHeld < 14 * 2 ** 20);
    }
    for (const place of [0, 3, 15]) {
      assert.deepEqual(
        context.getImageData(50 * (place % 4), 50 * (place >> 2), 50, 50).data,
        patches[place].data,
      );
    }
  });
});

test("a session replays its scene, baked parts too, to a server that has restarted", async (t) => {
  let server = await startServer();
  t.after(() => server.stop());
  const url = server.socketUrl("lasting");
  const session = await connect(url);
  const context = session.createCanvas(200, 200).getContext("2d");
  context.canvas.allowRasterization = true;
  await drawMixture(session, context, 1);
  for (let copy = 0; copy < 12; copy++) context.drawImage(context.canvas, 1, 0);
  await drawMixture(session, context, 2);
  await session.commit();
  const before = await snapshot(url);

  await server.stop("SIGKILL");
  const reading = context.getImageDataAsync(0, 0, 200, 200);
  server = await startServer([], { port: server.port });
  assert.ok(compare(await reading, before).largest <= 1);
  assert.equal(compare(await snapshot(url), before).largest, 0);
  fill(context, "lime", 0, 0, 5, 5);
  await session.commit();
  await session.close();
  assert.deepEqual(pixelAt(await snapshot(url), 2, 2), GREEN);
});

test("a server that is gone gives an error that names it", async () => {
  const server = await startServer();
  const url = server.socketUrl("gone");
  const session = await connect(url, { reconnectFor: 100 });
  await server.stop("SIGKILL");
  await assert.rejects(session.commit(), { message: `lost the connection to ${url}` });
  await assert.rejects(connect(url), {
    message: `cannot connect to ${url}: connect ECONNREFUSED 127.0.0.1:${server.port}`,
  });
});
