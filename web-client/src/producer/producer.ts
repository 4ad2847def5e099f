// The producer's side of the protocol, across reconnects. It keeps the last scene and every
// unanswered request, and sends them again on each new connection.
import type { Reply, ServerEnvelope } from "../generated/paintwire_pb.js";
import { DEFAULT_LIMITS, type Limits } from "../paint/format.js";
import { Bitmap, type PaintRecord, type Resource } from "../paint/resources.js";
import type { ClientBody, ConnectionListener } from "../protocol/connection.js";
import { ErrorCode, PaintwireError } from "../protocol/error.js";
import { Channel } from "./channel.js";
import { ExportedFrames } from "./exported-frames.js";
import { RunLengthImage } from "./run-length-image.js";
import { type Scene, sendScene } from "./scene.js";
import { Sender } from "./sender.js";
import type { Transport, TransportFactory } from "./transport.js";

/** After this long without a command, the server gets the paint cache's memory back. */
const IDLE_MS = 30_000;
/** After a reconnect, how long imports allow for an exporter that has lost its frames too. */
const RESUME_MS = 30_000;
const POLL_MS = 250;

export type ProducerState = "connecting" | "open" | "reconnecting" | "failed" | "closed";

export interface ProducerOwner {
  /** Envelopes that are not replies. Like `stateChanged`, it may be called inside a blocking read. */
  received(body: ServerEnvelope["body"], bytes: number): void;
  stateChanged(state: ProducerState, error?: Error): void;
  /** The server could not decode an image. This too may be called inside a blocking read. */
  imageFailed(error: PaintwireError): void;
  /** What has been drawn and may yet be committed. */
  roots(): Resource[];
}

type Answer = Reply["content"] | { case: "runs"; value: RunLengthImage };

interface Request {
  send(sender: Sender): void;
  resolve(answer?: Answer): void;
  reject(error: Error): void;
}

function pixelsOf(answer?: Answer): RunLengthImage {
  if (answer?.case === "runs") return answer.value;
  throw new PaintwireError(ErrorCode.Protocol, "the server sent no pixels");
}

export class Producer {
  state: ProducerState = "connecting";
  error?: Error;
  limits: Limits = DEFAULT_LIMITS;
  /** From a refusal until the next commit, so that the same drawing is not refused repeatedly. */
  refusal?: PaintwireError;

  #transport: Transport;
  #suspension?: "pending" | "done";
  #sender?: Sender;
  #earlierBytes = 0;
  /** The unanswered requests. Those also in `#unsent` wait for a connection, or for room on it. */
  readonly #requests = new Set<Request>();
  #unsent: Request[] = [];
  #answer?: Answer;
  #scene?: Scene;
  #sentScene?: Scene;
  /** The last scene that a server acknowledged, and whether that was on this connection. */
  #accepted?: { scene: Scene; here: boolean };
  /** The scenes with sync points that are still to go, which no later one may replace. */
  #syncScenes: Scene[] = [];
  readonly #exported = new ExportedFrames();
  #mailbox?: string;
  #lostAt = performance.now();
  /** The time without a connection, before `#lostAt`, during which no request was answered. */
  #earlierOutageMs = 0;
  /** Whether the server has failed since it last answered a request. */
  #serverFailed = false;
  #idleTimer?: ReturnType<typeof setTimeout>;
  #polling = false;

