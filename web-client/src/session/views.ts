// What each viewer looks at, as the server tells when a view comes to rest.
import { type InputEvent, InputEvent_Kind } from "../generated/viewing_pb.js";

export interface ViewerView {
  readonly viewerId: number;
  /** What the window shows, in scene units. It can reach past the scene's right and bottom. */
  readonly rect: { x: number; y: number; width: number; height: number };
  /** CSS pixels per scene unit: the greater of `zoomX` and `zoomY`. */
  readonly zoom: number;
  readonly zoomX: number;
  readonly zoomY: number;
  /** Device pixels per CSS pixel. */
  readonly pixelRatio: number;
}

export type ViewEvent = Event & ViewerView;

function toView(input: InputEvent): ViewerView {
  const { viewerId, zoomX, zoomY, pixelRatio } = input;
  const rect = {
    x: input.panX,
    y: input.panY,
    width: input.windowWidth,
    height: input.windowHeight,
  };
  return { viewerId, rect, zoom: Math.max(zoomX, zoomY), zoomX, zoomY, pixelRatio };
}

/** Keeps the views, and dispatches `view` and `viewend` to the session. */
export class ViewTracker {
  readonly views = new Map<number, ViewerView>();
  #isHeard = false;

  constructor(private readonly session: EventTarget) {}

  receive(input: InputEvent): void {
    if (input.kind === InputEvent_Kind.VIEW_END) this.#end(input.viewerId);
    if (input.kind !== InputEvent_Kind.VIEW) return;
    const view = toView(input);
    // The server repeats them all for a producer that has fallen behind.
    if (JSON.stringify(view) === JSON.stringify(this.views.get(view.viewerId))) return;
    this.views.set(view.viewerId, view);
    this.#announce(view);
  }

  /** The views that were there before a producer arrive sooner than it can listen for them. */
  listened(): void {
    if (this.#isHeard) return;
    this.#isHeard = true;
    const early = [...this.views.values()];
    queueMicrotask(() => {
      for (const view of early) if (this.views.get(view.viewerId) === view) this.#announce(view);
    });
  }

  /** For a lost connection. The next one tells of the viewers that are still there. */
  endAll(): void {
    for (const viewerId of [...this.views.keys()]) this.#end(viewerId);
  }

  #announce(view: ViewerView): void {
    this.session.dispatchEvent(Object.assign(new Event("view"), view));
  }

  #end(viewerId: number): void {
    const view = this.views.get(viewerId);
    if (this.views.delete(viewerId))
      this.session.dispatchEvent(Object.assign(new Event("viewend"), view));
  }
}
