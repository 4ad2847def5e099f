import type { TokenSource } from "./address.js";
import { ErrorCode, PaintwireError } from "./error.js";

/** How long a token's callback has before it is called again. Its late answer still counts. */
export const TOKEN_RETRY_MS = 10_000;

/** Rejects if the callback does, or if no call of it has answered within `timeout` milliseconds. */
export async function firstToken(source: TokenSource, timeout: number): Promise<string> {
  const deadline = performance.now() + timeout;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const answer = new Promise<string>((resolve, reject) => {
    const call = () => {
      Promise.resolve().then(source).then(resolve, reject);
      timer = setTimeout(callAgain, Math.min(timeout / 3 || Infinity, TOKEN_RETRY_MS));
    };
    const callAgain = () => {
      if (performance.now() < deadline) call();
      else
        reject(
          new PaintwireError(ErrorCode.Timeout, "cannot get a token: the callback does not answer"),
        );
    };
    call();
  });
  return answer.finally(() => clearTimeout(timer));
}
