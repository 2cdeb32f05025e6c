// The items of a list that a page draws itself, and how a value is matched with them.

/**
 * @typedef {object} Item
 * @property {Element} el
 * @property {Element} handle Where to click.
 * @property {string} label
 */

const ITEM_ROLES = words("option menuitem menuitemradio menuitemcheckbox treeitem");

/**
 * itemsIn lists the choices in some popups: those with a role, or else each row of text.
 * @param {Element[]} popups
 * @returns {Item[]}
 */
function itemsIn(popups) {
  const withRole = [...new Set(popups.flatMap((popup) => drawnElements(popup)))].filter((el) => ITEM_ROLES.has(roleOf(el)) && isDrawn(el));
  if (withRole.length) return withRole.map((el) => ({ el, handle: el, label: drawnLabel(el) || nameOf(el, "option") }));
  /** @type {Map<Element, Item>} */
  const items = new Map();
  for (const popup of popups) {
    for (const node of textNodesIn(popup)) {
      const handle = drawnParentOf(node);
      if (!node.data.trim() || !isDrawn(handle)) continue;
      const el = itemAround(handle, popup);
      if (!items.has(el)) items.set(el, { el, handle, label: drawnLabel(el) });
    }
  }
  return [...items.values()];
}

/**
 * drawnElements lists an element and all under it, through shadow roots and slots.
 * @param {Element} top
 */
function drawnElements(top) {
  /** @type {Element[]} */
  const found = [];
  /** @param {Node} node */
  const visit = (node) => {
    if (!(node instanceof Element)) return;
    found.push(node);
    eachChild(node, visit);
  };
  visit(top);
  return found;
}

/** @param {Text} node */
const blockOf = (node) => closest(drawnParentOf(node), (outer) => !/^(inline|contents)$/.test(getComputedStyle(outer).display));

/**
 * drawnLabel is an item's text. Unlike innerText, it includes slotted text and leaves out what is clipped away.
 * @param {Element} el
 */
function drawnLabel(el) {
  const nodes = textNodesIn(el);
  return squeeze(nodes.map((node, i) => (i > 0 && (blockOf(node) !== blockOf(nodes[i - 1]) || node.previousSibling?.nodeName === "BR") ? " " : "") + node.data).join(""));
}

/**
 * itemAround climbs from a piece of text to the whole row, so that a marked part
 * of a longer text is never taken for a choice.
 * @param {Element} start
 * @param {Element} popup
 * @returns {any}
 */
function itemAround(start, popup) {
  /** @param {Element} el */
  const neighbours = (el) => [el.previousElementSibling, el.nextElementSibling].filter((other) => other?.textContent.trim() && isDrawn(other));
  /** @param {Element} el */
  const isRepeated = (el) => getComputedStyle(el).display !== "inline" &&
    neighbours(el).some((other) => other.localName === el.localName && (other.classList[0] === el.classList[0] || !other.classList[0] || !el.classList[0]));
  /** @param {Element} el */
  const isStacked = (el) => neighbours(el).some((other) => {
    const a = el.getBoundingClientRect(), b = other.getBoundingClientRect();
    return b.top >= a.bottom - 1 || b.bottom <= a.top + 1;
  });
  let row = start;
  while (row !== popup) {
    const outer = drawnParentOf(row);
    const isWhole = row.localName === "li" || row.localName === "tr" || (isRepeated(row) && (isStacked(row) || row.matches("button, a")));
    if (isWhole || (isStacked(row) && (outer === popup || !isRepeated(outer)))) break;
    row = outer;
  }
  return row;
}

/**
 * titleOf is an item's text without the description under it, or in smaller print beside it.
 * @param {Element} el
 */
function titleOf(el) {
  const nodes = textNodesIn(el).filter((node) => node.data.trim() && boxesOf(node).length);
  if (!nodes.length) return "";
  /** @param {Text} node */
  const sizeOf = (node) => parseFloat(getComputedStyle(drawnParentOf(node)).fontSize);
  const bottom = boxesOf(nodes[0]).at(-1).bottom;
  const end = nodes.findIndex((node) => sizeOf(node) < sizeOf(nodes[0]) || (boxesOf(node)[0].top >= bottom - 1 && blockOf(node) !== blockOf(nodes[0])));
  return end < 0 ? "" : squeeze(nodes.slice(0, end).map((node) => node.data).join(""));
}

/**
 * itemsMatching takes the whole label, name or value, then the same in any case, then the title.
 * @param {Item[]} items
 * @param {string} value
 */
function itemsMatching(items, value) {
  const wanted = squeeze(value), lower = wanted.toLowerCase();
  /** @type {((item: Item) => boolean)[]} */
  const tests = [
    ({ label }) => label === wanted,
    ({ el, label }) => (attr(el, "aria-label") ?? label) === wanted || (label.includes(wanted) && nameOf(el, "option") === wanted),
    ({ label }) => label.toLowerCase() === lower,
    ({ el, label }) => label.toLowerCase().startsWith(lower) && titleOf(el).toLowerCase() === lower,
    ({ el }) => (attr(el, "data-value") ?? (el.localName === "li" ? null : attr(el, "value"))) === value,
  ];
  for (const [rank, test] of tests.entries()) {
    const found = items.filter(test);
    // A list may repeat its favourites at the top.
    const distinct = found.filter((item, i) => !attr(item.el, "data-value") || i === found.findIndex(({ el }) => attr(el, "data-value") === attr(item.el, "data-value")));
    if (found.length) return { found: distinct, exact: rank < 2 };
  }
  return { found: [], exact: false };
}
