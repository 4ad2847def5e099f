// Glyphs: as masks, as paths and as colour bitmaps.
import {
  each,
  fill,
  font,
  fontFile,
  gradient,
  HEART,
  kit,
  path,
  shaded,
  stripes,
  stroke,
  WAVE,
  withAlpha,
} from "./kit.js";

// CanvasKit bends a glyph's coverage by the text's luminance, by up to 56 levels, and Chromium
// does not. At this luminance the curve is nearly straight, so the shapes can be compared.
const SLATE = kit.Color(90, 104, 140);

function word(properties = {}, paint = fill(SLATE)) {
  return (canvas) => canvas.drawText("Wedge", 30.3, 146, paint, font(56, properties));
}

function lines(properties) {
  return (canvas) => {
    canvas.drawText("Sphinx of black quartz,", 40.25, 124, fill(SLATE), font(16, properties));
    canvas.drawText("judge my vow.", 70.6, 141, fill(SLATE), font(16, properties));
  };
}

function variable(canvas, weight) {
  const fonts = kit.TypefaceFontProvider.Make();
  fonts.registerFont(fontFile("variable"), "Variable");
  const style = new kit.ParagraphStyle({
    textStyle: {
      color: SLATE,
      fontFamilies: ["Variable"],
      fontSize: 72,
      fontVariations: [{ axis: "wght", value: weight }],
    },
  });
  const builder = kit.ParagraphBuilder.MakeFromFontProvider(style, fonts);
  builder.addText("Axis");
  const paragraph = builder.build();
  paragraph.layout(256);
  // A paragraph always hints its glyphs, unless they are turned.
  canvas.rotate(-8, 128, 128);
  canvas.drawParagraph(paragraph, 44, 84);
}

export const text = {
  small: lines(),
  "whole-pixels": lines({ subpixel: false }),
  filled: word(),
  serif: word({ family: "serif" }),
  huge: (canvas) => canvas.drawText("&", 24, 236, fill(SLATE), font(300)),
  stroked: word({}, stroke(2, { color: SLATE })),
  shaded: word({}, shaded(gradient(undefined, [30, 0], [200, 0]))),
  skewed: word({ skewX: -0.25 }),
  condensed: word({ scaleX: 0.7 }),
  emboldened: word({ embolden: true }),
  aliased: word({ edging: kit.FontEdging.Alias }),
  blurred: word(
    {},
    fill(SLATE, { maskFilter: kit.MaskFilter.MakeBlur(kit.BlurStyle.Normal, 2.5, true) }),
  ),
  rotated: (canvas) => {
    canvas.rotate(-35, 128, 128);
    word()(canvas);
  },
  scaled: (canvas) => {
    canvas.scale(3, 4);
    canvas.drawText("Wedge", 12, 37, fill(SLATE), font(18));
  },
  translucent: (canvas) => {
    stripes(canvas);
    word({}, fill(withAlpha(SLATE, 0.6)))(canvas);
  },
  blended: (canvas) => {
    stripes(canvas);
    word({}, fill(SLATE, { blendMode: kit.BlendMode.Difference }))(canvas);
  },
  clipped: (canvas) => {
    canvas.clipPath(path(HEART), kit.ClipOp.Intersect, true);
    canvas.drawText("Wedge", 4, 150, fill(SLATE), font(80));
  },
  "on-path": (canvas) => {
    canvas.drawTextBlob(
      kit.TextBlob.MakeOnPath("Along the curve", path(WAVE), font(36), 90),
      0,
      0,
      fill(SLATE),
    );
  },
  emoji: (canvas) => canvas.drawText("🎨🐙", 40, 150, fill(SLATE), font(68, { family: "emoji" })),
  ...each("variable", [200, 850], variable),
};
