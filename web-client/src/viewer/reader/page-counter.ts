import type { Page } from "../compositor/contents.js";
import { element, setText } from "../ui/dom.js";
import type { Host } from "./host.js";
import type { Navigation } from "./navigation.js";

export function nameOfPage(pages: readonly Page[], number: number): string {
  return pages[number - 1]?.label || `${number}`;
}

/** A label comes before a number, since that is what a book's index refers to. */
function findPage(pages: readonly Page[], typed: string): number | undefined {
  const name = typed.normalize("NFKC").trim();
  if (!name) return undefined;
  const exact = pages.findIndex(({ label }) => label === name);
  const at =
    exact >= 0 ? exact : pages.findIndex(({ label }) => label.toLowerCase() === name.toLowerCase());
  if (at >= 0) return at + 1;
  return /^\d+$/.test(name) ? Math.max(1, Math.min(Number(name), pages.length)) : undefined;
}

/** Shows the page in view, and goes to one that is typed. */
export function createPageCounter(host: Host, navigation: Navigation): HTMLElement {
  const [field, total] = [element("input", ""), element("span", "")];
  const counter = element("label", "counter", field, total);
  Object.assign(field, { autocapitalize: "off", autocomplete: "off", enterKeyHint: "go" });
  field.setAttribute("aria-label", "Page");
  counter.hidden = true;
  let isEdited = false;

  const update = () => {
    const { pages, page } = navigation;
    counter.hidden = pages.length < 2;
    const name = nameOfPage(pages, page);
    setText(total, name === `${page}` ? `/ ${pages.length}` : `(${page} / ${pages.length})`);
    const characters = Math.min(Math.max(`${pages.length}`.length, name.length), 8);
    field.style.width = `${characters + 1.5}ch`;
    if (!isEdited && field.value !== name) field.value = name;
  };
  const finish = (goes: boolean) => {
    const page = isEdited && goes ? findPage(navigation.pages, field.value) : undefined;
    isEdited = false;
    if (page) navigation.jumpTo({ page, left: 0, top: 0 });
    update();
  };
  host.addEventListener("viewchange", update);
  host.addEventListener("scenechange", () => {
    field.inputMode = navigation.pages.every(({ label }) => /^\d*$/.test(label)) ? "numeric" : "";
    update();
  });
  field.addEventListener("input", () => {
    isEdited = true;
  });
  field.addEventListener("focus", () => field.select());
  // A phone's keypad may have no Enter.
  field.addEventListener("blur", () => finish(true));
  field.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter" && key !== "Escape") return;
    finish(key === "Enter");
    host.focus();
  });
  return counter;
}
