// Turns Chromium's layer list and property trees into the "layers" of layers.json.
import { blendName, filterSteps } from "./effects.js";
import { ancestry, toAffine, toScreen } from "./trees.js";

/** Rects are [x, y, width, height]. This gives the bounds of the mapped one. */
function mapRect([a, b, c, d, e, f], [x, y, width, height]) {
  return [
    a * x + c * y + e + Math.min(a * width, 0) + Math.min(c * height, 0),
    b * x + d * y + f + Math.min(b * width, 0) + Math.min(d * height, 0),
    Math.abs(a * width) + Math.abs(c * height),
    Math.abs(b * width) + Math.abs(d * height),
  ];
}

function intersect(first, second) {
  const start = [0, 1].map((i) => Math.max(first[i], second[i]));
  const end = [0, 1].map((i) => Math.min(first[i] + first[i + 2], second[i] + second[i + 2]));
  return [...start, ...end.map((value, i) => Math.max(value - start[i], 0))];
}

function roundOut([x, y, width, height]) {
  const [left, top] = [x, y].map(Math.floor);
  return [left, top, Math.ceil(x + width) - left, Math.ceil(y + height) - top];
}

const isUpright = ([a, b, c, d]) => b === 0 && c === 0 && a !== 0 && d !== 0;
const invertUpright = ([a, , , d, e, f]) => [1 / a, 0, 0, 1 / d, -e / a, -f / d];

/** Only layers of pictures log their matrix. The others log where their corners land. */
function layerTransform(layer, [width, height]) {
  if (layer.screen_space_transform) return toAffine(layer.screen_space_transform);
  const [x, y, rightX, rightY, farX, farY, downX, downY] = layer.layer_quad;
  if (Math.hypot(rightX + downX - x - farX, rightY + downY - y - farY) > 0.1) return undefined;
  const across = [rightX - x, rightY - y].map((value) => value / width);
  const down = [downX - x, downY - y].map((value) => value / height);
  return [...across, ...down, x, y];
}

/** Narrows the layer's own clip if that can say it, or else puts the layer in a group. */
function clipLayer(layer, transform, rect) {
  if (layer.radii || !isUpright(transform) || !isUpright(layer.transform)) {
    return { transform, clip: rect, fixed: layer.fixed, layers: [layer] };
  }
  const own = mapRect(invertUpright(layer.transform), mapRect(transform, rect));
  return { ...layer, clip: layer.clip ? intersect(layer.clip, own) : own };
}

function readsBackdrop(layer) {
  return Boolean(
    layer.blend || layer.backdrop || (!layer.isolated && layer.layers?.some(readsBackdrop)),
  );
}

/**
 * Each outermost layer is drawn by itself, so whatever blends with or filters what is behind it
 * must share a group with that. The rest stay apart, which lets fixed ones hold still.
 */
function separate(layers) {
  const shared = layers.slice(0, layers.findLastIndex(readsBackdrop) + 1);
  const rest = layers.slice(shared.length).flatMap((layer) => {
    const onlyIsolates = layer.layers && !layer.clip && !layer.filter && !(layer.opacity < 1);
    return onlyIsolates ? separate(layer.layers) : layer;
  });
  return shared.length > 0 ? [{ layers: shared }, ...rest] : rest;
}

class Describer {
  warnings = new Set();
  warn = (text) => this.warnings.add(text);

  constructor(trees, backdropBoxes) {
    this.trees = trees;
    this.backdropBoxes = backdropBoxes;
  }

  transformOf(id) {
    return toAffine(toScreen(this.trees.transforms, id));
  }

  /** Applies the clips from `clipId` up to those that the effect `outer` has already. */
  withClips(layer, clipId, outer) {
    const { clips } = this.trees;
    const applied = ancestry(clips, outer.clip_id);
    return ancestry(clips, clipId)
      .filter((id) => !applied.includes(id) && clips[id].pixel_moving_filter_id < 0)
      .map((id) => [this.transformOf(clips[id].transform_id), clips[id].clip])
      .filter(([transform]) => transform)
      .reduce((clipped, [transform, rect]) => clipLayer(clipped, transform, rect), layer);
  }

