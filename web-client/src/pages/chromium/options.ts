// Apart from the browser, so that the package's declarations need no types of Node or DevTools.
export interface BrowserOptions {
  /** False lets Chromium run without its sandbox, as `PAINTWIRE_NO_SANDBOX=1` does. */
  sandbox?: boolean;
}
