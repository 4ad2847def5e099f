// Chromium edits and moves the focus by Windows's key codes, which the DOM's names no longer give.

const CODES: Record<string, number | undefined> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  " ": 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
};

/** 0 for a key that means only its text. */
export function keyCodeOf(key: string): number {
  return /^[a-z\d]$/i.test(key) ? key.toUpperCase().charCodeAt(0) : (CODES[key] ?? 0);
}

/** What pressing the key types, if anything. */
export function textOf(key: string): string | undefined {
  if (key === "Enter") return "\r";
  return [...key].length === 1 ? key : undefined;
}
