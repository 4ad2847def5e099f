// For tests of stored scenes: servers on a state folder, and scenes of one colour.
import { connectProducer, ops } from "./network/producer.js";
import { startServer } from "./paintwire.js";
import { readPng } from "./pictures.js";

export const [RED, GREEN, BLUE, WHITE] = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
  [0, 0, 255, 255],
  [255, 255, 255, 255],
];
export const SIZE = { width: 40, height: 30 };

export async function serve(context, state, ...args) {
  const server = await startServer(["--state-dir", state, ...args]);
  context.after(() => server.stop("SIGKILL"));
  return server;
}

/** Commits one colour, over `hidden`, and returns the producer. */
export async function draw(server, name, color, hidden = [], hello = {}) {
  const producer = await connectProducer(server.socketUrl(name), "", hello);
  await producer.commit(SIZE, { ops: [...hidden, ops.rect([0, 0, 40, 30], color)] });
  return producer;
}

export async function store(server, name, color, hidden) {
  const producer = await draw(server, name, color, hidden);
  await producer.finish();
  producer.close();
}

/** Ops that hardly compress: a file takes about 10 bytes for each. */
export function specks(count) {
  return Array.from({ length: count }, (_, i) =>
    ops.rect([Math.sin(i), Math.cos(i), 2 + Math.sin(3 * i), 2], BLUE),
  );
}

/** Commits one colour through a session of the npm package. */
export function paint(session, [red, green, blue]) {
  const context = (session.canvases[0] ?? session.createCanvas(40, 30)).getContext("2d");
  context.fillStyle = `rgb(${red} ${green} ${blue})`;
  context.fillRect(0, 0, 40, 30);
  return session.commit();
}

/** Undefined if the session has no scene. */
export async function pictureOf(server, name) {
  const response = await fetch(`${server.pageUrl(name)}/image.png`);
  const body = Buffer.from(await response.arrayBuffer());
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`${body}`);
  return readPng(body);
}

export function pixel({ data, width }, x = 0, y = 0) {
  return [...data.subarray(4 * (y * width + x)).subarray(0, 4)];
}

export async function colorOf(server, name) {
  const picture = await pictureOf(server, name);
  return picture && pixel(picture);
}

export async function list(server) {
  const { sessions } = await (await fetch(`${server.origin}/sessions.json`)).json();
  return sessions.map(
    ({ name, width, height, unfinished, damaged }) =>
      `${name} ${damaged ? "damaged" : `${width}x${height}`}${unfinished ? " unfinished" : ""}`,
  );
}
