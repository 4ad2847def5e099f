// Views for which a server has no tiles, with what each costs it. For the suite `host` and the race.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { WebSocket } from "ws";
import { scrape } from "../../../tests/e2e/support/metrics.js";
import { paintwire, temporaryFolder } from "../../../tests/e2e/support/paintwire.js";
import {
  ClientEnvelopeSchema,
  CommandListSchema,
  ReplyListSchema,
  ServerEnvelopeSchema,
} from "../../../web-client/src/generated/paintwire_pb.js";

const [FILE_HEADER, CHUNK_HEADER, ENVELOPE_CHUNK] = [16, 16, 1];
const PART_BYTES = 2 ** 18;
const SENT = 1n << 62n;

/**
 * Milliseconds so far. The server names its threads, so that those of a Vulkan driver can be left
 * out of `own`; a software driver does the device's work on them.
 */
export function processorTime(pid) {
  const time = { own: 0, all: 0 };
  for (const id of readdirSync(`/proc/${pid}/task`)) {
    const read = (file) => readFileSync(`/proc/${pid}/task/${id}/${file}`, "utf8");
    const milliseconds = Number.parseInt(read("schedstat"), 10) / 1e6;
    time.all += milliseconds;
    if (Number(id) === pid || read("comm").startsWith("pwr-")) time.own += milliseconds;
  }
  return time;
}

async function connect(url, hello) {
  const socket = new WebSocket(url);
  const send = (kind, value) =>
    socket.send(
      toBinary(ClientEnvelopeSchema, create(ClientEnvelopeSchema, { body: { case: kind, value } })),
    );
  /** Resolves once `isLast(body, size)` has held for a message. */
  const receive = (isLast) =>
    new Promise((resolve, reject) => {
      socket.removeAllListeners("message").on("message", (bytes) => {
        const { body } = fromBinary(ServerEnvelopeSchema, bytes);
        if (body.case === "error") reject(new Error(body.value.message));
        else if (isLast(body, bytes.length)) resolve();
      });
    });
  await once(socket, "open");
  send("hello", { version: 1, ...hello });
  await receive((body) => body.case === "welcome");
  return { socket, send, receive };
}

function unpack(parts) {
  const bytes = ({ data, compressed }) =>
    compressed ? execFileSync("zstd", ["-d"], { input: data, maxBuffer: 2 ** 30 }) : data;
  return Buffer.concat(parts.map(bytes));
}

/** The lists of commands in the input's recording, which keep their records, and its last commit. */
export async function recordScene(input) {
  const file = join(temporaryFolder(), "scene.pwr");
  await paintwire(["record", input, "-o", file]);
  const bytes = readFileSync(file);
  const [lists, parts] = [[], []];
  for (let at = FILE_HEADER, end; at < bytes.length; at = end) {
    end = at + CHUNK_HEADER + bytes.readUInt32LE(at + 4);
    if (bytes.readUInt32LE(at) !== ENVELOPE_CHUNK) continue;
    const envelope = bytes.subarray(at + CHUNK_HEADER, end);
    parts.push(fromBinary(ClientEnvelopeSchema, envelope).body.value);
    if (parts.at(-1).more) continue;
    const { commands } = fromBinary(CommandListSchema, unpack(parts.splice(0)));
    lists.push(commands.filter(({ action }) => action.case !== "deleteRecords"));
  }
  const commit = lists.flat().findLast(({ action }) => action.case === "commit").action.value;
  return { lists, commit };
}

/** `dropTiles` commits the same records under new layer ids, which no tile belongs to. */
export async function publishScene(url, { lists, commit }) {
  const { socket, send, receive } = await connect(url, { producer: true });
  const sendList = (commands) => {
    const list = toBinary(CommandListSchema, create(CommandListSchema, { commands }));
    for (let at = 0; at < list.length; at += PART_BYTES)
      send("commands", {
        data: list.subarray(at, at + PART_BYTES),
        more: at + PART_BYTES < list.length,
      });
  };
  const command = (action) => {
    sendList([{ acknowledge: SENT, action }]);
    return receive(
      ({ case: kind, value }) =>
        kind === "replies" &&
        fromBinary(ReplyListSchema, unpack([value])).replies.some(
          ({ content }) => content.value === SENT,
        ),
    );
  };
  lists.forEach(sendList);
  await command({ case: "wait", value: {} });
  let layers = commit.layers;
  return {
    dropTiles() {
      layers = layers.map((layer) => ({ ...layer, id: layer.id + layers.length }));
      return command({ case: "commit", value: { ...commit, layers } });
    },
    close: () => socket.terminate(),
  };
}

/** From a new viewer's request to its whole picture. `counted` is what each metric grew by. */
export async function timeView(server, url, viewport) {
  const { socket, send, receive } = await connect(url, { viewer: true });
  const metrics = await scrape(server.origin);
  const [before, start] = [processorTime(server.pid), performance.now()];
  send("view", {
    settings: { snapshot: true, lossless: true, windowBytes: 2 ** 24 },
    viewport: { sequence: 1, ...viewport },
  });
  let bytes = 0;
  await receive(({ case: kind, value }, size) => {
    bytes += size;
    if (kind === "view") send("view", { acknowledged: value.sequence });
    return value.frame?.complete;
  });
  const [wall, after] = [performance.now() - start, processorTime(server.pid)];
  socket.terminate();
  const grown = await scrape(server.origin);
  const counted = (name) => grown[name] - metrics[name];
  return { own: after.own - before.own, all: after.all - before.all, wall, bytes, counted };
}
