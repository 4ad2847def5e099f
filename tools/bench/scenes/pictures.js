// Whole pictures of the kinds that people serve, each a mix of marks on an opaque background.
import { createRequire } from "node:module";
import { geoGraticule10, geoNaturalEarth1, geoPath } from "d3-geo";
import { feature } from "topojson-client";
import { anyColor, countFor, grid, pick, point, polyline, sentence } from "./parts.js";

const WHITE = [255, 255, 255, 255];
const INK = [30, 36, 48, 255];
const RULE = [208, 213, 221, 255];

const background = ({ width, height }, color) => ({ rect: [0, 0, width, height], color });
const label = (text, x, y, size, color = INK) => ({ text, at: [x, y], size, color });
const bell = (random) => random() + random() + random() + random() - 2;

/** Natural Earth's countries, about a random meridian. */
function map(frame) {
  const { width, height, random } = frame;
  const detail = width > 1000 ? "50m" : "110m";
  const world = createRequire(import.meta.url)(`world-atlas/countries-${detail}.json`);
  const projection = geoNaturalEarth1().rotate([random(360), 0]);
  const outline = geoPath(projection.fitSize([width, height], { type: "Sphere" }));
  const svg = (shape) => outline(shape).replaceAll(",", " ");
  const countries = feature(world, world.objects.countries).features.map(svg);
  return [
    background(frame, WHITE),
    { path: svg({ type: "Sphere" }), color: [205, 226, 250, 255] },
    { path: svg(geoGraticule10()), width: 0.5, color: [120, 160, 210, 255] },
    ...countries.map((path) => ({ path, color: anyColor(random, 255) })),
    ...countries.map((path) => ({ path, width: 1.2, round: true, color: WHITE })),
  ];
}

function road({ width, height, random }, steps) {
  let [x, y, heading] = [random(width), random(height), random(2 * Math.PI)];
  return polyline(
    Array.from({ length: steps }, () => {
      heading += random() < 0.1 ? pick(random, [-1.5, 1.5]) : random(0.5) - 0.25;
      const length = 6 + random(18);
      [x, y] = [x + length * Math.cos(heading), y + length * Math.sin(heading)];
      return [x, y];
    }),
  );
}

function building({ width, height, random }) {
  const [x, y, angle] = [random(width), random(height), random(Math.PI)];
  const [long, wide] = [8 + random(14), 6 + random(8)];
  const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
  const corner = (u, v) => [x + u * cosine - v * sine, y + u * sine + v * cosine];
  return `${polyline([corner(0, 0), corner(long, 0), corner(long, wide), corner(0, wide)])}Z`;
}

/** A street map: buildings, then every road's casing, then every road. */
function roads(frame) {
  const many = (count, make) => Array.from({ length: countFor(frame, count) }, make);
  const ways = [
    ...many(900, () => ({ path: road(frame, 14), width: 3, color: WHITE })),
    ...many(120, () => ({ path: road(frame, 40), width: 6, color: [252, 226, 150, 255] })),
    ...many(16, () => ({ path: road(frame, 90), width: 10, color: [240, 150, 120, 255] })),
  ].map((way) => ({ ...way, round: true }));
  return [
    background(frame, [240, 237, 230, 255]),
    ...many(4000, () => ({ path: building(frame), color: [214, 205, 196, 255] })),
    ...ways.map((way) => ({ ...way, width: way.width + 2, color: [170, 165, 158, 255] })),
    ...ways,
  ];
}

function scatterPlot(frame) {
  const { width, height, random } = frame;
  const series = () => {
    const [x, y] = [width * (0.2 + random(0.6)), height * (0.2 + random(0.6))];
    const color = anyColor(random, 110);
    return Array.from({ length: countFor(frame, 10_000) }, () => ({
      circle: [x + 0.25 * width * bell(random), y + 0.25 * height * bell(random), 1.5 + random(2)],
      color,
    }));
  };
  return [
    background(frame, WHITE),
    ...grid(frame, 120, height, (x) => [
      { rect: [x, 0, 1, height], color: RULE },
      label(String(x), x + 4, height - 6, 12),
    ]),
    ...grid(frame, width, 90, (_, y) => [{ rect: [0, y, width, 1], color: RULE }]),
    ...Array.from({ length: 5 }, series).flat(),
  ];
}

function card(x, y, random, shadow) {
  const shade = (centreX, centreY, radius) => {
    const colors = [0, 0, 0].map(() => anyColor(random, 255));
    return { color: WHITE, gradient: { kind: "linear", x: centreX, y: centreY, radius, colors } };
  };
  const trend = Array.from({ length: 24 }, (_, at) => [x + 28 + 8 * at, y + 100 + random(24)]);
  const rect = [x + 14, y + 12, 212, 156];
  return [
    { rect, radius: 10, color: WHITE, shadow },
    { rect, radius: 10, color: RULE, width: 1 },
    { circle: [x + 44, y + 42, 16], ...shade(x + 44, y + 42, 16) },
    label(sentence(random, 16), x + 70, y + 40, 16),
    label(sentence(random, 22), x + 70, y + 57, 12, [100, 110, 130, 255]),
    { rect: [x + 28, y + 74, 184, 8], radius: 4, color: RULE },
    { rect: [x + 28, y + 74, 20 + random(160), 8], radius: 4, ...shade(x + 120, y + 78, 90) },
    { path: polyline(trend), width: 2, round: true, color: anyColor(random, 255) },
    { rect: [x + 28, y + 134, 96, 24], radius: 6, ...shade(x + 76, y + 146, 48) },
    label(sentence(random, 10), x + 40, y + 151, 13, WHITE),
    { image: [x + 184, y + 132, 28, 28], smoothing: "medium", color: WHITE },
  ];
}

const dashboard = (shadow) => (frame) => [
  background(frame, [243, 245, 249, 255]),
  ...grid(frame, 240, 180, (x, y) => card(x, y, frame.random, shadow)),
];

/** Columns of small print, with headings, ruled tables and line figures. */
function document(frame) {
  const { random } = frame;
  const lines = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();
  const prose = (x, y) => lines(6, (at) => label(sentence(random, 78), x, y + 15 * at, 11));
  const table = (x, y) =>
    lines(5, (row) => [
      { rect: [x, y + 17 * row + 5, 420, 0.75], color: INK },
      ...lines(5, (column) => label(random(999).toFixed(1), x + 84 * column, y + 17 * row, 10)),
    ]);
  const figure = (x, y) =>
    lines(8, (at) => {
      const near = (shift) => point([x + 52 * at + shift, y + random(80)]);
      const path = `M${near(0)}C${near(15)} ${near(30)} ${near(48)}`;
      return { path, width: 1.25, color: anyColor(random, 255) };
    });
  return [
    background(frame, WHITE),
    ...grid(frame, 480, 135, (x, y) => [
      label(sentence(random, 30), x + 30, y + 24, 17),
      ...pick(random, [prose, prose, prose, table, figure])(x + 30, y + 44),
    ]),
  ];
}

export const pictureScenes = {
  map,
  roads,
  "scatter plot": scatterPlot,
  "flat dashboard": dashboard(0),
  "dashboard with shadows": dashboard(5),
  document,
};
