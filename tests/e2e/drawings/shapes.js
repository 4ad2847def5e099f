// Ops, fills, strokes and clips.
import {
  BLUE,
  BOX,
  checks,
  each,
  fill,
  GREEN,
  gradient,
  HEART,
  kit,
  path,
  RED,
  record,
  rounded,
  STAR,
  shaded,
  stripes,
  stroke,
  subject,
  WAVE,
  withAlpha,
  YELLOW,
  ZIGZAG,
} from "./kit.js";

const UNEVEN_CORNERS = [...BOX, 70, 30, 10, 10, 40, 80, 0, 0];
const POINTS = [40, 60, 200, 50, 216, 150, 128, 128, 90, 210, 36, 140];
const FAN = [128, 128, 30, 60, 150, 24, 230, 110, 180, 226, 50, 200];
const FAN_COLORS = Uint32Array.of(
  0xffffffff,
  0xffe02020,
  0xff20c040,
  0xff2040e0,
  0x80f0d020,
  0xff000000,
);

function vertices(mode, textureCoordinates, colors, indices) {
  return kit.MakeVertices(kit.VertexMode[mode], FAN, textureCoordinates, colors, indices);
}

function transformed(transform) {
  return (canvas) => {
    transform(canvas);
    subject(canvas);
  };
}

export const op = {
  color: (canvas) => canvas.drawColor(withAlpha(GREEN, 0.6)),
  paint: (canvas) => canvas.drawPaint(shaded(gradient())),
  rect: (canvas) => canvas.drawRect(BOX, fill()),
  "rect-fractional": (canvas) => canvas.drawRect([40.25, 48.5, 215.75, 207.4], fill()),
  "rect-thin": (canvas) => {
    for (let at = 1; at < 12; at++) {
      canvas.drawRect([20 * at, 30, 20 * at + at / 8, 226], fill());
    }
  },
  rrect: (canvas) => canvas.drawRRect(rounded(BOX, 36), fill()),
  "rrect-uneven": (canvas) => canvas.drawRRect(UNEVEN_CORNERS, fill()),
  drrect: (canvas) => canvas.drawDRRect(rounded(BOX, 30), rounded([60, 56, 190, 180], 14), fill()),
  oval: (canvas) => canvas.drawOval([28, 70, 228, 190], fill()),
  circle: (canvas) => canvas.drawCircle(128.3, 127.6, 80, fill()),
  line: (canvas) => canvas.drawLine(40, 200, 220, 50, stroke(14)),
  "arc-chord": (canvas) => canvas.drawArc(BOX, 20, 230, false, fill()),
  "arc-pie": (canvas) => canvas.drawArc(BOX, 20, 230, true, fill()),
  "arc-stroked": (canvas) => canvas.drawArc(BOX, 200, -250, false, stroke(16)),
  ...each("points", ["Points", "Lines", "Polygon"], (canvas, mode) => {
    canvas.drawPoints(kit.PointMode[mode], POINTS, stroke(22, { strokeCap: kit.StrokeCap.Round }));
  }),
  ...each("vertices", ["Triangles", "TrianglesStrip", "TriangleFan"], (canvas, mode) => {
    canvas.drawVertices(vertices(mode, null, FAN_COLORS), kit.BlendMode.Dst, fill());
  }),
  "vertices-textured": (canvas) => {
    const { Repeat } = kit.TileMode;
    const texture = checks(64, 16).makeShaderOptions(
      Repeat,
      Repeat,
      kit.FilterMode.Linear,
      kit.MipmapMode.None,
    );
    const coordinates = [32, 32, 0, 0, 64, 0, 64, 64, 32, 80, 0, 64];
    const mesh = vertices("Triangles", coordinates, FAN_COLORS, [0, 1, 2, 0, 2, 3, 0, 4, 5]);
    canvas.drawVertices(mesh, kit.BlendMode.Modulate, shaded(texture));
  },
  record: (canvas) => {
    const inner = record(256, 256, subject);
    canvas.scale(0.6, 0.6);
    canvas.drawPicture(inner);
    canvas.translate(150, 140);
    canvas.drawPicture(inner);
  },
  translate: transformed((canvas) => canvas.translate(20.5, -14.25)),
  scale: transformed((canvas) => canvas.scale(1.2, 0.8)),
  flip: transformed((canvas) => canvas.concat([-1, 0, 256, 0, 1, 0, 0, 0, 1])),
  rotate: transformed((canvas) => canvas.rotate(33, 128, 128)),
  concat: transformed((canvas) => canvas.concat([0.9, 0.3, -20, -0.2, 1.1, 10, 0, 0, 1])),
  "save-restore": (canvas) => {
    canvas.save();
    canvas.clipRect([0, 0, 140, 256], kit.ClipOp.Intersect, false);
    canvas.translate(0, 30);
    canvas.drawRect(BOX, fill(RED));
    canvas.restore();
    canvas.drawRect([100, 20, 230, 120], fill(GREEN));
  },
  "layer-alpha": (canvas) => {
    canvas.saveLayer(fill(withAlpha(BLUE, 0.5)));
    subject(canvas);
    canvas.restore();
  },
  "layer-bounds": (canvas) => {
    canvas.saveLayer(fill(withAlpha(BLUE, 0.8)), [80, 80, 176, 186]);
    subject(canvas);
    canvas.restore();
  },
  "layer-isolation": (canvas) => {
    stripes(canvas);
    canvas.saveLayer();
    canvas.drawRect(BOX, fill(YELLOW));
    canvas.drawCircle(128, 128, 50, fill(RED, { blendMode: kit.BlendMode.Clear }));
    canvas.restore();
  },
  "layer-deep": (canvas) => {
    for (let depth = 0; depth < 20; depth++) {
      canvas.saveLayer(fill(withAlpha(BLUE, 0.97)));
      const corner = 20 + 7 * depth;
      canvas.drawRect(
        [corner, corner, corner + 80, corner + 80],
        fill([RED, GREEN, BLUE][depth % 3]),
      );
    }
  },
};

