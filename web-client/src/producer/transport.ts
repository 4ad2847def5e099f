import type { ClientBody, ConnectionListener } from "../protocol/connection.js";

/** Where a producer's envelopes go: a socket, on this thread or another, or a file. */
export interface Link {
  /** A recording: nothing ever comes back. */
  readonly oneWay?: boolean;
  /** The link takes over the body's bytes. */
  send(body: ClientBody): void;
  /** `complete` is false if the producer has failed. */
  close(complete?: boolean): void;
  /**
   * Tells the listener what has arrived, without waiting for the event loop. If nothing has, it
   * first blocks for up to `timeout` milliseconds. Absent where a thread cannot block.
   */
  poll?(timeout: number): void;
}

export type LinkOpener = (listener: ConnectionListener) => Link;
