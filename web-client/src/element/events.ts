// Gives viewers' input to an element, as the events that a mouse in the page would cause.
import type { InputType, ViewerEvent } from "../session/input.js";
import type { LayerCanvas } from "../session/layer.js";

const ENTERING = ["pointerover", "pointerenter", "mouseover", "mouseenter"];
/** Keys are left out, so that no viewer can work the page's shortcuts. */
const EVENTS = {
  pointermove: ["pointermove", "mousemove"],
  pointerdown: ["pointerdown", "mousedown"],
  pointerup: ["pointerup", "mouseup"],
  pointerleave: ["pointerout", "pointerleave", "mouseout", "mouseleave"],
  click: ["click"],
  wheel: ["wheel"],
} satisfies Partial<Record<InputType, string[]>>;
/** Libraries follow a drag on the document. A click stays, lest it follow a link around the element. */
const BUBBLING = /(move|down|up|over|out)$/;

/** Some libraries, such as fabric.js, listen on a second canvas that they lay over the first. */
function topmostAt(element: HTMLCanvasElement): Element {
  const { x, y, width, height } = element.getBoundingClientRect();
  const covers = (other: Element) => {
    const rect = other.getBoundingClientRect();
    return rect.x === x && rect.y === y && rect.width === width && rect.height === height;
  };
  const stacked = [...(element.parentElement?.querySelectorAll(":scope > canvas") ?? [])];
  return (width > 0 && stacked.findLast(covers)) || element;
}

function dispatch(element: HTMLCanvasElement, types: string[], input: ViewerEvent): void {
  const { button, buttons, deltaX, deltaY, shiftKey, ctrlKey, altKey, metaKey } = input;
  const { x, y, width, height } = element.getBoundingClientRect();
  const { clientLeft, clientTop } = element;
  const init = {
    clientX: x + clientLeft + input.offsetX * ((width - 2 * clientLeft) / element.width || 1),
    clientY: y + clientTop + input.offsetY * ((height - 2 * clientTop) / element.height || 1),
    ...{ button, buttons, deltaX, deltaY, shiftKey, ctrlKey, altKey, metaKey },
    ...{ view: window, cancelable: true, pointerId: 1, pointerType: "mouse", isPrimary: true },
  };
  const target = topmostAt(element);
  for (const type of types) {
    const Kind =
      type === "wheel" ? WheelEvent : type.startsWith("pointer") ? PointerEvent : MouseEvent;
    const event = new Kind(type, { ...init, bubbles: BUBBLING.test(type) });
    target.dispatchEvent(Object.assign(event, { viewerId: input.viewerId }));
  }
}

export function forwardInput(layer: LayerCanvas, element: HTMLCanvasElement): void {
  let isInside = false;
  for (const [type, types] of Object.entries(EVENTS)) {
    layer.addEventListener(type, (input) => {
      const leaves = type === "pointerleave";
      dispatch(element, isInside || leaves ? types : [...ENTERING, ...types], input as ViewerEvent);
      isInside = !leaves;
    });
  }
}
