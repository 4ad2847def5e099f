// Lottie, through lottie-web's canvas renderer.
import { readFileSync } from "node:fs";
import { compileFunction } from "node:vm";
import type { AnimationItem, LottiePlayer } from "lottie-web";
import { Animation } from "../canvas/animation.js";
import type { Canvas } from "../canvas/canvas.js";
import { Image, loadImage } from "../canvas/image.js";
import { PAINT_IMAGE } from "../canvas/image-source.js";
import { registerFilter } from "../paint/filter.js";
import type { Session } from "../session/session.js";
import { type DocumentOptions, loadAsset } from "./assets.js";
import { AnimationLoader, type CanvasMaker, createDomShim } from "./dom-shim.js";
import { findPeer } from "./peers.js";
import { ReadTracker } from "./read-tracker.js";
import type { Frames } from "./sandbox.js";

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
  /** Runs the file's expressions with this process's rights, which is faster than the sandbox. */
  trusted?: boolean;
  /** Called after each frame. */
  progress?(done: number, total: number): void;
}

function readLibrary(): string {
  registerFilter(LUMA_FILTER, { matrix: LUMA_MATRIX });
  return readFileSync(findPeer("lottie-web/build/player/lottie_canvas.js", "Lottie"), "utf8");
}

/** lottie-web, unpatched, with a page of its own. No global changes. */
export function loadLottie(
  createCanvas: CanvasMaker,
  createImage: () => unknown = () => new Image(),
): LottiePlayer {
  const { globals, start } = createDomShim(createCanvas, createImage);
  compileFunction(readLibrary(), Object.keys(globals))(...Object.values(globals));
  const player = globals.module.exports as LottiePlayer;
  return { ...player, loadAnimation: (settings) => start(player, settings) };
}

/** Loads them ahead, so that no frame waits. Each asset is left with its image's index and size. */
async function loadImages({ assets = [] }: LottieData, options: DocumentOptions): Promise<Image[]> {
  const images = [];
  if (!Array.isArray(assets))
    throw new TypeError("the animation is malformed: assets is not a list");
  for (const asset of assets) {
    if (typeof asset?.p !== "string" || !asset.p) continue;
    const reference = asset.p.startsWith("data:") ? asset.p : (asset.u ?? "") + asset.p;
    const image = await loadImage(await loadAsset(reference, options));
    Object.assign(asset, {
      e: 1,
      u: "",
      p: `data:${images.length}:${image.width}:${image.height}`,
    });
    images.push(image);
  }
  return images;
}

function directFrames(
  session: Session,
  canvas: Canvas,
  data: LottieData,
  images: Image[],
  runExpressions: boolean,
): Frames {
  const loader = new AnimationLoader();
  const createImage = () => ({
    addEventListener: loader.listen,
    set src(reference: string) {
      const image = images[Number(reference.split(":")[1])];
      Object.assign(this, {
        width: image.width,
        height: image.height,
        [PAINT_IMAGE]: () => image[PAINT_IMAGE](),
      });
    },
  });
  const item = loadLottie(
    (width, height) => session.createOffscreenCanvas(width, height),
    createImage,
  ).loadAnimation({
    renderer: "canvas",
    autoplay: false,
    animationData: data,
    rendererSettings: { context: canvas.getContext("2d"), clearCanvas: true, runExpressions },
  } as never);
  return { count: item.totalFrames, draw: loader.watch(item), close: () => item.destroy() };
}

function hasExpressions(data: LottieData): boolean {
  return JSON.stringify(data).includes('"x":"');
}

/** lottie-web's own errors name nothing in the file, so this plays it again, watching its reads. */
function findFault(session: Session, data: LottieData): string | undefined {
  const tracker = new ReadTracker();
  const createCanvas = (width?: number, height?: number) =>
    session.createOffscreenCanvas(width, height);
  const loader = new AnimationLoader();
  const createImage = () => ({ addEventListener: loader.listen, [PAINT_IMAGE]: () => null });
  const context = createCanvas(data.w, data.h).getContext("2d");
  const item = loadLottie(createCanvas, createImage).loadAnimation({
    renderer: "canvas",
    autoplay: false,
    rendererSettings: { context, clearCanvas: true, runExpressions: false },
  } as never) as AnimationItem & { setupAnimation(data: object): void };
  let fault: string | undefined;
  item.addEventListener("error", () => {
    fault ??= tracker.lastRead;
  });
  try {
    item.setupAnimation(tracker.watch(data));
    const draw = loader.watch(item);
    for (let frame = 0; frame < item.totalFrames; frame++) draw(frame);
  } catch {
    fault ??= tracker.lastRead;
  }
  return fault;
}

async function recordFrames(
  session: Session,
  data: LottieData,
  images: Image[],
  { trusted = false, progress }: LottieOptions,
): Promise<Animation> {
  const canvas = session.createOffscreenCanvas(data.w, data.h);
  const sandbox = () => import("./sandbox.js");
  const frames =
    hasExpressions(data) && !trusted
      ? await (await sandbox()).sandboxedFrames(session, canvas, readLibrary(), data, images)
      : directFrames(session, canvas, data, images, trusted);
  const animation = new Animation(canvas);
  for (let frame = 0; frame < frames.count; frame++) {
    frames.draw(frame);
    animation.addFrame();
    progress?.(frame + 1, frames.count);
  }
  frames.close();
  return animation;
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
  const images = await loadImages(data, options);
  // lottie-web changes what it is given.
  const animation = await recordFrames(session, structuredClone(data), images, options).catch(
    (cause) => {
      // A RangeError is from one of our limits, and names it.
      const fault = !(cause instanceof RangeError) && findFault(session, data);
      throw fault ? new TypeError(`the animation is malformed: ${fault}`, { cause }) : cause;
    },
  );
  if (animation.frameCount === 0) throw new TypeError("the animation has no frames");
  return animation;
}
