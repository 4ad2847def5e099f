import type { Rect } from "../../base/geometry.js";
import type { PrintJob } from "../print/pictures.js";
import { Printer, type PrintRange } from "../print/printer.js";
import { planSheets } from "../print/sheets.js";
import { button, icon, svgElement } from "../ui/button.js";
import { copyToClipboard } from "../ui/clipboard.js";
import { element } from "../ui/dom.js";
import type { Host } from "./host.js";
import type { Navigation } from "./navigation.js";
import { OutlinePanel } from "./outline-panel.js";
import { createPageCounter } from "./page-counter.js";
import { SearchBar } from "./search-bar.js";
import { Selection } from "./selection.js";
import { type Panning, SelectionInput } from "./selection-input.js";
import { TextLayer } from "./text-layer.js";
import { VisibleText } from "./visible-text.js";

const NOTICE_MS = 6000;
/** Between a control and the scene, when that is scrolled clear of it. */
const CONTROL_GAP = 10;
/** The contents lie over a scene that would have less room than this beside them. */
const MIN_SCENE_WIDTH = 420;

export interface ReaderParams {
  host: Host & { readonly navigation: Navigation; setInsets(insets: Rect): void };
  root: ShadowRoot;
  canvas: HTMLElement;
  /** Absent if the viewer is locked, which leaves only the text and the links. */
  panning?: Panning;
  wholePage: boolean;
  signal: AbortSignal;
}

/** What a viewer's own canvas adds for reading: text, search, selection, pages and printing. */
export class Reader {
  readonly selection: Selection;
  readonly searchBar: SearchBar;
  /** For the toolbar, which is to call `useToolbar`. Each hides while the scene has no use for it. */
  readonly controls: Record<
    "back" | "contents" | "counter" | "search" | "width" | "print",
    HTMLElement
  >;
  readonly #host: ReaderParams["host"];
  readonly #root: ShadowRoot;
  readonly #text: VisibleText;
  readonly #input?: SelectionInput;
  readonly #outline: OutlinePanel;
  readonly #printer = new Printer(() => this.#host.focus());
  readonly #notice = element("div", "notice card");
  readonly #sizes = new ResizeObserver(() => this.#updateInsets());
  #noticeTimer?: ReturnType<typeof setTimeout>;
  #toolbar?: HTMLElement;

