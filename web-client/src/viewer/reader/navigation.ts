// Places in a scene: its pages, links to them, and the way back.
import { intersect, isEmpty, type Point, rectOf } from "../../base/geometry.js";
import type { View } from "../compositor/camera.js";
import type { Page } from "../compositor/contents.js";
import { clearArea, type Host, visibleArea } from "./host.js";

const MAX_BACK_STEPS = 100;

/** Scene units from the corner of a page, counted from 1, or else from the scene's origin. */
export interface Place {
  page?: number;
  left: number;
  top: number;
}

/** Remembers where jumps started. */
export interface JumpHistory {
  readonly canGoBack: boolean;
  /** Called just before a jump. */
  push(): void;
  back(): void;
}

/** Reads `#page=N`, `#left=X&top=Y`, or the two together. */
export function parsePlace(link: string): Place | undefined {
  const fields = new URLSearchParams(link.startsWith("#") ? link.slice(1) : "");
  const [page, left, top] = ["page", "left", "top"].map((name) => {
    const value = Number.parseFloat(fields.get(name) ?? "");
    return Number.isFinite(value) ? value : undefined;
  });
  if ((page ?? left ?? top) === undefined) return undefined;
  const number = page === undefined ? undefined : Math.max(1, Math.floor(page));
  return { page: number, left: left ?? 0, top: top ?? 0 };
}

function viewStack(host: Host): JumpHistory {
  const views: View[] = [];
  return {
    get canGoBack() {
      return views.length > 0;
    },
    push() {
      if (views.push(host.camera.view) > MAX_BACK_STEPS) views.shift();
    },
    back() {
      const view = views.pop();
      // The window may have changed since, and with it the zoom that fits.
      if (view) host.setView(host.camera.widthFit ? { y: view.y } : view);
    },
  };
}

export class Navigation {
  history: JumpHistory;
  /** The last jump. It counts for as long as the view stays where that left it. */
  #jump?: { place: Place; view: View; arrived: boolean };

  constructor(private readonly host: Host) {
    this.history = viewStack(host);
  }

  get pages(): readonly Page[] {
    return this.host.client.scene.contents.pages;
  }

  /** The number of the page that was jumped to, or else that shows most. 0 if there are none. */
  get page(): number {
    const wanted = this.#lastJump?.place.page;
    if (wanted) return Math.min(wanted, this.pages.length);
    const window = visibleArea(this.host);
    const { top, bottom } = this.host.camera.overflow;
    // The last pages may be too short ever to come first.
    const prefersLast = bottom < 1 && top >= 1;
    let best = { number: 0, score: -Infinity };
    for (const [at, page] of this.pages.entries()) {
      const shown = intersect(rectOf(page), window);
      const [width, height] = [shown.right - shown.left, shown.bottom - shown.top];
      // Rounding keeps whole pages equal. Among pages out of sight, the nearest wins.
      const share = Math.fround((width * height) / (page.width * page.height));
      const score = isEmpty(shown) ? Math.min(width, height) : share;
      if (score > best.score || (prefersLast && score === best.score))
        best = { number: at + 1, score };
    }
    return best.number;
  }

  /** A link to the top of the window that holds for any size of window, or one not yet reached. */
  get link(): string {
    const { y } = this.host.camera.toScene({ x: 0, y: clearArea(this.host).top });
    const at = this.pages.findIndex((page) => page.y + page.height > y);
    const here = at < 0 ? { top: y } : { page: at + 1, top: y - this.pages[at].y };
    const { page, top }: Partial<Place> = this.#lastJump?.place ?? here;
    const offset = Math.round(top ?? 0);
    if (!page) return `#top=${offset}`;
    return offset ? `#page=${page}&top=${offset}` : `#page=${page}`;
  }

  /** In scene units. A page past the last stands for the last. */
  locate({ page, left, top }: Place): Point {
    const corner = page ? this.pages[Math.min(page, this.pages.length) - 1] : undefined;
    return { x: (corner?.x ?? 0) + left, y: (corner?.y ?? 0) + top };
  }

  /** Like `goTo`, but Back returns from it. */
  jumpTo(place: Place): void {
    this.history.push();
    this.goTo(place);
  }

  /** As a browser does for an anchor: to the top of the window, and sideways only if need be. */
  goTo(place: Place): void {
    const { camera } = this.host;
    const arrived = camera.scene !== undefined && (place.page ?? 0) <= this.pages.length;
    if (camera.scene) {
      const target = this.locate(place);
      const clear = clearArea(this.host);
      const { x, y } = camera.anchored(target, { x: clear.left, y: clear.top }, camera.view.zoom);
      const across = camera.toWindow(target).x;
      this.host.setView(across >= clear.left && across < clear.right ? { y } : { x, y });
    }
    this.#jump = { place, view: camera.view, arrived };
  }

  /**
   * Runs `change`, which gives the camera a new scene. A jump to a page that is yet to come is
   * completed once that is there, unless the user has moved on.
   */
  followScene(change: () => void): void {
    const jump = this.#lastJump;
    const hadScene = this.host.camera.scene !== undefined;
    change();
    if (!jump) return;
    const hasPage = (jump.place.page ?? 0) <= this.pages.length;
    if (!jump.arrived && (hasPage || !hadScene)) this.goTo(jump.place);
    else jump.view = this.host.camera.view;
  }

  /** Shows the whole of the current page, or of a scene that has no more than one. */
  fitWindow(): void {
    const page = this.pages[this.page - 1];
    if (this.pages.length < 2) {
      this.host.setView("window");
      return;
    }
    const { left, top, right, bottom } = clearArea(this.host);
    const zoom = Math.min((right - left) / page.width, (bottom - top) / page.height);
    const middle = { x: page.x + page.width / 2, y: page.y + page.height / 2 };
    const anchor = { x: (left + right) / 2, y: (top + bottom) / 2 };
    this.host.setView(this.host.camera.anchored(middle, anchor, zoom));
  }

  /** Keeps the top of the window where it is. */
  fitWidth(): void {
    const { y } = this.host.camera.view;
    this.host.setView("width");
    this.host.setView({ y });
  }

  get #lastJump() {
    const { scene, view } = this.host.camera;
    if (scene && this.#jump && this.#jump.view.y !== view.y) this.#jump = undefined;
    return this.#jump;
  }
}
