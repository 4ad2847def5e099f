// Web IDL's conversions of arguments, and the errors that Canvas throws.
import { finite } from "../base/math.js";

/** A missing argument converts to NaN, so callers need to check only when one is not finite. */
export function requireArguments(given: number, needed: number): void {
  if (given < needed) throw new TypeError(`${needed} arguments are required, but got ${given}`);
}

export function requireFinite(...values: number[]): number[] {
  for (let at = 0; at < values.length; at++) {
    values[at] = +values[at];
    if (!finite(values[at])) throw new TypeError("a number is missing or not finite");
  }
  return values;
}

/** Converts the values as Web IDL's `[EnforceRange] long` does. */
export function requireIntegers(...values: number[]): number[] {
  const integers = requireFinite(...values).map(Math.trunc);
  if (integers.some((value) => value !== (value | 0))) {
    throw new TypeError("a number is outside the range of a 32-bit integer");
  }
  return integers;
}

export function indexSizeError(message: string): DOMException {
  return new DOMException(message, "IndexSizeError");
}

export function invalidStateError(message: string): DOMException {
  return new DOMException(message, "InvalidStateError");
}

/** An attribute of an enumerated type ignores values that are not among its `choices`. */
export function enumValue<Choice extends string>(
  choices: readonly Choice[],
  value: unknown,
  otherwise: Choice,
): Choice {
  const text = `${value}` as Choice;
  return choices.includes(text) ? text : otherwise;
}
