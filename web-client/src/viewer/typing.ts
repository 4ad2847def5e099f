// The scene's cursor, and typing into a region whose cursor is `text`. Only a text field gets
// composed and pasted text, and a phone's keyboard, so an invisible one takes the focus there.
import { element, pointOf } from "./ui/dom.js";
import type { Viewer } from "./viewer.js";

/** These come to the field as text, if they come to anything. */
function makesText({ key, isComposing, ctrlKey, metaKey, shiftKey }: KeyboardEvent): boolean {
  const pastes =
    ((ctrlKey || metaKey) && key.toLowerCase() === "v") || (shiftKey && key === "Insert");
  return pastes || isComposing || ["Dead", "Process", "Unidentified"].includes(key);
}

export function createTextField(viewer: Viewer, canvas: HTMLElement): HTMLElement {
  const field = element("textarea", "typing");
  Object.assign(field, { tabIndex: -1, autocapitalize: "off", spellcheck: false });
  field.setAttribute("aria-label", "Text for the scene");
  let isOverText = false;
  const takeFocus = () => isOverText && field.focus({ preventScroll: true });

  viewer.on("hit", ({ detail: { cursor, clicked } }) => {
    canvas.style.cursor = cursor;
    isOverText = cursor === "text";
    if (clicked) takeFocus();
  });
  // A phone opens its keyboard only during the tap itself.
  canvas.addEventListener("click", (event) => {
    const { x, y } = pointOf(event, canvas);
    field.style.translate = `${x}px ${y}px`;
    takeFocus();
  });

  for (const type of ["keydown", "keyup"] as const) {
    field.addEventListener(type, (event) => {
      if (makesText(event)) return;
      viewer.sendInput(event);
      const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey;
      if (!isShortcut && !/^F\d/.test(event.key)) event.preventDefault();
      if (event.key === "Escape") canvas.focus({ preventScroll: true });
    });
  }
  const sendText = () => {
    viewer.sendText(field.value);
    field.value = "";
  };
  field.addEventListener("input", (event) => (event as InputEvent).isComposing || sendText());
  field.addEventListener("compositionend", sendText);
  return field;
}
