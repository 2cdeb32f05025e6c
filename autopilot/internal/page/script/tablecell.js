// The value of a table's cell, and the fields of a card.

const TICK_ROLES = words("checkbox radio switch");

/**
 * isReaderOnly reports whether an element is shrunk so that only a screen reader meets it.
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 */
function isReaderOnly(el, style) {
  if (style.position !== "absolute") return false;
  const box = el.getBoundingClientRect();
  return (box.width <= 1 && box.height <= 1 && style.overflow !== "visible") || style.clip === "rect(0px, 0px, 0px, 0px)";
}

/**
 * heldValue is what a field or a tick holds, or null for any other element.
 * @param {Element} el
 */
function heldValue(el) {
  const role = roleOf(el);
  if (TICK_ROLES.has(role)) return el instanceof HTMLInputElement ? String(el.checked) : (attr(el, "aria-checked") ?? "false");
  if (el.localName === "select" || isField(el)) return role === "button" ? givenName(el) : role && valueOf(el, role);
  return null;
}

/**
 * cellText is an element's text as a person reads it, in the letter case of the markup.
 * @param {Element} el
 * @param {boolean} withValues Whether fields and ticks count.
 * @returns {{text: string, pictures: string[]}} Pictures are the names of what has no text.
 */
function cellText(el, withValues) {
  let text = "";
  /** @type {string[]} */
  const pictures = [];
  /** @param {Node} node */
  const visit = (node) => {
    if (node instanceof Text) text += node.data;
    if (!(node instanceof Element) || UNDRAWN.has(node.localName)) return;
    const style = getComputedStyle(node);
    const held = heldValue(node);
    // A page often hides a real tick and draws its own.
    const isTick = node instanceof HTMLInputElement && TICK_ROLES.has(roleOf(node));
    if (!isTick && (style.display === "none" || style.visibility !== "visible" || isReaderOnly(node, style))) return;
    if (held !== null) {
      if (withValues) text += ` ${held} `;
      return;
    }
    const name = node.localName === "img" || node.localName === "svg" ? givenName(node) : attr(node, "aria-label");
    if (name) pictures.push(name);
    const gap = style.display === "inline" && node.localName !== "br" ? "" : " ";
    text += gap;
    if (node.localName !== "svg") eachChild(node, visit);
    text += gap;
  };
  if (heldValue(el) === null) eachChild(el, visit);
  else visit(el);
  // Icon fonts draw with private-use characters.
  return { text: squeeze(text.replace(/[\ue000-\uf8ff]/g, "")), pictures };
}

/** @param {Element} cell */
function headingText(cell) {
  const { text, pictures } = cellText(cell, false);
  return text || (cell.querySelector("img") && pictures[0]) || "";
}

/**
 * cellValue gives a cell's text, and where its first link leads.
 * @param {Element} cell
 */
function cellValue(cell) {
  if (!cell.firstElementChild && !shadowOf(cell) && CELLS.has(roleOf(cell))) return { text: squeeze(cell.textContent) };
  const radios = [...cell.querySelectorAll("input")].filter((input) => input.type === "radio");
  if (radios.length > 1) {
    const chosen = radios.find((radio) => radio.checked);
    return { text: chosen ? givenName(chosen) || chosen.value : "" };
  }
  const { text, pictures } = cellText(cell, true);
  const links = cell.matches("a[href]") ? [cell] : all("a[href]", cell);
  return { text: text || pictures.join(" "), link: links.map(linkTarget).find(Boolean) };
}

/**
 * linkTarget is where a link leads, or "" if it only runs a script.
 * @param {Element} link
 */
