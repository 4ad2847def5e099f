// `./dev capture PAGE FOLDER`: saves a page as a folder that `paintwire` takes as input.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { exitOnSignals, PAGE_ARGUMENTS, PAGE_USAGE, pageOptionsOf } from "../pages/arguments.js";
import { isAddress, type PageOptions, urlOf } from "../pages/page.js";
import { capturePage } from "../pages/still.js";

const USAGE = `Usage: ./dev capture PAGE FOLDER [OPTION...]

Writes layers.json, a Skia picture for each layer and chromium.png into FOLDER, which must be
new or empty. PAGE is an address or an HTML file.

${PAGE_USAGE}`;

interface Request {
  page: string;
  folder: string;
  options: PageOptions;
}

function readArguments(): Request | undefined {
  const options = { ...PAGE_ARGUMENTS, help: { type: "boolean" } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.help) return undefined;
  if (positionals.length !== 2) throw new Error("give a page and a folder");
  return { page: positionals[0], folder: positionals[1], options: pageOptionsOf(values) };
}

async function capture({ page, folder, options }: Request): Promise<void> {
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw new Error(`${folder} is not empty`);
  if (!isAddress(page) && /\.svgz?$/i.test(page))
    throw new Error(`${page} would run its scripts as a page; paintwire-draw records SVG files`);
  const { manifest, files } = await capturePage(urlOf(page), options).catch((cause) => {
    throw new Error(`${page}: ${cause.message}`, { cause });
  });
  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of files) writeFileSync(join(folder, name), bytes);
  writeFileSync(join(folder, "layers.json"), `${JSON.stringify(manifest, null, 1)}\n`);
}

let request: Request | undefined;
try {
  exitOnSignals();
  request = readArguments();
  if (request) await capture(request);
  else console.log(USAGE);
} catch (error) {
  const [line] = (error as Error).message.split("\n");
  console.error(`capture: ${line}${request ? "" : `\n\n${USAGE}`}`);
  process.exitCode = request ? 1 : 2;
}
