// Ten million points of a Clifford attractor, as a density with axes and a legend.
const COUNT = 10_000_000;
const [WIDTH, HEIGHT] = [1200, 800];
const [X, Y] = [2.1, 1.7]; // The axes reach this far to each side of zero.

function traceAttractor() {
  const positions = new Float32Array(2 * COUNT);
  for (let point = 0, x = 0.1, y = 0.1; point < COUNT; point++) {
    const nextX = Math.sin(-1.4 * y) + Math.cos(-1.4 * x);
    y = Math.sin(1.6 * x) + 0.7 * Math.cos(1.6 * y);
    x = nextX;
    positions[2 * point] = x;
    positions[2 * point + 1] = y;
  }
  return positions;
}

function drawLegend(session, scale) {
  const canvas = session.createCanvas(150, 76);
  Object.assign(canvas.layer, { anchor: "top-right", x: 12, y: 12 });
  const ctx = canvas.getContext("2d");
  ctx.roundRect(0, 0, canvas.width, canvas.height, 8);
  Object.assign(ctx, { fillStyle: "#1e293bdd" }).fill();
  Object.assign(ctx, { fillStyle: "#f1f5f9", font: "13px sans-serif" });
  scale.drawLegend(ctx, 12, 10, 126, { title: "Points per pixel" });
}

export function drawCloud(session) {
  session.background = "#0b1120";
  session.axes = { x: { domain: [-X, X], label: "x" }, y: { domain: [-Y, Y], label: "y" } };
  const ctx = session.createCanvas(WIDTH, HEIGHT).getContext("2d");
  ctx.setTransform(WIDTH / (2 * X), 0, 0, -HEIGHT / (2 * Y), WIDTH / 2, HEIGHT / 2);
  drawLegend(session, ctx.fillDensity({ positions: traceAttractor(), colors: "plasma" }));
}
