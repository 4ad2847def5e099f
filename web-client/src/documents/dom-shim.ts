// The part of the DOM that lottie-web needs, in this process or in the sandbox.
import type { AnimationItem, LottiePlayer } from "lottie-web";

/** From the sandbox: a handle, a method or an attribute, its values, and a handle for its result. */
export type Call = [target: number, name: string, values: unknown[], result?: number];

/** All that the sandbox may do to a context, besides making gradients and reading its matrix. */
export const CONTEXT_METHODS =
  `beginPath bezierCurveTo clearRect clip closePath drawImage fill fillRect lineTo
  moveTo rect restore save setLineDash setTransform stroke transform translate fillText strokeText`.split(
    /\s+/,
  );
export const CONTEXT_ATTRIBUTES =
  `fillStyle filter font globalAlpha globalCompositeOperation lineCap
  lineDashOffset lineJoin lineWidth miterLimit strokeStyle`.split(/\s+/);

export type CanvasMaker = (width?: number, height?: number) => unknown;

/** `start` takes the place of the player's `loadAnimation`. */
export function createDomShim(createCanvas: CanvasMaker, createImage: () => unknown) {
  const element = () => ({ style: {}, setAttribute() {}, appendChild() {} });
  const makers: Record<string, (() => unknown) | undefined> = {
    canvas: createCanvas,
    img: createImage,
  };
  const document = {
    readyState: "complete",
    body: null as unknown,
    createElement: (tag: string) => (makers[tag] ?? element)(),
    createElementNS: element,
    getElementsByTagName: () => [],
    getElementsByClassName: () => [],
  };
  const globals = {
    module: { exports: {} },
    exports: {},
    document,
    navigator: { userAgent: "" },
    window: { requestAnimationFrame() {} },
    OffscreenCanvas: new Proxy(Object, {
      construct: (_, [width, height]) => createCanvas(width, height) as object,
    }),
  };
  // With a body it would wait for the page's fonts. Only luma mattes need one, and they come later.
  const start = (player: LottiePlayer, settings: object): AnimationItem => {
    document.body = null;
    const item = player.loadAnimation(settings as never);
    document.body = element();
    return item;
  };
  return { globals, start };
}

/** Finishes loading an animation whose images were loaded ahead, by firing their load events. */
export class AnimationLoader {
  readonly #onLoad: (() => void)[] = [];
  readonly #errors: Error[] = [];

  /** The `addEventListener` of those images. */
  readonly listen = (type: string, listener: () => void): void => {
    if (type === "load") this.#onLoad.push(listener);
  };

  /** Returns a function that draws a frame, and throws what lottie-web would only report. */
  watch(item: AnimationItem): (frame: number) => void {
    item.addEventListener("error", (event: unknown) =>
      this.#errors.push((event as { nativeError: Error }).nativeError),
    );
    for (const listener of this.#onLoad) listener();
    if (!item.isLoaded) throw new Error("lottie-web cannot load it");
    return (frame) => {
      item.goToAndStop(frame, true);
      if (this.#errors.length > 0) throw this.#errors[0];
    };
  }
}
