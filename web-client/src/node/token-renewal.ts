import type { TokenSource } from "../protocol/address.js";
import { TOKEN_RETRY_MS } from "../protocol/first-token.js";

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
  let lastCall = 0;
  let newestAnswer = 0;
  const schedule = (token: string, maxWait: number) => {
    const wait = Math.min(timeToExpiry(token) / 2 || maxWait, maxWait);
    clearTimeout(timer);
    timer = setTimeout(() => renew(token), Math.max(wait, MIN_WAIT_MS)).unref();
  };
  const renew = async (old: string) => {
    const call = ++lastCall;
    // A callback that fails or hangs is called again, until the server refuses the old token.
    schedule(old, TOKEN_RETRY_MS);
    const token = await Promise.resolve()
      .then(source)
      .catch(() => undefined);
    if (stopped || token === undefined || call < newestAnswer) return;
    newestAnswer = call;
    renewed(token);
    schedule(token, MAX_WAIT_MS);
  };
  schedule(first, MAX_WAIT_MS);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
