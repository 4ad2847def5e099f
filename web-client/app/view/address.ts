// Keeps the view in the address, and jumps within the scene in the browser's history.
import type { Viewer } from "../../src/viewer/index.js";
import { find } from "../shared/page.js";
import { writePlace } from "../shared/place.js";

const ADDRESS_DELAY_MS = 250;

export function keepPlaceInAddress(viewer: Viewer): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const write = () => {
    if (!viewer.sceneSize?.width) return;
    // An untouched view leaves the address clean, so that it fits the next screen too.
    const place = viewer.fit === "auto" ? "" : writePlace(viewer);
    if (place !== location.hash)
      history.replaceState(history.state, "", location.pathname + location.search + place);
  };
  viewer.on("viewchange", () => {
    clearTimeout(timer);
    timer = setTimeout(write, ADDRESS_DELAY_MS);
  });
  // Back must find the last view, however soon the user left it.
  find("header a").addEventListener("click", write);

  viewer.navigation.history = {
    get canGoBack() {
      return history.state?.followsJump === true;
    },
    push() {
      write();
      history.pushState({ followsJump: true }, "");
      queueMicrotask(write);
    },
    back: () => history.back(),
  };
}
