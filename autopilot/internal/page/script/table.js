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
 * @param {Element} table
 */
function separateHeader(table) {
  if (!(table instanceof HTMLTableElement) || drawnRows(table).some((row) => row.isHeader)) return null;
  /** @type {Element} */
  let outer = table;
  for (let level = 0; level < 4 && outer.parentElement; level++) {
    outer = outer.parentElement;
    const tables = [...outer.querySelectorAll("table")].filter(isVisible);
    const before = tables[tables.indexOf(table) - 1];
    if (!before) continue;
    const rows = drawnRows(before);
    const gap = table.parentElement.getBoundingClientRect().top - before.getBoundingClientRect().bottom;
    return rows.length && rows.every((row) => row.isHeader) && gap < 30 ? before : null;
  }
  return null;
}

/**
 * drawnRows is gridRows with a header told from a row that has a heading cell.
 * An HTML table is read in the order of its markup, which its spans follow.
 * @param {Element} table
 * @returns {GridRow[]}
 */
function drawnRows(table) {
  const rows = table instanceof HTMLTableElement ? [...table.rows].filter(isRendered).map(htmlRow) : gridRows(table);
  for (const row of rows) {
    const headings = row.cells.filter((cell) => roleOf(cell) === "columnheader" && attr(cell, "scope") !== "row");
    const allHeadings = headings.length > 0 && row.cells.every((cell) => headings.includes(cell) || !cell.textContent.trim());
    const declared = row.parts[0].parentElement?.localName === "thead" || headings.some((cell) => attr(cell, "role"));
    // A heading cell beside a field or an empty cell starts a row of data.
    const startsRow = headings.length === 1 && row.cells.length > 1 && attr(headings[0], "scope") !== "col" && row.cells[0] === headings[0];
    row.isHeader = declared || (allHeadings && !startsRow);
  }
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
  if (whole.length > 1) throw new Refusal(`${whole.length} tables match; give one as target:${whole.slice(0, 10).map(sketchTable).join("")}`);
  if (whole.length) return { root: whole[0] };
  if (table) return { root: table };
  const cards = repeatedIn(matched[0]);
  if (cards.length) return { ...cardSource(cards), root: matched[0] };
  return target ? cardSource(matched) : null;
}

/** @param {Element[]} cards */
const cardSource = (cards) => ({ root: drawnParentOf(cards[0]), cards });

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
  const rows = [...(above ? drawnRows(above) : []), ...drawnRows(root)];
  const placed = placeCells(rows);
  const firstData = rows.findIndex((row) => !row.isHeader);
  const header = placed.slice(0, firstData < 0 ? rows.length : firstData);
  const width = Math.max(0, ...header.map((cells) => cells.length));
  const textOfRow = (/** @type {GridRow} */ row) => row.cells.map(headingText).join("\n");
  const headerTexts = new Set(rows.slice(0, header.length).map(textOfRow));
  const chosen = only && new Set(only);
  const view = { headings: headingsOf(header), rows: [], footer: [], total: gridTotal(root, rows), width: Number(attr(root, "aria-colcount")) };
  rows.forEach((row, r) => {
    if (r < header.length || (row.isHeader && headerTexts.has(textOfRow(row)))) return;
    if (chosen && !row.parts.some((part) => chosen.has(part))) return;
    const cells = placed[r].flatMap((cell, column) => ({ column: String(column), ...cellValue(cell) }));
    if (row.parts[0].parentElement?.localName === "tfoot") view.footer.push({ cells });
    else view.rows.push({ cells, index: row.index, spans: width > 1 && row.cells.length === 1 && cells.length >= width, ...place(row.parts[0]) });
  });
  return view;
}

/**
 * tablePane is what scrolls a source's rows, which may be the window.
 * @param {TableSource} source
 * @param {"x" | "y"} axis
 */
function tablePane({ root, cards }, axis) {
  const isPlain = cards || (root.localName === "table" && !root.hasAttribute("aria-rowcount"));
  const inner = cards ? cards[0] : root.querySelector(":scope > tbody > tr");
  const pane = isPlain ? scrollerAround(inner ?? root, axis) : scrollerOf(root, axis);
  return pane ?? document.scrollingElement ?? document.documentElement;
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
  const view = source.cards ? viewCards(source.cards, place) : viewRows(source, place);
  const busy = !!closest(source.root, (el) => attr(el, "aria-busy") === "true") || !!source.root.querySelector("[aria-busy=true]");
  const matchedCards = !!source.cards && !!target && select(target).includes(source.cards[0]);
  return { ...view, busy, matchedCards, scrolled: pane.scrollTop, pane: pane.clientHeight };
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
