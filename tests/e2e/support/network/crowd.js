// Scenes of a known cost, and the viewers and downloads that used to get in a producer's way.
import { once } from "node:events";
import { get } from "node:http";
import { fromBinary } from "@bufbuild/protobuf";
import { ServerEnvelopeSchema } from "../../../../web-client/src/generated/paintwire_pb.js";
import { seededRandom } from "../random.js";
import { envelope, join } from "./socket.js";

export const MEBIBYTE = 2 ** 20;
/** About what the server charges for one rect. */
const RECT_BYTES = 107;

/** Replaces the canvas's drawing with rects that cost the server about `bytes`. */
export function drawCostly(canvas, bytes, seed) {
  const random = seededRandom(seed);
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, canvas.width, canvas.height);
  for (let count = 0; count < bytes / RECT_BYTES; count++) {
    if (count % 64 === 0) context.fillStyle = `rgb(${random(256)} ${random(256)} 0 / 0.5)`;
    context.fillRect(random(canvas.width), random(canvas.height), 3, 3);
  }
}

/**
 * Resolves once a viewer has had its first update. It acknowledges each after `delay` milliseconds,
 * or never. `commits` has those that its frames showed, and `error` what ended it.
 */
export async function startViewer(url, { delay, settings = {}, ...viewport }) {
  const socket = await join(url, { viewer: true });
  const send = (request) => socket.send(envelope("view", request));
  const viewer = {
    socket,
    commits: new Set(),
    look: (change) =>
      send({ viewport: { scale: 1, width: 1024, height: 1024, ...viewport, ...change } }),
  };
  socket.on("message", (bytes) => {
    const { body } = fromBinary(ServerEnvelopeSchema, bytes);
    if (body.case === "error") viewer.error = body.value;
    if (body.case !== "view") return;
    if (body.value.frame) viewer.commits.add(body.value.frame.commit);
    if (delay === undefined) return;
    setTimeout(() => send({ acknowledged: body.value.sequence }), delay).unref();
  });
  send({ settings });
  viewer.look();
  await once(socket, "message");
  return viewer;
}

/** Resolves to the response, once it has begun. Nothing is read unless the caller resumes it. */
export async function startDownload(url) {
  const [response] = await once(get(url, { agent: false }), "response");
  return response.on("error", () => {});
}
