// What CanvasKit can replay but not record: SVG filters captured from Chromium, and instances.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Animation, connect, Path2D } from "paintwire";
import { fill, kit } from "../../../../tests/e2e/drawings/kit.js";
import { root, temporaryFolder } from "../../../../tests/e2e/support/paintwire.js";
import { seededRandom } from "../../../../tests/e2e/support/random.js";
import { FRAME, recordAndTime } from "../../peers/canvaskit.js";
import { disagreement, timeRender } from "../../support/measure.js";
import { figure, printHead, printRow, speedUp } from "../../support/report.js";
import { loadPage, timeSkia } from "./pages.js";

// CanvasKit takes a quarter of a second for each copy of a convolution.
const COPIES = 4;
const PAGE_SIDE = 320;
const INSTANCES = 100_000;

const [head, ...figures] = readFileSync(join(root, "tests/e2e/pages/effects.html"), "utf8").split(
  /(?=<figure )/,
);

function captureCopies(markup) {
  const page = join(temporaryFolder(), "page.html");
  const folder = temporaryFolder();
  // Several of the filtered shapes are filled with this figure's gradient.
  const gradients = figures.find((other) => other.includes('id="focal"'));
  writeFileSync(page, head + gradients + markup.repeat(COPIES - 1));
  const size = ["--width", PAGE_SIDE, "--height", PAGE_SIDE];
  execFileSync(process.execPath, [join(root, "web-client/dist/capture.js"), page, folder, ...size]);
  return { input: folder, skia: timeSkia(loadPage(folder)) };
}

async function recordOurs(draw) {
  const record = join(temporaryFolder(), "frame.pwr");
  const session = await connect({ record });
  draw(session.createCanvas(FRAME.width, FRAME.height).getContext("2d"), session);
  await session.commit();
  await session.close();
  return record;
}

function scatter(count) {
  const random = seededRandom(count);
  return Array.from({ length: count }, () => [random(FRAME.width), random(FRAME.height)]);
}

async function instances() {
  const points = scatter(INSTANCES);
  const paint = fill(kit.Color(0, 0, 255, 0.4));
  const input = await recordOurs((context) => {
    const circle = new Path2D();
    circle.arc(0, 0, 2, 0, 2 * Math.PI);
    context.fillStyle = "rgb(0 0 255 / 0.4)";
    context.fillInstances(circle, { positions: Float32Array.from(points.flat()) });
  });
  const skia = recordAndTime((canvas) => {
    for (const [x, y] of points) canvas.drawCircle(x, y, 2, paint);
  });
  return { input, skia };
}

async function animationFrames() {
  const points = scatter(1000);
  const paint = fill(kit.BLUE);
  const input = await recordOurs((context, session) => {
    const frame = session.createOffscreenCanvas(40, 40);
    const animation = new Animation(frame);
    const pen = frame.getContext("2d");
    pen.fillStyle = "blue";
    pen.arc(20, 20, 18, 0, 2 * Math.PI);
    pen.fill();
    animation.addFrame();
    for (const [x, y] of points) context.drawAnimation(animation, 0, x, y, 40, 40);
  });
  const skia = recordAndTime((canvas) => {
    for (const [x, y] of points) canvas.drawCircle(x + 20, y + 20, 18, paint);
  });
  return { input, skia };
}

export const rows = () => [
  ...figures.flatMap((markup) => {
    const name = /id="(fe-.+?)"/.exec(markup)?.[1];
    return name ? { name, make: () => captureCopies(markup) } : [];
  }),
  { name: "100,000 instances", make: instances },
  { name: "1,000 animation frames", make: animationFrames },
];

export async function run(chosen) {
  const headings = ["Frame", "CanvasKit, ms", "Paintwire, ms", "Speed-up", "Off by over 64"];
  printHead("Further effects, one thread", ...headings);
  for (const { name, make } of chosen) {
    const { input, skia } = await make();
    const ours = await timeRender(input, skia.runs);
    const times = [skia, ours].map(({ milliseconds }) => figure(milliseconds));
    const ratio = speedUp(skia.milliseconds / ours.milliseconds);
    printRow(name, ...times, ratio, disagreement(ours.picture, skia.picture));
  }
}
