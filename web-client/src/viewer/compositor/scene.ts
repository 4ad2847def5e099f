import type {
  Frame,
  LayerLayout,
  Quad,
  SceneLayout,
  TilingChange,
  ViewUpdate,
} from "../../generated/viewing_pb.js";
import { ErrorCode, PaintwireError } from "../../protocol/error.js";
import { changeContents, NO_CONTENTS } from "./contents.js";
import { LayerChoices } from "./layer-choices.js";

/** A quad, with its tile unless it is all one colour. */
export interface Cell {
  quad: Quad;
  bitmap?: ImageBitmap;
}

export interface Tiling {
  /** Tile pixels per layer unit. */
  scale: number;
  scaleY: number;
  /** What it was drawn for, if its layer follows the zoom, or else 1. */
  pixelRatio: number;
  zoom: number;
  cells: Map<string, Cell>;
}

export function cellKey(column: number, row: number): string {
  return `${column},${row}`;
}

/** What the server has sent so far: the layout of layers, their quads, and the tiles. */
export class Scene {
  layout?: SceneLayout;
  contents = NO_CONTENTS;
  commit = 0;
  epoch = 0;
  readonly choices = new LayerChoices();

  readonly #tiles = new Map<number, ImageBitmap>();
  /** By layer id, then by all that names a tiling. */
  readonly #tilings = new Map<number, Map<string, Tiling>>();
  /** After a reconnect the old quads stay until the first frame, and so must the tiles they show. */
  #leftovers?: ImageBitmap[];

  /** Back to front. */
  get shownLayers(): LayerLayout[] {
    return this.layout?.layers.filter((layer) => this.choices.shows(layer)) ?? [];
  }

  get tileIds(): number[] {
    return [...this.#tiles.keys()];
  }

  get tileBytes(): number {
    const bitmaps = [...this.#tiles.values(), ...(this.#leftovers ?? [])];
    return bitmaps.reduce((sum, { width, height }) => sum + 4 * width * height, 0);
  }

  tilingsOf(layerId: number): Tiling[] {
    return [...(this.#tilings.get(layerId)?.values() ?? [])];
  }

  /** Takes over `bitmaps`, which are the update's tiles, decoded. */
  apply(update: ViewUpdate, bitmaps: ImageBitmap[]): void {
    if (update.sequence === 1) this.#beginConnection(update.epoch);
    for (const [at, { id }] of update.tiles.entries()) {
      // An id's pixels never change, and quads may be showing the copy that came first.
      if (this.#tiles.has(id)) bitmaps[at].close();
      else this.#tiles.set(id, bitmaps[at]);
    }
    if (update.frame) this.#applyFrame(update.frame);
    if (update.contents) this.contents = changeContents(this.contents, update.contents);
    this.#release(update.releasedTiles);
  }

  clear(): void {
    this.#release(this.tileIds);
    this.#forgetQuads();
  }

  #beginConnection(epoch: number): void {
    this.#leftovers ??= [];
    if (epoch !== this.epoch) this.#release(this.tileIds);
    this.epoch = epoch;
  }

  #release(ids: number[]): void {
    const shown = this.#leftovers && this.#shownBitmaps();
    for (const id of ids) {
      const bitmap = this.#tiles.get(id);
      if (bitmap && shown?.has(bitmap)) this.#leftovers?.push(bitmap);
      else bitmap?.close();
      this.#tiles.delete(id);
    }
  }

  #shownBitmaps(): Set<ImageBitmap | undefined> {
    const tilings = [...this.#tilings.keys()].flatMap((layerId) => this.tilingsOf(layerId));
    return new Set(tilings.flatMap(({ cells }) => [...cells.values()].map(({ bitmap }) => bitmap)));
  }

  #forgetQuads(): void {
    this.#tilings.clear();
    for (const bitmap of this.#leftovers ?? []) bitmap.close();
    this.#leftovers = undefined;
  }

  #applyFrame(frame: Frame): void {
    if (frame.reset) this.#forgetQuads();
    if (frame.reset) this.contents = NO_CONTENTS;
    this.layout = frame.layout ?? this.layout;
    this.commit = frame.commit;
    for (const change of frame.tilings) this.#changeTiling(change);
  }

  #changeTiling(change: TilingChange): void {
    const { layerId, scale, scaleY, pixelRatio, zoom, removed, quads } = change;
    const name = { scale, scaleY: scaleY || scale, pixelRatio: pixelRatio || 1, zoom: zoom || 1 };
    const key = Object.values(name).join();
    const tilings = this.#tilings.get(layerId) ?? new Map<string, Tiling>();
    const tiling = tilings.get(key) ?? { ...name, cells: new Map() };
    for (let at = 0; at < removed.length; at += 2) {
      tiling.cells.delete(cellKey(removed[at], removed[at + 1]));
    }
    for (const quad of quads) {
      const bitmap = this.#tiles.get(quad.tileId);
      if (quad.tileId && !bitmap) {
        throw new PaintwireError(
          ErrorCode.UnknownId,
          `a frame shows the missing tile ${quad.tileId}`,
        );
      }
      tiling.cells.set(cellKey(quad.column, quad.row), { quad, bitmap });
    }
    if (tiling.cells.size) tilings.set(key, tiling);
    else tilings.delete(key);
    if (tilings.size) this.#tilings.set(layerId, tilings);
    else this.#tilings.delete(layerId);
  }
}
