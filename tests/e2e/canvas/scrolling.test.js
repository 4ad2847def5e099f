// Canvases that are copied onto themselves again and again keep their ops, and so stay sharp.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ImageData } from "paintwire";
import { snapshot } from "../support/paintwire.js";
import { compare } from "../support/pictures.js";
import { sharedServer } from "./support/helpers.js";

const [WIDTH, HEIGHT, STEP, FRAMES] = [120, 40, 6, 560];
const PAPER = "#123";

const fill = (c, fillStyle, ...rect) => Object.assign(c, { fillStyle }).fillRect(...rect);

/** What frame number `frame` adds, in the column that starts at `x`. */
function mark(c, frame, x) {
  c.fillStyle = `hsl(${7 * frame} 80% 60%)`;
  c.beginPath();
  c.arc(x + STEP / 2, 20 + 15 * Math.sin(frame / 3), 1.9, 0, 7);
  c.fill();
}

function copyWhole(to, from, x) {
  to.clearRect(0, 0, WIDTH, HEIGHT);
  to.drawImage(from.canvas, x, 0);
}

function gradient(c) {
  const shades = c.createLinearGradient(0, 0, 0, HEIGHT);
  shades.addColorStop(0, PAPER);
  shades.addColorStop(1, "#048");
  return shades;
}

/** `scroll` moves all that lies right of `left` by a step, and leaves the last column blank. */
const PROGRAMS = {
  "onto itself, over a background": {
    paper: true,
    scroll(c) {
      c.drawImage(c.canvas, -STEP, 0);
      fill(c, PAPER, WIDTH - STEP, 0, STEP, HEIGHT);
    },
  },
  "onto itself, and clears before it fills": {
    paper: true,
    scroll(c) {
      c.drawImage(c.canvas, -STEP, 0);
      c.clearRect(WIDTH - STEP, 0, STEP, HEIGHT);
      fill(c, PAPER, WIDTH - STEP, 0, STEP, HEIGHT);
    },
  },
  "onto itself, over a gradient": {
    paper: gradient,
    scroll(c) {
      c.drawImage(c.canvas, -STEP, 0);
      fill(c, gradient(c), WIDTH - STEP, 0, STEP, HEIGHT);
    },
  },
  "onto itself with the copy operation": {
    scroll(c) {
      c.globalCompositeOperation = "copy";
      c.drawImage(c.canvas, -STEP, 0);
      c.globalCompositeOperation = "source-over";
    },
  },
  "through a second canvas": {
    scroll(c, scratch) {
      copyWhole(scratch, c, -STEP);
      copyWhole(c, scratch, 0);
    },
  },
  "beside its axis, over a background": {
    paper: true,
    left: 30,
    scroll(c) {
      const size = [WIDTH - 30 - STEP, HEIGHT];
      c.drawImage(c.canvas, 30 + STEP, 0, ...size, 30, 0, ...size);
      fill(c, PAPER, WIDTH - STEP, 0, STEP, HEIGHT);
    },
  },
  "beside its axis, through a second canvas": {
    left: 30,
    scroll(c, scratch) {
      const size = [WIDTH - 30 - STEP, HEIGHT];
      copyWhole(scratch, c, 0);
      c.clearRect(30, 0, WIDTH, HEIGHT);
      c.drawImage(scratch.canvas, 30 + STEP, 0, ...size, 30, 0, ...size);
    },
  },
};

