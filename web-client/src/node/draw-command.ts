#!/usr/bin/env node
// `paintwire-draw INPUT TARGET`.
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { isLottieArchive, readLottieArchive } from "../documents/lottie-archive.js";
import { decodeText } from "../documents/text.js";
import {
  abortOnSignal,
  exitOnSignals,
  PAGE_ARGUMENTS,
  PAGE_USAGE,
  pageOptionsOf,
} from "../pages/arguments.js";
import { publishLivePage } from "../pages/live/live-page.js";
import { isAddress, urlOf } from "../pages/page.js";
import { publishPage } from "../pages/still.js";
import { drawPdf, drawSvg, recordLottie } from "./documents.js";
import { pathOf } from "./files.js";
import { type Animation, connect, type Session } from "./index.js";

const USAGE = `Usage: paintwire-draw INPUT TARGET [OPTION...]

Publishes a web page, by its http(s) address or its HTML file, or a PDF, an SVG or a Lottie file.
TARGET is a session, ws://HOST:PORT/s/NAME, or a .pwr file.

  --live           keep a page running, for viewers to use, until Ctrl+C
  --allow ORIGIN   another origin to which they may take a live page; may be repeated
${PAGE_USAGE}
  --loops N        play a Lottie file N times (default 1); "forever" plays until Ctrl+C
  --frame N        show one frame of a Lottie file, and do not play it
  --trusted        run a Lottie file's expressions, which are JavaScript, outside the slow sandbox
  --password TEXT  of a PDF
  --page-seconds N the processor time that one page of a PDF may take (default 10, and 5 a MiB)
  --page-memory N  the MiB of memory that one page of a PDF may take (default 2048)
  --image-memory N the MiB that a PDF's images may take on a server (default 3/4 of a session's)`;

const PDF_BACKGROUND = "#525659";

class UsageError extends Error {}

const isRecording = (target: string) => /\.pwr$/i.test(target) && !target.includes("://");

function limitOf(name: string, value?: string): number | undefined {
  if (value === undefined) return undefined;
  if (Number(value) > 0) return Number(value);
  throw new Error(`--${name} must be a number above 0`);
}

function readArguments() {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const options = {
    ...PAGE_ARGUMENTS,
    live: flag,
    allow: { ...text, multiple: true } as const,
    loops: text,
    frame: text,
    password: text,
    "page-seconds": text,
    "page-memory": text,
    "image-memory": text,
    trusted: flag,
    help: { ...flag, short: "h" },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const loops = values.loops === "forever" ? Infinity : Number(values.loops ?? 1);
    const frame = values.frame === undefined ? undefined : Number(values.frame);
    if (!values.help && positionals.length !== 2) throw new Error("it takes an input and a target");
    if (!(loops >= 1) || !((frame ?? 0) >= 0))
      throw new Error("--loops is from 1 up, and --frame from 0");
    if (values.live && isRecording(positionals[1] ?? "")) throw new Error("--live needs a session");
    if (values.allow && !(values.live && values.allow.every(isAddress)))
      throw new Error("--allow goes with --live, and takes an origin such as https://example.org");
    const page = { ...pageOptionsOf(values), allow: values.allow };
    const limits = {
      pageSeconds: limitOf("page-seconds", values["page-seconds"]),
      pageMemory: limitOf("page-memory", values["page-memory"]),
      imageMemory: limitOf("image-memory", values["image-memory"]),
    };
    const [file, target] = positionals;
    return { ...values, loops, frame, page, limits, file, target };
  } catch (error) {
    throw new UsageError(`${(error as Error).message}; see --help`);
  }
}

type Arguments = ReturnType<typeof readArguments>;

function progressOf(noun: string) {
  return (done: number, total: number) => {
    if (process.stderr.isTTY)
      process.stderr.write(done < total ? `\r${noun} ${done} of ${total}` : "\r\x1b[K");
  };
}

