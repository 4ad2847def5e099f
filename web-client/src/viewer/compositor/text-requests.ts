import type { MessageInitShape } from "@bufbuild/protobuf";
import type { ViewRequestSchema, ViewUpdate } from "../../generated/viewing_pb.js";
import type { Fields } from "../../protocol/connection.js";

const KINDS = ["search", "text", "copy"] as const;

type Kind = (typeof KINDS)[number];
type ViewRequest = MessageInitShape<typeof ViewRequestSchema>;
type Result<Of extends Kind> = NonNullable<ViewUpdate[Of]>;

interface Pending {
  request: object & { id: number };
  resolve(result: Result<Kind>): void;
  reject(error: Error): void;
}

/**
 * Searches, requests for text and copies, across reconnects. The server keeps only the newest
 * request of each kind, so those of one kind go one at a time.
 */
export class TextRequests {
  readonly #queues: Record<Kind, Pending[]> = { search: [], text: [], copy: [] };
  #lastId = 0;
  #closed?: Error;

  constructor(private readonly send: (request: ViewRequest) => void) {}

  /** Rejects with the server's reason if it has no result. */
  ask<Of extends Kind>(kind: Of, fields: Fields<NonNullable<ViewRequest[Of]>>) {
    return new Promise<Result<Of>>((resolve, reject) => {
      if (this.#closed) throw this.#closed;
      const request = { ...fields, id: ++this.#lastId };
      const pending = { request, resolve: resolve as Pending["resolve"], reject };
      if (this.#queues[kind].push(pending) === 1) this.#sendFirst(kind);
    });
  }

  /** For a new connection. */
  resend(): void {
    for (const kind of KINDS) this.#sendFirst(kind);
  }

  receive(update: ViewUpdate): void {
    for (const kind of KINDS) {
      const [result, first] = [update[kind], this.#queues[kind][0]];
      if (!result || result.id !== first?.request.id) continue;
      this.#queues[kind].shift();
      this.#sendFirst(kind);
      if (result.error) first.reject(new Error(result.error));
      else first.resolve(result);
    }
  }

  close(): void {
    this.#closed = new Error("the viewer is disconnected");
    for (const kind of KINDS) {
      for (const { reject } of this.#queues[kind].splice(0)) reject(this.#closed);
    }
  }

  #sendFirst(kind: Kind): void {
    const [first] = this.#queues[kind];
    if (first) this.send({ [kind]: first.request });
  }
}
