import { clamp } from "../../base/math.js";
import { element } from "../ui/dom.js";
import { loadPictures, loadPicturesNow, type PrintJob } from "./pictures.js";
import { Printout } from "./sheets.js";

/** Beyond this many sheets, the user is asked which are wanted. */
const MAX_UNASKED_SHEETS = 300;

export interface PrintRange {
  /** Counted from 1. */
  from?: number;
  to?: number;
}

function textButton(label: string, type: "button" | "submit" = "button"): HTMLButtonElement {
  return Object.assign(element("button", "", label), { type });
}

function numberField(label: string, value: number, max: number): HTMLInputElement {
  const field = Object.assign(element("input", ""), { type: "number", min: 1, max, value });
  field.required = true;
  field.setAttribute("aria-label", label);
  return field;
}

/** Prints a job through the browser, with a dialog that shows how far it is. */
export class Printer {
  readonly element = element("form", "print card");
  #printout?: Printout;
  #running?: AbortController;

  constructor(private readonly closed: () => void) {
    this.element.setAttribute("role", "dialog");
    this.element.setAttribute("aria-label", "Print");
    this.element.hidden = true;
  }

  get isOpen(): boolean {
    return !this.element.hidden;
  }

  /** Resolves once the browser has the sheets, or the user has cancelled. */
  async print(job: PrintJob, range?: PrintRange): Promise<void> {
    this.cancel();
    const running = new AbortController();
    this.#running = running;
    const printout = new Printout();
    try {
      const count = job.sheets.length;
      const asks = !range && count > MAX_UNASKED_SHEETS;
      const { from = 1, to = count } = asks
        ? await this.#ask(count, running.signal)
        : (range ?? {});
      const first = clamp(Math.min(from, to), 1, count);
      const sheets = job.sheets.slice(first - 1, Math.max(from, to, first));
      const bar = Object.assign(element("progress", ""), { max: sheets.length, value: 0 });
      this.#show(element("label", "", "Preparing to print…", bar));
      const progress = (value: number) => Object.assign(bar, { value });
      await loadPictures(printout, { ...job, sheets }, { signal: running.signal, progress });
      running.signal.throwIfAborted();
    } catch (error) {
      printout.discard();
      if (running.signal.aborted) return;
      this.cancel();
      throw error;
    }
    this.cancel();
    this.#printout = printout;
    printout.show();
    print();
  }

  /** For `beforeprint`, when the browser's own menu has been used. */
  printNow(job: PrintJob): void {
    if (this.#printout?.isShown) return;
    this.#printout = new Printout();
    try {
      if (job.sheets.length > MAX_UNASKED_SHEETS)
        throw new Error(`the browser's menu prints at most ${MAX_UNASKED_SHEETS} pages`);
      loadPicturesNow(this.#printout, job);
    } catch (error) {
      const advice = "Use the viewer's Print button, or Ctrl+P.";
      this.#printout.explain(`Not printed: ${(error as Error).message}. ${advice}`);
    }
    this.#printout.show();
  }

  cancel(): void {
    this.#running?.abort();
    this.#printout?.discard();
    if (this.element.matches(":focus-within")) this.closed();
    this.element.hidden = true;
  }

  #show(...content: HTMLElement[]): void {
    const cancel = textButton("Cancel");
    cancel.addEventListener("click", () => this.cancel());
    this.element.replaceChildren(...content, cancel);
    this.element.hidden = false;
    this.element.querySelector<HTMLElement>("input, button")?.focus({ preventScroll: true });
  }

  #ask(count: number, signal: AbortSignal): Promise<PrintRange> {
    const [from, to] = [
      numberField("First page", 1, count),
      numberField("Last page", count, count),
    ];
    this.#show(element("span", "", "Pages ", from, " to ", to), textButton("Print", "submit"));
    from.select();
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      this.element.onsubmit = (event) => {
        event.preventDefault();
        resolve({ from: from.valueAsNumber, to: to.valueAsNumber });
      };
    });
  }
}
