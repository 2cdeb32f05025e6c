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

/** @param {Element} el */
function saysNext(el) {
  const name = nameOf(el, shownRole(el));
  return /\bnext\b/i.test(attr(el, "rel") ?? "") || /^\W*(next( page)?|(load|show) more\b.*|older)\W*$|\bnext page\b|^[›»>→]$/i.test(name);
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
 * signOfMore looks near a table for a way to further rows, and gives a target for it.
 * @param {string} target
 * @param {boolean} asCards
 * @returns {string}
 */
function signOfMore(target, asCards) {
  const source = findSource(target, asCards);
  if (!source) return "";
  const rows = new Set(source.cards ?? [source.root]);
  const isInRows = (/** @type {Element} */ el) => !!closest(el, (outer) => rows.has(outer) || roleOf(outer) === "row");
  for (let scope = source.root, level = 0; scope && level < 6; scope = drawnParentOf(scope), level++) {
    // A pager further out may be another table's.
    if (!source.cards && tablesIn(scope).length > 1) break;
    const controls = all("a, button, [role=button], [role=link], [onclick], [tabindex]", scope)
      .filter((el) => isControl(el) && !isInRows(el) && isVisible(el) && !isSpent(el));
    const next = controls.find(saysNext);
    if (next) return roleOf(next) ? `role=${roleOf(next)}[name=${JSON.stringify(nameOf(next, roleOf(next)))}]` : selectorOf(next);
    const pager = controls.filter(pageNumberOf).map(pagerAround).find((found) => found && !within(source.root, found));
    if (pager) return selectorOf(pager);
  }
  return "";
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

expose({ nextPage, signOfMore, earlierPages });
