// The tree of roles that a snapshot writes out.

/**
 * @typedef {object} OutlineNode
 * @property {any} el
 * @property {string} role
 * @property {(OutlineNode | string)[]} children Nodes, and runs of text.
 * @property {boolean} [clickable] It reacts to a click, whatever its role.
 * @property {boolean} [addressed] It gets a ref although it is no control.
 * @property {string} [value] What a widget shows in place of its field's value.
 * @property {string} [extent] How much of its content is drawn, as in "21 of 500 rows".
 */
/** @typedef {(OutlineNode | string)[]} Outline */
/**
 * @typedef {object} Surroundings What an element's parent passes down.
 * @property {string} [cursor]
 * @property {boolean} [inLabel] It is in a label whose text is shown as a control's name.
 * @property {boolean} [inRow] Its siblings are beside it, even if they are blocks.
 */

const LEAVES = words("input textarea select img canvas video audio iframe frame progress meter");
const STRUCTURES = words("table list grid treegrid listbox menu menubar tree tablist toolbar form dialog alertdialog main navigation " +
  "banner contentinfo complementary region tabpanel radiogroup group application document iframe");
const MAX_ROW_HEIGHT = 150;

/** @type {WeakSet<Element>} */
const shownClickable = new WeakSet();

// allowance is how many more elements outline may visit.
let allowance = Infinity;
/** @type {Element[]} The elements that outline leaves out, since they have been written. */
let written = [];

/**
 * @param {OutlineNode | string} child
 * @returns {child is string}
 */
const isText = (child) => typeof child === "string";
/** @param {Outline} children */
const nodesIn = (children) => /** @type {OutlineNode[]} */ (children.filter((child) => !isText(child)));
/** @param {Outline} children */
const hasText = (children) => children.some((child) => isText(child) && child.trim() !== "");
/** @param {OutlineNode} node */
const isActive = (node) => CONTROLS.has(node.role) || node.clickable || node.role === "iframe" || node.role === "canvas";
/** @type {(children: Outline) => boolean} */
const holdsActive = (children) => children.some((child) => !isText(child) && (isActive(child) || holdsActive(child.children)));

/**
 * @param {Outline} children
 * @param {string} text
 */
function addText(children, text) {
  if (typeof children.at(-1) === "string") children[children.length - 1] += text;
  else children.push(text);
}

/**
 * outline adds an element to a list. One with no role leaves only its content.
 * @param {any} el
 * @param {Outline} into
 * @param {Surroundings} [outer]
 */
function outline(el, into, outer = {}) {
  if (allowance-- <= 0 || UNDRAWN.has(el.localName) || written.includes(el) || attr(el, "inert") !== null) return;
  const style = getComputedStyle(el);
  const display = style.display;
  const upload = el.localName === "input" && el.type === "file"; // usable even when hidden
  if (!upload && el.localName !== "area" && display !== "contents" && (display === "none" || !el.checkVisibility())) {
    for (const hidden of el.querySelectorAll("input[type=file]")) into.push({ el: hidden, role: "button", children: [] });
    return;
  }
  if (isOutOfReach(el, style) || isBehindWidget(el) || isDecoration(el) || narratesList(el)) return;
  if (isFolded(el, style)) return outlineFolded(el, el, into);
  const editor = editorFaces().get(el);
  if (editor) {
    into.push({ el: editor, role: "textbox", children: [], value: unmarked(drawnLines(el)) });
    return;
  }
  const shown = upload || style.visibility === "visible";
  const role = shown ? roleOf(el) : "";
  if (role === "iframe" && !isVisible(el)) return;
  /** @type {Outline} */
  const children = [];
  if (!LEAVES.has(el.localName) && role !== "textbox" && !(el.localName === "svg" && role)) {
    const naming = !role && (outer.inLabel || (el.localName === "label" && namesItsControl(el)));
    const textless = !shown || naming || (el.localName === "details" && !el.open);
    const inner = { cursor: style.cursor, inLabel: naming, inRow: display.endsWith("flex") && style.flexDirection === "row" };
    eachChild(el, (child) => {
      if (child instanceof Element) outline(child, children, inner);
      else if (child instanceof Text && !textless && allowance >= 0) addText(children, child.data.replace(/[\s\0]+/g, " "));
    });
  }
  if (!role && children.length && isFadedOut(style) && !holdsActive(children)) return;
  const node = { el, role, children };
  if (shown && !CONTROLS.has(role)) refine(node, style, outer.cursor);
  else if (role === "listbox") noteExtent(node);
  const isDropDown = role === "combobox" || (role === "menu" && attr(el, "aria-expanded") !== null);
  if (isDropDown && !LEAVES.has(el.localName)) showAsValue(node, node);
  if (role === "combobox" && !givenName(el)) yieldToField(node);
  const idleGroup = role === "group" && !isActive(node) && !node.addressed && !givenName(el);
  if (node.role && !idleGroup) into.push(node);
  else addContent(into, node, outer.inRow ? "inline-block" : display);
}

