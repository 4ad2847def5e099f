import type { MessageInitShape } from "@bufbuild/protobuf";
import type { ServerEnvelope, SessionStatus } from "../../generated/paintwire_pb.js";
import {
  type Frame,
  InputEvent_Kind,
  type InputEventSchema,
  type ViewerSettingsSchema,
  type ViewportSchema,
  type ViewRequestSchema,
  type ViewUpdate,
} from "../../generated/viewing_pb.js";
import type { SessionAddress } from "../../protocol/address.js";
import {
  Connection,
  type ConnectionListener,
  type Fields,
  type SharedConnection,
  type Uplink,
} from "../../protocol/connection.js";
import type { PaintwireError } from "../../protocol/error.js";
import { TileDecoder } from "../tiles/decoder.js";
import { Heartbeat } from "./heartbeat.js";
import { LatencyMeter, type ViewerStats } from "./latency-meter.js";
import { Scene } from "./scene.js";
import { type SceneStatus, toSceneStatus } from "./scene-status.js";
import { TextRequests } from "./text-requests.js";

export type Input = MessageInitShape<typeof InputEventSchema>;
export type Settings = Fields<MessageInitShape<typeof ViewerSettingsSchema>>;
export type Viewport = Fields<MessageInitShape<typeof ViewportSchema>>;

/** A renewal of the token that takes longer than this is an outage, and is shown as one. */
const RENEWAL_MS = 3000;

export interface ViewerClientListener {
  /** The connection came up, went down or failed. */
  stateChanged(): void;
  /** `sceneStatus` has another state. */
  sceneStateChanged(): void;
  /** The update is now part of the scene. */
  updated(update: ViewUpdate): void;
}

