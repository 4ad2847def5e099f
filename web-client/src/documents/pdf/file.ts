// An open PDF file, whose pages pdf.js draws on a session's canvases, within limits.
import { pathToFileURL } from "node:url";
import type { PDFDocumentLoadingTask, PDFDocumentProxy, PDFPageProxy } from "pdfjs-dist";
import type { Canvas } from "../../canvas/canvas.js";
import type { ImageData } from "../../canvas/image-data.js";
import type { Session } from "../../session/session.js";
import { findPeer } from "../peers.js";
import { adjustForScene } from "./adjustments.js";
import { type Annotation, combCells, drawAnnotations, requestAppearances } from "./annotations.js";
import { Damage, explain } from "./damage.js";
import { SceneImages } from "./images/scene-images.js";
import { MissingText } from "./missing-text.js";
import type { Navigation, PlacedPage } from "./navigation.js";
import { canvasFactory, pdfOptions } from "./options.js";
import { supplyOutlines } from "./outlines.js";
import { Parser } from "./parser.js";
import { importPdfJs } from "./polyfills.js";
import { acceptBlobs } from "./text/blobs.js";
import { graphicsOf } from "./text/graphics.js";
import { attachText } from "./text/page-text.js";
import { LimitError, type PageLimits, Watchdog } from "./watchdog.js";

type PdfJs = typeof import("pdfjs-dist");

/** What pdf.js would free after hearing from its parser. */
interface Transport {
  fontLoader: { clear(): void };
  filterFactory: { destroy(): void };
}

export interface PdfLimits extends PageLimits {
  /** In MiB, what all images may take on a server: by default 3/4 of the session's memory. */
  imageMemory?: number;
}

export class PdfFile {
  readonly #watchdog: Watchdog;
  readonly #parser: Parser;
  readonly #damage: Damage;
  readonly #images: SceneImages;
  readonly #missing = new MissingText();
  #pdfjs!: PdfJs;
  #task?: PDFDocumentLoadingTask;
  #document!: PDFDocumentProxy;

  /** The caller calls `open` first, and `close` or `abandon` last. */
  constructor(
    private readonly session: Session,
    private readonly bytes: Uint8Array,
    limits: PdfLimits,
  ) {
    this.#watchdog = new Watchdog(limits, bytes.length, session.producer.limits.session_bytes);
    this.#damage = new Damage(bytes);
    this.#parser = new Parser({ warned: this.#damage.warned, failed: this.#watchdog.fail });
    this.#images = new SceneImages(session, bytes, limits.imageMemory);
    this.#parser.postMessage({ maxPixels: this.#images.maxPixels });
  }

