// The DevTools protocol, over the pair of pipes that Chromium offers. No port is opened.
import { EventEmitter } from "node:events";
import type { Readable, Writable } from "node:stream";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string };
  method?: string;
  params?: unknown;
  sessionId?: string;
}

/** A page whose script never returns answers nothing. */
const ANSWER_TIMEOUT_MS = 60_000;

export class Connection {
  /** Emits each event under its session's id and its name, and then "close". */
  readonly events = new EventEmitter().setMaxListeners(0);
  readonly #waiting = new Map<number, (message: Message) => void>();
  #lastId = 0;
  #parts: Buffer[] = [];
  #closed = false;

  constructor(
    private readonly output: Writable,
    input: Readable,
  ) {
    output.on("error", () => {});
    input.on("error", () => {});
    input.on("data", (data: Buffer) => this.#receive(data));
    input.on("close", () => {
      this.#closed = true;
      for (const answer of this.#waiting.values()) answer({ error: { message: "it has quit" } });
      this.events.emit("close");
    });
  }

  request(method: string, params: unknown, sessionId?: string): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      const answer = ({ result, error }: Message) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (error) reject(new Error(`Chromium failed at ${method}: ${error.message}`));
        else resolve(result);
      };
      const giveUp = () => answer({ error: { message: "the page does not respond" } });
      const timer = setTimeout(giveUp, ANSWER_TIMEOUT_MS);
      this.#waiting.set(id, answer);
      if (this.#closed) answer({ error: { message: "it has quit" } });
      else this.output.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
  }

  #receive(data: Buffer): void {
    let start = 0;
    for (let end = data.indexOf(0); end >= 0; end = data.indexOf(0, start)) {
      const text = Buffer.concat([...this.#parts.splice(0), data.subarray(start, end)]).toString();
      const message: Message = JSON.parse(text);
      if (message.id) this.#waiting.get(message.id)?.(message);
      else this.events.emit(`${message.sessionId ?? ""} ${message.method}`, message.params);
      start = end + 1;
    }
    this.#parts.push(data.subarray(start));
  }
}

/** The commands and events of one tab or, without an id, of the browser. */
export class DevTools {
  constructor(
    readonly connection: Connection,
    readonly sessionId?: string,
  ) {}

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]["paramsType"]
  ): Promise<Commands[Method]["returnType"]> {
    return this.connection.request(method, params, this.sessionId) as never;
  }

  /** For a command whose failure changes nothing, such as one to a page that has just gone. */
  post<Method extends keyof Commands>(
    method: Method,
    ...params: Commands[Method]["paramsType"]
  ): void {
    this.send(method, ...params).catch(() => {});
  }

  /** Returns a function that removes the listener. */
  on<Name extends keyof Events>(
    name: Name,
    listener: (event: Events[Name][0]) => void,
  ): () => void {
    const key = `${this.sessionId ?? ""} ${name}`;
    this.connection.events.on(key, listener);
    return () => this.connection.events.off(key, listener);
  }

  /** Rejects if the browser quits first. */
  next<Name extends keyof Events>(name: Name): Promise<Events[Name][0]> {
    const { events } = this.connection;
    return new Promise((resolve, reject) => {
      const quit = () => reject(new Error("Chromium has quit"));
      events.once("close", quit);
      const stop = this.on(name, (event) => {
        events.off("close", quit);
        stop();
        resolve(event);
      });
    });
  }

  removeAllListeners(): void {
    const { events } = this.connection;
    for (const key of events.eventNames())
      if (String(key).startsWith(`${this.sessionId} `)) events.removeAllListeners(key);
  }
}

/** What `promise` gives, or undefined if that takes longer than `milliseconds`. */
export async function within<Value>(
  milliseconds: number,
  promise: Promise<Value>,
): Promise<Value | undefined> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}
