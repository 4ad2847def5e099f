// A real PDF with an outline, for the picture of the reader: the prose of the reference pages.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../tests/e2e/support/paintwire.js";

const FOLDER = join(root, "docs/reference");
const STYLE = `body { font: 12pt / 1.4 serif; text-align: justify }
  h1, h2, h3 { font-family: sans-serif } h1 { break-before: page }`;

/** Headings and paragraphs, without their markup. Tables, lists and code are left out. */
function toHtml(markdown) {
  const prose = markdown.replace(/^```[\s\S]*?^```$/gm, "").replace(/\[|\]\(.*?\)|`|\*\*/g, "");
  return prose.split(/\n{2,}/).flatMap((block) => {
    const [, hashes, text] = /^(#*) ?([A-Z][\s\S]*)/.exec(block.replaceAll("<", "&lt;")) ?? [];
    const tag = hashes ? `h${hashes.length}` : "p";
    return text ? `<${tag}>${text}</${tag}>` : [];
  });
}

export async function printManual(browser, path) {
  const pages = readdirSync(FOLDER).map((name) => readFileSync(join(FOLDER, name), "utf8"));
  const tab = await browser.newPage();
  await tab.setContent(
    `<style>@page { margin: 1in } ${STYLE}</style>${pages.flatMap(toHtml).join("")}`,
  );
  await tab.pdf({ path, outline: true, tagged: true });
  await tab.close();
}
