import { gunzipSync } from "node:zlib";

/** The text of an XML or JSON file, which may be gzipped. */
export function decodeText(bytes: Uint8Array): string {
  const plain = bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes;
  const start = String.fromCharCode(...plain.subarray(0, 100));
  const declared = /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(start)?.[1];
  const marked = plain[0] === 0xff ? "utf-16le" : plain[0] === 0xfe ? "utf-16be" : undefined;
  // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
  const label = marked ?? (/^utf-?16/i.test(declared ?? "") ? undefined : declared);
  // Unless it streams, some releases of Node take windows-1252 for Latin-1.
  return new TextDecoder(label).decode(plain, { stream: true }).trimStart();
}
