// What a DevTools trace has of a compositor's first draw: its layers, and the Skia picture of each.
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import type { DevTools } from "./devtools.js";

export interface TracedPicture {
  /** Where it lies in its layer: x, y, width, height. */
  rect: number[];
  bytes: Buffer;
}

export interface TracedLayer {
  /** The name of its class, a slash, and its address. */
  id: string;
  layer_id: number;
  bounds: { width: number; height: number };
  /** Absent for the identity. */
  screen_space_transform?: number[];
  transform_tree_index: number;
  clip_tree_index: number;
  effect_tree_index: number;
  /** Present for a layer that is painted, and empty if it has painted nothing. */
  pictures?: unknown[];
  picture?: TracedPicture;
  /** False if it has no content, or is out of sight or turned away. */
  isDrawn: boolean;
}

export interface TracedDraw {
  /** A moment within it, in microseconds of the real-time clock. */
  time: number;
  layers: TracedLayer[];
}

/** An event's argument: a picture, or the state of a compositor. */
interface Snapshot {
  params?: { layer_rect: number[] };
  skp64?: string;
  active_tree?: { layers: TracedLayer[]; render_surface_layer_list: { id_ref: string }[] };
}

// The numbers of Perfetto's fields.
const Config = {
  buffer: 1,
  bufferSize: 1,
  source: 2,
  producer: 2,
  sourceConfig: 1,
  sourceName: 1,
  trackEvents: 113,
  disabled: 1,
  enabled: 2,
};
const Trace = { packet: 1 };
const Packet = { clockSnapshot: 6, sequence: 10, trackEvent: 11, trackDescriptor: 60 };
const ClockSnapshot = { clock: 1 };
const Clock = { id: 1, time: 2, REAL_TIME: 1, MONOTONIC: 3 };
const Track = { thread: 4, threadName: 5 };
const TrackEvent = { annotation: 4, annotationValue: 8 };
const Value = {
  type: 1,
  key: 2,
  member: 3,
  item: 4,
  integer: 5,
  real: 6,
  text: 8,
  DICT: 1n,
  ARRAY: 2n,
};

/**
 * A picture is lost unless it fits the memory that its process shares with the tracing service.
 * This is the most that Chromium takes, and holds 24 MB of picture.
 */
export const TRACE_SWITCH =
  "--enable-features=kPerfettoBackendParams:shared_memory_size_bytes/33554432/page_size_bytes/32768";

const BUFFER_KB = 2 ** 20;
const READ_BYTES = 2 ** 20;

/** A protobuf message, whose fields are read on demand. */
class Message {
  readonly #fields: [number, bigint | number | Uint8Array][] = [];

  constructor(bytes: Uint8Array = new Uint8Array()) {
    for (const reader = new BinaryReader(bytes); reader.pos < reader.len; ) {
      const [field, type] = reader.tag();
      if (type === WireType.Varint) this.#fields.push([field, BigInt(reader.int64())]);
      else if (type === WireType.Bit64) this.#fields.push([field, reader.double()]);
      else if (type === WireType.LengthDelimited) this.#fields.push([field, reader.bytes()]);
      else reader.skip(type);
    }
  }

