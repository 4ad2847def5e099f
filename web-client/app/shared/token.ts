/**
 * Moves the token from the address, which may be shared, to storage that lasts as long as the tab.
 * A session's page that has none takes the list's.
 */
export function takeToken(): string {
  const key = `token:${location.pathname}`;
  const fields = new URLSearchParams(location.hash.slice(1));
  const token = fields.get("token");
  if (token !== null) {
    fields.delete("token");
    history.replaceState(null, "", `${location.pathname}${location.search}#${fields}`);
  }
  try {
    if (token !== null) sessionStorage.setItem(key, token);
    return sessionStorage.getItem(key) ?? sessionStorage.getItem("token:/") ?? "";
  } catch {
    // A frame on another site may be denied storage.
    return token ?? "";
  }
}
