// What the benchmark prints: Markdown tables, and a table of the targets that they bear on.
const lines = [];
const targets = [];

export const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));
export const kilobytes = (bytes) => figure(bytes / 1000);
export const speedUp = (ratio) => `${figure(ratio)}×`;

export function print(text) {
  lines.push(text);
  console.log(text);
}

/** What has been printed since the last call. */
export const takePrinted = () => lines.splice(0).join("\n");

export function printRow(...cells) {
  print(`| ${cells.join(" | ")} |`);
}

/** The title also names the table in the docs; see update.js. */
export function printHead(title, ...headings) {
  print(`\n### ${title}\n`);
  printRow(...headings);
  print(`|---|${"--:|".repeat(headings.length - 1)}`);
}

function addTarget(measure, goal, measured, met) {
  targets.push([measure, goal, measured, met ? "met" : "**missed**"]);
}

export function ratioTarget(measure, least, ratio) {
  addTarget(measure, `${least}×`, speedUp(ratio), ratio >= least);
}

export function ceilingTarget(measure, most, value, unit) {
  addTarget(measure, `${most}${unit}`, `${figure(value)}${unit}`, value <= most);
}

export function timeTarget(measure, most, milliseconds) {
  ceilingTarget(measure, most, milliseconds, " ms");
}

export function sizeTarget(measure, maxKilobytes, bytes) {
  addTarget(measure, `${maxKilobytes} KB`, `${kilobytes(bytes)} KB`, bytes < 1000 * maxKilobytes);
}

export function printTargets() {
  if (targets.length === 0) return;
  printHead("Targets", "Measure", "Target", "Measured", "");
  for (const cells of targets.splice(0)) printRow(...cells);
}
