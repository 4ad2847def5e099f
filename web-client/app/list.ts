// The page at /: the server's sessions, kept current.
import { find } from "./shared/page.js";
import { takeToken } from "./shared/token.js";

interface Session {
  name: string;
  width: number;
  height: number;
  producer: boolean;
  viewers: number;
  commit: number;
}

const REFRESH_MS = 3000;

const token = takeToken();
const cards = new Map<string, HTMLElement>();
const filter = find<HTMLInputElement>("input");

function createCard(name: string): HTMLElement {
  const card = find("li", find<HTMLTemplateElement>("template").content).cloneNode(
    true,
  ) as HTMLElement;
  find<HTMLAnchorElement>("a", card).href = `/s/${encodeURIComponent(name)}`;
  find("strong", card).textContent = name;
  const image = find("img", card);
  image.addEventListener("load", () => image.classList.add("loaded"));
  image.addEventListener("error", () => image.classList.remove("loaded"));
  cards.set(name, card);
  return card;
}

function describe({ width, height, viewers, commit }: Session): string {
  const size = [width, height].map((length) => Math.round(length).toLocaleString()).join(" × ");
  const audience = viewers ? ` · ${viewers} viewer${viewers === 1 ? "" : "s"}` : "";
  return (commit ? size : "Nothing drawn yet") + audience;
}

function updateCard(session: Session): HTMLElement {
  const card = cards.get(session.name) ?? createCard(session.name);
  find("small", card).textContent = describe(session);
  find(".live", card).hidden = !session.producer;
  const image = find<HTMLImageElement>("img", card);
  const query = new URLSearchParams({ commit: `${session.commit}`, ...(token && { token }) });
  const source = `/s/${encodeURIComponent(session.name)}/thumbnail.png?${query}`;
  // A thumbnail that is still on its way is left to arrive.
  if (session.commit && image.complete && image.getAttribute("src") !== source) image.src = source;
  return card;
}

function applyFilter(): void {
  const wanted = filter.value.trim().toLowerCase();
  for (const [name, card] of cards) card.hidden = !name.toLowerCase().includes(wanted);
  const noMatch = cards.size > 0 && [...cards.values()].every((card) => card.hidden);
  find("#notice").textContent = noMatch ? "No session has such a name." : "";
}

function show(sessions: Session[]): void {
  const names = new Set(sessions.map(({ name }) => name));
  for (const [name, card] of cards) {
    if (names.has(name)) continue;
    card.remove();
    cards.delete(name);
  }
  const list = find("ul");
  sessions.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  for (const [at, card] of sessions.map(updateCard).entries()) {
    // Moving a card that is already in place would take the focus from it.
    if (list.children[at] !== card) list.insertBefore(card, list.children[at] ?? null);
  }
  find("#empty").hidden = sessions.length > 0;
  filter.hidden = sessions.length === 0;
  applyFilter();
}

async function refresh(): Promise<void> {
  try {
    const response = await fetch("/sessions.json", {
      headers: token ? { authorization: `Bearer ${token}` } : {},
    });
    if (response.status === 401) {
      show([]);
      find("#empty").hidden = true;
      find("#notice").textContent = `Cannot list the sessions: ${await response.text()}`;
      return;
    }
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    show((await response.json()).sessions);
  } catch (error) {
    find("#notice").textContent =
      `Cannot list the sessions (${(error as Error).message}). Retrying…`;
  }
  // A hidden tab gets no display frames, and so stops asking.
  setTimeout(() => requestAnimationFrame(refresh), REFRESH_MS);
}

find("code").textContent =
  `paintwire publish INPUT ${location.origin.replace("http", "ws")}/s/NAME`;
filter.addEventListener("input", applyFilter);
addEventListener("hashchange", () => {
  if (location.hash.includes("token=")) location.reload();
});
refresh();
