// A world map whose detail follows the zoom. The countries are Natural Earth's, through world-atlas,
// and the states and counties the US Census Bureau's, through us-atlas. Both are public domain.
import { createRequire } from "node:module";
import { geoArea, geoEqualEarth, geoGraticule10, geoPath } from "d3-geo";
import { Path2D } from "paintwire";
import { feature, mesh, neighbors } from "topojson-client";

const [WIDTH, HEIGHT, MARGIN] = [2400, 1240, 40];
const LAND = ["#e9d8a6", "#b7d3a8", "#f2c0a2", "#cdb9dd", "#f3e9c6", "#a9cfc4", "#e6b8c2"];
const SPHERE = { type: "Sphere" };
/** The zooms from which each kind of detail shows. */
const FROM = { fineCoasts: 3, states: 1.5, counties: 10 };

const load = createRequire(import.meta.url);
export const projection = geoEqualEarth().fitExtent(
  [
    [MARGIN, MARGIN],
    [WIDTH - MARGIN, HEIGHT - MARGIN],
  ],
  SPHERE,
);
const measure = geoPath(projection);

function pathOf(shape) {
  const path = new Path2D();
  geoPath(projection, path)(shape);
  return path;
}

/** Largest first. d3 takes a ring that is wound the wrong way for all of the globe but itself. */
function polygonsOf({ geometry }) {
  const all = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
  return all
    .map((coordinates) => ({ type: "Polygon", coordinates }))
    .filter((polygon) => geoArea(polygon) < Math.PI)
    .sort((a, b) => geoArea(b) - geoArea(a));
}

function regionsOf(atlas, kind) {
  return feature(atlas, atlas.objects[kind])
    .features.map((each) => ({ ...each.properties, id: each.id, polygons: polygonsOf(each) }))
    .filter(({ polygons }) => polygons.length > 0);
}

/** Gives each country the first colour that no neighbour has. */
function colorsByName({ geometries }) {
  const colors = [];
  for (const around of neighbors(geometries)) {
    const choices = [...LAND.slice(colors.length % LAND.length), ...LAND];
    const isFree = (color) => around.every((other) => colors[other] !== color);
    colors.push(choices.find(isFree) ?? LAND[0]);
  }
  return new Map(geometries.map(({ properties }, at) => [properties.name, colors[at]]));
}

/** Runs `draw` with these attributes of the context, such as a range of zooms. */
function styled(ctx, attributes, draw) {
  ctx.save();
  Object.assign(ctx, attributes);
  draw();
  ctx.restore();
}

function drawBorders(ctx, atlas, kind, attributes) {
  const inner = mesh(atlas, atlas.objects[kind], (a, b) => a !== b);
  styled(ctx, attributes, () => ctx.stroke(pathOf(inner)));
}

function drawCountries(ctx, atlas, colors) {
  for (const { name, polygons } of regionsOf(atlas, "countries")) {
    ctx.fillStyle = colors.get(name) ?? LAND[0];
    for (const path of polygons.map(pathOf)) {
      ctx.fill(path);
      ctx.annotatePath(path, { tooltip: name });
    }
  }
  drawBorders(ctx, atlas, "countries", { strokeStyle: "#4a4036", lineWidth: 1 });
}

function annotate(ctx, regions, describe) {
  for (const region of regions)
    for (const polygon of region.polygons)
      ctx.annotatePath(pathOf(polygon), { tooltip: describe(region) });
}

/** A label waits until its region is some 12 pixels across, and gives way to larger regions' labels. */
function drawLabels(ctx, regions) {
  const from = ctx.minZoom;
  for (const { name, polygons } of regions) {
    const area = measure.area(polygons[0]);
    const draw = () => {
      ctx.strokeText(name, 0, 0);
      ctx.fillText(name, 0, 0);
    };
    ctx.minZoom = Math.max(from, Math.min(12 / Math.sqrt(area), 40));
    ctx.pinned(...measure.centroid(polygons[0]), draw, { priority: area });
  }
}

function drawUnitedStates(ctx, atlas, states, counties) {
  const stateNames = new Map(states.map(({ id, name }) => [id, name]));
  styled(ctx, { minZoom: FROM.states }, () => annotate(ctx, states, ({ name }) => name));
  styled(ctx, { minZoom: FROM.counties }, () => {
    drawBorders(ctx, atlas, "counties", { strokeStyle: "#4a403655", lineWidth: 0.75 });
    annotate(ctx, counties, ({ id, name }) => `${name}, ${stateNames.get(id.slice(0, 2))}`);
  });
  styled(ctx, { minZoom: FROM.states }, () => {
    ctx.setLineDash([5, 3]);
    drawBorders(ctx, atlas, "states", { strokeStyle: "#4a4036c0", lineWidth: 1 });
  });
}

export function drawWorld(session) {
  const [coarse, fine] = ["50m", "10m"].map((scale) => load(`world-atlas/countries-${scale}.json`));
  const us = load("us-atlas/counties-10m.json");
  const [states, counties] = [regionsOf(us, "states"), regionsOf(us, "counties")];
  const ctx = session.createCanvas(WIDTH, HEIGHT).getContext("2d");
  session.background = "#0f1b2d";
  Object.assign(ctx, { lineUnits: "screen", lineJoin: "round" });
  styled(ctx, { fillStyle: "#27557f" }, () => ctx.fill(pathOf(SPHERE)));
  styled(ctx, { strokeStyle: "#ffffff28" }, () => ctx.stroke(pathOf(geoGraticule10())));

  const colors = colorsByName(fine.objects.countries);
  styled(ctx, { maxZoom: FROM.fineCoasts }, () => drawCountries(ctx, coarse, colors));
  styled(ctx, { minZoom: FROM.fineCoasts }, () => drawCountries(ctx, fine, colors));
  drawUnitedStates(ctx, us, states, counties);

  Object.assign(ctx, { fillStyle: "#2b2620", strokeStyle: "#ffffffb0", lineWidth: 3 });
  Object.assign(ctx, { textAlign: "center", textBaseline: "middle" });
  for (const [regions, attributes] of [
    [regionsOf(fine, "countries"), { font: "bold 13px sans-serif" }],
    [states, { font: "13px sans-serif", minZoom: FROM.states }],
    [counties, { font: "italic 11px sans-serif", minZoom: 2 * FROM.counties }],
  ])
    styled(ctx, attributes, () => drawLabels(ctx, regions));
}
