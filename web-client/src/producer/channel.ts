// Commands out and replies in, for one connection: lists, payloads and acknowledgements.
import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { ZSTDDecoder } from "zstddec";
import {
  CommandListSchema,
  type CommandSchema,
  type Payload,
  type Reply,
  ReplyListSchema,
} from "../generated/paintwire_pb.js";
import type { Link } from "./link.js";

export type Action = MessageInitShape<typeof CommandSchema>["action"];

const PART_BYTES = 2 ** 20;
/** What an envelope adds to a part. */
const ENVELOPE_BYTES = 32;
const COMMAND_BYTES = 16;
/** Commands go out once this many bytes wait, so that the server parses while we write. */
const FLUSH_BYTES = 2 ** 17;
/** With more than this unacknowledged, whatever can wait does. */
const WINDOW_BYTES = 2 ** 24;

const zstd = new ZSTDDecoder();

/** Must have resolved before a channel receives anything. */
export function startDecompressor(): Promise<void> {
  return zstd.init();
}

function join(parts: Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0];
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export class Channel {
  bytesSent = 0;
  #bytesAcknowledged = 0;
  #commands: MessageInitShape<typeof CommandSchema>[] = [];
  #waitingBytes = 0;
  #lastNumber = 0;
  /** By acknowledgement number. */
  readonly #callbacks = new Map<number, () => void>();
  #parts: Uint8Array[] = [];

  constructor(
    private readonly link: Link,
    private readonly messageBytes: number,
  ) {}

  get congested(): boolean {
    return this.bytesSent - this.#bytesAcknowledged > WINDOW_BYTES;
  }

  /** `bytes` is the size of the action's data, which must not change until the next flush. */
  add(action: Action, bytes = 0): void {
    this.#commands.push({ action });
    this.#waitingBytes += COMMAND_BYTES + bytes;
    if (this.#waitingBytes >= FLUSH_BYTES) this.flush();
  }

  /** Calls back once all commands so far have taken effect; on a one-way link, have been written. */
  whenDone(callback: () => void): void {
    this.#callbacks.set(++this.#lastNumber, callback);
    if (this.link.oneWay) return;
    this.#commands.push({
      action: { case: "wait", value: {} },
      acknowledge: BigInt(this.#lastNumber),
    });
  }

  flush(): void {
    if (this.#commands.length > 0) this.#send();
    if (this.link.oneWay) for (const number of this.#callbacks.keys()) this.#acknowledged(number);
  }

  #send(): void {
    let sentByThen = 0;
    this.whenDone(() => {
      this.#bytesAcknowledged = sentByThen;
    });
    const data = toBinary(
      CommandListSchema,
      create(CommandListSchema, { commands: this.#commands }),
    );
    this.#commands = [];
    this.#waitingBytes = 0;
    this.bytesSent += data.length;
    sentByThen = this.bytesSent;

    const size = data.length;
    const step = Math.min(PART_BYTES, this.messageBytes - ENVELOPE_BYTES);
    for (let at = 0; at < size; at += step) {
      const part = size <= step ? data : data.slice(at, at + step);
      this.link.send({ case: "commands", value: { data: part, more: at + step < size } });
    }
  }

  /** Handles acknowledgements itself, and passes on the other replies, all in order. */
  receive({ data, compressed, more }: Payload, handle: (reply: Reply["content"]) => void): void {
    this.#parts.push(compressed ? zstd.decode(data) : data);
    if (more) return;
    const { replies } = fromBinary(ReplyListSchema, join(this.#parts));
    this.#parts = [];
    for (const { content } of replies) {
      if (content.case === "acknowledged") this.#acknowledged(Number(content.value));
      else handle(content);
    }
  }

  #acknowledged(number: number): void {
    const callback = this.#callbacks.get(number);
    this.#callbacks.delete(number);
    callback?.();
  }
}
