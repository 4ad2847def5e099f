// Tells the user which fonts to install, when a PDF needs characters that no font here has.

const MAX_LISTED = 6;
/** The first that matches a character has it. Each is a family, and its package in Debian. */
const SUGGESTIONS: [RegExp, string][] = [
  [
    /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\p{scx=Bopo}]/u,
    "Noto Sans CJK (fonts-noto-cjk)",
  ],
  [/\p{Emoji_Presentation}/u, "Noto Color Emoji (fonts-noto-color-emoji)"],
  [/\P{Private_Use}/u, "Noto Sans (fonts-noto-core)"],
];

function listSome(items: Set<string>, separator: string): string {
  const shown = [...items].slice(0, MAX_LISTED).join(separator);
  return items.size > MAX_LISTED ? `${shown} and ${items.size - MAX_LISTED} more` : shown;
}

export class MissingText {
  readonly #characters = new Set<string>();
  readonly #families = new Set<string>();

  readonly add = (characters: string, family: string): void => {
    for (const character of characters) this.#characters.add(character);
    this.#families.add(JSON.stringify(family));
  };

  /** One line, or undefined if nothing is missing. */
  get message(): string | undefined {
    if (this.#characters.size === 0) return undefined;
    const suggested = [...this.#characters].flatMap(
      (character) => SUGGESTIONS.find(([pattern]) => pattern.test(character))?.[1] ?? [],
    );
    const fonts = [listSome(this.#families, ", "), listSome(new Set(suggested), " and ")];
    return (
      `no font on this machine has ${listSome(this.#characters, " ")}, which show as boxes; ` +
      `install ${fonts.filter(Boolean).join(", or else ")}`
    );
  }
}
