// Fonts on disk: the bundled ones, from their packages, and the system's, from fontconfig.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { bundledSources, type FontSource } from "../platform/font-sources.js";

/** fontconfig's weights for CSS's 100 to 900. */
const WEIGHT_STEPS = [0, 40, 50, 80, 100, 180, 200, 205, 210];
const FIELDS = "file index family weight slant width color fontformat charset".split(" ");
/** Higher indices are the named instances of a variable font, which is listed whole as well. */
const FACES_PER_FILE = 2 ** 16;

export function bundledFonts(): FontSource[] {
  const { resolve } = createRequire(import.meta.url);
  return bundledSources((family, weight, italic) => {
    const style = `${weight}${weight === 700 ? "Bold" : "Regular"}${italic ? "_Italic" : ""}`;
    return readFileSync(
      resolve(`@expo-google-fonts/${family.toLowerCase()}/${style}/${family}_${style}.ttf`),
    );
  });
}

function cssWeight(weight: number): number {
  return 100 * (1 + WEIGHT_STEPS.findLastIndex((step) => step <= weight));
}

/** `charset` is ranges of hexadecimal code points. */
function coverage(charset: string): (codePoint: number) => boolean {
  let ranges: number[][] | undefined;
  return (codePoint) => {
    ranges ??= charset
      .split(" ")
      .map((range) => range.split("-").map((digits) => Number.parseInt(digits, 16)));
    return ranges.some(([first, last = first]) => codePoint >= first && codePoint <= last);
  };
}

/** Lists the system's fonts, or none if fontconfig is not installed. */
export function systemFonts(): FontSource[] {
  const format = `${FIELDS.map((field) => `%{${field}}`).join("\t")}\n`;
  const { stdout } = spawnSync("fc-list", ["--format", format], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const sources = (stdout ?? "")
    .split("\n")
    .sort()
    .flatMap((line): FontSource[] => {
      const [file, index, families, weight, slant, width, color, kind, charset] = line.split("\t");
      const isSfnt = ["TrueType", "CFF"].includes(kind) && !/\.woff2?$/i.test(file);
      if (!isSfnt || Number(index) >= FACES_PER_FILE) return [];
      const [lightest = 400, heaviest = lightest] = (weight.match(/[\d.]+/g) ?? [])
        .map(Number)
        .map(cssWeight);
      return [
        {
          families: families.toLowerCase().split(","),
          weights: [lightest, heaviest],
          italic: Number(slant) > 0,
          stretch: Number(width) || 100,
          color: color === "True",
          covers: coverage(charset),
          index: Number(index),
          read: () => readFileSync(file),
        },
      ];
    });
  // For characters that a font lacks, plain sans-serif faces are the best stand-ins.
  const rank = ({ families: [name] }: FontSource) =>
    Number(!name.includes("sans")) + Number(name.includes("mono"));
  return sources.sort((p, q) => rank(p) - rank(q));
}

export function substituteFamily(families: string[]): string | undefined {
  const pattern = families.map((name) => name.replace(/[-\\:,]/g, "\\$&").replaceAll("\0", ""));
  const values = ["--format", "%{family[0]}", "--", pattern.join(",")];
  return spawnSync("fc-match", values, { encoding: "utf8" }).stdout ?? undefined;
}
