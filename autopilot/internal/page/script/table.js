// Tables, grids and lists of cards as data. The server scrolls, turns the pages
// and joins what each look shows.

/**
 * @typedef {object} TableCell
 * @property {string} column Its column's key: a number for a table, a name for a card.
 * @property {string} text
 * @property {string} [link]
 */

/**
 * @typedef {object} TableSource
 * @property {Element} root The table, or what holds the cards.
 * @property {Element[]} [cards]
 * @property {Element[]} [header] The cells that head the cards, if those are rows of columns.
 * @property {Element[]} [panes] The tables that each draw some columns, if there are several. The widest is the root.
 * @property {Element[]} [only] The rows to read, if the target chose some.
 */

const TABLE_CSS = "table, [role=table], [role=grid], [role=treegrid]";

/** @param {Element} el */
const isDataTable = (el) => GRIDS.has(roleOf(el)) && isVisible(el);

/**
 * tablesIn lists the tables in a scope that hold data, and leaves out those that
 * lay out a page, are part of a grid, or are only another's header.
 * @param {Element | Document} scope
 */
function tablesIn(scope) {
  const tables = all(TABLE_CSS, scope).filter(isDataTable);
  const headed = new Set(tables.filter((table) => table.localName !== "table" || drawnRows(table).some((row) => row.isHeader)));
  const outermost = tables.filter((table) => !closest(drawnParentOf(table), (outer) => headed.has(outer)));
  const innermost = outermost.filter((table) => !outermost.some((inner) => inner !== table && within(inner, table)));
  const headers = new Set(innermost.map(separateHeader));
  const whole = innermost.filter((table) => !headers.has(table));
  const withHeaders = whole.filter((table) => headed.has(table) || separateHeader(table));
  return withHeaders.length ? withHeaders : whole;
}

/**
 * separateHeader finds the table that holds the header of one that scrolls under it.
 * That one may have a copy of the header, out of sight.
 * @param {Element} table
 */
function separateHeader(table) {
  if (!(table instanceof HTMLTableElement)) return null;
  /** @type {Element} */
  let outer = table;
  for (let level = 0; level < 7 && outer.parentElement; level++) {
    outer = outer.parentElement;
    const tables = [...outer.querySelectorAll("table")].filter(isVisible);
    // The header of another pane stands to one side.
    const left = table.getBoundingClientRect().left;
    const earlier = tables.slice(0, tables.indexOf(table));
    const before = earlier.slice(-3).findLast((other) => Math.abs(other.getBoundingClientRect().left - left) < 3) ?? earlier.at(-1);
    if (before?.rows.length === table.rows.length && Math.abs(before.getBoundingClientRect().top - table.getBoundingClientRect().top) < 2) continue;
    if (!before) continue;
    if (before.rows.length > 5 || table.parentElement.getBoundingClientRect().top - before.getBoundingClientRect().bottom >= 30) return null;
    const rows = drawnRows(before);
    if (!rows.length || !rows.every((row) => row.isHeader)) return null;
    const own = drawnRows(table).find((row) => row.isHeader);
    const isCopy = own && table.parentElement !== before.parentElement && [textOfRow(rows[0]), ""].includes(textOfRow(own));
    return !own || isCopy ? before : null;
  }
  return null;
}

/** @param {GridRow} row */
const textOfRow = (row) => row.cells.map(headingText).join("\n").trim();

/**
 * looksLikeHeader reports whether a first row without heading cells is set apart
 * from the second as a header is.
 * @param {Element[]} first Its cells.
 * @param {Element[]} second
 */
function looksLikeHeader(first, second) {
  const isBold = (/** @type {Text} */ node) => Number(getComputedStyle(drawnParentOf(node)).fontWeight) >= 600;
  const isCalledHead = (/** @type {Element} */ el) => /head/i.test(attr(el, "class") ?? "");
  /** @param {Element[]} cells */
  const standsOut = (cells) => isCalledHead(drawnParentOf(cells[0])) || cells.every(isCalledHead) ||
    cells.flatMap((cell) => textNodesIn(cell)).filter((node) => node.data.trim()).every(isBold);
  const texts = first.map(headingText).filter(Boolean);
  // A record can be bold too, as an unread message is, but seldom lacks a number or a date.
  const areNames = texts.length > 1 && texts.every((text) => text.length < 60 && /\p{L}/u.test(text) && !/\d\d/.test(text));
  return areNames && first.length === second.length && standsOut(first) && !standsOut(second);
}

