// The page as text. Like the outline, it leaves FRAME_MARK, a ref and another
// mark where the server splices in a frame's content.

const FRAME_MARK = "\0";
const MAX_READ = 4e6;
/** @param {Element} frame */
const markOf = (frame) => (isUnloaded(frame) ? `[a frame that loads once in view; scroll with target ${refOf(frame)}]` : FRAME_MARK + refOf(frame) + FRAME_MARK);
/** @param {string} text */
const unmarked = (text) => text.replaceAll(FRAME_MARK, "");
/** @param {string} text */
const bounded = (text) => (text.length > MAX_READ ? text.slice(0, MAX_READ) + "\n[the rest is too long to read]" : text);

/** @param {any} frame */
const isUnloaded = (frame) => frame.loading === "lazy" && /^http/.test(frame.src) && frame.contentDocument?.URL === "about:blank" && isOffScreen(frame);

// innerText leaves out what these show, lists every option, or follows the markup's order.
const NOT_IN_INNER_TEXT = "iframe, frame, slot, select, textarea, input:not([type=hidden]), img[alt]:not([alt='']), [aria-checked], [role=grid], [role=treegrid]";

/**
 * visibleText is what a person reads, a modal dialog first. innerText is fast, so
 * only the elements around what it gets wrong are walked.
 * @param {boolean} [typed] Includes what has been typed into fields.
 */
function visibleText(typed) {
  const top = document.body || document.documentElement;
  if (!top) return {};
  const layers = topLayers()?.top ?? [];
  const walked = new Set();
  for (const root of roots()) {
    for (const start of [root.host, ...root.querySelectorAll(NOT_IN_INNER_TEXT), ...deferredIn(root), ...layers]) {
      for (let el = start; el && !walked.has(el); el = parentOf(el)) walked.add(el);
    }
  }
  const documents = documentsShown();
  if (!walked.size) return { text: bounded(unmarked(top.innerText ?? top.textContent)), ...documents };
  const first = layers.map((layer) => drawnText(layer, walked, [], typed)).filter(Boolean);
  const rest = drawnText(top, walked, layers, typed);
  return { text: bounded([...first, rest].join("\n\n").trim()), ...documents };
}

/**
 * @param {Element} top
 * @param {Set<Element>} walked The elements whose innerText will not do.
 * @param {Element[]} skipped
 * @param {boolean} typed
 */
function drawnText(top, walked, skipped, typed) {
  let text = "", last = "\n";
  /** @param {string} piece */
  const add = (piece) => {
    text += piece;
    last = piece.at(-1) ?? last;
  };
  /** @param {string} piece */
  const addWord = (piece) => add(!piece || /\s/.test(last) ? piece : " " + piece);
  const endLine = () => {
    if (last === " ") text = text.slice(0, -1);
    if (last !== "\n") add("\n");
  };
  /** @type {(node: any, parentStyle?: CSSStyleDeclaration) => void} */
  const visit = (node, parentStyle) => {
    if (node instanceof Text && parentStyle.visibility === "visible") {
      const piece = unmarked(parentStyle.whiteSpace.startsWith("pre") ? node.data : node.data.replace(/\s+/g, " "));
      add(/\s/.test(last) ? piece.replace(/^ /, "") : piece);
    }
    if (!(node instanceof Element) || UNDRAWN.has(node.localName) || skipped.includes(node)) return;
    const style = getComputedStyle(node);
    if (style.display !== "contents" && !node.checkVisibility()) return;
    const cell = style.display === "table-cell";
    const block = isFrame(node) || node.localName === "br" || !(cell || /^(inline|contents)/.test(style.display));
    if (block) endLine();
    const shown = walked.has(node) && style.visibility === "visible" ? unmarked(shownValue(node, typed)) : "";
    if (shown) addWord(shown + " ");
    visitContent(node, style);
    if (cell && last === " ") text = text.slice(0, -1);
    if (cell) add("\t");
    else if (block) endLine();
  };
  /** @type {(el: any, style: CSSStyleDeclaration) => void} */
  const visitContent = (el, style) => {
    const rows = /^(tree)?grid$/.test(attr(el, "role")) && el.localName !== "table" ? gridRows(el).filter((row) => row.cells.length) : [];
    if (isFrame(el)) add(isVisible(el) ? markOf(el) : "");
    else if (rows.length) add(rows.map((row) => row.cells.map((cell) => squeeze(drawnText(cell, walked, skipped, typed))).join("\t")).join("\n"));
    else if (el.localName === "details" && !el.open) eachChild(el, (child) => child.localName === "summary" && visit(child, style));
    else if (LEAVES.has(el.localName)) return;
    else if (walked.has(el) || style.display === "contents") eachChild(el, (child) => visit(child, style));
    else add(unmarked(el.innerText ?? ""));
  };
  visit(top);
  return text.trim();
}

/**
 * shownValue is what a field, a tick or a picture says.
 * @param {any} el
 * @param {boolean} typed
 */
function shownValue(el, typed) {
  if (el.localName === "img") return squeeze(el.alt);
  const ticked = tickOf(el);
  if (ticked !== null) return ticked ? "[x]" : "[ ]";
  if (el.localName === "select") return valueOf(el, "");
  if (!isField(el) || feedsEditor(el)) return "";
  return typed || ["submit", "button", "reset"].includes(el.type) ? valueOf(el, "") : "";
}

/**
 * tickOf says whether a check box, radio button or switch is on, and is null for anything else.
 * @param {any} el
 * @returns {boolean | null}
 */
function tickOf(el) {
  const checked = attr(el, "aria-checked");
  // A switch that is built on a check box may keep its state in ARIA alone.
  const isNative = el.localName === "input" && (el.type === "checkbox" || el.type === "radio");
  if (isNative && (checked === null || attr(el, "role") !== "switch")) return el.checked;
  return checked === null ? null : checked === "true";
}

/**
 * deferredIn lists the elements whose content the browser skips while it is out of view.
 * @param {ParentNode} root
 */
function deferredIn(root) {
  const deferred = new Set();
  for (const el of root.querySelectorAll("*")) {
    if (deferred.has(el.parentNode) ? !LEAVES.has(el.localName) : getComputedStyle(el).contentVisibility === "auto") deferred.add(el);
  }
  return deferred;
}

expose({ visibleText });
