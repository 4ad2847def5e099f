// A bare WebSocket to a session, for tests of the connection itself.
import assert from "node:assert/strict";
import { on, once } from "node:events";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { WebSocket } from "ws";
import {
  ClientEnvelopeSchema,
  CommandListSchema,
  ServerEnvelopeSchema,
} from "../../../../web-client/src/generated/paintwire_pb.js";

export const Code = {
  MALFORMED: 1,
  LIMIT: 3,
  BUDGET: 4,
  UNKNOWN_ID: 5,
  PROTOCOL: 6,
  REPLACED: 7,
  TIMEOUT: 8,
  UNAUTHENTICATED: 11,
  FORBIDDEN: 12,
  DRAINING: 13,
};

export const envelope = (kind, value) =>
  toBinary(ClientEnvelopeSchema, create(ClientEnvelopeSchema, { body: { case: kind, value } }));

export const commandsEnvelope = (...commands) =>
  envelope("commands", {
    data: toBinary(CommandListSchema, create(CommandListSchema, { commands })),
  });

/** An open socket whose `next` resolves to the body of the next envelope. */
export async function openSocket(url, options) {
  const socket = new WebSocket(url, options);
  const messages = on(socket, "message");
  socket.closed = new Promise((resolve) => socket.on("close", resolve));
  socket.next = async () => fromBinary(ServerEnvelopeSchema, (await messages.next()).value[0]).body;
  await once(socket, "open");
  return socket;
}

/** Sends a hello with these fields, and leaves the answer unread. */
export async function sayHello(url, fields) {
  const socket = await openSocket(url);
  socket.send(envelope("hello", { version: 1, ...fields }));
  return socket;
}

export async function join(url, fields) {
  const socket = await sayHello(url, fields);
  const { case: kind, value } = await socket.next();
  assert.equal(kind, "welcome", value.message);
  return Object.assign(socket, { welcome: value });
}

export async function assertRefused(socket, code, pattern) {
  const { case: kind, value } = await socket.next();
  assert.deepEqual([kind, value.code], ["error", code]);
  assert.match(value.message, pattern);
  assert.equal(await socket.closed, code === Code.DRAINING ? 1012 : 1008);
}
