// An SVG drawing as a scene. It may be anyone's, so it runs no script and loads only what it is given.
import type { Protocol } from "devtools-protocol";
import type { Size } from "../base/geometry.js";
import type { Scene } from "../producer/scene.js";
import { Browser, wantsSandbox } from "./chromium/browser.js";
import type { BrowserOptions } from "./chromium/options.js";
import { Tab } from "./chromium/tab.js";
import { Importer } from "./import/importer.js";
import { LargeFontsError, withBrowser } from "./large-fonts.js";
import { type Layer, withLayers } from "./layers/manifest.js";
import { captureStill } from "./still.js";

export interface SvgSource {
  text: string;
  /** Its folder, as the path of an address, with a slash at the end. */
  base: string;
  /** Takes a path like `base`, or an address. It rejects what the drawing may not have. */
  load(reference: string): Promise<Uint8Array>;
}

/** A drawing without area has no scene. */
export interface SvgScene extends Size {
  scene?: Scene;
}

const ORIGIN = "https://drawing.invalid";
const POLICY = "script-src 'none'; object-src 'none'";
const TYPES: Record<string, string | undefined> = { svg: "image/svg+xml", css: "text/css" };
/** Chromium rasterizes its whole window, so a larger drawing is scaled down, and its ops up again. */
const MAX_WINDOW_SIDE = 4096;
const DEFAULT_SIZE = { width: 300, height: 150 };
/** The browser stays this long, for a program that loads many files. */
const LINGER_MS = 500;

/** Runs in the page. A side that is not a length follows from the other and the viewBox. */
function sizeDrawing(maxSide: number): { width: number; height: number; scale: number } | string {
  const root = document.documentElement;
  const fault = document.querySelector("parsererror div")?.textContent;
  if (fault)
    return `it is not well-formed XML: ${fault.trim().split("\n")[0].replace(/:\s*$/, "")}`;
  if (!(root instanceof SVGSVGElement)) return "its root element is not <svg>";
  root.pauseAnimations();
  root.setCurrentTime(0);
  const given = (["width", "height"] as const).map((side) => {
    const length = root.computedStyleMap().get(side);
    return length instanceof CSSUnitValue && length.unit === "px" ? length.value : Number.NaN;
  });
  const box = [root.viewBox.baseVal.width, root.viewBox.baseVal.height];
  const hasBox = box[0] > 0 && box[1] > 0;
  const zoom = hasBox ? given[0] / box[0] || given[1] / box[1] || 1 : 1;
  const [width, height] = (hasBox ? box : [300, 150]).map((side, at) =>
    given[at] >= 0 ? given[at] : side * zoom,
  );
  const scale = Math.min(1, 2 ** Math.floor(Math.log2(maxSide / Math.max(width, height))));
  const rules = {
    width: `${width}px`,
    height: `${height}px`,
    "max-width": "none",
    "max-height": "none",
  };
  const shrink = scale < 1 ? { scale: `${scale}`, "transform-origin": "0 0" } : {};
  for (const [name, value] of Object.entries({ ...rules, ...shrink }))
    root.style.setProperty(name, value, "important");
  // Lengths in other units than pixels come with a float's error.
  return { width: Math.ceil(width - 1e-3), height: Math.ceil(height - 1e-3), scale };
}

/** SVG that was cut out of a web page has no namespaces, which XML needs. */
function withNamespaces(text: string): string {
  const [root = ""] =
    /<svg(?=[\s/>])(?:"[^"]*"|'[^']*'|[^>"'])*/.exec(text.replace(/<!--.*?-->/gs, "")) ?? [];
  const spaces = { xmlns: "2000/svg", "xmlns:xlink": "1999/xlink" };
  const missing = Object.entries(spaces)
    .filter(([name]) => !new RegExp(`\\s${name}\\s*=`).test(root))
    .map(([name, path]) => ` ${name}="http://www.w3.org/${path}"`);
  return root ? text.replace(root, () => `<svg${missing.join("")}${root.slice(4)}`) : text;
}

