// A book of full pages of text, with an outline and links, for the reader's tests and benchmark.
export const PAGE = { width: 816, height: 1056, pitch: 1072 };
export const TEXT = { left: 96, top: 160, leading: 20, lines: 41, font: "15px serif" };
export const PAGES_PER_CHAPTER = 5;
export const EXTERNAL_LINK = "https://example.com/errata";

const WORDS = `the of and to in a is that for it as with was on by at from which or an but not this
  tide harbour vessel chart current channel sounding beacon anchorage survey depth shoal northern
  eastern approach pilot bearing light marked between entrance passage island water distance winter
  Quay Bay Point Head Rock, miles; ebb. flood, 1874 (see) fathoms. westward, visible sheltered`.split(
  /\s+/,
);

/** Pages and lines count from 1. Each line starts with its own name, such as `p3l12`. */
export function lineOf(page, line) {
  let [text, state] = [`p${page}l${line}`, page * 100 + line];
  while (text.length < 88) {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    text += ` ${WORDS[(state >>> 16) % WORDS.length]}`;
  }
  return text;
}

export const topOf = (page) => (page - 1) * PAGE.pitch;
export const baselineOf = (page, line) => topOf(page) + TEXT.top + (line - 1) * TEXT.leading;

function drawLink(ctx, text, x, y, link) {
  ctx.fillStyle = "#1d4ed8";
  ctx.fillText(text, x, y);
  ctx.annotate(x, y - 14, ctx.measureText(text).width, 19, { link });
}

function drawPage(ctx, page, count) {
  const top = topOf(page);
  ctx.fillStyle = "white";
  ctx.fillRect(0, top, PAGE.width, PAGE.height);
  ctx.fillStyle = "#111";
  ctx.font = "bold 24px serif";
  ctx.fillText(`Heading ${page}`, TEXT.left, top + 90);
  ctx.font = TEXT.font;
  const target = (page + 9) % count;
  drawLink(ctx, `See page ${target + 1}`, TEXT.left, top + 125, `#page=${target + 1}&top=60`);
  drawLink(ctx, "Errata", 300, top + 125, EXTERNAL_LINK);
  ctx.fillStyle = "#111";
  for (let line = 1; line <= TEXT.lines; line++)
    ctx.fillText(lineOf(page, line), TEXT.left, baselineOf(page, line));
}

/** Gives `add(upTo)`, which draws and commits the pages up to that one. */
export function startBook(session, count, labels = []) {
  const ctx = session.createCanvas(PAGE.width, topOf(count) + PAGE.height).getContext("2d");
  session.background = "#e4e6eb";
  return (upTo = count) => {
    for (let page = session.pages.length + 1; page <= upTo; page++) {
      drawPage(ctx, page, count);
      const { width, height } = PAGE;
      session.pages.push({ x: 0, y: topOf(page), width, height, label: labels[page - 1] });
      const link = `#page=${page}`;
      const chapter = session.outline.length + 1;
      if (page % PAGES_PER_CHAPTER === 1)
        session.outline.push({ title: `Chapter ${chapter}`, link, children: [] });
      session.outline.at(-1).children.push({ title: `Section ${page}`, link: `${link}&top=60` });
    }
    session.size = { width: PAGE.width, height: topOf(upTo) + PAGE.height };
    return session.commit();
  };
}
