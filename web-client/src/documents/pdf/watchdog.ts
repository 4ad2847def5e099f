// Limits the time and memory of each step in reading a PDF, since a few bytes can ask for any amount.
import { totalmem } from "node:os";

const MEBIBYTE = 2 ** 20;
/** Pages that are honestly slow come in large files. */
const BASE_SECONDS = 10;
const SECONDS_PER_MEBIBYTE = 5;
/** A step that stalls uses no processor time, so this share of the time that passes counts too. */
const WALL_SHARE = 0.1;
const DEFAULT_MEBIBYTES = 2048;
const CHECK_MS = 20;

export interface PageLimits {
  /** The processor time that one page may take: by default 10, and 5 for each MiB of the file. */
  pageSeconds?: number;
  /** In MiB, what one page may add to the process: 2,048 by default, or half of a small machine. */
  pageMemory?: number;
}

export class LimitError extends RangeError {
  override readonly name = "LimitError";
}

function defaultMebibytes(): number {
  const available = Math.min(totalmem(), process.constrainedMemory?.() || Infinity);
  return Math.min(DEFAULT_MEBIBYTES, Math.floor(available / 2 / MEBIBYTE));
}

interface Step {
  name: string;
  /** At its start, in seconds and bytes. */
  wall: number;
  processor: number;
  resident: number;
  reject(error: Error): void;
}

/** Unlike the clock, it does not refuse a good file because the machine is busy. */
function processorSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

const wallSeconds = () => performance.now() / 1000;

export class Watchdog {
  readonly #seconds: number;
  readonly #mebibytes: number;
  /** The resident bytes that all pages together must stay under. */
  readonly #ceiling: number;
  #step?: Step;
  #resident = process.memoryUsage.rss();
  #nextCheck = 0;
  #failure?: Error;

  /** `sceneBytes` is the most that the pages can usefully keep. */
  constructor({ pageSeconds, pageMemory }: PageLimits, fileBytes: number, sceneBytes: number) {
    this.#seconds =
      pageSeconds ?? BASE_SECONDS + Math.round((SECONDS_PER_MEBIBYTE * fileBytes) / MEBIBYTE);
    this.#mebibytes = pageMemory ?? defaultMebibytes();
    this.#ceiling = this.#resident + sceneBytes + this.#mebibytes * MEBIBYTE;
  }

  /** Rejects as soon as `work` passes a limit, but does not stop it. Steps must not overlap. */
  async watch<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    this.check();
    const timer = setInterval(() => this.#measure(), CHECK_MS);
    try {
      return await new Promise((resolve, reject) => {
        const [wall, processor] = [wallSeconds(), processorSeconds()];
        this.#step = { name, wall, processor, resident: this.#resident, reject };
        work().then(resolve, reject);
      });
    } finally {
      clearInterval(timer);
      this.#step = undefined;
    }
  }

  /** Throws once a limit is passed. It is for loops that give timers no turn, and is cheap. */
  readonly check = (): void => {
    if (performance.now() >= this.#nextCheck) this.#measure();
    if (this.#failure) throw this.#failure;
  };

  /** Fails the current step, and all later ones. */
  readonly fail = (error: Error): void => {
    this.#failure ??= error;
    this.#step?.reject(this.#failure);
  };

  #measure(): void {
    this.#nextCheck = performance.now() + CHECK_MS;
    this.#resident = process.memoryUsage.rss();
    const excess = this.#excess();
    if (excess) this.fail(new LimitError(excess));
  }

  #excess(): string | undefined {
    if (!this.#step) return undefined;
    const { name, wall, processor, resident } = this.#step;
    const now = this.#resident;
    if (now - resident > this.#mebibytes * MEBIBYTE)
      return `${name} needs over ${this.#mebibytes} MiB of memory; --page-memory raises that limit`;
    const spent = Math.max(processorSeconds() - processor, WALL_SHARE * (wallSeconds() - wall));
    if (spent > this.#seconds)
      return `${name} takes over ${this.#seconds} s; --page-seconds raises that limit`;
    return now > this.#ceiling ? `by ${name}, it needs more memory than a scene may` : undefined;
  }
}
