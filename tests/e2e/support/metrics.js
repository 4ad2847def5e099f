// Reads a server's metrics.

/** Each sample's value by its name and labels, without the prefix: `refusals_total{reason="limit"}`. */
export async function scrape(origin) {
  const text = await (await fetch(`${origin}/metrics`)).text();
  const samples = text.matchAll(/^(?:paintwire_)?([^#\n].*) (\S+)$/gm);
  return Object.fromEntries([...samples].map(([, name, value]) => [name, Number(value)]));
}
