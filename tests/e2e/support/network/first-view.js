// What a new viewer shows on its way to an exact picture.
import { readPng } from "../pictures.js";

/** In the page. The pictures are examined afterwards, so as not to hold the viewer up. */
async function watch([url, width, height]) {
  // A hole, or a stretched tile, is further than this from the last picture.
  const WHOLE_WITHIN = 16;
  const { Viewer } = await import("/static/viewer.js");
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  const [start, moments] = [performance.now(), []];
  const viewer = new Viewer(url, { view: { x: 0, y: 0, zoom: 1 } });
  viewer.resize(width, height);
  viewer.on("redraw", () => {
    const moment = { milliseconds: performance.now() - start, bytes: viewer.stats.bytesReceived };
    viewer.draw(context);
    moments.push({ ...moment, image: context.getImageData(0, 0, width, height) });
  });
  await viewer.ready();
  viewer.close();

  const last = moments.at(-1);
  const isWhole = ({ image: { data } }) =>
    last.image.data.every((value, at) => Math.abs(value - data[at]) <= WHOLE_WITHIN);
  const results = [];
  for (const { image, ...moment } of [moments.find(isWhole), last]) {
    context.putImageData(image, 0, 0);
    const png = await (await context.canvas.convertToBlob()).bytes();
    results.push({ ...moment, png: png.toBase64() });
  }
  return results;
}

/**
 * Views `url` from a page of the server's. Gives the first `whole` view and the `sharp` one, each
 * as a `picture`, with the `milliseconds` and `bytes` that it took.
 */
export async function watchFirstView(page, url, { width, height }) {
  const [whole, sharp] = (await page.evaluate(watch, [url, width, height])).map(
    ({ png, ...moment }) => ({ ...moment, picture: readPng(Buffer.from(png, "base64")) }),
  );
  return { whole, sharp };
}