/**
 * drawnRows is gridRows with a header told from a row that has a heading cell.
 * An HTML table is read in the order of its markup, which its spans follow.
 * @param {Element} table
 * @returns {GridRow[]}
 */
function drawnRows(table) {
  if (!rowsDrawn.has(table)) rowsDrawn.set(table, readDrawnRows(table));
  return rowsDrawn.get(table);
}

/** @type {Map<Element, GridRow[]>} */
const rowsDrawn = perCall(new Map());

/** @param {Element} table */
function readDrawnRows(table) {
  const rows = table instanceof HTMLTableElement ? [...table.rows].filter((row) => isRendered(row) && !isForMeasuring(row)).map(htmlRow) : gridRows(table);
  for (const row of rows) {
    const headings = row.cells.filter((cell) => roleOf(cell) === "columnheader" && attr(cell, "scope") !== "row");
    const allHeadings = headings.length > 0 && row.cells.every((cell) => headings.includes(cell) || !cell.textContent.trim());
    const declared = row.parts[0].parentElement?.localName === "thead" || headings.some((cell) => attr(cell, "role"));
    // A heading cell beside a field or an empty cell starts a row of data.
    const startsRow = headings.length === 1 && row.cells.length > 1 && attr(headings[0], "scope") !== "col" && row.cells[0] === headings[0];
    row.isHeader = declared || (allHeadings && !startsRow);
  }
  if (table instanceof HTMLTableElement && rows.length > 1 && !rows.some((row) => row.isHeader)) rows[0].isHeader = looksLikeHeader(rows[0].cells, rows[1].cells);
  // A scrolled grid draws rows above its header, out of sight.
  if (!(table instanceof HTMLTableElement)) {
    const firstHeader = rows.findIndex((row) => row.isHeader);
    const headerEnd = rows.findIndex((row, r) => r > firstHeader && !row.isHeader);
    const areIndexed = rows.every((row) => row.isHeader || row.index);
    if (areIndexed) rows.sort((a, b) => Number(b.isHeader) - Number(a.isHeader) || (a.isHeader ? 0 : a.index - b.index));
    else if (firstHeader > 0) rows.unshift(...rows.splice(firstHeader, (headerEnd < 0 ? rows.length : headerEnd) - firstHeader));
  }
  return rows.filter((row) => row.cells.length);
}

/** @param {Element} el */
const isRendered = (el) => el.checkVisibility({ visibilityProperty: true }) || getComputedStyle(el).display === "contents";

/** @param {Element} row */
const isForMeasuring = (row) => attr(row, "aria-hidden") === "true" && row.getBoundingClientRect().height < 2;

/** @param {HTMLTableRowElement} row */
const htmlRow = (row) => ({ index: rowIndexOf(row), parts: [row], cells: [...row.cells].filter(isRendered), isHeader: false });

/**
 * findSource works out what a target means.
 * @param {string} target Empty for the page's one table.
 * @param {boolean} asCards The target matched cards before, and may match only one now.
 * @returns {TableSource | null}
 */
function findSource(target, asCards) {
  const matched = target ? select(target).filter(isVisible) : [document.body].filter(Boolean);
  if (!matched.length) return null;
  const areTables = matched.every((el) => isDataTable(el) || (matched.length === 1 && tablesIn(el).length));
  const around = new Set(matched.map((el) => closest(el, isDataTable)));
  const areRows = matched.every((el) => roleOf(el) === "row");
  const [table] = around;
  if (areRows && around.size === 1 && table) return { root: table, only: matched };
  if (asCards || (matched.length > 1 && !areTables)) return cardSource(matched);
  const tables = matched.flatMap((el) => (isDataTable(el) ? [el] : tablesIn(el)));
  const headers = new Set(tables.map(separateHeader));
  const whole = tables.filter((candidate) => !headers.has(candidate));
  if (arePanesOfOne(whole)) return { root: whole.toSorted((a, b) => b.clientWidth - a.clientWidth)[0], panes: whole };
  if (whole.length > 1) throw new Refusal(`${whole.length} tables match; give one as target:${whole.slice(0, 10).map(sketchTable).join("")}`);
  if (whole.length) return stripsUnder(whole[0]) ?? { root: whole[0] };
  if (table) return { root: table };
  const cards = repeatedIn(matched[0]);
  if (cards.length) return { ...cardSource(cards), root: matched[0] };
  return target ? cardSource(matched) : null;
}

