// Modal dialogs, and whatever else lies over the whole page.

/**
 * @typedef {object} Layers
 * @property {Element[]} top What lies on top, dialogs first.
 * @property {boolean} blocks Whether the rest of the page is out of reach.
 */

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog]";

/**
 * topLayers finds what a person must deal with first, or gives null.
 * @returns {Layers | null}
 */
function topLayers() {
  const dialogs = all(DIALOGS).filter((el) => isVisible(el) && !closest(el, (e) => attr(e, "inert") !== null));
  const native = dialogs.filter((el) => el.matches(":modal"));
  if (native.length) return { top: [native.findLast(takesPointer) ?? native.at(-1)], blocks: true };
  const declared = dialogs.filter((el) => attr(el, "aria-modal") === "true" && !isOffScreen(el));
  const veil = findVeil();
  if (veil) {
    const { above, covers } = sortAround(veil);
    const isDialog = (/** @type {Element} */ el) => Number(dialogs.some((dialog) => within(dialog, el)));
    if (covers || declared.length) return { top: above.sort((a, b) => isDialog(b) - isDialog(a)), blocks: true };
  }
  return declared.length ? { top: declared, blocks: false } : null;
}

/** @param {Element} el */
function isOffScreen(el) {
  const box = el.getBoundingClientRect();
  return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
}

/**
 * hitAtMiddle gives what is on top at the middle of an element's visible part.
 * @param {Element} el
 */
function hitAtMiddle(el) {
  const box = el.getBoundingClientRect();
  const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
  const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
  return right > left && bottom > top ? elementAt((left + right) / 2, (top + bottom) / 2) : null;
}

/** @param {Element} el */
const takesPointer = (el) => within(hitAtMiddle(el), el);

/**
 * findVeil finds the topmost positioned element that fills the window and takes
 * the pointer near one of its corners.
 */
function findVeil() {
  /** @param {Element} el */
  const fillsWindow = (el) => {
    if (el === document.body || el === document.documentElement || !/fixed|absolute/.test(getComputedStyle(el).position)) return false;
    const box = el.getBoundingClientRect(), scrollBar = 20;
    return box.left <= 1 && box.top <= 1 && box.right >= innerWidth - scrollBar && box.bottom >= innerHeight - scrollBar;
  };
  const inset = 25;
  return closest(elementAt(inset, innerHeight - inset), fillsWindow) ?? closest(elementAt(innerWidth - inset, inset), fillsWindow);
}

/**
 * sortAround lists a veil and what is drawn above it, and says whether it covers
 * any text or control. An application's own frame covers none.
 * @param {Element} veil
 */
function sortAround(veil) {
  /** @type {Element[]} */
  const above = [];
  let covers = false;
  /** @param {Node} el */
  const visit = (el) => {
    if (!(el instanceof Element) || UNDRAWN.has(el.localName)) return;
    const style = getComputedStyle(el);
    if (style.display === "none") return;
    const holdsVeil = within(veil, el);
    const floats = style.position !== "static" || style.zIndex !== "auto";
    const isToast = style.position === "fixed" && style.pointerEvents === "none" && Number(style.zIndex) >= Number(getComputedStyle(veil).zIndex);
    if (el === veil || (!holdsVeil && floats && (takesPointer(el) || isToast))) {
      above.push(el);
      return;
    }
    const hasOwnContent = CONTROLS.has(roleOf(el)) || [...el.childNodes].some((node) => node instanceof Text && node.data.trim());
    if (!covers && hasOwnContent && !holdsVeil && isVisible(el) && el.getBoundingClientRect().width > 1) {
      const hit = hitAtMiddle(el);
      covers = within(hit, veil) || above.some((layer) => within(hit, layer));
    }
    // Nothing floats out of a row that is far from the window.
    if (el.localName !== "tr" || !isOffScreen(el)) eachChild(el, visit);
  };
  eachChild(document.body || document.documentElement, visit);
  return { above, covers };
}

/**
 * isOutOfReach reports whether no scrolling brings a positioned element into the window.
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 */
function isOutOfReach(el, style) {
  const position = style.position;
  if ((position !== "fixed" && position !== "absolute") || !(el instanceof HTMLElement)) return false;
  // A field may be moved away and worked through its label.
  if (isField(el) || el.localName === "select") return false;
  const box = el.getBoundingClientRect();
  if (!box.width || !box.height) return false;
  if (position === "fixed") return !el.offsetParent && isOffScreen(el);
  const farAway = -900;
  return el.offsetParent === document.body && style.direction === "ltr" && (box.right + scrollX < farAway || box.bottom + scrollY < farAway) && !scrollerAround(el);
}

/**
 * isDecoration reports whether an element only draws a field's border or an editor's line numbers.
 * @param {Element} el
 */
function isDecoration(el) {
  if (attr(el, "aria-hidden") !== "true") return false;
  return el.localName === "fieldset" ? !el.querySelector(FIELDS) : /gutter|line-?number/i.test(attr(el, "class") ?? "") && !/\p{L}/u.test(el.textContent);
}

/**
 * isFadedOut reports whether an element waits, unseen, over the page for its moment.
 * @param {CSSStyleDeclaration} style
 */
const isFadedOut = (style) => style.position === "absolute" && style.opacity === "0" && style.pointerEvents === "none";

/**
 * isFolded reports whether an element has no room, and clips what it holds.
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 */
function isFolded(el, style) {
  if (style.overflow === "visible" || style.display === "inline" || style.display === "contents") return false;
  if (el === document.body || el === document.documentElement || LEAVES.has(el.localName)) return false;
  return (el.clientHeight === 0 && style.overflowY !== "visible") || (el.clientWidth === 0 && style.overflowX !== "visible");
}

/**
 * escapesFrom reports whether an element is positioned so that an ancestor does not clip it.
 * @param {Element} el
 * @param {Element} ancestor
 */
function escapesFrom(el, ancestor) {
  return el instanceof HTMLElement && /fixed|absolute/.test(getComputedStyle(el).position) && !within(el.offsetParent, ancestor);
}
