// Lottie, through lottie-web's canvas renderer.
import { readFileSync } from "node:fs";
import { compileFunction } from "node:vm";
import type { AnimationItem, LottiePlayer } from "lottie-web";
import { Animation } from "../canvas/animation.js";
import { registerFilter } from "../canvas/filter.js";
import { Image } from "../canvas/image.js";
import type { Session } from "../producer/session.js";
import { type DocumentOptions, loadAsset } from "./assets.js";
import { findPeer } from "./peers.js";

/** lottie-web's luma mattes name this SVG filter. */
const LUMA_FILTER = "__lottie_element_luma_buffer";
const LUMA_MATRIX = Array(4).fill([0.3, 0.3, 0.3, 0, 0]).flat();

export interface LottieData {
  w: number;
  h: number;
  /** Frames a second. */
  fr: number;
  layers: unknown[];
  assets?: { p?: string; u?: string; e?: number }[];
}

export interface LottieOptions extends DocumentOptions {
  /** Expressions are JavaScript that runs with this process's rights, so they are off by default. */
  expressions?: boolean;
  /** Called after each frame. */
  progress?(done: number, total: number): void;
}

/** lottie-web, unpatched, with as much of a page as it looks for. No global changes. */
export function loadLottie(
  createCanvas: (width?: number, height?: number) => unknown,
  createImage: () => unknown = () => new Image(),
): LottiePlayer {
  const element = () => ({ style: {}, setAttribute() {}, appendChild() {} });
  const document = {
    readyState: "complete",
    body: null as unknown,
    createElement: (tag: string) =>
      tag === "canvas" ? createCanvas() : tag === "img" ? createImage() : element(),
    createElementNS: element,
    getElementsByTagName: () => [],
    getElementsByClassName: () => [],
  };
  const surroundings = {
    module: { exports: {} },
    exports: {},
    document,
    navigator: { userAgent: "" },
    window: { requestAnimationFrame() {} },
    OffscreenCanvas: new Proxy(Object, {
      construct: (_, [width, height]) => createCanvas(width, height) as object,
    }),
  };
  const filename = findPeer("lottie-web/build/player/lottie_canvas.js", "Lottie");
  compileFunction(readFileSync(filename, "utf8"), Object.keys(surroundings), { filename })(
    ...Object.values(surroundings),
  );
  registerFilter(LUMA_FILTER, { matrix: LUMA_MATRIX });
  // With a body it would wait for the page's fonts. Only luma mattes need one, and they come later.
  const player = surroundings.module.exports as LottiePlayer;
  return {
    ...player,
    loadAnimation(settings) {
      document.body = null;
      const item = player.loadAnimation(settings);
      document.body = element();
      return item;
    },
  };
}

async function embedImages({ assets = [] }: LottieData, options: DocumentOptions): Promise<void> {
  for (const asset of assets) {
    if (!asset.p) continue;
    const bytes = await loadAsset(
      asset.p.startsWith("data:") ? asset.p : (asset.u ?? "") + asset.p,
      options,
    );
    Object.assign(asset, {
      e: 1,
      u: "",
      p: `data:;base64,${Buffer.from(bytes).toString("base64")}`,
    });
  }
}

/** Resolves once its images are there, and rejects with the first error that it reports. */
function whenLoaded(item: AnimationItem, hasImages: boolean, errors: Error[]): Promise<void> {
  return new Promise((resolve, reject) => {
    item.addEventListener("error", (event: unknown) => {
      errors.push((event as { nativeError: Error }).nativeError);
      reject(errors[0]);
    });
    if (item.isLoaded && !hasImages) resolve();
    item.addEventListener(hasImages ? "loaded_images" : "DOMLoaded", () => resolve());
  });
}

/** Records every frame once. `ctx.drawAnimation` then plays them at `data.fr` frames a second. */
export async function recordLottie(
  session: Session,
  given: LottieData,
  options: LottieOptions = {},
): Promise<Animation> {
  if (!(given?.w > 0 && given.h > 0 && given.fr > 0 && Array.isArray(given.layers))) {
    throw new TypeError("it is not a Lottie animation: it needs w, h, fr and layers");
  }
  const data = structuredClone(given);
  await embedImages(data, options);
  const canvas = session.createOffscreenCanvas(data.w, data.h);
  const item = loadLottie((width, height) =>
    session.createOffscreenCanvas(width, height),
  ).loadAnimation({
    renderer: "canvas",
    autoplay: false,
    animationData: data,
    rendererSettings: {
      context: canvas.getContext("2d"),
      clearCanvas: true,
      runExpressions: options.expressions === true,
    },
  } as never);
  const errors: Error[] = [];
  await whenLoaded(item, data.assets?.some(({ p }) => p) ?? false, errors);
  if (!(item.totalFrames >= 1)) throw new TypeError("the animation has no frames");
  const animation = new Animation(canvas);
  for (let frame = 0; frame < item.totalFrames; frame++) {
    item.goToAndStop(frame, true);
    if (errors.length > 0) throw errors[0];
    animation.addFrame();
    options.progress?.(frame + 1, item.totalFrames);
  }
  item.destroy();
  return animation;
}
