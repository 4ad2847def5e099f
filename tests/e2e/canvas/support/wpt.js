// Runs one page of web-platform-tests in Node: its own scripts and its own testharness.js, with as
// little of a document around them as they ask for. The canvases and images are ours.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createContext, Script } from "node:vm";
import * as paintwire from "paintwire";

const TIMEOUT_MS = 60_000;
/** A 100 by 50 canvas here has the corner of four tiles in its middle. */
const [CORNER_X, CORNER_Y] = [206, 231];

const scripts = new Map();
const fonts = new Set();

function attributesOf(tag) {
  return Object.fromEntries(
    [...tag.matchAll(/([\w:-]+)="([^"]*)"/g)].map((match) => match.slice(1)),
  );
}

/** Makes the canvas give the pixels that it has when it lies across a tile corner. */
function moveAcrossCorner(session, canvas) {
  const getContext = canvas.getContext.bind(canvas);
  const { getImageData } = paintwire.CanvasRenderingContext2D.prototype;
  canvas.getContext = (...values) => {
    const context = getContext(...values);
    context.getImageData = function (x, y, width, height, settings) {
      // The plain call checks the arguments, and gives the result its size.
      // biome-ignore lint/complexity/noArguments: their number is among what is checked
      const result = getImageData.apply(this, arguments);
      const large = session.createOffscreenCanvas(
        CORNER_X + canvas.width,
        CORNER_Y + canvas.height,
      );
      large.getContext("2d").drawImage(canvas, CORNER_X, CORNER_Y);
      const all = large.getContext("2d").getImageData(0, 0, large.width, large.height);
      const [left, top] = [
        [x, width],
        [y, height],
      ].map(([at, size]) => Math.trunc(at) + Math.min(Math.trunc(size), 0));
      const part = session.createOffscreenCanvas(result.width, result.height).getContext("2d");
      part.putImageData(all, -CORNER_X - left, -CORNER_Y - top);
      return part.getImageData(0, 0, result.width, result.height, settings ?? result);
    };
    return context;
  };
}

function createPage(session, checkout, file, html, acrossCorner) {
  const locate = (address) =>
    /^(data|blob):|^$/.test(address)
      ? address
      : join(address.startsWith("/") ? checkout : dirname(file), address);
  class Image extends paintwire.Image {
    set src(address) {
      super.src = locate(address);
    }
    removeAttribute() {
      super.src = "";
    }
  }
  const addFont = (family, address) => {
    if (!fonts.has(family)) paintwire.registerFont(locate(address), { family });
    fonts.add(family);
  };
  for (const [, family, address] of html.matchAll(/font-family: (\w+);\s*src: url\("(.*?)"\)/g))
    addFont(family, address);

  const elements = new Map();
  for (const [tag, name] of html
    .replace(/<script>.*?<\/script>/gs, "")
    .matchAll(/<(canvas|img|image)\s[^>]*>/g)) {
    const attributes = attributesOf(tag);
    if (attributes.id === "expected") continue;
    const element = name === "canvas" ? session.createCanvas() : new Image();
    if (name === "canvas")
      for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
    else element.src = attributes.src ?? attributes["xlink:href"] ?? "";
    if (name === "canvas" && acrossCorner) moveAcrossCorner(session, element);
    elements.set(attributes.id, element);
  }
  const plain = () => ({ setAttribute() {}, removeAttribute() {}, appendChild() {} });
  const createElement = (name) =>
    name === "canvas"
      ? session.createOffscreenCanvas()
      : /^im(g|age)$/.test(name)
        ? new Image()
        : plain();
  const document = {
    body: { ...plain(), parentNode: plain() },
    getElementById: (id) => elements.get(id),
    getElementsByTagName: () => [],
    createElement,
    createElementNS: (_, name) => createElement(name),
    fonts: { add: ({ family, address }) => addFont(family, address), ready: Promise.resolve() },
  };
  class FontFace {
    constructor(family, source) {
      Object.assign(this, { family, address: source.replace(/^url\(["']?|["']?\)$/g, "") });
    }
    async load() {
      return this;
    }
  }
  return { elements: [...elements.values()], globals: { document, Image, FontFace } };
}

function sharedScript(path) {
  if (!scripts.has(path))
    scripts.set(path, new Script(readFileSync(path, "utf8"), { filename: path }));
  return scripts.get(path);
}

/** Resolves to why the page failed, or to undefined if all of its tests passed. */
export async function runPage(session, checkout, name, { acrossCorner = false } = {}) {
  const file = join(checkout, "html/canvas/element", name);
  const html = readFileSync(file, "utf8");
  const { elements, globals } = createPage(session, checkout, file, html, acrossCorner);
  const listeners = [];
  const window = createContext({
    ...paintwire,
    ...{ TypeError, RangeError, DOMException, Uint8ClampedArray, URL, setTimeout, clearTimeout },
    addEventListener: (type, listener) => type === "load" && listeners.push(listener),
  });
  new Script("var self = this, window = this").runInContext(window);
  // Without a document, the harness keeps its results to itself.
  sharedScript(join(checkout, "resources/testharness.js")).runInContext(window);
  sharedScript(join(checkout, "html/canvas/resources/canvas-tests.js")).runInContext(window);
  Object.assign(window, globals);

  let timer;
  const outcome = new Promise((resolve) => {
    timer = setTimeout(resolve, TIMEOUT_MS, "it timed out");
    window.add_completion_callback((tests) => {
      const failed = tests.find(({ status }) => status !== 0);
      resolve(tests.length === 0 ? "it ran no test" : failed && `${failed.message}`);
    });
  });
  for (const [, code] of html.matchAll(/<script>(.*?)<\/script>/gs))
    new Script(code).runInContext(window);
  await Promise.allSettled(elements.map((element) => element.decode?.()));
  for (const listener of listeners) listener();
  return outcome.finally(() => {
    clearTimeout(timer);
    for (const element of elements) element.remove?.();
  });
}
