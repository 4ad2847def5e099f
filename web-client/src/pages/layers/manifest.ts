// layers.json, as docs/reference/capture.md describes it.

/** x, y, width, height. */
export type Rect = number[];
/** Canvas's a to f. */
export type Affine = number[];

export type FilterStep =
  { matrix: number[] } | { blur: number; offset?: number[]; shadow?: string };

export interface Note {
  rect: Rect;
  link?: string;
  tooltip?: string;
  cursor?: string;
  wheel?: string;
}

/** It has one of `file`, `color`, `pixels`, `notes` and `layers`. */
export interface Layer {
  id?: number;
  file?: string;
  color?: string;
  pixels?: boolean;
  notes?: Note[];
  layers?: Layer[];
  size?: number[];
  transform?: Affine;
  clip?: Rect;
  radii?: number[];
  opacity?: number;
  fixed?: boolean;
  isolated?: boolean;
  blend?: string;
  filter?: FilterStep[];
  backdrop?: FilterStep[];
}

export interface Manifest {
  width: number;
  height: number;
  background?: string;
  screenshot?: string;
  layers: Layer[];
}

/** A page at one moment: its manifest, and the files which that names. */
export interface Capture {
  manifest: Manifest;
  files: Map<string, Buffer>;
}

const SCREENSHOT = "chromium.png";

export function hasPixels(layers: Layer[]): boolean {
  return layers.some((layer) => layer.pixels || hasPixels(layer.layers ?? []));
}

export function withScreenshot({ manifest, files }: Capture, png: Buffer): Capture {
  return {
    manifest: { ...manifest, screenshot: SCREENSHOT },
    files: new Map([...files, [SCREENSHOT, png]]),
  };
}

export function withLayers({ manifest, files }: Capture, layers: Layer[]): Capture {
  return { manifest: { ...manifest, layers: [...manifest.layers, ...layers] }, files };
}
