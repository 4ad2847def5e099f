// A producer's session: its canvases, its commits and its events.
import { channelsOf } from "../base/pixels.js";
import { Canvas } from "../canvas/canvas.js";
import { ImageBitmap } from "../canvas/image.js";
import { parseColor } from "../dom/css-color.js";
import type { ServerEnvelope } from "../generated/paintwire_pb.js";
import type { InputEvent } from "../generated/viewing_pb.js";
import { Bitmap } from "../paint/resources.js";
import { platform } from "../platform/platform.js";
import { type AxesInit, describeAxes } from "../producer/axes.js";
import { startDecompressor } from "../producer/channel.js";
import { type OutlineEntry, type Page, toContents } from "../producer/contents.js";
import { Producer, type ProducerState } from "../producer/producer.js";
import { type RecordingSink, recordingTransport } from "../producer/recording.js";
import type { TransportFactory } from "../producer/transport.js";
import { parseAddress, type SessionAddress, type TokenSource } from "../protocol/address.js";
import {
  Connection,
  type ConnectionListener,
  type SharedConnection,
  type Uplink,
} from "../protocol/connection.js";
import { ErrorCode, PaintwireError } from "../protocol/error.js";
import { firstToken } from "../protocol/first-token.js";
import { InputDispatcher, type InputType, type ViewerEvent } from "./input.js";
import { LayerCanvas, type Placement } from "./layer.js";
import { type ViewEvent, type ViewerView, ViewTracker } from "./views.js";

const DEFAULT_RECONNECT_MS = 60_000;
const KEY_BYTES = 16;

export interface ConnectOptions {
  /** Milliseconds without a connection after which the session fails: a minute by default. */
  reconnectFor?: number;
  /** Lets `new Viewer(session)` watch the scene over the same connection. */
  view?: boolean;
  /** In place of `#token=`, so that the session outlasts each token. */
  token?: TokenSource;
  /** If false, the server never writes the scene to its disk, not even on `close`. */
  store?: boolean;
}

export interface RecordOptions {
  /** Where the `.pwr` recording goes: a path, or something that takes its bytes. */
  record: string | RecordingSink;
}

export interface ImportOptions {
  /** In pixels, from the other scene's origin. */
  width: number;
  height: number;
  /** Pixels to a scene unit; 1 by default. */
  scale?: number;
  /** The frame to wait for; by default the newest. */
  syncPoint?: number;
  /** Milliseconds to wait for it; by default the server's limit. */
  timeout?: number;
}

export type SessionEvents = Record<InputType, ViewerEvent> & {
  /** A viewer's view has come to rest. */
  view: ViewEvent;
  /** A viewer has gone or is hidden. The event has its last view. */
  viewend: ViewEvent;
  statechange: Event;
  imageerror: Event & { error: PaintwireError };
};

function isCount(value: number, min: number): boolean {
  return Number.isSafeInteger(value) && value >= min;
}

function noSceneError(refusal?: PaintwireError): PaintwireError {
  const cause = refusal ? "the server refused the drawing" : "the drawing was never committed";
  const advice = refusal
    ? ` (${refusal.message}); commit a smaller one, and then close() again`
    : "; call commit() before close()";
  const message = `${cause}, so there is no scene to store${advice}`;
  return new PaintwireError(refusal?.code ?? ErrorCode.Protocol, message);
}

export class Session extends EventTarget implements SharedConnection {
  /** The scene's size. By default it is what the canvases cover, from the origin. */
  size?: { width: number; height: number };
  /** A CSS colour. Viewers show transparency over white. */
  background = "transparent";
  /** The scene's pages, in reading order. A commit sends only those that are new. */
  pages: Page[] = [];
  /** The scene's table of contents. */
  outline: OutlineEntry[] = [];
  /** Makes the scene a plot, which fills a viewer's window and has these axes at its edges. */
  axes?: AxesInit;

  /** @internal */
  readonly producer: Producer;
  /** @internal Gets viewers' input as it arrives, text included. */
  onInput?: (input: InputEvent) => void;
  readonly #canvases = new Set<LayerCanvas>();
  readonly #input = new InputDispatcher(this);
  readonly #views = new ViewTracker(this);
  /** Set if it was connected with `view`. */
  readonly #viewAddress?: SessionAddress;
  readonly #stores: boolean;
  #viewer?: ConnectionListener;
  #viewed = false;
  #lastLayer = 0;
  #lastSyncPoint = 0;
  #closing?: Promise<void>;

