// A live chart. The pointer's crosshair is a layer of its own, so moving it redraws no curve.
import { setTimeout as sleep } from "node:timers/promises";

const [WIDTH, HEIGHT] = [1200, 640];
const PLOT = { left: 70, top: 100, right: 1160, bottom: 590 };
const POINTS = 240;
const HIGHEST = 200;
const TICK_MS = 100;
/** All visitors share the chart, so a pause ends by itself. */
const PAUSE_MS = 8000;
const SERIES = [
  { name: "p99", color: "#f472b6", level: 135, swing: 30 },
  { name: "p90", color: "#38bdf8", level: 80, swing: 18 },
  { name: "median", color: "#4ade80", level: 35, swing: 9 },
];

const xOf = (index) => PLOT.left + (index * (PLOT.right - PLOT.left)) / (POINTS - 1);
const yOf = (value) => PLOT.bottom - (value * (PLOT.bottom - PLOT.top)) / HIGHEST;

function latencyOf({ level, swing }, tick) {
  const wave = (period) => Math.sin(tick / period + level);
  return level + swing * (wave(31) + wave(9.7) / 2 + wave(2.3) / 5);
}

function drawAxes(ctx) {
  Object.assign(ctx, { fillStyle: "#f1f5f9", font: "bold 26px sans-serif" });
  ctx.fillText("Simulated latency", PLOT.left, 48);
  Object.assign(ctx, { fillStyle: "#94a3b8", font: "15px sans-serif" });
  ctx.fillText(
    "Point at the chart to read it. A click or a tap pauses it for everybody.",
    PLOT.left,
    74,
  );
  Object.assign(ctx, { textAlign: "right", textBaseline: "middle", font: "13px sans-serif" });
  for (let value = 0; value <= HIGHEST; value += 50) {
    ctx.fillStyle = "#94a3b8";
    ctx.fillText(`${value} ms`, PLOT.left - 10, yOf(value));
    ctx.fillStyle = "#1e293b";
    ctx.fillRect(PLOT.left, Math.round(yOf(value)), PLOT.right - PLOT.left, 1);
  }
}

function drawCurves(ctx, tick) {
  ctx.reset();
  for (const series of SERIES) {
    ctx.beginPath();
    for (let index = 0; index < POINTS; index++)
      ctx.lineTo(xOf(index), yOf(latencyOf(series, tick + index)));
    Object.assign(ctx, { strokeStyle: series.color, lineWidth: 2, lineJoin: "round" }).stroke();
  }
}

function drawPause(ctx, seconds) {
  ctx.beginPath();
  ctx.roundRect(PLOT.right - 330, 24, 330, 44, 22);
  Object.assign(ctx, { fillStyle: "#fbbf24" }).fill();
  Object.assign(ctx, { fillStyle: "#0b1120", font: "bold 20px sans-serif", textAlign: "center" });
  ctx.fillText(`Paused by a visitor for ${seconds} s`, PLOT.right - 165, 53);
}

function drawCrosshair(ctx, tick, pointerX) {
  if (!(pointerX >= PLOT.left && pointerX <= PLOT.right)) return;
  const index = Math.round(((pointerX - PLOT.left) * (POINTS - 1)) / (PLOT.right - PLOT.left));
  const x = xOf(index);
  const card = x > WIDTH / 2 ? x - 170 : x + 16;
  ctx.fillStyle = "#64748b";
  ctx.fillRect(x - 0.5, PLOT.top, 1, PLOT.bottom - PLOT.top);
  ctx.fillStyle = "#1e293bee";
  ctx.roundRect(card, PLOT.top, 154, 92, 8);
  ctx.fill();
  ctx.font = "15px sans-serif";
  for (const [row, series] of SERIES.entries()) {
    const value = latencyOf(series, tick + index);
    ctx.fillStyle = series.color;
    ctx.beginPath();
    ctx.arc(x, yOf(value), 5, 0, 2 * Math.PI);
    ctx.fill();
    ctx.fillText(`${series.name}: ${value.toFixed(1)} ms`, card + 14, PLOT.top + 28 + 24 * row);
  }
}

/** Runs until the session fails. */
export async function runChart(session) {
  const [axes, curves, overlay] = [0, 1, 2].map(() =>
    session.createCanvas(WIDTH, HEIGHT).getContext("2d"),
  );
  let tick = 0;
  let pausedUntil = 0;
  let pointer;
  const drawOverlay = () => {
    overlay.reset();
    drawCrosshair(overlay, tick, pointer?.x);
    const secondsLeft = Math.ceil((pausedUntil - Date.now()) / 1000);
    if (secondsLeft > 0) drawPause(overlay, secondsLeft);
  };
  const point = (event) => {
    pointer = event;
    drawOverlay();
    // The loop below reports a failure.
    session.commit().catch(() => {});
  };
  session.addEventListener("pointermove", point);
  session.addEventListener("pointerleave", ({ viewerId }) => {
    if (viewerId === pointer?.viewerId) point(undefined);
  });
  // A finger makes no moves, and leaves before its click.
  session.addEventListener("click", (event) => {
    pausedUntil = Date.now() + PAUSE_MS;
    point(event);
  });
  session.background = "#0b1120";
  drawAxes(axes);
  for (;;) {
    if (Date.now() >= pausedUntil) drawCurves(curves, ++tick);
    drawOverlay();
    await Promise.all([session.commit(), sleep(TICK_MS)]);
  }
}
