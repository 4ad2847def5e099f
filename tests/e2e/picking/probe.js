// A viewer without a browser, which asks the server what lies at many points.
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { WebSocket } from "ws";
import {
  ClientEnvelopeSchema,
  ServerEnvelopeSchema,
} from "../../../web-client/src/generated/paintwire_pb.js";
import { InputEvent_Kind } from "../../../web-client/src/generated/viewing_pb.js";

/** It asks for no tiles. `click` resolves to the `Hit`, and takes one point at a time. */
export async function openProbe(url) {
  const socket = new WebSocket(url);
  const send = (body) =>
    socket.send(toBinary(ClientEnvelopeSchema, create(ClientEnvelopeSchema, { body })));
  let waiting;
  const next = (field) =>
    new Promise((resolve, reject) => {
      waiting = { field, resolve, reject };
    });
  socket.on("open", () => {
    send({ case: "hello", value: { version: 1, viewer: true } });
    send({ case: "view", value: { viewport: { scale: 1 } } });
  });
  socket.on("error", (error) => waiting.reject(error));
  socket.on("message", (bytes) => {
    const { case: kind, value } = fromBinary(ServerEnvelopeSchema, bytes).body;
    if (kind === "error") waiting.reject(new Error(value.message));
    if (kind !== "view") return;
    send({ case: "view", value: { acknowledged: value.sequence } });
    if (value[waiting.field]) waiting.resolve(value[waiting.field]);
  });
  await next("frame");
  return {
    click(x, y, { zoom = 1, zoomY = zoom, pixelRatio = 1, touch = false } = {}) {
      const viewport = { scale: zoom * pixelRatio, scaleY: zoomY * pixelRatio, pixelRatio };
      const events = [{ kind: InputEvent_Kind.CLICK, x, y, touch }];
      send({ case: "view", value: { viewport, events } });
      return next("hit");
    },
    close: () => socket.close(),
  };
}
