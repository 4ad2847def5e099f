// The two programs that pages and SVG files need, neither of which npm installs.
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return name.includes("/") ? [name] : folders.map((folder) => join(folder, name));
}

function findProgram(variable: string, names: string[], advice: string): string {
  const chosen = process.env[variable];
  const found = (chosen ? [chosen] : names).flatMap(onPath).find(isProgram);
  if (found) return found;
  const fault = chosen ? `${variable} names ${chosen}, which is no program` : "it was not found";
  throw new Error(
    `web pages and SVG need ${names[0]}, but ${fault}; ${advice}, or set ${variable}`,
  );
}

export function findChromium(): string {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  return findProgram("CHROMIUM", names, "install it, as with `apt install chromium`");
}

export function findPaintwire(): string {
  const builtInClone = fileURLToPath(new URL("../../build/paintwire", import.meta.url));
  const advice = "install Paintwire's .deb or tarball, or run `./dev build` in a clone";
  return findProgram("PAINTWIRE_PROGRAM", ["paintwire", builtInClone], advice);
}