/**
 * arePanesOfOne reports whether tables draw the pinned and the other columns of one
 * grid: their rows are level, and each touches or covers another.
 * @param {Element[]} tables
 */
function arePanesOfOne(tables) {
  if (tables.length < 2 || tables.length > 3) return false;
  const boxes = tables.map((table) => table.getBoundingClientRect());
  const touch = (/** @type {DOMRect} */ a, /** @type {DOMRect} */ b) => a !== b && a.left < b.right + 3 && b.left < a.right + 3 && Math.abs(a.top - b.top) < 2;
  if (!boxes.every((a) => boxes.some((b) => touch(a, b)))) return false;
  const tops = tables.map((table) => drawnRows(table).filter((row) => !row.isHeader).map((row) => row.parts[0].getBoundingClientRect().top));
  return tops.every((own) => own.length === tops[0].length && own.every((top, r) => Math.abs(top - tops[0][r]) < 2));
}

/**
 * viewPanes joins the views of a grid's panes, row by row. A column that two of them draw is read once.
 * @param {Element[]} panes
 * @param {(el: Element) => object} place
 */
function viewPanes(panes, place) {
  const edgeOf = (/** @type {Element} */ pane) => (scrollerAround(pane, "x") ?? pane).getBoundingClientRect().left;
  const ordered = panes.toSorted((a, b) => edgeOf(a) - edgeOf(b) || a.clientWidth - b.clientWidth);
  const [view, ...others] = ordered.map((root) => viewRows({ root }, place));
  others.forEach((other, p) => {
    const known = new Set(Object.values(view.headings).filter(Boolean));
    const keyOf = (/** @type {string} */ column) => String((p + 1) * 100000 + Number(column));
    for (const [column, name] of Object.entries(other.headings)) if (!known.has(name)) view.headings[keyOf(column)] = name;
    other.rows.forEach((row, r) => {
      const cells = row.cells.filter((/** @type {TableCell} */ cell) => !known.has(other.headings[cell.column]));
      view.rows[r]?.cells.push(...cells.map((/** @type {TableCell} */ cell) => ({ ...cell, column: keyOf(cell.column) })));
    });
  });
  return { ...view, width: 0 };
}

/**
 * @param {Element[]} cards
 * @returns {TableSource}
 */
function cardSource(cards) {
  const root = drawnParentOf(cards[0]);
  if (isHeaderOf(cards[0], cards.slice(1))) return { root, cards: cards.slice(1), header: stripCells(cards[0]) };
  const header = [cards[0].previousElementSibling, root?.previousElementSibling].find((el) => el && isHeaderOf(el, cards));
  return { root, cards, header: header && stripCells(header) };
}

/** @param {Element} strip A row that is made of plain elements. */
const stripCells = (strip) => [...strip.children].filter(isRendered);

/**
 * standUnder reports whether each strip has one cell under each of a header's.
 * @param {Element[]} header
 * @param {Element[]} strips
 */
function standUnder(header, strips) {
  const lefts = header.map((cell) => cell.getBoundingClientRect().left);
  const isUnder = (/** @type {Element} */ cell, /** @type {number} */ i) => Math.abs(cell.getBoundingClientRect().left - lefts[i]) < 20;
  return strips.length > 0 && new Set(lefts).size > 1 && strips.map(stripCells).every((cells) => cells.length === lefts.length && cells.every(isUnder));
}

/**
 * @param {Element} el
 * @param {Element[]} strips
 */
const isHeaderOf = (el, strips) => standUnder(stripCells(el), strips) && looksLikeHeader(stripCells(el), stripCells(strips[0]));

/**
 * stripsUnder finds the rows of a table that is only a header, where they are plain elements below it.
 * @param {Element} table
 * @returns {TableSource | null}
 */
