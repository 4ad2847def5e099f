/** The link in its normal form, or nothing if it is not of a kind that is safe to open. */
export function safeLink(link: string): string {
  try {
    const url = new URL(link);
    return ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : "";
  } catch {
    return "";
  }
}
