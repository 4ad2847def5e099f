// Runs inside the sandbox, around lottie-web. Its canvases draw nothing: they list their calls.
import type { LottiePlayer } from "lottie-web";
import {
  AnimationLoader,
  type Call,
  CONTEXT_ATTRIBUTES,
  CONTEXT_METHODS,
  createDomShim,
} from "./dom-shim.js";

declare function measure(font: string, text: string): number;

let calls: Call[] = [];
let lastHandle = 0;
let drawFrame: (frame: number) => void;
const loader = new AnimationLoader();

/** Stands for an object outside the sandbox, and is serialized as that object's number. */
class Handle {
  readonly handle = ++lastHandle;

  toJSON() {
    return { handle: this.handle };
  }

  call(name: string, values: unknown[]): void {
    calls.push([this.handle, name, values]);
  }

  make<Made extends Handle>(made: Made, name: string, values: unknown[]): Made {
    calls.push([this.handle, name, values, made.handle]);
    return made;
  }
}

const page = new Handle();

class Gradient extends Handle {
  addColorStop(...values: unknown[]): void {
    this.call("addColorStop", values);
  }
}

class Context extends Handle {
  declare font: string;

  constructor(readonly canvas: Canvas) {
    super();
  }

  createLinearGradient = (...values: number[]) =>
    this.make(new Gradient(), "createLinearGradient", values);
  createRadialGradient = (...values: number[]) =>
    this.make(new Gradient(), "createRadialGradient", values);
  getTransform = () => this.make(new Handle(), "getTransform", []);
  measureText = (text: string) => ({ width: measure(this.font, text) });
}

function listAttributes(prototype: Handle, names: string[]): void {
  for (const name of names) {
    const kept = `_${name}`;
    Object.defineProperty(prototype, name, {
      get() {
        return this[kept];
      },
      set(value) {
        this[kept] = value;
        this.call(name, [value]);
      },
    });
  }
}

class Canvas extends Handle {
  declare width: number;
  declare height: number;
  #context?: Context;

  getContext(): Context {
    this.#context ??= this.make(new Context(this), "getContext", ["2d"]);
    return this.#context;
  }
}

/** Its `src` is the number of an image that the other side has loaded. */
class GuestImage extends Handle {
  addEventListener = loader.listen;

  set src(reference: string) {
    const [, index, width, height] = reference.split(":").map(Number);
    Object.assign(page.make(this, "image", [index]), { width, height });
  }
}

for (const name of CONTEXT_METHODS) {
  Reflect.set(Context.prototype, name, function (this: Context, ...values: unknown[]) {
    calls.push([this.handle, name, values]);
  });
}
listAttributes(Context.prototype, CONTEXT_ATTRIBUTES);
listAttributes(Canvas.prototype, ["width", "height"]);

function createCanvas(width = 300, height = 150, name = "createCanvas"): Canvas {
  return Object.assign(page.make(new Canvas(), name, []), { width, height });
}

const { globals, start } = createDomShim(createCanvas, () => new GuestImage());

Object.assign(globalThis, globals, {
  setInterval() {},
  clearInterval() {},
  setTimeout() {},
  console: { log() {}, warn() {} },

  /** Returns the number of frames. */
  load(animationData: { w: number; h: number }): number {
    const context = createCanvas(animationData.w, animationData.h, "target").getContext();
    const settings = {
      renderer: "canvas",
      autoplay: false,
      animationData,
      rendererSettings: { context, clearCanvas: true },
    };
    const item = start(globals.module.exports as LottiePlayer, settings);
    drawFrame = loader.watch(item);
    return item.totalFrames;
  },

  /** Returns the calls since the last frame. */
  draw(frame: number): string {
    drawFrame(frame);
    const text = JSON.stringify(calls);
    calls = [];
    return text;
  },
});
