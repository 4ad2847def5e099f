// The main thread's side of worker.ts.
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import type { TransportFactory } from "../producer/transport.js";
import type { SessionAddress } from "../protocol/address.js";
import type { Roles } from "../protocol/connection.js";
import { ErrorCode, PaintwireError } from "../protocol/error.js";
import { renewAhead } from "./token-renewal.js";
import type { Failure, Incoming, Job, Outgoing, Unpacked } from "./worker.js";

const UNPACK_MS = 60_000;

function startWorker<Message>(job: Job) {
  const { port1: port, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL("./worker.js", import.meta.url), {
    workerData: { job, port: port2, signal },
    transferList: [port2],
    // Flags such as --input-type would stop it from starting.
    execArgv: [],
  });
  /** The next message, for which it blocks up to `timeout` milliseconds. */
  const next = (timeout: number): Message | undefined => {
    const seen = Atomics.load(signal, 0);
    const waiting = receiveMessageOnPort(port);
    if (waiting || timeout === 0) return waiting?.message;
    Atomics.wait(signal, 0, seen, timeout);
    return receiveMessageOnPort(port)?.message;
  };
  return { worker, port, next };
}

export function socketInWorker(
  { renew, ...address }: SessionAddress,
  roles: Roles,
): TransportFactory {
  return (listener) => {
    const { worker, port, next } = startWorker<Incoming>({ address, roles, renewed: !!renew });
    const revive = ({ code, message }: Failure) => new PaintwireError(code, message);
    const post = (message: Outgoing, transfer?: ArrayBuffer[]) =>
      port.postMessage(message, transfer);
    const stopRenewing = renew && renewAhead(address.token, renew, (token) => post({ token }));
    let generation = 0;
    let closed = false;
    const deliver = (message: Incoming) => {
      if (closed) return;
      if (message.event === "received") {
        listener.received(...message.values);
      } else if (message.event === "interrupted") {
        listener.interrupted(message.failure && revive(message.failure));
      } else if (message.event === "failed") {
        listener.failed(revive(message.failure));
      } else {
        generation++;
        listener.opened();
      }
    };
    port.on("message", deliver);
    worker.on("error", ({ message }) =>
      deliver({ event: "failed", failure: { code: ErrorCode.System, message } }),
    );
    return {
      send(body) {
        const data = body?.case === "commands" ? body.value.data : undefined;
        post({ generation, body }, data && [data.buffer as ArrayBuffer]);
      },
      close() {
        closed = true;
        stopRenewing?.();
        post("close");
        port.unref();
        worker.unref();
      },
      poll(timeout) {
        for (let message = next(timeout); message; message = next(0)) deliver(message);
      },
    };
  };
}

export function unpackWoffSync(woff: Uint8Array): Uint8Array {
  const { port, next } = startWorker<Unpacked>({ woff });
  const result = next(UNPACK_MS) ?? { problem: "it took too long" };
  port.close();
  if ("problem" in result) throw new TypeError(`cannot unpack the WOFF font: ${result.problem}`);
  return result.font;
}