  constructor({ host, root, canvas, panning, wholePage, signal }: ReaderParams) {
    const { navigation } = host;
    this.#host = host;
    this.#root = root;
    this.#text = new VisibleText(host);
    this.selection = new Selection(host, this.#text);
    this.searchBar = new SearchBar(host, this.#text, () => this.#update());
    this.#outline = new OutlinePanel(host, navigation, () => this.#update());
    const copy = () => this.#copy();
    this.#input =
      panning && new SelectionInput(host, this.#text, this.selection, canvas, panning, copy);
    this.controls = {
      back: button("Back (Alt+←)", icon("back"), () => this.#back()),
      contents: button("Contents", icon("contents"), () => this.#outline.toggle()),
      counter: createPageCounter(host, navigation),
      search: button("Find (Ctrl+F)", icon("search"), () => this.#toggleSearch()),
      width: button("Fit to width (W)", icon("width"), () => navigation.fitWidth()),
      print: button("Print (Ctrl+P)", icon("print"), () => this.#printOrExplain()),
    };

    const highlights = svgElement("svg", { class: "highlights", "aria-hidden": "true" });
    highlights.append(...this.searchBar.highlights, this.selection.highlight);
    const textLayer = new TextLayer(host, this.#text, canvas);
    canvas.before(this.searchBar.element, this.#outline.element);
    canvas.after(highlights, textLayer.element, ...(this.#input?.elements ?? []));
    this.#notice.setAttribute("role", "alert");
    this.#notice.hidden = true;
    root.append(this.#printer.element, this.#notice);

    for (const type of ["viewchange", "scenechange"] as const)
      host.addEventListener(type, () => this.#update());
    this.#text.addEventListener("change", () => this.#update());
    for (const target of [canvas, this.searchBar.element]) this.#sizes.observe(target);
    if (panning) this.#followBrowser(wholePage, signal);
    signal.addEventListener("abort", () => {
      this.#sizes.disconnect();
      this.#printer.cancel();
    });
  }

  /** A document can then be scrolled clear of it. */
  useToolbar(toolbar: HTMLElement): void {
    this.#toolbar = toolbar;
    this.#sizes.observe(toolbar);
  }

  async print(range?: PrintRange): Promise<void> {
    if (!this.#host.client.allows.export) throw new Error("the token does not allow printing");
    const job = this.#printJob();
    if (!job) throw new Error("there is no scene at an address to print from");
    await this.#printer.print(job, range);
  }

  get #hasText(): boolean {
    // Until the server has said, pages are taken to have some.
    return this.#host.client.allows.text && (this.#text.length ?? this.#host.camera.pageCount) > 0;
  }

  get #isPrintable(): boolean {
    const { address, camera, client } = this.#host;
    return camera.isForReading && client.allows.export && address !== undefined;
  }

  #update(): void {
    const { client, camera, navigation } = this.#host;
    const { back, contents, search, width, print } = this.controls;
    back.hidden = !navigation.history.canGoBack;
    contents.hidden = !client.scene.contents.hasOutline;
    search.hidden = !this.#hasText;
    width.hidden = !camera.isForReading;
    print.hidden = !this.#isPrintable;
    contents.setAttribute("aria-pressed", `${this.#outline.isOpen}`);
    search.setAttribute("aria-pressed", `${this.searchBar.isOpen}`);
    width.setAttribute("aria-pressed", `${camera.widthFit === "width"}`);
    this.#root.host.classList.toggle("document", camera.isForReading);
    this.#root.host.classList.toggle("unprintable", !client.allows.export);
    this.#updateInsets();
  }

  #updateInsets(): void {
    const { offsetWidth: width, offsetHeight: height } = this.#root.host as HTMLElement;
    const [bar, toolbar] = [this.searchBar.element, this.#toolbar];
    const panel = this.#outline.element.offsetWidth;
    const { isForReading } = this.#host.camera;
    const covers = (control?: HTMLElement) => isForReading && Boolean(control?.offsetHeight);
    const insets = {
      left: width - panel >= MIN_SCENE_WIDTH ? panel : 0,
      top: covers(bar) ? bar.offsetTop + bar.offsetHeight + CONTROL_GAP : 0,
      right: 0,
      bottom: toolbar && covers(toolbar) ? height - toolbar.offsetTop + CONTROL_GAP : 0,
    };
    this.#host.setInsets(insets);
  }

  /** Takes over the browser's shortcuts, and its Copy and Print commands. */
  #followBrowser(wholePage: boolean, signal: AbortSignal): void {
    const target = wholePage ? window : this.#root;
    const handle = (event: Event) => {
      const action = this.#actionFor(event as KeyboardEvent);
      if (action) event.preventDefault();
      action?.();
    };
    target.addEventListener("keydown", handle, { signal });
    const copy = (event: Event) => this.selection.range && !isInField(event) && this.#copy();
    target.addEventListener("copy", copy, { signal });
    const print = () => {
      const job = this.#isPrintable && this.#printJob();
      if (job) this.#printer.printNow(job);
    };
    if (wholePage) addEventListener("beforeprint", print, { signal });
  }

  /** Leaves the browser every key that the scene has no use for. */
  #actionFor(event: KeyboardEvent): (() => void) | undefined {
    const { key, shiftKey, altKey } = event;
    const { searchBar, selection } = this;
    const command = (event.ctrlKey || event.metaKey) && !altKey ? letterOf(event) : "";
    if (key === "Escape") return this.#escapeAction();
    if (command === "f" && !shiftKey && this.#hasText) return () => searchBar.open();
    if ((command === "g" || key === "F3") && this.#hasText)
      return () => searchBar.step(shiftKey ? -1 : 1);
    if (command === "p" && !shiftKey && (this.#isPrintable || !this.#host.client.allows.export))
      return () => this.#printOrExplain();
    if (isInField(event)) return undefined;
    if (command === "c" && !shiftKey && selection.range) return () => this.#copy();
    if (command === "a" && this.#hasText && this.#input?.isProse)
      return () => selection.selectAll();
    if (altKey && key === "ArrowLeft" && this.#host.navigation.history.canGoBack)
      return () => this.#back();
    const isPlain = !event.ctrlKey && !event.metaKey && !altKey;
    if (isPlain && key.toLowerCase() === "w" && this.#host.camera.pageCount > 0)
      return () => this.#host.navigation.fitWidth();
    return undefined;
  }

  #escapeAction(): (() => void) | undefined {
    if (this.#printer.isOpen) return () => this.#printer.cancel();
    if (this.searchBar.isOpen) return () => this.searchBar.close();
    if (this.selection.range) return () => Object.assign(this.selection, { range: undefined });
    return this.#outline.isOpen ? () => this.#outline.toggle(false) : undefined;
  }

  #back(): void {
    this.#host.navigation.history.back();
    this.#update();
  }

  #toggleSearch(): void {
    if (this.searchBar.isOpen) this.searchBar.close();
    else this.searchBar.open();
  }

  #printJob(): PrintJob | undefined {
    const { address, camera, client, navigation } = this.#host;
    if (!address || !camera.scene?.width || !camera.scene.height) return undefined;
    const sheets = planSheets(navigation.pages, camera.scene);
    const layers = client.scene.choices.chosen(client.scene.layout?.layers ?? []);
    return { address, sheets, layers, maxScale: client.maxScale };
  }

  #printOrExplain(): void {
    this.print().catch((error) => this.#explain("Cannot print", error));
  }

  #copy(): void {
    copyToClipboard(this.selection.read()).catch((error) => this.#explain("Cannot copy", error));
  }

  #explain(what: string, { message }: Error): void {
    this.#notice.textContent = `${what}: ${message}`;
    this.#notice.hidden = false;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => Object.assign(this.#notice, { hidden: true }), NOTICE_MS);
  }
}

function isInField(event: Event): boolean {
  const [target] = event.composedPath();
  return target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
}

/** On a layout without Latin letters, a browser's shortcuts go by the key's place. */
function letterOf({ key, code }: KeyboardEvent): string {
  return (/^[ -~]+$/.test(key) ? key : code.replace("Key", "")).toLowerCase();
}
