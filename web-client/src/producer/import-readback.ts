// Keeps the pixels of imported images, since the frame that one shows goes with its server.
// Reading every frame of a live import back would undo the point of a mailbox, so while imports
// follow each other closely, only those that stay in the scene are read, and few of those.
import { Image_Format } from "../generated/paintwire_pb.js";
import { type Bitmap, markReachable, type Resource } from "../paint/resources.js";

const QUIET_MS = 1000;

export interface ImportOwner {
  /** What has been committed, or may yet be. */
  roots(): Resource[];
  /** Asks for the pixels of an entry. */
  read(id: number): void;
  flush(): void;
}

/** Decides which imported images of one connection to read back, and when. */
export class ImportReadback {
  /** The imports whose pixels have not been requested, by id and oldest first. */
  readonly #unread = new Map<number, { image: Bitmap; sentAt: number }>();
  readonly #reading = new Map<number, Bitmap>();
  #lastSentAt = -Infinity;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly owner: ImportOwner) {}

  /** Call when the image's transfer cache entry has been created. */
  sent(id: number, image: Bitmap): void {
    const now = performance.now();
    if (now - this.#lastSentAt >= QUIET_MS) this.#read(id, image);
    else this.#unread.set(id, { image, sentAt: now });
    this.#lastSentAt = now;
  }

  deleted(id: number): void {
    this.#unread.delete(id);
  }

  /** Call when the scene may have changed, to schedule a look for imports that stay in it. */
  review(): void {
    if (this.#unread.size > 0) this.#timer ??= setTimeout(() => this.#readLongLived(), QUIET_MS);
  }

  /** Copies the pixels into their image. Returns false if they were not requested here. */
  received(id: number, pixels: Uint8Array): boolean {
    const image = this.#reading.get(id);
    if (image) image.content = { format: Image_Format.RGBA_PREMULTIPLIED, data: pixels.slice() };
    return this.#reading.delete(id);
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #read(id: number, image: Bitmap): void {
    this.#unread.delete(id);
    this.#reading.set(id, image);
    this.owner.read(id);
  }

  #readLongLived(): void {
    this.#timer = undefined;
    const live = new Set<Resource>();
    markReachable(this.owner.roots(), live);
    const shown = [...this.#unread].filter(([, { image }]) => live.has(image));
    const since = performance.now() - QUIET_MS;
    const lasting = shown.filter(([, { sentAt }]) => sentAt <= since);
    const chosen = this.#lastSentAt <= since ? lasting : lasting.slice(0, 1);
    for (const [id, { image }] of chosen) this.#read(id, image);
    this.owner.flush();
    if (shown.length > chosen.length) this.review();
  }
}
