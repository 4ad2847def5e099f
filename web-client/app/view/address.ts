// Keeps the view in the address, and jumps within the scene in the browser's history.
import type { Viewer } from "../../src/viewer/index.js";
import { writePlace } from "../shared/place.js";

const ADDRESS_DELAY_MS = 250;
/** The view of a live plot changes with each commit, and so may never come to rest. */
const MAX_ADDRESS_DELAY_MS = 1000;

/** Each entry of the history has a key, under which a place that came too late for it is kept. */
function keyOfEntry(): string {
  if (!history.state?.key)
    history.replaceState({ ...history.state, key: `paintwire-place-${Math.random()}` }, "");
  return history.state.key;
}

function replacePlace(place: string): void {
  if (place !== location.hash)
    history.replaceState(history.state, "", location.pathname + location.search + place);
}

/** A browser that blocks storage throws, and then loses only the last moment of a move. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** Before the address is read: gives it the view that this entry had when it was left. */
export function restorePlace(): void {
  const key = history.state?.key;
  const place = key && withStorage((storage) => storage.getItem(key));
  if (typeof place !== "string") return;
  sessionStorage.removeItem(key);
  replacePlace(place);
}

/** Call it before adding a `popstate` listener that moves the view. */
export function keepPlaceInAddress(viewer: Viewer): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let deadline: typeof timer;
  let entry = { key: keyOfEntry(), place: location.hash };
  // An untouched view leaves the address clean, so that it fits the next screen too.
  const currentPlace = () => (viewer.fit === "auto" ? "" : writePlace(viewer));
  const write = () => {
    clearTimeout(deadline);
    deadline = undefined;
    if (!viewer.sceneSize?.width) return;
    entry = { key: keyOfEntry(), place: currentPlace() };
    replacePlace(entry.place);
  };
  viewer.on("viewchange", () => {
    clearTimeout(timer);
    timer = setTimeout(write, ADDRESS_DELAY_MS);
    deadline ??= setTimeout(write, MAX_ADDRESS_DELAY_MS);
  });

  // Browsers limit how often the address may change, and an entry that has been left cannot.
  const keepLatePlace = () => {
    const place = viewer.sceneSize?.width ? currentPlace() : entry.place;
    if (place !== entry.place) withStorage((storage) => storage.setItem(entry.key, place));
  };
  const enter = () => {
    restorePlace();
    entry = { key: keyOfEntry(), place: location.hash };
  };
  addEventListener("pagehide", keepLatePlace);
  addEventListener("pageshow", ({ persisted }) => persisted && enter());
  addEventListener("popstate", () => {
    if (history.state?.key !== entry.key) keepLatePlace();
    enter();
  });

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
