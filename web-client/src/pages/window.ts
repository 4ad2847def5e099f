// A window that is as large as its page, while the page is laid out as in the first window.
import type { Size } from "../base/geometry.js";
import type { Tab } from "./chromium/tab.js";

/** Runs in the page. Without an initial scale, this viewport stays as the window grows. */
function declareViewport({ width, height }: Size): void {
  const content = `width=${width}, height=${height}, minimum-scale=1`;
  const declared = [...document.querySelectorAll<HTMLMetaElement>("meta[name=viewport i]")];
  if (declared.at(-1)?.content === content) return;
  const meta = document.createElementNS("http://www.w3.org/1999/xhtml", "meta");
  Object.assign(meta, { name: "viewport", content });
  (declared.at(-1)?.parentNode ?? document.head ?? document.documentElement)?.append(meta);
  // A script that sizes things by `innerHeight` would grow them with the window.
  addEventListener("resize", (event) => event.isTrusted && event.stopImmediatePropagation(), true);
}

/** Makes viewport units, the root's percentages and media queries refer to `size` from now on. */
export async function pinLayout(tab: Tab, size: Size): Promise<void> {
  await tab.evaluate(declareViewport, [size]);
  await tab.devtools.send("Emulation.setPageScaleFactor", { pageScaleFactor: 1 });
}

/** Runs in the page. Animations override styles without changing the document. */
function confineFixed(): void {
  const ID = "paintwire";
  const { clientWidth, clientHeight } = document.scrollingElement ?? document.documentElement;
  const axes = [
    { size: clientWidth, end: "right", others: ["left", "width", "min-width", "max-width"] },
    { size: clientHeight, end: "bottom", others: ["top", "height", "min-height", "max-height"] },
  ];

  function release(root: Document | ShadowRoot): Element[] {
    for (const animation of root.getAnimations()) if (animation.id === ID) animation.cancel();
    return [...root.querySelectorAll("*")].flatMap((element) =>
      element.shadowRoot ? [element, ...release(element.shadowRoot)] : element,
    );
  }

  function isFixedToWindow(element: Element): element is HTMLElement {
    const style = getComputedStyle(element);
    if (style.position !== "fixed" || !(element instanceof HTMLElement)) return false;
    return !element.offsetParent && style.getPropertyValue("position-area") === "none";
  }

  /** A veil or a backdrop goes on covering the page, and only what it holds moves. */
  function coveringStyle(element: HTMLElement): Keyframe {
    if (element.childElementCount === 0) return {};
    return {
      boxSizing: "border-box",
      borderRight: `${innerWidth - clientWidth}px solid transparent`,
      borderBottom: `${innerHeight - clientHeight}px solid transparent`,
    };
  }

  function confinedStyle(element: HTMLElement): Keyframe {
    const computed = element.computedStyleMap();
    const style: Keyframe = {};
    for (const { size, end, others } of axes) {
      for (const name of [end, ...others]) {
        const given = `${computed.get(name)}`;
        const length = given.replace(/([\d.]+)%/g, (_, share) => `${(share * size) / 100}px`);
        const value =
          name === end && given !== "auto" ? `calc(${length} + 100% - ${size}px)` : length;
        if (value !== given) style[name.replace(/-(.)/, (_, first) => first.toUpperCase())] = value;
      }
    }
    return style;
  }

  const elements = release(document);
  if (innerWidth === clientWidth && innerHeight === clientHeight) return;
  const styles = elements.filter(isFixedToWindow).map((element) => {
    const covers = element.offsetWidth >= innerWidth && element.offsetHeight >= innerHeight;
    return { element, style: covers ? coveringStyle(element) : confinedStyle(element) };
  });
  for (const { element, style } of styles)
    element.animate([style, style], { id: ID, fill: "forwards" });
}

/** Chromium fixes elements to the whole window, where a dialog would be far down a long page. */
export function placeFixedElements(tab: Tab): Promise<void> {
  return tab.evaluate(confineFixed, []);
}

/** As far as a reader could scroll. */
export function measurePage(tab: Tab): Promise<Size> {
  return tab.evaluate(() => {
    const root = document.scrollingElement ?? document.documentElement;
    if (!root) return { width: innerWidth, height: innerHeight };
    const overflow = [document.documentElement, document.body ?? root]
      .map((element) => getComputedStyle(element).overflowX)
      .find((value) => value !== "visible");
    const isClipped = overflow === "hidden" || overflow === "clip";
    return { width: isClipped ? innerWidth : root.scrollWidth, height: root.scrollHeight };
  }, []);
}

export interface ScrollBox {
  /** Such as `div#list`. */
  name: string;
  /** How many of its pixels are out of view. */
  hidden: Size;
  /** The part of the window that it takes. */
  share: number;
}

/** The boxes that have more to show by scrolling, the largest first. */
export function findScrollBoxes(tab: Tab): Promise<ScrollBox[]> {
  return tab.evaluate(() => {
    const { documentElement: root, body } = document;
    const beyond = (overflow: string, length: number) =>
      /auto|scroll/.test(overflow) && length > 1 ? length : 0;
    const boxes = [...document.querySelectorAll(":root *")].flatMap((box) => {
      // The body's overflow is the window's, unless the root has its own.
      if (box === body && getComputedStyle(root).overflow === "visible") return [];
      const { overflowX, overflowY } = getComputedStyle(box);
      const width = beyond(overflowX, box.scrollWidth - box.clientWidth);
      const height = beyond(overflowY, box.scrollHeight - box.clientHeight);
      const share = (box.clientWidth * box.clientHeight) / (innerWidth * innerHeight);
      if (!(width || height) || !share) return [];
      const name = box.localName + (box.id ? `#${CSS.escape(box.id)}` : "");
      return { name, hidden: { width, height }, share };
    });
    return boxes.sort((a, b) => b.share - a.share);
  }, []);
}
