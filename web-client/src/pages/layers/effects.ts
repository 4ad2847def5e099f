// The compositor's blend modes and CSS filter functions, as layers.json spells them.
import type { FilterStep } from "./manifest.js";

interface Operation {
  type: number;
  amount: number;
  std_deviation: number;
  offset: number[];
  color: number;
  matrix: number[];
}

const blendAliases: Record<string, string> = { src: "copy", plus: "lighter" };

/** From Skia's name, such as "DstIn". */
export function blendName(skiaName: string): string {
  const name = skiaName.replace(/\B(?=[A-Z])/g, "-").toLowerCase();
  return blendAliases[name] ?? name.replace("src", "source").replace("dst", "destination");
}

// The matrices are those of the Filter Effects specification, over R, G and B.
const unchanged = [1, 0, 0, 0, 1, 0, 0, 0, 1];
const grey = [0.213, 0.715, 0.072, 0.213, 0.715, 0.072, 0.213, 0.715, 0.072];
const sepia = [0.393, 0.769, 0.189, 0.349, 0.686, 0.168, 0.272, 0.534, 0.131];
const quarterTurn = [-0.213, -0.715, 0.928, 0.143, 0.14, -0.283, -0.787, 0.715, 0.072];

function colorMatrix(rgb: number[], offset = 0, alpha = 1): FilterStep {
  const rows = [0, 3, 6].flatMap((row) => [...rgb.slice(row, row + 3), 0, offset]);
  return { matrix: [...rows, 0, 0, 0, alpha, 0] };
}

const mix = (from: number[], to: number[], amount: number) =>
  from.map((value, i) => value + (to[i] - value) * amount);
const scaled = (gain: number) => unchanged.map((value) => value * gain);

function hueRotation(degrees: number): number[] {
  const angle = (degrees * Math.PI) / 180;
  return mix(grey, unchanged, Math.cos(angle)).map((v, i) => v + quarterTurn[i] * Math.sin(angle));
}

export function hexColor(argb: number): string {
  return `#${(((argb << 8) | (argb >>> 24)) >>> 0).toString(16).padStart(8, "0")}`;
}

// In the order of cc::FilterOperation's types.
const functions: ((operation: Operation) => FilterStep)[] = [
  ({ amount }) => colorMatrix(mix(unchanged, grey, amount)), // grayscale
  ({ amount }) => colorMatrix(mix(unchanged, sepia, amount)),
  ({ amount }) => colorMatrix(mix(grey, unchanged, amount)), // saturate
  ({ amount }) => colorMatrix(hueRotation(amount)),
  ({ amount }) => colorMatrix(scaled(1 - 2 * amount), amount), // invert
  ({ amount }) => colorMatrix(scaled(amount)), // brightness
  ({ amount }) => colorMatrix(scaled(amount), (1 - amount) / 2), // contrast
  ({ amount }) => colorMatrix(unchanged, 0, amount), // opacity
  ({ amount }) => ({ blur: amount }),
  ({ std_deviation: blur, offset, color }) => ({ blur, offset, shadow: hexColor(color) }),
  ({ matrix }) => ({ matrix }),
];

/** `logged` is the JSON text in an effect node. Undefined for an SVG filter, which the log lacks. */
export function filterSteps(logged: string): FilterStep[] | undefined {
  const operations: Operation[] = JSON.parse(logged).FilterOperations;
  if (!operations.every(({ type }) => functions[type])) return undefined;
  return operations.map((operation) => functions[operation.type](operation));
}
