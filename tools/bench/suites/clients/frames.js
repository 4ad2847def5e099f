// Time per frame, and memory, over a long run of commits.
import { connect } from "paintwire";
import { startServer } from "../../../../tests/e2e/support/paintwire.js";
import { middleOf } from "../../support/measure.js";
import { figure, printHead, printRow } from "../../support/report.js";

const FRAMES = 10_000;
const SAMPLE = 1000;
const [WIDTH, HEIGHT] = [800, 600];

function marks(context, frame) {
  for (let mark = 0; mark < 20; mark++)
    context.fillRect((frame * 37 + mark * 101) % WIDTH, (frame * 13 + mark * 59) % HEIGHT, 6, 6);
  context.fillText(`Frame ${frame}`, frame % WIDTH, frame % HEIGHT);
}

const FRAME_KINDS = {
  "cleared each frame"(context, frame) {
    context.clearRect(0, 0, WIDTH, HEIGHT);
    marks(context, frame);
  },
  "never cleared": marks,
  "scrolled through a scratch canvas"(context, frame, scratch) {
    context.canvas.allowRasterization = scratch.canvas.allowRasterization = true;
    scratch.reset();
    scratch.drawImage(context.canvas, -1, 0);
    context.reset();
    context.drawImage(scratch.canvas, 0, 0);
    marks(context, frame);
  },
};

export const rows = () => Object.entries(FRAME_KINDS).map(([name, draw]) => ({ name, draw }));

export async function run(chosen) {
  printHead(
    `${FRAMES} canvas frames: median milliseconds from drawing to the commit's acknowledgement`,
    "Canvas",
    `Second ${SAMPLE}`,
    `Last ${SAMPLE}`,
    "Mean of all",
    "Estimated MB on the server",
  );
  const server = await startServer();
  for (const { name, draw } of chosen) {
    const session = await connect(server.socketUrl("frames"));
    const context = session.createCanvas(WIDTH, HEIGHT).getContext("2d");
    const scratch = session.createOffscreenCanvas(WIDTH, HEIGHT).getContext("2d");
    const times = [];
    let bytes = 0;
    for (let frame = 0; frame < FRAMES; frame++) {
      const start = performance.now();
      draw(context, frame, scratch);
      await session.commit();
      times.push(performance.now() - start);
      bytes = Math.max(bytes, session.stats.bytesHeld);
    }
    await session.close();
    const medians = [times.slice(SAMPLE, 2 * SAMPLE), times.slice(-SAMPLE)].map(middleOf);
    printRow(
      name,
      ...[...medians, times.reduce((sum, time) => sum + time) / FRAMES, bytes / 2 ** 20].map(
        figure,
      ),
    );
  }
  await server.stop();
}