  constructor(
    private readonly open: TransportFactory,
    private readonly owner: ProducerOwner,
    private readonly options: { name: string; reconnectFor: number },
  ) {
    this.#transport = open(this.#listener());
    if (this.#transport.oneWay) this.#start();
  }

  /** Whether the other end is a server, which replies, rather than a recording. */
  get hasServer(): boolean {
    return !this.#transport.oneWay;
  }

  /** Whether there has been a commit that the server has not refused. */
  get hasScene(): boolean {
    return this.#scene !== undefined;
  }

  get bytesSent(): number {
    return this.#earlierBytes + (this.#sender?.channel.bytesSent ?? 0);
  }

  /** An estimate of what the server holds for this producer. */
  get heldBytes(): number {
    return this.#sender?.heldBytes ?? 0;
  }

  /** Resolves once the server has handled all that came before. */
  async roundTrip(): Promise<void> {
    await this.#request(() => {});
  }

  /** While the connection is down or congested, only the newest scene is kept to be sent. */
  async commit(scene: Scene): Promise<void> {
    this.#scene = scene;
    this.refusal = undefined;
    if (scene.fields.syncPoint) this.#syncScenes.push(scene);
    await this.#request((sender) => this.#sendScenes(sender));
  }

  /** Sends a record ahead of its commit, unless the connection is congested. */
  sendEarly(record: PaintRecord): void {
    this.#poll(0);
    const sender = this.#sender;
    if (!sender || sender.channel.congested || this.refusal) return;
    sender.idOf(record);
    this.#flush(sender);
  }

  /** Has the server render the image and return its pixels, and then deletes it there. */
  async read(image: Bitmap): Promise<RunLengthImage> {
    return pixelsOf(await this.#request(this.#readRequest(image, false)));
  }

  /** Like `read`, but keeps the image. Unlike a promise, the callback needs no event loop. */
  readAndKeep(image: Bitmap, done: (pixels: RunLengthImage) => void): void {
    if (this.error) return;
    this.#enqueue({
      send: this.#readRequest(image, true),
      resolve: (answer) => done(pixelsOf(answer)),
      reject: () => {},
    });
  }

  get canBlock(): boolean {
    return this.#transport.poll !== undefined;
  }

