// Plain elements that react to a click.

// The server learns from the browser which elements have a mouse listener.
/** @type {WeakSet<Element>} */
const listening = new WeakSet();

/**
 * @typedef {object} CursorRules Selectors of the style rules that set the pointer cursor.
 * @property {string} hovered Those that need :hover, with that taken out.
 * @property {string} plain
 * @property {number} size How many top-level rules there were.
 */
/** @type {WeakMap<Node, CursorRules>} */
const cursorRules = new WeakMap();
/** @type {Set<Node>} The roots whose rules were checked in this call. */
const checkedRoots = perCall(new Set());

/**
 * @param {CSSStyleSheet} sheet
 * @returns {ArrayLike<any>}
 */
function rulesOf(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return []; // a sheet from another origin cannot be read
  }
}

/** @param {any} root A document or a shadow root. */
function cursorRulesOf(root) {
  const known = cursorRules.get(root);
  if (checkedRoots.has(root)) return known;
  checkedRoots.add(root);
  const lists = [...root.styleSheets, ...root.adoptedStyleSheets].map(rulesOf);
  const size = lists.reduce((sum, list) => sum + list.length, 0);
  if (known?.size === size) return known;
  /** @type {string[]} */
  const selectors = [];
  for (const list of lists) {
    for (const rule of Array.from(list)) {
      if (rule.selectorText && rule.style.cursor === "pointer") selectors.push(...piecesOf(rule.selectorText, /,/));
      else if (rule.styleSheet) lists.push(rulesOf(rule.styleSheet));
      else if (!rule.selectorText && rule.cssRules) lists.push(rule.cssRules);
    }
  }
  // :is() skips a selector that is not valid.
  /** @param {string[]} list */
  const anyOf = (list) => (list.length ? `:is(${list.join()})` : "");
  const hovered = selectors.filter((selector) => selector.includes(":hover")).map((selector) => selector.replaceAll(":hover", ":is(*)"));
  const rules = { hovered: anyOf(hovered), plain: anyOf(selectors), size };
  cursorRules.set(root, rules);
  return rules;
}

/**
 * looksClickable goes by markup and style. The pointer cursor is inherited, so
 * only the element where it starts counts.
 * @param {any} el
 * @param {CSSStyleDeclaration} style
 * @param {string} parentCursor
 */
function looksClickable(el, style, parentCursor) {
  if (labelledBy(el)) return !isVisible(labelledBy(el));
  if (el === document.body || el === document.documentElement) return false;
  if (attr(el, "onclick") !== null || attr(el, "draggable") === "true") return true;
  if (style.cursor === "pointer" && parentCursor !== "pointer") return true;
  const { hovered } = cursorRulesOf(el.getRootNode());
  return !!hovered && el.matches(hovered);
}

/**
 * mayReact reports the weaker signs, which a container of controls often shows too.
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 * @param {string} parentCursor
 */
function mayReact(el, style, parentCursor) {
  if (el === document.body || el === document.documentElement || labelledBy(el)) return false;
  if (listening.has(el) || Number(attr(el, "tabindex") ?? -1) >= 0) return true;
  const cursor = style.cursor;
  if (cursor !== parentCursor && /^(grab|move|.*-resize)$/.test(cursor)) return true;
  return cursor === "pointer" && isOwnIcon(el);
}

/**
 * isOwnIcon reports whether an icon inside something clickable is a control of its own.
 * @param {Element} el
 */
function isOwnIcon(el) {
  if (!["i", "svg", "img", "span"].includes(el.localName) || (el.localName !== "svg" && el.textContent.trim())) return false;
  if (attr(el, "aria-hidden") === "true" || closest(drawnParentOf(el), (e) => CONTROLS.has(roleOf(e)) || e.localName === "label")) return false;
  const { plain } = cursorRulesOf(el.getRootNode());
  const marked = attr(el, "title") || attr(el, "data-action") || attr(el, "data-testid") || (plain && el.matches(plain));
  return !!marked && isVisible(el);
}

/**
 * shownRole is an element's role, or "clickable". It leaves out listeners, which
 * are known only after a snapshot, so that a recording can rely on it.
 * @param {Element} el
 */
function shownRole(el) {
  const role = roleOf(el);
  if (role) return role;
  const parent = drawnParentOf(el);
  return looksClickable(el, getComputedStyle(el), parent && getComputedStyle(parent).cursor) ? "clickable" : "";
}

/**
 * isClickable reports whether a snapshot has shown an element as "clickable", or would.
 * @param {Element} el
 */
const isClickable = (el) => shownRole(el) === "clickable" || shownClickable.has(el);

/** @param {Element} el */
function isControl(el) {
  const role = shownRole(el);
  return CONTROLS.has(role) || role === "clickable";
}

/** @param {Node[]} nodes */
function noteListeners(...nodes) {
  for (const node of nodes) if (node instanceof Element) listening.add(node);
}

expose({ noteListeners });
