// What a canvas keeps of all that was drawn on it. PAINTWIRE_SEEDS=N tries more random programs.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ImageData, Path2D } from "paintwire";
import { snapshot } from "../support/paintwire.js";
import { compare } from "../support/pictures.js";
import { seededRandom } from "../support/random.js";
import { pixelAt, sharedServer } from "./support/helpers.js";
import { drawSomething, makeProps, randomColor } from "./support/random-draws.js";
import { opBytes, recordingSession } from "./support/recordings.js";

const SEEDS = Number(process.env.PAINTWIRE_SEEDS ?? 6);

const DRAW_RECORD = 14;

/** The bytes of ops in the last commit's layer, with those of the records that it nests. */
function sceneBytes(actions) {
  const sizes = new Map();
  let records = [];
  for (const { case: kind, value } of actions) {
    if (kind === "record") {
      const ops = Buffer.from(value.ops);
      let size = (sizes.get(value.id) ?? 0) + ops.length;
      for (let at = 0; at < ops.length; at += ops.readUInt32LE(at) >>> 8)
        if (ops[at] === DRAW_RECORD) size += sizes.get(ops.readUInt32LE(at + 4));
      sizes.set(value.id, size);
    } else if (kind === "commit") {
      const [layer] = value.layers;
      records = [...records.slice(0, layer.keptRecords), ...layer.records];
    }
  }
  return records.reduce((sum, id) => sum + sizes.get(id), 0);
}

function chart(c, frame) {
  c.beginPath();
  for (let x = 30; x <= 110; x += 10) c.lineTo(x, 50 + 20 * Math.sin(x + frame));
  c.moveTo(40.5, 20);
  c.lineTo(40.5, 80);
  c.stroke();
  c.fillText(`${frame}`, 50, 40);
}

const PARTLY_REDRAWN = {
  "clears a rect": (c, frame) => {
    c.clearRect(20, 20, 100, 60);
    chart(c, frame);
    c.annotate(30, 30, 20, 20, { tooltip: `Frame ${frame}`, id: 1 });
  },
  "clears a rect under lines and marks in screen units": (c, frame) => {
    c.clearRect(20, 10, 100, 80);
    Object.assign(c, { lineUnits: "screen", lineJoin: "round" });
    chart(c, frame);
    c.fillInstances(new Path2D("M-2 -2h4v4Z"), { positions: [30, 30], units: "screen" });
    c.pinned(60, 60, () => c.fillText(`${frame}`, 0, 0));
  },
  "clears a rect under a density and a series": (c, frame) => {
    c.clearRect(20, 20, 100, 60);
    c.fillDensity({ positions: [30, 30, 100, 30 + (frame % 40), NaN, 0] });
    c.strokeSeries({ x: [25, 50, 115], y: [25, Infinity, 30 + (frame % 40)] });
  },
  "fills a rect between pixels": (c, frame) => {
    c.fillRect(19.7, 19.5, 101.1, 61.3);
    chart(c, frame);
  },
  "fills a round rect": (c, frame) => {
    c.beginPath();
    c.roundRect(20, 10, 100, 80, 8);
    c.fill();
    chart(c, frame);
  },
  "puts pixels": (c, frame) => {
    c.putImageData(new ImageData(100, 60), 20, 20);
    chart(c, frame);
  },
  "clears within a round clip": (c, frame) => {
    c.save();
    c.clip(new Path2D("M40 50a30 30 0 0 1 60 0a30 20 0 0 1 -60 0"));
    c.clearRect(0, 0, 200, 100);
    chart(c, frame);
    c.restore();
  },
  "clears a strip ahead of its line": (c, frame) => {
    const x = 20 + 4 * (frame % 20);
    c.clearRect(20 + 4 * ((frame + 2) % 20), 20, 4, 60);
    if (x > 20 && x < 96) c.stroke(new Path2D(`M${x} ${30 + (frame % 37)}l6 4`));
  },
};

