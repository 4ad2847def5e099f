// The commands for pages and SVG, and what their tests feed them.
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { root, start, temporaryFolder } from "../../support/paintwire.js";

/** Starts `paintwire-draw`, or the command of `./dev capture`. */
export function startCommand(name, args, options) {
  const script = join(root, `web-client/dist/${name}.js`);
  return start([script, ...args], { file: process.execPath, ...options });
}

/** Resolves to `{ code, stdout, stderr }`. */
export function draw(args, options) {
  return startCommand("draw", args, { timeout: 120_000, ...options }).finished;
}

/** The ids of the processes under one that a test started. */
export function descendants(pid) {
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
  );
  return children.flatMap((child) => [child, ...descendants(child)]);
}

export function writeFile(name, text, folder = temporaryFolder()) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

export function writePage(html, folder) {
  return writeFile(
    "page.html",
    `<!doctype html><meta charset=utf-8><body style="margin: 0">${html}`,
    folder,
  );
}

/** A site on loopback. `pages` has the HTML, or a handler, for each path. */
export async function startSite(pages = {}) {
  const site = { pages, requests: [], connections: 0 };
  const server = createServer((request, response) => {
    const page = pages[new URL(request.url, "http://site").pathname];
    if (request.url !== "/favicon.ico") site.requests.push(request.url);
    if (typeof page === "function") return page(request, response);
    response.writeHead(page === undefined ? 404 : 200, {
      "Content-Type": "text/html; charset=utf-8",
    });
    return response.end(`<!doctype html><body style="margin: 0">${page ?? "Not found"}`);
  });
  server.on("connection", () => site.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.origin = `http://127.0.0.1:${server.address().port}`;
  site.stop = () => server.close().closeAllConnections();
  return site;
}
