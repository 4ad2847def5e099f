// Keeps a live tab where it belongs, whatever viewers click or type.
import type { Protocol } from "devtools-protocol";
import { DevTools } from "../chromium/devtools.js";
import type { Tab } from "../chromium/tab.js";

/** What counts as the same place: an origin, or one local file. */
function placeOf(url: string): string {
  const { protocol, origin, pathname } = new URL(url);
  return protocol === "file:" ? `file://${pathname}` : origin;
}

/** Why a response is no page to show. A site's answer to a wrongly filled form is one. */
function faultOf(event: Protocol.Fetch.RequestPausedEvent): string | undefined {
  const { request, responseStatusCode: status = 0, responseErrorReason } = event;
  if (responseErrorReason) return `cannot be loaded (${responseErrorReason})`;
  const rejectsForm = request.method === "POST" && status < 500 && ![404, 405].includes(status);
  return status >= 400 && !rejectsForm ? `answers HTTP ${status}` : undefined;
}

export class NavigationGuard {
  readonly #allowed: Set<string>;
  /** Of each inner frame: where the page itself sent it, which is as far as viewers can take it. */
  readonly #frames = new Map<string, { place: string; requestId: string }>();
  /** The first load may be redirected anywhere, since no viewer has a say in it. */
  #isArmed = false;

  /** `onStop` hears of each navigation of the tab that is stopped, with a line for the user. */
  constructor(
    private readonly tab: Tab,
    urls: string[],
    private readonly onStop: (url: string, reason: string) => void,
  ) {
    this.#allowed = new Set(urls.map(placeOf));
  }

  async install(): Promise<void> {
    const { devtools, browser, id } = this.tab;
    devtools.on("Fetch.requestPaused", (event) => {
      const { requestId } = event;
      const isResponse = event.responseStatusCode ?? event.responseErrorReason;
      if (isResponse ? this.#accepts(event) : this.#admits(event))
        devtools.post("Fetch.continueRequest", { requestId });
      else devtools.post("Fetch.failRequest", { requestId, errorReason: "Aborted" });
    });
    devtools.on("Page.frameDetached", ({ frameId }) => this.#frames.delete(frameId));
    // There is one tab. Any other is closed before it loads, and this one goes there if it may.
    browser.devtools.on("Target.attachedToTarget", ({ sessionId, targetInfo: { targetId } }) => {
      if (targetId !== id) this.#closeOther(targetId, sessionId).catch(() => {});
    });
    devtools.on("Page.windowOpen", ({ url }) => {
      if (this.allows(url)) devtools.post("Page.navigate", { url });
      else this.#refuse(url);
    });
    await devtools.send("Fetch.enable", {
      patterns: [
        { resourceType: "Document" },
        { resourceType: "Document", requestStage: "Response" },
      ],
    });
    await browser.devtools.send("Target.setAutoAttach", {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: "page" }],
    });
  }

  /** Call with the address at which the first load ended. */
  arm(url: string): void {
    if (/^https?:/.test(url)) this.#allowed.add(placeOf(url));
    this.#isArmed = true;
  }

  allows(url: string): boolean {
    if (!/^(https?|file):/.test(url)) return false;
    try {
      return this.#allowed.has(placeOf(url));
    } catch {
      return false;
    }
  }

  async #closeOther(targetId: string, sessionId: string): Promise<void> {
    const { devtools: browser } = this.tab.browser;
    const other = new DevTools(browser.connection, sessionId);
    // Its opener stays paused until it runs, so it runs, with every request held back.
    other.post("Fetch.enable", {});
    await other.send("Runtime.runIfWaitingForDebugger");
    await browser.send("Target.closeTarget", { targetId });
    await browser.send("Target.activateTarget", { targetId: this.tab.id });
  }

  #refuse(url: string): void {
    if (!/^https?:/.test(url) || !URL.canParse(url)) return;
    const origin = placeOf(url);
    this.onStop(url, `the page may not go to ${origin}; to let it, add --allow ${origin}`);
  }

  /** An error page has no way back, so the tab stays where it is. */
  #accepts(event: Protocol.Fetch.RequestPausedEvent): boolean {
    const fault = this.#isArmed && event.frameId === this.tab.id && faultOf(event);
    if (!fault) return true;
    const { url } = event.request;
    // A query may hold what a viewer typed.
    this.onStop(url, `${url.split("?")[0]} ${fault}, so the page stays as it is`);
    return false;
  }

  #admits(event: Protocol.Fetch.RequestPausedEvent): boolean {
    const { frameId, request, requestId, redirectedRequestId } = event;
    const isWeb = /^https?:/.test(request.url);
    if (frameId === this.tab.id) {
      const isAllowed = this.allows(request.url) || (isWeb && !this.#isArmed);
      if (!isAllowed) this.#refuse(request.url);
      return isAllowed;
    }
    const first = this.#frames.get(frameId);
    const isPagesChoice = first ? first.requestId === redirectedRequestId : isWeb || !this.#isArmed;
    if (isPagesChoice) this.#frames.set(frameId, { place: placeOf(request.url), requestId });
    return isPagesChoice || this.allows(request.url) || first?.place === placeOf(request.url);
  }
}
