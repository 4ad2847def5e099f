/** For a page that is not secure, or a frame without the permission, which have no other way. */
function copyByCommand(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("copy", fill, { capture: true });
  const copied = document.execCommand("copy");
  removeEventListener("copy", fill, { capture: true });
  return copied;
}

/** Call it during the user's gesture: Safari allows no write after the wait for `text`. */
export async function copyToClipboard(text: Promise<string>): Promise<void> {
  try {
    const type = "text/plain";
    const blob = text.then((value) => new Blob([value], { type }));
    blob.catch(() => {}); // A failure of `text` is thrown below.
    await navigator.clipboard.write([new ClipboardItem({ [type]: blob })]);
  } catch {
    if (!copyByCommand(await text)) throw new Error("the browser does not allow it");
  }
}
