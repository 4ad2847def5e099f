// The page at /s/NAME.
import type * as Library from "../src/viewer/index.js";
import { find, root } from "./shared/page.js";
import { readDomain, readPlace } from "./shared/place.js";
import { takeToken } from "./shared/token.js";
import { keepPlaceInAddress, restorePlace } from "./view/address.js";
import { explainRefusal } from "./view/diagnosis.js";
import { showHeader } from "./view/header.js";
import { offerOtherSessions } from "./view/other-sessions.js";

// The same file that other pages embed, so that the browser fetches the code only once.
const { Viewer }: typeof Library = await import(`${root}static/viewer.js`);

const query = new URLSearchParams(location.search);
const bare = query.has("bare");
const name = location.pathname.split("/").at(-1) as string;
document.title = `${name} · Paintwire`;
document.documentElement.classList.toggle("bare", bare);
find("header").hidden = bare;

const container = find("main");
const token = takeToken();
restorePlace();
const address = `${location.pathname}#${new URLSearchParams({ token })}`;
const viewInAddress = () =>
  readPlace(location.hash, container.getBoundingClientRect()) ??
  (bare ? { x: 0, y: 0, zoom: 1 } : "auto");
const viewer = new Viewer(address, {
  container,
  controls: !bare,
  centered: !bare,
  wholePage: window === top,
  view: viewInAddress(),
  wheel: (query.get("wheel") ?? (bare ? "scroll" : "auto")) as Library.WheelAction,
  quality: query.get("quality") === "lossless" ? "lossless" : "auto",
});
// A plot shows the values that the address names, or else all of them.
const showDomainInAddress = () => {
  if (!readPlace(location.hash, viewer.size)) viewer.setDomain(readDomain(location.hash));
};
showDomainInAddress();
viewer.goTo(location.hash);
if (query.has("stats")) viewer.showStats = true;
viewer.on("statechange", () => {
  document.body.dataset.state = viewer.state;
});
if (!bare) keepPlaceInAddress(viewer);
// Unlike `hashchange`, it comes before any timer can write the old view over the new address.
addEventListener("popstate", () => {
  if (location.hash.includes("token=")) location.reload();
  else if (!viewer.goTo(location.hash)) {
    viewer.setView(viewInAddress());
    showDomainInAddress();
  }
});
explainRefusal(viewer);
if (!bare) {
  showHeader(viewer, name, token !== "");
  offerOtherSessions(viewer, name, token);
}
// A framed viewer must not take the focus from the page around it.
if (window === top) viewer.focus();
// For the console, and for scripts that drive the page.
Object.assign(window, { viewer });
