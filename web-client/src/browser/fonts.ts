// The bundled fonts for browsers: their Latin characters, inside this module.
import arimoItalic from "@fontsource/arimo/files/arimo-latin-400-italic.woff";
import arimo from "@fontsource/arimo/files/arimo-latin-400-normal.woff";
import arimoBoldItalic from "@fontsource/arimo/files/arimo-latin-700-italic.woff";
import arimoBold from "@fontsource/arimo/files/arimo-latin-700-normal.woff";
import cousineItalic from "@fontsource/cousine/files/cousine-latin-400-italic.woff";
import cousine from "@fontsource/cousine/files/cousine-latin-400-normal.woff";
import cousineBoldItalic from "@fontsource/cousine/files/cousine-latin-700-italic.woff";
import cousineBold from "@fontsource/cousine/files/cousine-latin-700-normal.woff";
import tinosItalic from "@fontsource/tinos/files/tinos-latin-400-italic.woff";
import tinos from "@fontsource/tinos/files/tinos-latin-400-normal.woff";
import tinosBoldItalic from "@fontsource/tinos/files/tinos-latin-700-italic.woff";
import tinosBold from "@fontsource/tinos/files/tinos-latin-700-normal.woff";
import { woffDecode } from "woff-lib/woff/decode";
import { bundledSources, type FontSource } from "../platform/font-sources.js";

export async function loadBundledFonts(): Promise<FontSource[]> {
  const unpack = (...files: Uint8Array[]) => Promise.all(files.map((file) => woffDecode(file)));
  const families = {
    Arimo: await unpack(arimo, arimoItalic, arimoBold, arimoBoldItalic),
    Tinos: await unpack(tinos, tinosItalic, tinosBold, tinosBoldItalic),
    Cousine: await unpack(cousine, cousineItalic, cousineBold, cousineBoldItalic),
  };
  return bundledSources(
    (family, weight, italic) => families[family][(weight === 700 ? 2 : 0) + Number(italic)],
  );
}
