// The canvas beside @napi-rs/canvas: the cost of recording calls, and libraries from call to pixels.
import { basename } from "node:path";
import { connect } from "paintwire";
import { corpusDocuments } from "../../../../tests/e2e/canvas/support/documents.js";
import {
  charts,
  lottiePlayer,
  paintwireKit,
  pdfScene,
  pixelsOf,
  referenceKit,
  svgScene,
} from "../../../../tests/e2e/canvas/support/libraries.js";
import { startServer } from "../../../../tests/e2e/support/paintwire.js";
import { CALLS, DRAWS, drawer } from "../../support/calls.js";
import { disagreement, geometricMean, middleOf } from "../../support/measure.js";
import { figure, printHead, printRow, speedUp } from "../../support/report.js";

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

/** Each draws `size` times on one canvas, which is never cleared whole. */
const HISTORIES = {
  "frames that clear a part": {
    size: 300,
    async draw(session, c, size) {
      for (let frame = 0; frame < size; frame++) {
        c.clearRect(100, 100, 800, 400);
        c.beginPath();
        for (let x = 110; x < 890; x += 4) c.lineTo(x, 300 + 150 * Math.sin(x / 20 + frame));
        c.stroke();
        await session.commit();
      }
    },
  },
  "sprites from a sheet of 4,096 rects": {
    size: 3400,
    async draw(session, c, size) {
      const sheet = session.createOffscreenCanvas(512, 512).getContext("2d");
      const cell = (at) => [8 * (at % 64), 8 * ((at >> 6) % 64), 8, 8];
      for (let at = 0; at < 4096; at++) {
        sheet.fillStyle = `hsl(${at} 70% 50%)`;
        sheet.fillRect(...cell(at));
      }
      for (let at = 0; at < size; at++)
        c.drawImage(sheet.canvas, ...cell(at), 5 * (at % 200), 5 * Math.floor(at / 200), 5, 5);
      await session.commit();
    },
  },
};

export function rows() {
  return [
    ...Object.entries(HISTORIES).map(([name, history]) => ({
      name: `history of ${name}`,
      history,
    })),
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

async function benchHistories(chosen, server) {
  printHead("A canvas's history", "Drawing", "Count", "Producer's CPU, ms", "A new picture, ms");
  for (const { name, history } of chosen) {
    for (const size of [history.size, 10 * history.size]) {
      const session = await connect(server.socketUrl("history"));
      const before = process.cpuUsage();
      await history.draw(session, session.createCanvas(1024, 1024).getContext("2d"), size);
      const { user, system } = process.cpuUsage(before);
      const start = performance.now();
      await (await fetch(`${server.pageUrl("history")}/image.png`)).arrayBuffer();
      const times = [(user + system) / 1000, performance.now() - start];
      printRow(name.replace("history of ", ""), `${size}`, ...times.map(figure));
      await session.close();
    }
  }
}

export async function run(chosen) {
  const server = await startServer();
  const session = await connect(server.socketUrl("bench"));
  const kits = [paintwireKit(session), referenceKit];
  const calls = chosen.filter(({ call }) => call);
  if (calls.length > 0) await benchRecording(calls, kits);
  const libraries = chosen.filter(({ prepare }) => prepare);
  if (libraries.length > 0) await benchLibraries(libraries, kits, session);
  const histories = chosen.filter(({ history }) => history);
  if (histories.length > 0) await benchHistories(histories, server);
  await session.close();
  await server.stop();
}
