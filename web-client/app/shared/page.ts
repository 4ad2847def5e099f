const FETCH_TIMEOUT_MS = 10_000;

/** An element that the page's markup is known to hold. */
export function find<Found extends HTMLElement>(
  selector: string,
  within: ParentNode = document,
): Found {
  return within.querySelector(selector) as Found;
}

/** The server's root, which a proxy may have put under a prefix. The scripts are in static/. */
export const root = new URL("..", import.meta.url);

export function sessionPath(name: string): string {
  return `${root.pathname}s/${encodeURIComponent(name)}`;
}

/** The answer's body is under the same time limit. */
export function fetchSessions(
  query: URLSearchParams,
  token: string,
  signal?: AbortSignal,
): Promise<Response> {
  const headers: HeadersInit = token ? { authorization: `Bearer ${token}` } : {};
  const timeout = AbortSignal.timeout(FETCH_TIMEOUT_MS);
  const url = new URL(`sessions.json?${query}`, root);
  return fetch(url, { headers, signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
}
