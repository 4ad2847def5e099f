// The libraries that draw documents are optional, so each is loaded when its kind of file comes up.
import { createRequire } from "node:module";
import { join } from "node:path";

export class MissingLibraryError extends Error {
  override readonly name = "MissingLibraryError";
}

const INSTALLS = { PDF: "pdfjs-dist@6.5", Lottie: "lottie-web" };

/** Looks beside this package, and then in the current folder, since npx may run it from its cache. */
export function findPeer(file: string, kind: keyof typeof INSTALLS): string {
  for (const from of [import.meta.url, join(process.cwd(), "index.js")]) {
    try {
      return createRequire(from).resolve(file);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
    }
  }
  throw new MissingLibraryError(
    `${kind} files need a library that is missing. Install it with: npm install ${INSTALLS[kind]}`,
  );
}
