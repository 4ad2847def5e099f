// What people cannot read in the picture is neither searched nor sent.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createImageBitmap, ImageData, Path2D } from "paintwire";
import { seededRandom } from "../support/random.js";
import { EVERYWHERE, startTextServer } from "./support.js";

const { server, show } = await startTextServer();
after(() => server.stop());

const LINE = "The agent Jpygq Smith left";
const REDACTED = "The agent left\n";

/** Draws LINE, and gives the box of its name from the baseline to the height of capitals. */
function drawLine(c) {
  c.fillText(LINE, 50, 100);
  return nameBox(c);
}

const nameBox = (c) => [
  50 + c.measureText("The agent ").width,
  85,
  c.measureText("Jpygq Smith").width,
  16,
];

function image(alphaAt) {
  const pixels = new ImageData(16, 16);
  for (let at = 0; at < 256; at++) pixels.data[4 * at + 3] = alphaAt(at % 16);
  return createImageBitmap(pixels);
}

function strokeThrough(c, [x, y, width, height], lineWidth) {
  c.lineWidth = lineWidth;
  c.moveTo(x, y + height / 2);
  c.bezierCurveTo(
    x + 30,
    y + height / 2 + 1,
    x + 60,
    y + height / 2 - 1,
    x + width,
    y + height / 2,
  );
  c.stroke();
}

function onLayerAbove(session, box, properties) {
  const canvas = session.createCanvas(800, 600);
  canvas.getContext("2d").fillRect(...box);
  Object.assign(canvas.layer, properties);
  return canvas.getContext("2d");
}

const HIDING = {
  "a rect that lets tails stick out": (c, box) => c.fillRect(...box),
  "a white rect": (c, box) => Object.assign(c, { fillStyle: "white" }).fillRect(...box),
  "a cleared rect": (c, box) => c.clearRect(...box),
  "a round rect": (c, box) => {
    c.roundRect(...box, 3);
    c.fill();
  },
  "a crooked quadrilateral": (c, [x, y, w, h]) =>
    c.fill(new Path2D(`M${x} ${y}l${w} -1l1 ${h + 2}l${-w - 1} 1z`)),
  "one path of several boxes": (c, [x, y, w, h]) =>
    c.fill(new Path2D(`M0 0h9v9h-9zM${x} ${y}h${w}v${h}h${-w}zM700 500h9v9h-9z`), "evenodd"),
  "a turned rect": (c, [x, y, w, h]) => {
    c.translate(x + w / 2, y + h / 2);
    c.rotate(0.02);
    c.fillRect(-w / 2, -h / 2 - 1, w, h + 2);
  },
  "a marker's stroke": (c, box) => strokeThrough(c, box, 16),
  "boxes that abut within letters": (c, [x, y, w, h]) => {
    for (let at = 0; at < 26; at++)
      c.fillRect(x + ((at % 13) * w) / 13, at < 13 ? y : y + h / 2, w / 13, h / 2);
  },
  "an opaque image": async (c, box) => c.drawImage(await image(() => 255), ...box),
  "the opaque half of an image": async (c, [x, y, w, h]) =>
    c.drawImage(await image((column) => (column < 8 ? 255 : 0)), x, y, 2 * w, h),
  "a gradient": (c, box) => {
    c.fillStyle = c.createLinearGradient(0, 0, 800, 0);
    c.fillStyle.addColorStop(0, "red");
    c.fillStyle.addColorStop(1, "blue");
    c.fillRect(...box);
  },
  "a black highlighter": (c, box) =>
    Object.assign(c, { globalCompositeOperation: "multiply" }).fillRect(...box),
  "a rect with a drop shadow": (c, box) =>
    Object.assign(c, { filter: "drop-shadow(2px 2px 2px gray)" }).fillRect(...box),
  "a rect whose colour is filtered": (c, box) =>
    Object.assign(c, { fillStyle: "red", filter: "grayscale(1) contrast(2)" }).fillRect(...box),
  "a fill within a clip": (c, box) => {
    c.rect(...box);
    c.clip();
    c.fillRect(0, 0, 400, 400);
  },
  "an instance": (c, [x, y, w, h]) =>
    c.fillInstances(new Path2D(`M0 0h${w}v${h}H0z`), { positions: [x, y, 500, 500] }),
  "a copy of another canvas": (c, box, session) => {
    const other = session.createOffscreenCanvas(800, 600);
    other.getContext("2d").fillRect(...box);
    c.drawImage(other, 0, 0);
  },
  "a rect in a later commit": async (c, box, session) => {
    await session.commit();
    c.fillRect(...box);
  },
  "a rect on a layer above": (_, [x, y, w, h], session) =>
    onLayerAbove(session, [x - 10, y, w, h], { x: 10 }),
};

for (const [name, cover] of Object.entries(HIDING)) {
  test(`${name} hides the words under it, and no others`, async (t) => {
    const scene = await show(t, (c, session) => cover(c, drawLine(c), session));
    assert.equal(await scene.text(), REDACTED);
  });
}

