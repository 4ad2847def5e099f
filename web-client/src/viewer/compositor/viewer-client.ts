import type { MessageInitShape } from "@bufbuild/protobuf";
import type {
  ViewerSettingsSchema,
  ViewportSchema,
  ViewRequestSchema,
  ViewUpdate,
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
import { LatencyMeter, type ViewerStats } from "./latency-meter.js";
import { Scene } from "./scene.js";

export type Settings = Fields<MessageInitShape<typeof ViewerSettingsSchema>>;
export type Viewport = Fields<MessageInitShape<typeof ViewportSchema>>;

export interface ViewerClientListener {
  /** The connection came up, went down or failed. */
  stateChanged(): void;
  /** The update is now part of the scene. */
  updated(update: ViewUpdate): void;
}

/** The viewer's side of the protocol: keeps a Scene current for a viewport, across reconnects. */
export class ViewerClient {
  readonly scene = new Scene();
  state: "connecting" | "open" | "reconnecting" | "failed" | "closed" = "connecting";
  error?: PaintwireError;
  /** The largest scale that the token allows. */
  maxScale = Infinity;

  readonly #connection: Uplink;
  readonly #decoder: TileDecoder;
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

  constructor(
    source: SessionAddress | SharedConnection,
    private settings: Settings,
    private readonly listener: ViewerClientListener,
  ) {
    const events: ConnectionListener = {
      opened: () => this.#opened(),
      received: (body, bytes) => {
        this.#totals.bytesReceived += bytes;
        if (body.case === "welcome") this.maxScale = body.value.maxScale || Infinity;
        if (body.case === "view") this.#enqueue(body.value);
      },
      interrupted: () => this.#setState("reconnecting"),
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

  send(request: MessageInitShape<typeof ViewRequestSchema>): void {
    this.#connection.send({ case: "view", value: request });
  }

  changeSettings(change: Settings): void {
    this.settings = { ...this.settings, ...change };
    this.#serverStats = undefined;
    this.send({ settings: this.settings });
  }

  /** Does nothing if the viewport is the same as the last. */
  setViewport(viewport: Viewport): void {
    if (JSON.stringify(viewport) === JSON.stringify(this.#viewport)) return;
    this.#viewport = viewport;
    this.send({ viewport: this.#nextViewport() });
  }

  close(): void {
    this.#stop();
    this.scene.clear();
    this.#setState("closed");
  }

  #nextViewport(): Viewport {
    this.#meter.requested(++this.#sequence);
    return { ...this.#viewport, sequence: this.#sequence };
  }

  #opened(): void {
    const kept = { keptTiles: this.scene.tileIds, keptMasks: this.#decoder.maskIds };
    const settings = { ...this.settings, epoch: this.scene.epoch, ...kept };
    this.send({ settings, viewport: this.#nextViewport() });
    this.#setState("open");
  }

  #setState(state: ViewerClient["state"]): void {
    if (state !== "open") this.#generation++;
    this.#frame = undefined;
    this.state = state;
    this.listener.stateChanged();
  }

  #stop(): void {
    this.#connection.close();
    this.#decoder.close();
  }

  #fail(error: PaintwireError): void {
    this.#stop();
    this.error = error;
    this.#setState("failed");
  }

  #enqueue(update: ViewUpdate): void {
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
    this.scene.apply(update, bitmaps);
    this.#decoder.accept(update);
    if (!update.acknowledgementOptional) this.send({ acknowledged: update.sequence });
    this.#totals.tilesReceived += bitmaps.length;
    this.#serverStats = update.stats ?? this.#serverStats;
    if (update.frame) {
      const { viewport, complete } = update.frame;
      this.#totals.framesReceived++;
      this.#frame = { viewport, complete };
      this.#meter.answered(viewport, complete);
    }
    this.listener.updated(update);
  }
}
