// Builds the package's modules into dist, and the pages that the server embeds into dist/app.
// Runs through `npm run build`, which puts buf and protoc-gen-es on PATH.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

// Buf comes from npm, unlike protoc, so that an install from git needs nothing but Node.
function generateMessages() {
  // TypeScript for the package, and JavaScript for tests that speak the protocol themselves.
  const opt = ["target=js+ts", "import_extension=js"];
  const plugins = [{ local: "protoc-gen-es", out: "src/generated", opt }];
  const template = JSON.stringify({ version: "v2", plugins });
  execFileSync("buf", ["generate", "../codec/protocol", "--template", template], {
    stdio: "inherit",
  });
}

function compileToWasm(name, sources) {
  const target = ["--target=wasm32", "-msimd128", "-mbulk-memory", "-ffreestanding", "-nostdlib"];
  const linking = "-Wl,--no-entry,--stack-first,--strip-all";
  const output = ["-o", `src/generated/${name}.wasm`];
  const options = [...target, "-O2", "-Wall", "-I..", "-Iwasm/include", linking, ...output];
  return spawnSync("clang", [...options, ...sources], { stdio: "inherit" }).status === 0;
}

// The viewer's tile decoder and its axes are the server's own, with wasm/ in place of libraries.
function compileSharedCode() {
  const inCodec = (folder, names) => names.map((name) => `../codec/${folder}/${name}.c`);
  const decoder = inCodec("tile", ["decoder", "glyphs", "masks", "pixel_reader", "planar/restore"]);
  const axes = inCodec("axes", ["axes", "categories", "frame", "text", "ticks", "time_ticks"]);
  return (
    compileToWasm("tile-decoder", [...decoder, "wasm/exports.c", "wasm/runtime.c"]) &&
    compileToWasm("axes", [...axes, "wasm/axes.c"])
  );
}

// `import text from "./file?inline"` gives the file, bundled, as a string. A worker and styles
// that travel inside the module work from any origin and with any bundler.
const inline = {
  name: "inline",
  setup(builder) {
    builder.onResolve({ filter: /\?inline$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.replace("?inline", "")),
      suffix: "?inline",
    }));
    builder.onLoad({ filter: /./ }, async ({ path, suffix }) => {
      if (suffix !== "?inline") return undefined;
      const options = { ...common, format: "iife", minify: true, write: false };
      const loader = { ".wasm": "binary" };
      const { outputFiles } = await build({ ...options, loader, entryPoints: [path] });
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

// harfbuzzjs fetches its WebAssembly from beside itself, and has a branch for Node.
const embedShaper = {
  name: "embed-shaper",
  setup(builder) {
    builder.onResolve({ filter: /^\.\/harfbuzz\.js$/ }, ({ resolveDir }) => ({
      path: resolveDir,
      namespace: "shaper",
    }));
    builder.onLoad({ filter: /./, namespace: "shaper" }, ({ path }) => ({
      resolveDir: path,
      contents: `import create from "../dist/harfbuzz.js";
        import wasmBinary from "./harfbuzz.wasm";
        export default () => create({ wasmBinary, locateFile: (name) => name });`,
    }));
    builder.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
      contents: readFileSync(path),
      loader: "binary",
    }));
    builder.onResolve({ filter: /^(module|fs|path|url|node:.*)$/ }, ({ path }) => ({
      path,
      namespace: "absent",
    }));
    builder.onLoad({ filter: /./, namespace: "absent" }, () => ({
      contents: "module.exports = {};",
    }));
  },
};

generateMessages();
rmSync("dist", { recursive: true, force: true });

// For Node, dependencies stay outside. The chunks share a folder, where each finds worker.js.
await build({
  ...common,
  entryPoints: {
    node: "src/node/index.ts",
    worker: "src/node/worker.ts",
    "pdf-parser": "src/documents/pdf/parser-thread.ts",
    documents: "src/node/documents.ts",
    capture: "src/node/capture-command.ts",
    draw: "src/node/draw-command.ts",
  },
  outdir: "dist",
  chunkNames: "node-[hash]",
  platform: "node",
  packages: "external",
  splitting: true,
  plugins: [inline],
});

// For browsers, the shaper and the default fonts go inside, so that no bundler has to place files.
const embedded = ["harfbuzzjs", "@fontsource/arimo", "@fontsource/cousine", "@fontsource/tinos"];
await build({
  ...common,
  entryPoints: { browser: "src/browser/index.ts" },
  outdir: "dist",
  chunkNames: "browser-[hash]",
  external: Object.keys(dependencies).filter((name) => ![...embedded, "woff-lib"].includes(name)),
  loader: { ".woff": "binary" },
  define: { process: "undefined", "globalThis.process": "undefined" },
  minifySyntax: true,
  splitting: true,
  plugins: [embedShaper],
});
const licence = (name) => `${name}\n\n${readFileSync(`../node_modules/${name}/LICENSE`, "utf8")}`;
const licences = [...embedded, "woff-lib", "brotli-lib"].map(licence);
writeFileSync("dist/embedded-licences.txt", licences.join("\n\n"));

// tsc does not emit a file that is a declaration already.
cpSync("src/viewer/types.d.ts", "dist/types/viewer/types.d.ts");

if (!compileSharedCode()) {
  const message = "paintwire/viewer was not built: it needs clang and lld 14 or later, for wasm32";
  // An install from git is mostly for the producer, which needs nothing but Node.
  if (!process.argv.includes("--viewer-if-possible")) throw new Error(message);
  const advice =
    "Install them and then the package again, or import the server's /static/viewer.js";
  const names = "export let Viewer, PaintwireView, PaintwireError, ErrorCode;";
  writeFileSync("dist/viewer.js", `${names}\nthrow new Error("${message}. ${advice}");\n`);
  process.exit();
}

const viewer = { in: "src/viewer/index.ts", out: "viewer" };
await build({
  ...common,
  entryPoints: [viewer],
  outdir: "dist",
  packages: "external",
  loader: { ".wasm": "binary" },
  plugins: [inline],
});
await build({
  ...common,
  entryPoints: [viewer, "app/*.ts", "app/*.css", "app/*.html", "app/*.svg"],
  entryNames: "[name]",
  outdir: "dist/app",
  loader: { ".html": "copy", ".svg": "copy", ".wasm": "binary" },
  minify: true,
  plugins: [inline],
});
