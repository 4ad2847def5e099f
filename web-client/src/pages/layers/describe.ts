// Turns Chromium's layer list and property trees into the "layers" of layers.json.
import type { TracedLayer } from "../chromium/trace.js";
import { blendName, filterSteps } from "./effects.js";
import {
  depthOf,
  IDENTITY,
  intersect,
  invertUpright,
  isEmpty,
  isUpright,
  type Matrix,
  mapRect,
  multiply,
  outset,
  projectRect,
  roundOut,
  toAffine,
  translation,
  unite,
} from "./geometry.js";
import { type Affine, hasPixels, type Layer, type Rect } from "./manifest.js";
import { ancestry, type EffectNode, screenMatrices, type Trees } from "./trees.js";

/** What a layer draws, and where in the layer. */
export type Content = { rect: Rect } & ({ file: string } | { color: string } | { pixels: true });

/** An element that has a backdrop filter: its bounds in the window, and its own size and corners. */
export interface BackdropBox {
  bounds: Rect;
  size: number[];
  radii: number[];
}

/** What stands for one child of an effect. */
interface Part {
  layers: Layer[];
  /** In the window. */
  bounds: Rect;
  /** The node in the transform tree. */
  transform: number;
}

const ROOT_EFFECT = 1;
const UNMOVED: Affine = [1, 0, 0, 1, 0, 0];
/** The log does not say how far a filter reaches, so a patch for one takes this many more pixels. */
const FILTER_MARGIN = 100;

/** Narrows the layer's own clip if that can say it, or else puts the layer in a group. */
function clipLayer(layer: Layer, transform: Affine, rect: Rect): Layer {
  const own = layer.transform ?? UNMOVED;
  if (layer.radii || !isUpright(transform) || !isUpright(own))
    return { id: layer.id, transform, clip: rect, fixed: layer.fixed, layers: [layer] };
  const clip = mapRect(invertUpright(own), mapRect(transform, rect));
  return { ...layer, clip: layer.clip ? intersect(layer.clip, clip) : clip };
}

function readsBackdrop(layer: Layer): boolean {
  return Boolean(
    layer.blend || layer.backdrop || (!layer.isolated && layer.layers?.some(readsBackdrop)),
  );
}

/**
 * Each outermost layer is drawn by itself, so whatever blends with or filters what is behind it
 * must share a group with that. The rest stay apart, which lets fixed ones hold still.
 */
function separate(layers: Layer[]): Layer[] {
  const shared = layers.slice(0, layers.findLastIndex(readsBackdrop) + 1);
  const rest = layers.slice(shared.length).flatMap((layer) => {
    const onlyIsolates = !layer.clip && !layer.filter && (layer.opacity ?? 1) === 1;
    return layer.layers && onlyIsolates ? separate(layer.layers) : layer;
  });
  return shared.length > 0 ? [{ id: shared[0].id, layers: shared }, ...rest] : rest;
}

function pixels(bounds: Rect, fixed?: boolean): Layer {
  const [x, y, ...size] = roundOut(bounds);
  return { pixels: true, size, transform: [1, 0, 0, 1, x, y], clip: [0, 0, ...size], fixed };
}

const allFixed = (layers: Layer[]) => layers.every((layer) => layer.fixed);

class Describer {
  readonly #matrices: Matrix[];

  constructor(
    private readonly trees: Trees,
    private readonly layers: TracedLayer[],
    private readonly window: Rect,
    private readonly contents: Map<TracedLayer, Content>,
    private readonly backdropBoxes: BackdropBox[],
  ) {
    this.#matrices = screenMatrices(trees.transforms);
  }