describe("a canvas that copies itself", () => {
  const shared = sharedServer();

  async function open(t, { paper, left } = {}) {
    const session = await shared.open(t);
    const c = session.createCanvas(WIDTH, HEIGHT).getContext("2d");
    if (paper) fill(c, paper === true ? PAPER : paper(c), 0, 0, WIDTH, HEIGHT);
    if (left) Object.assign(c, { fillStyle: "red" }).fillText("Axis", 2, 20);
    return { session, c, scratch: session.createOffscreenCanvas(WIDTH, HEIGHT).getContext("2d") };
  }

  async function assertSamePicture(actual, expected, scales, rect = `0,0,${WIDTH},${HEIGHT}`) {
    await Promise.all([actual.commit(), expected.commit()]);
    for (const scale of scales) {
      const pictures = await Promise.all(
        [actual, expected].map(({ url }) => snapshot(url, ["--scale", scale, "--rect", rect])),
      );
      const { largest } = compare(...pictures);
      assert.ok(largest <= 2, `a pixel is off by ${largest} at a scale of ${scale}`);
    }
  }

  for (const [name, program] of Object.entries(PROGRAMS)) {
    test(`to scroll ${name} looks as if it were drawn anew`, async (t) => {
      const [scrolled, drawn] = [await open(t, program), await open(t, program)];
      for (let frame = 0; frame < FRAMES; frame++) {
        program.scroll(scrolled.c, scrolled.scratch);
        mark(scrolled.c, frame, WIDTH - STEP);
        const x = WIDTH - STEP * (FRAMES - frame);
        if (x >= (program.left ?? 0)) mark(drawn.c, frame, x);
        if (frame % 7 === 0) await scrolled.session.commit();
      }
      await assertSamePicture(scrolled.session, drawn.session, [1, 8]);
    });
  }

  /** Scrolls only a plot area, which has a margin on every side. `x` is where a dot goes. */
  function scrollPlot(c, step, frame, x = 104) {
    c.drawImage(c.canvas, 10 + step, 2, 100 - step, 36, 10, 2, 100 - step, 36);
    fill(c, PAPER, 110 - step, 2, step, 36);
    dot(c, frame, x);
  }

  function dot(c, frame, x) {
    c.fillStyle = "#0f0";
    c.beginPath();
    c.arc(x, 20 + 12 * Math.sin(frame / 3), 1.3, 0, 7);
    c.fill();
  }

  for (const step of [2, 1.5, 0.7]) {
    test(`to scroll a plot area by ${step} px sends little, and shows no specks`, async (t) => {
      const [scrolled, drawn] = [await open(t, { paper: true }), await open(t, { paper: true })];
      for (let frame = 0; frame < FRAMES; frame++) {
        scrollPlot(scrolled.c, step, frame);
        await scrolled.session.commit();
        dot(drawn.c, frame, 104 - step * (FRAMES - 1 - frame));
      }
      const { bytesSent } = scrolled.session.stats;
      assert.ok(bytesSent < 1500 * FRAMES, `it sent ${bytesSent} bytes`);
      await assertSamePicture(scrolled.session, drawn.session, [1, 3.7], "20,0,100,40");
    });
  }

  test("sends little although its marks pile up beside the plot area", async (t) => {
    const { session, c } = await open(t, { paper: true });
    for (let frame = 0; frame < FRAMES; frame++) {
      scrollPlot(c, 2, frame, 109.5);
      await session.commit();
    }
    assert.ok(session.stats.bytesSent < 2500 * FRAMES, `it sent ${session.stats.bytesSent} bytes`);
  });

  const ROWS = {
    pixels(c, frame, y) {
      const row = new ImageData(WIDTH, 1);
      for (let x = 0; x < WIDTH; x++) row.data.set([x, frame, 128, 255], 4 * x);
      c.putImageData(row, 0, y);
    },
    "rects between pixels"(c, frame, y) {
      for (let at = 0; at < 32; at++) fill(c, `rgb(${at} ${frame} 128)`, 3.75 * at, y, 3.75, 1);
    },
  };

  for (const [name, drawRow] of Object.entries(ROWS)) {
    test(`to scroll rows of ${name} keeps a label on them sharp`, async (t) => {
      const [scrolled, drawn] = [await open(t), await open(t)];
      const label = (c, y) => Object.assign(c, { fillStyle: "#fff" }).fillText("Now", 4, y);
      for (let frame = 0; frame < 150; frame++) {
        scrolled.c.drawImage(scrolled.c.canvas, 0, 1);
        drawRow(scrolled.c, frame, 0);
        if (frame % 55 === 20) label(scrolled.c, 12);
        drawRow(drawn.c, frame, 149 - frame);
      }
      label(drawn.c, 12 + 149 - 130);
      await assertSamePicture(scrolled.session, drawn.session, [8]);
    });
  }

  test("into a smear is refused while it is still cheap to draw", async (t) => {
    const { c } = await open(t);
    const smear = () => {
      for (let copies = 0; copies < 30; copies++) {
        c.drawImage(c.canvas, -1, 0);
        c.clearRect(0, 0, 2, 2);
        mark(c, copies, WIDTH - STEP);
      }
    };
    assert.throws(smear, /copies of itself multiply/);
    const { work } = c.canvas.displayList;
    assert.ok(work < 2 ** 17, `the canvas has ${work} draws`);
  });

  test("to undo its previews keeps every stroke, and every erasure", async (t) => {
    const [undone, drawn] = [await open(t), await open(t)];
    for (let stroke = 0; stroke < FRAMES / 2; stroke++) {
      copyWhole(undone.scratch, undone.c, 0);
      fill(undone.c, "#0f08", 0, 0, 50, 30);
      copyWhole(undone.c, undone.scratch, 0);
      for (const { c } of [undone, drawn]) {
        c.globalCompositeOperation = stroke % 5 === 4 ? "destination-out" : "source-over";
        mark(c, stroke, (13.7 * stroke) % (WIDTH - STEP));
        c.globalCompositeOperation = "source-over";
      }
    }
    await assertSamePicture(undone.session, drawn.session, [1, 8]);
  });
});
