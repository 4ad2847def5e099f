import type { Point, Size } from "../../base/geometry.js";
import type { ContentsChange, OutlineItem } from "../../generated/viewing_pb.js";

/** In scene units. */
export interface Page extends Point, Size {
  /** What is printed on it, such as "iv", or else empty. */
  label: string;
}

/** A scene's pages and outline. Each list is replaced, never changed. */
export interface Contents {
  pages: readonly Page[];
  hasOutline: boolean;
  /** Depth first. It is empty until the viewer's settings ask for it. */
  outline: readonly OutlineItem[];
}

export const NO_CONTENTS: Contents = { pages: [], hasOutline: false, outline: [] };

function splice<Entry>(list: readonly Entry[], kept: number, added: Entry[]): readonly Entry[] {
  return kept === list.length && added.length === 0 ? list : list.slice(0, kept).concat(added);
}

export function changeContents(before: Contents, change: ContentsChange): Contents {
  const added = change.runs
    .flatMap(({ x, y, width, height, count, step }) =>
      Array.from({ length: count }, (_, at) => ({ x, y: y + at * step, width, height })),
    )
    .map((rect, at) => ({ ...rect, label: change.labels[at] ?? "" }));
  return {
    pages: splice(before.pages, change.keptPages, added),
    hasOutline: change.hasOutline,
    outline: splice(before.outline, change.keptItems, change.items),
  };
}
