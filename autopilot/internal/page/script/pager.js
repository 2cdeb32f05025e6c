// The control that leads to a table's next page.

/** @param {Element} el */
const pageNumberOf = (el) => (/^\d{1,6}$/.test(squeeze(el.textContent)) ? Number(squeeze(el.textContent)) : 0);

/**
 * isSpent reports whether a pager's control is switched off, by any of the usual marks.
 * @param {Element} el
 */
function isSpent(el) {
  const marked = (/** @type {Element | null} */ part) => !!part && (isDisabled(part) || /(^|[\s_-])disabled(\s|$)/i.test(attr(part, "class") ?? ""));
  const inner = el.children.length === 1 ? el.firstElementChild : null;
  return marked(el) || marked(drawnParentOf(el)) || marked(inner) || !!closest(el, (outer) => outer.matches(":disabled"));
}

/**
 * pagerAround finds the smallest ancestor that shows two page numbers.
 * @param {Element} el
 */
function pagerAround(el) {
  for (let outer = el, level = 0; outer && level < 4; outer = drawnParentOf(outer), level++) {
    const numbers = new Set(all("*", outer).filter((inner) => !inner.firstElementChild).map(pageNumberOf).filter(Boolean));
    if (numbers.size > 1 || (numbers.size && /(^|\s)\d+\s+\d+(\s|$)/.test(outer.textContent))) return outer;
  }
  return null;
}

/**
 * currentPageIn is the number that a pager marks as the current page, or 0.
 * @param {Element} pager
 */
function currentPageIn(pager) {
  const numbers = all("*", pager).filter((el) => pageNumberOf(el) && isVisible(el));
  const marked = (/** @type {Element} */ el) => (attr(el, "aria-current") ?? "false") !== "false" || /active|current|selected/i.test(attr(el, "class") ?? "");
  const current = numbers.find(marked) ?? numbers.find((el) => !el.firstElementChild && (isSpent(el) || !closest(el, isControl)));
  return current ? pageNumberOf(current) : 0;
}

const NEXT_WORDS = "next|older|weiter|vor|nächste|suivante?|siguiente|seguinte|próxim[ao]|successiv[ao]|avanti|volgende|nästa|neste|næste|seuraava|" +
  "następna|další|következő|sonraki|далее|следующая|впер[её]д|次へ?|下一[页頁]|다음|التالي";
const PAGE_WORDS = "page|seite|p[aá]gina|sida|side|sivu|strona|stran[ak]+|oldal|sayfa|страница";
const MORE_WORDS = "(load|show|view|see) more\\b.*|more results|(mehr|weitere)( \\p{L}+)? (laden|anzeigen)|(voir|afficher|charger) plus.*|(ver|cargar|mostrar|carregar) (más|mais).*|" +
  "(carica|mostra) altr[io].*|meer (laden|tonen)|(показать|загрузить) ещ[её].*|もっと見る|加载更多|더 ?보기";
const SAYS_PAGES = new RegExp(`^((${PAGE_WORDS})[sn]?|first|last|prev(ious)?|${NEXT_WORDS}|\\P{L})*$`, "iu");
const SAYS_NEXT = new RegExp(`^\\P{L}*((${PAGE_WORDS}) )?(${NEXT_WORDS}|${MORE_WORDS})( (${PAGE_WORDS}|\\d+))?\\P{L}*$|(${NEXT_WORDS}) (${PAGE_WORDS})|^[›»>→❯]$`, "iu");

/** @param {Element} el */
function saysNext(el) {
  const isCalledNext = /(^|\s)(\S*pag\w*[-_]+|btn-)?next(\s|$)/i.test(attr(el, "class") ?? "");
  return /\bnext\b/i.test(attr(el, "rel") ?? "") || SAYS_NEXT.test(nameOf(el, shownRole(el))) || isCalledNext;
}

/**
 * isPagerRow reports whether a row of a table is one wide cell that holds its pager.
 * @param {Element[]} cells
 */
function isPagerRow(cells) {
  const [cell] = cells;
  if (cells.length !== 1 || !(cell instanceof HTMLTableCellElement) || cell.colSpan < 2 || cell.textContent.length > 200) return false;
  const controls = all("a, button, input, [role=button]", cell);
  const turnsPage = (/** @type {Element} */ el) => saysNext(el) || /^\W*prev(ious)?( page)?\W*$/i.test(el.textContent) || (pageNumberOf(el) && pagerAround(cell));
  // A record's own text may end in "Show more".
  const prose = squeeze(textNodesIn(cell, (el) => controls.includes(el)).map((node) => node.data).join(" "));
  return controls.some(turnsPage) && (!/\p{L}{3}/u.test(prose) || SHOWN_RANGE.test(prose) || SHOWN_PAGE.test(prose) || SAYS_PAGES.test(prose));
}

/**
 * nextPage finds the control to click. A target that is a page's number, or a
 * whole pager, leads on by number.
 * @param {string} target
 * @param {string} pagerSelector The pager that the last call gave, if it gave one.
 * @param {number} number The number that the last call gave.
 * @returns {{ref?: string, pager?: string, number?: number, spent?: boolean}}
 */
function nextPage(target, pagerSelector, number) {
  const matched = select(target).filter(isVisible);
  const isPager = matched.length === 1 && !isControl(matched[0]) && !pageNumberOf(matched[0]) && pagerAround(matched[0]) === matched[0];
  const numbered = matched.find(pageNumberOf);
  if (!pagerSelector && !isPager && !numbered) {
    const names = new Set(matched.map((el) => nameOf(el, "button")));
    if (names.size > 1) throw new Refusal(`it matches ${matched.length} different elements`);
    if (!matched.length) return {};
    return isSpent(matched[0]) ? { spent: true } : { ref: refOf(matched[0]) };
  }
  const pager = isPager ? matched[0] : (numbered && pagerAround(numbered)) || (pagerSelector && select(pagerSelector)[0]);
  if (!pager) return numbered && !number ? { ref: refOf(numbered) } : {};
  const current = number || currentPageIn(pager) || (matched.length === 1 && numbered ? pageNumberOf(numbered) - 1 : 1);
  const controls = all("*", pager).filter((el) => isVisible(el) && isControl(el) && !isSpent(el));
  const next = controls.find((el) => pageNumberOf(el) === current + 1) ?? controls.find(saysNext);
  if (next) return { ref: refOf(next), pager: selectorOf(pager), number: current + 1 };
  if (controls.some((el) => pageNumberOf(el) > current)) throw new Refusal(`the pager has no link to page ${current + 1}`);
  return { spent: true };
}

/**
 * earlierPages counts the pages before the one that a numbered pager is at.
 * @param {string} target The control that leads to the next page.
 */
function earlierPages(target) {
  const [next] = select(target).filter(isVisible);
  const pager = next && pagerAround(next);
  return pager && !pager.querySelector(TABLE_CSS) ? Math.max(0, currentPageIn(pager) - 1) : 0;
}

expose({ nextPage, earlierPages });
