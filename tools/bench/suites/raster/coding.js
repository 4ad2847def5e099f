// The bytes of whole pages beside WebP lossless, and the time that encoding them takes.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { WebSocket } from "ws";
import { corpusPages, corpusScenes } from "../../../../tests/e2e/support/corpus.js";
import { startRelay } from "../../../../tests/e2e/support/network/relay.js";
import {
  paintwire,
  snapshot,
  startServer,
  temporaryFolder,
} from "../../../../tests/e2e/support/paintwire.js";
import { compare, readPng } from "../../../../tests/e2e/support/pictures.js";
import {
  ClientEnvelopeSchema,
  ServerEnvelopeSchema,
} from "../../../../web-client/src/generated/paintwire_pb.js";
import { exactness } from "../../support/measure.js";
import { figure, kilobytes, printHead, printRow, speedUp } from "../../support/report.js";

const RUNS = 3;

/** A snapshot, with every byte that the server sent for it. */
export async function countedSnapshot(server, name, quality) {
  const relay = await startRelay(server.port);
  const url = `${relay.origin.replace("http", "ws")}/s/${name}`;
  const picture = await snapshot(url, ["--quality", quality]);
  relay.close();
  return { picture, bytes: relay.bytes };
}

/** Over the pixels that differ alone, so that the exact ones do not flatter it. */
function lossyPsnr(picture, exact) {
  const { psnr, percentOver } = compare(picture, exact);
  return psnr + 10 * Math.log10(percentOver(0) / 100);
}

/** Has the server encode all of a session, and gives the processor time that it reports. */
async function encodingMilliseconds(url, { width, height }) {
  const socket = new WebSocket(url);
  const send = (kind, value) =>
    socket.send(
      toBinary(ClientEnvelopeSchema, create(ClientEnvelopeSchema, { body: { case: kind, value } })),
    );
  await once(socket, "open");
  send("hello", { version: 1, viewer: true });
  send("view", {
    settings: { snapshot: true, lossless: true, stats: true },
    viewport: { sequence: 1, scale: 1, width, height },
  });
  const stats = await new Promise((resolve, reject) => {
    socket.on("message", (bytes) => {
      const { body } = fromBinary(ServerEnvelopeSchema, bytes);
      if (body.case === "error") reject(new Error(body.value.message));
      if (body.case !== "view") return;
      send("view", { acknowledged: body.value.sequence });
      if (body.value.frame?.complete) resolve(body.value.stats);
    });
  });
  socket.terminate();
  return stats.encodeMillis;
}

export const rows = () => [...corpusPages(), ...corpusScenes()];

export async function run(pages) {
  const [png, webp] = ["page.png", "page.webp"].map((file) => join(temporaryFolder(), file));
  printHead(
    "Whole pages",
    "Page",
    "WebP lossless, KB",
    "`lossless`, KB",
    "Smaller by",
    "`auto`, KB",
    "Smaller by",
    "Photos, dB",
    "Encoding, Mpx per CPU-second",
  );
  for (const { name, folder } of pages) {
    const server = await startServer();
    await paintwire(["render", folder, "--backend", "cpu", "-o", png]);
    execFileSync("cwebp", ["-quiet", "-lossless", png, "-o", webp]);
    const [exact, peer] = [readPng(png), statSync(webp).size];
    await server.publish(folder, name);
    const lossless = await countedSnapshot(server, name, "lossless");
    const auto = await countedSnapshot(server, name, "auto");
    const psnr = lossyPsnr(auto.picture, exact);

    const times = [];
    for (let at = 0; at < RUNS; at++) {
      await server.publish(folder, `${name}-${at}`);
      times.push(await encodingMilliseconds(server.socketUrl(`${name}-${at}`), exact));
    }
    await server.stop();
    printRow(
      name,
      kilobytes(peer),
      kilobytes(lossless.bytes) + exactness(compare(lossless.picture, exact).largest === 0),
      speedUp(peer / lossless.bytes),
      kilobytes(auto.bytes),
      speedUp(peer / auto.bytes),
      Number.isFinite(psnr) ? figure(psnr) : "",
      figure((exact.width * exact.height) / 1000 / Math.min(...times)),
    );
  }
}
