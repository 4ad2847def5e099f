// Blend2D, run as a program of this folder, if CMake has found the library.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { root, temporaryFolder } from "../../../tests/e2e/support/paintwire.js";
import { buildTarget } from "../support/measure.js";
import { instructionSet } from "../support/options.js";
import { FONT, texturePng } from "./painters.js";

/** What each has no call for. Blend2D accepts dashes, but ignores them. */
const LACKS = {
  Blend2D: (mark) => mark.blur || mark.shadow || mark.clip || mark.dash || mark.blend === "Hue",
};

function timePeer(program, { width, height, isOpaque, marks }, runs) {
  const folder = temporaryFolder();
  const [scene, texture, pixels] = ["scene", "texture", "pixels"].map((name) => join(folder, name));
  // Without an alpha channel, so that they take their paths for opaque images.
  writeFileSync(texture, PNG.sync.write(PNG.sync.read(texturePng), { colorType: 2 }));
  const settings = { width, height, isOpaque, instructionSet, runs, font: FONT.file, texture };
  writeFileSync(scene, JSON.stringify({ ...settings, marks }));
  const milliseconds = Number(execFileSync(program, [scene, pixels], { encoding: "utf8" }));
  const picture = { width, height, data: readFileSync(pixels) };
  rmSync(folder, { recursive: true });
  return { milliseconds, picture };
}

/** Each has a `name`, a `version` and `time(scene, runs)`, which is null if it cannot draw that. */
export function installedPeers() {
  buildTarget("peers");
  return Object.entries(LACKS).flatMap(([name, lacks]) => {
    const program = join(root, "build", `${name.toLowerCase()}_peer`);
    if (!existsSync(program)) {
      console.error(`Skipping ${name}: CMake did not find it (see CMAKE_PREFIX_PATH)`);
      return [];
    }
    return {
      name,
      version: execFileSync(program, { encoding: "utf8" }).trim(),
      time: (scene, runs) => (scene.marks.some(lacks) ? null : timePeer(program, scene, runs)),
    };
  });
}
