// The parts of a widget that a page draws around a field, or in its place.

const FIELDS = "input:not([type=hidden]), textarea, select, [role=combobox], [role=textbox], [contenteditable=true], [contenteditable='']";

/**
 * isBehindWidget reports whether a field is kept only to hold the value of a widget that replaces it.
 * @param {any} el
 */
function isBehindWidget(el) {
  if (el.localName === "select") return isOutOfUse(el) && (attr(el, "aria-hidden") === "true" || !!widgetOf(el));
  return attr(el, "aria-hidden") === "true" && el.localName === "input" && el.type === "text" && el.tabIndex < 0;
}

/** @param {Element} el */
const isClippedAway = (el) => el.clientWidth <= 1 && getComputedStyle(el).overflowX !== "visible";

/**
 * isOutOfUse reports whether a list can be neither seen nor clicked. One that is only
 * transparent lies over a styled face, and takes its clicks.
 * @param {HTMLSelectElement} select
 */
function isOutOfUse(select) {
  if (select.offsetWidth <= 1 || isClippedAway(parentOf(select))) return true;
  const style = getComputedStyle(select);
  return style.opacity === "0" && style.pointerEvents === "none";
}

/**
 * narratesList reports whether an element only reads out the keys and options of a list to a screen reader.
 * @param {Element} el
 */
function narratesList(el) {
  if (attr(el, "aria-live") === null || !isClippedAway(el)) return false;
  const widget = parentOf(el);
  return !!widget && widget !== document.body && !widget.querySelector("label") && all(FIELDS, widget).every((field) => roleOf(field) === "combobox") && !!widget.querySelector("[role=combobox]");
}

/**
 * isRemover reports whether an element is marked as the button that takes a choice away.
 * @param {Element} el
 */
const isRemover = (el) => /remove|delete|close|^ *[×✕✖x] *$/im.test([attr(el, "class"), givenName(el), fallbackName(el), el.textContent].join("\n"));

/**
 * isRemoveButton is isRemover for a true button, whose words are no part of a choice.
 * @param {Element} el
 */
const isRemoveButton = (el) => el.localName === "button" && !el.matches(LIST_ROLES + ", [aria-expanded]") && /remove|delete/i.test(givenName(el));

/**
 * @param {Element} one
 * @param {Element} other
 */
function overlaps(one, other) {
  const a = one.getBoundingClientRect(), b = other.getBoundingClientRect();
  return b.left < a.right && b.right > a.left && b.top < a.bottom && b.bottom > a.top;
}

/** @param {Element} el */
const hasBorder = (el) => ["Top", "Bottom", "Left"].every((side) => parseFloat(getComputedStyle(el)[`border${side}Width`]) > 0);

/**
 * faceOf finds the box that a person takes for a control: the outermost element
 * around it that is about as high, and holds no label or other field.
 * @param {Element} control
 */
function faceOf(control) {
  const limit = Math.max(control.getBoundingClientRect().height, 24) * 2;
  let face = control;
  for (let level = 0; level < 6; level++) {
    const outer = drawnParentOf(face);
    if (!outer || outer.matches("body, form, td, li, label, p, [role=gridcell]")) break;
    // A list of several choices grows with them, and is known by reacting as one.
    const reacts = listening.has(outer) || /pointer|text/.test(getComputedStyle(outer).cursor);
    if (outer.getBoundingClientRect().height > (reacts ? 200 : limit)) break;
    // A label that is drawn over the control shows its value.
    const isOnTop = (/** @type {Element} */ el) => el.localName === "label" && !el.hasAttribute("for") && overlaps(el, control);
    const isOther = (/** @type {Element} */ el) => !within(el, control) && !isBehindWidget(el) && isVisible(el) && !el.closest("[role=listbox], [role=menu]");
    if (all(FIELDS + ", label", outer).some((el) => isOther(el) && !isOnTop(el))) break;
    const standsApart = (/** @type {Text} */ node) => /[\p{L}\p{N}]/u.test(node.data) && !overlaps(drawnParentOf(node), face) && isDrawn(drawnParentOf(node));
    const isList = (/** @type {Element} */ el) => el === face || /^(listbox|menu)$/.test(roleOf(el)) || getComputedStyle(el).position === "absolute";
    if (!reacts && !hasBorder(outer) && textNodesIn(outer, (el) => el !== outer && isList(el)).some(standsApart)) break;
    face = outer;
  }
  const box = boxAround(control);
  return box && within(face, box) ? box : face;
}

