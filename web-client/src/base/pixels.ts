export interface Pixels {
  width: number;
  height: number;
  /** Straight RGBA. */
  data: Uint8ClampedArray;
}

/** Copies what fits of `source`, with its top left at `x` and `y` of `target`. */
export function copyPixels(source: Pixels, target: Pixels, x: number, y: number): void {
  const left = Math.max(0, -x);
  const right = Math.min(source.width, target.width - x);
  const bottom = Math.min(source.height, target.height - y);
  for (let row = Math.max(0, -y); row < bottom && left < right; row++) {
    const start = 4 * row * source.width;
    const line = source.data.subarray(start + 4 * left, start + 4 * right);
    target.data.set(line, 4 * ((y + row) * target.width + x + left));
  }
}

/** The red, green, blue and alpha bytes of a packed colour, in which red is the lowest. */
export function channelsOf(color: number): number[] {
  return [color & 255, (color >> 8) & 255, (color >> 16) & 255, color >>> 24];
}

/** Converts one RGBA pixel to straight alpha. Premultiplying the result gives `pixel` again. */
export function unpremultiply(pixel: number): number {
  const alpha = pixel >>> 24;
  if (alpha === 255 || alpha === 0) return pixel;
  const scale = 255 / alpha;
  const red = Math.min(255, (pixel & 255) * scale + 0.5);
  const green = Math.min(255, ((pixel >> 8) & 255) * scale + 0.5);
  const blue = Math.min(255, ((pixel >> 16) & 255) * scale + 0.5);
  return red | (green << 8) | (blue << 16) | (alpha << 24);
}

/** Neighbours are often equal, so the last result is reused to save a division. */
export function unpremultiplyInPlace(pixels: Int32Array): void {
  let last = 0;
  let straight = 0;
  for (let at = 0; at < pixels.length; at++) {
    const pixel = pixels[at];
    const alpha = pixel >>> 24;
    if (alpha === 255 || alpha === 0) continue;
    if (pixel !== last) straight = unpremultiply(pixel);
    last = pixel;
    pixels[at] = straight;
  }
}
