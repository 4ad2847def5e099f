// Busy frames, each of one kind of mark. A scene is a list of marks that every peer can be given.
//
// A mark has one shape: `rect` (x, y, width, height, with a `radius` or without), `circle` (x, y,
// radius), `path` (SVG, of M, L, C and Z), `text` (with `at` and `size`) or `image` (a rect). It
// may have a `color` (bytes), a `gradient`, a `pattern`, a stroke's `width` with `round` and
// `dash`, a `blend` mode, a `shadow` or a `blur` (sigmas), a `clip` (SVG), a `matrix` and a
// `smoothing`.
import { anyColor, countFor, grid, point, polyline, sentence } from "./parts.js";

const BLACK = [0, 0, 0, 255];

/** `count` is for a large frame. */
function marks(count, make) {
  return (frame) => {
    const { width, height, random } = frame;
    const color = (alpha) => anyColor(random, alpha);
    return Array.from({ length: countFor(frame, count) }, () => {
      const [x, y] = [random(width), random(height)];
      return { color: color(), ...make({ x, y, random, color }) };
    });
  };
}

/** A closed run of cubics around a point. */
function blob({ x, y, random }, size) {
  const around = (step) => {
    const [angle, reach] = [(step * Math.PI) / 6, size * (0.25 + random(0.25))];
    return point([x + reach * Math.cos(angle), y + reach * Math.sin(angle)]);
  };
  const cubic = (step) => `C${around(step)} ${around(step + 1)} ${around(step + 2)}`;
  return `M${around(0)}${[1, 4, 7, 10].map(cubic).join("")}Z`;
}

/** An open run of long cubics, which may loop. */
function curve({ x, y, random }) {
  const near = () => point([x + random(500) - 250, y + random(500) - 250]);
  return `M${near()}C${near()} ${near()} ${near()}C${near()} ${near()} ${near()}`;
}

function chartLine({ width, height, random }) {
  let level = random(height);
  return polyline(
    Array.from({ length: width / 4 }, (_, step) => {
      level += random(12) - 6;
      return [4 * step, level];
    }),
  );
}

/** Each line spans the frame, so their number follows its height alone. */
function chart(width) {
  return (frame) =>
    Array.from({ length: frame.height / 27 }, () => ({
      path: chartLine(frame),
      width,
      color: anyColor(frame.random),
    }));
}

/** About 50 samples to each column of pixels. */
function noisyLine({ width, height, random }) {
  const points = Array.from({ length: 52 * width }, (_, at) => [
    at / 52,
    height * (0.5 + 0.28 * Math.sin(at / 9000)) + random(160) - 80,
  ]);
  return [{ path: polyline(points), width: 2, color: [30, 90, 220, 255] }];
}

function turnedImage({ x, y, random }) {
  const angle = random(2 * Math.PI);
  const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
  const matrix = [cosine, sine, -sine, cosine, x, y];
  return { image: [-140, -140, 280, 280], matrix, smoothing: "low" };
}

/** Lines of one size, in columns. */
function text(size) {
  return ({ width, height, random }) => {
    const [pitch, columns] = [Math.round(1.7 * size), Math.ceil(width / 640)];
    return Array.from({ length: columns * Math.floor(height / pitch) }, (_, at) => ({
      text: sentence(random, 920 / size),
      at: [20.3 + 640 * (at % columns), size + pitch * Math.floor(at / columns)],
      size,
      color: [90, 104, 140, 255],
    }));
  };
}

const card = ({ x, y }, width = 240, height = 160) => [
  x - width / 2,
  y - height / 2,
  width,
  height,
];

function gradientAt({ x, y, color }, kind, alpha) {
  return { kind, x, y, radius: 120, colors: [0, 0, 0].map(() => color(alpha)) };
}

const shadedCards = (kind) =>
  marks(300, (place) => ({ rect: card(place), gradient: gradientAt(place, kind) }));

const pictures = (count, width, smoothing) =>
  marks(count, (place) => ({ image: card(place, width, width).map(Math.round), smoothing }));