  /** @internal */
  constructor(
    open: TransportFactory,
    name: string,
    { reconnectFor = DEFAULT_RECONNECT_MS, view = false, store = true }: ConnectOptions,
    address?: SessionAddress,
  ) {
    super();
    this.#viewAddress = view ? address : undefined;
    this.#stores = store;
    const owner = {
      received: (body: ServerEnvelope["body"], bytes: number) => this.#received(body, bytes),
      stateChanged: (state: ProducerState, error?: Error) => this.#stateChanged(state, error),
      imageFailed: (error: PaintwireError) => queueMicrotask(() => this.#imageFailed(error)),
      roots: () => [...this.#canvases].flatMap(({ displayList }) => displayList.records),
    };
    this.producer = new Producer(open, owner, { name, reconnectFor });
  }

  get state(): ProducerState {
    return this.producer.state;
  }

  /** Why the state is `failed`. */
  get error(): Error | undefined {
    return this.state === "failed" ? this.producer.error : undefined;
  }

  /** The bytes of commands sent so far, and an estimate of what the server holds for them. */
  get stats(): { bytesSent: number; bytesHeld: number } {
    return { bytesSent: this.producer.bytesSent, bytesHeld: this.producer.heldBytes };
  }

  /** The last view of each viewer that is watching, by its `viewerId`. */
  get views(): ReadonlyMap<number, ViewerView> {
    return this.#views.views;
  }

  /** The scene's layers, back to front. */
  get canvases(): LayerCanvas[] {
    return [...this.#canvases].sort((p, q) => p.layer.zIndex - q.layer.zIndex);
  }

  /** A new layer of the scene. */
  createCanvas(width?: number, height?: number, placement: Partial<Placement> = {}): LayerCanvas {
    const max = this.producer.limits.layers;
    if (this.#canvases.size >= max) throw new RangeError(`a scene has at most ${max} layers`);
    const canvas: LayerCanvas = new LayerCanvas(
      this.producer,
      ++this.#lastLayer,
      { width, height },
      placement,
      () => this.#canvases.delete(canvas),
    );
    this.#canvases.add(canvas);
    return canvas;
  }

  createOffscreenCanvas(width?: number, height?: number): Canvas {
    return new Canvas(this.producer, width, height);
  }

  /**
   * Shows all canvases as they are now, at once. Resolves on the server's acknowledgement, so a
   * loop that awaits it draws no faster than the link and the server can take. A `syncPoint`
   * names the frame for importers, and must be greater than the last one. If the scene does not fit,
   * it rejects with `ErrorCode.Budget`, and the session stays open for a smaller one.
   */
  async commit({ syncPoint = 0 }: { syncPoint?: number } = {}): Promise<void> {
    if (syncPoint !== 0 && !isCount(syncPoint, this.#lastSyncPoint + 1)) {
      throw new RangeError(`a sync point is a whole number above ${this.#lastSyncPoint}`);
    }
    const color = parseColor(this.background);
    if (color === null) throw new TypeError(`the background "${this.background}" is not a colour`);
    const size = this.size && { width: this.size.width, height: this.size.height };
    const max = this.producer.limits.scene_extent;
    if (!Object.values(size ?? {}).every((side) => side >= 0 && side <= max)) {
      throw new RangeError(`a scene's sides are from 0 to ${max}`);
    }
    const [red, green, blue, alpha] = channelsOf(color).map((byte) => byte / 255);
    const contents = toContents(this.pages, this.outline, this.producer.limits);
    const axes = this.axes && describeAxes(this.axes);
    const layers = this.canvases.map((canvas) => canvas.toSceneLayer());
    if (syncPoint) this.#lastSyncPoint = syncPoint;
    const fields = { size, background: { red, green, blue, alpha }, syncPoint: BigInt(syncPoint) };
    await this.producer.commit({ fields: { ...fields, axes }, layers, contents });
  }

  /** The unguessable name by which a session of the same family can import this one's scene. */
  exportMailbox(): Promise<string> {
    return this.producer.exportMailbox();
  }

  /** Another session's scene as an image. It is made on the server, by the commit that draws it. */
  importMailbox(
    mailbox: string,
    { width, height, scale = 1, syncPoint = 0, timeout = 0 }: ImportOptions,
  ): ImageBitmap {
    const hasSize = isCount(width, 1) && isCount(height, 1) && scale > 0;
    if (!hasSize || !isCount(syncPoint, 0) || !isCount(timeout, 0)) {
      throw new RangeError(
        "an import's size, sync point and timeout are whole numbers, and its scale is positive",
      );
    }
    return new ImageBitmap(new Bitmap(width, height, { mailbox, syncPoint, scale, timeout }));
  }

  /**
   * Resolves once the last commit is stored. What was drawn after that commit is not sent. Rejects
   * if there is drawing but no commit of it was accepted. The session then holds no connection, but
   * can still commit, and be closed again.
   */
  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    // It does not commit, since a `finally` would then put half of a drawing in a whole one's place.
    const layers = this.#stores && !this.error ? this.canvases : [];
    if (!this.producer.hasScene && layers.some(({ displayList }) => !displayList.empty)) {
      this.producer.suspend();
      return Promise.reject(noSceneError(this.producer.refusal));
    }
    if (layers.some((layer) => layer.hasUncommittedDrawing)) {
      console.warn("paintwire: close() stores the last commit, without what was drawn after it");
    }
    this.#closing = this.producer.close();
    return this.#closing;
  }

  /** For `new Viewer(session)`. */
  attachViewer(listener: ConnectionListener): Uplink {
    if (!this.#viewAddress) throw new TypeError("to view a session, connect with { view: true }");
    // The server keeps one viewer's state for a connection, so a later viewer needs its own.
    if (this.#viewed) return new Connection(this.#viewAddress, { viewer: true }, listener);
    this.#viewed = true;
    this.#viewer = listener;
    if (this.state === "open") queueMicrotask(() => this.#viewer?.opened());
    return {
      send: (body) => this.producer.send(body),
      close: () => {
        this.#viewer = undefined;
        this.producer.send({ case: "view", value: { viewport: { scale: 1, hidden: true } } });
      },
    };
  }

  override addEventListener<Type extends keyof SessionEvents>(
    type: Type,
    listener: (event: SessionEvents[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  override addEventListener(...values: Parameters<EventTarget["addEventListener"]>): void;
  override addEventListener(...values: Parameters<EventTarget["addEventListener"]>): void {
    super.addEventListener(...values);
    if (values[0] === "view") this.#views.listened();
  }

  // Listeners run in a microtask, and so never in the middle of a blocking read.
  #received(body: ServerEnvelope["body"], bytes: number): void {
    if (body.case !== "input") {
      this.#viewer?.received(body, bytes);
      return;
    }
    this.onInput?.(body.value);
    queueMicrotask(() => {
      this.#views.receive(body.value);
      this.#input.dispatch(body.value, this.canvases);
    });
  }

  #imageFailed(error: PaintwireError): void {
    const event = Object.assign(new Event("imageerror", { cancelable: true }), { error });
    if (this.dispatchEvent(event)) console.warn(`paintwire: ${error.message}`);
  }

  #stateChanged(state: ProducerState, error?: Error): void {
    queueMicrotask(() => this.dispatchEvent(new Event("statechange")));
    if (state !== "open") queueMicrotask(() => this.#views.endAll());
    if (state === "open") this.#viewer?.opened();
    else if (!error) this.#viewer?.interrupted();
    else if (error instanceof PaintwireError) this.#viewer?.failed(error);
    else this.#viewer?.failed(new PaintwireError(ErrorCode.Protocol, error.message));
  }
}

/** Becomes the producer of the session at `ws://HOST:PORT/s/NAME`, or starts a recording. */
export async function connect(
  target: string | URL | RecordOptions,
  options: ConnectOptions = {},
): Promise<Session> {
  await startDecompressor();
  if (typeof target === "object" && "record" in target) {
    const sink =
      typeof target.record === "string" ? platform.createFile(target.record) : target.record;
    return new Session(() => recordingTransport(sink), "the recording", options);
  }
  const address = { ...parseAddress(target, platform.base), renew: options.token };
  const { token, reconnectFor = DEFAULT_RECONNECT_MS } = options;
  if (token) address.token = await firstToken(token, reconnectFor);
  const roles = {
    producer: true,
    restarts: true,
    hearsViews: true,
    viewer: options.view,
    neverStore: options.store === false,
    producerKey: platform.randomBytes(KEY_BYTES),
  };
  let opened = 0;
  // A later connection must not take the session back from a newer producer.
  const open: TransportFactory = (listener) =>
    platform.socket(address, opened++ ? { ...roles, reconnect: true } : roles)(listener);
  const session = new Session(open, address.url, options, address);
  await session.producer.roundTrip();
  return session;
}
