import type { TokenSource } from "../protocol/address.js";
import type { Fit } from "./compositor/camera.js";
import type { WheelAction } from "./gestures.js";
import { element, styleSheet } from "./ui/dom.js";
import { Viewer, type ViewerEvents, type ViewerOptions } from "./viewer.js";

const STYLES = `
  :host {
    display: block;
    height: 400px;
    min-width: 0;
    contain: inline-size layout paint style;
    /* For a layout that asks the element for its width, such as a flex row. */
    contain-intrinsic-inline-size: 640px;
  }
  :host([hidden]) { display: none }
  p { margin: 1em }`;

const EVENTS: (keyof ViewerEvents)[] = [
  "viewchange",
  "scenechange",
  "layerchange",
  "statechange",
  "scenestatechange",
  "hit",
];

// Server-side rendering imports this module where there is no DOM.
const Base = globalThis.HTMLElement ?? (Object as unknown as typeof HTMLElement);

/** `<paintwire-view src="ws://…">`. Its `state` attribute follows the viewer's. */
export class PaintwireView extends Base {
  static readonly observedAttributes = ["src", "controls", "wheel", "locked", "fit", "quality"];

  readonly #root = this.attachShadow({ mode: "open" });
  #viewer?: Viewer;
  #token?: TokenSource;
  #connected = false;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [styleSheet(STYLES)];
    // A property that was set before this class was defined hides its accessor.
    for (const name of ["token", "src"]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  /** Present while the element has a `src` and is in a document. */
  get viewer(): Viewer | undefined {
    return this.#viewer;
  }

  get src(): string {
    return this.getAttribute("src") ?? "";
  }

  set src(address: string) {
    this.setAttribute("src", address);
  }

  get token(): TokenSource | undefined {
    return this.#token;
  }

  /** A callback that replaces another waits for the next connection, as frameworks set it often. */
  set token(source: TokenSource | undefined) {
    const replaces = Boolean(source) === Boolean(this.#token);
    this.#token = source;
    if (!replaces) this.reconnect();
  }

  /** Starts again with a new viewer, and so with a new token. */
  reconnect(): void {
    this.#viewer?.close();
    this.#viewer = undefined;
    this.#root.replaceChildren();
    if (!this.#connected || !this.src) return;
    try {
      this.#follow(new Viewer(this.src, this.#options()));
    } catch (error) {
      this.#root.append(element("p", "", `Cannot show this session: ${(error as Error).message}`));
      this.setAttribute("state", "failed");
    }
  }

  override focus(): void {
    this.#viewer?.focus();
  }

  connectedCallback(): void {
    this.#connected = true;
    this.reconnect();
  }

  disconnectedCallback(): void {
    this.#connected = false;
    this.reconnect();
  }

  attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    if (before === now || !this.#connected) return;
    const old = this.#viewer;
    if (name === "controls") old?.showControls(now !== null);
    else if (name === "src" || !old) this.reconnect();
    else this.#replaceViewer(old, name !== "fit");
  }

  /** For another option on the same scene, which must not undo what the user has done. */
  #replaceViewer(old: Viewer, keepsView: boolean): void {
    const view = old.fit ?? old.view;
    const { hiddenLayers, shownLayers } = old.client.scene.choices.settings;
    this.reconnect();
    if (keepsView) this.#viewer?.setView(view);
    for (const name of hiddenLayers) this.#viewer?.setLayerVisible(name, false);
    for (const name of shownLayers) this.#viewer?.setLayerVisible(name, true);
  }

  #options(): ViewerOptions {
    return {
      container: this.#root,
      token: this.#token ? () => this.#token?.() ?? "" : undefined,
      controls: this.hasAttribute("controls"),
      locked: this.hasAttribute("locked"),
      wheel: (this.getAttribute("wheel") ?? "scroll") as WheelAction,
      quality: this.getAttribute("quality") === "lossless" ? "lossless" : "auto",
      view: (this.getAttribute("fit") ?? "auto") as Fit,
    };
  }

  #follow(viewer: Viewer): void {
    this.#viewer = viewer;
    const reflect = () => {
      this.setAttribute("state", viewer.state);
      this.setAttribute("scene-state", viewer.sceneState);
    };
    viewer.on("statechange", reflect);
    viewer.on("scenestatechange", reflect);
    reflect();
    for (const type of EVENTS) {
      viewer.on(type, (event) => {
        const { detail, cancelable } = event as CustomEvent;
        if (!this.dispatchEvent(new CustomEvent(type, { detail, cancelable })))
          event.preventDefault();
      });
    }
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "paintwire-view": PaintwireView;
  }
}
