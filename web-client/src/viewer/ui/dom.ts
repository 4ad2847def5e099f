import type { Point } from "../../base/geometry.js";

/** Makes an element. Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const result = document.createElement(tag);
  if (className) result.className = className;
  result.append(...children);
  return result;
}

/** A style sheet that needs no `<style>`, which a page's policy may forbid. */
export function styleSheet(text: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  return sheet;
}

/** Where a mouse event is in the window, in CSS pixels, even if the page has scaled the canvas. */
export function pointOf(event: MouseEvent, canvas: HTMLElement): Point {
  const box = canvas.getBoundingClientRect();
  const scale = Math.round(box.width) === canvas.offsetWidth ? 1 : canvas.offsetWidth / box.width;
  return { x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale };
}

/** Leaves equal text alone, since a screen reader would repeat it. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}
