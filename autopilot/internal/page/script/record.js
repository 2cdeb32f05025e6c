// The record that an element belongs to: a table's row, a card in a list, or the
// form around it. A record is a list of cells, each a text under a column's name.

/** @typedef {{column: string, text: string, level: number, echo?: boolean}} RecordCell */
/** @typedef {{cells: RecordCell[], repeated: boolean}} RecordView */

const RECORD_ITEM = "tr, li, article, [role=row], [role=listitem], [role=option], [role=treeitem], [role=article]";
const RECORD_CELL = "td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]";
const RECORD_GRID = "[role=grid], [role=treegrid], [role=table]";
// What these show is an action or a choice, and never a record's value.
const NOT_A_VALUE = "button, select, textarea, svg, [role=button], [role=menu], [role=listbox], [role=tooltip]";
// A search marks the part of a value that matched with one of these.
const EMPHASIS = "mark, em, b, strong, u, [class*=highlight i], [class*=match i]";
const MAX_RECORD_CELLS = 120;
const MAX_CELL_LENGTH = 300;

/** The fields that have had input. What they hold says nothing of the record. @type {WeakSet<Element>} */
const editedFields = new WeakSet();
/** The same fields, of which the latest are kept. @type {Element[]} */
const latestEdits = [];

/** @param {Element} el */
const isGridRow = (el) => el.localName === "tr" || attr(el, "role") === "row";
/** @param {Element} el @param {number} count */
const hasMoreElementsThan = (el, count) => !!el.getElementsByTagName("*").item(count);
/** @param {Element} el */
const isTextInput = (el) => el instanceof HTMLInputElement && ["text", "search", "email", "tel", "url", "number", "date"].includes(el.type) && !isSecret(el);
/** @param {Element} el */
const showsNoValue = (el) => UNDRAWN.has(el.localName) || el.matches(NOT_A_VALUE) || (!el.checkVisibility() && getComputedStyle(el).display !== "contents");

/**
 * shapeOf is what an element has in common with its counterparts in other records.
 * @param {Element} el
 */
function shapeOf(el) {
  const name = attr(el, "class")?.trim().split(/\s+/)[0];
  const isState = !name || /\d|^(odd|even|active|selected|first|last)$/.test(name);
  return CSS.escape(el.localName) + (isState ? "" : "." + CSS.escape(name));
}

/**
 * valueText is an element's visible text, without that of its buttons and lists.
 * @param {Element} el
 * @returns {string}
 */
function valueText(el) {
  let text = "";
  eachChild(el, (child) => {
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || showsNoValue(child)) return;
    const inline = child.localName !== "br" && /^(inline|contents)$/.test(getComputedStyle(child).display);
    text += inline ? valueText(child) : ` ${valueText(child)} `;
  });
  return text;
}

/**
 * textPartsOf lists an element's own runs of text, and its children with their columns.
 * @param {Element} el
 */
function textPartsOf(el) {
  const runs = [""];
  /** @type {{el: Element, step: string}[]} */
  const children = [];
  const counts = new Map();
  eachChild(el, (child) => {
    if (child instanceof Text) runs[runs.length - 1] += child.data;
    if (!(child instanceof Element)) return;
    const shape = shapeOf(child);
    counts.set(shape, (counts.get(shape) ?? 0) + 1);
    if (child.matches(EMPHASIS)) runs[runs.length - 1] += valueText(child);
    else runs.push("");
    if (child.matches(EMPHASIS) && !standsApart(child)) return;
    children.push({ el: child, step: counts.get(shape) > 1 ? `${shape} ${counts.get(shape)}` : shape });
  });
  return { runs: runs.map(squeeze).filter(Boolean), children };
}

/**
 * standsApart reports whether emphasis sets a value off from other text, as opposed
 * to marking some or all of one.
 * @param {Element} el
 */
