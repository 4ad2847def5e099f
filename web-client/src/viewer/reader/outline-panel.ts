import type { OutlineItem } from "../../generated/viewing_pb.js";
import { button, icon } from "../ui/button.js";
import { element } from "../ui/dom.js";
import { safeLink } from "../ui/link.js";
import { clearArea, type Host } from "./host.js";
import { type Navigation, type Place, parsePlace } from "./navigation.js";
import { nameOfPage } from "./page-counter.js";

/** An outline of at most this many entries starts with all of them showing. */
const SHORT_OUTLINE = 24;
/** A heading this near the top of the window, in CSS pixels, counts as reached. */
const HEADING_SLOP = 32;

interface Entry {
  item: OutlineItem;
  place?: Place;
  parent?: Entry;
  children: Entry[];
  /** Absent until its parent has been opened. */
  anchor?: HTMLElement;
}

function toEntries(outline: readonly OutlineItem[]): Entry[] {
  const ancestors: Entry[] = [];
  return outline.map((item) => {
    const parent = ancestors[item.depth - 1];
    const entry: Entry = { item, place: parsePlace(item.link), parent, children: [] };
    parent?.children.push(entry);
    ancestors[item.depth] = entry;
    return entry;
  });
}

/** The scene's table of contents. The server is asked for it when it is first opened. */
export class OutlinePanel {
  readonly element = element("nav", "outline");
  readonly #list = element("ul", "");
  #outline?: readonly OutlineItem[];
  #entries: Entry[] = [];
  #current?: HTMLElement;

  constructor(
    private readonly host: Host,
    private readonly navigation: Navigation,
    private readonly toggled: () => void,
  ) {
    const close = button("Close the contents", icon("close"), () => this.toggle(false));
    this.element.append(element("div", "heading", "Contents", close), this.#list);
    this.element.setAttribute("aria-label", "Contents");
    this.element.hidden = true;
    // The wheel scrolls the list, and not the scene.
    this.element.addEventListener("wheel", (event) => event.stopPropagation(), { passive: true });
    host.addEventListener("scenechange", () => this.#update());
    host.addEventListener("viewchange", () => this.#markCurrent());
  }

  get isOpen(): boolean {
    return !this.element.hidden;
  }

  toggle(open = !this.isOpen): void {
    if (this.element.matches(":focus-within")) this.host.focus();
    this.element.hidden = !open;
    if (open && !this.#outline) this.host.client.changeSettings({ outline: true });
    this.toggled();
    this.#update();
    this.#current?.scrollIntoView({ block: "nearest" });
  }

  #update(): void {
    const { outline, hasOutline } = this.host.client.scene.contents;
    if (!this.isOpen) return;
    if (!hasOutline) return void this.toggle(false);
    if (outline !== this.#outline) {
      this.#outline = outline;
      this.#entries = toEntries(outline);
      this.#fill(
        this.#list,
        this.#entries.filter(({ parent }) => !parent),
      );
    }
    this.#markCurrent();
  }

  #fill(list: HTMLElement, entries: Entry[]): void {
    list.replaceChildren();
    for (const entry of entries) list.append(this.#createRow(entry, entries.length === 1));
  }

  #createRow(entry: Entry, isAlone: boolean): HTMLElement {
    entry.anchor = this.#createAnchor(entry);
    const row = element("li", "", entry.anchor);
    if (entry.children.length === 0) return row;
    const list = element("ul", "");
    const expand = (expanded: boolean) => {
      if (expanded && !list.hasChildNodes()) this.#fill(list, entry.children);
      list.hidden = !expanded;
      toggle.setAttribute("aria-expanded", `${expanded}`);
    };
    const toggle = button(`Sections of ${entry.item.title}`, icon("down"), () => {
      expand(Boolean(list.hidden));
      this.#markCurrent();
    });
    expand(this.#entries.length <= SHORT_OUTLINE || (isAlone && !entry.parent));
    row.prepend(toggle);
    row.append(list);
    return row;
  }

  #createAnchor({ item: { title, link }, place }: Entry): HTMLElement {
    const page = place?.page ? nameOfPage(this.navigation.pages, place.page) : "";
    const anchor = element("a", "", element("span", "", title), element("span", "page", page));
    const address = place ? link : safeLink(link);
    if (!address) return anchor;
    anchor.href = address;
    anchor.addEventListener("click", (event) => {
      event.preventDefault();
      // On a small screen it lies over the scene.
      if (this.host.camera.insets.left === 0) this.toggle(false);
      else if (event.detail > 0) this.host.focus();
      this.host.followLink(link);
      this.#markCurrent();
    });
    return anchor;
  }

  /** Marks the last section that starts above the window, or its nearest ancestor that shows. */
  #markCurrent(): void {
    if (!this.isOpen) return;
    const { camera } = this.host;
    const { y } = camera.toScene({ x: 0, y: clearArea(this.host).top + HEADING_SLOP });
    let entry: Entry | undefined;
    let nearest = -Infinity;
    for (const candidate of this.#entries) {
      const start = candidate.place ? this.navigation.locate(candidate.place).y : Infinity;
      if (start <= y && start >= nearest) [entry, nearest] = [candidate, start];
    }
    while (entry && !(entry.anchor && !entry.anchor.closest("ul[hidden]"))) entry = entry.parent;
    this.#current?.removeAttribute("aria-current");
    this.#current = entry?.anchor;
    this.#current?.setAttribute("aria-current", "location");
  }
}