  picture(layer, effect) {
    const size = [layer.bounds.width, layer.bounds.height];
    const transform = layerTransform(layer, size);
    const visible = layer.visible_rect ?? [0, 0, ...size];
    if (visible[2] * visible[3] === 0 || layer.opacity === 0) return [];
    if (!layer.file || !transform) {
      const kind = transform ? "a video, canvas or frame" : "a layer in perspective";
      this.warn(`${kind} of ${size.join(" x ")} pixels is left out`);
      return [];
    }
    const { transforms, pageScroll } = this.trees;
    const scrolls = ancestry(transforms, layer.transform_tree_index).includes(pageScroll);
    const fixed = pageScroll !== undefined && !scrolls;
    const picture = { file: layer.file, size, transform, clip: [0, 0, ...size], fixed };
    return [this.withClips(picture, layer.clip_tree_index, effect)];
  }

  backdrop(effect, transform) {
    const distance = ({ bounds, size }) =>
      Math.hypot(...mapRect(transform, [0, 0, ...size]).map((value, i) => value - bounds[i]));
    const [box] = [...this.backdropBoxes].sort((a, b) => distance(a) - distance(b));
    if (!box || effect.backdrop_mask_element_id !== "(0)") {
      this.warn("a backdrop filter that has a mask or no box is left out");
      return [];
    }
    const backdrop = filterSteps(effect.backdrop_filters, this.warn);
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
    return [{ transform, clip, radii: box.radii, layers: [filtered] }];
  }

  /** `layers` under one effect, as the fewest entries that do the same. */
  applyEffect(effect, layers) {
    const transform = this.transformOf(effect.transform_id);
    if (!transform) return layers; // so are its layers, which were reported
    const blend = effect.blend_mode === "SrcOver" ? undefined : blendName(effect.blend_mode);
    const filter = filterSteps(effect.filters, this.warn);
    const isolated = effect.render_surface_reason !== "none" || effect.opacity < 1;
    const fixed = layers.every((layer) => layer.fixed);
    const { opacity } = effect;

    let result = layers;
    if (layers.length === 1 && layers[0].file && !blend && !filter) {
      result = [{ ...layers[0], opacity: opacity * (layers[0].opacity ?? 1) }];
    } else if (blend || filter || isolated) {
      result = [{ transform, opacity, blend, filter, isolated: true, fixed, layers }];
    }
    if (effect.backdrop_filters) result = [...this.backdrop(effect, transform), ...result];
    if (!effect.mask_filter_bounds) return result;
    const radii = effect.mask_filter_rounded_corners_radii;
    return [{ transform, clip: effect.mask_filter_bounds, radii, fixed, layers: result }];
  }

  /** Takes the layers under `effect` from the front of `queue`. */
  contents(effect, queue) {
    const { effects } = this.trees;
    const result = [];
    while (queue.length > 0) {
      const chain = ancestry(effects, queue[0].effect_tree_index);
      const depth = chain.indexOf(effect.id);
      if (depth < 0) break;
      if (depth === 0) {
        result.push(...this.picture(queue.shift(), effect));
        continue;
      }
      const child = effects[chain[depth - 1]];
      const layers = this.applyEffect(child, this.contents(child, queue));
      result.push(...layers.map((layer) => this.withClips(layer, child.clip_id, effect)));
    }
    return result;
  }
}

export function describeLayers(trees, backdropBoxes) {
  const describer = new Describer(trees, backdropBoxes);
  // The window's own clips are the scene's edges.
  const windowClip = trees.layers[0]?.clip_tree_index ?? 1;
  const layers = describer.contents({ id: 1, clip_id: windowClip }, [...trees.layers]);
  return { layers: separate(layers), warnings: [...describer.warnings] };
}