function standsApart(el) {
  if (!el.matches("b, strong")) return false;
  const before = el.previousSibling instanceof Text ? el.previousSibling.data : "";
  const after = el.nextSibling instanceof Text ? el.nextSibling.data : "";
  return !/[\p{L}\p{N}-]$/u.test(before) && !/^[\p{L}\p{N}-]/u.test(after);
}

/** cellList collects the cells of one record. */
class CellList {
  /** @type {RecordCell[]} */
  cells = [];
  level = 0;
  echo = false;

  /** @param {string} column @param {string} text */
  add(column, text) {
    if (!text || text.length > MAX_CELL_LENGTH || this.cells.length >= MAX_RECORD_CELLS) return;
    this.cells.push({ column, text, level: this.level, echo: this.echo });
  }

  /**
   * addElement adds an element's text, and the texts that it is made of.
   * @param {Element} el @param {string} column
   */
  addElement(el, column) {
    if (this.cells.length >= MAX_RECORD_CELLS || showsNoValue(el) || el.matches("nav, [role=tablist]")) return;
    if (isTextInput(el)) {
      const field = /** @type {HTMLInputElement} */ (el);
      if (!editedFields.has(el) && field.type !== "search") this.add(givenName(el).replace(/[\s:*]+$/, "") || column, squeeze(field.value));
      return;
    }
    if (el instanceof HTMLLabelElement && el.control && isTextInput(el.control) && !el.contains(el.control)) return;
    const { runs, children } = textPartsOf(el);
    if (runs.length) this.add(column, squeeze(valueText(el)));
    if (children.some((child) => !child.el.matches(EMPHASIS) && textOf(child.el))) this.addRuns(runs, column + " > ");
    this.addChildren(children, column + " > ");
  }

  /** @param {string[]} runs @param {string} prefix */
  addRuns(runs, prefix) {
    runs.forEach((run, i) => this.add(prefix + (i ? `text ${i + 1}` : "text"), run));
  }

  /**
   * addChildren leaves out the records of a list, none of which is the outer record's.
   * @param {{el: Element, step: string}[]} children @param {string} prefix
   */
  addChildren(children, prefix) {
    for (const { el, step } of children) {
      const isPair = el instanceof HTMLTableRowElement && el.cells.length === 2 && el.cells[0].localName === "th";
      const isPart = this.level <= 2 && el.localName === "li" && !el.querySelector("a[href], button, input");
      if (isPair) this.add(textOf(el.cells[0]), squeeze(valueText(el.cells[1])));
      else if (isPart || (!el.matches(RECORD_ITEM) && !isCardAmongCards(el))) this.addElement(el, prefix + step);
    }
  }
}

/**
 * isCardAmongCards spots a record with no markup to say so, by a button that its neighbour has too.
 * @param {Element} el
 */
function isCardAmongCards(el) {
  if (el.localName === "dt" && el.nextElementSibling?.localName === "dd") return isCardAmongCards(el.nextElementSibling);
  const before = el.previousElementSibling, after = el.nextElementSibling;
  const twin = [before, after, before?.previousElementSibling, after?.nextElementSibling].find((other) => other && shapeOf(other) === shapeOf(el));
  if (!twin || el.querySelector(FORM_CONTROL)) return false;
  const [own, other] = [el, twin].map((card) => [...card.querySelectorAll("button, a[href], [role=button]")].at(-1)?.textContent.trim());
  return !!own && own === other;
}

/**
 * rowPieces joins the elements of a row that a grid splits at its pinned columns.
 * @param {Element} row
 * @returns {Element[]}
 */
function rowPieces(row) {
  const index = attr(row, "aria-rowindex");
  const grid = index && row.closest(RECORD_GRID);
  return grid ? [...grid.querySelectorAll(`:is(tr, [role=row])[aria-rowindex="${CSS.escape(index)}"]`)] : [row];
}

/** @param {Element} row */
function cellElementsOf(row) {
  return [...row.querySelectorAll(RECORD_CELL)].filter((cell) => closest(parentOf(cell), isGridRow) === row);
}

