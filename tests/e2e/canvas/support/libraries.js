// A realistic scene for each library, written against any canvas: tests and benchmarks run it on
// ours and on @napi-rs/canvas. A scene resolves to its canvas, once all of its calls are made.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import * as napi from "@napi-rs/canvas";
import { DOMParser } from "@xmldom/xmldom";
import * as paintwire from "paintwire";
import { loadLottie, pdfOptions } from "paintwire/documents";
import { seededRandom } from "../../support/random.js";

const require = createRequire(import.meta.url);
const FONT = "Liberation Sans";
const PALETTE = ["#2563eb", "#dc2626", "#16a34a", "#d97706", "#7c3aed", "#0891b2"];

export function paintwireKit(session) {
  return {
    createCanvas: (width, height) => session.createOffscreenCanvas(width, height),
    Image: paintwire.Image,
    loadImage: paintwire.loadImage,
    activate: () => paintwire.installGlobals(session),
  };
}

export const referenceKit = {
  createCanvas: (width = 300, height = 150) => napi.createCanvas(width, height),
  Image: napi.Image,
  loadImage: napi.loadImage,
  activate() {
    const { Path2D, DOMMatrix, ImageData } = napi;
    Object.assign(globalThis, { Path2D, DOMMatrix, ImageData, OffscreenCanvas: undefined });
  },
};

function walk(seed, count) {
  const random = seededRandom(seed);
  let value = 50;
  return Array.from({ length: count }, () => {
    value += random(6) - 3;
    return value;
  });
}

async function chartJs(kit) {
  const { Chart } = await import("chart.js/auto");
  Chart.defaults.font.family = FONT;
  const canvas = kit.createCanvas(1000, 600);
  const line = (at) => ({
    type: "line",
    label: `Region ${at}`,
    data: walk(at, 120),
    borderColor: PALETTE[at],
    backgroundColor: `${PALETTE[at]}30`,
    fill: at === 0,
    tension: 0.3,
    borderDash: at === 2 ? [6, 4] : [],
  });
  const bars = {
    type: "bar",
    label: "Orders",
    data: walk(9, 120).map((value) => value / 3),
    backgroundColor: "#94a3b8",
    borderRadius: 3,
  };
  const chart = new Chart(canvas, {
    data: {
      labels: Array.from({ length: 120 }, (_, day) => `Day ${day + 1}`),
      datasets: [line(0), line(1), line(2), bars],
    },
    options: {
      animation: false,
      responsive: false,
      plugins: { title: { display: true, text: "Sales by region" } },
    },
  });
  // Destroying it would clear the canvas.
  delete Chart.instances[chart.id];
  return canvas;
}

async function eCharts(kit) {
  const echarts = await import("echarts");
  // Unless its clock stands still, it paints for 15 ms and leaves the rest for later.
  echarts.setPlatformAPI({ createCanvas: () => kit.createCanvas(32, 32), getTime: () => 0 });
  const canvas = kit.createCanvas(1000, 600);
  const random = seededRandom(4);
  const cells = Array.from({ length: 24 * 7 }, (_, at) => [
    at % 24,
    Math.floor(at / 24),
    Math.round(random(10)),
  ]);
  const fade = new echarts.graphic.LinearGradient(0, 0, 0, 1, [
    { offset: 0, color: "#2563eb" },
    { offset: 1, color: "#2563eb00" },
  ]);
  const chart = echarts.init(canvas);
  chart.setOption({
    animation: false,
    textStyle: { fontFamily: FONT },
    title: { text: "Service load", top: 4 },
    grid: [
      { top: 50, height: 230, right: 340, left: 50 },
      { top: 330, height: 190, left: 50, right: 30 },
    ],
    xAxis: [{ type: "value" }, { type: "category", gridIndex: 1 }],
    yAxis: [
      { type: "value", scale: true },
      { type: "category", gridIndex: 1 },
    ],
    visualMap: {
      seriesIndex: 3,
      min: 0,
      max: 10,
      calculable: true,
      orient: "horizontal",
      left: "center",
      bottom: 0,
    },
    series: [
      {
        type: "line",
        smooth: true,
        showSymbol: false,
        areaStyle: { color: fade },
        data: walk(1, 300).map((y, x) => [x, y]),
      },
      { type: "scatter", symbolSize: 6, data: walk(2, 300).map((y, x) => [x, y]) },
      {
        type: "pie",
        center: [840, 165],
        radius: [45, 85],
        itemStyle: { borderRadius: 6, shadowBlur: 8, shadowColor: "#0005" },
        data: ["Web", "API", "Batch", "Mail"].map((name, at) => ({ name, value: at + 2 })),
      },
      { type: "heatmap", xAxisIndex: 1, yAxisIndex: 1, label: { show: true }, data: cells },
    ],
  });
  return canvas;
}

