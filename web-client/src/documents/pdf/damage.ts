// Says what is wrong with a file, from pdf.js's exceptions and warnings.

const NEEDS_PASSWORD = 1;
/** A whole file has its end marker among this many last bytes. */
const TAIL_BYTES = 1024;
const SPACE = 0x20;
const MAX_LISTED_PAGES = 6;
const MAX_CAUSE_LENGTH = 120;
/** The warnings with which pdf.js leaves something out of a page. */
const LOSS =
  /Unable to decode image|Invalid stream|ignoring (errors during|XObject|sub-stream|Shading|shading|pattern|annotation data|the rest of the image)/;

function isCutShort(bytes: Uint8Array): boolean {
  // Some programs pad a file to whole blocks.
  const end = bytes.findLastIndex((byte) => byte > SPACE) + 1;
  return !Buffer.from(bytes.subarray(Math.max(0, end - TAIL_BYTES), end)).includes("%%EOF");
}

/** pdf.js quotes the cause, with the name of its exception. The file may have had a say in it. */
function causeOf(message: string): string {
  const cause = /: "(?:\w*(?:Error|Exception): )*(.*)"\.?$/s.exec(message)?.[1] ?? message;
  const line = cause.replace(/^Warning: |\.$/g, "").replace(/\p{C}/gu, " ");
  return line.slice(0, MAX_CAUSE_LENGTH);
}

/** The error for a file, or a part of it, that pdf.js could not open. */
export function explain(cause: Error & { code?: number }, bytes: Uint8Array, part = "it"): Error {
  const detail = causeOf(cause.message);
  let message = `${part} is damaged (${detail})`;
  if (cause.name === "PasswordException") {
    const isMissing = cause.code === NEEDS_PASSWORD;
    message = isMissing ? "it needs a password; give it with --password" : "the password is wrong";
  } else if (/encrypt|crypto/i.test(detail)) {
    message = `it is encrypted in a way that no password opens, as with a certificate (${detail})`;
  } else if (isCutShort(bytes)) {
    message = "it is cut short, as by a download that did not finish";
  }
  return new Error(message, { cause });
}

/** Gathers the damage that pdf.js reads past, so that no loss goes untold. */
export class Damage {
  /** The number of the page that is being read. */
  page = 0;
  readonly #pages = new Set<number>();
  #firstCause?: string;

  constructor(private readonly bytes: Uint8Array) {}

  readonly warned = (warning: string): void => {
    if (this.page === 0 || !LOSS.test(warning)) return;
    this.#pages.add(this.page);
    this.#firstCause ??= causeOf(warning);
  };

  /** One line, or undefined if all is well. */
  get message(): string | undefined {
    if (this.#pages.size === 0) {
      return isCutShort(this.bytes) ? "the file is cut short, so parts may be missing" : undefined;
    }
    const pages = [...this.#pages];
    const more = pages.length - MAX_LISTED_PAGES;
    const list =
      pages.slice(0, MAX_LISTED_PAGES).join(", ") + (more > 0 ? ` and ${more} more` : "");
    const noun = pages.length > 1 ? "pages" : "page";
    return `the file is damaged, so parts of ${noun} ${list} may be missing (${this.#firstCause})`;
  }
}
