// Follows the pages of docs/guide against a real server. A code block whose first line is a comment
// with a file's name is that file, and a block marked `sh run` is commands to run.
import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { build } from "esbuild";
import { program, root, start, temporaryFolder } from "./paintwire.js";
import { python, pythonEnvironment } from "./python.js";

const BLOCK = /^```(.*)\n([\s\S]*?)^```$/gm;
const FILE_NAME = /^(?:\/\/|#|<!--) ([\w-]+\.\w+)(?: -->)?\n/;
const BUILD = dirname(program);
const C_FLAGS = `-Wall -Werror -I"${root}/client/include" -L"${BUILD}" -Wl,-rpath,"${BUILD}"`;
const LANGUAGES = {
  ".mjs": {
    command: (file) => `exec "${process.execPath}" ${file}`,
    runsOn: (code) => !code.includes("session.close()"),
  },
  ".py": {
    command: (file) => `exec "${python}" ${file}`,
    runsOn: (code) => code.includes("session.events()"),
  },
  ".c": {
    command: (file) => `cc ${file} ${C_FLAGS} -lpaintwire -lm -o ${file}.out; exec ./${file}.out`,
    runsOn: (code) => code.includes("paintwire_next_event"),
  },
};

/** The files and commands of a page, in order, as `{ file, code, session }`. Commands have no file. */
export function stepsOf(page) {
  const text = readFileSync(join(root, "docs/guide", page), "utf8");
  return [...text.matchAll(BLOCK)].flatMap(([, language, code]) => {
    const file = FILE_NAME.exec(code)?.[1];
    const session = /:7878\/s\/(\w+)/.exec(code)?.[1];
    return file || language === "sh run" ? [{ file, code, session }] : [];
  });
}

/** The script of a page, with all that it imports. */
export async function bundlePage(contents) {
  const stdin = { contents, resolveDir: root };
  return (await build({ stdin, bundle: true, format: "esm", write: false })).outputFiles[0].text;
}

/** Someone with a built clone, whose programs and commands reach `server` in place of port 7878. */
export class Reader {
  folder = temporaryFolder();
  #server;
  #started = [];

  constructor(server) {
    this.#server = server;
    for (const name of ["node_modules", "dev"])
      symlinkSync(join(root, name), join(this.folder, name));
  }

  /** Saves a file, and runs it if it is a program. One that never closes its session runs on. */
  async follow({ file, code: written }) {
    const code = written.replaceAll(":7878", `:${this.#server.port}`);
    if (file) writeFileSync(join(this.folder, file), code);
    const language = file && LANGUAGES[extname(file)];
    if (file && !language) return;
    const env = { PATH: `${BUILD}:${process.env.PATH}`, ...pythonEnvironment };
    const command = file ? language.command(file) : code;
    // npx would not pass a signal on.
    const live = code.includes("--live") && code.replace("npx ", "exec node_modules/.bin/");
    const { child, finished } = start(["-ec", live || command], {
      file: "bash",
      env,
      cwd: this.folder,
    });
    this.#started.push(child);
    if (live || language?.runsOn(code)) return;
    const { code: status, stderr } = await finished;
    if (status !== 0) throw new Error(`${command} ended with ${status}: ${stderr}`);
  }

  /** Ends the programs that still run. */
  async stop() {
    const running = this.#started.filter((child) => child.kill());
    await Promise.all(running.map((child) => once(child, "close")));
  }
}
