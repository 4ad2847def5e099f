import { readdirSync } from "node:fs";
import { join } from "node:path";

/** The paths of the corpus's documents of one kind: `pdf`, `svg` or `lottie`. */
export function corpusDocuments(kind) {
  const corpus = process.env.PAINTWIRE_CORPUS;
  const folder = corpus && join(corpus, "documents", kind);
  return corpus ? readdirSync(folder).map((name) => join(folder, name)) : [];
}
