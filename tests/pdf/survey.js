// `./dev test pdf FOLDER`: draws each PDF there to a server and to a recording, beside pdftoppm.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "paintwire";
import { drawPdf } from "paintwire/documents";
import { render, snapshot, startServer, temporaryFolder } from "../e2e/support/paintwire.js";
import { writePng } from "../e2e/support/pictures.js";
import { comparePage, isUndisputed, referencePages, referenceScale } from "./poppler.js";
import { missedWords } from "./search.js";

const PAGES = 3;
const MIN_MATCHING = 0.97;
const MIN_FOUND = 0.99;
/** pdftotext gives such characters for a font that does not say what its glyphs mean. */
const GLYPH_CODE = /[\p{Cc}\p{Co}]/u;

const [folder, filter = ""] = process.argv.slice(2);
const names = readdirSync(folder).filter((name) => /\.pdf$/i.test(name) && name.match(filter));
const server = await startServer();
const recording = join(temporaryFolder(), "scene.pwr");

/** The scene down to `bottom`, as `read` gets it once the file has been drawn to `target`. */
async function draw(file, target, read, bottom) {
  const session = await connect(target);
  const scale = referenceScale(file);
  const { width, height } = await drawPdf(session, readFileSync(file), { scale });
  await session.commit();
  await session.close();
  return read([`--rect=0,0,${width},${Math.min(height, bottom)}`]);
}

/** With PAINTWIRE_PICTURES, both pictures of each page that fails are written to that folder. */
function keep(name, actual, expected) {
  const pictures = process.env.PAINTWIRE_PICTURES;
  if (pictures) writePng(join(pictures, `${name}.png`), actual);
  if (pictures) writePng(join(pictures, `${name}.expected.png`), expected);
}

async function checkSearch(name, pages, scene) {
  const words = pages.reduce((count, page) => count + page.words.length, 0);
  const missed = await missedWords(server.pageUrl("scene"), pages, scene.width);
  const some = missed.slice(0, 10).map(({ text }) => JSON.stringify(text));
  if (missed.length > 0)
    console.log(`${name}: search misses ${missed.length} of ${words} words: ${some.join(" ")}`);
  const unseen = missed.filter(({ shows }) => !shows).length;
  const codes = missed.filter(({ text, shows }) => shows && GLYPH_CODE.test(text)).length;
  return { words, missed: missed.length, unseen, codes };
}

async function check(name) {
  const file = join(folder, name);
  const pages = referencePages(file, PAGES);
  const bottom = pages.at(-1).top + pages.at(-1).picture.height;
  const url = server.socketUrl("scene");
  const scenes = [
    await draw(file, url, (args) => snapshot(url, args), bottom),
    await draw(file, { record: recording }, (args) => render(recording, args), bottom),
  ];
  return { ...checkPictures(name, pages, scenes), ...(await checkSearch(name, pages, scenes[0])) };
}

function checkPictures(name, pages, scenes) {
  const results = scenes.flatMap((scene) => pages.map((page) => comparePage(scene, page)));
  const lost = new Set(results.flatMap((result) => result.lost));
  const failed = results.findIndex((result) => !result.matches || result.lost.length > 0);
  if (failed < 0) return { matches: true };

  const { actual, percentOff } = results[failed];
  const index = failed % pages.length;
  const matches = results.every((result) => result.matches);
  const disputed = !matches && !isUndisputed(join(folder, name), pages, index);
  const remarks = [
    `${percentOff.toFixed(1)}% of page ${index + 1} is off`,
    disputed && "MuPDF does not match either",
    lost.size > 0 && `it lost: ${[...lost].slice(0, 10).join(" ")}`,
  ];
  console.log(`${name}: ${remarks.filter(Boolean).join("; ")}`);
  keep(name, actual, pages[index].picture);
  return { matches, disputed, losesText: lost.size > 0 };
}

const results = [];
for (const name of names) {
  results.push(
    await check(name).catch((error) => {
      console.log(`${name}: ${error.message}`);
      return { matches: false, losesText: true };
    }),
  );
}
await server.stop();
const sum = (key) => results.reduce((total, result) => total + (result[key] ?? 0), 0);
const [matching, disputed, losing] = ["matches", "disputed", "losesText"].map(sum);
const [words, missed, unseen, codes] = ["words", "missed", "unseen", "codes"].map(sum);
console.log(`Of ${names.length} files, ${matching} match pdftoppm, and ${losing} lose text.`);
console.log(`On ${disputed} of the others, MuPDF does not match pdftoppm either.`);
console.log(`Of pdftotext's ${words} words, search finds ${words - missed} within their boxes.`);
console.log(`Of the others, ${unseen} leave no mark there, and ${codes} have raw glyph codes.`);
const looksRight = matching > 0 && matching >= MIN_MATCHING * (names.length - disputed);
process.exit(looksRight && losing === 0 && words - missed >= MIN_FOUND * words ? 0 : 1);
