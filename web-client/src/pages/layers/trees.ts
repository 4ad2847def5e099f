// Chromium's trees of transforms, clips and effects, as the compositor logs them.
import { flatten, IDENTITY, type Matrix, multiply, translation } from "./geometry.js";
import type { Rect } from "./manifest.js";

interface TreeNode {
  id: number;
  parent_id: number;
}

interface TransformNode extends TreeNode {
  local: Matrix;
  origin: number[];
  post_translation: number[];
  scroll_offset: number[];
  snap_amount: number[];
  flattens_inherited_transform: boolean;
  sorting_context_id: number;
}

interface ClipNode extends TreeNode {
  clip: Rect;
  transform_id: number;
  pixel_moving_filter_id: number;
}

export interface EffectNode extends TreeNode {
  transform_id: number;
  clip_id: number;
  opacity: number;
  blend_mode: string;
  render_surface_reason: string;
  /** JSON text. */
  filters?: string;
  backdrop_filters?: string;
  backdrop_mask_element_id: string;
  mask_filter_bounds?: Rect;
  mask_filter_rounded_corners_radii?: number[];
}

export interface Trees {
  transforms: TransformNode[];
  clips: ClipNode[];
  effects: EffectNode[];
  /** The transform that scrolls the page. */
  pageScroll?: number;
}

/** Undefined if another process wrote to the log in the middle of them. */
export function parseTrees(text: string): Trees | undefined {
  try {
    const trees = JSON.parse(text.slice(text.indexOf("{"), text.indexOf("\n}\n") + 2));
    const scrolls: { scrolls_outer_viewport: boolean; transform_id: number }[] =
      trees.scroll_tree.nodes;
    return {
      transforms: trees.transform_tree.nodes,
      clips: trees.clip_tree.nodes,
      effects: trees.effect_tree.nodes,
      pageScroll: scrolls.find((node) => node.scrolls_outer_viewport)?.transform_id,
    };
  } catch {
    return undefined;
  }
}

/** The ids from `id` up to the root of `nodes`. */
export function ancestry(nodes: TreeNode[], id: number): number[] {
  return id > 0 ? [id, ...ancestry(nodes, nodes[id].parent_id)] : [];
}

/** For each transform node, the matrix from its space to the screen. Parents come first. */
export function screenMatrices(transforms: TransformNode[]): Matrix[] {
  const matrices = [IDENTITY];
  for (const node of transforms.slice(1)) {
    const parent = matrices[node.parent_id];
    const { origin, post_translation: shift, scroll_offset: scroll, snap_amount: snap } = node;
    const factors = [
      node.flattens_inherited_transform ? flatten(parent) : parent,
      translation(origin.map((value, axis) => value + (shift[axis] ?? 0) - (scroll[axis] ?? 0))),
      node.local,
      translation(origin.map((value, axis) => (snap[axis] ?? 0) - value)),
    ];
    matrices.push(factors.reduce(multiply));
  }
  return matrices;
}
