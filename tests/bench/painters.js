// Draws the marks of workloads.js, once in CanvasKit's terms and once in Canvas 2D's.
import { createCanvas, GlobalFonts, loadImage, Path2D } from "@napi-rs/canvas";
import { checks, fill, font, fontFile, kebab, kit, path, rounded } from "../e2e/drawings/kit.js";

const TEXTURE_SIZE = 256;
const SHADOW = { color: [0, 0, 0, 128], offset: 6 };

const texture = checks(TEXTURE_SIZE, 32);
const nativeTexture = await loadImage(Buffer.from(texture.encodeToBytes()));
const nativePattern = createCanvas(1, 1).getContext("2d").createPattern(nativeTexture, "repeat");
GlobalFonts.register(fontFile("sans"), "Bench Sans");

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
  if (mark.round) paint.setStrokeJoin(kit.StrokeJoin.Round);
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
  if (mark.clip) {
    canvas.save();
    canvas.clipPath(path(mark.clip), kit.ClipOp.Intersect, true);
  }
  if (mark.shadow) {
    const maskFilter = kit.MaskFilter.MakeBlur(kit.BlurStyle.Normal, mark.shadow, true);
    const [x, y, ...size] = mark.rect;
    const below = { ...mark, rect: [x, y + SHADOW.offset, ...size] };
    skiaShape(canvas, below, fill(skiaColor(SHADOW.color), { maskFilter }));
  }
  skiaShape(canvas, mark, skiaPaint(mark));
  if (mark.clip) canvas.restore();
}

function canvasStyle(context, { color, gradient, pattern }) {
  if (pattern) return nativePattern;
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

function canvasShape(context, mark) {
  if (mark.text) return context.fillText(mark.text, ...mark.at);
  if (mark.image) return context.drawImage(nativeTexture, ...mark.image);
  if (mark.rect && !mark.radius) return context.fillRect(...mark.rect);
  const outline = new Path2D(mark.path);
  if (mark.radius) outline.roundRect(...mark.rect, mark.radius);
  if (mark.circle) outline.arc(...mark.circle, 0, 2 * Math.PI);
  return mark.width ? context.stroke(outline) : context.fill(outline);
}

/** All marks of a workload set the same properties, so none needs a save but for its clip. */
export function drawWithCanvas2d(context, mark) {
  if (mark.clip) {
    context.save();
    context.clip(new Path2D(mark.clip));
  }
  context[mark.width ? "strokeStyle" : "fillStyle"] = mark.image
    ? "black"
    : canvasStyle(context, mark);
  if (mark.width) context.lineWidth = mark.width;
  if (mark.round) context.lineJoin = "round";
  if (mark.dash) context.setLineDash(mark.dash);
  if (mark.blend) context.globalCompositeOperation = kebab(mark.blend);
  if (mark.blur) context.filter = `blur(${mark.blur}px)`;
  if (mark.smoothing) context.imageSmoothingQuality = mark.smoothing;
  if (mark.text)
    Object.assign(context, {
      font: `${mark.size}px "Bench Sans"`,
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
  canvasShape(context, mark);
  if (mark.clip) context.restore();
}
