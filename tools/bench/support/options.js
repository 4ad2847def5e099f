// The command line of `./dev bench`.
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string" }, keep: { type: "string" }, update: { type: "boolean" } },
});

export const filter = new RegExp(positionals[0] ?? "");
export const seed = Number(values.seed ?? randomInt(1_000_000));
if (!Number.isInteger(seed)) throw new Error(`--seed takes a whole number, not "${values.seed}"`);

export const { keep, update } = values;