/**
 * addContent adds what an element with no role holds.
 * @param {Outline} into
 * @param {OutlineNode} node
 * @param {string} display
 */
function addContent(into, { el, children }, display) {
  const flows = el.localName !== "br" && (display === "inline" || display === "contents");
  const gap = flows ? "" : display.startsWith("inline-") ? " " : "\n";
  for (const child of [gap, ...children, gap]) {
    if (!isText(child)) into.push(child);
    else if (child) addText(into, child);
  }
}

/**
 * outlineFolded adds what can be used although an element around it has no room.
 * @param {Element} el
 * @param {Element} folded
 * @param {Outline} into
 */
function outlineFolded(el, folded, into) {
  eachChild(el, (child) => {
    if (!(child instanceof Element)) return;
    if (child.matches("input[type=file]") || escapesFrom(child, folded)) outline(child, into);
    else if (child.checkVisibility()) outlineFolded(child, folded, into);
  });
}

/** @param {HTMLLabelElement} label */
function namesItsControl({ control }) {
  return !!control && isVisible(control) && !attr(control, "aria-label") && !attr(control, "aria-labelledby") && !isBehindWidget(control);
}

/**
 * refine works out what can be done with an element that is no control.
 * @param {OutlineNode} node
 * @param {CSSStyleDeclaration} style
 * @param {string} parentCursor
 */
function refine(node, style, parentCursor) {
  const { el, role, children } = node;
  if (GRIDS.has(role) && (role !== "table" || el.localName !== "table" || attr(el, "aria-rowcount"))) return arrangeGrid(node);
  if (CELLS.has(role) && attr(el, "tabindex") !== null) {
    node.addressed = !holdsActive(children);
    return;
  }
  const certain = looksClickable(el, style, parentCursor);
  if (certain || mayReact(el, style, parentCursor)) markClickable(node, certain);
  else if (!role && children.some((child) => !isText(child) && child.role === "combobox" && boxAround(child.el) === el)) unwrapField(node);
  if (role === "group" && dateSegmentsIn(el)) node.addressed = true;
  if (style.overflowY !== "visible" && el.clientHeight > 0 && scrolls(el, "y")) {
    node.role ||= "pane";
    node.addressed = true;
    node.extent = "scrolls";
  }
}

/**
 * @param {OutlineNode} node
 * @param {boolean} certain Its markup or cursor says so, and not only a listener or the focus.
 */
function markClickable(node, certain) {
  const { el, role, children } = node;
  const nodes = nodesIn(children);
  if (!role && !hasText(children) && nodes.length === 1 && (CONTROLS.has(nodes[0].role) || (nodes[0].clickable && !certain))) return;
  if (!role && unwrapField(node)) return;
  const handlesClicks = certain || listening.has(el);
  const items = handlesClicks && !holdsActive(children) ? itemsOf(node) : null;
  if (items) {
    node.children = items;
    return;
  }
  if (!certain && !isOneThing(node)) return;
  node.clickable = true;
  node.role ||= "clickable";
  shownClickable.add(el);
}

/**
 * unwrapField reports whether a clickable element is only the face of one list or
 * tick, and then leaves only that in it.
 * @param {OutlineNode} wrapper
 */
function unwrapField(wrapper) {
  const controls = nodesIn(wrapper.children).filter((child) => CONTROLS.has(child.role) && child.role !== "listbox");
  if (controls.length !== 1) return false;
  const [control] = controls;
  if (control.role === "combobox" && control.el.localName !== "select" && within(wrapper.el, faceOf(control.el))) {
    showAsValue(control, wrapper);
    return true;
  }
  if (tickOf(control.el) === null || wrapper.el.localName !== "label") return false;
  wrapper.children = nodesIn(wrapper.children);
  return true;
}

/**
 * showAsValue makes the text on a list's face its value.
 * @param {OutlineNode} list
 * @param {OutlineNode} face
 */
function showAsValue(list, face) {
  if (attr(list.el, "aria-expanded") === "true" && holdsActive(list.children)) return;
  /** @param {OutlineNode} child */
  const repeatsValue = (child) => (child.clickable && hasText(child.children)) || (child.role === "textbox" && attr(child.el, "aria-readonly") === "true");
  list.value = unmarked(shownChoices(list.el).join(", "));
  face.children = nodesIn(face.children).filter((child) => isActive(child) && !repeatsValue(child));
}

