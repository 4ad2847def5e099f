import { element } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";

/** Strokes in a 20 by 20 box. */
const ICONS = {
  minus: "M5 10h10",
  plus: "M5 10h10M10 5v10",
  fit: "M3.5 7.5v-4h4M12.5 3.5h4v4M16.5 12.5v4h-4M7.5 16.5h-4v-4",
  width: "M3 4.5v11M17 4.5v11M6 10h8M8 7.5 5.7 10 8 12.5M12 7.5l2.3 2.5-2.3 2.5",
  box: "M3.5 6V3.5H6M9 3.5h2M14 3.5h2.5V6M3.5 9v2M3.5 14v2.5H6M14.7 14.7l2.3 2.3M15.5 12.5a3 3 0 1 1-6 0 3 3 0 0 1 6 0",
  stats: "M4.5 16v-5M10 16V4M15.5 16V8",
  layers: "M10 3.5 17 7.5l-7 4-7-4zM3 12l7 4 7-4",
  search: "M12.8 12.8 16.5 16.5M14 9A5 5 0 1 1 4 9a5 5 0 0 1 10 0",
  contents: "M4 5.5h.01M4 10h.01M4 14.5h.01M7.5 5.5h9M7.5 10h9M7.5 14.5h9",
  print: "M6 7V3.5h8V7M6 14H3.5V7h13v7H14M6 11.5h8v5H6z",
  back: "M7.5 4.5 4 8l3.5 3.5M4 8h8a4 4 0 0 1 0 8H9",
  up: "M5.5 12.5 10 8l4.5 4.5",
  down: "M5.5 8 10 12.5 14.5 8",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
};

export function svgElement(tag: string, attributes: Record<string, string>): SVGElement {
  const result = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) result.setAttribute(name, value);
  return result;
}

export function icon(name: keyof typeof ICONS): SVGElement {
  const svg = svgElement("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" });
  svg.append(svgElement("path", { d: ICONS[name] }));
  return svg;
}

export function button(label: string, content: Node | string, action: () => void) {
  const result = element("button", "", content);
  result.type = "button";
  result.title = label;
  result.setAttribute("aria-label", label);
  result.addEventListener("click", action);
  return result;
}
