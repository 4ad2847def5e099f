// The fonts that Chromium sees: the machine's, with our settings.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { subsetLargeFaces } from "./font-subsets.js";

/** Among fonts that are otherwise alike, fontconfig takes the latest version. */
const LATEST_VERSION = 2 ** 31 - 1;

/** Paintwire draws text unhinted, in greyscale. */
const RENDERING = `<match target="font">
  <edit name="hinting"><bool>false</bool></edit>
  <edit name="hintstyle"><const>hintnone</const></edit>
  <edit name="rgba"><const>none</const></edit>
</match>`;

function element(name: string, text: string): string {
  return `<${name}>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</${name}>`;
}

/** Each subset ranks just before its whole font, which stays for any other character. */
function addSubsets(folder: string, characters: Set<number>): string[] {
  mkdirSync(folder);
  const rules = subsetLargeFaces(characters).map(({ bytes, languages }, at) => {
    const file = join(folder, `${at}.otf`);
    writeFileSync(file, bytes);
    return `<match target="scan">
      <test name="file">${element("string", file)}</test>
      <edit name="fontversion"><int>${LATEST_VERSION}</int></edit>
      <edit name="lang"><langset>${languages.map((tag) => element("string", tag)).join("")}</langset></edit>
    </match>`;
  });
  return [element("dir", folder), ...rules];
}

/** Returns the file's path. With `characters`, large fonts get subsets of those code points. */
export function writeFontConfig(folder: string, characters?: Set<number>): string {
  const parts = [
    // The first cache folder is the one that is written, and the subsets' cache should go with them.
    characters ? element("cachedir", join(folder, "font-cache")) : "",
    element("include", process.env.FONTCONFIG_FILE ?? "/etc/fonts/fonts.conf"),
    RENDERING,
    ...(characters ? addSubsets(join(folder, "fonts"), characters) : []),
  ];
  const file = join(folder, "fonts.conf");
  writeFileSync(file, `<fontconfig>${parts.join("\n")}</fontconfig>`);
  return file;
}
