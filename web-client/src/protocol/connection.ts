import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import {
  ClientEnvelopeSchema,
  type ServerEnvelope,
  ServerEnvelopeSchema,
} from "../generated/paintwire_pb.js";
import type { SessionAddress } from "./address.js";
import { ErrorCode, PaintwireError } from "./error.js";

export const PROTOCOL_VERSION = 1;
const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = 2000;
/** A connection that lasted this long was healthy, so retries start afresh. */
const HEALTHY_MS = 5000;
const TOKEN_FORM = /^[\w-]+\.[\w-]+\.[\w-]+$/;

/** The plain-object form of a message's initializer, which can be spread. */
export type Fields<Init> = Omit<Exclude<Init, { $typeName: string }>, "$typeName">;

export type ClientBody = MessageInitShape<typeof ClientEnvelopeSchema>["body"];

export interface ConnectionListener {
  /** A socket is open and the hello has gone. Called again after each reconnect. */
  opened(): void;
  received(body: ServerEnvelope["body"], bytes: number): void;
  /** The socket has gone, never opened, or was refused for `cause`. Another try will follow. */
  interrupted(cause?: PaintwireError): void;
  /** If present, it is called in place of `interrupted` when a token expires and has a successor. */
  renewing?(): void;
  /** Another try would not help. Nothing follows. */
  failed(error: PaintwireError): void;
}

export interface Roles {
  producer?: boolean;
  viewer?: boolean;
  producerKey?: Uint8Array;
  neverStore?: boolean;
  restarts?: boolean;
  hearsViews?: boolean;
  /** The producer has had the session before, on another `Connection`. */
  reconnect?: true;
}

/** It has no `reconnect` if the connection is somebody else's. */
export type Uplink = Pick<Connection, "send" | "close"> & Partial<Pick<Connection, "reconnect">>;

/** A producer's connection, which a viewer can use too. */
export interface SharedConnection {
  attachViewer(listener: ConnectionListener): Uplink;
}

/** A connection to one session that reconnects by itself. It does not interpret envelopes. */
export class Connection {
  #socket?: WebSocket;
  #retry?: ReturnType<typeof setTimeout>;
  #delay = FIRST_RETRY_MS;
  /** When this socket's hello went. */
  #openedAt?: number;
  #welcomed = false;
  #everWelcomed = false;
  #sentToken = "";
  /**
   * A token that came after its socket had gone. The next may be as late: Chromium holds a request
   * for 20 s behind one to the same address that hangs, and the server waits only 10 s for a hello.
   */
  #lateToken?: string;
  #sentLateToken = false;
  /**
   * Makes later hellos reconnects, which must not take the session from a newer producer. A welcome
   * is too early, since the server has recorded the producer only once it replies.
   */
  #hasOwnedSession = false;

  constructor(
    private readonly address: SessionAddress,
    private readonly roles: Roles,
    private readonly listener: ConnectionListener,
  ) {
    this.#connect();
  }

  get open(): boolean {
    return this.#socket?.readyState === WebSocket.OPEN && this.#openedAt !== undefined;
  }

  /** Drops the envelope unless the socket is open; the listener resends its state on `opened`. */
  send(body: ClientBody): void {
    if (!this.open) return;
    this.#socket?.send(toBinary(ClientEnvelopeSchema, create(ClientEnvelopeSchema, { body })));
  }