  /** What the user should know of the pages that have been drawn, a line each. */
  get warnings(): string[] {
    return [this.#damage, this.#missing, this.#images].flatMap(({ message }) => message ?? []);
  }

  async open(password?: string) {
    const options = pdfOptions(this.session);
    const path = findPeer("pdfjs-dist/legacy/build/pdf.mjs", "PDF");
    const pdfjs = await importPdfJs<PdfJs>(pathToFileURL(path).href);
    // Release 4 takes outlines in another form, so it keeps its own standard fonts, which have them.
    const useSystemFonts = Number.parseInt(pdfjs.version, 10) >= 5;
    const { WARNINGS, ERRORS } = pdfjs.VerbosityLevel;
    const task = pdfjs.getDocument({
      ...options,
      worker: new pdfjs.PDFWorker({ port: this.#parser as never, verbosity: WARNINGS }),
      CanvasFactory: canvasFactory(this.#createCanvas),
      useSystemFonts,
      data: new Uint8Array(this.bytes),
      password,
      verbosity: ERRORS,
    });
    [this.#pdfjs, this.#task] = [pdfjs, task];
    return this.watch("opening it", async () => {
      const document = await task.promise.catch((cause) => {
        throw explain(cause, this.bytes);
      });
      this.#document = document;
      const [pages, labels] = await Promise.all([this.#pages(), document.getPageLabels()]);
      if (useSystemFonts) supplyOutlines(pages[0]);
      this.#images.receive(pages[0].commonObjs);
      return { document, pages, labels };
    });
  }

  /** Runs a step that the file could make endless. `name` is for the message. */
  watch<Result>(name: string, step: () => Promise<Result>): Promise<Result> {
    return this.#watchdog.watch(name, step);
  }

  drawPage(page: PlacedPage, navigation: Navigation): Promise<Canvas> {
    const number = page.source.pageNumber;
    this.#damage.page = number;
    return this.watch(`page ${number}`, () =>
      this.#drawPage(page, navigation).catch((cause) => {
        if (cause instanceof LimitError) throw cause;
        throw new Error(`page ${number}: ${cause.message}`, { cause });
      }),
    );
  }

  async close(): Promise<void> {
    await this.watch("closing it", async () => this.#task?.destroy());
    this.#parser.release();
  }

  /** Stops all work on it, and frees its fonts. */
  async abandon(): Promise<void> {
    this.#watchdog.fail(new LimitError("the file was abandoned"));
    // pdf.js cancels its drawing at once, and would then wait for the parser.
    this.#task?.destroy().catch(() => {});
    await this.#parser.terminate();
    const transport = (this.#task as { _transport?: Transport } | undefined)?._transport;
    transport?.fontLoader.clear();
    transport?.filterFactory.destroy();
  }

  #pages(): Promise<PDFPageProxy[]> {
    const count = this.#document.numPages;
    const max = this.session.producer.limits.pages;
    if (count < 1) throw new Error("it has no pages");
    if (count > max) throw new LimitError(`it has ${count} pages, and a scene has at most ${max}`);
    const pageAt = (_: unknown, at: number) =>
      this.#document.getPage(at + 1).catch((cause) => {
        throw explain(cause, this.bytes, `page ${at + 1}`);
      });
    return Promise.all(Array.from({ length: count }, pageAt));
  }

  async #drawPage({ source, viewport, rect }: PlacedPage, navigation: Navigation): Promise<Canvas> {
    const { AnnotationMode, OPS } = this.#pdfjs;
    const { check } = this.#watchdog;
    const canvas = this.#createCanvas(rect.width, rect.height);
    const context = canvas.getContext("2d");
    const annotations: Annotation[] = await source.getAnnotations();
    requestAppearances(this.#document, annotations);
    this.#images.receive(source.objs);
    const annotationMode = AnnotationMode.ENABLE_STORAGE;
    const canvasContext = context as never;
    const task = source.render({ canvas: null, canvasContext, viewport, annotationMode });
    let started = false;
    task.onContinue = (proceed: () => void) => {
      if (!started) {
        const graphics = graphicsOf(source);
        attachText(graphics, OPS, combCells(annotations), check);
        adjustForScene(graphics, OPS);
      }
      started = true;
      // This gives the watchdog's timer its turn.
      setImmediate(proceed);
    };
    await task.promise;

    for (const annotation of annotations)
      annotation.link = await navigation.linkOf(annotation, source.pageNumber - 1);
    const [a, b, c, d, e, f] = viewport.transform;
    context.setTransform(a, b, c, d, e, f);
    context.sourceText = undefined;
    drawAnnotations(context, annotations);
    source.cleanup();
    return canvas;
  }

  /** Patterns can nest, and an image that lacks data is expanded in one go, so both mind the watchdog. */
  readonly #createCanvas = (width: number, height: number): Canvas => {
    this.#watchdog.check();
    const canvas = this.session.createOffscreenCanvas(width, height);
    canvas.onMissingText = this.#missing.add;
    const context = canvas.getContext("2d");
    const putImageData = context.putImageData.bind(context);
    context.putImageData = (rows: ImageData, x: number, y: number) => {
      const max = this.session.producer.limits.image_pixels;
      if (width * height > max)
        throw new RangeError(
          `an image of ${width} by ${height} is over the limit of ${max} pixels`,
        );
      this.#watchdog.check();
      putImageData(rows, x, y);
    };
    acceptBlobs(context);
    return canvas;
  };
}
