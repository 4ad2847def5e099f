// Compares what Paintwire makes of a PDF with what Poppler does.
import { execFileSync } from "node:child_process";
import { blank, compare, crop, paste, readPng, shrink } from "../e2e/support/pictures.js";

const PIXELS_PER_POINT = 96 / 72;
const PAGE_GAP = 16;
/** Pictures are compared in squares of this side, since Poppler snaps lines and images to pixels. */
const CELL = 4;
const MAX_CELL_ERROR = 64;
const MAX_PERCENT_OFF = 1;
/** A word's box whose darkest and lightest pixels differ by this much has the word in it. */
const MIN_CONTRAST = 64;
const ENTITIES = { amp: "&", apos: "'", gt: ">", lt: "<", quot: '"' };

function output(program, ...args) {
  const stdio = ["ignore", "pipe", "ignore"];
  return execFileSync(program, args.map(String), { maxBuffer: 2 ** 30, stdio });
}

/** Each page's words, with their boxes in pixels. */
function wordsByPage(file) {
  const pages = `${output("pdftotext", "-cropbox", "-bbox", file, "-")}`.split("<page ").slice(1);
  const pattern = /xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</g;
  return pages.map((page) =>
    Array.from(page.matchAll(pattern), ([, ...fields]) => ({
      text: fields.pop().replace(/&(\w+);/g, (_, name) => ENTITIES[name]),
      box: fields.map((edge) => Math.round(edge * PIXELS_PER_POINT)),
    })),
  );
}

function contrast({ width, height, data }, [left, top, right, bottom], margin) {
  let [min, max] = [255, 0];
  for (let y = Math.max(top - margin, 0); y < Math.min(bottom + margin, height); y++) {
    for (let x = Math.max(left - margin, 0); x < Math.min(right + margin, width); x++) {
      const at = 4 * (y * width + x);
      const value = (data[at] + data[at + 1] + data[at + 2]) / 3;
      [min, max] = [Math.min(min, value), Math.max(max, value)];
    }
  }
  return max - min;
}

/** Whether Poppler's picture has a mark in the word's box. */
export function isVisible({ picture }, { box }) {
  return contrast(picture, box, 0) >= MIN_CONTRAST;
}

function cells(picture) {
  const [width, height] = [picture.width, picture.height].map((side) => side - (side % CELL));
  return shrink(crop(picture, 0, 0, width, height), CELL);
}

/** Poppler's first `count` pages, each with its words and its place in Paintwire's scene. */
export function referencePages(file, count) {
  let top = 0;
  return wordsByPage(file)
    .slice(0, count)
    .map((words, at) => {
      const range = ["-f", at + 1, "-l", at + 1];
      const picture = readPng(output("pdftoppm", "-cropbox", "-r", 96, "-png", ...range, file));
      top += picture.height + PAGE_GAP;
      return { words, picture, top: top - picture.height - PAGE_GAP };
    });
}

/** The scale at which Poppler draws the file, since it ignores a page's own unit of length. */
export function referenceScale(file) {
  const unit = Number(`${output("mutool", "show", file, "pages/1/UserUnit")}`) || 1;
  return PIXELS_PER_POINT / unit;
}

/** Whether MuPDF matches Poppler on the page with this index. If not, Poppler may well be wrong. */
export function isUndisputed(file, pages, index) {
  const png = output("mutool", "draw", "-q", "-r", 96, "-F", "png", "-o", "-", file, index + 1);
  return comparePage(readPng(png), { ...pages[index], top: 0 }).matches;
}

/** Says whether the page's part of `scene` matches, and which of its words left no mark there. */
export function comparePage(scene, { words, picture, top }) {
  const width = Math.min(picture.width, scene.width);
  const height = Math.min(picture.height, scene.height - top);
  const actual = blank(picture.width, picture.height);
  paste(crop(scene, (scene.width - width) >> 1, top, width, height), actual, 0, 0);
  const percentOff = compare(cells(actual), cells(picture)).percentOver(MAX_CELL_ERROR);
  const lost = words.filter(
    (word) => isVisible({ picture }, word) && contrast(actual, word.box, 1) < MIN_CONTRAST / 4,
  );
  const matches = percentOff <= MAX_PERCENT_OFF;
  return { actual, percentOff, matches, lost: lost.map(({ text }) => text) };
}
