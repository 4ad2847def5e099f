// Chromium's layer list and its trees of transforms, clips and effects, from the compositor's log.
// Matrices are 4 by 4, row by row.
import { readFileSync } from "node:fs";

const treesHeading = "the active tree:\nproperty_trees:\n";
const layersHeading = "cc::LayerImpls:\n";
const identity = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

function jsonAfter(log, heading, from) {
  const start = log.indexOf(heading, from) + heading.length;
  return JSON.parse(log.toString("utf8", start, log.indexOf("\n}\n", start) + 2));
}

function hasPicture(layer) {
  return layer.draws_content && /^cc::(Picture|SolidColor)LayerImpl/.test(layer.id);
}

/** The last trees that were logged for `pictures`. Layers that have a picture get its `file`. */
export function readLayerTrees(logFile, pictures) {
  const log = readFileSync(logFile);
  const sizes = String(pictures.map((picture) => picture.size));
  // The browser's own pages write to the same log.
  for (let at = log.lastIndexOf(treesHeading); at > 0; at = log.lastIndexOf(treesHeading, at - 1)) {
    const layers = jsonAfter(log, layersHeading, at).LayerTreeImpl;
    const painted = layers.filter(hasPicture);
    if (String(painted.map(({ bounds }) => [bounds.width, bounds.height])) !== sizes) continue;
    painted.forEach((layer, index) => {
      layer.file = pictures[index].file;
    });
    const trees = jsonAfter(log, treesHeading, at);
    return {
      layers: layers.filter((layer) => layer.draws_content),
      transforms: trees.transform_tree.nodes,
      clips: trees.clip_tree.nodes,
      effects: trees.effect_tree.nodes,
      pageScroll: trees.scroll_tree.nodes.find((node) => node.scrolls_outer_viewport)?.transform_id,
    };
  }
  throw new Error(
    "Chromium logged no layers that match its pictures; version 156 is known to work",
  );
}

/** The ids from `id` up to the root of `nodes`. */
export function ancestry(nodes, id) {
  return id > 0 ? [id, ...ancestry(nodes, nodes[id].parent_id)] : [];
}

function multiply(a, b) {
  return identity.map((_, at) => {
    const [row, column] = [at - (at % 4), at % 4];
    return [0, 1, 2, 3].reduce((sum, i) => sum + a[row + i] * b[4 * i + column], 0);
  });
}

function translation([x, y, z = 0]) {
  return [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1];
}

function flatten(matrix) {
  return matrix.map((value, at) => (at % 4 === 2 || at >> 2 === 2 ? identity[at] : value));
}

/** From the space of a transform node to the screen. */
export function toScreen(transforms, id) {
  if (id <= 0) return identity;
  const node = transforms[id];
  const parent = toScreen(transforms, node.parent_id);
  const { origin, post_translation: shift, scroll_offset: scroll, snap_amount: snap } = node;
  return [
    node.flattens_inherited_transform ? flatten(parent) : parent,
    translation(origin.map((value, axis) => value + (shift[axis] ?? 0) - (scroll[axis] ?? 0))),
    node.local,
    translation(origin.map((value, axis) => (snap[axis] ?? 0) - value)),
  ].reduce(multiply);
}

/** As Canvas's a to f, or undefined if the matrix has perspective. */
export function toAffine(m) {
  if (Math.abs(m[12]) + Math.abs(m[13]) > 1e-9) return undefined;
  return [m[0], m[4], m[1], m[5], m[3], m[7]].map((value) => value / m[15]);
}
