// Builds the package's modules into dist, and the pages that the server embeds into dist/app.
// Runs through `npm run build`, which puts protoc-gen-es on PATH.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

function generateMessages() {
  const folder = "../codec/protocol";
  const files = readdirSync(folder).filter((name) => name.endsWith(".proto"));
  // TypeScript for the package, and JavaScript for tests that speak the protocol themselves.
  const options = "--es_opt=target=js+ts,import_extension=js";
  mkdirSync("src/generated", { recursive: true });
  execFileSync("protoc", [`--proto_path=${folder}`, "--es_out=src/generated", options, ...files], {
    stdio: "inherit",
  });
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
      const { outputFiles } = await build({ ...options, entryPoints: [path] });
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

rmSync("dist", { recursive: true, force: true });
generateMessages();

const viewer = { in: "src/viewer/index.ts", out: "viewer" };
await build({
  ...common,
  entryPoints: [viewer],
  outdir: "dist",
  packages: "external",
  plugins: [inline],
});
await build({
  ...common,
  entryPoints: [viewer, "app/*.ts", "app/*.css", "app/*.html", "app/*.svg"],
  entryNames: "[name]",
  outdir: "dist/app",
  external: ["/static/*"],
  loader: { ".html": "copy", ".svg": "copy" },
  minify: true,
  plugins: [inline],
});
