// Chromium's own picture of an SVG file, taken by Playwright, and how ours differs from it.
import { pathToFileURL } from "node:url";
import { launchChromium } from "../../support/browser.js";
import { compare, readPng } from "../../support/pictures.js";
import { writeFile } from "./pages.js";

const UNHINTED = `<fontconfig><include>/etc/fonts/fonts.conf</include><match target="font">
  <edit name="hinting"><bool>false</bool></edit><edit name="rgba"><const>none</const></edit>
</match></fontconfig>`;

export async function openReference() {
  const fonts = writeFile("fonts.conf", UNHINTED);
  const browser = await launchChromium({
    args: [
      "--disable-lcd-text",
      "--enable-font-subpixel-positioning",
      "--host-resolver-rules=MAP * ~NOTFOUND",
    ],
    env: { ...process.env, FONTCONFIG_FILE: fonts },
  });
  const page = await browser.newPage();
  return {
    async picture(file, { width, height }) {
      await page.setViewportSize({ width, height });
      await page.goto(pathToFileURL(file).href);
      // Playwright's own screenshot needs an HTML document.
      const devtools = await page.context().newCDPSession(page);
      const color = { r: 0, g: 0, b: 0, a: 0 };
      await devtools.send("Emulation.setDefaultBackgroundColorOverride", { color });
      const { data } = await devtools.send("Page.captureScreenshot");
      await devtools.detach();
      return readPng(Buffer.from(data, "base64"));
    },
    close: () => browser.close(),
  };
}

/** What is wrong with `actual`, if more is than the edges of shapes and glyphs explain. */
export function mismatch(actual, expected) {
  const difference = compare(actual, expected);
  const [far, near] = [difference.percentOver(64), difference.percentOver(16)];
  if (far <= 0.5 && near <= 5) return undefined;
  return `${far.toFixed(2)}% of pixels are off by over 64, and ${near.toFixed(2)}% by over 16`;
}
