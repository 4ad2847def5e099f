// A TCP relay on loopback, in front of a test's own server: a slow link, or one that breaks.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { PassThrough, Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";

const SLICE_BYTES = 8192;

/** Holds each chunk back for a time, without holding up those behind it. */
function delayLine(milliseconds) {
  if (milliseconds === 0) return new PassThrough();
  return new Transform({
    transform(chunk, _, next) {
      setTimeout(() => this.push(chunk), milliseconds);
      next();
    },
    flush: (done) => setTimeout(done, milliseconds),
  });
}

async function connectToFirst(ports) {
  for (const port of ports) {
    const server = connect({ host: "127.0.0.1", port, noDelay: true });
    if (await once(server, "connect").catch(() => false)) return server;
  }
}

/**
 * `bytesPerSecond` limits each connection from the server to the client, and can be changed.
 * `roundTrip` is in milliseconds. Of several `serverPorts`, the first that accepts gets the client.
 */
export async function startRelay(serverPorts, bytesPerSecond = Infinity, roundTrip = 0) {
  const clients = new Set();

  async function* throttle(chunks) {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
        const slice = chunk.subarray(at, at + SLICE_BYTES);
        if (relay.bytesPerSecond < Infinity)
          await sleep((1000 * slice.length) / relay.bytesPerSecond);
        relay.bytes += slice.length;
        yield slice;
      }
    }
  }

  function carry(client, server) {
    return Promise.race(
      [
        pipeline(client, delayLine(roundTrip / 2), server),
        pipeline(server, throttle, delayLine(roundTrip / 2), client),
      ].map((flow) => flow.catch(() => {})),
    );
  }

  const listener = createServer({ noDelay: true }, async (client) => {
    relay.refused += relay.down;
    if (relay.down) return client.destroy();
    clients.add(client.on("error", () => {}));
    const server = await connectToFirst([serverPorts].flat());
    if (server) await carry(client, server);
    clients.delete(client);
    client.destroy();
    server?.destroy();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");

  const relay = {
    origin: `http://127.0.0.1:${listener.address().port}`,
    bytesPerSecond,
    /** Sent to clients so far. */
    bytes: 0,
    down: false,
    /** Clients that came while it was down. */
    refused: 0,
    /** Breaks every connection, and refuses new ones until `down` is cleared. */
    cut() {
      relay.down = true;
      for (const client of clients) client.destroy();
    },
    /** The clients that there are get nothing more, and stay connected. */
    freeze() {
      for (const client of clients) client.cork();
    },
    close() {
      relay.cut();
      listener.close();
    },
  };
  return relay;
}