const SHOWING = {
  "a translucent rect": (c, box) => Object.assign(c, { globalAlpha: 0.5 }).fillRect(...box),
  "a yellow highlighter": (c, box) =>
    Object.assign(c, { globalCompositeOperation: "multiply", fillStyle: "yellow" }).fillRect(
      ...box,
    ),
  "a line through them": (c, box) => strokeThrough(c, box, 3),
  "a frame around them": (c, [x, y, w, h]) =>
    c.fill(
      new Path2D(`M${x - 2} 0h${w + 4}v200h${-w - 4}zM${x} ${y}h${w}v${h + 5}h${-w}z`),
      "evenodd",
    ),
  "a translucent image": async (c, box) => c.drawImage(await image(() => 128), ...box),
  "a rect that goes behind them": (c, box) =>
    Object.assign(c, { globalCompositeOperation: "destination-over" }).fillRect(...box),
  "a translucent layer": (_, box, session) => onLayerAbove(session, box, { opacity: 0.5 }),
  "a fixed layer, from under which they scroll": (_, box, session) =>
    onLayerAbove(session, box, { fixed: true }),
  "a rect that its own layer has erased": (_, [x, y, w, h], session) =>
    onLayerAbove(session, [x, y, w, h + 200]).clearRect(x, y, w, h + 5),
};

for (const [name, cover] of Object.entries(SHOWING)) {
  test(`${name} leaves words readable`, async (t) => {
    const scene = await show(t, (c, session) => cover(c, drawLine(c), session));
    assert.equal(await scene.text(), `${LINE}\n`);
  });
}

test("a redaction after a search takes the words from every kind of answer", async (t) => {
  const scene = await show(t, drawLine);
  assert.equal((await scene.search("smith")).length, 1);
  scene.context.fillRect(...nameBox(scene.context));
  await scene.session.commit();
  assert.deepEqual(await scene.search("smith"), []);
  const { spans } = await (await scene.view()).ask("text", { area: EVERYWHERE });
  assert.deepEqual(
    spans.map(({ text }) => text),
    ["The agent ", "left"],
  );
});

test("text in the colour of the fill beneath is hidden, and other text on it is not", async (t) => {
  const scene = await show(t, (c) => {
    const [x, , width] = nameBox(c);
    c.fillRect(x, 80, width, 60);
    drawLine(c);
    c.fillStyle = "white";
    c.fillText("Bright", x, 130);
    c.fillText("White on white", 50, 300);
    Object.assign(c, { shadowColor: "black", shadowBlur: 4 }).fillText("Set off", 50, 400);
  });
  assert.equal(await scene.text(), `${REDACTED}Bright\nSet off\n`);
});

test("text in the colour of a lower layer is hidden, unless what lies beneath can change", async (t) => {
  const textOver = async (between) => {
    const scene = await show(t, (c, session) => {
      c.fillRect(0, 0, 800, 100);
      if (between) onLayerAbove(session, [0, 0, 800, 100], between);
      const above = session.createCanvas(800, 600).getContext("2d");
      above.font = c.font;
      above.fillText("Dark", 50, 50);
      Object.assign(above, { fillStyle: "white" }).fillText("Bright", 50, 80);
      above.fillText("Blank", 50, 300);
    });
    return scene.text();
  };
  assert.equal(await textOver(), "Bright\n");
  assert.equal(await textOver({ name: "night" }), "Dark\nBright\nBlank\n");
});

test("text that is clipped away, off the canvas, transparent or blurred is hidden", async (t) => {
  const scene = await show(t, (c, session) => {
    c.fillText("outside", 50, 700);
    c.fillText("edge beyond", 800 - c.measureText("edge ").width, 30);
    c.save();
    c.arc(100, 200, 60, 0, 7);
    c.clip();
    c.fillText("circle", 70, 205);
    c.fillText("x", 42, 152);
    c.restore();
    const other = session.createOffscreenCanvas(400, 40);
    Object.assign(other.getContext("2d"), { font: c.font }).fillText("kept cropped", 0, 25);
    const width = c.measureText("kept ").width;
    c.drawImage(other, 0, 0, width, 40, 50, 300, width, 40);
    Object.assign(c, { filter: "blur(6px)" }).fillText("blurred", 50, 400);
    Object.assign(c, { filter: "none", fillStyle: "transparent" }).fillText("clear", 50, 450);
    Object.assign(c, { fillStyle: "black", globalAlpha: 0.01 }).fillText("faint", 50, 500);
  });
  assert.equal(await scene.text(), "edge\ncircle\nkept\n");
});

test("a scan's invisible text is kept, but for what a box or a picture covers", async (t) => {
  const scene = await show(t, async (c) => {
    c.drawImage(await image(() => 255), 0, 0, 400, 300);
    c.annotateText(50, 50, 170, 20, "paid to J. Secret");
    c.fillRect(130, 50, 40, 20);
    c.drawImage(await image(() => 255), 170, 50, 50, 20);
  });
  assert.equal(await scene.text(), "paid to\n");
});

test("a fixed layer that is opaque all over hides everything behind it", async (t) => {
  const scene = await show(t, (c, session) => {
    drawLine(c);
    const wall = onLayerAbove(session, [0, 0, 800, 600], { fixed: true });
    Object.assign(wall, { fillStyle: "white" }).fillText("Sign in", 50, 50);
  });
  assert.equal(await scene.text(), "Sign in\n");
});

test("of random words and boxes, exactly the words under no later box are left", async (t) => {
  const random = seededRandom(19);
  const readable = new Map();
  const scene = await show(t, async (c, session) => {
    c.font = "10px Arial";
    for (let step = 0; step < 600; step++) {
      const [column, row] = [Math.floor(random() * 10), Math.floor(random() * 20)];
      const cell = `${column} ${row}`;
      if (readable.has(cell)) {
        c.fillStyle = "silver";
        c.fillRect(80 * column, 30 * row, 80, 30);
        readable.delete(cell);
      } else {
        c.fillStyle = "black";
        c.fillText(`w${step}`, 80 * column + 10, 30 * row + 20);
        readable.set(cell, `w${step}`);
      }
      if (random() < 0.02) await session.commit();
    }
  });
  assert.deepEqual((await scene.text()).trim().split(/\s/).sort(), [...readable.values()].sort());
});
