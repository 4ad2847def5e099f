import { intersect, isEmpty, rectOf } from "../../base/geometry.js";
import type { SearchMatch } from "../../generated/viewing_pb.js";
import { button, icon, svgElement } from "../ui/button.js";
import { element, setText } from "../ui/dom.js";
import { type Host, windowRect } from "./host.js";
import { Search, showsAt } from "./search.js";
import { toPathData } from "./spans.js";
import type { VisibleText } from "./visible-text.js";

const TYPING_MS = 120;

/** The field to search in, the count, and the highlights of the matches. */
export class SearchBar {
  readonly highlights = [
    svgElement("path", { class: "found" }),
    svgElement("path", { class: "found current" }),
  ];
  readonly element = element("div", "search card");
  readonly #field = element("input", "");
  readonly #count = element("span", "count");
  readonly #steps = [
    button("Previous match (Shift+Enter)", icon("up"), () => this.step(-1)),
    button("Next match (Enter)", icon("down"), () => this.step(1)),
  ];
  #search?: Search;
  #typingTimer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly host: Host,
    text: VisibleText,
    private readonly toggled: () => void,
  ) {
    const field = this.#field;
    Object.assign(field, { type: "search", placeholder: "Find", enterKeyHint: "search" });
    Object.assign(field, { autocapitalize: "off", autocomplete: "off", spellcheck: false });
    field.setAttribute("aria-label", "Find in the scene");
    this.#count.setAttribute("role", "status");
    this.element.setAttribute("role", "search");
    this.element.hidden = true;
    const close = button("Close (Escape)", icon("close"), () => this.close());
    this.element.append(field, this.#count, ...this.#steps, close);

    field.addEventListener("input", () => {
      clearTimeout(this.#typingTimer);
      this.#typingTimer = setTimeout(() => this.#start(), TYPING_MS);
    });
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      this.step(event.shiftKey ? -1 : 1);
      // A phone's keyboard would cover the match.
      if (matchMedia("(pointer: coarse)").matches) host.focus();
    });
    host.addEventListener("viewchange", () => this.#search && this.#highlight());
    text.addEventListener("change", () => this.#search?.refresh());
  }

  get isOpen(): boolean {
    return !this.element.hidden;
  }

  /** Without a query, it offers the last one. */
  open(query?: string): void {
    this.element.hidden = false;
    this.toggled();
    if (query !== undefined) this.#field.value = query;
    this.#field.focus({ preventScroll: true });
    this.#field.select();
    this.#start();
  }

  close(): void {
    if (this.element.matches(":focus-within")) this.host.focus();
    this.element.hidden = true;
    this.toggled();
    this.#start();
  }

  step(delta: 1 | -1): void {
    if (!this.isOpen) this.open();
    else if (!this.#start()) this.#search?.step(delta);
  }

  /** Returns whether the query was a new one. */
  #start(): boolean {
    clearTimeout(this.#typingTimer);
    const query = this.isOpen ? this.#field.value.trim() : "";
    const isNew = query !== (this.#search?.query ?? "");
    if (isNew) {
      this.#search?.cancel();
      this.#search = query ? new Search(this.host, query, () => this.#update()) : undefined;
    }
    // The last count stays until the next has come, so that it does not flicker.
    if (!query) this.#update();
    return isNew;
  }

  #update(): void {
    const { total, index = 0, error } = this.#search ?? {};
    const [place, count] = [index + 1, total ?? 0].map((number) => number.toLocaleString());
    const found = total ? `${place} of ${count}` : "No matches";
    setText(this.#count, error ?? (total === undefined ? "" : found));
    this.#count.title = error ?? "";
    for (const step of this.#steps) step.disabled = !total;
    this.#highlight();
  }

  #highlight(): void {
    const { camera } = this.host;
    const [window, { zoom }] = [rectOf({ x: 0, y: 0, ...camera.size }), camera.view];
    const outline = (matches: SearchMatch[]) =>
      toPathData(
        matches
          .filter((match) => showsAt(match, zoom))
          .flatMap(({ rects, layerId }) =>
            rects.map((box) => intersect(windowRect(this.host, rectOf(box), layerId), window)),
          )
          .filter((rect) => !isEmpty(rect))
          .map(({ left, top, right, bottom }) => [
            { x: left, y: top },
            { x: right, y: top },
            { x: right, y: bottom },
            { x: left, y: bottom },
          ]),
      );
    const all = [...(this.#search?.matches.values() ?? [])];
    const current = this.#search?.matches.get(this.#search.index);
    this.highlights[0].setAttribute("d", outline(all.filter((match) => match !== current)));
    this.highlights[1].setAttribute("d", outline(current ? [current] : []));
  }
}
