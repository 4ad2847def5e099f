// The compositor's blend modes and CSS filter functions, as layers.json spells them.

const blendAliases = { src: "copy", plus: "lighter" };

/** From Skia's name, such as "DstIn". */
export function blendName(skiaName) {
  const name = skiaName.replace(/\B(?=[A-Z])/g, "-").toLowerCase();
  return blendAliases[name] ?? name.replace("src", "source").replace("dst", "destination");
}

// The matrices are those of the Filter Effects specification, over R, G and B.
const unchanged = [1, 0, 0, 0, 1, 0, 0, 0, 1];
const grey = [0.213, 0.715, 0.072, 0.213, 0.715, 0.072, 0.213, 0.715, 0.072];
const sepia = [0.393, 0.769, 0.189, 0.349, 0.686, 0.168, 0.272, 0.534, 0.131];
const quarterTurn = [-0.213, -0.715, 0.928, 0.143, 0.14, -0.283, -0.787, 0.715, 0.072];

function colorMatrix(rgb, offset = 0, alpha = 1) {
  const rows = [0, 3, 6].flatMap((row) => [...rgb.slice(row, row + 3), 0, offset]);
  return { matrix: [...rows, 0, 0, 0, alpha, 0] };
}

const mix = (from, to, amount) => from.map((value, i) => value + (to[i] - value) * amount);
const scaled = (gain) => unchanged.map((value) => value * gain);

function hueRotation(degrees) {
  const angle = (degrees * Math.PI) / 180;
  return mix(grey, unchanged, Math.cos(angle)).map((v, i) => v + quarterTurn[i] * Math.sin(angle));
}

function hexColor(argb) {
  return `#${(((argb << 8) | (argb >>> 24)) >>> 0).toString(16).padStart(8, "0")}`;
}

// In the order of cc::FilterOperation's types.
const functions = [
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

/** `logged` is the JSON text in an effect node, if it has any. */
export function filterSteps(logged, warn) {
  if (!logged) return undefined;
  return JSON.parse(logged).FilterOperations.flatMap((operation) => {
    if (functions[operation.type]) return functions[operation.type](operation);
    warn("an SVG filter on a composited layer or on a backdrop is left out");
    return [];
  });
}
