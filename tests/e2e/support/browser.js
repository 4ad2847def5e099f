// Drives the installed Chromium: the one that CHROMIUM names, or else the one on PATH.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { readPng } from "./pictures.js";

function findChromium() {
  const found = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  if (!found) throw new Error("chromium is not on PATH; install it, or set CHROMIUM");
  return found;
}

/** Takes Playwright's launch options. The caller closes the browser. */
export function launchChromium({ args = [], ...options } = {}) {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? findChromium(),
    args: ["--disable-gpu", "--disable-quic", ...args],
    ...options,
  });
}

export async function screenshot(page, options) {
  return readPng(await page.screenshot(options));
}
