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
import type { Transport } from "./transport.js";

export type Action = MessageInitShape<typeof CommandSchema>["action"];

const PART_BYTES = 2 ** 20;
/** What an envelope adds to a part. */
const ENVELOPE_BYTES = 32;
const COMMAND_BYTES = 16;
/** Commands go out once this many bytes wait, so that the server parses while we write. */
const FLUSH_BYTES = 2 ** 17;
/** With more bytes than this unacknowledged, the channel is congested and requests wait. */
const WINDOW_BYTES = 2 ** 24;

const MAX_KEPT_BYTES = 2 ** 25;

const zstd = new ZSTDDecoder();

/** Must have resolved before a channel receives anything. */
export function startDecompressor(): Promise<void> {
  return zstd.init();
}

export class Channel {
  bytesSent = 0;
  #bytesAcknowledged = 0;
  #commands: MessageInitShape<typeof CommandSchema>[] = [];
  #waitingBytes = 0;
  #lastNumber = 0;
  /** The callbacks of `whenDone`, by acknowledgement number. */
  readonly #callbacks = new Map<number, () => void>();
  /** The parts of a list so far. The buffer is kept, since pixels are often read again and again. */
  #list = new Uint8Array();
  #listLength = 0;

  constructor(
    private readonly transport: Transport,
    private readonly messageBytes: number,
  ) {}

  /** Whether the other end is a server, which replies, rather than a recording. */
  get hasServer(): boolean {
    return !this.transport.oneWay;
  }

  get congested(): boolean {
    return this.bytesSent - this.#bytesAcknowledged > WINDOW_BYTES;
  }

  /** `bytes` is the size of the action's data, which must not change until the next flush. */
  add(action: Action, bytes = 0): void {
    this.#commands.push({ action });
    this.#waitingBytes += COMMAND_BYTES + bytes;
    if (this.#waitingBytes >= FLUSH_BYTES) this.flush();
  }

  /** Calls back once the commands so far have taken effect or, in a recording, been written. */
  whenDone(callback: () => void): void {
    this.#callbacks.set(++this.#lastNumber, callback);
    if (this.transport.oneWay) return;
    this.#commands.push({
      action: { case: "wait", value: {} },
      acknowledge: BigInt(this.#lastNumber),
    });
  }

  flush(): void {
    if (this.#commands.length > 0) this.#send();
    if (this.transport.oneWay)
      for (const number of this.#callbacks.keys()) this.#acknowledged(number);
  }

  #send(): void {
    let sentByThen = 0;
    this.whenDone(() => {
      this.#bytesAcknowledged = sentByThen;
    });
    const list = create(CommandListSchema, { commands: this.#commands });
    const data = toBinary(CommandListSchema, list);
    this.#commands = [];
    this.#waitingBytes = 0;
    this.bytesSent += data.length;
    sentByThen = this.bytesSent;

    const size = data.length;
    const step = Math.min(PART_BYTES, this.messageBytes - ENVELOPE_BYTES);
    for (let at = 0; at < size; at += step) {
      const part = size <= step ? data : data.slice(at, at + step);
      this.transport.send({ case: "commands", value: { data: part, more: at + step < size } });
    }
  }

  /** Handles acknowledgements itself, and lends `handle` the other replies, all in order. */
  receive({ data, compressed, more }: Payload, handle: (reply: Reply["content"]) => void): void {
    this.#addPart(compressed ? zstd.decode(data) : data);
    if (more) return;
    const { replies } = fromBinary(ReplyListSchema, this.#list.subarray(0, this.#listLength));
    this.#listLength = 0;
    if (this.#list.length > MAX_KEPT_BYTES) this.#list = new Uint8Array();
    for (const { content } of replies) {
      if (content.case === "acknowledged") this.#acknowledged(Number(content.value));
      else handle(content);
    }
  }

  #addPart(part: Uint8Array): void {
    const start = this.#listLength;
    this.#listLength += part.length;
    if (this.#listLength > this.#list.length) {
      const grown = new Uint8Array(2 * this.#listLength);
      grown.set(this.#list);
      this.#list = grown;
    }
    this.#list.set(part, start);
  }

  #acknowledged(number: number): void {
    const callback = this.#callbacks.get(number);
    this.#callbacks.delete(number);
    callback?.();
  }
}
