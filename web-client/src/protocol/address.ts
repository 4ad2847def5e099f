/** Gives a token that is valid now. */
export type TokenSource = () => string | Promise<string>;

export interface SessionAddress {
  /** The WebSocket's address, which never holds the token. */
  url: string;
  token: string;
  /** If set, it is called for a token on each connection, so that one may expire harmlessly. */
  renew?: TokenSource;
}

const USAGE =
  "a session's address looks like ws://HOST:PORT/s/NAME, where NAME is up to 128 ASCII letters, " +
  "digits, '.', '_' or '-' and starts with a letter or a digit";
const SESSION_PATH = /\/s\/[A-Za-z0-9][A-Za-z0-9._-]{0,127}\/?$/;

/** Reads `ws://HOST/PREFIX/s/NAME#token=…`, or the same over `http`, or relative to `base`. */
export function parseAddress(address: string | URL, base?: string): SessionAddress {
  let url: URL;
  try {
    url = new URL(address, base);
  } catch {
    throw new TypeError(USAGE);
  }
  const scheme = url.protocol.replace("http", "ws");
  if (!["ws:", "wss:"].includes(scheme) || !SESSION_PATH.test(url.pathname)) {
    throw new TypeError(USAGE);
  }
  return {
    url: `${scheme}//${url.host}${url.pathname.replace(/\/$/, "")}`,
    token: new URLSearchParams(url.hash.slice(1)).get("token") ?? "",
  };
}