describe("a canvas that never clears all of itself", () => {
  const shared = sharedServer();

  for (const [name, drawFrame] of Object.entries(PARTLY_REDRAWN)) {
    test(`stays small if each frame ${name}`, async () => {
      const { session, take } = await recordingSession();
      const c = session.createCanvas(200, 100).getContext("2d");
      c.fillText("Drawn once", 130, 20);
      await session.commit();
      for (let frame = 0; frame < 1000; frame++) {
        drawFrame(c, frame);
        await session.commit();
      }
      const bytes = sceneBytes(take());
      assert.ok(bytes < 20_000, `the scene has ${bytes} bytes of ops`);
    });
  }

  test("stays small if it draws the same text over itself, and shows the same", async (t) => {
    const pictures = [];
    for (const commitsFrames of [true, false]) {
      const session = await shared.open(t);
      const c = session.createCanvas(100, 60).getContext("2d");
      for (let frame = 0; frame < 1500; frame++) {
        Object.assign(c, { fillStyle: "#c33" }).fillText("A title", 5.3, 15);
        Object.assign(c, { fillStyle: "#0033cc08" }).fillText("Faint", 55, 15);
        if (frame === 100) c.fillText("Crosses it", 5, 18);
        if (commitsFrames && frame % 10 === 0) await session.commit();
      }
      await session.commit();
      if (commitsFrames) assert.ok(c.canvas.displayList.work < 700 * "A titleFaint".length);
      pictures.push(await snapshot(session.url, ["--scale", 2.7]));
    }
    assert.equal(compare(...pictures).largest, 0);
  });

  test("drops the rects that it repaints, but only under opaque ones", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(100, 50).getContext("2d");
    for (let frame = 0; frame < 100; frame++) {
      for (let cell = 0; cell < 200; cell++) {
        c.setTransform(1, 0, 0, 1, 0, 5 * Math.floor(cell / 20));
        // The first cell is translucent after the first frame, which must therefore still show.
        c.fillStyle = `rgb(${frame} ${cell} 9 / ${cell > 0 || frame === 0 ? 1 : 0})`;
        c.fillRect(5 * (cell % 20), 0, 5, 5);
        if (cell === 100) c.fill(new Path2D("M50 6l3 0l1 1l-1 1l-1 0l-1 1Z"));
      }
      await session.commit();
    }
    assert.ok(c.canvas.displayList.work < 15 * 200);
    const picture = await snapshot(session.url);
    assert.deepEqual(pixelAt(picture, 2, 2), [0, 0, 9, 255]);
    assert.deepEqual(pixelAt(picture, 97, 47), [99, 199, 9, 255]);
  });

  test("sends nothing again while it only adds to its picture", async () => {
    const { session, take } = await recordingSession();
    const c = session.createCanvas(200, 100).getContext("2d");
    for (let frame = 0; frame < 200; frame++) {
      c.fillRect(frame, 0, 1, 50);
      await session.commit();
    }
    assert.equal(opBytes(take()).length, 200 * 28);
  });
});

