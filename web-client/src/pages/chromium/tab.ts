// One page in a browser.
import type { Size } from "../../base/geometry.js";
import type { Browser } from "./browser.js";
import { DevTools, within } from "./devtools.js";

const LOAD_TIMEOUT_MS = 30_000;
/** Some pages never stop fetching. */
const QUIET_TIMEOUT_MS = 10_000;

export class Tab {
  size: Size = { width: 0, height: 0 };
  crashed = false;

  private constructor(
    readonly browser: Browser,
    readonly devtools: DevTools,
    /** Of the tab, and also of its main frame. */
    readonly id: string,
  ) {}

  static async open(browser: Browser, size: Size): Promise<Tab> {
    const root = browser.devtools;
    const { targetId } = await root.send("Target.createTarget", {
      ...browser.context,
      url: "about:blank",
    });
    const { sessionId } = await root.send("Target.attachToTarget", { targetId, flatten: true });
    const devtools = new DevTools(root.connection, sessionId);
    const tab = new Tab(browser, devtools, targetId);
    devtools.on("Inspector.targetCrashed", () => {
      tab.crashed = true;
    });
    // Nobody sees a dialog, so a question gets the answer that does no harm.
    devtools.on("Page.javascriptDialogOpening", ({ type }) =>
      devtools.post("Page.handleJavaScriptDialog", { accept: type === "beforeunload" }),
    );
    await Promise.all([
      devtools.send("Page.enable", {}),
      devtools.send("Page.setLifecycleEventsEnabled", { enabled: true }),
      devtools.send("Page.setInterceptFileChooserDialog", { enabled: true, cancel: true }),
      devtools.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
      devtools.send("LayerTree.enable"),
      tab.resize(size),
    ]);
    return tab;
  }

  async close(): Promise<void> {
    this.devtools.removeAllListeners();
    await this.browser.devtools.send("Target.closeTarget", { targetId: this.id });
  }

  async resize(size: Size): Promise<void> {
    this.size = size;
    const device = { deviceScaleFactor: 1, mobile: false };
    await this.devtools.send("Emulation.setDeviceMetricsOverride", { ...size, ...device });
  }

  /** With `quiet`, it also waits for the page to stop fetching. */
  async navigate(url: string, { quiet = false } = {}): Promise<void> {
    const reached = new Map<string, Set<string>>();
    let check = () => {};
    const stop = this.devtools.on("Page.lifecycleEvent", ({ frameId, loaderId, name }) => {
      if (frameId === this.id)
        reached.set(loaderId, (reached.get(loaderId) ?? new Set()).add(name));
      check();
    });
    try {
      this.crashed = false;
      const { errorText, isDownload, loaderId } = await this.devtools.send("Page.navigate", {
        url,
      });
      if (isDownload) throw new Error("it is a download, not a page");
      if (errorText) throw new Error(`Chromium cannot load it: ${errorText}`);
      // A script may go on to another page, so any document from this one on will do.
      const until = (name: string) =>
        new Promise<void>((resolve) => {
          check = () => {
            if (!loaderId || (reached.has(loaderId) && [...reached.values()].at(-1)?.has(name)))
              resolve();
          };
          check();
        });
      await within(LOAD_TIMEOUT_MS, until("load"));
      if (quiet) await within(QUIET_TIMEOUT_MS, until("networkIdle"));
    } finally {
      stop();
    }
  }

  /** Runs a function that uses nothing outside itself, where the page's scripts cannot see it. */
  async evaluate<Values extends unknown[], Result>(
    action: (...values: Values) => Result,
    values: Values,
    frameId = this.id,
  ): Promise<Awaited<Result>> {
    const world = { frameId, worldName: "paintwire" };
    const { executionContextId } = await this.devtools.send("Page.createIsolatedWorld", world);
    const { result, exceptionDetails } = await this.devtools.send("Runtime.evaluate", {
      expression: `(${action})(...${JSON.stringify(values)})`,
      contextId: executionContextId,
      awaitPromise: true,
      returnByValue: true,
    });
    if (exceptionDetails) throw new Error(result.description ?? exceptionDetails.text);
    return result.value;
  }

  /** A PNG file of the window. */
  async screenshot(): Promise<Buffer> {
    const { data } = await this.devtools.send("Page.captureScreenshot", { optimizeForSpeed: true });
    return Buffer.from(data, "base64");
  }

  /** Makes the compositor draw although nothing has changed, which only a screenshot does. */
  async redraw(): Promise<void> {
    await this.devtools.send("Page.captureScreenshot", { format: "jpeg", quality: 0 });
  }
}
