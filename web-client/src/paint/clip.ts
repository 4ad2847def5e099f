// A clip is an immutable linked list, so that states share it and the recorder compares pointers.

import { type FillRule, Shape } from "./format.js";
import { Box, IDENTITY, Matrix } from "./matrix.js";
import type { Outline } from "./outline.js";
import { sharedPath } from "./path-table.js";
import type { EncodedPath } from "./resources.js";

export interface Clip {
  readonly parent: Clip | undefined;
  /** The number of clips in the list, this one included. */
  readonly depth: number;
  readonly matrix: Readonly<Matrix>;
  readonly shape: Shape.Rect | Shape.RRect | Shape.Path;
  readonly box: Box;
  readonly radii: readonly number[];
  readonly path: EncodedPath | undefined;
}

function pushClip(parent: Clip | undefined, fields: Omit<Clip, "parent" | "depth">): Clip {
  const { matrix, shape, box, radii, path } = fields;
  return { parent, depth: (parent?.depth ?? 0) + 1, matrix, shape, box, radii, path };
}

/** The clip's rect in canvas pixels, if it is an axis-aligned rect. */
export function deviceRectOf(clip: Clip | undefined): Box | undefined {
  return clip?.shape === Shape.Rect && clip.matrix === IDENTITY ? clip.box : undefined;
}

/** Axis-aligned rects are kept in canvas pixels, so that consecutive ones merge into one. */
function withBox(parent: Clip | undefined, box: Box): Clip {
  const outer = deviceRectOf(parent);
  return pushClip(outer ? parent?.parent : parent, {
    matrix: IDENTITY,
    shape: Shape.Rect,
    box: outer ? box.intersect(outer) : box,
    radii: [],
    path: undefined,
  });
}

/** Adds a clip to `parent`. A rect that covers the canvas's whole `size` is skipped. */
export function intersectClip(
  parent: Clip | undefined,
  outline: Outline,
  rule: FillRule,
  matrix: Readonly<Matrix>,
  size: { width: number; height: number },
): Clip | undefined {
  if (outline.isPoint || !matrix.invertible) return withBox(parent, new Box());
  const shape = outline.classify();
  if (shape === Shape.Rect && matrix.rectStaysRect) {
    const box = new Box().setMapped(outline.box, matrix);
    return box.covers(size.width, size.height) ? parent : withBox(parent, box);
  }
  const path = shape === Shape.Path ? sharedPath(outline, rule) : undefined;
  if (path && parent?.path === path && parent.matrix.equals(matrix)) return parent;
  const box = new Box().setMapped(outline.box, IDENTITY);
  const halves = [(box.right - box.left) / 2, (box.bottom - box.top) / 2];
  return pushClip(parent, {
    matrix: new Matrix().copy(matrix),
    shape: shape === Shape.Oval ? Shape.RRect : shape,
    box,
    radii: shape === Shape.Oval ? [...halves, ...halves, ...halves, ...halves] : outline.radii,
    path,
  });
}
