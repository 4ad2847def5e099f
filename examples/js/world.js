// A world map from Natural Earth's 1:10m countries (public domain, through world-atlas).
import { createRequire } from "node:module";
import { geoArea, geoEqualEarth, geoGraticule10, geoPath } from "d3-geo";
import { feature, mesh, neighbors } from "topojson-client";

const [WIDTH, HEIGHT, MARGIN] = [2400, 1240, 40];
const LAND = ["#e9d8a6", "#b7d3a8", "#f2c0a2", "#cdb9dd", "#f3e9c6", "#a9cfc4", "#e6b8c2"];

/** d3 takes a ring that is wound the wrong way for all of the globe but itself. */
function polygonsOf({ geometry }) {
  const all = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
  return all
    .map((coordinates) => ({ type: "Polygon", coordinates }))
    .filter((polygon) => geoArea(polygon) < Math.PI);
}

/** Gives each country the first colour that no neighbour has. */
function colorsOf(geometries) {
  const colors = [];
  for (const around of neighbors(geometries)) {
    const start = colors.length % LAND.length;
    const choices = [...LAND.slice(start), ...LAND];
    colors.push(
      choices.find((color) => around.every((other) => colors[other] !== color)) ?? LAND[0],
    );
  }
  return colors;
}

export function drawWorld(session) {
  const atlas = createRequire(import.meta.url)("world-atlas/countries-10m.json");
  const { countries } = atlas.objects;
  const ctx = session.createCanvas(WIDTH, HEIGHT).getContext("2d");
  const sphere = { type: "Sphere" };
  const path = geoPath(
    geoEqualEarth().fitExtent(
      [
        [MARGIN, MARGIN],
        [WIDTH - MARGIN, HEIGHT - MARGIN],
      ],
      sphere,
    ),
    ctx,
  );
  const draw = (shape, style) => {
    Object.assign(ctx, style).beginPath();
    path(shape);
    if (style.fillStyle) ctx.fill();
    else ctx.stroke();
  };
  session.background = "#0f1b2d";
  ctx.lineJoin = "round";
  draw(sphere, { fillStyle: "#27557f" });
  draw(geoGraticule10(), { strokeStyle: "#ffffff30", lineWidth: 0.4 });

  const colors = colorsOf(countries.geometries);
  const mainlands = feature(atlas, countries).features.flatMap((country, at) => {
    const polygons = polygonsOf(country).sort((p, q) => geoArea(q) - geoArea(p));
    for (const polygon of polygons) draw(polygon, { fillStyle: colors[at] });
    return polygons.slice(0, 1).map((polygon) => ({ polygon, name: country.properties.name }));
  });
  draw(
    mesh(atlas, countries, (p, q) => p !== q),
    { strokeStyle: "#4a4036", lineWidth: 0.15 },
  );

  // Each name fits its country, so the small ones appear as the viewer zooms in.
  Object.assign(ctx, { fillStyle: "#2b2620", textAlign: "center", textBaseline: "middle" });
  for (const { polygon, name } of mainlands) {
    const size = Math.min(Math.max((1.1 * Math.sqrt(path.area(polygon))) / name.length, 0.4), 26);
    const [x, y] = path.centroid(polygon);
    ctx.font = `${size.toFixed(2)}px sans-serif`;
    ctx.fillText(name, x, y);
  }
}