/** @type {WeakMap<Element, Element>} A field grows as it is typed in, and keeps its box. */
const boxesAround = new WeakMap();

/**
 * boxAround finds the border around a field that is too narrow to be a control by itself.
 * @param {any} field
 */
function boxAround(field) {
  if (boxesAround.get(field)?.contains(field)) return boxesAround.get(field);
  if (field.localName !== "input" || field.offsetWidth > 10 || roleOf(field) !== "combobox") return null;
  for (let box = parentOf(field), level = 0; box && level < 4; box = parentOf(box), level++) {
    if (box.clientHeight > 200 || all(FIELDS + ", label", box).some((el) => el !== field && isVisible(el))) break;
    if (!hasBorder(box)) continue;
    boxesAround.set(field, box);
    return box;
  }
  return null;
}

/**
 * isOwnFace reports whether cover is only what a list or a field draws over itself.
 * @param {Element} cover
 * @param {Element} control
 */
function isOwnFace(cover, control) {
  if (feedsEditor(control)) return within(cover, editorFaceOf(control));
  if (control.matches("input[type=range]")) return cover === parentOf(control);
  if (roleOf(control) !== "combobox" || control.localName === "select") return false;
  const face = faceOf(control);
  const part = closest(cover, (el) => el === face || CONTROLS.has(roleOf(el)) || getComputedStyle(el).position === "fixed");
  return face !== control && (part === face || (!!part && isBehindWidget(part)));
}

/**
 * facesOf lists what else can be clicked for an editor or a list whose own field is tiny.
 * @param {Element} control
 */
function facesOf(control) {
  if (feedsEditor(control)) return [editorFaceOf(control)].filter(Boolean);
  return roleOf(control) === "combobox" && control.localName !== "select" ? [faceOf(control)] : [];
}

/**
 * feedsEditor reports whether an element only takes the keys for an editor that draws its own text.
 * @param {any} el
 */
function feedsEditor(el) {
  if (el.editContext) return !el.textContent.trim() || el.offsetWidth < 20 || getComputedStyle(el).zIndex.startsWith("-");
  if (el.localName !== "textarea" || !el.checkVisibility() || attr(el, "aria-hidden") === "true") return false;
  const style = getComputedStyle(el), parent = parentOf(el);
  const tiny = el.offsetHeight < 10 || el.offsetWidth < 20;
  return tiny || style.opacity === "0" || style.zIndex.startsWith("-") || isFolded(parent, getComputedStyle(parent));
}

/**
 * editorFaceOf finds what the editor behind such an element draws.
 * @param {Element} feeder
 */
function editorFaceOf(feeder) {
  return closest(parentOf(feeder), (el) => el.clientHeight >= 16 && el.clientWidth >= 40 && el.childElementCount > 1);
}

/** @type {Map<"faces", Map<Element, Element>>} */
const editorCache = perCall(new Map());

/** editorFaces has the element that takes the keys for each code editor, by its face. */
function editorFaces() {
  if (!editorCache.has("faces")) {
    const feeders = all("textarea, [role=textbox]").filter(feedsEditor);
    const pairs = feeders.map((el) => /** @type {[Element, Element]} */ ([editorFaceOf(el), el]));
    editorCache.set("faces", new Map(pairs.filter(([face]) => face && face !== document.body && face.localName !== "form")));
  }
  return editorCache.get("faces");
}

/**
 * textNodesIn lists the drawn runs of text under an element.
 * @param {Element} el
 * @param {(el: Element) => boolean} [skip]
 */
function textNodesIn(el, skip) {
  /** @type {Text[]} */
  const found = [];
  /** @type {(node: Node, parent: Element) => void} */
  const visit = (node, parent) => {
    if (node instanceof Text && node.data && getComputedStyle(parent).visibility === "visible") found.push(node);
    if (!(node instanceof Element) || UNDRAWN.has(node.localName) || LEAVES.has(node.localName) || skip?.(node)) return;
    const style = getComputedStyle(node);
    if (style.display !== "none" && !isFolded(node, style)) eachChild(node, (child) => visit(child, node));
  };
  visit(el, el);
  return found;
}