  /** Takes the layers under `effect` from the front of `queue`. */
  partsOf(effect: Pick<EffectNode, "id" | "clip_id">, queue: TracedLayer[]): Part[] {
    const { effects } = this.trees;
    const parts: Part[] = [];
    while (queue.length > 0) {
      const chain = ancestry(effects, queue[0].effect_tree_index);
      const depth = chain.indexOf(effect.id);
      if (depth < 0) break;
      const child = depth > 0 ? effects[chain[depth - 1]] : undefined;
      const clip = child ? child.clip_id : queue[0].clip_tree_index;
      const part = child
        ? this.#applyEffect(child, this.partsOf(child, queue))
        : this.#leaf(queue.shift() as TracedLayer);
      if (!part) continue;
      part.layers = part.layers.map((layer) => this.#withClips(layer, clip, effect.clip_id));
      parts.push(part);
    }
    return this.#inDepthOrder(parts);
  }

  #isFixed(transform: number): boolean {
    const { transforms, pageScroll } = this.trees;
    return pageScroll !== undefined && !ancestry(transforms, transform).includes(pageScroll);
  }

  /** Applies the clips from `inner` up to `outer`, which is applied already. */
  #withClips(layer: Layer, inner: number, outer: number): Layer {
    const { clips } = this.trees;
    const applied = ancestry(clips, outer);
    return ancestry(clips, inner)
      .filter((id) => !applied.includes(id) && clips[id].pixel_moving_filter_id < 0)
      .reduce((clipped, id) => {
        // What a clip in perspective holds is a patch, which shows it.
        const transform = toAffine(this.#matrices[clips[id].transform_id]);
        return transform ? clipLayer(clipped, transform, clips[id].clip) : clipped;
      }, layer);
  }

  #leaf(traced: TracedLayer): Part | undefined {
    const { screen_space_transform: matrix = IDENTITY, transform_tree_index: node } = traced;
    const whole = [0, 0, traced.bounds.width, traced.bounds.height];
    const content = this.contents.get(traced);
    const shown = content ? intersect(whole, content.rect) : whole;
    const bounds = projectRect(matrix, shown, this.window);
    if (!traced.isDrawn || isEmpty(shown) || isEmpty(bounds)) return undefined;
    if (traced.pictures && !content) return undefined;

