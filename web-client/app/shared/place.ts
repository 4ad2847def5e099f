// A view in the address, as `#x=…&y=…&zoom=…`. The point is the middle of the window, so that a
// link shows the same thing on a screen of another size.
import type { Domain, Size, View, Viewer } from "../../src/viewer/index.js";

/** Those that tell the ends of a domain apart, which places them to a small part of a pixel. */
const DOMAIN_DIGITS = 6;

export function readPlace(hash: string, window: Size): View | undefined {
  const fields = new URLSearchParams(hash.slice(1));
  const [x, y, zoom] = ["x", "y", "zoom"].map((name) => Number.parseFloat(fields.get(name) ?? ""));
  const view = { x: x - window.width / 2 / zoom, y: y - window.height / 2 / zoom, zoom };
  return zoom > 0 && Object.values(view).every(Number.isFinite) ? view : undefined;
}

/** A part of a plot, as `#x=START,END&y=START,END` in the values of its axes. */
export function readDomain(hash: string): Domain {
  const fields = new URLSearchParams(hash.slice(1));
  const read = (name: string): [number, number] | undefined => {
    const [start, end] = (fields.get(name) ?? "").split(",").map(Number.parseFloat);
    return Number.isFinite(start - end) && start !== end ? [start, end] : undefined;
  };
  return { x: read("x"), y: read("y") };
}

function writeDomain(domain: Domain): string {
  const write = (ends: number[]) =>
    ends.map((end) => {
      const digits = DOMAIN_DIGITS + Math.max(Math.log10(Math.abs(end / (ends[1] - ends[0]))), 0);
      // In an address, a plus would stand for a space.
      return `${Number(end.toPrecision(Math.min(Math.ceil(digits), 17)))}`.replace("+", "");
    });
  const fields = Object.entries(domain).map(([name, ends]) => `${name}=${write(ends)}`);
  return fields.length ? `#${fields.join("&")}` : "";
}

/** A document that is fitted to its width goes by its page instead, as `#page=…&top=…`. */
export function writePlace(viewer: Viewer): string {
  if (viewer.camera.domain) return writeDomain(viewer.camera.domain);
  if (viewer.pages.length > 1 && viewer.camera.widthFit) return viewer.navigation.link;
  const [{ x, y, zoom }, window] = [viewer.view, viewer.size];
  // A hundredth of a pixel. The zoom is written in full, so that both viewers share tiles.
  const digits = Math.max(0, Math.ceil(Math.log10(zoom)) + 2);
  const middle = (start: number, length: number) =>
    Number((start + length / 2 / zoom).toFixed(digits));
  return `#x=${middle(x, window.width)}&y=${middle(y, window.height)}&zoom=${zoom}`;
}
