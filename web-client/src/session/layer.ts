import { Canvas } from "../canvas/canvas.js";
import type { Producer } from "../producer/producer.js";
import type { SceneLayer } from "../producer/scene.js";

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
  /** Higher is in front. Among equals, a newer canvas is. */
  zIndex: number;
  /** In canvas pixels. */
  clip?: { x: number; y: number; width: number; height: number };
}

const MIN_SCALE = 1e-9;
const MAX_SCALE = 1e6;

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
    const records = this.displayList.finishRecords();
    const place = { translationX: x, translationY: y, scale, clip: edges };
    const fields = { id, width, height, ...place, opacity, fixed: Boolean(fixed) };
    this.#committed = { fields, records, count: records.length };
    return this.#committed;
  }
}
