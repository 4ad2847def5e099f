// A hidden page gets no animation frames, and its timers run once a second. A worker's run on time.

const FRAME_MS = 1000 / 60;
const CLOCK_SOURCE = `onmessage = () => setTimeout(() => postMessage(0), ${FRAME_MS});`;

let isInstalled = false;

/**
 * Replaces `requestAnimationFrame` by one that goes on while the page is hidden. Call it before
 * importing a library, since many keep the function that they find as they load. For browsers.
 */
export function keepAnimating(): void {
  if (isInstalled) return;
  isInstalled = true;
  const worker = new Worker(
    URL.createObjectURL(new Blob([CLOCK_SOURCE], { type: "text/javascript" })),
  );
  const { requestAnimationFrame: request, cancelAnimationFrame: cancel } = window;
  const waiting = new Map<number, FrameRequestCallback>();
  let isTicking = false;

  const run = (id: number, time: number) => {
    const callback = waiting.get(id);
    window.cancelAnimationFrame(id);
    try {
      callback?.(time);
    } catch (error) {
      reportError(error);
    }
  };
  const tickIfHidden = () => {
    if (isTicking || !document.hidden || waiting.size === 0) return;
    isTicking = true;
    worker.postMessage(0);
  };
  worker.onmessage = () => {
    isTicking = false;
    const time = performance.now();
    for (const id of [...waiting.keys()]) run(id, time);
  };
  document.addEventListener("visibilitychange", tickIfHidden);

  window.requestAnimationFrame = (callback) => {
    const id = request((time) => run(id, time));
    waiting.set(id, callback);
    tickIfHidden();
    return id;
  };
  window.cancelAnimationFrame = (id) => {
    waiting.delete(id);
    cancel(id);
  };
}
