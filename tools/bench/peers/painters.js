// Draws the marks of scenes/marks.js, once in CanvasKit's terms and once in Canvas 2D's.
import {
  checks,
  FONTS,
  fill,
  font,
  kebab,
  kit,
  path,
  rounded,
} from "../../../tests/e2e/drawings/kit.js";

const TEXTURE_SIZE = 256;
const SHADOW = { color: [0, 0, 0, 128], offset: 6 };

const texture = checks(TEXTURE_SIZE, 32);
export const texturePng = Buffer.from(texture.encodeToBytes());
export const FONT = { family: "Bench Sans", file: `/usr/share/fonts/truetype/${FONTS.sans}` };

const skiaColor = ([red, green, blue, alpha]) => kit.Color(red, green, blue, alpha / 255);
const cssColor = ([red, green, blue, alpha]) => `rgba(${red}, ${green}, ${blue}, ${alpha / 255})`;

function skiaShader({ gradient, pattern }) {
  const { Clamp, Repeat } = kit.TileMode;
  if (pattern)
    return texture.makeShaderOptions(Repeat, Repeat, kit.FilterMode.Linear, kit.MipmapMode.None);
  const { kind, x, y, radius } = gradient;
  const stops = [gradient.colors.map(skiaColor), null, Clamp];
  if (kind === "linear")
    return kit.Shader.MakeLinearGradient([x - radius, y], [x + radius, y + radius], ...stops);
  if (kind === "radial") return kit.Shader.MakeRadialGradient([x, y], radius, ...stops);
  return kit.Shader.MakeSweepGradient(x, y, ...stops);
}

function skiaPaint(mark) {
  const paint = fill(skiaColor(mark.color));
  if (mark.gradient || mark.pattern || mark.image) paint.setAlphaf(1);
  if (mark.gradient || mark.pattern) paint.setShader(skiaShader(mark));
  if (mark.width) {
    paint.setStyle(kit.PaintStyle.Stroke);
    paint.setStrokeWidth(mark.width);
    paint.setStrokeMiter(10);
  }
  if (mark.round) {
    paint.setStrokeJoin(kit.StrokeJoin.Round);
    paint.setStrokeCap(kit.StrokeCap.Round);
  }
  if (mark.dash) paint.setPathEffect(kit.PathEffect.MakeDash(mark.dash));
  if (mark.blend) paint.setBlendMode(kit.BlendMode[mark.blend]);
  if (mark.blur)
    paint.setImageFilter(kit.ImageFilter.MakeBlur(mark.blur, mark.blur, kit.TileMode.Decal, null));
  return paint;
}

function skiaImage(canvas, { image, smoothing }, paint) {
  const rects = [[0, 0, TEXTURE_SIZE, TEXTURE_SIZE], kit.XYWHRect(...image)];
  const mipmap = smoothing === "medium" ? kit.MipmapMode.Nearest : kit.MipmapMode.None;
  canvas.drawImageRectOptions(texture, ...rects, kit.FilterMode.Linear, mipmap, paint);
}

function skiaShape(canvas, mark, paint) {
  if (mark.radius) canvas.drawRRect(rounded(kit.XYWHRect(...mark.rect), mark.radius), paint);
  else if (mark.rect) canvas.drawRect(kit.XYWHRect(...mark.rect), paint);
  else if (mark.circle) canvas.drawCircle(...mark.circle, paint);
  else if (mark.path) canvas.drawPath(path(mark.path), paint);
  else if (mark.text) canvas.drawText(mark.text, ...mark.at, paint, font(mark.size));
  else skiaImage(canvas, mark, paint);
}

export function drawWithCanvasKit(canvas, mark) {
  const saves = mark.clip || mark.matrix;
  if (saves) canvas.save();
  if (mark.clip) canvas.clipPath(path(mark.clip), kit.ClipOp.Intersect, true);
  if (mark.matrix) {
    const [a, b, c, d, e, f] = mark.matrix;
    canvas.concat([a, c, e, b, d, f, 0, 0, 1]);
  }
  if (mark.shadow) {
    const maskFilter = kit.MaskFilter.MakeBlur(kit.BlurStyle.Normal, mark.shadow, true);
    const [x, y, ...size] = mark.rect;
    const below = { ...mark, rect: [x, y + SHADOW.offset, ...size] };
    skiaShape(canvas, below, fill(skiaColor(SHADOW.color), { maskFilter }));
  }
  skiaShape(canvas, mark, skiaPaint(mark));
  if (saves) canvas.restore();
}

function canvasStyle(context, { color, gradient, pattern }, props) {
  if (pattern) return props.pattern;
  if (!gradient) return cssColor(color);
  const { kind, x, y, radius, colors } = gradient;
  const style = {
    linear: () => context.createLinearGradient(x - radius, y, x + radius, y + radius),
    radial: () => context.createRadialGradient(x, y, 0, x, y, radius),
    sweep: () => context.createConicGradient(0, x, y),
  }[kind]();
  for (const [at, stop] of colors.entries())
    style.addColorStop(at / (colors.length - 1), cssColor(stop));
  return style;
}

function canvasShape(context, mark, { image, Path2D }) {
  if (mark.text) return context.fillText(mark.text, ...mark.at);
  if (mark.image) return context.drawImage(image, ...mark.image);
  if (mark.rect && !mark.radius) return context.fillRect(...mark.rect);
  const outline = new Path2D(mark.path);
  if (mark.radius) outline.roundRect(...mark.rect, mark.radius);
  if (mark.circle) outline.arc(...mark.circle, 0, 2 * Math.PI);
  return mark.width ? context.stroke(outline) : context.fill(outline);
}

export function drawWithCanvas2d(context, mark, props) {
  const saves = mark.clip || mark.matrix || mark.blend || mark.blur || mark.shadow;
  if (saves) context.save();
  if (mark.clip) context.clip(new props.Path2D(mark.clip));
  if (mark.matrix) context.transform(...mark.matrix);
  context[mark.width ? "strokeStyle" : "fillStyle"] = mark.image
    ? "black"
    : canvasStyle(context, mark, props);
  if (mark.width) {
    context.lineWidth = mark.width;
    context.lineJoin = mark.round ? "round" : "miter";
    context.lineCap = mark.round ? "round" : "butt";
    context.setLineDash(mark.dash ?? []);
  }
  if (mark.blend) context.globalCompositeOperation = kebab(mark.blend);
  if (mark.blur) context.filter = `blur(${mark.blur}px)`;
  if (mark.smoothing) context.imageSmoothingQuality = mark.smoothing;
  if (mark.text)
    Object.assign(context, {
      font: `${mark.size}px "${FONT.family}"`,
      fontKerning: "none",
      textRendering: "geometricPrecision",
    });
  if (mark.shadow) {
    Object.assign(context, {
      shadowBlur: 2 * mark.shadow,
      shadowColor: cssColor(SHADOW.color),
      shadowOffsetY: SHADOW.offset,
    });
  }
  canvasShape(context, mark, props);
  if (saves) context.restore();
}

/** For a canvas library that has FONT: a function that replaces a canvas's picture with a scene. */
export async function scenePainter({ Canvas, loadImage, Path2D }) {
  const image = await loadImage(texturePng);
  const pattern = new Canvas(1, 1).getContext("2d").createPattern(image, "repeat");
  return (canvas, { width, height, isOpaque, marks }) => {
    const context = canvas.getContext("2d");
    if (!isOpaque) context.clearRect(0, 0, width, height);
    for (const mark of marks) drawWithCanvas2d(context, mark, { image, pattern, Path2D });
  };
}