const RINGS = "M30 30H226V226H30ZM60 60H196V196H60ZM96 96V160H160V96Z";

export const geometry = {
  lines: (canvas) => canvas.drawPath(path("M30 40L220 70L150 120L226 220L50 200Z"), fill()),
  quadratics: (canvas) =>
    canvas.drawPath(path("M40 200Q20 20 128 60Q250 20 216 200Q128 120 40 200"), fill()),
  conics: (canvas) => {
    const builder = new kit.PathBuilder().moveTo(40, 210);
    builder.conicTo(40, 30, 210, 40, 3).conicTo(240, 230, 40, 210, 0.35);
    canvas.drawPath(builder.detach(), fill());
  },
  cubics: (canvas) => canvas.drawPath(path(HEART), fill()),
  "cubic-loop": (canvas) => canvas.drawPath(path("M50 210C380 -30 -120 -30 206 210Z"), fill()),
  ...each("fill", ["Winding", "EvenOdd", "InverseWinding", "InverseEvenOdd"], (canvas, rule) => {
    canvas.drawPath(path(STAR, rule), fill());
  }),
  ...each("holes", ["Winding", "EvenOdd"], (canvas, rule) =>
    canvas.drawPath(path(RINGS, rule), fill()),
  ),
  abutting: (canvas) =>
    canvas.drawPath(path("M30 40L226 40L226 210ZM30 40L30 210L226 210Z"), fill()),
  "aliased-path": (canvas) => canvas.drawPath(path(HEART), fill(BLUE, { antiAlias: false })),
  "aliased-rect": (canvas) =>
    canvas.drawRect([40.4, 48.6, 215.6, 207.4], fill(BLUE, { antiAlias: false })),
  "aliased-oval": (canvas) => canvas.drawOval(BOX, fill(BLUE, { antiAlias: false })),
  "far-coordinates": (canvas) =>
    canvas.drawPath(path("M-4872 -2372L5128 2628L-4872 6000Z"), fill()),
};

function dashed(width, intervals, phase, properties) {
  return stroke(width, { pathEffect: kit.PathEffect.MakeDash(intervals, phase), ...properties });
}

// Skia's third style, which CanvasKit does not name.
const STROKE_AND_FILL = { value: 2 };