  /** Closes the socket for good. The listener gets no further calls. */
  close(): void {
    clearTimeout(this.#retry);
    const socket = this.#socket;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    this.#socket = undefined;
  }

  /** Gives up on a socket that has gone silent, and opens another. */
  reconnect(): void {
    this.close();
    this.#retryLater();
  }

  #connect(): void {
    const socket = new WebSocket(this.address.url);
    this.#socket = socket;
    this.#openedAt = undefined;
    socket.binaryType = "arraybuffer";
    this.#welcomed = false;
    socket.onopen = () => this.#sendHello(socket);
    socket.onmessage = ({ data }) => this.#receive(new Uint8Array(data));
    // A close follows every error, but Node's sockets throw one that has no handler.
    let cause: PaintwireError | undefined;
    socket.onerror = (event) => {
      // Only Node says why, such as a certificate that it does not trust.
      const { message } = event as ErrorEvent;
      if (!message || this.#everWelcomed || this.#openedAt !== undefined) return;
      cause = new PaintwireError(ErrorCode.System, `cannot connect to ${socket.url}: ${message}`);
    };
    socket.onclose = () => this.#retryLater(cause);
  }

  async #sendHello(socket: WebSocket): Promise<void> {
    const isCurrent = () => socket === this.#socketAwaitingHello;
    const late = this.#lateToken;
    this.#lateToken = undefined;
    let { token } = this.address;
    try {
      if (this.address.renew) token = late ?? String(await this.address.renew()).trim();
    } catch (error) {
      if (!isCurrent()) return;
      this.#refused(new PaintwireError(ErrorCode.System, `cannot get a token: ${error}`));
      return;
    }
    if (!isCurrent()) return this.#keepLateToken(token);
    this.#sentLateToken = late !== undefined;
    this.#openedAt = performance.now();
    this.#sentToken = token;
    const reconnect = this.#hasOwnedSession;
    this.send({
      case: "hello",
      value: { version: PROTOCOL_VERSION, token, reconnect, ...this.roles },
    });
    this.listener.opened();
  }

  get #socketAwaitingHello(): WebSocket | undefined {
    return this.#socket?.readyState === WebSocket.OPEN && !this.open ? this.#socket : undefined;
  }

  #keepLateToken(token: string): void {
    if (this.open) return;
    this.#lateToken = token;
    const socket = this.#socketAwaitingHello;
    if (socket) this.#sendHello(socket);
  }

  #receive(bytes: Uint8Array): void {
    let body: ServerEnvelope["body"];
    try {
      body = fromBinary(ServerEnvelopeSchema, bytes).body;
    } catch {
      this.#refused(new PaintwireError(ErrorCode.Malformed, "the server sent a damaged message"));
      return;
    }
    if (body.case === "error") {
      this.#refused(new PaintwireError(body.value.code, body.value.message));
    } else {
      this.#welcomed = this.#everWelcomed = true;
      this.#hasOwnedSession ||= body.case === "replies";
      this.listener.received(body, bytes.length);
    }
  }

  #refused(error: PaintwireError): void {
    this.close();
    const { Unauthenticated, Limit, System } = ErrorCode;
    const renews = this.address.renew !== undefined;
    const helloFailed = !this.#welcomed && [Unauthenticated, Limit].includes(error.code);
    if (renews && this.#welcomed && error.code === Unauthenticated) {
      this.#renew();
    } else if (renews && helloFailed && !TOKEN_FORM.test(this.#sentToken)) {
      // Such as the error page of a token's endpoint that is down for a moment.
      const message = "cannot get a token: the callback gave something else";
      this.#retryLater(new PaintwireError(System, message));
    } else if (error.transient || (helloFailed && this.#sentLateToken)) {
      this.#retryLater(error);
    } else {
      this.listener.failed(error);
    }
  }

  #renew(): void {
    this.#delay = FIRST_RETRY_MS;
    this.#scheduleRetry();
    if (this.listener.renewing) this.listener.renewing();
    else this.listener.interrupted();
  }

  #retryLater(cause?: PaintwireError): void {
    const healthy = this.#openedAt !== undefined && performance.now() - this.#openedAt > HEALTHY_MS;
    if (healthy || (this.#welcomed && cause?.code === ErrorCode.Draining)) {
      this.#delay = FIRST_RETRY_MS;
    }
    this.#scheduleRetry();
    this.listener.interrupted(cause);
  }

  #scheduleRetry(): void {
    // The jitter spreads out the clients of a server that has just restarted.
    this.#retry = setTimeout(() => this.#connect(), this.#delay * (0.5 + Math.random() / 2));
    this.#delay = Math.min(2 * this.#delay, MAX_RETRY_MS);
  }
}