function stripsUnder(table) {
  if (!(table instanceof HTMLTableElement) || table.tBodies[0]?.rows.length > 1) return null;
  const rows = drawnRows(table);
  const body = table.nextElementSibling ?? table.parentElement?.nextElementSibling;
  if (!body || !rows.length || !rows.every((row) => row.isHeader)) return null;
  const header = placeCells(rows).at(-1);
  const root = [body, ...all("*", body)].find((el) => standUnder(header, stripCells(el)));
  return root ? { root, cards: stripCells(root), header } : null;
}

/**
 * @param {TableSource} source
 * @param {(el: Element) => object} place
 */
function viewStrips({ cards, header }, place) {
  const rows = cards.map((strip) => ({ cells: stripCells(strip).map((cell, i) => ({ column: String(i), ...cellValue(cell) })), ...place(strip) }));
  return { headings: headingsOf([header]), rows };
}

/** @param {Element} table */
function sketchTable(table) {
  const rows = drawnRows(table);
  const first = (rows[0]?.cells ?? []).slice(0, 6).map((cell) => headingText(cell));
  return `\n  ${selectorOf(table)} (${rows.filter((row) => !row.isHeader).length} rows): ${first.join(" | ")}`;
}

/**
 * placeCells gives each cell its columns, and repeats one that spans several rows or columns.
 * @param {GridRow[]} rows
 * @returns {Element[][]} For each row, its cells by column; a column may be missing.
 */
function placeCells(rows) {
  const placed = rows.map(() => []);
  rows.forEach((row, r) => {
    let column = 0;
    for (const cell of row.cells) {
      const given = Number(attr(cell, "aria-colindex"));
      if (given > 0 && given <= 10000 && row.cells.every((other) => attr(other, "aria-colindex"))) column = given - 1;
      else while (placed[r][column]) column++;
      const html = cell instanceof HTMLTableCellElement ? cell : null;
      const across = Math.min(Math.max(html?.colSpan ?? 1, Number(attr(cell, "aria-colspan"))), 100);
      // In HTML a span ends with its section, and 0 reaches that far.
      const down = html?.rowSpan === 0 ? rows.length : Math.max(html?.rowSpan ?? 1, Number(attr(cell, "aria-rowspan")));
      for (let below = r; below < Math.min(r + down, rows.length); below++) {
        if (html && rows[below].parts[0].parentNode !== row.parts[0].parentNode) break;
        for (let i = 0; i < across; i++) placed[below][column + i] = cell;
      }
      column += across;
    }
  });
  return placed;
}

/**
 * headingsOf names each column by the header cells above it.
 * @param {Element[][]} header
 * @returns {Record<string, string>}
 */
function headingsOf(header) {
  /** @type {Record<string, string>} */
  const names = {};
  // One cell across a whole header of several rows is a title.
  const rows = header.filter((cells) => header.length === 1 || cells.length === 1 || new Set(cells).size > 1);
  const width = Math.max(0, ...rows.map((cells) => cells.length));
  for (let column = 0; column < width; column++) {
    const cells = [...new Set(rows.map((row) => row[column]).filter(Boolean))];
    if (cells.length) names[column] = cells.map(headingText).filter(Boolean).join(" / ");
  }
  return names;
}

/**
 * viewRows reads the rows that a table draws now.
 * @param {TableSource} source
 * @param {(el: Element) => object} place
 */