/** Answers every request of the tab. Returns the list of those that fail the drawing. */
async function serve({ devtools, id }: Tab, url: string, source: SvgSource): Promise<Error[]> {
  const failures: Error[] = [];
  let hasLoaded = false;
  async function respond({ request, resourceType, frameId }: Protocol.Fetch.RequestPausedEvent) {
    if (resourceType === "Document" && frameId === id) {
      if (hasLoaded) return undefined;
      hasLoaded = true;
      return {
        body: Buffer.from(withNamespaces(source.text)),
        type: "image/svg+xml;charset=utf-8",
      };
    }
    if (request.url === `${ORIGIN}/favicon.ico`) return undefined;
    if (request.url === url) return undefined;
    const { origin, pathname, href } = new URL(request.url);
    const body = Buffer.from(await source.load(origin === ORIGIN ? pathname : href));
    return { body, type: TYPES[pathname.split(".").at(-1)?.toLowerCase() ?? ""] };
  }
  devtools.on("Fetch.requestPaused", async (event) => {
    const { requestId, resourceType } = event;
    const response = await respond(event).catch((error: Error) => {
      // Many files import a web font, and are legible without it.
      if (resourceType === "Font" || resourceType === "Stylesheet")
        console.warn(`paintwire: ${error.message}; it is drawn without that`);
      else failures.push(error);
    });
    if (!response) return devtools.post("Fetch.failRequest", { requestId, errorReason: "Aborted" });
    const responseHeaders = [
      { name: "Content-Security-Policy", value: POLICY },
      { name: "Cache-Control", value: "no-store" },
      ...(response.type ? [{ name: "Content-Type", value: response.type }] : []),
    ];
    const body = response.body.toString("base64");
    devtools.post("Fetch.fulfillRequest", { requestId, responseCode: 200, responseHeaders, body });
  });
  await devtools.send("Fetch.enable", {});
  return failures;
}

function enlarge(layer: Layer, by: number): Layer {
  const transform = (layer.transform ?? [1, 0, 0, 1, 0, 0]).map((value) => value * by);
  return { ...layer, transform, layers: layer.layers?.map((inner) => enlarge(inner, by)) };
}

async function render(tab: Tab, importer: Importer, source: SvgSource): Promise<SvgScene> {
  const url = `${ORIGIN}${source.base}drawing`;
  const failures = await serve(tab, url, source);
  const color = { r: 0, g: 0, b: 0, a: 0 };
  await tab.devtools.send("Emulation.setDefaultBackgroundColorOverride", { color });
  await tab.navigate(url);
  const sized = await tab.evaluate(sizeDrawing, [MAX_WINDOW_SIDE]);
  if (typeof sized === "string") throw new TypeError(sized);
  const { scale, ...size } = sized;
  if (!size.width || !size.height) return size;
  const window = { width: Math.ceil(size.width * scale), height: Math.ceil(size.height * scale) };
  await tab.resize(window);
  const { capture, notes } = await captureStill(tab, scale);
  if (failures.length > 0) throw failures[0];

  const layers = capture.manifest.layers.map((layer) => enlarge(layer, 1 / scale));
  const vectors = withLayers({ ...capture, manifest: { ...size, layers } }, notes);
  const scene = await importer.convertVectors(vectors);
  if (scene) return { ...size, scene };
  // A patch over other layers would show what is translucent twice, so it is all of the drawing.
  const patch = { pixels: true, size: [window.width, window.height] };
  const manifest = { ...window, layers: [patch, ...notes] };
  const pixels = await importer.convertWithPixels(
    { manifest, files: new Map() },
    await tab.screenshot(),
  );
  pixels.layers[0].fields.scale = 1 / scale;
  return { ...size, scene: pixels };
}

/** A browser and an importer, which drawings use one after another. */
class Renderer {
  #queue: Promise<unknown> = Promise.resolve();
  #tools?: { browser: Browser; importer: Importer };
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly sandbox: boolean) {}

  render(source: SvgSource): Promise<SvgScene> {
    const result = this.#queue.then(() => this.#render(source));
    this.#queue = result.catch(() => {});
    return result;
  }

  async #render(source: SvgSource): Promise<SvgScene> {
    clearTimeout(this.#timer);
    const options = { sandbox: this.sandbox, offline: true };
    this.#tools ??= { importer: new Importer(), browser: await Browser.launch(options) };
    const { browser, importer } = this.#tools;
    let tab: Tab | undefined;
    try {
      tab = await Tab.open(browser, DEFAULT_SIZE);
      return await render(tab, importer, source);
    } catch (error) {
      if (!(error instanceof LargeFontsError)) throw error;
      // Its subsets would be of no use to the next drawing.
      return await withBrowser({ ...options, characters: error.characters }, async (own) =>
        render(await Tab.open(own, DEFAULT_SIZE), importer, source),
      );
    } finally {
      // If that fails the browser is broken, and the next drawing gets another.
      await (tab?.close() ?? Promise.reject()).catch(() => this.#stop());
      this.#timer = setTimeout(() => this.#stop(), LINGER_MS);
    }
  }

  async #stop(): Promise<void> {
    const tools = this.#tools;
    this.#tools = undefined;
    tools?.importer.close();
    await tools?.browser.close();
  }
}

const [sandboxed, unsandboxed] = [new Renderer(true), new Renderer(false)];

export function renderSvg(source: SvgSource, options: BrowserOptions): Promise<SvgScene> {
  return (wantsSandbox(options) ? sandboxed : unsandboxed).render(source);
}
