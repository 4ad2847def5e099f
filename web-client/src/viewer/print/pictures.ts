// The pictures of a printout, from the server's image.png.
import type { SessionAddress } from "../../protocol/address.js";
import type { NamedLayer } from "../compositor/layer-choices.js";
import type { Printout, Sheet } from "./sheets.js";

const CSS_PIXELS_PER_INCH = 96;
/** A browser holds all sheets at once, so a long job gets fewer dots to the inch. */
const SHORT_JOB = { sheets: 32, dotsPerInch: 300 };
const LONG_JOB_DOTS_PER_INCH = 150;
const MAX_PICTURE_PIXELS = 2 ** 25;
const PARALLEL_REQUESTS = 4;
/** The server's limit. */
const MIN_PIXEL_RATIO = 1 / 8;
const UNAUTHORIZED = 401;

export interface PrintJob {
  address: SessionAddress;
  sheets: Sheet[];
  /** The most that the token allows. */
  maxScale: number;
  /** The layers that this viewer has hidden or shown. */
  layers: NamedLayer[];
}

function pictureQuery(job: PrintJob, { area, paper }: Sheet): URLSearchParams {
  const { x, y, width, height } = area;
  const isShort = job.sheets.length <= SHORT_JOB.sheets;
  const dotsPerInch = isShort ? SHORT_JOB.dotsPerInch : LONG_JOB_DOTS_PER_INCH;
  const zoom = paper.width / width;
  const wanted = (dotsPerInch / CSS_PIXELS_PER_INCH) * zoom;
  const scale = Math.min(wanted, job.maxScale, Math.sqrt(MAX_PICTURE_PIXELS / (width * height)));
  const query = new URLSearchParams({ scale: `${scale}`, rect: `${[x, y, width, height]}` });
  // Pinned labels and zoom ranges go by the paper's zoom, and not by its dots.
  query.set("pixel-ratio", `${Math.max(scale / zoom, MIN_PIXEL_RATIO)}`);
  for (const { name, visible } of job.layers) {
    const key = visible ? "show" : "hide";
    query.set(key, query.has(key) ? `${query.get(key)},${name}` : name);
  }
  return query;
}

function pictureRequest(job: PrintJob, sheet: Sheet, token: string) {
  const url = new URL(`${job.address.url.replace(/^ws/, "http")}/image.png`);
  url.search = `${pictureQuery(job, sheet)}`;
  // A header keeps the token out of logs, but another origin cannot send one.
  const headers: Record<string, string> = {};
  if (token && url.origin === location.origin) headers.authorization = `Bearer ${token}`;
  else if (token) url.searchParams.set("token", token);
  return { url, headers };
}

/** Resolves once every sheet has its picture. */
export async function loadPictures(
  printout: Printout,
  job: PrintJob,
  { signal, progress }: { signal: AbortSignal; progress(done: number): void },
): Promise<void> {
  const { renew } = job.address;
  let token = renew ? await renew() : job.address.token;
  const request = (sheet: Sheet) => {
    const { url, headers } = pictureRequest(job, sheet, token);
    return fetch(url, { headers, signal });
  };
  const waiting = job.sheets
    .map((sheet) => ({ sheet, picture: printout.addSheet(sheet) }))
    .values();
  let done = 0;
  const work = async () => {
    for (const { sheet, picture } of waiting) {
      let response = await request(sheet);
      if (response.status === UNAUTHORIZED && renew) {
        token = await renew();
        response = await request(sheet);
      }
      if (!response.ok) throw new Error((await response.text()).trim());
      picture.src = URL.createObjectURL(await response.blob());
      await new Promise((resolve, reject) => {
        picture.onload = resolve;
        picture.onerror = () => reject(new Error("this page does not allow blob: images"));
      });
      progress(++done);
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, work));
}

/** The browser prints as soon as `beforeprint` has been handled, so this blocks until it is done. */
export function loadPicturesNow(printout: Printout, job: PrintJob): void {
  for (const sheet of job.sheets) {
    const { url, headers } = pictureRequest(job, sheet, job.address.token);
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    // A blocking request can only give text. This encoding has each byte in a character's low bits.
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
    if (request.status !== 200) throw new Error(request.responseText.trim());
    printout.addSheet(sheet).src = `data:image/png;base64,${btoa(lowBytes(request.responseText))}`;
  }
}

function lowBytes(text: string): string {
  const codes = new Uint16Array(text.length);
  for (let at = 0; at < text.length; at++) codes[at] = text.charCodeAt(at) & 255;
  return new TextDecoder("utf-16le").decode(codes);
}
