// Grids that split a row among several elements, draw rows out of order, or draw
// only some of them.

const CELLS = words("cell gridcell columnheader rowheader");
const GRIDS = words("grid treegrid table");

/**
 * @typedef {object} GridRow
 * @property {number | null} index Its aria-rowindex.
 * @property {Element[]} parts The elements that draw it.
 * @property {Element[]} cells In the order of the screen.
 * @property {boolean} isHeader
 */

/**
 * partsOf lists the drawn descendants that pass a test, and does not look inside those.
 * @param {Element} el
 * @param {(role: string) => boolean} isPart
 */
function partsOf(el, isPart) {
  /** @type {Element[]} */
  const parts = [];
  /** @param {Node} child */
  const visit = (child) => {
    if (!(child instanceof Element)) return;
    const role = roleOf(child);
    if (!isPart(role)) eachChild(child, visit);
    else if (isVisible(child)) parts.push(child);
  };
  eachChild(el, visit);
  return parts;
}

/**
 * gridRows lists the rows that a grid draws now, whole and in the order of the screen.
 * @param {Element} grid
 * @returns {GridRow[]}
 */
function gridRows(grid) {
  return joinRows(partsOf(grid, (role) => role === "row")).map((parts) => {
    const cells = inColumnOrder(parts.flatMap((part) => partsOf(part, (role) => CELLS.has(role))), (cell) => cell);
    return { index: rowIndexOf(parts[0]), parts, cells, isHeader: cells.some((cell) => roleOf(cell) === "columnheader" && attr(cell, "scope") !== "row") };
  });
}

/** @param {Element} row */
const rowIndexOf = (row) => Number(attr(row, "aria-rowindex")) || null;

/**
 * joinRows groups the elements that draw one row: those with one index, or side by side.
 * @param {Element[]} rows
 * @returns {Element[][]}
 */
function joinRows(rows) {
  const placed = rows.map((el) => ({ el, box: el.getBoundingClientRect(), index: rowIndexOf(el) }));
  placed.sort((a, b) => Math.round(a.box.top) - Math.round(b.box.top));
  /** @type {(typeof placed)[]} */
  const groups = [];
  const byIndex = new Map();
  for (const row of placed) {
    const last = groups.at(-1);
    const isLevel = last?.every((other) => Math.abs(other.box.top - row.box.top) < 2 && !(other.index && row.index) && other.el.parentNode !== row.el.parentNode);
    // A row that has been scrolled under the header is level with it too.
    const isBeside = isLevel && (isHeaderPart(last[0].el) === isHeaderPart(row.el) || !row.el.textContent.trim() || !last[0].el.textContent.trim());
    // Some grids number the header and the body each from 1.
    const namesake = byIndex.get(row.index);
    const isSameRow = namesake && isHeaderPart(namesake[0].el) === isHeaderPart(row.el);
    const group = (isSameRow && namesake) || (isBeside && last) || [];
    if (!group.length) groups.push(group);
    group.push(row);
    if (row.index) byIndex.set(row.index, group);
  }
  return groups.map((group) => group.sort((a, b) => a.box.left - b.box.left).map(({ el }) => el));
}

/** @param {Element} row */
const isHeaderPart = (row) => !!row.querySelector("[role=columnheader]") || !!row.closest("thead");

/**
 * @template T
 * @param {T[]} cells
 * @param {(cell: T) => Element} elementOf
 */
function inColumnOrder(cells, elementOf) {
  const sign = cells.length && getComputedStyle(elementOf(cells[0])).direction === "rtl" ? -1 : 1;
  const placed = cells.map((cell) => ({ cell, column: Number(attr(elementOf(cell), "aria-colindex")), left: elementOf(cell).getBoundingClientRect().left }));
  const numbered = placed.every(({ column }) => column > 0);
  placed.sort((a, b) => (numbered ? a.column - b.column : sign * (a.left - b.left)));
  return placed.map(({ cell }) => cell);
}

/**
 * gridTotal is the number of rows, headers aside, that a grid says it has, or null.
 * @param {Element} grid
 * @param {GridRow[]} [rows]
 */
function gridTotal(grid, rows = gridRows(grid)) {
  const count = Number(attr(grid, "aria-rowcount"));
  if (!(count > 0)) return null;
  return count - rows.filter((row) => row.isHeader).length;
}

/**
 * scrolls reports whether an element has more content than room along an axis.
 * @param {Element} el
 * @param {"x" | "y"} axis
 * @param {RegExp} [overflow] The values of overflow that count.
 */
function scrolls(el, axis, overflow = /auto|scroll/) {
  const style = getComputedStyle(el);
  if (!overflow.test(axis === "y" ? style.overflowY : style.overflowX)) return false;
  if (el === document.documentElement || (el === document.body && getComputedStyle(document.documentElement).overflow === "visible")) return false;
  return axis === "y" ? el.scrollHeight > el.clientHeight + 1 : el.scrollWidth > el.clientWidth + 1;
}

/**
 * scrollerInside finds the element, or the largest one in it, that scrolls. A
 * virtual list may hide its overflow and draw a scroll bar of its own.
 * @param {Element} el
 * @param {"x" | "y"} [axis]
 * @returns {Element | null}
 */
function scrollerInside(el, axis = "y") {
  const candidates = [el, ...all("*", el)];
  /** @param {Element} pane */
  const hidesRows = (pane) => axis === "y" && pane.clientHeight > 40 && scrolls(pane, axis, /hidden/) && pane.scrollHeight > pane.clientHeight + 20;
  let panes = candidates.filter((pane) => scrolls(pane, axis));
  if (!panes.length) panes = candidates.filter(hidesRows);
  if (panes[0] === el) return el;
  return panes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? null;
}

/**
 * scrollerAround finds the nearest ancestor that scrolls, short of the window. In
 * a grid it may be a scroll bar beside the rows.
 * @param {Element} el
 * @param {"x" | "y"} [axis]
 * @returns {Element | null}
 */
function scrollerAround(el, axis = "y") {
  for (let outer = drawnParentOf(el); outer; outer = drawnParentOf(outer)) {
    if (scrolls(outer, axis)) return outer;
    const isList = /^(grid|treegrid|listbox|tree)$/.test(roleOf(outer));
    const pane = isList && (scrollerInside(outer, axis) ?? scrollBarBeside(outer, axis));
    if (pane) return pane;
  }
  return null;
}

/**
 * scrollBarBeside finds an empty pane next to a grid, whose position chooses the rows.
 * @param {Element} grid
 * @param {"x" | "y"} axis
 */
function scrollBarBeside(grid, axis) {
  const parent = drawnParentOf(grid);
  if (!parent || attr(grid, "aria-rowcount") === null) return null;
  return all("*", parent).find((pane) => scrolls(pane, axis) && !pane.textContent.trim()) ?? null;
}

/**
 * scrollerOf finds what scrolls an element's content, or else the element itself.
 * It gives null if that is the window.
 * @param {Element} el
 * @param {"x" | "y"} [axis]
 */
function scrollerOf(el, axis = "y") {
  return scrollerInside(el, axis) ?? scrollBarBeside(el, axis) ?? scrollerAround(el, axis);
}