  readSync(image: Bitmap): RunLengthImage {
    let pixels: RunLengthImage | undefined;
    let failure: Error | undefined;
    this.#enqueue({
      send: this.#readRequest(image, false),
      resolve: (answer) => {
        pixels = pixelsOf(answer);
      },
      reject: (error) => {
        failure = error;
      },
    });
    while (!pixels && !failure) this.#poll(POLL_MS);
    if (!pixels) throw failure;
    return pixels;
  }

  async exportMailbox(): Promise<string> {
    this.#requireServer("a mailbox");
    const answer = await this.#request(({ channel }) =>
      channel.add({ case: "exportMailbox", value: {} }),
    );
    if (answer?.case === "mailbox") return answer.value;
    throw new PaintwireError(ErrorCode.Protocol, "the server sent no mailbox");
  }

  /** Sends a message for a viewer that shares the connection. */
  send(body: ClientBody): void {
    if (this.#sender) this.#transport.send(body);
  }

  async close(): Promise<void> {
    try {
      await this.#request((sender) => {
        // A refusal after a reconnect may have left this server without the scene.
        if (!this.#accepted?.here) this.#sendScenes(sender);
        sender.channel.add({ case: "finish", value: {} });
      });
    } catch (error) {
      this.#stop("failed", error as Error);
      throw error;
    }
    this.#stop("closed", new Error("the session is closed"));
  }

  /**
   * Gives up the connection until the next request, so that a program that makes none leaks nothing
   * and can exit. Unanswered requests are answered first.
   */
  suspend(): void {
    if (this.#suspension) return;
    if (!this.hasServer) {
      this.#transport.suspend?.();
    } else if (this.#requests.size > 0) {
      this.#suspension = "pending";
      const retry = () => {
        this.#suspension = undefined;
        if (!this.hasScene && !this.error) this.suspend();
      };
      this.roundTrip().then(retry, retry);
    } else {
      this.#suspension = "done";
      this.#dropSender();
      this.#transport.close();
    }
  }

  #resume(): void {
    this.#suspension = undefined;
    this.#earlierOutageMs = 0;
    this.#lostAt = performance.now();
    this.#transport = this.open(this.#listener());
    this.#setState("reconnecting");
  }

  #dropSender(): void {
    clearTimeout(this.#idleTimer);
    this.#earlierBytes = this.bytesSent;
    this.#sender?.imports.close();
    this.#sender = this.#sentScene = this.#answer = undefined;
  }

  #requireServer(what: string): void {
    if (this.hasServer) return;
    throw new PaintwireError(
      ErrorCode.Unsupported,
      `${what} needs a server, and this session is a recording`,
    );
  }

  #readRequest(image: Bitmap, keep: boolean): Request["send"] {
    this.#requireServer("reading pixels");
    return (sender) => {
      sender.channel.add({ case: "readImage", value: { id: sender.idOf(image), runs: true } });
      if (!keep) sender.delete([image]);
    };
  }

  #request(send: Request["send"]): Promise<Answer | undefined> {
    return new Promise((resolve, reject) => this.#enqueue({ send, resolve, reject }));
  }

  #enqueue(request: Request): void {
    this.#poll(0);
    if (this.error) throw this.error;
    if (this.#suspension === "done") this.#resume();
    this.#requests.add(request);
    this.#unsent.push(request);
    this.#advance();
  }

  #sendScenes(sender: Sender): void {
    for (const scene of [...this.#syncScenes, this.#scene]) {
      if (!scene || scene === this.#sentScene) continue;
      sendScene(sender, scene, this.#sentScene);
      this.#sentScene = scene;
      sender.channel.whenDone(() => {
        this.#accepted = { scene, here: true };
      });
      if (scene.fields.syncPoint) sender.channel.whenDone(this.#exported.sent(scene));
    }
    this.#syncScenes = [];
  }

  /** Sends the requests that wait, if there is room. */
  #advance(): void {
    const sender = this.#sender;
    if (!sender || sender.channel.congested || this.#unsent.length === 0) return;
    for (const request of this.#unsent.splice(0)) {
      request.send(sender);
      sender.channel.whenDone(() => {
        this.#requests.delete(request);
        this.#earlierOutageMs = 0;
        this.#serverFailed = false;
        request.resolve(this.#answer);
        this.#answer = undefined;
      });
    }
    this.#flush(sender);
  }

  #flush(sender: Sender): void {
    sender.unlockAll();
    if (sender.sweepIsDue) sender.sweep(this.#roots());
    sender.imports.review();
    sender.channel.flush();
    if (!this.hasServer) return;
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      this.#sender?.clearPaintCache();
      this.#sender?.channel.flush();
    }, IDLE_MS);
  }

  #roots(): Resource[] {
    const committed = this.#sentScene?.layers.flatMap(({ records }) => records) ?? [];
    return [...committed, ...this.owner.roots()];
  }

  #poll(timeout: number): void {
    if (this.#polling || this.error) return;
    this.#polling = true;
    try {
      this.#transport.poll?.(timeout);
    } finally {
      this.#polling = false;
    }
  }

  #listener(): ConnectionListener {
    return {
      opened: () => {},
      received: (body, bytes) => {
        if (body.case === "welcome") this.#start(body.value.limits);
        else if (body.case === "refused") this.#restart(body.value);
        else if (body.case !== "replies") this.owner.received(body, bytes);
        else this.#sender?.channel.receive(body.value, (reply) => this.#replied(reply));
        this.#advance();
      },
      interrupted: (cause) => this.#interrupted(cause),
      failed: (error) => this.#stop("failed", error),
    };
  }

  #start(announced: Record<string, bigint> = {}): void {
    const limits = { ...DEFAULT_LIMITS };
    for (const name of Object.keys(limits) as (keyof Limits)[]) {
      limits[name] = Number(announced[name] ?? limits[name]);
    }
    this.limits = limits;
    const sender = this.#openSender();
    if (this.#accepted) this.#accepted.here = false;
    if (this.state === "reconnecting") {
      this.#earlierOutageMs += performance.now() - this.#lostAt;
      this.#replay(sender);
    }
    this.#unsent = [...this.#requests];
    this.#setState("open");
  }

  #openSender(): Sender {
    const channel = new Channel(this.#transport, this.limits.message_bytes);
    this.#sender = new Sender(channel, this.limits, () => this.#roots());
    return this.#sender;
  }

  /** The server had no memory for our commands. It has kept its last scene, but none of our ids. */
  #restart({ code, message }: { code: ErrorCode; message: string }): void {
    const error = new PaintwireError(code, message);
    const isLost = this.#accepted && !this.#accepted.here;
    if (isLost && this.#requests.size === 0) {
      // The scene could not be restored after a reconnect, and no call is there to say so.
      this.#stop("failed", error);
      return;
    }
    this.#earlierBytes = this.bytesSent;
    this.#sender?.imports.close();
    this.#transport.send({ case: "restart", value: {} });
    this.#openSender();
    this.refusal = error;
    this.#exported.refused();
    this.#scene = this.#accepted?.scene;
    this.#sentScene = this.#answer = undefined;
    this.#syncScenes = [];
    this.#unsent = [];
    for (const request of this.#requests) request.reject(error);
    this.#requests.clear();
  }

  #replay(sender: Sender): void {
    sender.resumesUntil = performance.now() + RESUME_MS;
    if (this.#mailbox) {
      sender.channel.add({ case: "restoreMailbox", value: this.#mailbox });
      for (const scene of this.#exported.toReplay(this.#scene, this.limits.session_bytes / 2)) {
        sendScene(sender, scene, this.#sentScene);
        this.#sentScene = scene;
      }
    }
    this.#sendScenes(sender);
    this.#flush(sender);
  }

  #replied(reply: Reply["content"]): void {
    if (reply.case === "purged") this.#sender?.purged(reply.value.ids);
    else if (reply.case === "missing") this.#sender?.resend(reply.value.ids);
    else if (reply.case === "damaged") this.#damaged(reply.value.id, reply.value.message);
    else if (reply.case !== "noScene") this.#answered(reply);
  }

  #answered(reply: Reply["content"]): void {
    if (reply.case === "mailbox") this.#mailbox = reply.value;
    if (reply.case === "pixels" && reply.value.image) {
      const { id, image } = reply.value;
      if (this.#sender?.imports.received(id, image.data)) return;
    }
    this.#answer =
      reply.case === "pixels" ? { case: "runs", value: new RunLengthImage(reply.value) } : reply;
  }

  #damaged(id: number, cause: string): void {
    const image = this.#sender?.entryOf(id);
    if (!(image instanceof Bitmap) || image.damaged) return;
    image.damaged = true;
    image.opaque = false;
    const isImport = "mailbox" in image.content;
    const action = isImport ? "make an imported image again" : `decode ${image.name}`;
    const message = `cannot ${action}, so it is not drawn: ${cause}`;
    const code = isImport ? ErrorCode.NotFound : ErrorCode.Malformed;
    this.owner.imageFailed(new PaintwireError(code, message));
  }

  #interrupted(cause?: PaintwireError): void {
    const { name, reconnectFor } = this.options;
    const unreachable = (message: string) => cause ?? new PaintwireError(ErrorCode.System, message);
    // After a refusal, such as for a budget, sending the same scene again would fail again.
    const fatal = this.state === "connecting" || (cause && cause.code !== ErrorCode.System);
    if (fatal && cause?.code !== ErrorCode.Draining) {
      this.#stop("failed", unreachable(`cannot connect to ${name}`));
      return;
    }
    if (this.state === "open") {
      if (this.#failsAgain(cause)) {
        this.#stop("failed", cause);
        return;
      }
      if (this.#requests.size === 0) this.#earlierOutageMs = 0;
      this.#lostAt = performance.now();
      this.#dropSender();
      this.#setState("reconnecting");
    }
    if (this.#earlierOutageMs + performance.now() - this.#lostAt >= reconnectFor) {
      this.#stop("failed", unreachable(`lost the connection to ${name}`));
    }
  }

  /** A request gets a second try, perhaps on another server, but a full disk stays full. */
  #failsAgain(cause?: PaintwireError): cause is PaintwireError {
    if (cause?.code !== ErrorCode.System || this.#requests.size === 0) return false;
    const failedBefore = this.#serverFailed;
    this.#serverFailed = true;
    return failedBefore;
  }

  #stop(state: "failed" | "closed", error: Error): void {
    if (this.error) return;
    this.error = error;
    this.#dropSender();
    this.#scene = this.#accepted = undefined;
    for (const request of this.#requests) request.reject(error);
    this.#requests.clear();
    this.#transport.close(state === "closed");
    this.#setState(state);
  }

  #setState(state: ProducerState): void {
    this.state = state;
    this.owner.stateChanged(state, this.error);
  }
}
