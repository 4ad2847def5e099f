// One headless Chromium, with a profile that is deleted when it ends.
import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { CompositorLog, LOG_SWITCHES } from "./compositor-log.js";
import { Connection, DevTools } from "./devtools.js";
import { writeFontConfig } from "./fontconfig.js";
import type { BrowserOptions } from "./options.js";
import { findChromium } from "./programs.js";
import { TRACE_SWITCH } from "./trace.js";

const SWITCHES = [
  "--headless",
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-breakpad",
  "--password-store=basic",
  "--mute-audio",
  "--deny-permission-prompts",
  // The browser's own pages would write to the log, and a prerendered page evades the guards.
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,Prerender2,Translate",
  "--disable-gpu",
  "--enable-unsafe-swiftshader", // WebGL, without a GPU
  "--force-color-profile=srgb",
  "--hide-scrollbars",
  "--blink-settings=viewportEnabled=true,viewportMetaEnabled=true", // for `pinLayout`
  "--disable-lcd-text",
  "--enable-font-subpixel-positioning",
  "--disable-site-isolation-trials", // so that frames paint into the page's own layers
  "--disable-threaded-animation", // so that each step of an animation is logged
  ...LOG_SWITCHES,
  TRACE_SWITCH,
];

/** This stops even the connections that Chromium opens ahead of a request. */
const OFFLINE_SWITCHES = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"];

const WITHOUT_SANDBOX =
  "for input that you trust, pass --no-sandbox (in a program, set PAINTWIRE_NO_SANDBOX=1)";

export interface LaunchOptions extends BrowserOptions {
  offline?: boolean;
  /** Code points, to which copies of the machine's large fonts are cut down. */
  characters?: Set<number>;
}

export function wantsSandbox({ sandbox }: BrowserOptions): boolean {
  return sandbox ?? process.env.PAINTWIRE_NO_SANDBOX !== "1";
}

export class Browser {
  readonly log = new CompositorLog();
  readonly devtools: DevTools;
  /** Resolves when it has quit, for whatever reason. */
  readonly exited: Promise<void>;
  readonly hasFontSubsets: boolean;
  readonly #process: ChildProcess;
  readonly #folder = mkdtempSync(join(tmpdir(), "paintwire-chromium-"));
  #firstOutput = "";
  /** An incognito profile, so that no cookie or page reaches the disk. */
  context?: { browserContextId: string };

  static async launch(options: LaunchOptions): Promise<Browser> {
    const [program, sandbox] = [findChromium(), wantsSandbox(options)];
    if (sandbox && process.getuid?.() === 0)
      throw new Error(
        `Chromium has no sandbox for root; run as another user or, ${WITHOUT_SANDBOX}`,
      );
    const browser = new Browser(
      program,
      [
        ...SWITCHES,
        ...(options.offline ? OFFLINE_SWITCHES : []),
        ...(sandbox ? [] : ["--no-sandbox"]),
      ],
      options.characters,
    );
    try {
      browser.context = await browser.devtools.send("Target.createBrowserContext", {});
      await browser.devtools.send("Browser.setDownloadBehavior", {
        ...browser.context,
        behavior: "deny",
      });
    } catch {
      await browser.close();
      throw browser.#whyItDidNotStart();
    }
    return browser;
  }

  private constructor(program: string, switches: string[], characters?: Set<number>) {
    const fonts = writeFontConfig(this.#folder, characters);
    this.hasFontSubsets = Boolean(characters);
    // The page's browser has no use for the session's token.
    const { PAINTWIRE_TOKEN: _token, PAINTWIRE_SECRET: _secret, ...env } = process.env;
    this.#process = spawn(program, [...switches, `--user-data-dir=${this.#folder}/profile`], {
      env: { ...env, FONTCONFIG_FILE: fonts, TMPDIR: this.#folder, XDG_CONFIG_HOME: this.#folder },
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
      detached: true, // a group of its own, so that all of its processes end together
    });
    const [, , stderr, commands, answers] = this.#process.stdio;
    (stderr as Readable).setEncoding("latin1").on("data", (text: string) => {
      if (this.#firstOutput.length < 2 ** 14) this.#firstOutput += text;
      this.log.write(text);
    });
    this.devtools = new DevTools(new Connection(commands as Writable, answers as Readable));
    process.on("exit", this.#destroy);
    this.exited = new Promise((resolve) => {
      this.#process.on("error", ({ message }) => {
        this.#firstOutput += message;
      });
      // A helper that outlives a crash would keep the pipes open.
      this.#process.on("exit", () => {
        for (const stream of this.#process.stdio) setTimeout(() => stream?.destroy(), 100).unref();
      });
      this.#process.on("close", () => {
        process.off("exit", this.#destroy);
        this.#removeFolder();
        resolve();
      });
    });
  }

  /** Nothing in the profile is worth an orderly shutdown. */
  close(): Promise<void> {
    this.#kill();
    return this.exited;
  }

  #kill(): void {
    const { pid, exitCode, signalCode } = this.#process;
    if (pid && exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
  }

  #removeFolder(): void {
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
  }

  readonly #destroy = (): void => {
    this.#kill();
    this.#removeFolder();
  };

  #whyItDidNotStart(): Error {
    if (/sandbox|namespace/i.test(this.#firstOutput)) {
      const remedy = "install chromium-sandbox, or allow user namespaces";
      return new Error(`this system gives Chromium no sandbox; ${remedy} or, ${WITHOUT_SANDBOX}`);
    }
    return new Error(`Chromium did not start: ${this.#firstOutput.trim().split("\n").at(-1)}`);
  }
}
