// Groups that are drawn in CSS pixels about a point of the scene.

import { finite } from "../base/math.js";
import { Op } from "../paint/format.js";
import { DisplayList } from "./display-list.js";
import { DrawContext } from "./draw-context.js";
import type { State } from "./state.js";

export interface PinOptions {
  /** Makes the group a label, which shows only where it is clear of those of higher priority. */
  priority?: number;
}

/** A group has no edges, lies over other draws, and cannot be split between records. */
class GroupList extends DisplayList {
  constructor({ producer }: DisplayList) {
    super(Infinity, Infinity, producer, false);
  }

  override get empty(): boolean {
    return false;
  }

  override isWithin(): boolean {
    return false;
  }

  override endDraw(): void {}
}

/** They are used again, since a map has labels by the hundred thousand. */
const groupContexts = new WeakMap<DrawContext, DrawContext>();

/** Where the draws of a group go, until `placeGroup` takes them. */
export function beginGroup(outer: DrawContext): DrawContext {
  const group =
    groupContexts.get(outer) ?? new DrawContext(new GroupList(outer.displayList), outer.opaque);
  groupContexts.set(outer, group);
  group.displayList.clear();
  return group;
}

/** Of the state it takes the matrix, the clip and the zooms. */
export function placeGroup(
  outer: DrawContext,
  state: State,
  group: DrawContext,
  { x, y, priority }: PinOptions & { x: number; y: number },
): void {
  if (!finite(x, y) || !state.matrix.invertible || group.recorder.out.length === 0) return;
  const out = outer.place(state);
  outer.displayList.addDrawBounds(state.clip);
  if (priority !== undefined) outer.displayList.addLabel();
  const start = out.beginOp(Op.SavePinned);
  out.double(x);
  out.double(y);
  out.word(priority === undefined ? 0 : 1);
  out.float(priority ?? 0);
  out.endOp(start);
  outer.recorder.take(group.recorder);
  out.emptyOp(Op.Restore);
  outer.displayList.endDraw();
}
