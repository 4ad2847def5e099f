// One small drawing for each feature of the paint model, by name. Each takes a CanvasKit canvas.
import { filter } from "./filters.js";
import { images } from "./images.js";
import { kebab } from "./kit.js";
import { blend, colorFilter, gradients, maskBlur, shader } from "./paints.js";
import { clip, geometry, op, strokes } from "./shapes.js";
import { text } from "./text.js";

const groups = {
  op,
  geometry,
  stroke: strokes,
  clip,
  blend,
  gradient: gradients,
  shader,
  colorFilter,
  maskBlur,
  filter,
  image: images,
  text,
};

/** `{ name, draw }` for each drawing whose name matches the regular expression, if one is given. */
export function drawings(pattern = "") {
  return Object.entries(groups)
    .flatMap(([group, table]) =>
      Object.entries(table).map(([name, draw]) => ({ name: `${kebab(group)}.${name}`, draw })),
    )
    .filter(({ name }) => new RegExp(pattern).test(name));
}