/** Also gives `hits`: the name of the shape at each point of a grid. */
async function konva(kit, { hitTests = false } = {}) {
  const { default: Konva } = await import("konva");
  Konva.setCanvasBackend({
    name: "kit",
    createCanvas: () => Object.assign(kit.createCanvas(300, 150), { style: {} }),
    createImage: () => new kit.Image(),
  });
  Konva.autoDrawEnabled = false;
  const stage = new Konva.Stage({ width: 1000, height: 600 });
  const layer = new Konva.Layer();
  const random = seededRandom(7);
  for (let at = 0; at < 240; at++) {
    const common = {
      name: `shape${at}`,
      x: 30 + random(940),
      y: 30 + random(540),
      rotation: random(90),
      fill: PALETTE[at % 6],
      stroke: "#111",
      strokeWidth: 2,
    };
    const makers = [
      () =>
        new Konva.Rect({
          ...common,
          width: 60,
          height: 36,
          cornerRadius: 8,
          shadowColor: "black",
          shadowBlur: 6,
          shadowOffsetY: 3,
          shadowOpacity: 0.4,
          stroke: undefined,
        }),
      () => new Konva.Star({ ...common, numPoints: 5, innerRadius: 12, outerRadius: 28 }),
      () =>
        new Konva.Circle({
          ...common,
          radius: 22,
          fill: undefined,
          fillRadialGradientEndRadius: 22,
          fillRadialGradientColorStops: [0, "white", 1, common.fill],
        }),
      () =>
        new Konva.Text({
          ...common,
          text: `Node ${at}`,
          fontSize: 18,
          fontFamily: FONT,
          stroke: undefined,
        }),
      () =>
        new Konva.Arrow({ ...common, points: [0, 0, 30, 20, 70, 0], tension: 0.5, dash: [8, 4] }),
    ];
    layer.add(makers[at % makers.length]());
  }
  // Translucent, filled and stroked: Konva draws that through a scratch canvas.
  layer.add(
    new Konva.Ring({
      name: "ring",
      x: 500,
      y: 300,
      innerRadius: 90,
      outerRadius: 140,
      fill: "gold",
      stroke: "black",
      strokeWidth: 12,
      opacity: 0.6,
    }),
  );
  stage.add(layer);
  const canvas = layer.getNativeCanvasElement();
  Konva.stages.length = 0;
  if (!hitTests) return canvas;
  const points = Array.from({ length: 200 }, (_, at) => ({
    x: 25 + 50 * (at % 20),
    y: 30 + 60 * Math.floor(at / 20),
  }));
  return Object.assign(canvas, {
    hits: points.map((point) => stage.getIntersection(point)?.name()),
  });
}

let countries;

async function d3Geo(kit) {
  const { geoGraticule10, geoNaturalEarth1, geoPath } = await import("d3-geo");
  const { feature } = await import("topojson-client");
  const world = require("world-atlas/countries-50m.json");
  countries ??= feature(world, world.objects.countries).features;
  const canvas = kit.createCanvas(1400, 720);
  const context = canvas.getContext("2d");
  const path = geoPath(geoNaturalEarth1().fitSize([1400, 720], { type: "Sphere" }), context);
  const draw = (shape, fill, stroke) => {
    context.beginPath();
    path(shape);
    Object.assign(context, { fillStyle: fill, strokeStyle: stroke, lineWidth: 0.6 });
    if (fill) context.fill();
    context.stroke();
  };
  draw({ type: "Sphere" }, "#dbeafe", "#333");
  draw(geoGraticule10(), undefined, "#93c5fd");
  for (const [at, country] of countries.entries())
    draw(country, `hsl(${(at * 47) % 360}, 45%, 70%)`, "#fff");
  return canvas;
}

export const charts = { "Chart.js": chartJs, ECharts: eCharts, Konva: konva, "d3-geo": d3Geo };

/** The first page. Neither canvas gets SVG filters here, as the reference has none. */
export async function pdfScene(kit, file, session) {
  const { FilterFactory: _, ...options } = pdfOptions(session);
  kit.activate();
  const pdfjs = await import("pdfjs-dist/legacy/build/pdf.mjs");
  class CanvasFactory {
    create(width, height) {
      const canvas = kit.createCanvas(width, height);
      return { canvas, context: canvas.getContext("2d") };
    }
    reset({ canvas }, width, height) {
      Object.assign(canvas, { width, height });
    }
    destroy() {}
  }
  const data = new Uint8Array(readFileSync(file));
  // Another library's canvas cannot see the fonts that pdf.js would load, so both get outlines.
  const fonts = { disableFontFace: true };
  const task = pdfjs.getDocument({ ...options, ...fonts, CanvasFactory, data, verbosity: 0 });
  const document = await task.promise;
  const page = await document.getPage(1);
  const viewport = page.getViewport({ scale: Math.min(2, 1200 / Math.max(...page.view)) });
  const canvas = kit.createCanvas(Math.ceil(viewport.width), Math.ceil(viewport.height));
  await page.render({ canvas: null, canvasContext: canvas.getContext("2d"), viewport }).promise;
  await task.destroy();
  return canvas;
}

export async function svgScene(kit, file) {
  const { Canvg } = await import("canvg");
  const canvas = kit.createCanvas(1000, 1000);
  const options = {
    DOMParser,
    window: null,
    createCanvas: kit.createCanvas,
    createImage: kit.loadImage,
  };
  const drawing = Canvg.fromString(canvas.getContext("2d"), readFileSync(file, "utf8"), options);
  drawing.resize(1000, 1000, "xMidYMid meet");
  await drawing.render();
  return canvas;
}

/** Gives a function that draws the frame at a share of the animation's length. */
export function lottiePlayer(kit, file) {
  const animationData = JSON.parse(readFileSync(file, "utf8"));
  const scale = 800 / Math.max(animationData.w, animationData.h);
  const canvas = kit.createCanvas(
    Math.round(animationData.w * scale),
    Math.round(animationData.h * scale),
  );
  const rendererSettings = {
    context: canvas.getContext("2d"),
    clearCanvas: true,
  };
  const player = loadLottie(kit.createCanvas, () => new kit.Image());
  const item = player.loadAnimation({
    renderer: "canvas",
    autoplay: false,
    animationData,
    rendererSettings,
  });
  return (share) => {
    item.goToAndStop(Math.floor(share * item.totalFrames), true);
    return canvas;
  };
}

export function pixelsOf(canvas) {
  const { width, height, data } = canvas
    .getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height);
  return { width, height, data };
}
