import { button, icon } from "./ui/button.js";
import { element } from "./ui/dom.js";
import type { Viewer } from "./viewer.js";

/** For the toolbar: a button, and the list of the scene's named layers that it opens. */
export function createLayerMenu(viewer: Viewer): HTMLElement[] {
  const list = element("div", "layers card");
  list.setAttribute("role", "group");
  list.setAttribute("aria-label", "Layers");
  const boxes = new Map<string, HTMLInputElement>();
  const setOpen = (isOpen: boolean) => {
    list.hidden = !isOpen;
    opener.setAttribute("aria-pressed", `${isOpen}`);
  };
  const opener = button("Layers", icon("layers"), () => setOpen(Boolean(list.hidden)));

  const createRow = (name: string) => {
    const box = Object.assign(element("input", ""), { type: "checkbox" });
    box.addEventListener("change", () => viewer.setLayerVisible(name, box.checked));
    boxes.set(name, box);
    return element("label", "", box, element("span", "", name));
  };
  const update = () => {
    // The frontmost comes first, as in a drawing program.
    const layers = viewer.layers.reverse();
    const names = layers.map(({ name }) => name);
    // Rows are kept while they can be, since one may have the focus.
    if (JSON.stringify(names) !== JSON.stringify([...boxes.keys()])) {
      boxes.clear();
      list.replaceChildren(...names.map(createRow));
    }
    for (const { name, visible } of layers)
      Object.assign(boxes.get(name) ?? {}, { checked: visible });
    opener.hidden = layers.length === 0;
    if (opener.hidden) setOpen(false);
  };
  for (const part of [opener, list] as HTMLElement[]) {
    part.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || list.hidden) return;
      event.stopPropagation();
      setOpen(false);
      opener.focus();
    });
  }
  // A long list scrolls itself, and not the scene.
  list.addEventListener("wheel", (event) => event.stopPropagation(), { passive: true });
  viewer.on("layerchange", update);
  update();
  return [opener, list];
}
