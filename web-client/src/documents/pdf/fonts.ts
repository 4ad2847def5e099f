// The fonts of a PDF. pdf.js hands them over as it would to a page, through the Font Loading API.
import type { FontSource } from "../../platform/font-sources.js";
import { platform } from "../../platform/platform.js";
import type { Shorthand } from "../../text/font.js";
import { defineFamily, installedFamily, type NamedFamily } from "../../text/registry.js";

/** What follows the family in a face's name, as in "Arial Bold" and "TimesNewRomanPS-ItalicMT". */
const STYLE_SUFFIX = /(PS)?(MT)?([- ]?(Bold|Italic|Oblique|Regular))*(MT)?$/;

function embeddedFamily(bytes: Uint8Array): NamedFamily {
  const source: FontSource = {
    families: [],
    weights: [1, 1000],
    italic: false,
    stretch: 100,
    index: 0,
    read: () => bytes,
  };
  return { sources: () => [source], hasFallback: false };
}

/** `source` lists names as CSS does. If none is installed, fontconfig chooses, as for other readers. */
function substitutedFamily(source: string): NamedFamily {
  const names = Array.from(source.matchAll(/local\(([^)]*)\)/g), ([, name]) =>
    name.replace(STYLE_SUFFIX, ""),
  );
  let found: FontSource[] | undefined;
  const find = ({ families }: Shorthand) => {
    const installed = names.find((name) => installedFamily(name).length > 0);
    return installedFamily(installed ?? platform.substituteFamily?.([...names, ...families]) ?? "");
  };
  return { sources: (wanted) => (found ??= find(wanted)), hasFallback: true };
}

/** As much of the DOM's FontFace as pdf.js uses. */
export class FontFace {
  readonly loaded = Promise.resolve(this);

  constructor(
    readonly family: string,
    readonly source: Uint8Array | string,
  ) {}

  load(): Promise<this> {
    return this.loaded;
  }
}

/** Stands for `document.fonts`. pdf.js gives each face a name of its own, and deletes it at the end. */
export const documentFonts = {
  add({ family, source }: FontFace): void {
    defineFamily(
      family,
      typeof source === "string" ? substitutedFamily(source) : embeddedFamily(source),
    );
  },
  delete: ({ family }: FontFace): void => defineFamily(family),
};
