// Pages captured from Chromium. They are other people's work, so they live outside the project.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const corpus = process.env.PAINTWIRE_CORPUS;

/** Options for a test that cannot run without the corpus. */
export const needsCorpus = { skip: !corpus && "PAINTWIRE_CORPUS is not set" };

/** Each row of the manifest, keyed by its headings, with the page's `folder` and `screenshot`. */
export function corpusPages() {
  if (!corpus) return [];
  const [headings, ...rows] = readFileSync(join(corpus, "pages/manifest.tsv"), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map((row) => {
    const page = Object.fromEntries(headings.map((heading, column) => [heading, row[column]]));
    const folder = join(corpus, "pages", page.name);
    return { ...page, folder, screenshot: join(folder, "chromium.png") };
  });
}

/** Two city maps and the Ghostscript tiger. Each `folder` is an input, as a page's is. */
export function corpusScenes() {
  const scene = (name) => ({ name, folder: join(corpus, "scenes", `${name}.skp.zst`) });
  return corpus ? ["osm-sf", "osm-chicago", "tiger"].map(scene) : [];
}
