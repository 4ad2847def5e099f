// The command line of `./dev bench`.
import { randomInt } from "node:crypto";
import { arch } from "node:os";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string" },
    keep: { type: "string" },
    update: { type: "boolean" },
    "instruction-set": { type: "string" },
  },
});

export const filter = new RegExp(positionals[0] ?? "");
export const seed = Number(values.seed ?? randomInt(1_000_000));
if (!Number.isInteger(seed)) throw new Error(`--seed takes a whole number, not "${values.seed}"`);

/** For the suites that time the raster alone. Every server has AVX2, and only some have more. */
export const instructionSet = values["instruction-set"] ?? (arch() === "x64" ? "avx2" : "baseline");

export const { keep, update } = values;
