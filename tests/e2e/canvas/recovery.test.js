// What a canvas session survives: damaged images, and a restart under sessions that share a mailbox.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connect, ErrorCode, ImageData, loadImage } from "paintwire";
import { scrape } from "../support/metrics.js";
import { startRelay } from "../support/network/relay.js";
import { run, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";
import { seededRandom } from "../support/random.js";
import { eventually } from "../support/viewing.js";
import { pixelAt, sharedServer } from "./support/helpers.js";

const [RED, GREEN, BLUE] = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
  [0, 0, 255, 255],
];

function fill(context, fillStyle, ...rect) {
  Object.assign(context, { fillStyle }).fillRect(...rect);
}

const colorsOf = async (url, ...columns) => {
  const picture = await snapshot(url);
  return columns.map((x) => pixelAt(picture, x, 4));
};

describe("a damaged image", () => {
  const state = temporaryFolder();
  const shared = sharedServer(["--state-dir", state]);

  /** A file of noise, with `bytes` written at a place that may depend on its length. */
  function writeDamaged(session, type, place, bytes) {
    const random = seededRandom(1);
    const pixels = new ImageData(64, 64);
    pixels.data.set(pixels.data.map((_, at) => (at % 4 === 3 ? 255 : random(256))));
    const context = session.createOffscreenCanvas(64, 64).getContext("2d");
    context.putImageData(pixels, 0, 0);
    const file = context.canvas.toBuffer(`image/${type}`);
    file.set(bytes, place(file.length));
    const path = join(temporaryFolder(), `photo.${type}`);
    writeFileSync(path, file);
    return path;
  }

  const cases = {
    "a PNG's pixels": ["png", (length) => length >> 1, [1, 2, 3, 4]],
    "a PNG's header sum": ["png", () => 29, [1, 2, 3, 4]],
    "a JPEG's scan": ["jpeg", (length) => length >> 1, [0xff, 0xd9]],
  };
  for (const [name, damage] of Object.entries(cases)) {
    test(`in ${name} is reported once and left out, and the rest is shown and stored`, async (t) => {
      const session = await shared.open(t);
      const errors = [];
      session.addEventListener("imageerror", (event) => {
        event.preventDefault();
        errors.push(event.error);
      });
      const image = await loadImage(writeDamaged(session, ...damage));
      const context = session.createCanvas(100, 64).getContext("2d");
      fill(context, "red", 0, 0, 100, 64);
      context.drawImage(image, 0, 0);
      await session.commit();
      assert.equal(errors[0].code, ErrorCode.Malformed);
      assert.match(errors[0].message, /photo\.\w+, so it is not drawn: (PNG|JPEG) image: \w/);

      context.drawImage(image, 10, 0);
      fill(context, "lime", 80, 0, 20, 64);
      await session.commit();
      await session.close();
      assert.equal(errors.length, 1);
      const other = await startServer(["--state-dir", state]);
      t.after(() => other.stop());
      for (const url of [session.url, other.socketUrl(session.url.split("/").at(-1))]) {
        assert.deepEqual(await colorsOf(url, 20, 90), [RED, GREEN]);
      }
    });
  }

  test("leaves the drawing under it, although as a JPEG it would cover the canvas", async (t) => {
    const session = await shared.open(t);
    session.addEventListener("imageerror", (event) => event.preventDefault());
    const image = await loadImage(writeDamaged(session, ...cases["a JPEG's scan"]));
    const context = session.createCanvas(64, 64).getContext("2d");
    fill(context, "red", 0, 0, 64, 64);
    context.drawImage(image, 0, 0);
    await session.commit();
    assert.deepEqual(await colorsOf(session.url, 20), [RED]);
  });

  test("is a warning if nobody handles it, and an error in a recording", async (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    const file = join(temporaryFolder(), "scene.pwr");
    const sessions = [await shared.open(t), await connect({ record: file })];
    const image = await loadImage(writeDamaged(sessions[0], ...cases["a PNG's pixels"]));
    for (const session of sessions) {
      session.createCanvas(64, 64).getContext("2d").drawImage(image, 0, 0);
      await session.commit();
      await session.close();
    }
    assert.equal(warn.mock.callCount(), 1);
    const { code, stderr } = await run(["render", file, "-o", `${file}.png`]);
    assert.equal(code, 1);
    assert.match(stderr, /PNG image/);
  });
});