/** The viewer's side of the protocol: keeps a Scene current for a viewport, across reconnects. */
export class ViewerClient {
  readonly scene = new Scene();
  state: "connecting" | "open" | "reconnecting" | "failed" | "closed" = "connecting";
  /** Why it has failed, or is reconnecting if that is known. */
  error?: PaintwireError;
  sceneStatus: SceneStatus = { state: "unknown" };
  /** The largest scale that the token allows. */
  maxScale = Infinity;
  /** What the token allows besides viewing. */
  allows = { text: true, export: true };
  readonly requests = new TextRequests((request) => this.#send(request));

  readonly #connection: Uplink;
  readonly #decoder: TileDecoder;
  readonly #heartbeat = new Heartbeat({
    isWatched: () => !this.#viewport.hidden,
    ask: () => this.#connection.send({ case: "askStatus", value: {} }),
    timedOut: () => this.#connection.reconnect?.(),
  });
  readonly #meter = new LatencyMeter();
  readonly #totals = { bytesReceived: 0, tilesReceived: 0, framesReceived: 0 };
  #serverStats?: ViewerStats["server"];
  #viewport: Viewport = { scale: 1 };
  #sequence = 0;
  /** The last frame of this connection. */
  #frame?: { viewport: number; complete: boolean };
  /** Updates take effect strictly in order, however long each takes to decode. */
  #queue = Promise.resolve();
  /** Counts interruptions, so that work for a socket that has gone can be dropped. */
  #generation = 0;
  /** From a token's expiry until the next connection's first frame. The state stays `open`. */
  #renewal?: { timer: ReturnType<typeof setTimeout>; heldInput: Input[] };
  /** The last pointer event, if it was a move. */
  #hover?: Input;

  constructor(
    source: SessionAddress | SharedConnection,
    private settings: Settings,
    private readonly listener: ViewerClientListener,
  ) {
    const events: ConnectionListener = {
      opened: () => this.#opened(),
      received: (body, bytes) => this.#received(body, bytes),
      interrupted: (cause) => this.#interrupted(cause),
      renewing: () => this.#beginRenewal(),
      failed: (error) => this.#fail(error),
    };
    this.#connection =
      "attachViewer" in source
        ? source.attachViewer(events)
        : new Connection(source, { viewer: true }, events);
    this.#decoder = new TileDecoder((error) => this.#fail(error));
  }

  /** Whether this connection has brought a frame. None comes before the session's first commit. */
  get hasFrame(): boolean {
    return this.#frame !== undefined;
  }

  /** Whether every visible quad of the last viewport is final. */
  get complete(): boolean {
    return this.#frame?.viewport === this.#sequence && this.#frame.complete;
  }

  get stats(): ViewerStats {
    return {
      ...this.#totals,
      tilesHeld: this.scene.tileIds.length,
      tileBytes: this.scene.tileBytes,
      commit: this.scene.commit,
      latency: this.#meter.latency,
      timeToSharp: this.#meter.timeToSharp,
      server: this.#serverStats,
    };
  }

  sendInput(events: Input[]): void {
    const last = events.findLast(({ code }) => code === undefined);
    if (last) this.#hover = last.kind === InputEvent_Kind.POINTER_MOVE ? last : undefined;
    if (this.#renewal) this.#renewal.heldInput.push(...events);
    else this.#send({ events });
  }

  changeSettings(change: Settings): void {
    this.settings = { ...this.settings, ...change };
    this.#serverStats = undefined;
    this.#send({ settings: this.settings });
  }

  /** Does nothing if the viewport is the same as the last. */
  setViewport(viewport: Viewport): void {
    if (JSON.stringify(viewport) === JSON.stringify(this.#viewport)) return;
    this.#viewport = viewport;
    this.repeatViewport();
  }

  /** So that `complete` waits for what a change of settings brings. */
  repeatViewport(): void {
    this.#send({ viewport: this.#nextViewport() });
  }

  close(): void {
    this.#stop();
    this.scene.clear();
    this.#setState("closed");
  }

  #send(request: MessageInitShape<typeof ViewRequestSchema>): void {
    this.#heartbeat.used();
    this.#connection.send({ case: "view", value: request });
  }

  #nextViewport(): Viewport {
    this.#meter.requested(++this.#sequence);
    return { ...this.#viewport, sequence: this.#sequence };
  }

  #opened(): void {
    const kept = { keptTiles: this.scene.tileIds, keptMasks: this.#decoder.maskIds };
    const settings = { ...this.settings, epoch: this.scene.epoch, ...kept };
    this.#send({ settings, viewport: this.#nextViewport() });
    this.requests.resend();
    // A server may yet refuse the hello, and a shared connection has had its welcome.
    if (!this.#connection.reconnect) this.#setState("open");
  }

  #received(body: ServerEnvelope["body"], bytes: number): void {
    this.#heartbeat.heard();
    if (body.case === "status") {
      this.#setStatus(body.value);
      return;
    }
    this.#totals.bytesReceived += bytes;
    if (body.case === "view") this.#enqueue(body.value);
    if (body.case !== "welcome") return;
    this.maxScale = body.value.maxScale || Infinity;
    this.allows = { text: !body.value.noText, export: !body.value.noExport };
    this.#heartbeat.welcomed(body.value.answersStatus);
    if (!this.#renewal) this.#setState("open");
    // No frame would come to end it.
    else if (!this.hasFrame || this.#viewport.hidden) this.#endRenewal();
  }

  #setStatus(status: SessionStatus): void {
    this.#heartbeat.answered(status.restSeconds);
    const [before, now] = [this.sceneStatus, toSceneStatus(status)];
    if (now.state === "unknown") return;
    this.sceneStatus = now;
    if (now.state !== before.state) this.listener.sceneStateChanged();
  }

  #interrupted(cause?: PaintwireError): void {
    this.#heartbeat.connecting();
    this.#setState("reconnecting", cause);
  }

  #beginRenewal(): void {
    this.#generation++;
    this.#heartbeat.connecting();
    this.#renewal ??= {
      timer: setTimeout(() => this.#renewalTimedOut(), RENEWAL_MS),
      heldInput: this.#hover ? [this.#hover] : [],
    };
  }

  #renewalTimedOut(): void {
    if (this.#heartbeat.isConnecting) this.#setState("reconnecting");
    else this.#endRenewal();
  }

  /** Input waits for this, because the server finds nothing under the pointer before a frame. */
  #endRenewal(): void {
    for (const input of this.#renewal?.heldInput ?? []) this.#send({ events: [input] });
    this.#cancelRenewal();
  }

  #cancelRenewal(): void {
    clearTimeout(this.#renewal?.timer);
    this.#renewal = undefined;
  }

  #setState(state: ViewerClient["state"], error?: PaintwireError): void {
    if (state !== "open") this.#generation++;
    this.#cancelRenewal();
    this.#frame = undefined;
    this.state = state;
    this.error = error;
    this.listener.stateChanged();
  }

  #stop(): void {
    this.#connection.close();
    this.#decoder.close();
    this.#heartbeat.stop();
    this.requests.close();
  }

  #fail(error: PaintwireError): void {
    this.#stop();
    this.#setState("failed", error);
  }

  #enqueue(update: ViewUpdate): void {
    this.#heartbeat.used();
    const generation = this.#generation;
    const process = async () => {
      if (generation !== this.#generation) return;
      if (update.sequence === 1 && update.epoch !== this.scene.epoch) this.#decoder.clear();
      const bitmaps = await this.#decoder.decode(update);
      if (generation === this.#generation) return this.#apply(update, bitmaps);
      this.#decoder.discard(update, this.scene.tileIds);
      for (const bitmap of bitmaps) bitmap.close();
    };
    this.#queue = this.#queue.then(process).catch((error) => this.#fail(error));
  }

  #apply(update: ViewUpdate, bitmaps: ImageBitmap[]): void {
    const commitBefore = this.scene.commit;
    this.scene.apply(update, bitmaps);
    this.#decoder.accept(update);
    if (!update.acknowledgementOptional) this.#send({ acknowledged: update.sequence });
    this.#totals.tilesReceived += bitmaps.length;
    this.#serverStats = update.stats ?? this.#serverStats;
    if (update.frame) this.#noteFrame(update.frame, update.frame.commit !== commitBefore);
    this.requests.receive(update);
    this.listener.updated(update);
  }

  #noteFrame({ viewport, complete, layout }: Frame, isNewCommit: boolean): void {
    this.#totals.framesReceived++;
    this.#frame = { viewport, complete };
    this.#meter.answered(viewport, complete);
    this.#endRenewal();
    if (complete) this.#heartbeat.caughtUp();
    // The scene has come, gone or come back to life, so the status is out of date.
    if (isNewCommit && (this.sceneStatus.state !== "live" || layout?.width === 0))
      this.#heartbeat.ask();
  }
}
