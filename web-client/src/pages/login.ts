// What lets the browser see a page behind a login: a file of cookies, or of cookies and storage.
import { readFileSync } from "node:fs";
import type { Protocol } from "devtools-protocol";
import type { Tab } from "./chromium/tab.js";

interface Storage {
  origin: string;
  localStorage: { name: string; value: string }[];
}

export interface Login {
  cookies: Protocol.Network.CookieParam[];
  origins: Storage[];
}

/** The format of curl, wget and browsers' exporters. */
function parseCookieJar(text: string): Login {
  const cookies = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const entry = line.replace(/^#HttpOnly_/, "");
    if (!entry.trim() || entry.startsWith("#")) return [];
    const [host, subdomains, path, secure, expires, name, value = ""] = entry.split("\t");
    if (name === undefined) throw new Error(`line ${index + 1} lacks a cookie's seven fields`);
    const domain = `${subdomains === "TRUE" ? "." : ""}${host.replace(/^\./, "")}`;
    const flags = { secure: secure === "TRUE", httpOnly: entry !== line };
    return { name, value, domain, path, expires: Number(expires) || undefined, ...flags };
  });
  return { cookies, origins: [] };
}

/** Reads a cookies.txt, or the JSON of Playwright's `storageState`. */
export function readLogin(path: string): Login {
  const text = readFileSync(path, "utf8").trimStart();
  try {
    if (!text.startsWith("{")) return parseCookieJar(text);
    const { cookies = [], origins = [] } = JSON.parse(text);
    return { cookies, origins };
  } catch (cause) {
    // A parser's message would quote the secrets.
    const fault = cause instanceof SyntaxError ? "it is not valid JSON" : (cause as Error).message;
    throw new Error(`cannot log in with ${path}: ${fault}`);
  }
}

/** Runs in each new document, and leaves alone what the page has stored since. */
function fillStorage(origins: Storage[]): void {
  const items = origins.find(({ origin }) => origin === location.origin)?.localStorage ?? [];
  for (const { name, value } of items)
    if (localStorage.getItem(name) === null) localStorage.setItem(name, value);
}

export async function logIn({ devtools }: Tab, { cookies, origins }: Login): Promise<void> {
  await devtools.send("Network.setCookies", { cookies });
  if (origins.length === 0) return;
  await devtools.send("Page.addScriptToEvaluateOnNewDocument", {
    source: `(${fillStorage})(${JSON.stringify(origins)})`,
    worldName: "paintwire",
  });
}
