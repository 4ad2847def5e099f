// The canvas beside @napi-rs/canvas: the cost of recording calls, and libraries from call to pixels.
import { basename } from "node:path";
import { connect } from "paintwire";
import { corpusDocuments } from "../../../tests/e2e/canvas/support/documents.js";
import {
  charts,
  lottiePlayer,
  paintwireKit,
  pdfScene,
  pixelsOf,
  referenceKit,
  svgScene,
} from "../../../tests/e2e/canvas/support/libraries.js";
import { startServer } from "../../../tests/e2e/support/paintwire.js";
import { CALLS, DRAWS, drawer } from "../support/calls.js";
import { disagreement, geometricMean, middleOf } from "../support/measure.js";
import { figure, printHead, printRow, speedUp } from "../support/report.js";

const RUNS = 15;
/** Past this, a race stops early. */
const RACE_MS = 6000;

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
  const draw = drawer(kit, Path2D, call);
  return async () => {
    const context = kit.createCanvas(1920, 1080).getContext("2d");
    const start = performance.now();
    draw(context);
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
  printRow("**Median**", "", "", `**${speedUp(middleOf(ratios))}**`, "");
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
