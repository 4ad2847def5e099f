// `paintwire convert`, as a child process that turns captures into scenes.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { fromBinary } from "@bufbuild/protobuf";
import { bytesOf } from "../../base/bytes.js";
import { ClientEnvelopeSchema, CommandListSchema } from "../../generated/paintwire_pb.js";
import type { Scene } from "../../producer/scene.js";
import { findPaintwire } from "../chromium/programs.js";
import { type Capture, hasPixels, withScreenshot } from "../layers/manifest.js";
import { ImportedResources } from "./resources.js";

/** A recording's header, and each chunk's, has this size. */
const HEADER_BYTES = 16;
const ENVELOPE_CHUNK = 1;

async function* readEnvelopes(recording: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let [held, skip, needed] = [0, HEADER_BYTES, 2 * HEADER_BYTES];
  for await (const part of recording) {
    parts.push(part);
    held += part.length;
    if (held < needed) continue;
    let rest = Buffer.concat(parts).subarray(skip);
    for (;;) {
      needed = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : rest.readUInt32LE(4));
      if (rest.length < needed) break;
      if (rest.readUInt32LE(0) === ENVELOPE_CHUNK) yield rest.subarray(HEADER_BYTES, needed);
      rest = rest.subarray(needed);
    }
    [parts, held, skip] = [[rest], rest.length, 0];
  }
}

async function* readScenes(recording: AsyncIterable<Buffer>): AsyncGenerator<Scene, undefined> {
  const resources = new ImportedResources();
  const parts: Uint8Array[] = [];
  for await (const envelope of readEnvelopes(recording)) {
    const { body } = fromBinary(ClientEnvelopeSchema, envelope);
    if (body.case !== "commands") continue;
    parts.push(body.value.data);
    if (body.value.more) continue;
    for (const command of fromBinary(CommandListSchema, Buffer.concat(parts.splice(0))).commands) {
      const scene = resources.apply(command);
      if (scene) yield scene;
    }
  }
}

interface Converter {
  child: ChildProcessWithoutNullStreams;
  scenes: AsyncGenerator<Scene, undefined>;
  /** What it said before it ended. */
  complaint: Promise<string>;
}

function startConverter(program: string): Converter {
  const child = spawn(program, ["convert"]);
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    said += text;
  });
  child.stdin.on("error", () => {});
  const complaint = new Promise<string>((resolve) => {
    child.on("error", ({ message }) => resolve(message));
    child.on("close", (code, signal) =>
      resolve(said.trim() || `paintwire ended: ${signal ?? code}`),
    );
  });
  return { child, scenes: readScenes(child.stdout), complaint };
}

/** Scenes share the resources that their captures have in common. One call at a time. */
export class Importer {
  readonly #program = findPaintwire();
  #converter?: Converter;

  async convert({ manifest, files }: Capture): Promise<Scene> {
    this.#converter ??= startConverter(this.#program);
    const { child, scenes, complaint } = this.#converter;
    const fields = [...files, ["layers.json", JSON.stringify(manifest)]].flat();
    for (const field of fields) {
      const bytes = typeof field === "string" ? Buffer.from(field) : field;
      child.stdin.write(bytesOf(Uint32Array.of(bytes.length)));
      child.stdin.write(bytes);
    }
    const { value: scene } = await scenes.next();
    if (scene) return scene;
    this.#converter = undefined;
    throw new Error(await complaint);
  }

  /** Undefined if the capture needs a screenshot, for what paint ops cannot express. */
  async convertVectors(capture: Capture): Promise<Scene | undefined> {
    if (hasPixels(capture.manifest.layers)) return undefined;
    // Any other failure comes again with the screenshot.
    return this.convert(capture).catch(() => undefined);
  }

  convertWithPixels(capture: Capture, screenshot: Buffer): Promise<Scene> {
    return this.convert(withScreenshot(capture, screenshot));
  }

  close(): void {
    this.#converter?.child.kill();
    this.#converter = undefined;
  }
}
