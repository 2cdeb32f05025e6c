// What a page shows, beside a table's rows, of the rows that it does not show.

/**
 * besideRows lists the drawn elements in and near a source that are no part of
 * its records, nearest first.
 * @param {TableSource} source
 */
function besideRows(source) {
  const isRecord = (/** @type {GridRow} */ row) => row.cells.length > 1 || (attr(row.cells[0], "colspan") ?? "1") === "1";
  const tables = source.panes ?? [source.root];
  const rows = source.cards ?? tables.flatMap(drawnRows).filter((row) => isRecord(row) && !row.parts[0].closest("tfoot")).flatMap((row) => row.parts);
  /** @type {Set<Node>} */
  const passed = new Set(rows);
  /** @type {Element[]} */
  const found = [];
  /** @param {Node} node */
  const visit = (node) => {
    if (!(node instanceof Element) || passed.has(node) || UNDRAWN.has(node.localName)) return;
    if (isVisible(node)) found.push(node);
    eachChild(node, visit);
  };
  for (let scope = source.root, level = 0; scope && level < 9; scope = drawnParentOf(scope), level++) {
    // What is further out may be another table's.
    if (!source.cards && level > 0 && all(TABLE_CSS, scope).length > 1 && tablesIn(scope).length > tables.length) break;
    visit(scope);
    passed.add(scope);
  }
  return found.filter((el) => !within(source.root, el));
}

/**
 * wayOn gives a target for the control, if there is one, that leads to further rows.
 * @param {Element[]} near
 * @param {Element} root
 */
function wayOn(near, root) {
  const controls = near.filter((el) => (isControl(el) || attr(el, "tabindex") === "0") && !el.closest("select") && !isSpent(el));
  const next = controls.find(saysNext);
  const name = next && CONTROLS.has(roleOf(next)) && nameOf(next, roleOf(next));
  if (name) return `role=${roleOf(next)}[name=${JSON.stringify(name)}]`;
  // A place among the page numbers does not last from one page to the next.
  const ownClass = next && [...next.classList].find((name) => /next$/i.test(name));
  if (next) return ownClass ? "." + CSS.escape(ownClass) : selectorOf(next);
  const pager = controls.filter(pageNumberOf).map(pagerAround).find((found) => found && !within(root, found));
  return pager ? selectorOf(pager) : "";
}

const COUNT = "(\\d{1,3}(?:[,.' ]\\d{3})+|\\d+)";
const OF_WORDS = "of|out of|von|sur|de|di|van|av|af|z|ze|из|/";
const SHOWN_RANGE = new RegExp(`(?<![\\d/.-])${COUNT} ?(?:[-–—~]|\\p{L}{1,7}) ?${COUNT}(?: \\p{L}+)? ?(?:${OF_WORDS}) ?(?:\\p{L}+ ){0,3}${COUNT}`, "iu");
const SHOWN_COUNT = new RegExp(`(?<![\\d/.-])${COUNT} (?:${OF_WORDS}) ${COUNT} \\p{L}`, "iu");
const SHOWN_PAGE = new RegExp(`(?:${PAGE_WORDS}) (\\d+) ?(?:${OF_WORDS}) ?(\\d+)`, "iu");

/**
 * statedPlace reads a text such as "51–100 of 130" or "Page 2 of 3". A count is
 * believed only if it agrees with the rows that were read.
 * @param {Element[]} near
 * @param {number} shown The rows of this page.
 * @returns {{says?: string, rowsBefore?: boolean, rowsAfter?: boolean}}
 */
function statedPlace(near, shown) {
  const texts = near.filter((el) => el.textContent.length < 300 && /\d/.test(el.textContent)).map((el) => cellText(el, true).text);
  // An inner element's text has no neighbour's digits run into it.
  texts.sort((a, b) => a.length - b.length);
  const numbers = (/** @type {string[]} */ match) => match.slice(1).map((text) => Number(text.replace(/\D/g, "")));
  for (const text of texts) {
    const range = SHOWN_RANGE.exec(text), count = SHOWN_COUNT.exec(text), page = SHOWN_PAGE.exec(text);
    if (range) {
      const [from, to, total] = numbers(range);
      if (to - from + 1 === shown && to <= total) return { says: range[0], rowsBefore: from > 1, rowsAfter: to < total };
    } else if (page) {
      const [at, last] = numbers(page);
      return { says: page[0], rowsBefore: at > 1, rowsAfter: at < last };
    } else if (count && !/select/i.test(text)) {
      const [drawn, total] = numbers(count);
      if (drawn === shown && drawn <= total) return { says: count[0].slice(0, -2), rowsAfter: drawn < total };
    }
  }
  return {};
}

const SAYS_LOADING = /^\P{L}*(loading|fetching|processing|please wait|lade|lädt|wird geladen|chargement|cargando|carregando|caricamento|laden|загрузка|加载中|読み込み中)[\p{L} ]{0,20}\P{L}*$/iu;

/** @param {Element} el */
function showsLoading(el) {
  const spins = roleOf(el) === "progressbar" ? !el.hasAttribute("aria-valuenow") && !el.hasAttribute("value") : /spinner|loader/i.test(attr(el, "class") ?? "") && el.getAnimations({ subtree: true }).length > 0;
  const text = el.firstElementChild ? "" : squeeze(el.textContent);
  // "Loading dock" is a place, and "Processing" a state.
  const says = SAYS_LOADING.test(text) && /(…|\.\.\.)$|^loading( more.*)?$/i.test(text);
  return (spins || says) && isDrawn(el) && !closest(el, isControl)?.matches("a, select");
}

/**
 * tableSigns gives what the server's tableSigns holds.
 * @param {string} target
 * @param {boolean} asCards
 * @param {number} shown The rows of this page.
 */
function tableSigns(target, asCards, shown) {
  const source = findSource(target, asCards);
  if (!source) return {};
  const near = besideRows(source);
  return { next: wayOn(near, source.root), loading: near.some(showsLoading), ...statedPlace(near, shown) };
}

expose({ tableSigns });
