/** Time is counted in ticks, so that a page that was busy or asleep does not blame the link. */
const TICK_MS = 1000;
const ASK_TICKS = 3;
/** Longer than the server waits for a hello, which may wait for a token. */
const CONNECT_TICKS = 12;
const MIN_ANSWER_TICKS = 4;
const MAX_ANSWER_TICKS = 64;

/** `off` is for a server that cannot answer. */
type Phase = "connecting" | "resting" | "asking" | "off";

export interface HeartbeatLink {
  /** Whether anybody is looking. Otherwise the link is left alone. */
  isWatched(): boolean;
  ask(): void;
  timedOut(): void;
}

/** Asks the server for its status now and then, since a page cannot see WebSocket pings. */
export class Heartbeat {
  readonly #timer = setInterval(() => this.#tick(), TICK_MS);
  #phase: Phase = "connecting";
  #ticks = 0;
  #restTicks = ASK_TICKS;
  /** It grows with each timeout, since on a very slow link one tile can look like silence. */
  #answerTicks = MIN_ANSWER_TICKS;

  constructor(private readonly link: HeartbeatLink) {}

  get isConnecting(): boolean {
    return this.#phase === "connecting";
  }

  connecting(): void {
    this.#enter("connecting");
  }

  welcomed(answersStatus: boolean): void {
    this.#enter(answersStatus ? "resting" : "off");
    this.ask();
  }

  /** Does nothing while an answer is due. */
  ask(): void {
    if (this.#phase !== "resting") return;
    this.#enter("asking");
    this.link.ask();
  }

  /** A server with many viewers asks for a longer rest. */
  answered(restSeconds: number): void {
    this.#enter("resting");
    this.#restTicks = Math.max(ASK_TICKS, (1000 * restSeconds) / TICK_MS);
  }

  /** Ends a long rest, which is only for a viewer that is idle. */
  used(): void {
    this.#restTicks = ASK_TICKS;
  }

  /** Something else has come, and the answer may be queued behind it. */
  heard(): void {
    if (this.#phase === "asking") this.#ticks = 0;
  }

  /** The link has carried a whole picture. */
  caughtUp(): void {
    this.#answerTicks = MIN_ANSWER_TICKS;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #enter(phase: Phase): void {
    this.#phase = phase;
    this.#ticks = 0;
  }

  #tick(): void {
    if (!this.link.isWatched()) return;
    this.#ticks++;
    if (this.#phase === "resting" && this.#ticks >= this.#restTicks) {
      this.ask();
    } else if (this.#phase === "asking" && this.#ticks > this.#answerTicks) {
      this.#answerTicks = Math.min(2 * this.#answerTicks, MAX_ANSWER_TICKS);
      this.link.timedOut();
    } else if (this.#phase === "connecting" && this.#ticks > CONNECT_TICKS) {
      this.link.timedOut();
    }
  }
}
