// The canvas beside @napi-rs/canvas: the cost of recording calls, and libraries from call to pixels.
import { basename } from "node:path";
import { connect } from "paintwire";
import { corpusDocuments } from "../e2e/canvas/documents.js";
import {
  charts,
  lottiePlayer,
  paintwireKit,
  pdfScene,
  pixelsOf,
  referenceKit,
  svgScene,
} from "../e2e/canvas/libraries.js";
import { startServer } from "../e2e/support/paintwire.js";
import { seededRandom } from "../e2e/support/random.js";
import { disagreement, geometricMean } from "./measure.js";
import { figure, printHead, printRow, speedUp } from "./report.js";

const DRAWS = 20_000;
const RUNS = 15;
/** Past this, a race stops early. */
const RACE_MS = 6000;
const random = seededRandom(1);
const xs = Float64Array.from({ length: DRAWS }, () => random(1900));
const ys = Float64Array.from({ length: DRAWS }, () => random(1060));
const COLORS = Array.from({ length: 16 }, (_, at) => `hsl(${at * 22}, 70%, 50%)`);
const WORDS = Array.from({ length: 200 }, (_, at) => `Label ${at}`);
let serial = 0;

/** Each makes one draw at a place, with the calls that usually go with it. */
const CALLS = {
  rects(context, x, y, at) {
    context.fillStyle = COLORS[at & 15];
    context.fillRect(x, y, 12, 8);
  },
  "rects in new colours"(context, x, y) {
    context.fillStyle = `rgba(${++serial & 255}, ${(serial >> 8) & 255}, ${(serial >> 16) & 255}, 0.5)`;
    context.fillRect(x, y, 12, 8);
  },
  circles(context, x, y) {
    context.beginPath();
    context.arc(x, y, 4, 0, 2 * Math.PI);
    context.fill();
  },
  "round rects"(context, x, y) {
    context.beginPath();
    context.roundRect(x, y, 40, 20, 5);
    context.stroke();
  },
  polylines(context, x, y) {
    context.beginPath();
    context.moveTo(x, y);
    for (let step = 1; step < 10; step++) context.lineTo(x + 4 * step, y + (step & 1) * 9);
    context.stroke();
  },
  "turned curves"(context, x, y, at) {
    context.save();
    context.translate(x, y);
    context.rotate(at);
    context.beginPath();
    context.moveTo(0, 0);
    context.bezierCurveTo(5, -9, 15, -9, 20, 0);
    context.quadraticCurveTo(10, 9, 0, 0);
    context.fill();
    context.restore();
  },
  "one Path2D"(context, x, y, _, { path }) {
    context.setTransform(1, 0, 0, 1, x, y);
    context.fill(path);
  },
  "clipped rects"(context, x, y) {
    context.save();
    context.beginPath();
    context.rect(x, y, 10, 10);
    context.clip();
    context.fillRect(x - 5, y - 5, 12, 12);
    context.restore();
  },
  "new gradients"(context, x, y) {
    const gradient = context.createLinearGradient(x, y, x + 20, y);
    gradient.addColorStop(0, "red");
    gradient.addColorStop(1, "blue");
    context.fillStyle = gradient;
    context.fillRect(x, y, 20, 10);
  },
  sprites: (context, x, y, _, { sprite }) => context.drawImage(sprite, x, y),
  "repeated text": (context, x, y, at) => context.fillText(WORDS[at % WORDS.length], x, y),
  "new text": (context, x, y) => context.fillText(`Item ${++serial}`, x, y),
  measureText: (context, _x, _y, at) => context.measureText(WORDS[at % WORDS.length]).width,
};

/** Each prepares for a kit, untimed, and gives a function that draws the scene. */
function scenes() {
  const byFile = (library, kind, prepare) =>
    corpusDocuments(kind).map((file) => [
      `${library} ${basename(file)}`,
      (kit, session) => prepare(kit, file, session),
    ]);
  return [
    ...Object.entries(charts).map(([name, draw]) => [name, (kit) => () => draw(kit)]),
    ...byFile("pdf.js", "pdf", (kit, file, session) => () => pdfScene(kit, file, session)),
    ...byFile("canvg", "svg", (kit, file) => () => svgScene(kit, file)),
    ...byFile("lottie-web", "lottie", (kit, file) => {
      const show = lottiePlayer(kit, file);
      return (run) => show(0.2 + (run % 8) / 12);
    }),
  ];
}

export function rows() {
  return [
    ...Object.entries(CALLS).map(([name, call]) => ({ name: `recording ${name}`, call })),
    ...scenes().map(([name, prepare]) => ({ name, prepare })),
  ];
}

/** The fastest time of each. They take turns, so that a busy moment slows both. */
async function race(contenders) {
  const best = contenders.map(() => Infinity);
  const deadline = performance.now() + RACE_MS;
  for (let run = 0; run < RUNS && (run < 2 || performance.now() < deadline); run++) {
    for (const [at, contender] of contenders.entries())
      best[at] = Math.min(best[at], await contender(run));
  }
  return best;
}

function recorder(kit, call) {
  kit.activate();
  const sprite = kit.createCanvas(16, 16);
  sprite.getContext("2d").fillRect(2, 2, 12, 12);
  const props = { sprite, path: new Path2D("M0 0l8 3 8-3-3 8 3 8-8-3-8 3 3-8z") };
  return async () => {
    const context = kit.createCanvas(1920, 1080).getContext("2d");
    context.font = "13px Liberation Sans";
    const start = performance.now();
    for (let at = 0; at < DRAWS; at++) call(context, xs[at], ys[at], at, props);
    return performance.now() - start;
  };
}

async function benchRecording(chosen, kits) {
  printHead("Canvas calls: nanoseconds a draw", "Draw", "Paintwire", "@napi-rs/canvas", "Speed-up");
  const ratios = [];
  for (const { name, call } of chosen) {
    const times = await race(kits.map((kit) => recorder(kit, call)));
    ratios.push(times[1] / times[0]);
    printRow(
      name.replace("recording ", ""),
      ...times.map((time) => figure((1e6 * time) / DRAWS)),
      speedUp(ratios.at(-1)),
    );
  }
  printRow("**Geometric mean**", "", "", `**${speedUp(geometricMean(ratios))}**`);
}

async function benchLibraries(chosen, kits, session) {
  printHead(
    "Libraries: milliseconds from the first call to pixels",
    "Scene",
    "Paintwire",
    "@napi-rs/canvas",
    "Speed-up",
    "Off by over 64",
  );
  const ratios = [];
  for (const { name, prepare } of chosen) {
    const pictures = [];
    const contenders = kits.map((kit, at) => {
      const draw = prepare(kit, session);
      return async (run) => {
        kit.activate();
        const start = performance.now();
        pictures[at] = pixelsOf(await draw(run));
        return performance.now() - start;
      };
    });
    const times = await race(contenders);
    ratios.push(times[1] / times[0]);
    printRow(name, ...times.map(figure), speedUp(ratios.at(-1)), disagreement(...pictures));
  }
  printRow("**Geometric mean**", "", "", `**${speedUp(geometricMean(ratios))}**`, "");
}

export async function run(chosen) {
  const server = await startServer();
  const session = await connect(server.socketUrl("bench"));
  const kits = [paintwireKit(session), referenceKit];
  const calls = chosen.filter(({ call }) => call);
  if (calls.length > 0) await benchRecording(calls, kits);
  if (calls.length < chosen.length)
    await benchLibraries(
      chosen.filter(({ prepare }) => prepare),
      kits,
      session,
    );
  await session.close();
  await server.stop();
}
