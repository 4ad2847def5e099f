// A layer that shows what is drawn on a <canvas> of the page.
import { toPixels } from "../dom/css-values.js";
import { platform } from "../platform/platform.js";
import type { LayerCanvas, Placement } from "../session/layer.js";
import type { Session } from "../session/session.js";
import { repeatContext } from "./context.js";
import { forwardInput } from "./events.js";

/** Commits after the script that drew has ended, and has only one commit in flight. */
function committer(session: Session, prepare: () => void): () => void {
  let isDirty = false;
  let isCommitting = false;
  const commitAll = async () => {
    while (isDirty && session.state !== "closed" && session.state !== "failed") {
      prepare();
      isDirty = false;
      await session.commit().catch(reportError);
    }
    isCommitting = false;
  };
  return () => {
    isDirty = true;
    if (!isCommitting) queueMicrotask(commitAll);
    isCommitting = true;
  };
}

/**
 * Adds a layer that repeats all that is drawn on `element` from now on, and commits by itself.
 * Viewers' input reaches the element as mouse and pointer events. For browsers.
 */
export function mirrorCanvas(
  session: Session,
  element: HTMLCanvasElement,
  placement: Partial<Placement> = {},
): LayerCanvas {
  const own = element.getContext("2d");
  if (!own) throw new TypeError("only a canvas with a 2D context can be mirrored");
  platform.installGlobals(session.producer);
  const layer = session.createCanvas(element.width, element.height, placement);
  const copy = layer.getContext("2d", own.getContextAttributes());
  copy.setTransform(own.getTransform());

  const resize = () => {
    Object.assign(layer, { width: element.width, height: element.height });
    commitSoon();
  };
  const sizeObserver = new MutationObserver(resize);
  sizeObserver.observe(element, { attributeFilter: ["width", "height"] });
  const commitSoon = committer(session, () => {
    // A scene unit is a CSS pixel, whatever the screen's pixel ratio.
    const cssWidth = element.clientWidth || toPixels(element.style.width);
    layer.layer.scale = (placement.scale ?? 1) * ((element.width && cssWidth / element.width) || 1);
  });
  const stopRepeating = repeatContext(own, copy, () => {
    // Setting a size clears the canvas at once, so that must not wait for the observer's callback.
    if (sizeObserver.takeRecords().length > 0) resize();
    commitSoon();
  });
  forwardInput(layer, element);

  const remove = layer.remove.bind(layer);
  layer.remove = () => {
    stopRepeating();
    sizeObserver.disconnect();
    remove();
    commitSoon();
  };
  return layer;
}
