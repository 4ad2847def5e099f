import { createHmac } from "node:crypto";

export const KEY = "k".repeat(32);

/** As any backend would, from RFC 7519. */
export function mint(session, role = "view", { seconds = 600, key = KEY, ...claims } = {}) {
  const signed = [{ alg: "HS256" }, { session, role, exp: Date.now() / 1000 + seconds, ...claims }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${createHmac("sha256", key).update(signed).digest("base64url")}`;
}