/**
 * numberCells gives each cell's column number, from 1.
 * @param {Element[]} cells
 * @returns {[number, Element][]}
 */
function numberCells(cells) {
  let next = 1;
  return cells.map((cell) => {
    const place = Number(attr(cell, "aria-colindex")) || next;
    next = place + (Number(attr(cell, "colspan")) || 1);
    return [place, cell];
  });
}

/**
 * columnNames reads the headers of a row's table. Sort marks are left out.
 * @param {Element} row
 * @returns {Map<number, string>}
 */
function columnNames(row) {
  const names = new Map();
  const grid = row.closest(RECORD_GRID);
  const table = row.closest("table");
  let headers = grid ? [...grid.querySelectorAll("[role=columnheader]")] : [];
  if (!headers.length && table) {
    const cells = [...([...(table.tHead?.rows ?? [])].findLast((head) => textOf(head)) ?? table.rows[0]).cells];
    if (table.tHead || cells.every((cell) => cell.localName === "th" || !textOf(cell))) headers = cells;
  }
  for (const [place, header] of numberCells(headers)) {
    const name = (squeeze(valueText(header)) || textOf(header)).replace(/^[^\p{L}]+|[^\p{L})]+$/gu, "");
    if (name && ![...names.values()].includes(name)) names.set(place, name);
  }
  return names;
}

/**
 * @param {Element} row
 * @returns {RecordCell[]}
 */
function cellsOfRow(row) {
  const names = columnNames(row);
  const list = new CellList();
  const placed = numberCells(rowPieces(row).flatMap(cellElementsOf));
  const columnAt = (/** @type {number} */ place) => names.get(place) ?? `column ${place}`;
  for (const [place, cell] of placed) {
    const field = [...cell.querySelectorAll("input")].find((input) => isTextInput(input) && !editedFields.has(input));
    list.add(columnAt(place), squeeze(valueText(cell)) || squeeze(field?.value ?? ""));
  }
  // A cell can hold more than its value: a badge, or a second line.
  const wholes = new Set(list.cells.map((cell) => cell.text));
  list.level = 1;
  for (const [place, cell] of placed) {
    const { runs, children } = textPartsOf(cell);
    if (children.length) list.addRuns(runs, columnAt(place) + " > ");
    list.addChildren(children, columnAt(place) + " > ");
  }
  return list.cells.filter((cell) => cell.level === 0 || !wholes.has(cell.text));
}

/**
 * dataRowOf finds the row of a table around an element, unless the table only lays out the page.
 * @param {Element} el
 */
function dataRowOf(el) {
  const row = closest(el, isGridRow);
  if (!row || hasMoreElementsThan(row, 400) || row.querySelector("table") || row.closest("thead")) return null;
  return row;
}

/**
 * holdsCounterpart reports whether a part of the page has an element that does what el does.
 * @param {Element} part @param {Element} el @param {boolean} sameName
 */
function holdsCounterpart(part, el, sameName) {
  const role = roleOf(el), shape = shapeOf(el);
  const alike = [...(part.matches(shape) ? [part] : []), ...part.querySelectorAll(shape)].slice(0, 20);
  return alike.some((other) => other !== el && roleOf(other) === role && (!sameName || nameOf(other, role || "clickable") === nameOf(el, role || "clickable")));
}

/**
 * recordAround lists the cells around an element, the nearest first. It goes outward
 * until it reaches a list of records, or the whole page.
 * @param {Element} el
 * @returns {RecordView}
 */
