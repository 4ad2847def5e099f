// The least producer that a viewer's tests need: live commits of rects and annotations, and the
// input that comes back. Written from docs/reference/protocol.md and docs/reference/paint-ops.md.
import { EventEmitter, on, once } from "node:events";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { WebSocket } from "ws";
import {
  ClientEnvelopeSchema,
  CommandListSchema,
  ReplyListSchema,
  ServerEnvelopeSchema,
} from "../../../../web-client/src/generated/paintwire_pb.js";
import { Code } from "./socket.js";

const [ANNOTATE, CUSTOM_DATA, DRAW_RECT] = [0, 5, 15];
const [LINK, TOOLTIP] = [0, 1];
const SOURCE_OVER = 3;

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const floats = (values) => Buffer.from(Float32Array.from(values).buffer);

function op(type, ...fields) {
  const body = Buffer.concat(fields);
  const skip = 4 + 4 * Math.ceil(body.length / 4);
  return Buffer.concat([words(type | (skip << 8)), body], skip);
}

function annotation(kind, rect, text) {
  return op(ANNOTATE, floats(rect), words(kind, Buffer.byteLength(text)), Buffer.from(text));
}

/** A rect is left, top, right, bottom, and a colour is bytes. */
export const ops = {
  rect: (rect, [red, green, blue, alpha = 255]) =>
    op(DRAW_RECT, words(SOURCE_OVER), Buffer.of(red, green, blue, alpha), floats(rect)),
  link: (rect, address) => annotation(LINK, rect, address),
  tooltip: (rect, text) => annotation(TOOLTIP, rect, text),
  customData: (rect, id) => op(CUSTOM_DATA, floats(rect), words(id)),
};

const encode = (schema, fields) => toBinary(schema, create(schema, fields));

export async function connectProducer(url, token, hello = {}) {
  const socket = new WebSocket(url);
  const events = new EventEmitter();
  const inputs = [];
  socket.on("message", (bytes) => {
    const { body } = fromBinary(ServerEnvelopeSchema, bytes);
    // A test may stop its server while the producer is still there.
    if (body.case === "error" && body.value.code !== Code.DRAINING) {
      events.emit("error", new Error(body.value.message));
    }
    if (body.case === "input") inputs.push(body.value);
    if (body.case !== "replies") return;
    for (const { content } of fromBinary(ReplyListSchema, body.value.data).replies) {
      if (content.case === "acknowledged") events.emit("acknowledged");
    }
  });
  await once(socket, "open");
  const send = (kind, value) =>
    socket.send(encode(ClientEnvelopeSchema, { body: { case: kind, value } }));
  send("hello", { version: 1, producer: true, token, ...hello });

  let lastRecord = 0;
  const producer = {
    inputs,
    /** Each layer is its `ops`, with any fields of a Layer. Resolves on the acknowledgement. */
    commit(size, ...layers) {
      producer.send(size, ...layers);
      return once(events, "acknowledged");
    },
    /** Sends `count` commits of one layer without waiting. Resolves once all are acknowledged. */
    async commitAll(size, count, layerOf) {
      const acknowledgements = on(events, "acknowledged");
      for (let at = 0; at < count; at++) producer.send(size, layerOf(at));
      for (let at = 0; at < count; at++) await acknowledgements.next();
      await acknowledgements.return();
    },
    send(size, ...layers) {
      const ids = layers.map(() => ++lastRecord);
      const commands = layers.map((layer, at) => ({
        action: {
          case: "record",
          value: { id: ids[at], begin: true, ops: Buffer.concat(layer.ops), end: true },
        },
      }));
      const placed = layers.map(({ ops: _, ...fields }, at) => ({
        id: at + 1,
        ...size,
        scale: 1,
        opacity: 1,
        records: [ids[at]],
        ...fields,
      }));
      commands.push(
        { action: { case: "commit", value: { layers: placed, size } } },
        { action: { case: "deleteRecords", value: { ids } }, acknowledge: BigInt(lastRecord) },
      );
      send("commands", { data: encode(CommandListSchema, { commands }) });
    },
    /** Resolves once the server has stored the scene. */
    finish() {
      const commands = [{ action: { case: "finish", value: {} }, acknowledge: 1n << 40n }];
      send("commands", { data: encode(CommandListSchema, { commands }) });
      return once(events, "acknowledged");
    },
    close: () => socket.terminate(),
  };
  return producer;
}