/**
 * drawnLines gives the lines that a code editor has on screen, without their numbers.
 * @param {Element} face
 */
function drawnLines(face) {
  const isAside = (/** @type {Element} */ el) => /line-?number|gutter|margin|widget/i.test(el === face ? "" : attr(el, "class") ?? "") && !el.querySelector("[role=textbox], textarea");
  const runs = textNodesIn(face, isAside).map((node) => ({ text: node.data, box: boxesOf(node)[0] })).filter(({ box }) => box);
  runs.sort((a, b) => Math.round((a.box.top - b.box.top) / a.box.height));
  let text = "";
  for (const [i, { text: run, box }] of runs.entries()) {
    // An empty line draws nothing, and is known by the gap that it leaves.
    const lineHeight = box.height * 1.2, linesDown = i ? Math.round((box.top - runs[i - 1].box.top) / lineHeight) : 0;
    text += "\n".repeat(Math.min(Math.max(linesDown, 0), 3)) + run;
  }
  return text.replaceAll("\u00a0", " ").replaceAll("\u200b", "");
}

/**
 * isListOfChoices tells the list box in which a drop-down shows what is chosen from the one that it opens.
 * @param {Element} el
 * @param {Element} control
 */
function isListOfChoices(el, control) {
  if (roleOf(el) !== "listbox" || roleOf(control) !== "combobox" || all("[role=listbox]", control).length < 2) return false;
  const floats = closest(el, (outer) => outer === control || /absolute|fixed/.test(getComputedStyle(outer).position)) !== control;
  return !floats && !el.querySelector("[role=option]:not([aria-selected=true])");
}

/**
 * shownChoices lists the texts that a drop-down list shows while it is closed.
 * @param {any} control
 * @param {Element[]} [popups] Its open parts, which do not count.
 */
function shownChoices(control, popups = []) {
  /** @param {Element} el */
  const isFloatingLabel = (el) => el.localName === "label" && !within(control, el) &&
    (within(labelledBy(el), control) || (referencesOf(control, "aria-labelledby")[0] === el && getComputedStyle(el).position === "absolute"));
  /** @param {Element} el */
  const isAside = (el) => popups.includes(el) || (el !== control && /^(listbox|menu|tree|status|alert)$/.test(roleOf(el)) && !isListOfChoices(el, control)) ||
    isRemoveButton(el) || isDecoration(el) || isFloatingLabel(el) || attr(el, "aria-live") !== null || /^(?!.*selected).*placeholder|invisible|sr-only/i.test(attr(el, "class") ?? "");
  /** @param {Element} el */
  const textsIn = (el) => textNodesIn(el, isAside).filter((node) => boxesOf(node).length && /[\p{L}\p{N}]/u.test(node.data)).map((node) => node.data);
  const inputs = [control, ...all("input", control)].filter((el) => el.localName === "input" && !NOT_TEXT.has(el.type) && !isBehindWidget(el) && el.checkVisibility());
  const own = textsIn(control);
  const texts = own.length || roleOf(control) === "menu" ? own : textsIn(faceOf(control));
  const values = inputs.map((el) => el.value).filter((value) => value !== texts.join(", "));
  return [...new Set([...values, ...texts].map(squeeze))].filter(Boolean);
}

/**
 * editorText is a rich editor's text with one line for each paragraph, as it would be given to fill.
 * @param {HTMLElement} el
 */
function editorText(el) {
  const blocks = /** @type {HTMLElement[]} */ ([...el.children]);
  const inParagraphs = blocks.length > 1 && [...el.childNodes].every((node) => (node instanceof Text ? !node.data.trim() : node.nodeName !== "BR")) &&
    blocks.every((block) => getComputedStyle(block).display !== "inline");
  const text = inParagraphs ? blocks.map((block) => block.innerText?.replace(/\n$/, "") ?? "").join("\n") : el.innerText ?? "";
  return text.replaceAll("\u00a0", " ").replace(/^\n+|\s+$/g, "");
}

/**
 * labelledBy finds what a label is for, even if that is a widget and no field.
 * @param {Element} el
 * @returns {Element | null}
 */
function labelledBy(el) {
  return el instanceof HTMLLabelElement ? el.control ?? referencesOf(el, "for")[0] ?? null : null;
}
