// The time from a click to its answer, in scenes of many regions and many instances.
import { connect, Path2D } from "paintwire";
import { openProbe } from "../../../../tests/e2e/picking/probe.js";
import { startServer } from "../../../../tests/e2e/support/paintwire.js";
import { seededRandom } from "../../../../tests/e2e/support/random.js";
import { median } from "../../support/measure.js";
import { seed } from "../../support/options.js";
import { figure, printHead, printRow } from "../../support/report.js";

const SIZE = 1000;
const CLICKS = 201;

/** A grid of ragged polygons, whose bounds overlap as those of counties do. */
const regions = (count, corners) => (context, random) => {
  const columns = Math.ceil(Math.sqrt(count));
  const side = SIZE / columns;
  for (let id = 1; id <= count; id++) {
    const [x, y] = [((id - 1) % columns) + 0.5, Math.floor((id - 1) / columns) + 0.5];
    const path = new Path2D();
    for (let corner = 0; corner < corners; corner++) {
      const [angle, radius] = [(2 * Math.PI * corner) / corners, 0.5 + random(0.3)];
      path.lineTo(side * (x + radius * Math.cos(angle)), side * (y + radius * Math.sin(angle)));
    }
    context.annotatePath(path, { id, tooltip: `Region ${id}` });
  }
};

const instances = (count, hasTooltips) => (context, random) => {
  const dot = new Path2D();
  dot.arc(0, 0, 3, 0, 2 * Math.PI);
  const positions = Float32Array.from({ length: 2 * count }, () => random(SIZE));
  const ids = Uint32Array.from({ length: count }, (_, at) => at + 1);
  const tooltips = hasTooltips ? Array.from(ids, (id) => `Point ${id}`) : undefined;
  context.fillInstances(dot, { positions, units: "screen", ids, tooltips });
};

export const rows = () => [
  { name: "1 region", draw: regions(1, 4) },
  { name: "3,000 regions of 300 corners", draw: regions(3000, 300) },
  { name: "100,000 regions of 12 corners", draw: regions(100_000, 12) },
  { name: "1 region of a million corners", draw: regions(1, 1e6) },
  { name: "1 million instances with tooltips", draw: instances(1e6, true) },
  { name: "10 million instances", draw: instances(1e7, false) },
];

export async function run(chosen) {
  const server = await startServer();
  printHead("Picking, ms", "Scene", "Draw and commit", "Click at 1×", "Tap at 1×", "Click at 100×");
  for (const { name, draw } of chosen) {
    const random = seededRandom(seed);
    const session = await connect(server.socketUrl("picking"), { store: false });
    const start = performance.now();
    draw(session.createCanvas(SIZE, SIZE).getContext("2d"), random);
    await session.commit();
    const times = [performance.now() - start];
    const probe = await openProbe(server.socketUrl("picking"));
    for (const view of [{}, { touch: true }, { zoom: 100 }])
      times.push(await median(CLICKS, () => probe.click(random(SIZE), random(SIZE), view)));
    printRow(name, ...times.map(figure));
    probe.close();
    await session.close();
  }
  await server.stop();
}