function recordAround(el) {
  const row = dataRowOf(el);
  const inRow = row ? cellsOfRow(row) : [];
  if (inRow.length) return { cells: inRow, repeated: true };
  const list = new CellList();
  list.addElement(el, shapeOf(el));
  const own = list.cells.length;
  for (let inner = el, outer; (outer = drawnParentOf(inner)); inner = outer) {
    if (outer === document.documentElement || hasMoreElementsThan(outer, outer === document.body ? 100 : 1500)) break;
    const { runs, children } = textPartsOf(outer);
    const hasCells = list.cells.length > own;
    if (inner.localName === "dd" && inner.previousElementSibling?.localName === "dt") list.addElement(inner.previousElementSibling, "dt");
    if (inner.matches(RECORD_ITEM) && hasCells) return { cells: list.cells, repeated: true };
    // The rows of one form hold fields of different names.
    const sameName = !hasCells || isField(el) || el.localName === "select";
    const at = children.findIndex((child) => child.el === inner);
    const isNeighbour = children.map((child) => child.el !== inner && shapeOf(child.el) === shapeOf(inner) && holdsCounterpart(child.el, el, sameName));
    list.level++;
    list.echo = latestEdits.some((field) => within(field, outer));
    const isFieldAmongFields = inner === el && el.matches("select, textarea, input:not([type=checkbox], [type=radio], [type=button], [type=submit])");
    if (isNeighbour.includes(true) && !isFieldAmongFields) {
      if (!hasCells) addFlatRecord(list, children.map((child) => child.el), at, isNeighbour);
      return { cells: list.cells, repeated: true };
    }
    list.addRuns(runs, "");
    list.addChildren(children.filter((child) => child.el !== inner), "");
  }
  return { cells: list.cells, repeated: false };
}

/**
 * addFlatRecord is for records with no element of their own, which lie between one
 * control and the next: before it, unless the list starts with a control.
 * @param {CellList} list @param {Element[]} siblings @param {number} at @param {boolean[]} isNeighbour
 */
function addFlatRecord(list, siblings, at, isNeighbour) {
  const step = at === 0 || isNeighbour[0] ? 1 : -1;
  for (let i = at + step, n = 1; siblings[i] && !isNeighbour[i]; i += step, n++) {
    list.addElement(siblings[i], `${n} ${step > 0 ? "after" : "before"}`);
  }
}

/**
 * pathInRecord lists the selectors of an element and of those around it, up to its row.
 * @param {Element} el
 */
function pathInRecord(el) {
  const path = [];
  for (let part = el; part && part !== document.body && path.length < 5; part = parentOf(part)) {
    if (isGridRow(part)) return path.length ? path : [attr(part, "role") ? "[role=row]" : "tr"];
    const kin = [...(linkOf(part, "parentNode")?.children ?? [])].filter((other) => other.localName === part.localName);
    const hasLike = !part.matches(RECORD_ITEM) && kin.some((other) => other !== part && shapeOf(other) === shapeOf(part));
    const isPlaced = hasLike || part.matches("td, th");
    path.push(isPlaced ? `${CSS.escape(part.localName)}:nth-of-type(${kin.indexOf(part) + 1})` : shapeOf(part));
  }
  return path;
}

/**
 * inRecord keeps the elements whose record passes every test. A test with a column
 * is of the nearest cell in that column, and one without is of any cell.
 * @param {Element[]} elements
 * @param {{column: string, pattern: string, hint: string, anyCase: boolean}[]} tests
 */
function inRecord(elements, tests) {
  const patterns = tests.map((test) => new RegExp(test.pattern, test.anyCase ? "i" : ""));
  const own = tests.filter((test) => !test.column.startsWith(CONTEXT));
  return elements.filter((el) => {
    // Reading the cells of thousands of rows is slow, and their text is not.
    const row = dataRowOf(el);
    const isPlain = row && !attr(row, "aria-rowindex") && !row.querySelector("input:not([type=checkbox], [type=radio], [type=hidden])");
    const text = isPlain ? textOf(row) : "";
    if (text && text !== textOf(el) && own.some((test) => !test.anyCase && !text.includes(test.hint))) return false;
    const { cells } = recordAround(el);
    const beyond = own.length < tests.length ? cellsBeyond(el) : [];
    return tests.every(({ column }, i) => {
      const candidates = column ? [...cells, ...beyond].filter((cell) => cell.column === column).slice(0, 1) : cells;
      return candidates.some((cell) => patterns[i].test(cell.text));
    });
  });
}
