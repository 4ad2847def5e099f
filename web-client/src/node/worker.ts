// A worker for asynchronous jobs that the main thread must block on: a socket, or a WOFF font.
import { type MessagePort, workerData } from "node:worker_threads";
import type { SessionAddress } from "../protocol/address.js";
import type { ClientBody, ConnectionListener, Roles } from "../protocol/connection.js";
import type { PaintwireError } from "../protocol/error.js";

export type Job =
  { address: SessionAddress; roles: Roles; renewed: boolean } | { woff: Uint8Array };
/** `generation` counts sockets, so that what was meant for a lost one never goes down the next. */
export type Outgoing = { generation: number; body: ClientBody } | { token: string } | "close";
export type Failure = Pick<PaintwireError, "code" | "message">;
export type Incoming =
  | { event: "opened" }
  | { event: "received"; values: Parameters<ConnectionListener["received"]> }
  | { event: "interrupted"; failure?: Failure }
  | { event: "failed"; failure: Failure };
export type Unpacked = { font: Uint8Array } | { problem: string };

const { job, port, signal } = workerData as { job: Job; port: MessagePort; signal: Int32Array };

function post(message: Incoming | Unpacked, transfer: ArrayBuffer[] = []): void {
  port.postMessage(message, transfer);
  Atomics.add(signal, 0, 1);
  Atomics.notify(signal, 0);
}

async function serveSocket(address: SessionAddress, roles: Roles, renewed: boolean): Promise<void> {
  const [{ WebSocket }, { Connection }] = await Promise.all([
    import("ws"),
    import("../protocol/connection.js"),
  ]);
  Object.assign(globalThis, { WebSocket });
  const plain = ({ code, message }: PaintwireError) => ({ code, message });
  let generation = 0;
  if (renewed) address.renew = () => address.token;
  const connection = new Connection(address, roles, {
    opened() {
      generation++;
      post({ event: "opened" });
    },
    received: (...values) => post({ event: "received", values }),
    interrupted: (cause) => post({ event: "interrupted", failure: cause && plain(cause) }),
    failed: (error) => post({ event: "failed", failure: plain(error) }),
  });
  port.on("message", (message: Outgoing) => {
    if (message === "close") {
      connection.close();
      port.close();
    } else if ("token" in message) {
      address.token = message.token;
    } else if (message.generation === generation) {
      connection.send(message.body);
    }
  });
}

if ("woff" in job) {
  import("../text/woff.js")
    .then(({ unpackWoff }) => unpackWoff(job.woff))
    .then(
      (font) => post({ font }),
      (error) => post({ problem: error.message }),
    );
} else {
  await serveSocket(job.address, job.roles, job.renewed);
}
