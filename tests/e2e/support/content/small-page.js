// A quick input for tests of the command line and the network.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checks, fill, font, INK, record, subject } from "../../drawings/kit.js";
import { temporaryFolder } from "../paintwire.js";

export const PAGE = { width: 700, height: 600 };

/** Writes a picture with shapes, text and an image, and returns its path. */
export function writeSmallPage(name = "page.skp") {
  const picture = record(PAGE.width, PAGE.height, (canvas) => {
    subject(canvas);
    canvas.drawImage(checks(200, 25), 400, 350);
    for (let size = 10; size < 30; size++) {
      canvas.drawText(`Size ${size}`, 270, (size - 9) * 28, fill(INK), font(size));
    }
  });
  const path = join(temporaryFolder(), name);
  writeFileSync(path, picture.serialize());
  return path;
}