describe("dropping covered draws", () => {
  const shared = sharedServer();
  const [WIDTH, HEIGHT, FRAMES] = [150, 100, 60];
  const COVERS = [
    (c, rect) => c.clearRect(...rect),
    (c, rect) => c.fillRect(...rect),
    (c, [x, y, width, height]) => c.putImageData(new ImageData(width, height), x, y),
    (c, [x, y, width, height]) => {
      c.clip(new Path2D(`M${x} ${y}h${width}v${height}h${-width}Z`));
      c.clearRect(0, 0, WIDTH, HEIGHT);
    },
  ];

  const unitsOf = (seed) => (seed % 2 ? "scene" : "screen");

  /** Covered draws are looked for only where a frame ends, so without commits all are kept. */
  async function play(t, seed, panels, commitsFrames) {
    const session = await shared.open(t);
    const random = seededRandom(seed);
    const props = await makeProps(session, unitsOf(seed));
    const c = session.createCanvas(WIDTH, HEIGHT).getContext("2d", { alpha: seed % 4 > 0 });
    for (let frame = 0; frame < FRAMES; frame++) {
      for (const [at, panel] of panels.entries()) {
        c.save();
        c.fillStyle = randomColor(random, random() < 0.8 ? 1 : 0.5);
        if (random() < 0.8) COVERS[(seed + at) % COVERS.length](c, panel);
        c.restore();
        const [x, y, width, height] = panel;
        for (let count = 0; count < 2; count++)
          drawSomething(c, random, props, x + 6 + random(width - 12), y + 6 + random(height - 12));
      }
      if (commitsFrames) await session.commit();
    }
    await session.commit();
    return session;
  }

  /** Blanks the pixels within 2 px of a rect's edge. */
  function withoutEdges(picture, rects, scale) {
    for (let at = 0; at < picture.width * picture.height; at++) {
      const [x, y] = [(at % picture.width) + 0.5, Math.floor(at / picture.width) + 0.5];
      const outside = ([left, top, width, height]) =>
        Math.max(
          Math.abs(x - scale * (left + width / 2)) - (scale * width) / 2,
          Math.abs(y - scale * (top + height / 2)) - (scale * height) / 2,
        );
      if (rects.some((rect) => Math.abs(outside(rect)) < 2))
        picture.data.fill(0, 4 * at, 4 * at + 4);
    }
    return picture;
  }

  for (let seed = 0; seed < SEEDS; seed++) {
    test(`changes no pixel of random program ${seed}`, async (t) => {
      const random = seededRandom(1000 + seed);
      const whole = (from, range) => from + Math.floor(random(range));
      const panel = (x) => [whole(x, 30), whole(0, 40), whole(40, 30), whole(40, 25)];
      const panels = [panel(0), panel(55)];
      const [culled, kept] = [
        await play(t, seed, panels, true),
        await play(t, seed, panels, false),
      ];
      const [less, all] = [culled, kept].map(({ canvases }) => canvases[0].displayList.work);
      assert.ok(less < all, "nothing was dropped");
      // What is in screen units is dropped by its size at a zoom of 1, and is larger below that.
      const least = unitsOf(seed) === "screen" ? 1 : 0.4;
      for (const scale of [1, 3, least + random(0.5), 1 + random(3)]) {
        const pictures = await Promise.all(
          [culled, kept].map(({ url }) => snapshot(url, ["--scale", scale])),
        );
        // Between whole zooms, a dropped draw may have left a fringe along its cover's edge.
        const edges = Number.isInteger(scale) ? [] : [...panels, [0, 0, WIDTH, HEIGHT]];
        const { largest } = compare(...pictures.map((each) => withoutEdges(each, edges, scale)));
        assert.equal(largest, 0, `at a scale of ${scale}`);
      }
    });
  }
});

