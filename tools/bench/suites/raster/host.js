// What a cold view costs the server's processor on each back end: the work that a GPU takes away.
import { join } from "node:path";
import { corpusPages } from "../../../../tests/e2e/support/corpus.js";
import { snapshot, startServer } from "../../../../tests/e2e/support/paintwire.js";
import { FRAME } from "../../peers/canvaskit.js";
import { makeScene } from "../../scenes/index.js";
import { publishScene, recordScene, timeView } from "../../support/cold_view.js";
import { disagreement, geometricMean, middleOf } from "../../support/measure.js";
import * as report from "../../support/report.js";

const { figure, kilobytes, printHead, printRow, ratioTarget, speedUp } = report;

const GENERATED = [
  "map",
  "roads",
  "paths",
  "scatter plot",
  "chart lines",
  "noisy line",
  "thin rects",
];

export function rows() {
  const corpus = process.env.PAINTWIRE_CORPUS;
  return [
    ...(corpus ? ["osm-sf", "osm-chicago", "tiger"] : []).map((name) => ({
      name,
      input: () => join(corpus, "scenes", `${name}.skp.zst`),
    })),
    ...GENERATED.map((name) => ({ name, input: () => makeScene(name, "large").file })),
    ...corpusPages().map(({ name, folder }) => ({ name, input: () => folder, isPage: true })),
  ];
}

/** The medians of several views at new zooms, and of the same views again without their tiles. */
async function measure(server, name, scene, runs) {
  const url = server.socketUrl(name.replaceAll(" ", "-"));
  const producer = await publishScene(url, scene);
  // This also decodes the images, and has the allocator find its memory.
  const picture = await snapshot(url, ["--rect", `0,0,${FRAME.width},${FRAME.height}`]);
  const [first, again] = [[], []];
  for (let run = 1; run <= runs; run++) {
    const viewport = { scale: 1 + run / 256, ...FRAME };
    first.push(await timeView(server, url, viewport));
    await producer.dropTiles();
    again.push(await timeView(server, url, viewport));
    const [drawn, redrawn] = [first, again].map((views) =>
      views.at(-1).counted("tiles_rasterized_total"),
    );
    if (drawn !== redrawn) throw new Error(`${name}: ${drawn} tiles were drawn, then ${redrawn}`);
  }
  producer.close();
  const medians = (views) => {
    const of = (key) => middleOf(views.map((view) => view[key]));
    return { ...views.at(-1), own: of("own"), all: of("all"), wall: of("wall") };
  };
  return { picture, first: medians(first), again: medians(again) };
}

/** Resolves to a `name`, `isPage`, and the `native` and `vulkan` results, for each row. */
export async function measureRows(chosen, runs) {
  const [native, vulkan] = [await startServer(), await startServer(["--backend", "vulkan"])];
  const results = [];
  for (const { name, input, isPage } of chosen) {
    const scene = await recordScene(input());
    results.push({
      name,
      isPage,
      native: await measure(native, name, scene, runs),
      vulkan: await measure(vulkan, name, scene, runs),
    });
  }
  await Promise.all([native.stop(), vulkan.stop()]);
  return results;
}

const gain = ({ native, vulkan }, view, key) => native[view][key] / vulkan[view][key];

/** `key` is `own` or `all` for processor time, or `wall`. */
export function printTimes(title, results, key) {
  const headings = ["Native, ms", "Vulkan, ms", "Less by"];
  printHead(
    title,
    "Scene",
    "New zoom: native, ms",
    ...headings.slice(1),
    "Seen before: native, ms",
    ...headings.slice(1),
  );
  for (const result of results) {
    const cells = (view) => [
      figure(result.native[view][key]),
      figure(result.vulkan[view][key]),
      speedUp(gain(result, view, key)),
    ];
    printRow(result.name, ...cells("first"), ...cells("again"));
  }
}

export function printTraffic(title, results) {
  const headings = ["Uploaded, KB a tile", "Seen before", "Read back", "Dispatches a view"];
  printHead(title, "Scene", ...headings, "Invocations a tile", "Viewer's bytes", "Off by over 64");
  for (const { name, native, vulkan } of results) {
    const perTile = ({ counted }, metric) => counted(metric) / counted("gpu_tiles_total");
    printRow(
      name,
      ...[vulkan.first, vulkan.again].map((view) =>
        kilobytes(perTile(view, "gpu_uploaded_bytes_total")),
      ),
      kilobytes(perTile(vulkan.again, "gpu_read_back_bytes_total")),
      vulkan.again.counted("gpu_dispatches_total"),
      figure(perTile(vulkan.again, "gpu_invocations_total")),
      speedUp(vulkan.again.bytes / native.again.bytes),
      disagreement(vulkan.picture, native.picture),
    );
  }
}

export function gains(results, view, key, ofPages = false) {
  return results.filter(({ isPage }) => !!isPage === ofPages).map((row) => gain(row, view, key));
}

export function addTargets(where, results, key) {
  const [again, pages] = [gains(results, "again", key), gains(results, "again", key, true)];
  if (again.length > 0) {
    ratioTarget(`${where}, at a zoom seen before`, 8, geometricMean(again));
    ratioTarget(`${where}, at a zoom seen before, on the worst scene`, 5, Math.min(...again));
    ratioTarget(`${where}, at a new zoom`, 3, geometricMean(gains(results, "first", key)));
  }
  if (pages.length > 0) ratioTarget(`${where}, on pages`, 2, geometricMean(pages));
}

export async function run(chosen) {
  const results = await measureRows(chosen, 1);
  printTimes("Host time for a cold view, without the driver's threads", results, "own");
  printTraffic("Traffic to and from the device", results);
  addTargets("Host time beside the native back end", results, "own");
}
