// A clip is a chain of immutable links, so that states share it and the recorder can compare two.

import { type FillRule, Shape } from "./format.js";
import { Box, IDENTITY, Matrix } from "./matrix.js";
import type { Outline } from "./outline.js";
import { sharedPath } from "./path-table.js";
import type { EncodedPath } from "./resources.js";

export interface Clip {
  readonly parent: Clip | undefined;
  /** The length of the chain. */
  readonly depth: number;
  readonly matrix: Readonly<Matrix>;
  readonly shape: Shape.Rect | Shape.RRect | Shape.Path;
  readonly box: Box;
  readonly radii: readonly number[];
  readonly path: EncodedPath | undefined;
}

function link(parent: Clip | undefined, fields: Omit<Clip, "parent" | "depth">): Clip {
  const { matrix, shape, box, radii, path } = fields;
  return { parent, depth: (parent?.depth ?? 0) + 1, matrix, shape, box, radii, path };
}

/** The link's rect in canvas pixels, if it is an upright one. */
export function uprightBox(clip: Clip | undefined): Box | undefined {
  return clip?.shape === Shape.Rect && clip.matrix === IDENTITY ? clip.box : undefined;
}

/** Upright rects are kept in canvas pixels, where one after another is only their intersection. */
function withBox(parent: Clip | undefined, box: Box): Clip {
  const outer = uprightBox(parent);
  return link(outer ? parent?.parent : parent, {
    matrix: IDENTITY,
    shape: Shape.Rect,
    box: outer ? box.intersect(outer) : box,
    radii: [],
    path: undefined,
  });
}

/** `size` is the canvas's, which no clip needs to repeat. */
export function intersectClip(
  parent: Clip | undefined,
  outline: Outline,
  rule: FillRule,
  matrix: Readonly<Matrix>,
  size: { width: number; height: number },
): Clip | undefined {
  if (outline.isPoint || !matrix.invertible) return withBox(parent, new Box());
  const shape = outline.classify();
  if (shape === Shape.Rect && matrix.keepsRects) {
    const box = new Box().setMapped(outline.box, matrix);
    return box.covers(size.width, size.height) ? parent : withBox(parent, box);
  }
  const path = shape === Shape.Path ? sharedPath(outline, rule) : undefined;
  if (path && parent?.path === path && parent.matrix.equals(matrix)) return parent;
  const box = new Box().setMapped(outline.box, IDENTITY);
  const halves = [(box.right - box.left) / 2, (box.bottom - box.top) / 2];
  return link(parent, {
    matrix: new Matrix().copy(matrix),
    shape: shape === Shape.Oval ? Shape.RRect : shape,
    box,
    radii: shape === Shape.Oval ? [...halves, ...halves, ...halves, ...halves] : outline.radii,
    path,
  });
}
