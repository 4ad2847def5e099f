// A page whose first frame is too large to trace gets a second try, in a browser with smaller fonts.
import { Browser, type LaunchOptions } from "./chromium/browser.js";
import { findLargeFaces } from "./chromium/font-subsets.js";
import type { Tab } from "./chromium/tab.js";

export class LargeFontsError extends Error {
  /** `characters` are the page's code points. */
  constructor(readonly characters: Set<number>) {
    super("the page's fonts are too large to trace");
  }
}

/** Throws a `LargeFontsError` if subsets might make the tab's page small enough. */
export async function checkForLargeFonts({ browser, devtools }: Tab): Promise<void> {
  if (browser.hasFontSubsets || findLargeFaces().length === 0) return;
  const { strings } = await devtools.send("DOMSnapshot.captureSnapshot", { computedStyles: [] });
  const characters = new Set<number>();
  for (const text of strings)
    for (const character of text) characters.add(character.codePointAt(0) as number);
  throw new LargeFontsError(characters);
}

/** Runs `use` in a browser of its own, and in one more if it throws a `LargeFontsError`. */
export async function withBrowser<Result>(
  options: LaunchOptions,
  use: (browser: Browser) => Promise<Result>,
): Promise<Result> {
  const browser = await Browser.launch(options);
  return use(browser)
    .finally(() => browser.close())
    .catch((error) => {
      if (!(error instanceof LargeFontsError)) throw error;
      return withBrowser({ ...options, characters: error.characters }, use);
    });
}
