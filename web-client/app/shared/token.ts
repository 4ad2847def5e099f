// A page's token lasts as long as its tab, and is kept out of the address, which may be shared.
import { root } from "./page.js";

/** The token of the page at `path`, or else the list's. */
function storedToken(path: string): string | null {
  return (
    sessionStorage.getItem(`token:${path}`) ?? sessionStorage.getItem(`token:${root.pathname}`)
  );
}

function storeToken(token: string): void {
  sessionStorage.setItem(`token:${location.pathname}`, token);
}

/** A tab that is opened from a link starts with empty storage, so it asks the others. */
function shareWithOtherTabs(token: string | null): void {
  const channel = new BroadcastChannel(`paintwire:${root.pathname}`);
  channel.onmessage = ({ data }: MessageEvent<{ path: string; token?: string }>) => {
    if (!data.token) {
      const answer = storedToken(data.path);
      if (answer) channel.postMessage({ path: data.path, token: answer });
    } else if (data.path === location.pathname && !storedToken(data.path)) {
      storeToken(data.token);
      location.reload();
    }
  };
  if (!token) channel.postMessage({ path: location.pathname });
}

/** Moves any token from the address to storage. If another tab has one, the page reloads with it. */
export function takeToken(): string {
  const fields = new URLSearchParams(location.hash.slice(1));
  let token = fields.get("token");
  if (token !== null) {
    fields.delete("token");
    const rest = `${fields}` && `#${fields}`;
    history.replaceState(null, "", location.pathname + location.search + rest);
  }
  try {
    if (token !== null) storeToken(token);
    token = storedToken(location.pathname);
    shareWithOtherTabs(token);
  } catch {
    // A frame on another site may be denied storage.
  }
  return token ?? "";
}