describe("copies of canvases", () => {
  const shared = sharedServer();
  const tight = sharedServer(["--session-memory", "16M"]);

  /** How many pixels of a row through the edge of `drawCircle` are partly covered, at 16 times. */
  async function edgeWidth(url) {
    const { data } = await snapshot(url, ["--scale", 16, "--rect", "0,20,20,1"]);
    const alphas = data.subarray(0, 4 * 320).filter((_, at) => at % 4 === 3);
    assert.deepEqual([alphas[0], alphas[319]], [0, 255]);
    return alphas.filter((alpha) => alpha > 0 && alpha < 255).length;
  }

  function drawCircle(c) {
    c.beginPath();
    c.arc(20, 20, 10.3, 0, 7);
    c.fill();
  }

  test("leave a label sharp after 34,000 sprites from a sheet of 4,096 rects", async (t) => {
    const session = await shared.open(t);
    const sheet = session.createOffscreenCanvas(512, 512).getContext("2d");
    for (let at = 0; at < 4096; at++) {
      sheet.fillStyle = `rgb(${4 * (at % 64)} ${4 * (at >> 6)} 0)`;
      sheet.fillRect(8 * (at % 64), 8 * (at >> 6), 8, 8);
    }
    const scratch = session.createOffscreenCanvas(2000, 2000).getContext("2d");
    drawCircle(scratch);
    for (let at = 0; at < 34_000; at++) {
      const [x, y] = [8 * (at % 250), 48 + 8 * Math.floor(at / 250)];
      scratch.drawImage(sheet.canvas, 8 * (at % 64), 8 * (at % 7), 8, 8, x, y, 8, 8);
    }
    session.createCanvas(2000, 2000).getContext("2d").drawImage(scratch.canvas, 0, 0);
    await session.commit();
    assert.ok((await edgeWidth(session.url)) <= 2);
    const last = await snapshot(session.url, ["--rect", "1992,1128,8,8"]);
    assert.deepEqual(pixelAt(last, 7, 7), [4 * (33_999 % 64), 4 * (33_999 % 7), 0, 255]);
  });

  test("show the same when cropped as when clipped", async (t) => {
    const pictures = [];
    for (const cropped of [true, false]) {
      const session = await shared.open(t);
      const random = seededRandom(5);
      const props = await makeProps(session);
      const sheet = session.createOffscreenCanvas(200, 200).getContext("2d");
      for (let at = 0; at < 400; at++)
        drawSomething(sheet, random, props, random(200), random(200));
      const c = session.createCanvas(200, 200).getContext("2d");
      for (let at = 0; at < 100; at++) {
        const cell = [20 * (at % 10), 20 * Math.floor(at / 10), 20, 20];
        c.save();
        c.clip(new Path2D(`M${cell[0]} ${cell[1]}h20v20h-20Z`));
        if (cropped) c.drawImage(sheet.canvas, ...cell, ...cell);
        else c.drawImage(sheet.canvas, 0, 0);
        c.restore();
      }
      await session.commit();
      pictures.push(await snapshot(session.url, ["--scale", 2]));
    }
    // Only the whole sheet needs a layer, whose edges cut paths and move them by a hair.
    assert.ok(compare(...pictures).largest <= 2);
  });

  test("refuse to multiply shapes without end, unless they may become an image", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(300, 40).getContext("2d");
    drawCircle(c);
    const copy = (times) => {
      for (let at = 0; at < times; at++) c.drawImage(c.canvas, 40, 0);
    };
    assert.throws(() => copy(40), /keep it sharp, since copies of itself multiply.*allowRaster/);
    await session.commit();
    assert.ok((await edgeWidth(session.url)) <= 2);
    c.canvas.allowRasterization = true;
    copy(40);
    assert.deepEqual([...c.getImageData(260, 20, 1, 1).data], [0, 0, 0, 255]);
  });

  test("keep rects on whole pixels sharp when they become an image", async (t) => {
    const session = await shared.open(t);
    const c = session.createCanvas(300, 40).getContext("2d");
    c.fillRect(10, 10, 20, 20);
    for (let at = 0; at < 40; at++) c.drawImage(c.canvas, 40, 0);
    await session.commit();
    assert.equal(await edgeWidth(session.url), 0);
  });

  test("are not needed for trails that fade for longer than the budget would hold", async (t) => {
    const session = await tight.open(t);
    const c = session.createCanvas(200, 200).getContext("2d");
    Object.assign(c, { fillStyle: "#000" }).fillRect(0, 0, 200, 200);
    for (let frame = 0; frame < 400; frame++) {
      Object.assign(c, { fillStyle: "#00000020" }).fillRect(0, 0, 200, 200);
      c.fillStyle = "#fffc";
      for (let at = 0; at < 1000; at++) c.fillRect(50 + (at % 100), 50 + (frame % 100), 0.5, 0.5);
      await session.commit();
    }
    const picture = await snapshot(session.url);
    assert.deepEqual(pixelAt(picture, 5, 5), [0, 0, 0, 255]);
    const [newest, older] = [149, 139].map((y) => pixelAt(picture, 100, y)[0]);
    assert.ok(Math.abs(older - newest * (7 / 8) ** 10) < 4, `${newest} faded to ${older}`);
  });

  test("keep shapes sharp in a session that holds over half of its budget", async (t) => {
    const session = await tight.open(t);
    const c = session.createCanvas(200, 200).getContext("2d");
    drawCircle(c);
    c.fillStyle = "#0001";
    for (let at = 0; at < 110_000; at++) c.fillRect(50 + (at % 149), 50 + (at % 139), 0.5, 0.5);
    await session.commit();
    assert.ok((await edgeWidth(session.url)) <= 2);
  });
});