function viewRows({ root, only }, place) {
  const above = separateHeader(root);
  const own = drawnRows(root);
  const rows = above ? [...drawnRows(above), ...own.filter((row) => row.parts[0].parentElement?.localName !== "thead")] : own;
  const placed = placeCells(rows);
  const firstData = rows.findIndex((row) => !row.isHeader);
  const header = placed.slice(0, firstData < 0 ? rows.length : firstData);
  const width = Math.max(0, ...header.map((cells) => cells.length));
  const headerTexts = new Set(rows.slice(0, header.length).map(textOfRow));
  const chosen = only && new Set(only);
  const view = { headings: headingsOf(header), rows: [], footer: [], total: gridTotal(root, rows), width: Number(attr(root, "aria-colcount")) };
  rows.forEach((row, r) => {
    if (r < header.length || (row.isHeader && headerTexts.has(textOfRow(row)))) return;
    if (isPagerRow(row.cells)) return;
    if (chosen && !row.parts.some((part) => chosen.has(part))) return;
    const cells = placed[r].flatMap((cell, column) => ({ column: String(column), ...cellValue(cell) }));
    if (row.parts[0].parentElement?.localName === "tfoot") view.footer.push({ cells });
    else view.rows.push({ cells, index: row.index, spans: width > 1 && row.cells.length === 1 && cells.length >= width, ...place(row.parts[0]) });
  });
  const lastHeader = rows[header.length - 1]?.parts[0];
  const hidden = lastHeader instanceof HTMLTableRowElement ? [...lastHeader.cells].filter((cell) => !isRendered(cell)) : [];
  return { ...view, hiddenColumns: hidden.map((cell) => squeeze(cell.textContent)).filter(Boolean) };
}

/**
 * tablePane is what scrolls a source's rows, which may be the window.
 * @param {TableSource} source
 * @param {"x" | "y"} axis
 */
function tablePane({ root, cards, header }, axis) {
  const isPlain = cards || (root.localName === "table" && !root.hasAttribute("aria-rowcount"));
  const inner = cards ? cards[0] : root.querySelector(":scope > tbody > tr");
  const pane = isPlain ? scrollerAround(inner ?? root, axis) : scrollerOf(root, axis);
  // A virtual list may hide its overflow and draw a scroll bar of its own.
  const clipped = header && axis === "y" && closest(root, (el) => el === pane || scrolls(el, axis, /hidden/));
  return clipped || (pane ?? document.scrollingElement ?? document.documentElement);
}

/**
 * @param {TableSource} source
 * @param {(el: Element) => object} place
 */
function viewSource(source, place) {
  if (source.panes) return viewPanes(source.panes, place);
  if (source.header) return viewStrips(source, place);
  return source.cards ? viewCards(source.cards, place) : viewRows(source, place);
}

/**
 * viewTable gives what the server's tableView holds, or null if there is no table.
 * @param {string} target
 * @param {boolean} asCards
 */
function viewTable(target, asCards) {
  const source = findSource(target, asCards);
  if (!source) return null;
  const pane = tablePane(source, "y");
  const origin = (pane === document.scrollingElement ? 0 : pane.getBoundingClientRect().top) - pane.scrollTop;
  /** @param {Element} el */
  const place = (el) => {
    const box = el.getBoundingClientRect();
    return { top: box.top - origin, height: box.height, identity: identityOfRow(el) };
  };
  const view = viewSource(source, place);
  const busy = !!closest(source.root, (el) => attr(el, "aria-busy") === "true") || !!source.root.querySelector("[aria-busy=true]");
  const matchedCards = !!source.cards && !!target && select(target).includes(source.cards[0]);
  return { ...view, busy, matchedCards, document: performance.timeOrigin, scrolled: pane.scrollTop, pane: pane.clientHeight };
}

/**
 * identityOfRow is what a page keeps, besides its text, to tell a record from others.
 * @param {Element} row
 */
function identityOfRow(row) {
  const ticked = row.querySelector("input[type=checkbox][value]");
  const own = ["data-id", "data-key", "data-row-key"].map((name) => attr(row, name)).find(Boolean);
  return own || (ticked && attr(ticked, "value")) || "";
}

/**
 * scrollTable moves a source's pane, and reports whether it moved.
 * @param {string} target
 * @param {boolean} asCards
 * @param {"x" | "y"} axis
 * @param {number | null} by In pixels; null goes to the start.
 */
function scrollTable(target, asCards, axis, by) {
  const source = findSource(target, asCards);
  if (!source) return false;
  const pane = tablePane(source, axis);
  const position = () => (axis === "y" ? pane.scrollTop : pane.scrollLeft);
  const before = position();
  const distance = axis === "x" && by !== null ? pane.clientWidth * 0.8 : by;
  pane.scrollTo({ [axis === "y" ? "top" : "left"]: distance === null ? 0 : before + distance, behavior: "instant" });
  return Math.abs(position() - before) >= 1;
}

expose({ viewTable, scrollTable });
