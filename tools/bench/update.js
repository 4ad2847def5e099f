// Copies the benchmark's output into the docs. The table that follows `<!-- bench: TITLE -->` in a
// page is replaced by the one that was printed under that title.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../tests/e2e/support/paintwire.js";
import { drawChart } from "./chart.js";

const PAGES = ["docs/benchmarks.md", "docs/internals/vulkan.md"];
const CHART = "docs/images/performance.svg";
const PRINTED = /^### (.+)\n\n((?:\|.*\n)+)/gm;
const PLACED = /^<!-- bench: (.+) -->\n((?:\|.*\n)*)/gm;

const tablesIn = (text, pattern) =>
  new Map([...text.matchAll(pattern)].map(([, title, table]) => [title, table]));
const linesOf = (table) => table.split("\n").filter(Boolean);

/** Several suites add to the targets, so a row stays until its own suite runs again. */
function mergeRows(table, fresh) {
  const rows = new Map(linesOf(table + fresh).map((line) => [line.split("|")[1], line]));
  return `${[...rows.values()].join("\n")}\n`;
}

function updatePage(file, tables) {
  const page = readFileSync(file, "utf8").replace(PLACED, (whole, title, table) => {
    const fresh = tables.get(title);
    if (!fresh) return whole;
    return `<!-- bench: ${title} -->\n${title === "Targets" ? mergeRows(table, fresh) : fresh}`;
  });
  writeFileSync(file, page);
  return page;
}

/** A table as an object for each row, keyed by the headings. */
function parseTable(table = "") {
  const cells = (line) => line.split("|").map((cell) => cell.trim());
  const [headings, , ...rows] = linesOf(table).map(cells);
  return rows.map((row) => Object.fromEntries(row.map((cell, at) => [headings[at], cell])));
}

export function updateDocs(output) {
  const tables = tablesIn(`${output}\n`, PRINTED);
  const files = PAGES.map((page) => join(root, page));
  const text = files.map((file) => updatePage(file, tables)).join("\n");
  const placed = tablesIn(text, PLACED);
  const chart = drawChart((title) => parseTable(placed.get(title)));
  writeFileSync(join(root, CHART), chart);
  const count = [...tables.keys()].filter((title) => placed.has(title)).length;
  console.error(`\nUpdated ${count} tables in the docs, and ${CHART}`);
}
