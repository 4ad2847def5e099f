// The page at /: one page of the server's sessions, kept current.
import { fetchSessions, find, root, sessionPath } from "./shared/page.js";
import { takeToken } from "./shared/token.js";

interface Session {
  name: string;
  width: number;
  height: number;
  producer: boolean;
  viewers: number;
  unfinished?: boolean;
  damaged?: boolean;
  version: string;
}

interface Page {
  sessions: Session[];
  total: number;
  next: string | null;
}

const REFRESH_MS = 3000;
const TYPING_PAUSE_MS = 150;
const PAGE_SESSIONS = 24;

const token = takeToken();
const cards = new Map<string, HTMLElement>();
const filter = find<HTMLInputElement>("input");
const previous = find<HTMLButtonElement>("#previous");
const next = find<HTMLButtonElement>("#next");

/** The last name of each page before this one. */
let earlierPages: string[] = [];
let shown: Page | undefined;
let request = new AbortController();
let timer: ReturnType<typeof setTimeout> | undefined;

function createCard(name: string): HTMLElement {
  const card = find("li", find<HTMLTemplateElement>("template").content).cloneNode(
    true,
  ) as HTMLElement;
  find<HTMLAnchorElement>("a", card).href = sessionPath(name);
  find("strong", card).textContent = name;
  const image = find("img", card);
  image.addEventListener("load", () => image.classList.add("loaded"));
  image.addEventListener("error", () => {
    image.classList.remove("loaded");
    // So that the next refresh asks again.
    image.removeAttribute("src");
  });
  cards.set(name, card);
  return card;
}

function describe({ width, height, viewers, damaged }: Session): string {
  const size = [width, height].map((length) => Math.round(length).toLocaleString()).join(" × ");
  const audience = viewers ? ` · ${viewers} viewer${viewers === 1 ? "" : "s"}` : "";
  return (damaged ? "Its file is damaged" : size) + audience;
}

function updateCard(session: Session): HTMLElement {
  const card = cards.get(session.name) ?? createCard(session.name);
  find("small", card).textContent = describe(session);
  find(".live", card).hidden = !session.producer;
  find(".unfinished", card).hidden = session.producer || !session.unfinished;
  const image = find<HTMLImageElement>("img", card);
  const query = new URLSearchParams({ version: session.version, ...(token && { token }) });
  const source = `${sessionPath(session.name)}/thumbnail.png?${query}`;
  // A thumbnail that is still on its way is left to arrive.
  if (!session.damaged && image.complete && image.getAttribute("src") !== source)
    image.src = source;
  return card;
}

function showCards(sessions: Session[]): void {
  const names = new Set(sessions.map(({ name }) => name));
  for (const [name, card] of cards) {
    if (names.has(name)) continue;
    card.remove();
    cards.delete(name);
  }
  const list = find("ul");
  for (const [at, card] of sessions.map(updateCard).entries()) {
    // Moving a card that is already in place would take the focus from it.
    if (list.children[at] !== card) list.insertBefore(card, list.children[at] ?? null);
  }
}

function showPage(page: Page): void {
  shown = page;
  showCards(page.sessions);
  const isFiltered = filter.value.trim() !== "";
  find("#empty").hidden = page.total > 0 || isFiltered;
  find("#notice").textContent = page.total === 0 && isFiltered ? "No session has such a name." : "";
  filter.hidden = page.total === 0 && !isFiltered;

  previous.disabled = earlierPages.length === 0;
  next.disabled = page.next === null;
  find("nav").hidden = previous.disabled && next.disabled;
  const before = earlierPages.length * PAGE_SESSIONS;
  const [first, last, total] = [before + 1, before + page.sessions.length, page.total].map(
    (count) => Math.min(count, page.total).toLocaleString(),
  );
  find("#position").textContent = `${first}–${last} of ${total}`;
}

function showRefusal(reason: string): void {
  showPage({ sessions: [], total: 0, next: null });
  find("#empty").hidden = find("nav").hidden = true;
  find("#notice").textContent = `Cannot list the sessions: ${reason}`;
}

function fetchPage(signal: AbortSignal): Promise<Response> {
  const query = new URLSearchParams({ limit: `${PAGE_SESSIONS}` });
  if (filter.value.trim()) query.set("filter", filter.value.trim());
  if (earlierPages.length > 0) query.set("after", earlierPages[earlierPages.length - 1]);
  return fetchSessions(query, token, signal);
}

async function refresh(signal: AbortSignal): Promise<void> {
  try {
    const response = await fetchPage(signal);
    if (response.status === 401 || response.status === 403) {
      showRefusal(await response.text());
      return;
    }
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const page: Page = await response.json();
    // All of the last page's sessions may have been removed.
    if (page.sessions.length === 0 && page.next === null && earlierPages.pop()) {
      refreshAfter(0);
      return;
    }
    showPage(page);
  } catch (error) {
    if (signal.aborted) return;
    const { name, message } = error as Error;
    const cause = name === "TimeoutError" ? "the server does not answer" : message;
    find("#notice").textContent = `Cannot list the sessions (${cause}). Retrying…`;
  }
  refreshAfter(REFRESH_MS);
}

/** Drops any refresh that is due or under way. */
function refreshAfter(milliseconds: number): void {
  clearTimeout(timer);
  request.abort();
  request = new AbortController();
  const { signal } = request;
  // A hidden tab gets no display frames, and so stops asking.
  timer = setTimeout(() => requestAnimationFrame(() => refresh(signal)), milliseconds);
}

function turnTo(pages: string[], delay = 0): void {
  earlierPages = pages;
  shown = undefined;
  scrollTo(0, 0);
  refreshAfter(delay);
}

find("code").textContent = `paintwire publish INPUT ${root.href.replace("http", "ws")}s/NAME`;
filter.addEventListener("input", () => turnTo([], TYPING_PAUSE_MS));
previous.addEventListener("click", () => turnTo(earlierPages.slice(0, -1)));
next.addEventListener("click", () => {
  if (shown?.next) turnTo([...earlierPages, shown.next]);
});
addEventListener("hashchange", () => {
  if (location.hash.includes("token=")) location.reload();
});
refresh(request.signal);
