// Typical Canvas 2D calls, for any canvas, in Node or in a browser.
import { seededRandom } from "../../../tests/e2e/support/random.js";

export const DRAWS = 20_000;
const random = seededRandom(1);
const xs = Float64Array.from({ length: DRAWS }, () => random(0.98));
const ys = Float64Array.from({ length: DRAWS }, () => random(0.98));
const COLORS = Array.from({ length: 16 }, (_, at) => `hsl(${at * 22}, 70%, 50%)`);
const WORDS = Array.from({ length: 200 }, (_, at) => `Label ${at}`);
let serial = 0;

/** Each makes one draw at a place, with the calls that usually go with it. */
export const CALLS = {
  rects(context, x, y, at) {
    context.fillStyle = COLORS[at & 15];
    context.fillRect(x, y, 12, 8);
  },
  "rects in new colours"(context, x, y) {
    context.fillStyle = `rgba(${++serial & 255}, ${(serial >> 8) & 255}, ${(serial >> 16) & 255}, 0.5)`;
    context.fillRect(x, y, 12, 8);
  },
  circles(context, x, y) {
    context.beginPath();
    context.arc(x, y, 4, 0, 2 * Math.PI);
    context.fill();
  },
  "round rects"(context, x, y) {
    context.beginPath();
    context.roundRect(x, y, 40, 20, 5);
    context.stroke();
  },
  polylines(context, x, y) {
    context.beginPath();
    context.moveTo(x, y);
    for (let step = 1; step < 10; step++) context.lineTo(x + 4 * step, y + (step & 1) * 9);
    context.stroke();
  },
  "turned curves"(context, x, y, at) {
    context.save();
    context.translate(x, y);
    context.rotate(at);
    context.beginPath();
    context.moveTo(0, 0);
    context.bezierCurveTo(5, -9, 15, -9, 20, 0);
    context.quadraticCurveTo(10, 9, 0, 0);
    context.fill();
    context.restore();
  },
  "one Path2D"(context, x, y, _, { path }) {
    context.setTransform(1, 0, 0, 1, x, y);
    context.fill(path);
  },
  "clipped rects"(context, x, y) {
    context.save();
    context.beginPath();
    context.rect(x, y, 10, 10);
    context.clip();
    context.fillRect(x - 5, y - 5, 12, 12);
    context.restore();
  },
  "new gradients"(context, x, y) {
    const gradient = context.createLinearGradient(x, y, x + 20, y);
    gradient.addColorStop(0, "red");
    gradient.addColorStop(1, "blue");
    context.fillStyle = gradient;
    context.fillRect(x, y, 20, 10);
  },
  sprites: (context, x, y, _, { sprite }) => context.drawImage(sprite, x, y),
  "repeated text": (context, x, y, at) => context.fillText(WORDS[at % WORDS.length], x, y),
  "new text": (context, x, y) => context.fillText(`Item ${++serial}`, x, y),
  measureText: (context, _x, _y, at) => context.measureText(WORDS[at % WORDS.length]).width,
};

/** Gives a function that makes `count` draws all over a context. `Path2D` is the kit's own. */
export function drawer({ createCanvas }, Path2D, call) {
  const sprite = createCanvas(16, 16);
  sprite.getContext("2d").fillRect(2, 2, 12, 12);
  const props = { sprite, path: new Path2D("M0 0l8 3 8-3-3 8 3 8-8-3-8 3 3-8z") };
  return (context, count = DRAWS) => {
    const { width, height } = context.canvas;
    context.font = "13px Liberation Sans";
    for (let at = 0; at < count; at++) call(context, width * xs[at], height * ys[at], at, props);
  };
}