function linkTarget(link) {
  if (/^\s*(#!?\s*$|javascript:|$)/i.test(attr(link, "href")) || !isRendered(link)) return "";
  return URL.parse(attr(link, "href"), document.baseURI)?.href ?? "";
}

/**
 * repeatedIn finds the like siblings in a scope that hold the most text, menus aside.
 * @param {Element} scope
 * @returns {Element[]}
 */
function repeatedIn(scope) {
  let best = [], bestScore = 0;
  for (const parent of [scope, ...all("*", scope)]) {
    const children = [...(shadowOf(parent) ?? parent).childNodes].filter((child) => child instanceof Element);
    if (children.length < 2 || parent.localName === "select") continue;
    if (parent !== scope && parent.closest("nav, header, footer, [role=navigation]") && scope === document.body) continue;
    for (const group of Map.groupBy(children, (child) => child.localName).values()) {
      const cards = alike(group.filter((child) => !UNDRAWN.has(child.localName) && isVisible(child)));
      // The longest is left out, so that one large section beside a small one is no list.
      const lengths = cards.map((card) => squeeze(card.textContent).length + (shadowOf(card)?.textContent.length ?? 0));
      const score = lengths.reduce((sum, length) => sum + length, 0) - lengths.reduce((a, b) => Math.max(a, b), 0);
      const isList = cards.length > 1 && (scope !== document.body || cards.every((card) => card.firstElementChild));
      if (isList && score > bestScore && shareShape(cards)) [best, bestScore] = [cards, score];
    }
  }
  return best;
}

/**
 * shareShape reports whether siblings are built of much the same parts, as records
 * are and the sections of a page are not.
 * @param {Element[]} siblings
 */
function shareShape(siblings) {
  /** @param {Element} el */
  const partsIn = (el) => new Set(all("*", el).map((part) => `${parentOf(part).localName} ${part.localName}.${part.classList[0] ?? ""}`));
  const shapes = siblings.slice(0, 20).map(partsIn);
  const isCommon = (/** @type {string} */ part) => shapes.filter((shape) => shape.has(part)).length * 2 > shapes.length;
  const parts = shapes.flatMap((shape) => [...shape]);
  return parts.filter(isCommon).length * 3 >= parts.length;
}

/**
 * alike keeps the siblings that have the class that most of them share.
 * @param {Element[]} siblings
 */
function alike(siblings) {
  const byClass = Map.groupBy(siblings.flatMap((el) => [...el.classList].map((name) => ({ el, name }))), ({ name }) => name);
  const sharing = [...byClass.values()].filter((group) => !/^(odd|even)$/.test(group[0].name)).sort((a, b) => b.length - a.length)[0] ?? [];
  if (sharing.length > 1 && sharing.length * 2 > siblings.length) return sharing.map(({ el }) => el);
  const shapes = Map.groupBy(siblings, (el) => el.firstElementChild?.localName);
  const largest = Math.max(0, ...[...shapes.values()].map((group) => group.length));
  return largest > 1 ? siblings : [];
}

/**
 * cardFields lists the parts of a card that hold a value, each under a name: its
 * label, or else what the page's author called it. A second line of the key tells
 * namesakes apart by their markup, so that one which a card lacks shifts no other.
 * @param {Element} card
 * @returns {TableCell[]}
 */
function cardFields(card) {
  /** @type {(TableCell & {el: Element})[]} */
  const fields = [];
  let label = "";
  /**
   * @param {Element} el
   * @param {string} name
   */
  const add = (el, name) => {
    let { text, link } = cellValue(el);
    if (el.localName === "dt" || (/^[^:]{1,40}:$/.test(text) && !label)) {
      label = text.replace(/\s*:$/, "");
      return;
    }
    const labelled = !label && /^(\p{L}[\p{L} ]{0,30}): (.+)$/u.exec(text);
    if (labelled && (!name || el.firstElementChild?.textContent.trim().endsWith(":"))) [, label, text] = labelled;
    const column = label || name || (roleOf(el) === "heading" ? "title" : roleOf(el) || "text");
    label = "";
    const before = fields.findLast((field) => field.column === column);
    if (before && (name || el.localName === "li") && isSameList(before.el, el, card)) before.text += ", " + text;
    else fields.push({ column, text, link, el });
  };
  /**
   * @param {Element} el
   * @param {string} outerName
   */
  const visit = (el, outerName) => {
    const held = heldValue(el) !== null;
    if (UNDRAWN.has(el.localName) || attr(el, "type") === "hidden" || (!held && !isRendered(el))) return;
    const control = el instanceof HTMLLabelElement ? el.control : held && el;
    if (el.localName === "label" && control && !el.contains(control)) return;
    if (control) return add(control, givenName(control) || attr(control, "name") || outerName);
    const given = attr(el, "itemprop") || attr(el, "data-field") || attr(el, "data-label") || attr(el, "data-testid") || classNameOf(el);
    const name = (el !== card && given) || (roleOf(el) === "heading" ? "title" : outerName);
    const children = [];
    let hasText = false;
    eachChild(el, (child) => {
      if (child instanceof Element) children.push(child);
      else hasText ||= child instanceof Text && !!child.data.trim();
    });
    const hasBlocks = children.some((child) => !/^(inline|none)/.test(getComputedStyle(child).display) || child.matches("input, select"));
    if (!children.length || roleOf(el) === "heading" || el.localName === "dd" || (hasText && !hasBlocks)) {
      if (hasText || children.length || given || el.localName === "img") add(el, name);
      return;
    }
    if (hasText) {
      const own = [...el.childNodes].filter((child) => child instanceof Text).map((child) => child.data);
      fields.push({ column: name || "text", text: squeeze(own.join(" ")), el });
    }
    const first = fields.length;
    for (const child of children) visit(child, name);
    if (el.matches("a[href]") && fields[first]) fields[first].link ??= linkTarget(el);
  };
  visit(card, "");
  /** @type {Map<string, number>} */
  const counts = new Map();
  const cells = fields.map(({ column, text, link, el }) => {
    const outer = el === card || drawnParentOf(el) === card ? "card" : attr(drawnParentOf(el), "class");
    const kind = `${column}\n${el.localName} ${attr(el, "class")} in ${outer}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return { column: `${kind} ${counts.get(kind)}`, text, link };
  });
  return cells.filter(({ text, link }) => text || link);
}

/**
 * classNameOf is the class that says what an element holds, or else its first.
 * Several on a heading only style it.
 * @param {Element} el
 */
function classNameOf(el) {
  const telling = [...el.classList].find((name) => /(^|[-_])(title|name|price|amount|date|status|author|description)$/.test(name));
  return telling ?? (el.classList.length > 1 && roleOf(el) === "heading" ? "" : el.classList[0]);
}

/**
 * isSameList reports whether two parts of a card are items of one value, as tags are.
 * @param {Element} a
 * @param {Element} b
 * @param {Element} card
 */
function isSameList(a, b, card) {
  const parent = drawnParentOf(a);
  if (parent !== drawnParentOf(b) || parent === card || a.localName !== b.localName) return false;
  return a.localName === "li" || (a.classList.length > 0 && (attr(a, "class") === attr(b, "class") || getComputedStyle(a).display.startsWith("inline")));
}

/**
 * @param {Element[]} cards
 * @param {(el: Element) => object} place
 */
function viewCards(cards, place) {
  const rows = cards.map((card) => ({ cells: cardFields(card), index: Number(attr(card, "aria-posinset")) || null, ...place(card) }));
  return { cards: true, rows, total: Math.max(0, Number(attr(cards[0], "aria-setsize"))) || null };
}

expose({ elementValue: (/** @type {string} */ ref) => cellValue(element(ref)) });