const blended = (blend) => marks(300, (place) => ({ rect: card(place), radius: 20, blend }));

/** The shapes of Blend2D's own benchmark: corners anywhere in a square, so polygons cross themselves. */
function shapesOfSize(size, count) {
  const polygon = (corners, { x, y, random }) => {
    const corner = () => [x + random(size) - size / 2, y + random(size) - size / 2];
    return `${polyline(Array.from({ length: corners }, corner))}Z`;
  };
  return {
    [`${size} px squares`]: marks(count, (place) => ({ rect: card(place, size, size) })),
    [`${size} px triangles`]: marks(count, (place) => ({ path: polygon(3, place) })),
    [`${size} px 20-gons`]: marks(count / 4, (place) => ({ path: polygon(20, place) })),
    [`${size} px stroked triangles`]: marks(count / 2, (place) => ({
      path: polygon(3, place),
      width: 2,
    })),
  };
}

export const markScenes = {
  rects: marks(3000, (place) => ({ rect: card(place, 90, 50) })),
  "thin rects": marks(200_000, ({ x, y, random }) => ({
    rect: [x, y, 1 + random(3), 4 + random(30)],
  })),
  "heat map": (frame) =>
    grid(frame, 4, 4, (x, y) => [{ rect: [x, y, 4, 4], color: anyColor(frame.random, 255) }]),
  "rounded rects": marks(3000, (place) => ({ rect: card(place, 90, 50), radius: 10 })),
  "rounded borders": marks(3000, (place) => ({
    rect: card(place, 90, 50),
    radius: 10,
    width: 2,
  })),
  circles: marks(30_000, ({ x, y }) => ({ circle: [x, y, 4] })),
  paths: marks(3000, (place) => ({ path: blob(place, 120) })),
  "large paths": marks(1000, (place) => ({ path: blob(place, 280) })),
  "tiny paths": marks(30_000, (place) => ({ path: blob(place, 16) })),
  "stroked paths": marks(3000, (place) => ({ path: blob(place, 80), width: 3, round: true })),
  curves: marks(400, (place) => ({ path: curve(place), width: 1.5 + place.random(4) })),
  "dashed paths": marks(1000, (place) => ({
    path: blob(place, 120),
    width: 2,
    dash: [8, 5],
  })),
  "chart lines": chart(1.5),
  "chart hairlines": chart(1),
  "noisy line": noisyLine,
  clips: marks(1000, (place) => ({ clip: blob(place, 160), rect: card(place, 140, 80) })),
  "linear gradients": shadedCards("linear"),
  "radial gradients": shadedCards("radial"),
  "sweep gradients": shadedCards("sweep"),
  patterns: marks(300, (place) => ({ rect: card(place), radius: 20, pattern: true })),
  multiplied: blended("Multiply"),
  overlaid: blended("Overlay"),
  "hue blends": blended("Hue"),
  shadows: marks(200, (place) => ({
    rect: card(place),
    radius: 12,
    color: place.color(255),
    shadow: 8,
  })),
  "gradients' shadows": marks(200, (place) => ({
    rect: card(place),
    radius: 12,
    gradient: gradientAt(place, "linear", 255),
    shadow: 8,
  })),
  "patterns' shadows": marks(200, (place) => ({
    rect: card(place),
    radius: 12,
    pattern: true,
    shadow: 8,
  })),
  "blur filters": marks(40, (place) => ({ path: blob(place, 400), blur: 12 })),
  "enlarged images": (frame) =>
    grid(frame, 600, 600, (x, y) => [{ image: [x, y, 600, 600], smoothing: "low", color: BLACK }]),
  "mipmapped images": pictures(1000, 56, "medium"),
  "turned images": marks(60, turnedImage),
  text: text(15),
  headlines: text(56),
  ...shapesOfSize(8, 40_000),
  ...shapesOfSize(32, 12_000),
  ...shapesOfSize(256, 800),
};
