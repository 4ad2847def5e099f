import { Canvas } from "../canvas/canvas.js";
import type { Producer } from "../producer/producer.js";
import type { SceneLayer } from "../producer/scene.js";

/** In the order of their numbers on the wire, which start at 1. */
const ANCHORS = [
  "top-left",
  "top",
  "top-right",
  "left",
  "center",
  "right",
  "bottom-left",
  "bottom",
  "bottom-right",
] as const;

export type Anchor = (typeof ANCHORS)[number];

/** Where a canvas stands in the scene. A change shows at the next commit, and resends no drawing. */
export interface Placement {
  /** Of its top left corner, in scene units. */
  x: number;
  y: number;
  /** Scene units to a canvas pixel. */
  scale: number;
  opacity: number;
  /** A fixed layer stays put while a viewer pans. */
  fixed: boolean;
  /**
   * Keeps it at that place of each viewer's window, at one size. `x` and `y` are then margins, and
   * they and `scale` are in CSS pixels.
   */
  anchor?: Anchor | null;
  /** Viewers can hide and show the layers of each name. */
  name?: string;
  /** It does not show, unless a viewer chooses to show its name. */
  hidden?: boolean;
  /** Higher is in front. Among equals, a newer canvas is. */
  zIndex: number;
  /** In canvas pixels. */
  clip?: { x: number; y: number; width: number; height: number };
}

const MIN_SCALE = 1e-9;
const MAX_SCALE = 1e6;
const MAX_NAME_BYTES = 127;

function optionsOf({ anchor, name, hidden }: Placement) {
  if (anchor && !ANCHORS.includes(anchor))
    throw new TypeError(`a layer's anchor is one of ${ANCHORS.join(", ")}, not "${anchor}"`);
  const text = String(name ?? "");
  if (text && (new TextEncoder().encode(text).length > MAX_NAME_BYTES || text.includes("\0")))
    throw new RangeError(`a layer's name has at most ${MAX_NAME_BYTES} bytes, and no NUL`);
  return { anchor: anchor ? ANCHORS.indexOf(anchor) + 1 : 0, name: text, hidden: Boolean(hidden) };
}

/** A canvas that is a layer of the scene. */
export class LayerCanvas extends Canvas {
  readonly layer: Placement;
  /** @internal */
  readonly id: number;
  readonly #removed: () => void;
  #committed?: SceneLayer;

  /** @internal */
  constructor(
    producer: Producer,
    id: number,
    size: { width?: number; height?: number },
    placement: Partial<Placement>,
    removed: () => void,
  ) {
    super(producer, size.width, size.height, true);
    this.id = id;
    this.layer = { x: 0, y: 0, scale: 1, opacity: 1, fixed: false, zIndex: 0, ...placement };
    this.#removed = removed;
  }

  /** Takes it out of the scene, from the next commit on. It can still be drawn as an image. */
  remove(): void {
    this.#removed();
  }

  /** @internal */
  get hasUncommittedDrawing(): boolean {
    const { empty, records, recorder } = this.displayList;
    const sameRecords =
      records === this.#committed?.records && records.length === this.#committed.count;
    return !empty && (!sameRecords || recorder.out.length > 0);
  }

  /** @internal */
  toSceneLayer(): SceneLayer {
    const { x, y, scale, opacity, fixed, clip } = this.layer;
    const edges = clip && {
      left: clip.x,
      top: clip.y,
      right: clip.x + clip.width,
      bottom: clip.y + clip.height,
    };
    if (![x, y, ...Object.values(edges ?? {})].every(Number.isFinite)) {
      throw new RangeError("a layer's place and clip must be finite numbers");
    }
    if (!(scale >= MIN_SCALE && scale <= MAX_SCALE)) {
      throw new RangeError(`a layer's scale is from ${MIN_SCALE} to ${MAX_SCALE}, not ${scale}`);
    }
    if (!(opacity >= 0 && opacity <= 1))
      throw new RangeError(`a layer's opacity is from 0 to 1, not ${opacity}`);
    const { id, width, height } = this;
    const options = optionsOf(this.layer);
    const records = this.displayList.finishRecords();
    const place = { translationX: x, translationY: y, scale, clip: edges, ...options };
    const fields = { id, width, height, ...place, opacity, fixed: Boolean(fixed) };
    this.#committed = { fields, records, count: records.length };
    return this.#committed;
  }
}
