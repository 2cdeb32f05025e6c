// What lies beyond an element's own record and may still say whose it is: the row above
// a row of buttons, the section around a table, or the heading of the page.

// The name of each such cell's column starts with this.
const CONTEXT = "around: ";

/**
 * contextOf lists those cells, the nearest first.
 * @param {Element} el
 * @returns {RecordCell[]}
 */
function contextOf(el) {
  const list = new CellList();
  const row = dataRowOf(el);
  if (row) addNeighbourRows(list, row, el);
  for (let inner = row ?? el, outer; (outer = drawnParentOf(inner)) && !hasMoreElementsThan(outer, 300); inner = outer) {
    const { runs, children } = textPartsOf(outer);
    const others = children.filter((child) => child.el !== inner && !child.el.matches(MARKED_MESSAGE));
    const isList = others.some((child) => shapeOf(child.el) === shapeOf(inner) && holdsCounterpart(child.el, el, true));
    list.level++;
    list.echo = latestEdits.some((field) => within(field, outer));
    if (isList) continue;
    list.addRuns(runs, "");
    list.addChildren(others, "");
  }
  return list.cells.map((cell) => ({ ...cell, column: CONTEXT + cell.column }));
}

/**
 * titlesOver gives the main headings that an element is under.
 * @param {Element} el
 * @returns {RecordCell[]}
 */
function titlesOver(el) {
  const isOver = (/** @type {Element} */ heading) => heading.compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING && heading.checkVisibility();
  const titles = ["h1", "h2"].map((tag) => [...document.getElementsByTagName(tag)].findLast(isOver));
  return titles.filter((title) => title && (closest(title, (e) => e.matches(RECORD_ITEM)) ?? document).contains(el))
    .map((title) => ({ column: `${CONTEXT}last ${title.localName}`, text: squeeze(valueText(title)), level: 0 }));
}

/**
 * addNeighbourRows is for a record of several rows, of which one has the controls.
 * @param {CellList} list @param {Element} row @param {Element} el
 */
function addNeighbourRows(list, row, el) {
  for (const [side, other] of Object.entries({ above: row.previousElementSibling, below: row.nextElementSibling })) {
    if (!other || holdsCounterpart(other, el, true)) continue;
    for (const cell of cellsOfRow(other)) list.add(`${cell.column} of the row ${side}`, cell.text);
  }
}

/**
 * cellsOfEveryRow gives the cells in which all rows agree, if el is the box that ticks them all.
 * @param {Element} el
 * @returns {RecordCell[]}
 */
function cellsOfEveryRow(el) {
  const header = el.closest("thead, [role=columnheader]") ?? (el.closest("tr")?.querySelector("td") ? null : el.closest("th"));
  if (!header || !tickBehind(el)) return [];
  /** @type {Element[]} */
  let rows = [];
  // A table whose header stays in view may have its rows in a second one.
  for (let table = parentOf(header), level = 0; table && level < 6 && !rows.length; table = parentOf(table), level++) {
    rows = [...table.querySelectorAll("tr, [role=row]")].filter((row) => !row.contains(el) && !row.closest("thead") && row.querySelector(TICK) && row.checkVisibility());
  }
  let shared = rows.length ? cellsOfRow(rows[0]) : [];
  for (const row of rows.slice(1)) {
    if (!shared.length) break;
    const cells = cellsOfRow(row);
    shared = shared.filter(({ column, text }) => cells.some((cell) => cell.column === column && cell.text === text));
  }
  return shared.map((cell) => ({ ...cell, column: `${CONTEXT}${cell.column} of every row` }));
}

/**
 * wholeRecord is what a recording keeps of an element's surroundings.
 * @param {Element} el
 */
function wholeRecord(el) {
  const record = recordAround(el);
  const isCutShort = record.repeated || !!dataRowOf(el);
  return { ...record, path: pathInRecord(el), everyRow: cellsOfEveryRow(el), context: [...(isCutShort ? contextOf(el) : []), ...titlesOver(el)] };
}

/** @param {Element} el */
const cellsBeyond = (el) => [...cellsOfEveryRow(el), ...contextOf(el), ...titlesOver(el)];
