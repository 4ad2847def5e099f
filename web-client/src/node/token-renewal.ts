import type { TokenSource } from "../protocol/address.js";

const MIN_WAIT_MS = 500;
const MAX_WAIT_MS = 3_600_000;

/** Milliseconds until the token expires; NaN if it does not say. */
function timeToExpiry(token: string): number {
  try {
    const { exp } = JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString());
    return 1000 * exp - Date.now();
  } catch {
    return Number.NaN;
  }
}

/**
 * Fetches each token's successor halfway through what is left of its life. Waiting for the expiry
 * would be too late: this thread may then be blocked on the server. Returns a function that stops it.
 */
export function renewAhead(first: string, source: TokenSource, renewed: (token: string) => void) {
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  const schedule = (token: string) => {
    const wait = Math.min(timeToExpiry(token) / 2 || MAX_WAIT_MS, MAX_WAIT_MS);
    timer = setTimeout(() => renew(token), Math.max(wait, MIN_WAIT_MS)).unref();
  };
  const renew = async (old: string) => {
    // After a failure it tries again, until the server refuses the old token.
    const token = await Promise.resolve()
      .then(source)
      .catch(() => old);
    if (stopped) return;
    renewed(token);
    schedule(token);
  };
  schedule(first);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
