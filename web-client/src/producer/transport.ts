import type { ClientBody, ConnectionListener } from "../protocol/connection.js";

/** Where a producer's envelopes go: a socket, on this thread or another, or a file. */
export interface Transport {
  /** True for a recording, from which no reply ever comes. */
  readonly oneWay?: boolean;
  /** The transport takes ownership of the body's bytes. */
  send(body: ClientBody): void;
  /** `complete` is false if the producer has failed. */
  close(complete?: boolean): void;
  /** For a recording: unless more is sent, it is discarded when the program ends. */
  suspend?(): void;
  /**
   * Tells the listener what has arrived, without waiting for the event loop. If nothing has, it
   * first blocks for up to `timeout` milliseconds. Absent where a thread cannot block.
   */
  poll?(timeout: number): void;
}

export type TransportFactory = (listener: ConnectionListener) => Transport;