/**
 * yieldToField leaves one list where a page marks both a field and its face as one.
 * @param {OutlineNode} face
 */
function yieldToField(face) {
  const field = nodesIn(face.children).find((child) => child.role === "combobox" && isField(child.el));
  if (!field) return;
  field.value = face.value ?? field.value;
  face.role = "";
}

/**
 * isOneThing tells a row or an icon from a container that listens for what it holds.
 * @param {OutlineNode} node
 */
function isOneThing({ el, role, children }) {
  if (STRUCTURES.has(role) || !isVisible(el)) return false;
  const resizesColumn = (getComputedStyle(el).cursor.endsWith("resize") || /resize.?handle|resizer/i.test(attr(el, "class") ?? "")) && !!el.closest("table, [role=grid], [role=treegrid]");
  if (resizesColumn) return false;
  if (!holdsActive(children)) return el.getBoundingClientRect().height < innerHeight * 0.8;
  const isRow = role === "row" || role === "listitem" || role === "article";
  return listening.has(el) && (isRow || hasText(children)) && el.getBoundingClientRect().height < MAX_ROW_HEIGHT;
}

/**
 * itemsOf makes each item of a list clickable, where the list takes their clicks.
 * It gives null for anything but a run of like elements.
 * @param {OutlineNode} node
 * @returns {Outline | null}
 */
function itemsOf({ el, role, children }) {
  if (role === "row" || role === "listitem") return null;
  const rows = nodesIn(children).filter((child) => child.role === "listitem" || child.role === "row");
  if (rows.length > 1) {
    for (const row of rows) row.clickable = true;
    return children;
  }
  /** @type {HTMLElement[]} */
  const parts = [...el.children].filter((part) => part instanceof HTMLElement && isVisible(part));
  /** @param {Element} part */
  const kindOf = (part) => part.localName + " " + (part.classList[0] ?? "");
  const hasOwnText = [...el.childNodes].some((child) => child instanceof Text && child.data.trim());
  if (role || hasOwnText || parts.length < 2 || nodesIn(children).length) return null;
  if (!parts.every((part) => kindOf(part) === kindOf(parts[0]) && getComputedStyle(part).display !== "inline" && part.innerText.trim())) return null;
  for (const part of parts) shownClickable.add(part);
  return parts.map((part) => ({ el: part, role: "clickable", clickable: true, children: [unmarked(part.innerText)] }));
}

/**
 * arrangeGrid joins the parts of each row, and puts rows and cells in the order of the screen.
 * @param {OutlineNode} node
 */
function arrangeGrid(node) {
  /** @type {Map<Element, OutlineNode>} */
  const rowNodes = new Map();
  /** @type {Outline} */
  const others = [];
  /** @param {Outline} children */
  const gather = (children) => {
    for (const child of children) {
      if (!isText(child) && child.role === "row") rowNodes.set(child.el, child);
      else if (!isText(child) && (child.role === "pane" || child.role === "table" || (child.role === "clickable" && child.children.length))) gather(child.children);
      else others.push(child);
    }
  };
  gather(node.children);
  const strays = nodesIn(others).filter((child) => CELLS.has(child.role));
  const rows = joinRows([...rowNodes.keys()]).map((parts) => {
    const top = strays.length && parts[0].getBoundingClientRect().top;
    const beside = strays.filter((cell) => Math.abs(cell.el.getBoundingClientRect().top - top) < 2);
    for (const cell of beside) others.splice(others.indexOf(cell), 1);
    const children = [...beside, ...parts.flatMap((part) => rowNodes.get(part).children)];
    const onlyCells = !hasText(children) && nodesIn(children).every((child) => CELLS.has(child.role));
    const row = rowNodes.get(parts[0]);
    const clickable = row.clickable && !nodesIn(children).some((cell) => cell.addressed);
    return { ...row, clickable, children: onlyCells ? inColumnOrder(nodesIn(children), (cell) => cell.el) : children };
  });
  node.children = [...rows, ...others];
  node.addressed = node.role !== "table";
  const drawn = attr(node.el, "aria-rowcount") ? gridRows(node.el) : [];
  const total = gridTotal(node.el, drawn);
  const shown = drawn.filter((row) => !row.isHeader).length;
  if (total !== null && total > shown) {
    node.addressed = true;
    node.extent = `${shown} of ${total} rows`;
  }
}

/**
 * noteExtent says how much of a list is drawn.
 * @param {OutlineNode} node
 */
function noteExtent(node) {
  const options = nodesIn(node.children).filter((child) => child.role === "option");
  const total = options.length && Number(attr(options[0].el, "aria-setsize"));
  if (total > options.length) node.extent = `${options.length} of ${total} options`;
  else if (options.length && scrolls(node.el, "y")) node.extent = "scrolls";
}
