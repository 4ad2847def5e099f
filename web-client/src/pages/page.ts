// What a still page and a live one have in common: the options, the window and the first load.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "./chromium/browser.js";
import type { BrowserOptions } from "./chromium/options.js";
import { Tab } from "./chromium/tab.js";
import { type Login, logIn } from "./login.js";

export interface PageOptions extends BrowserOptions {
  /** Of the window, in CSS pixels. By default the page is laid out in 1,280 by 800, and shown whole. */
  width?: number;
  height?: number;
  login?: Login;
}

export const MAX_WINDOW_SIDE = 16384;
export const PAGE_BACKGROUND = "#ffffff";
export const FIRST_HEIGHT = 800;
const DEFAULT_WIDTH = 1280;

export function isAddress(input: string): boolean {
  return /^https?:\/\//i.test(input);
}

/** `input` is an address or a path. */
export function urlOf(input: string): string {
  return isAddress(input) || /^file:\/\//i.test(input)
    ? new URL(input).href
    : pathToFileURL(resolve(input)).href;
}

export async function openTab(browser: Browser, options: PageOptions): Promise<Tab> {
  const { width = DEFAULT_WIDTH, height = FIRST_HEIGHT, login } = options;
  const tab = await Tab.open(browser, { width, height });
  if (login) await logIn(tab, login);
  return tab;
}

/** Fails on an error page, which is hardly what was meant to be shown. */
export async function loadPage(
  tab: Tab,
  url: string,
  { quiet }: { quiet: boolean },
): Promise<void> {
  await tab.navigate(url, { quiet });
  const status = await tab.evaluate(() => {
    const [entry] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    return entry?.responseStatus ?? 0;
  }, []);
  if (status >= 400) throw new Error(`its server answers HTTP ${status}`);
}
