// What the capture needs of the page's DOM.

/** Runs in a frame. A canvas is a texture to Chromium's compositor, and an image is paint. */
async function settleFrame() {
  const nextFrame = () => new Promise(requestAnimationFrame);
  for (const image of document.images) image.loading = "eager";
  await nextFrame();
  for (const canvas of document.querySelectorAll("canvas")) {
    const image = new Image();
    const style = getComputedStyle(canvas);
    for (const name of style) image.style.setProperty(name, style.getPropertyValue(name));
    try {
      image.src = canvas.toDataURL();
      canvas.replaceWith(image);
    } catch {
      // It holds another origin's pixels, and is reported as a layer without a picture.
    }
  }
  for (const animation of document.getAnimations()) {
    const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
    if (ends && animation.playbackRate !== 0) animation.finish();
    else animation.cancel();
  }
  await Promise.allSettled([document.fonts.ready, ...[...document.images].map((i) => i.decode())]);
}

/** Makes the page stay as it is, so that its screenshot, pictures and layers agree. */
export async function holdStill(page, session) {
  // Chromium never gives a hidden frame its turn, hence the limit.
  const settled = Promise.allSettled(page.frames().map((frame) => frame.evaluate(settleFrame)));
  await Promise.race([settled, new Promise((resolve) => setTimeout(resolve, 10_000).unref())]);
  await session.send("Emulation.setScriptExecutionDisabled", { value: true });
}

const corners = ["top-left", "top-right", "bottom-right", "bottom-left"];

/** `text` is a computed corner radius, such as "10px" or "50% 4px". */
function parseRadius(text, size) {
  const [x, y = x] = text.split(" ");
  return [x, y].map(
    (length, axis) =>
      (Number.parseFloat(length) || 0) * (length.endsWith("%") ? size[axis] / 100 : 1),
  );
}

/**
 * The compositor's log lacks the shapes of backdrop filters. For each element that has one, this
 * gives its `bounds` in its document, and its own `size` and corner `radii`.
 */
export async function findBackdropBoxes(session) {
  const { documents, strings } = await session.send("DOMSnapshot.captureSnapshot", {
    computedStyles: ["backdrop-filter", ...corners.map((corner) => `border-${corner}-radius`)],
    includeDOMRects: true,
  });
  return documents.flatMap(({ layout }) =>
    layout.styles.flatMap((indexes, at) => {
      const [filter = "none", ...radii] = indexes.map((index) => strings[index]);
      const size = layout.offsetRects[at].slice(2);
      if (filter === "none" || size.length === 0) return [];
      return { bounds: layout.bounds[at], size, radii: radii.flatMap((r) => parseRadius(r, size)) };
    }),
  );
}
