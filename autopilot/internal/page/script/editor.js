// Code and rich-text editors. They keep their own model of the text, and change
// what is typed: they indent it, close brackets and apply shortcuts. Text that is
// pasted goes in as it is, and what they copy is their model.

/**
 * prepareEditor gives an editor the focus.
 * @param {string} ref
 */
function prepareEditor(ref) {
  const el = element(ref), feeds = feedsEditor(el);
  if (el.readOnly || attr(el, "aria-readonly") === "true") return { wait: "is read-only" };
  const point = aim(feeds ? editorFaceOf(el) : el, { enabled: true, typing: true });
  if (point.wait) return point;
  if (!focus(el)) return { wait: "does not take the focus" };
  prepareKeys();
  if (el.isContentEditable) getSelection().selectAllChildren(el);
  // Only keys select all of a text that is drawn in part.
  return { ...point, editor: !el.parentElement?.isContentEditable };
}

/**
 * offerClipboard sends a clipboard event, which leaves the system's clipboard alone.
 * @param {"paste" | "copy"} type
 * @param {DataTransfer} clipboardData
 * @returns {boolean} Whether the page dealt with it.
 */
function offerClipboard(type, clipboardData) {
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !focused().dispatchEvent(event);
}

/**
 * isCodeEditor reports whether spaces and empty lines count in an editor.
 * @param {Element} el
 */
const isCodeEditor = (el) => feedsEditor(el) || /mono|courier|consolas|menlo/i.test(getComputedStyle(el).fontFamily);

/**
 * takesPaste reports whether an editor has dealt with a paste. Some do not cancel
 * the event, and insert the text from a timer.
 * @param {Element} el
 * @param {DataTransfer} data
 */
async function takesPaste(el, data) {
  const before = el.innerHTML;
  if (offerClipboard("paste", data)) return true;
  await nextFrame();
  return el.innerHTML !== before;
}

/**
 * pasteText offers an editor the text in place of its selection, and otherwise says how to type it.
 * @param {string} ref
 * @param {string} text
 */
async function pasteText(ref, text) {
  await nextFrame(); // an editor hears of a new selection by an event
  const el = element(ref), data = new DataTransfer();
  data.setData("text/plain", text);
  const pasted = text !== "" && (text.includes("\n") || isCodeEditor(el)) && (await takesPaste(el, data));
  const enterSends = attr(el, "enterkeyhint") === "send" || attr(el, "aria-multiline") === "false";
  // Without a key, a text area and a plain-text editor take a line break as it is.
  const plain = isField(el) || !!el.editContext || el.contentEditable === "plaintext-only";
  return { pasted, lineBreak: plain ? "" : enterSends ? "Shift+Enter" : "Enter" };
}

/**
 * editorMismatch gives what an editor holds, if that is not a text. All of a
 * code editor must be selected. In rich text, spacing is left to the editor.
 * @param {string} ref
 * @param {string} text
 */
async function editorMismatch(ref, text) {
  await nextFrame();
  const el = element(ref), data = new DataTransfer();
  if (isCodeEditor(el)) offerClipboard("copy", data);
  // Some editors copy by putting their text in the element that takes the keys.
  const copied = data.getData("text/plain") || (isField(el) && el.value);
  if (copied && text) {
    const holds = copied.replace(/\r\n?/g, "\n");
    return holds === text ? null : { holds };
  }
  const holds = feedsEditor(el) ? drawnLines(editorFaceOf(el)) : editorText(el);
  /** @param {string} content */
  const outlineOf = (content) => linesOf(content.replaceAll("\ufeff", "")).join("\n");
  const isPlaceholder = !text && !!el.querySelector("[contenteditable=false], [data-placeholder]");
  const isPartlyDrawn = feedsEditor(el) && outlineOf(holds) !== "" && outlineOf(text).includes(outlineOf(holds));
  return outlineOf(holds) === outlineOf(text) || isPlaceholder || isPartlyDrawn ? null : { holds };
}

/** @param {string} ref */
const hasOwnSelection = (ref) => isCodeEditor(element(ref));

expose({ prepareEditor, pasteText, editorMismatch, hasOwnSelection });
