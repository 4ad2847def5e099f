// The .pwr file: a versioned header, and the producer's envelopes with their times.

import { create, toBinary } from "@bufbuild/protobuf";
import { bytesOf } from "../base/bytes.js";
import { ClientEnvelopeSchema } from "../generated/paintwire_pb.js";
import { PROTOCOL_VERSION } from "../protocol/connection.js";
import type { Transport } from "./transport.js";

const MAGIC = Uint8Array.from("\x89PWR\r\n\x1a\n", (letter) => letter.charCodeAt(0));
const FILE_VERSION = 1;

enum Chunk {
  End,
  Envelope,
}

export interface RecordingSink {
  write(bytes: Uint8Array): void;
  /** `complete` is false if the recording was abandoned. */
  close?(complete: boolean): void;
  /** Asks for `finish` to be called if the program ends well without closing its session. */
  atExit?(finish: () => void): void;
}

export function recordingTransport(sink: RecordingSink): Transport {
  const start = performance.now();
  const writeChunk = (kind: Chunk, data: Uint8Array) => {
    const header = new DataView(new ArrayBuffer(16));
    header.setUint32(0, kind, true);
    header.setUint32(4, data.length, true);
    header.setBigUint64(8, BigInt(Math.round(1000 * (performance.now() - start))), true);
    sink.write(bytesOf(header));
    sink.write(data);
  };
  sink.write(MAGIC);
  sink.write(bytesOf(Uint32Array.of(FILE_VERSION, PROTOCOL_VERSION)));
  let suspended = false;
  const transport: Transport = {
    oneWay: true,
    suspend() {
      suspended = true;
    },
    send(body) {
      suspended = false;
      const envelope = create(ClientEnvelopeSchema, { body });
      writeChunk(Chunk.Envelope, toBinary(ClientEnvelopeSchema, envelope));
    },
    close(complete = false) {
      if (complete) writeChunk(Chunk.End, new Uint8Array());
      sink.close?.(complete);
    },
  };
  sink.atExit?.(() => transport.close(!suspended));
  return transport;
}
