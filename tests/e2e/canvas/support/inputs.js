// Small documents whose right picture is plain from their source.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const page = (contents, resources = "") =>
  `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 75 75] /Contents ${contents} 0 R /Resources << ${resources} >> >>`;
export const stream = (text, entries = "") =>
  `<< ${entries} /Length ${text.length} >>\nstream\n${text}\nendstream`;

/** Two pages of 100 pixels: red on the left; then blue, through a mask that is white only on the left. */
function pdf() {
  return pdfFile([
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R 4 0 R] /Count 2 >>",
    page(5),
    page(6, "/ExtGState << /M << /SMask << /S /Luminosity /G 7 0 R >> >> >>"),
    stream("1 0 0 rg 0 0 30 75 re f"),
    stream("/M gs 0 0 1 rg 0 0 75 75 re f"),
    stream(
      "0 g 0 0 75 75 re f 1 g 0 0 30 75 re f",
      "/Subtype /Form /BBox [0 0 75 75] /Group << /S /Transparency /CS /DeviceGray >>",
    ),
  ]);
}

/** The first of `objects` is the catalogue. */
export function pdfFile(objects) {
  let text = "%PDF-1.4\n";
  const entries = objects.map((object, at) => {
    const entry = `${`${text.length}`.padStart(10, "0")} 00000 n \n`;
    text += `${at + 1} 0 obj\n${object}\nendobj\n`;
    return entry;
  });
  const size = objects.length + 1;
  const table = `xref\n0 ${size}\n0000000000 65535 f \n${entries.join("")}`;
  return `${text}${table}trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${text.length}\n%%EOF\n`;
}

const SVG = `\ufeff<?xml version="1.0"?>\r\n<svg xmlns="http://www.w3.org/2000/svg" width="100" viewBox="0 0 10 5"><rect width="4" height="5" fill="red"/></svg>`;

/**
 * A red square of 20 that moves right by 20 in each of its 5 frames, unless an `expression` places it.
 * With `image`, it is that file.
 */
export function lottie({ expression, image } = {}) {
  const still = (k) => ({ a: 0, k });
  const ease = { i: { x: 1, y: 1 }, o: { x: 0, y: 0 } };
  const position = {
    a: 1,
    k: [
      { t: 0, s: [0, 0, 0], ...ease },
      { t: 4, s: [80, 0, 0] },
    ],
  };
  const ks = {
    o: still(100),
    r: still(0),
    p: { ...position, x: expression },
    a: still([0, 0, 0]),
    s: still([100, 100, 100]),
  };
  const layer = { ty: 1, sc: "#ff0000", sw: 20, sh: 20, ip: 0, op: 5, st: 0, sr: 1, ks };
  const assets = image ? [{ id: "picture", w: 20, h: 20, u: "", p: image }] : [];
  if (image) Object.assign(layer, { ty: 2, refId: "picture" });
  return JSON.stringify({
    v: "5.7.0",
    w: 100,
    h: 20,
    fr: 50,
    ip: 0,
    op: 5,
    assets,
    layers: [layer],
  });
}

/** Writes input.pdf, input.svg and input.json. */
export function writeInputs(folder) {
  for (const [kind, text] of Object.entries({ pdf: pdf(), svg: SVG, json: lottie() })) {
    writeFileSync(join(folder, `input.${kind}`), text);
  }
  return folder;
}