    const fixed = this.#isFixed(node);
    const transform = content && toAffine(multiply(matrix, translation(content.rect.slice(0, 2))));
    if (!transform || "pixels" in content)
      return { layers: [pixels(bounds, fixed)], bounds, transform: node };
    const { rect, ...source } = content;
    // How a fixed layer pans depends on where it ends, so the layers of one element must agree.
    const [x, y, width, height] = fixed ? whole : shown;
    const [left, top] = [shown[0] - rect[0], shown[1] - rect[1]];
    const size = [x + width - rect[0], y + height - rect[1]];
    const clip = [left, top, size[0] - left, size[1] - top];
    const layer = { id: traced.layer_id, ...source, size, transform, clip, fixed };
    return { layers: [layer], bounds, transform: node };
  }

  /** Sorts the planes of each `preserve-3d` context. Where they may cut one another, it is a patch. */
  #inDepthOrder(parts: Part[]): Part[] {
    const contextOf = (part: Part) => this.trees.transforms[part.transform].sorting_context_id;
    const depth = (part: Part) => depthOf(this.#matrices[part.transform]);
    const sorted: Part[] = [];
    for (let start = 0, end = 1; start < parts.length; start = end++) {
      const context = contextOf(parts[start]);
      while (context && end < parts.length && contextOf(parts[end]) === context) end++;
      const run = parts.slice(start, end);
      if (run.length === 1 || run.every((part) => depth(part) !== undefined)) {
        sorted.push(...run.sort((a, b) => (depth(a) ?? 0) - (depth(b) ?? 0)));
      } else {
        const bounds = unite(run.map((part) => part.bounds));
        sorted.push({
          ...run[0],
          bounds,
          layers: [pixels(bounds, this.#isFixed(run[0].transform))],
        });
      }
    }
    return sorted;
  }

  /** Of the element that has the effect. It may paint nothing, but it has a layer. */
  #boundsOf(effect: EffectNode): Rect {
    const own = this.layers.find((layer) => layer.effect_tree_index === effect.id);
    if (!own) return this.window;
    const box = [0, 0, own.bounds.width, own.bounds.height];
    return projectRect(own.screen_space_transform ?? IDENTITY, box, this.window);
  }

  #backdropBox(effect: EffectNode, transform: Affine): BackdropBox | undefined {
    const isHere = ({ bounds, size }: BackdropBox) =>
      mapRect(transform, [0, 0, ...size]).every((value, i) => Math.abs(value - bounds[i]) < 2);
    // The document does not list a dialog's backdrop, which fills the window.
    const window = { bounds: this.window, size: this.window.slice(2), radii: Array(8).fill(0) };
    const fillsWindow = String(this.#boundsOf(effect)) === String(this.window);
    return [...this.backdropBoxes, ...(fillsWindow ? [window] : [])].find(isHere);
  }

  /** Undefined if the log and the document do not tell its shape or its filter. */
  #backdrop(effect: EffectNode, transform: Affine): Layer | undefined {
    const box = this.#backdropBox(effect, transform);
    const backdrop = filterSteps(effect.backdrop_filters ?? "");
    if (!box || !backdrop || effect.backdrop_mask_element_id !== "(0)") return undefined;
    const clip = [0, 0, ...box.size];
    // Chromium filters the screen's own pixels, so only the element's scale applies to them.
    const scale = Math.hypot(transform[0], transform[1]) || 1;
    const filtered = {
      transform: [scale, 0, 0, scale, 0, 0],
      clip: roundOut(mapRect(transform, clip)).map((value) => value / scale),
      opacity: effect.opacity,
      backdrop,
      layers: [],
    };
    return { transform, clip, radii: box.radii, layers: [filtered] };
  }

  /** `layers` under one effect, as the fewest entries that do the same. Undefined if none can. */
  #express(effect: EffectNode, layers: Layer[]): Layer[] | undefined {
    const transform = toAffine(this.#matrices[effect.transform_id]);
    const filter = effect.filters ? filterSteps(effect.filters) : undefined;
    if (!transform || (effect.filters && !filter)) return undefined;
    const blend = effect.blend_mode === "SrcOver" ? undefined : blendName(effect.blend_mode);
    const isolated = effect.render_surface_reason !== "none" || effect.opacity < 1;
    const shared = { id: layers[0]?.id, transform, fixed: allFixed(layers) };
    const { opacity } = effect;

    let result = layers;
    if (layers.length === 1 && !layers[0].layers && !blend && !filter)
      result = [{ ...layers[0], opacity: opacity * (layers[0].opacity ?? 1) }];
    else if (layers.length > 0 && (blend || filter || isolated))
      result = [{ ...shared, opacity, blend, filter, isolated: true, layers }];
    if (effect.backdrop_filters) {
      const backdrop = this.#backdrop(effect, transform);
      if (!backdrop) return undefined;
      result = [backdrop, ...result];
    }
    if (!effect.mask_filter_bounds) return result;
    const radii = effect.mask_filter_rounded_corners_radii;
    return [{ ...shared, clip: effect.mask_filter_bounds, radii, layers: result }];
  }

  #applyEffect(effect: EffectNode, parts: Part[]): Part | undefined {
    if (effect.opacity === 0) return undefined;
    const all = parts.map((part) => part.bounds);
    if (effect.backdrop_filters) all.push(this.#boundsOf(effect));
    if (all.length === 0) return undefined;
    const reach = outset(unite(all), effect.filters ? FILTER_MARGIN : 0);
    const bounds = intersect(reach, this.window);
    const layers = parts.flatMap((part) => part.layers);
    const fixed = this.#isFixed(effect.transform_id) && allFixed(layers);
    // A patch shows none of what a filter would spread around it.
    const spreadsPatch = effect.filters && hasPixels(layers);
    const expressed = spreadsPatch ? undefined : this.#express(effect, layers);
    return { layers: expressed ?? [pixels(bounds, fixed)], bounds, transform: effect.transform_id };
  }
}

export function describeLayers(
  trees: Trees,
  layers: TracedLayer[],
  window: Rect,
  contents: Map<TracedLayer, Content>,
  backdropBoxes: BackdropBox[],
): Layer[] {
  const describer = new Describer(trees, layers, window, contents, backdropBoxes);
  // The window's own clip is the scene's edge.
  const root = { id: ROOT_EFFECT, clip_id: layers[0]?.clip_tree_index ?? 1 };
  return separate(describer.partsOf(root, [...layers]).flatMap((part) => part.layers));
}
