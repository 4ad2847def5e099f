// Drives the installed browsers: those that CHROMIUM and FIREFOX name, or else those on PATH.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";
import { readPng } from "./pictures.js";

function findBrowser(program, variable) {
  if (process.env[variable]) return process.env[variable];
  const found = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!found) throw new Error(`${program} is not on PATH; install it, or set ${variable}`);
  return found;
}

/** This list takes the place of Playwright's own. */
const DISABLED_FEATURES = [
  // Each window would load these pages of the address bar, which takes a second of processor time.
  ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI"],
  // These use the network.
  ["MediaRouter", "DialMediaRouteProvider", "OptimizationHints", "Translate", "HttpsUpgrades"],
  // Playwright turns these off to drive a page.
  ["PaintHolding", "RenderDocument", "DestroyProfileOnBrowserClose"],
  ["AvoidUnnecessaryBeforeUnloadCheckSync", "BoundaryEventDispatchTracksNodeRemoval"],
].flat();

/** Takes Playwright's launch options. The caller closes the browser. */
export function launchChromium({ args = [], ...options } = {}) {
  return chromium.launch({
    executablePath: findBrowser("chromium", "CHROMIUM"),
    args: ["--disable-gpu", "--disable-quic", `--disable-features=${DISABLED_FEATURES}`, ...args],
    ...options,
  });
}

const inFirefox = process.env.PAINTWIRE_BROWSER === "firefox";

/** The options of a test that needs what Playwright can do only in Chromium. */
export const needsChromium = (what) => ({
  skip: inFirefox && `only Chromium's driver has ${what}`,
});

/**
 * Firefox reports two things as if the page had thrown: a socket that fails, and its refusal of the
 * style `body {}`, which Playwright adds for each screenshot.
 */
export const isBrowserNoise = ({ message }) =>
  inFirefox && /( ws:\/\/127\.0\.0\.1|'sha256-YjaKGiklmzC6wjXA513HAMmzus8)/.test(message);

/** The browser for the viewer's tests. This channel drives a stock Firefox, over WebDriver BiDi. */
export function launchBrowser() {
  if (!inFirefox) return launchChromium();
  const executablePath = findBrowser("firefox-esr", "FIREFOX");
  return firefox.launch({ channel: "moz-firefox", executablePath });
}

export async function screenshot(page, options) {
  return readPng(await page.screenshot(options));
}

/** Gives `touch(type, ...fingers)`, where each finger is `[x, y]`. */
export async function touchscreen(page) {
  const devtools = await page.context().newCDPSession(page);
  return (type, ...fingers) =>
    devtools.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: fingers.map(([x, y], id) => ({ x, y, id })),
    });
}

/**
 * A tab that can go into the background. Playwright keeps its own pages visible, so this one is
 * driven through the DevTools protocol alone, which also leaves its sockets unwatched and at full
 * speed. `evaluate` takes a function, and an argument that JSON can hold.
 */
export async function openPlainTab(browser, url) {
  const devtools = await browser.newBrowserCDPSession();
  const tab = await devtools.send("Target.createTarget", { url });
  const cover = await devtools.send("Target.createTarget", {
    url: "about:blank",
    background: true,
  });
  const { sessionId } = await devtools.send("Target.attachToTarget", tab);
  const waiting = [];
  devtools.on("Target.receivedMessageFromTarget", ({ message }) => {
    const { id, result } = JSON.parse(message);
    const thrown = result?.exceptionDetails?.exception?.description;
    waiting[id]?.(thrown ? Promise.reject(new Error(thrown)) : result?.result.value);
  });
  return {
    evaluate: (action, argument = null) =>
      new Promise((resolve, reject) => {
        const expression = `(${action})(${JSON.stringify(argument)})`;
        const params = { expression, returnByValue: true, awaitPromise: true };
        const message = JSON.stringify({
          id: waiting.push(resolve) - 1,
          method: "Runtime.evaluate",
          params,
        });
        devtools.send("Target.sendMessageToTarget", { sessionId, message }).catch(reject);
      }),
    hide: () => devtools.send("Target.activateTarget", cover),
    show: () => devtools.send("Target.activateTarget", tab),
    close: () =>
      Promise.all([tab, cover].map((target) => devtools.send("Target.closeTarget", target))),
  };
}