/** Frames that a slow link has no time for are skipped, but the last one always shows. */
async function play(
  session: Session,
  animation: Animation,
  rate: number,
  { loops, frame }: Arguments,
): Promise<void> {
  const { width, height, frameCount } = animation;
  if (frame !== undefined && frame >= frameCount)
    throw new Error(`its frames are 0 to ${frameCount - 1}`);
  const context = session.createCanvas(width, height).getContext("2d");
  const show = (index: number) => {
    context.clearRect(0, 0, width, height);
    context.drawAnimation(animation, ((index % frameCount) + 0.5) / frameCount);
    return session.commit();
  };
  await show(Math.floor(frame ?? 0));
  const last = frame === undefined ? Math.ceil(loops * frameCount) - 1 : 0;
  const start = performance.now();
  for (let index = 0; index < last; ) {
    await sleep(Math.max(0, start + (1000 * (index + 1)) / rate - performance.now()));
    index = Math.min(
      Math.max(index + 1, Math.floor(((performance.now() - start) * rate) / 1000)),
      last,
    );
    await show(index);
  }
}

/** A file with an SVG's name is never a page, since a page runs its scripts. */
function isHtml(file: string, bytes: Buffer): boolean {
  if (/\.(x?html?|svgz?)$/i.test(file)) return /html?$/i.test(file);
  return /^\ufeff?\s*<(!doctype html|html)\b/i.test(bytes.toString("utf8", 0, 1024));
}

/** Without the query or the user's name, either of which may hold a token. */
function viewerAddress(target: string): string {
  const { origin, pathname } = new URL(target);
  return origin.replace(/^ws/, "http") + pathname;
}

function drawPage(session: Session, { file, target, live, page }: Arguments): Promise<void> {
  if (!live) return publishPage(session, urlOf(file), page);
  const onReady = () => console.log(`The page is live at ${viewerAddress(target)}`);
  return publishLivePage(session, urlOf(file), { ...page, onReady }, abortOnSignal());
}

async function draw(session: Session, bytes: Buffer | undefined, given: Arguments): Promise<void> {
  const path = pathOf(given.file) ?? given.file;
  if (!bytes || isHtml(path, bytes)) return drawPage(session, given);
  if (given.live) throw new Error("only a web page can be --live");
  if (given.width || given.height)
    throw new Error("--width and --height are for web pages, and this file has its own size");
  const { password, limits, trusted } = given;
  const folder = dirname(path);
  if (bytes.subarray(0, 1024).includes("%PDF-")) {
    const progress = progressOf("Page");
    session.background = PDF_BACKGROUND;
    await drawPdf(session, bytes, { ...limits, password, preview: true, progress });
    return session.commit();
  }
  const text = isLottieArchive(bytes)
    ? JSON.stringify(readLottieArchive(bytes))
    : decodeText(bytes);
  if (text.startsWith("<")) {
    await drawSvg(session, text, { folder, sandbox: given.page.sandbox });
    return session.commit();
  }
  if (!text.startsWith("{"))
    throw new Error("it is not a web page, a PDF, an SVG or a Lottie file");
  const data = JSON.parse(text);
  const animation = await recordLottie(session, data, {
    folder,
    trusted,
    progress: progressOf("Frame"),
  });
  return play(session, animation, data.fr, given);
}

function readInput(file: string): Promise<Buffer> {
  return readFile(pathOf(file) ?? file).catch((cause) => {
    if (cause.code !== "ENOENT") throw cause;
    const hasHost = /^(localhost|[\w.-]+:\d+|[\w-]+(\.[\w-]+)+(?=\/)|www\.[\w.-]+)(\/|$)/.test(
      file,
    );
    const advice = hasHost ? "; an address starts with http:// or https://" : "";
    throw new Error(`no such file: ${file}${advice}`, { cause });
  });
}

async function main(): Promise<void> {
  const given = readArguments();
  if (given.help) return console.log(USAGE);
  const { file, target } = given;
  exitOnSignals();
  const bytes = isAddress(file) ? undefined : await readInput(file);
  const session = await connect(isRecording(target) ? { record: target } : target, {
    reconnectFor: given.live ? Infinity : undefined,
  });
  await draw(session, bytes, given).catch((cause) => {
    throw new Error(`cannot draw ${file}: ${cause.message}`, { cause });
  });
  await session.close();
}

await main().catch((error) => {
  console.error(`paintwire-draw: ${error.message.split("\n")[0]}`);
  process.exit(error instanceof UsageError ? 2 : 1);
});
