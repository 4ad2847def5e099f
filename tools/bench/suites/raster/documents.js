// The corpus's PDF, SVG and Lottie files, as their libraries draw them, beside native Skia.
import { basename, join } from "node:path";
import { connect } from "paintwire";
import { corpusDocuments } from "../../../../tests/e2e/canvas/support/documents.js";
import {
  lottiePlayer,
  paintwireKit,
  pdfScene,
  pixelsOf,
  referenceKit,
  svgScene,
} from "../../../../tests/e2e/canvas/support/libraries.js";
import { temporaryFolder } from "../../../../tests/e2e/support/paintwire.js";
import { readOnePixel } from "../../peers/skia.js";
import { keepFile } from "../../scenes/index.js";
import { disagreement, geometricMean, processorTime, timeRender } from "../../support/measure.js";
import { figure, printHead, printRow, speedUp } from "../../support/report.js";

const RUNS = 5;
const MAX_MS = 2000;

const DRAW = { pdf: pdfScene, svg: svgScene, lottie: (kit, file) => lottiePlayer(kit, file)(0.5) };

async function record({ name, file, draw }) {
  const recording = join(temporaryFolder(), "document.pwr");
  const session = await connect({ record: recording });
  const kit = paintwireKit(session);
  kit.activate();
  const drawn = await draw(kit, file, session);
  session.createCanvas(drawn.width, drawn.height).getContext("2d").drawImage(drawn, 0, 0);
  await session.commit();
  await session.close();
  keepFile(name, recording);
  return { recording, session };
}

/** Only the last read is timed, so what Skia drew earlier on a scratch canvas is free to it. */
async function timeSkia({ file, draw }, session) {
  let canvases = 0;
  const createCanvas = (...size) => {
    canvases++;
    return referenceKit.createCanvas(...size);
  };
  let [milliseconds, canvas] = [Infinity];
  referenceKit.activate();
  const deadline = performance.now() + MAX_MS;
  for (let run = 0; run < RUNS && performance.now() < deadline; run++) {
    canvases = 0;
    canvas = await draw({ ...referenceKit, createCanvas }, file, session);
    milliseconds = Math.min(
      milliseconds,
      processorTime(() => readOnePixel(canvas)),
    );
  }
  return { milliseconds, picture: pixelsOf(canvas), scratch: canvases - 1 };
}

export const rows = () =>
  Object.entries(DRAW).flatMap(([kind, draw]) =>
    corpusDocuments(kind).map((file) => ({ name: basename(file), file, draw })),
  );

export async function run(chosen) {
  const headings = [
    "Document",
    "Scratch canvases",
    "Skia, ms",
    "Paintwire, ms",
    "Speed-up",
    "Off by over 64",
  ];
  printHead("Documents, one thread", ...headings);
  const ratios = [];
  for (const row of chosen) {
    const { recording, session } = await record(row);
    const skia = await timeSkia(row, session);
    const ours = await timeRender(recording, RUNS);
    ratios.push(skia.milliseconds / ours.milliseconds);
    const times = [skia, ours].map(({ milliseconds }) => figure(milliseconds));
    printRow(
      row.name,
      skia.scratch,
      ...times,
      speedUp(ratios.at(-1)),
      disagreement(ours.picture, skia.picture),
    );
  }
  printRow("Geometric mean", "", "", "", `**${speedUp(geometricMean(ratios))}**`, "");
}