export const strokes = {
  ...each("cap", ["Butt", "Round", "Square"], (canvas, cap) => {
    const lines = path("M50 50L206 70M60 128H190M70 210L180 186M220 160h0");
    canvas.drawPath(lines, stroke(36, { strokeCap: kit.StrokeCap[cap] }));
  }),
  ...each("join", ["Miter", "Round", "Bevel"], (canvas, join) => {
    canvas.drawPath(
      path("M40 190L90 80L160 180L216 84"),
      stroke(44, { strokeJoin: kit.StrokeJoin[join] }),
    );
  }),
  ...each("miter-limit", [2, 10], (canvas, strokeMiter) => {
    canvas.drawPath(path(ZIGZAG), stroke(22, { strokeMiter }));
  }),
  curve: (canvas) => canvas.drawPath(path(WAVE), stroke(18)),
  cusp: (canvas) => canvas.drawPath(path("M50 200C230 40 26 40 206 200"), stroke(30)),
  closed: (canvas) => canvas.drawPath(path(HEART), stroke(12)),
  translucent: (canvas) => canvas.drawPath(path(STAR), stroke(14, { color: withAlpha(RED, 0.5) })),
  rect: (canvas) => canvas.drawRect(BOX, stroke(15)),
  "rect-round-join": (canvas) =>
    canvas.drawRect(BOX, stroke(56, { strokeJoin: kit.StrokeJoin.Round })),
  rrect: (canvas) => canvas.drawRRect(rounded(BOX, 30), stroke(9)),
  circle: (canvas) => canvas.drawCircle(128, 128, 70, stroke(20)),
  oval: (canvas) => canvas.drawOval([36, 88, 220, 168], stroke(20)),
  "and-fill": (canvas) => canvas.drawPath(path(HEART), stroke(20, { style: STROKE_AND_FILL })),
  stretched: (canvas) => {
    canvas.scale(4, 1);
    canvas.drawPath(path("M10 200L32 50L54 200Z"), stroke(7));
  },
  aliased: (canvas) => canvas.drawPath(path(ZIGZAG), stroke(9, { antiAlias: false })),
  thin: (canvas) => canvas.drawPath(path("M20 30L236 60M20 128.5H236M30 236L226 170"), stroke(0.5)),
  hairline: (canvas) =>
    canvas.drawPath(path("M20 30L236 60M20 128.5H236M128.2 20V236M30 236L226 170"), stroke(0)),
  "hairline-curve": (canvas) => canvas.drawPath(path(WAVE), stroke(0)),
  "hairline-scaled": (canvas) => {
    canvas.scale(8, 8);
    canvas.drawRect([5, 6, 27, 26], stroke(0));
  },
  "hairline-aliased": (canvas) => canvas.drawPath(path(ZIGZAG), stroke(0, { antiAlias: false })),
  "dash-line": (canvas) => canvas.drawLine(20, 128, 236, 128, dashed(40, [20, 12], 0)),
  "dash-phase": (canvas) => canvas.drawLine(20, 128, 236, 128, dashed(40, [20, 12, 6, 12], 27)),
  "dash-curve": (canvas) => canvas.drawPath(path(WAVE), dashed(10, [30, 14], 0)),
  "dash-rect": (canvas) => canvas.drawRect(BOX, dashed(10, [40, 14], 8)),
  "dash-rrect": (canvas) => canvas.drawRRect(rounded(BOX, 30), dashed(8, [40, 18], 0)),
  "dash-circle": (canvas) => canvas.drawCircle(128, 128, 80, dashed(10, [36, 20], 0)),
  "dash-dots": (canvas) => {
    canvas.drawPath(path(ZIGZAG), dashed(20, [0, 40], 0, { strokeCap: kit.StrokeCap.Round }));
  },
  "dash-hairline": (canvas) => canvas.drawRect([30.5, 30.5, 225.5, 225.5], dashed(0, [12, 4], 0)),
  "dash-long": (canvas) => canvas.drawLine(-100000, 128, 100000, 128, dashed(30, [16, 16], 0)),
};

const CLIP_SHAPES = {
  Rect: (canvas, ...how) => canvas.clipRect([40.5, 48.25, 200.75, 190.5], ...how),
  Rrect: (canvas, ...how) => canvas.clipRRect(UNEVEN_CORNERS, ...how),
  Path: (canvas, ...how) => canvas.clipPath(path(HEART), ...how),
  InversePath: (canvas, ...how) => canvas.clipPath(path(STAR, "InverseEvenOdd"), ...how),
  RotatedRect: (canvas, ...how) => {
    canvas.rotate(25, 128, 128);
    canvas.clipRect([60, 70, 196, 186], ...how);
  },
};

function clips(prefix, operation, antialias) {
  return each(prefix, Object.keys(CLIP_SHAPES), (canvas, shape) => {
    CLIP_SHAPES[shape](canvas, kit.ClipOp[operation], antialias);
    canvas.drawPaint(fill());
  });
}

export const clip = {
  ...clips("intersect", "Intersect", true),
  ...clips("difference", "Difference", true),
  ...clips("aliased-intersect", "Intersect", false),
  ...clips("aliased-difference", "Difference", false),
  deep: (canvas) => {
    canvas.clipRRect(rounded([20, 20, 236, 236], 40), kit.ClipOp.Intersect, true);
    for (let depth = 0; depth < 25; depth++) {
      const [x, y] = [42 + 38 * (depth % 5), 42 + 38 * Math.floor(depth / 5)];
      canvas.save();
      canvas.clipRect([x, y, x + 20.5, y + 20.5], kit.ClipOp.Difference, true);
    }
    canvas.drawPaint(fill());
  },
  layer: (canvas) => {
    canvas.clipPath(path(HEART), kit.ClipOp.Intersect, true);
    canvas.saveLayer(fill(withAlpha(BLUE, 0.7)));
    stripes(canvas);
  },
  "source-mode": (canvas) => {
    stripes(canvas);
    canvas.clipPath(path(HEART), kit.ClipOp.Intersect, true);
    canvas.drawColor(withAlpha(YELLOW, 0.5), kit.BlendMode.Src);
  },
};
