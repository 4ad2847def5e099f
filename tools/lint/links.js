// Checks that each relative link, anchor and picture in the Markdown files resolves.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const FENCED_CODE = /^ *```[\s\S]*?^ *```$/gm;
const INLINE_CODE = /`[^`\n]*`/g;
const LINK = /\]\(([^)\s]+)\)/g;
const HEADING = /^#+ (.*)/gm;

const proseOf = (file) => readFileSync(file, "utf8").replace(FENCED_CODE, "");

/** The anchors that GitHub gives to a file's headings. A repeated one gets a number. */
function anchorsOf(file) {
  const anchors = new Set();
  for (const [, heading] of proseOf(file).matchAll(HEADING)) {
    const slug = heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-");
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}

function resolves(file, link) {
  if (/^\w+:/.test(link)) return true;
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(file), path) : file;
  return existsSync(target) && (!anchor || anchorsOf(target).has(anchor));
}

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));
const listing = ["ls-files", "--cached", "--others", "--exclude-standard", "*.md"];
for (const file of execFileSync("git", listing, { encoding: "utf8" })
  .split("\n")
  .filter(existsSync)) {
  for (const [, link] of proseOf(file).replace(INLINE_CODE, "").matchAll(LINK)) {
    if (resolves(file, link)) continue;
    console.error(`${file}: ${link} does not resolve`);
    process.exitCode = 1;
  }
}
