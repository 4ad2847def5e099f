// What the tests of layers, views and picking share.
import assert from "node:assert/strict";
import { readPng } from "../support/pictures.js";

export function solidCanvas(session, color, width, height, placement) {
  const canvas = session.createCanvas(width, height, placement);
  const context = canvas.getContext("2d");
  context.fillStyle = `rgb(${color})`;
  context.fillRect(0, 0, width, height);
  return canvas;
}

export async function fetchPicture({ server }, path) {
  const response = await fetch(`${server.origin}/s/${path}`);
  assert.equal(response.status, 200);
  return readPng(Buffer.from(await response.arrayBuffer()));
}

/** The x, y, width and height of the pixels that have exactly that colour, if any has. */
export function boundsOfColor({ width, data }, [red, green, blue]) {
  let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] !== red || data[at + 1] !== green || data[at + 2] !== blue) continue;
    const [x, y] = [(at / 4) % width, Math.floor(at / 4 / width)];
    [left, right] = [Math.min(left, x), Math.max(right, x + 1)];
    [top, bottom] = [Math.min(top, y), y + 1];
  }
  return right ? [left, top, right - left, bottom - top] : undefined;
}
