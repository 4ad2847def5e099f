// What the tests of text share: scenes drawn by the canvas, and the two ways to ask about them.
import assert from "node:assert/strict";
import { connect } from "paintwire";
import { envelope, join } from "../support/network/socket.js";
import { KEY, mint } from "../support/network/token.js";
import { startServer } from "../support/paintwire.js";

export const EVERYWHERE = { x: 0, y: 0, width: 1e6, height: 1e6 };

export async function startTextServer(args = []) {
  const server = await startServer(args, { env: { PAINTWIRE_SECRET: KEY } });
  const token = mint("*", "draw");
  let scenes = 0;

  const get = (name, route, claims) =>
    fetch(`${server.pageUrl(name)}/${route}`, {
      headers: { authorization: `Bearer ${mint(name, "view", claims)}` },
    });

  /** A viewer, whose `ask` sends one kind of request and resolves to its answer. */
  async function view(t, name, claims) {
    const socket = await join(server.socketUrl(name), {
      viewer: true,
      token: mint(name, "view", claims),
    });
    t.after(() => socket.close());
    socket.ask = async (kind, request) => {
      socket.send(envelope("view", { [kind]: request }));
      for (;;) {
        const { case: body, value } = await socket.next();
        assert.equal(body, "view", value.message);
        socket.send(envelope("view", { acknowledged: value.sequence }));
        if (value[kind] && value[kind].id === (request.id ?? 0)) return value[kind];
      }
    };
    return socket;
  }

  /** The ways to ask about the session `name`. */
  function reader(t, name) {
    const answer = async (q, more, claims) => {
      const query = new URLSearchParams({ q, ...more });
      const response = await get(name, `search.json?${query}`, claims);
      assert.equal(response.status, 200);
      return response.json();
    };
    return {
      name,
      answer,
      get: (route, claims) => get(name, route, claims),
      view: (claims) => view(t, name, claims),
      search: async (q) => (await answer(q)).matches,
      text: async () => (await (await view(t, name)).ask("copy", { end: 2 ** 32 - 1 })).text,
    };
  }

  /** Commits what `draw(context, session)` draws on a white canvas, in black 20 px Arial. */
  async function show(t, draw, { width = 800, height = 600 } = {}) {
    const name = `scene${++scenes}`;
    const session = await connect(`${server.socketUrl(name)}#token=${token}`, { store: false });
    t.after(() => session.close());
    const context = session.createCanvas(width, height).getContext("2d");
    context.fillStyle = "white";
    context.fillRect(0, 0, width, height);
    context.fillStyle = "black";
    context.font = "20px Arial";
    await draw(context, session);
    await session.commit();
    return { session, context, ...reader(t, name) };
  }

  return { server, token, show, reader };
}

export function assertNear(actual, expected, tolerance = 0.5) {
  assert.ok(
    actual.length === expected.length &&
      actual.every((value, at) => Math.abs(value - expected[at]) <= tolerance),
    `${actual} is not near ${expected}`,
  );
}