  #values(field: number) {
    return this.#fields.filter(([number]) => number === field).map(([, value]) => value);
  }

  integer(field: number): bigint {
    return (this.#values(field)[0] as bigint) ?? 0n;
  }

  texts(field: number): string[] {
    return (this.#values(field) as Uint8Array[]).map(({ buffer, byteOffset, length }) =>
      Buffer.from(buffer, byteOffset, length).toString("latin1"),
    );
  }

  children(field: number): Message[] {
    return this.#values(field).map((bytes) => new Message(bytes as Uint8Array));
  }

  child(field: number): Message {
    return new Message(this.#values(field)[0] as Uint8Array | undefined);
  }

  /** An event's argument, as JSON would have it. */
  toValue(): unknown {
    const type = this.integer(Value.type);
    if (type === Value.ARRAY) return this.children(Value.item).map((item) => item.toValue());
    if (type !== Value.DICT) return this.texts(Value.text)[0] ?? Number(this.#fields.at(-1)?.[1]);
    const members = this.#values(Value.member) as Uint8Array[];
    return Object.fromEntries(
      this.texts(Value.key).flatMap((key, at) =>
        key.endsWith("_tiles") ? [] : [[key, new Message(members[at]).toValue()]],
      ),
    );
  }
}

function microsecondsOn(clock: number, packet: Message): number | undefined {
  const clocks = packet.child(Packet.clockSnapshot).children(ClockSnapshot.clock);
  const found = clocks.find((entry) => entry.integer(Clock.id) === BigInt(clock));
  return found && Number(found.integer(Clock.time) / 1000n);
}

/** The layers of a thread's first draw. It writes their pictures, in order, just before them. */
function firstLayers(packets: Message[]): TracedLayer[] | undefined {
  const pictures: TracedPicture[] = [];
  for (const packet of packets) {
    const annotation = packet.child(Packet.trackEvent).children(TrackEvent.annotation).at(-1);
    const snapshot = annotation?.child(TrackEvent.annotationValue).toValue() as
      | Snapshot
      | undefined;
    const { params, skp64 = "", active_tree: tree } = snapshot ?? {};
    if (params) pictures.push({ rect: params.layer_rect, bytes: Buffer.from(skp64, "base64") });
    if (!tree) continue;
    // Despite its name, version 156 lists the layers that are not drawn. The root never is.
    const listed = new Set(tree.render_surface_layer_list.map((layer) => layer.id_ref));
    const isListed = ({ id }: TracedLayer) => listed.has(id.split("/")[1]);
    // Those of a tree that is still being rasterized come first.
    for (const layer of [...tree.layers].reverse()) {
      const isDebugOverlay = layer.id.startsWith("cc::HeadsUpDisplay");
      layer.isDrawn = isListed(layer) !== isListed(tree.layers[0]) && !isDebugOverlay;
      if (!layer.pictures?.length) continue;
      layer.picture = pictures.pop();
      if (!layer.picture) return undefined;
    }
    return tree.layers;
  }
  return undefined;
}

function readDraws(trace: Uint8Array): TracedDraw[] {
  const packets = new Message(trace).children(Trace.packet);
  const [realTime = 0, monotonic = 0] = [Clock.REAL_TIME, Clock.MONOTONIC].map((clock) =>
    microsecondsOn(clock, packets[0]),
  );
  const isCompositor = (packet: Message) =>
    packet.child(Packet.trackDescriptor).child(Track.thread).texts(Track.threadName)[0] ===
    "Compositor";
  const sequences = packets.filter(isCompositor).map((packet) => packet.integer(Packet.sequence));
  return [...new Set(sequences)].flatMap((sequence) => {
    // A thread's packets start with the time of its first event.
    const own = packets.filter((packet) => packet.integer(Packet.sequence) === sequence);
    const start = microsecondsOn(Clock.MONOTONIC, own[0]) ?? 0;
    const layers = firstLayers(own);
    return layers ? { time: start - monotonic + realTime, layers } : [];
  });
}

function traceConfig(processes: number[]): Uint8Array {
  const out = new BinaryWriter();
  const open = (field: number) => out.tag(field, WireType.LengthDelimited).fork();
  const text = (field: number, value: string) =>
    out.tag(field, WireType.LengthDelimited).string(value);
  open(Config.buffer).tag(Config.bufferSize, WireType.Varint).uint32(BUFFER_KB).join();
  open(Config.source);
  for (const id of processes) text(Config.producer, `org.chromium-${id}`);
  open(Config.sourceConfig);
  text(Config.sourceName, "track_event");
  open(Config.trackEvents);
  text(Config.disabled, "*");
  for (const name of ["picture", "layers"])
    text(Config.enabled, `disabled-by-default-devtools.timeline.${name}`);
  return out.join().join().join().finish();
}

/**
 * Only the renderers take part. While the browser's own process is traced, it hands shared memory to
 * each process that it starts, and it crashes if that is as large as ours.
 */
export async function startTrace(browser: DevTools): Promise<void> {
  const { processInfo } = await browser.send("SystemInfo.getProcessInfo");
  const renderers = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
  if (renderers.length === 0) throw new Error("the page crashed");
  await browser.send("Tracing.start", {
    transferMode: "ReturnAsStream",
    streamFormat: "proto",
    perfettoConfig: Buffer.from(traceConfig(renderers)).toString("base64"),
  });
}

/** Undefined if some pictures were lost. */
export async function endTrace(browser: DevTools): Promise<TracedDraw[] | undefined> {
  const [{ stream: handle = "", dataLossOccurred }] = await Promise.all([
    browser.next("Tracing.tracingComplete"),
    browser.send("Tracing.end"),
  ]);
  const parts: Buffer[] = [];
  for (let ended = dataLossOccurred; !ended; ) {
    const { data, eof } = await browser.send("IO.read", { handle, size: READ_BYTES });
    parts.push(Buffer.from(data, "base64"));
    ended = eof;
  }
  browser.post("IO.close", { handle });
  if (dataLossOccurred) return undefined;
  const trace = Buffer.concat(parts);
  return trace.length > 0 ? readDraws(trace) : [];
}
