// What scenes are made of. A `frame` is a `width`, a `height` and a seeded `random`.
import { FRAME } from "../peers/canvaskit.js";

const WORDS =
  `the of and to in is that for with as by on from which this at be are an was tile layer
  scene Figure viewer record Quarterly revenue 1937 pixel, budget. average jump between through
  (measured) Oslo West 42% quickly vertex`.split(/\s+/);

export const pick = (random, values) => values[Math.floor(random(values.length))];

export function anyColor(random, alpha = 200) {
  return [...[0, 0, 0].map(() => Math.floor(random(256))), alpha];
}

/** How many fill a frame as densely as `count` fill a large one. */
export function countFor({ width, height }, count) {
  return Math.ceil((count * width * height) / (FRAME.width * FRAME.height));
}

export const point = ([x, y]) => `${x.toFixed(2)} ${y.toFixed(2)}`;
export const polyline = (points) => `M${points.map(point).join("L")}`;

export function sentence(random, letters) {
  let text = pick(random, WORDS);
  while (text.length < letters) text += ` ${pick(random, WORDS)}`;
  return text.slice(0, letters).trimEnd();
}

/** Calls `make(x, y)` for each cell of a grid that covers the frame, and gives all of the marks. */
export function grid({ width, height }, cellWidth, cellHeight, make) {
  const marks = [];
  for (let y = 0; y < height; y += cellHeight)
    for (let x = 0; x < width; x += cellWidth) marks.push(...make(x, y));
  return marks;
}
