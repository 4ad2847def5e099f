// Busy frames, as lists of marks that both CanvasKit and a Canvas 2D context can draw.
//
// A mark has one shape: `rect` (x, y, width, height, with a `radius` or without), `circle` (x, y,
// radius), `path` (SVG), `text` (with `at` and `size`) or `image` (a rect). It may have a `color`
// (bytes), a `gradient`, a `pattern`, a stroke's `width` with `round` and `dash`, a `blend` mode,
// a `shadow` or a `blur` (sigmas), a `clip` (SVG) and a `smoothing`.
import { seededRandom } from "../e2e/support/random.js";
import { FRAME } from "./canvaskit.js";

function marks(count, make) {
  return () => {
    const random = seededRandom(count);
    const color = (alpha = 200) => [...[0, 0, 0].map(() => Math.floor(random(256))), alpha];
    return Array.from({ length: count }, (_, at) => {
      const [x, y] = [random(FRAME.width), random(FRAME.height)];
      return { color: color(), ...make({ x, y, at, random, color }) };
    });
  };
}

/** A closed run of cubics around a point. */
function blob({ x, y, random }, size) {
  const point = (step) => {
    const [angle, reach] = [(step * Math.PI) / 6, size * (0.25 + random(0.25))];
    return `${(x + reach * Math.cos(angle)).toFixed(2)} ${(y + reach * Math.sin(angle)).toFixed(2)}`;
  };
  return `M${point(0)}${[1, 4, 7, 10].map((step) => `C${point(step)} ${point(step + 1)} ${point(step + 2)}`).join("")}Z`;
}

function chartLine({ y, random }) {
  let level = y;
  const points = Array.from({ length: 480 }, (_, step) => {
    level += random(12) - 6;
    return `${4 * step} ${level.toFixed(2)}`;
  });
  return `M${points.join("L")}`;
}

const card = ({ x, y }, width = 240, height = 160) => [
  x - width / 2,
  y - height / 2,
  width,
  height,
];

function shadedCards(kind) {
  return marks(300, (place) => ({
    rect: card(place),
    gradient: {
      kind,
      x: place.x,
      y: place.y,
      radius: 120,
      colors: [0, 0, 0].map(() => place.color()),
    },
  }));
}

const pictures = (count, width, smoothing) =>
  marks(count, (place) => ({ image: card(place, width, width).map(Math.round), smoothing }));
const blended = (blend) => marks(300, (place) => ({ rect: card(place), radius: 20, blend }));

export const workloads = {
  "3,000 rects": marks(3000, (place) => ({ rect: card(place, 90, 50) })),
  "3,000 rounded rects": marks(3000, (place) => ({ rect: card(place, 90, 50), radius: 10 })),
  "3,000 rounded borders": marks(3000, (place) => ({
    rect: card(place, 90, 50),
    radius: 10,
    width: 2,
  })),
  "30,000 circles": marks(30_000, ({ x, y }) => ({ circle: [x, y, 4] })),
  "3,000 paths": marks(3000, (place) => ({ path: blob(place, 120) })),
  "30,000 small paths": marks(30_000, (place) => ({ path: blob(place, 16) })),
  "3,000 stroked paths": marks(3000, (place) => ({ path: blob(place, 80), width: 3, round: true })),
  "1,000 dashed paths": marks(1000, (place) => ({
    path: blob(place, 120),
    width: 2,
    dash: [8, 5],
  })),
  "40 chart lines": marks(40, (place) => ({ path: chartLine(place), width: 1.5 })),
  "40 chart hairlines": marks(40, (place) => ({ path: chartLine(place), width: 1 })),
  "1,000 clips": marks(1000, (place) => ({ clip: blob(place, 160), rect: card(place, 140, 80) })),
  "300 linear gradients": shadedCards("linear"),
  "300 radial gradients": shadedCards("radial"),
  "300 sweep gradients": shadedCards("sweep"),
  "300 patterns": marks(300, (place) => ({ rect: card(place), radius: 20, pattern: true })),
  "300 multiplied": blended("Multiply"),
  "300 overlaid": blended("Overlay"),
  "300 hue blends": blended("Hue"),
  "200 shadows": marks(200, (place) => ({
    rect: card(place),
    radius: 12,
    color: place.color(255),
    shadow: 8,
  })),
  "40 blur filters": marks(40, (place) => ({ path: blob(place, 400), blur: 12 })),
  "40 enlarged images": pictures(40, 600, "low"),
  "1,000 mipmapped images": pictures(1000, 56, "medium"),
  "6,000 glyphs": marks(120, ({ at }) => ({
    text: "The quick brown fox jumps over the lazy dog, again in 1937.",
    at: [20.3 + 640 * (at % 3), 24 + 26 * Math.floor(at / 3)],
    size: 15,
    color: [90, 104, 140, 255],
  })),
};
