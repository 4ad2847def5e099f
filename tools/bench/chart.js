// The chart of docs/performance.md: each scene's speed-up over each peer, on a logarithmic axis.
import { SIZES, sceneTitle } from "./scenes/index.js";

const [NAMES_WIDTH, PANEL_WIDTH, GAP] = [168, 330, 44];
const [TOP, ROW, BOTTOM] = [84, 17, 30];
const [INK, FAINT, RULE] = ["#1f2937", "#6b7280", "#e5e7eb"];

/** They differ in shape as well as colour. */
const PEERS = {
  Skia: { color: "#2563eb", outline: "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0" },
  Blend2D: { color: "#ea580c", outline: "m0-5.5 5 5.5-5 5.5-5-5.5z" },
};

const text = (x, y, words, style = "") => `<text x="${x}" y="${y}"${style}>${words}</text>`;
const line = (x, y, to, color) => `<path d="M${x} ${y}${to}" stroke="${color}"/>`;
const marker = (x, y, { color, outline }) =>
  `<path d="M${x.toFixed(1)} ${y}${outline}" fill="${color}" fill-opacity=".85"/>`;

/** Each peer that drew the row's scene, with the power of two that it took longer by. */
function powers(row) {
  return Object.entries(PEERS)
    .filter(([name]) => row?.[`${name}, ms`])
    .map(([name, peer]) => [peer, Math.log2(row[`${name}, ms`] / row["Paintwire, ms"])]);
}

function panel({ title, rows }, left, names, [least, most]) {
  const xOf = (power) => left + (PANEL_WIDTH * (power - least)) / (most - least);
  const height = ROW * names.length;
  const ticks = Array.from({ length: most - least + 1 }, (_, at) => least + at);
  return [
    text(left, TOP - 12, title, ' font-weight="bold"'),
    ...names.map((_, at) => line(left, TOP + ROW * (at + 0.5), `h${PANEL_WIDTH}`, RULE)),
    ...ticks.flatMap((power) => {
      const x = xOf(power).toFixed(1);
      const style = ` text-anchor="middle" fill="${FAINT}"`;
      const label = text(x, TOP + height + 16, `${2 ** power}×`, style);
      return [line(x, TOP, `v${height}`, power === 0 ? INK : RULE), label];
    }),
    ...names.flatMap((name, at) => {
      const y = TOP + ROW * (at + 0.5);
      const marks = powers(rows.find((row) => row.Scene === name));
      return marks.map(([peer, power]) => marker(xOf(power), y, peer));
    }),
  ];
}

function legend(right) {
  return Object.entries(PEERS).flatMap(([name, peer], at, all) => {
    const x = right - 80 * (all.length - at);
    return [marker(x, 22, peer), text(x + 10, 26, name)];
  });
}

/** `rowsOf(title)` gives the rows of a printed table. */
export function drawChart(rowsOf) {
  const panels = Object.entries(SIZES).map(([size, { width, height }]) => ({
    title: `${width}×${height}`,
    rows: rowsOf(sceneTitle(size)),
  }));
  const names = panels[0].rows.map((row) => row.Scene);
  const all = panels.flatMap(({ rows }) => rows.flatMap(powers)).map(([, power]) => power);
  const range = [Math.floor(Math.min(0, ...all)), Math.ceil(Math.max(1, ...all))];
  const width = NAMES_WIDTH + panels.length * (PANEL_WIDTH + GAP);
  const height = TOP + ROW * names.length + BOTTOM;
  const title = "How many times faster Paintwire rasterizes than each peer";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}"` +
      ` font-family="Helvetica, Arial, sans-serif" font-size="12" fill="${INK}">`,
    `<title>${title}</title>`,
    `<rect width="${width}" height="${height}" fill="white"/>`,
    text(16, 27, title, ' font-size="16" font-weight="bold"'),
    text(16, 46, "One thread. Left of the dark line, the peer is faster.", ` fill="${FAINT}"`),
    ...legend(width - 10),
    ...names.map((name, at) =>
      text(NAMES_WIDTH - 12, TOP + ROW * (at + 0.5) + 4, name, ' text-anchor="end"'),
    ),
    ...panels.flatMap((one, at) =>
      panel(one, NAMES_WIDTH + at * (PANEL_WIDTH + GAP), names, range),
    ),
    "</svg>\n",
  ].join("\n");
}
