// Lottie expressions are JavaScript from a file that may be anyone's. So lottie-web runs them in
// QuickJS, inside WebAssembly, and only a list of canvas calls comes out.
import { newQuickJSWASMModuleFromVariant } from "quickjs-emscripten-core";
import type { Canvas } from "../canvas/canvas.js";
import type { Image } from "../canvas/image.js";
import type { Session } from "../session/session.js";
import { type Call, CONTEXT_ATTRIBUTES, CONTEXT_METHODS } from "./dom-shim.js";
import guest from "./sandbox-guest.ts?inline";

const MEMORY_BYTES = 2 ** 30;
const STEP_MS = 30_000;
const PAGE_HANDLE = 1;
const ATTRIBUTES = new Set([...CONTEXT_ATTRIBUTES, "width", "height"]);
const METHODS = new Set([
  ...CONTEXT_METHODS,
  ...["addColorStop", "createLinearGradient", "createRadialGradient", "getContext", "getTransform"],
  ...["createCanvas", "image", "target"],
]);

export interface Frames {
  count: number;
  draw(frame: number): void;
  close(): void;
}

function replay(calls: Call[], objects: Map<number, object>): void {
  const resolve = (value: unknown) => {
    const handle = (value as { handle?: number } | null)?.handle;
    return handle === undefined ? value : objects.get(handle);
  };
  for (const [handle, name, given, result] of calls) {
    const target = objects.get(handle) ?? {};
    const values = given.map(resolve);
    if (ATTRIBUTES.has(name)) {
      Reflect.set(target, name, values[0]);
    } else if (METHODS.has(name)) {
      const made = Reflect.apply(Reflect.get(target, name), target, values);
      if (result) objects.set(result, made as object);
    } else {
      throw new Error("an expression tried to do more than draw");
    }
  }
}

/** `library` is lottie-web's source. Each asset of `data` names its image as `data:INDEX:WIDTH:HEIGHT`. */
export async function sandboxedFrames(
  session: Session,
  canvas: Canvas,
  library: string,
  data: object,
  images: Image[],
): Promise<Frames> {
  const engine = await newQuickJSWASMModuleFromVariant(
    import("@jitl/quickjs-wasmfile-release-sync") as never,
  );
  const sandbox = engine.newContext();
  let deadline = 0;
  sandbox.runtime.setMemoryLimit(MEMORY_BYTES);
  sandbox.runtime.setInterruptHandler(() => performance.now() > deadline);
  const evaluate = (code: string) => {
    deadline = performance.now() + STEP_MS;
    return sandbox
      .unwrapResult(sandbox.evalCode(code, "lottie.js", { type: "global" }))
      .consume(sandbox.dump);
  };

  const measurer = session.createOffscreenCanvas().getContext("2d");
  const measure = sandbox.newFunction("measure", (font, text) => {
    measurer.font = sandbox.getString(font);
    return sandbox.newNumber(measurer.measureText(sandbox.getString(text)).width);
  });
  sandbox.setProp(sandbox.global, "measure", measure);
  const page = {
    target: () => canvas,
    createCanvas: () => session.createOffscreenCanvas(),
    image: (index: unknown) => images[Number(index)],
  };
  const objects = new Map<number, object>([[PAGE_HANDLE, page]]);
  evaluate(guest);
  evaluate(`${library};0`);
  return {
    count: Number(evaluate(`load(JSON.parse(${JSON.stringify(JSON.stringify(data))}))`)),
    draw: (frame) => replay(JSON.parse(evaluate(`draw(${frame})`)), objects),
    // The whole engine goes with the last reference to it.
    close: () => objects.clear(),
  };
}
