import type { LayerLayout } from "../../generated/viewing_pb.js";

/** The scene's layers of one name. */
export interface NamedLayer {
  name: string;
  visible: boolean;
}

/** The server's limits. */
const MAX_CHOICES = 1024;
const MAX_NAME_BYTES = 127;

/** The names that a viewer hides or shows, whatever the scene says. They outlast commits. */
export class LayerChoices {
  readonly #visible = new Map<string, boolean>();

  /** As `ViewerSettings` has them. */
  get settings(): { hiddenLayers: string[]; shownLayers: string[] } {
    const names = (visible: boolean) =>
      [...this.#visible.keys()].filter((name) => this.#visible.get(name) === visible);
    return { hiddenLayers: names(false), shownLayers: names(true) };
  }

  set(name: string, visible: boolean): void {
    if (!name || new TextEncoder().encode(name).length > MAX_NAME_BYTES)
      throw new RangeError(`a layer's name has from 1 to ${MAX_NAME_BYTES} bytes`);
    if (!this.#visible.has(name) && this.#visible.size === MAX_CHOICES)
      throw new RangeError(`a viewer can hide and show at most ${MAX_CHOICES} names`);
    this.#visible.set(name, visible);
  }

  shows({ name, hidden }: LayerLayout): boolean {
    return this.#visible.get(name) ?? !hidden;
  }

  /** The choices that apply to these layers. */
  chosen(layers: LayerLayout[]): NamedLayer[] {
    return this.list(layers).filter(({ name }) => this.#visible.has(name));
  }

  /** Each name once, back to front. */
  list(layers: LayerLayout[]): NamedLayer[] {
    const names = new Map<string, boolean>();
    for (const layer of layers) {
      if (layer.name) names.set(layer.name, names.get(layer.name) || this.shows(layer));
    }
    return [...names].map(([name, visible]) => ({ name, visible }));
  }
}
