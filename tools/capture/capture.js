#!/usr/bin/env node
// Captures a page from the installed Chromium into a folder that `paintwire` takes as input.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";
import { describeLayers } from "./layers.js";
import { findBackdropBoxes, holdStill } from "./page.js";
import { readLayerTrees } from "./trees.js";

const usage = `Usage: ./dev capture PAGE FOLDER [--width PIXELS] [--height PIXELS]

Writes layers.json, a Skia picture for each layer and chromium.png into FOLDER, which must be
new or empty. PAGE is a URL or a file. The width is 1280, and the height that of the page.
Chromium runs without its sandbox, so capture only pages that you trust.`;

const tallestWindow = 16384;

// Paintwire draws text unhinted, in greyscale.
const fontSettings = `<fontconfig>
  <include>/etc/fonts/fonts.conf</include>
  <match target="font">
    <edit name="hinting"><bool>false</bool></edit>
    <edit name="hintstyle"><const>hintnone</const></edit>
    <edit name="rgba"><const>none</const></edit>
  </match>
</fontconfig>`;

function launch(scratch) {
  fs.writeFileSync(join(scratch, "fonts.conf"), fontSettings);
  return chromium.launch({
    executablePath:
      process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    env: { ...process.env, FONTCONFIG_FILE: join(scratch, "fonts.conf") },
    args: [
      "--disable-gpu",
      "--disable-lcd-text",
      "--enable-font-subpixel-positioning",
      "--disable-site-isolation-trials", // so that frames paint into the page's own layers
      // The renderer itself writes the pictures and logs its layer trees.
      "--enable-gpu-benchmarking",
      "--no-sandbox",
      "--no-zygote",
      "--enable-logging",
      `--log-file=${join(scratch, "log")}`,
      "--vmodule=layer_tree_host_impl=3",
    ],
  });
}

/** The pictures in `folder`, back to front, each with the size in its header. */
function listPictures(folder) {
  return fs.readdirSync(folder).map((_, index) => {
    const file = `layer_${index}.skp`;
    const bytes = fs.readFileSync(join(folder, file));
    return { file, size: [bytes.readFloatLE(20), bytes.readFloatLE(24)] };
  });
}

async function capture(browser, url, size, scratch) {
  const page = await browser.newPage({ viewport: { height: 800, ...size } });
  const response = await page.goto(url);
  if (response && response.status() >= 400) throw new Error(`${url}: HTTP ${response.status()}`);
  // Some pages never stop fetching.
  await page.waitForLoadState("networkidle", { timeout: 10_000 }).catch(() => {});
  const pageHeight = await page.evaluate(() => document.documentElement.scrollHeight);
  const viewport = { height: Math.min(pageHeight, tallestWindow), ...size };
  await page.setViewportSize(viewport);
  const session = await page.context().newCDPSession(page);
  await holdStill(page, session);

  const output = join(scratch, "output");
  const screenshot = await page.screenshot({ caret: "initial" });
  await page.evaluate((folder) => chrome.gpuBenchmarking.printToSkPicture(folder), output);
  const pictures = listPictures(output);
  const trees = readLayerTrees(join(scratch, "log"), pictures);
  const { layers, warnings } = describeLayers(trees, await findBackdropBoxes(session));
  if (!size.height && pageHeight > tallestWindow) {
    warnings.push(`the page is cut off after ${tallestWindow} of its ${pageHeight} pixels`);
  }
  const manifest = { ...viewport, background: "#ffffff", layers };
  fs.writeFileSync(join(output, "layers.json"), `${JSON.stringify(manifest, null, 1)}\n`);
  fs.writeFileSync(join(output, "chromium.png"), screenshot);
  return { output, warnings };
}

function parseCommandLine() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { width: { type: "string" }, height: { type: "string" }, help: { type: "boolean" } },
  });
  const { help, ...lengths } = { width: "1280", ...values };
  if (help) return undefined;
  if (positionals.length !== 2) throw new Error("give a page and a folder");
  const size = {};
  for (const [name, text] of Object.entries(lengths)) {
    size[name] = Number(text);
    if (!Number.isInteger(size[name]) || size[name] < 1 || size[name] > tallestWindow) {
      throw new Error(`--${name} must be a whole number from 1 to ${tallestWindow}`);
    }
  }
  const [page, folder] = positionals;
  const url = /^[a-z]+:\/\//i.test(page) ? page : pathToFileURL(resolve(page)).href;
  return { url, folder, size };
}

async function run({ url, folder, size }) {
  if (fs.existsSync(folder) && fs.readdirSync(folder).length > 0) {
    throw new Error(`${folder} is not empty`);
  }
  const scratch = fs.mkdtempSync(join(tmpdir(), "paintwire-capture-"));
  let browser;
  try {
    browser = await launch(scratch);
    const { output, warnings } = await capture(browser, url, size, scratch);
    // Or the copy would make it as private as the scratch folder, and shut out a container's user.
    fs.mkdirSync(folder, { recursive: true });
    fs.cpSync(output, folder, { recursive: true });
    for (const warning of warnings) console.error(`capture: warning: ${warning}`);
  } finally {
    await browser?.close();
    fs.rmSync(scratch, { recursive: true });
  }
}

let request;
try {
  request = parseCommandLine();
  if (request) await run(request);
  else console.log(usage);
} catch (error) {
  console.error(`capture: ${error.message.split("\n")[0]}${request ? "" : `\n\n${usage}`}`);
  process.exitCode = request ? 1 : 2;
}