describe("sessions that share a mailbox", () => {
  /** The exporter is behind a relay. Each frame is one colour, and an import is 8 by 8. */
  async function openPair(t) {
    let server = await startServer();
    const relay = await startRelay(server.port);
    const url = server.socketUrl("app.page");
    const [source, reader] = [await connect(`${relay.origin}/s/app.chart`), await connect(url)];
    t.after(async () => {
      await Promise.allSettled([source.close(), reader.close()]);
      relay.close();
      await server.stop();
    });
    const mailbox = await source.exportMailbox();
    const chart = source.createCanvas(8, 8).getContext("2d");
    const page = reader.createCanvas(24, 8).getContext("2d");
    return {
      source,
      reader,
      relay,
      url,
      mailbox,
      page,
      origin: server.origin,
      export(color, syncPoint) {
        fill(chart, color, 0, 0, 8, 8);
        return source.commit({ syncPoint });
      },
      draw(syncPoint, x) {
        page.drawImage(reader.importMailbox(mailbox, { width: 8, height: 8, syncPoint }), x, 0);
      },
      async restart() {
        await server.stop("SIGKILL");
        server = await startServer([], { port: server.port });
      },
    };
  }

  test("replay an import exactly, although its exporter has moved on and left", async (t) => {
    const pair = await openPair(t);
    await pair.export("red", 1);
    pair.draw(1, 0);
    await pair.reader.commit();
    await pair.export("blue", 2);
    await pair.source.close();
    await pair.restart();
    await pair.reader.commit();
    assert.deepEqual(await colorsOf(pair.url, 4), [RED]);
  });

  test("replay several imports exactly, once those have stayed in the scene", async (t) => {
    const pair = await openPair(t);
    for (const [at, color] of ["red", "lime", "blue"].entries()) {
      await pair.export(color, at + 1);
      pair.draw(at + 1, 8 * at);
    }
    await pair.reader.commit();
    await pair.source.close();
    const locks = async () => (await scrape(pair.origin))['cache_hits_total{cache="transfer"}'];
    await eventually(async () => (await locks()) === 2, "the later two to be read");
    await pair.reader.commit();
    await pair.restart();
    await pair.reader.commit();
    assert.deepEqual(await colorsOf(pair.url, 4, 12, 20), [RED, GREEN, BLUE]);
  });

  test("go on under the same name, although the importer is back first", async (t) => {
    const pair = await openPair(t);
    await pair.export("red", 1);
    await pair.export("lime", 2);
    await pair.export("black");
    pair.relay.cut();
    await pair.restart();
    await pair.reader.commit();

    // The server has lost both frames, and the exporter's newest has no sync point.
    pair.draw(1, 0);
    pair.draw(2, 8);
    const shown = pair.reader.commit();
    await eventually(async () => (await scrape(pair.origin)).producers === 1, "the importer");
    pair.relay.down = false;
    await shown;
    assert.deepEqual(await colorsOf(pair.url.replace("page", "chart"), 4), [[0, 0, 0, 255]]);
    pair.draw(3, 16);
    await Promise.all([pair.reader.commit(), pair.export("blue", 3)]);
    assert.deepEqual(await colorsOf(pair.url, 4, 12, 20), [RED, GREEN, BLUE]);
    assert.equal(await pair.source.exportMailbox(), pair.mailbox);
  });

  test("never show another frame in place of one that is gone", async (t) => {
    const pair = await openPair(t);
    for (let frame = 1; frame <= 9; frame++) await pair.export(frame > 2 ? "blue" : "red", frame);
    const errors = [];
    pair.reader.addEventListener("imageerror", (event) => {
      event.preventDefault();
      errors.push(event.error.message);
    });
    await pair.restart();
    await pair.reader.commit();
    pair.draw(2, 8);
    pair.draw(1, 0);
    await pair.reader.commit();
    assert.deepEqual(await colorsOf(pair.url, 4, 12), [[0, 0, 0, 0], RED]);
    assert.match(errors.join(), /^cannot make an imported image again.*has sync point 1$/);
  });

  test("do not read the frames of a live import back", async (t) => {
    const pair = await openPair(t);
    t.mock.method(performance, "now", () => 0);
    await pair.export("red", 1);
    const sent = [];
    for (let frame = 0; frame < 3; frame++) {
      const before = (await scrape(pair.origin)).sent_bytes_total;
      pair.page.reset();
      pair.draw(1, 0);
      await pair.reader.commit();
      sent.push((await scrape(pair.origin)).sent_bytes_total - before);
    }
    assert.deepEqual(
      sent.map((bytes) => bytes > 4 * 8 * 8),
      [true, false, false],
    );
  });
});
