// The bytes that the canvas writes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Animation, createImageBitmap, ImageData, Path2D } from "paintwire";
import { root } from "../support/paintwire.js";
import { opBytes, recordingSession } from "./support/recordings.js";

const image = await createImageBitmap(new ImageData(4, 2));

/** tests/unit/codec/paint_vectors_test.c gives the C writer the same ops. */
const VECTORS = {
  rect(c) {
    c.fillStyle = "#ff000080";
    c.globalCompositeOperation = "multiply";
    c.fillRect(1, 2, 3, 4);
  },
  circle(c) {
    Object.assign(c, {
      lineWidth: 2,
      lineJoin: "bevel",
      shadowColor: "blue",
      shadowBlur: 6,
      shadowOffsetX: 1,
    });
    c.setTransform(2, 0, 0, 3, 4, 5);
    c.arc(10, 20, 5, 0, 2 * Math.PI);
    c.stroke();
  },
  dashes(c) {
    Object.assign(c, { lineCap: "round", lineDashOffset: 1 }).setLineDash([3]);
    c.stroke(new Path2D("M1 2L3 4Q5 6 7 8C9 10 11 12 13 14Z"));
  },
  gradient(c) {
    c.clip(new Path2D("M1 2H30V40H1Z"));
    c.fillStyle = c.createLinearGradient(1, 2, 3, 4);
    c.fillStyle.addColorStop(1, "red");
    c.fillStyle.addColorStop(0.5, "lime");
    c.roundRect(0, 0, 20, 10, 3);
    c.fill();
  },
  filter(c) {
    c.filter = "blur(2px)";
    c.drawImage(image, 1, 0, 2, 2, 10, 20, 4, 4);
  },
  text(c) {
    c.font = "20px Arial";
    c.fillText("A", 5, 30);
  },
  instances(c) {
    c.fillInstances(new Path2D("M0 0H1V1H0Z"), {
      positions: [1, 2, NaN, 0, 3, 4],
      sizes: [5, 1, 6],
      colors: Uint32Array.of(0xff0000ff, 0, 0x80ff0000),
    });
  },
  notes: (c) => c.annotate(1, 2, 3, 4, { tooltip: "héllo", id: 7 }),
};

const expected = Object.fromEntries(
  [...readFileSync(join(root, "tests/vectors/ops.ini"), "utf8").matchAll(/^(\w+)=(.*)$/gm)].map(
    ([, name, words]) => [name, words],
  ),
);

for (const [name, draw] of Object.entries(VECTORS)) {
  test(`the "${name}" vector has the C writer's bytes`, async () => {
    const { session, take } = await recordingSession();
    draw(session.createCanvas(100, 100).getContext("2d"));
    await session.commit();
    assert.equal(opBytes(take()).swap32().toString("hex").match(/.{8}/g).join(" "), expected[name]);
  });
}

test("a second use of a path, a text or an image sends only its id", async () => {
  const { session, take } = await recordingSession();
  const c = session.createCanvas(100, 100).getContext("2d");
  const photo = await createImageBitmap(new ImageData(64, 64));
  const data = `M0 0${Array.from({ length: 99 }, (_, at) => `L${at} ${at % 7}`).join("")}`;
  const frame = async () => {
    c.clearRect(0, 0, 100, 100);
    c.fill(new Path2D(data));
    c.fillText("The quick brown fox", 0, 50);
    c.drawImage(photo, 0, 0);
    await session.commit();
    return take();
  };
  const kinds = (actions) => actions.map((action) => action.case);
  const first = await frame();
  assert.ok(opBytes(first).length > 1000);
  assert.deepEqual(kinds(first).slice(0, 2), ["createEntry", "addGlyphs"]);
  const second = await frame();
  assert.deepEqual(kinds(second), ["lockEntries", "record", "commit", "unlockEntries"]);
  assert.equal(opBytes(second).length, 20 + 28 + 56);
});

test("drawing on keeps the layer's records, a clear drops them, and a move sends none", async () => {
  const { session, take } = await recordingSession();
  const canvas = session.createCanvas(100, 100);
  const c = canvas.getContext("2d");
  const layerAfter = async (change) => {
    change();
    await session.commit();
    const [{ keptRecords, records }] = take().find((action) => action.case === "commit").value
      .layers;
    return [keptRecords, records.length];
  };
  assert.deepEqual(await layerAfter(() => c.fillRect(0, 0, 9, 9)), [0, 1]);
  assert.deepEqual(await layerAfter(() => c.clearRect(0, 0, 99, 100)), [1, 1]);
  assert.deepEqual(
    await layerAfter(() => Object.assign(canvas.layer, { x: 5, opacity: 0.5 })),
    [2, 0],
  );
  assert.deepEqual(await layerAfter(() => c.fillRect(-1, 0, 200, 100)), [0, 1]);
  assert.deepEqual(await layerAfter(() => c.clearRect(0, 0, 100, 100)), [0, 0]);

  c.save();
  c.rect(10.5, 0, 80, 100);
  c.clip();
  assert.deepEqual(await layerAfter(() => c.fillRect(0, 0, 50, 50)), [0, 1]);
  assert.deepEqual(await layerAfter(() => c.clearRect(10.5, 0, 79, 100)), [1, 1]);
  assert.deepEqual(await layerAfter(() => c.clearRect(10.5, 0, 80, 100)), [0, 0]);
  c.fillRect(0, 0, 50, 50);
  c.restore();
  assert.deepEqual(await layerAfter(() => c.fillRect(0, 0, 5, 5)), [0, 1]);
  assert.deepEqual(await layerAfter(() => c.clearRect(10, 0, 81, 100)), [1, 1]);
});

test("an animation's frames go once, and playing one is a single op", async () => {
  const { session, take } = await recordingSession();
  const source = session.createOffscreenCanvas(50, 50);
  const animation = new Animation(source);
  for (let frame = 0; frame < 20; frame++) {
    source.getContext("2d").reset();
    for (let at = 0; at < 30; at++) source.getContext("2d").fillRect(frame, at, 1, 1);
    animation.addFrame();
  }
  const c = session.createCanvas(50, 50).getContext("2d");
  const sizes = [];
  for (const progress of [0, 0.5]) {
    c.reset();
    c.drawAnimation(animation, progress);
    await session.commit();
    sizes.push(opBytes(take()).length);
  }
  // Save, DrawSkottie and Restore; and before them, 28 bytes for each rect.
  assert.deepEqual(sizes, [20 * 30 * 28 + 36, 36]);
});
