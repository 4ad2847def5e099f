// A WebSocket relay on loopback, in front of a test's own server, that can change or hold envelopes.
import { once } from "node:events";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { WebSocket, WebSocketServer } from "ws";
import {
  ClientEnvelopeSchema,
  ServerEnvelopeSchema,
} from "../../../../web-client/src/generated/paintwire_pb.js";

/**
 * `toServer(body, client)` sees what clients send. `toClient(body, client)` may change what they
 * get, and holds up that client for as long as it waits. New clients go to `interceptor.server`.
 */
export async function startInterceptor(server, { toServer, toClient } = {}) {
  const listener = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  listener.on("connection", (socket, { url: path }) => {
    const client = { path };
    const upstream = new WebSocket(`ws://127.0.0.1:${interceptor.server.port}${path}`);
    const opened = new Promise((resolve) => upstream.on("open", resolve));
    let delivered = Promise.resolve();
    socket.on("message", (bytes) => {
      toServer?.(fromBinary(ClientEnvelopeSchema, bytes).body, client);
      opened.then(() => upstream.send(bytes));
    });
    upstream.on("message", (bytes) => {
      delivered = delivered.then(async () => {
        const envelope = fromBinary(ServerEnvelopeSchema, bytes);
        await toClient?.(envelope.body, client);
        socket.send(toBinary(ServerEnvelopeSchema, envelope));
      });
    });
    for (const end of [socket, upstream]) end.on("error", () => {});
    socket.on("close", () => upstream.terminate());
    upstream.on("close", () => delivered.then(() => socket.close()));
  });
  await once(listener, "listening");
  const interceptor = {
    server,
    origin: `ws://127.0.0.1:${listener.address().port}`,
    close: () => listener.close(),
  };
  return interceptor;
}
