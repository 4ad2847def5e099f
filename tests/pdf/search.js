// Searches a published PDF for each word that pdftotext finds in it.
import { isVisible } from "./poppler.js";

/** Boxes are rounded to pixels. */
const MARGIN = 1;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;

/** `pdftotext -bbox` lists a word's characters from left to right, in any script. */
function asTyped(text) {
  if (!RIGHT_TO_LEFT.test(text)) return text;
  return text
    .match(/[\d\p{sc=Latin}\u0660-\u0669\u06f0-\u06f9]+|./gsu)
    .reverse()
    .join("");
}

async function rectsOf(sceneUrl, text, offset = 0) {
  const query = new URLSearchParams({ q: asTyped(text), offset });
  const response = await fetch(`${sceneUrl}/search.json?${query}`);
  // Such as a word that is too long for a query.
  if (response.status === 400) return [];
  if (!response.ok) throw new Error(`search.json answered ${response.status}`);
  const { matches, total } = await response.json();
  const next = offset + matches.length;
  const rest = next < total ? await rectsOf(sceneUrl, text, next) : [];
  return [...matches.flatMap(({ rects }) => rects), ...rest];
}

/** Whether the rect's centre is in the box. A font with no stated height gives a box of none. */
function isWithin([left, top, right, bottom], [x, y, width, height]) {
  const isBetween = (value, min, max) => value >= min - MARGIN && value <= max + MARGIN;
  const isFlat = bottom - top <= MARGIN;
  const isLevel = isFlat ? isBetween(top, y, y + height) : isBetween(y + height / 2, top, bottom);
  return isLevel && isBetween(x + width / 2, left, right);
}

/** The words that no match lies within. `shows` is as in `isVisible`. */
export async function missedWords(sceneUrl, pages, sceneWidth) {
  const answers = new Map();
  const missed = [];
  for (const page of pages) {
    const pageLeft = (sceneWidth - page.picture.width) >> 1;
    for (const word of page.words) {
      const { text, box } = word;
      if (!answers.has(text)) answers.set(text, await rectsOf(sceneUrl, text));
      const isThere = ([x, y, width, height]) =>
        isWithin(box, [x - pageLeft, y - page.top, width, height]);
      if (!answers.get(text).some(isThere)) missed.push({ text, shows: isVisible(page, word) });
    }
  }
  return missed;
}
