// The options that every command for pages has.
import { readLogin } from "./login.js";
import { MAX_WINDOW_SIDE, type PageOptions } from "./page.js";

export const PAGE_ARGUMENTS = {
  width: { type: "string" },
  height: { type: "string" },
  login: { type: "string" },
  "no-sandbox": { type: "boolean" },
} as const;

export const PAGE_USAGE = `\
  --width PIXELS   of a page's window (default 1280, and a wider page is shown whole)
  --height PIXELS  of a page's window (default 800, and a taller page is shown whole)
  --login FILE     a page's cookies and storage: a cookies.txt, or Playwright's storage state
  --no-sandbox     run Chromium without its sandbox, as root must; only for input that you trust`;

export interface PageArguments {
  width?: string;
  height?: string;
  login?: string;
  "no-sandbox"?: boolean;
}

function sideOf(name: "width" | "height", values: PageArguments): number | undefined {
  if (values[name] === undefined) return undefined;
  const side = Number(values[name]);
  if (Number.isInteger(side) && side >= 1 && side <= MAX_WINDOW_SIDE) return side;
  throw new Error(`--${name} must be a whole number from 1 to ${MAX_WINDOW_SIDE}`);
}

export function pageOptionsOf(values: PageArguments): PageOptions {
  return {
    width: sideOf("width", values),
    height: sideOf("height", values),
    login: values.login === undefined ? undefined : readLogin(values.login),
    sandbox: values["no-sandbox"] ? false : undefined,
  };
}

let onSignal: (() => void) | undefined;

/** A signal would otherwise end the process without its exit handlers, which clean up. */
export function exitOnSignals(): void {
  for (const [name, code] of Object.entries({ SIGINT: 130, SIGTERM: 143 })) {
    process.on(name, () => {
      if (!onSignal) process.exit(code);
      onSignal();
      onSignal = undefined;
    });
  }
}

/** Lets the next signal ask for an orderly end. One more still exits. */
export function abortOnSignal(): AbortSignal {
  const controller = new AbortController();
  onSignal = () => controller.abort();
  return controller.signal;
}
