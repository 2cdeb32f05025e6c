// Accessible names, after "Accessible Name and Description Computation 1.2" and
// HTML-AAM, and hints for the elements that have none.

/**
 * @typedef {object} Naming The state of one name computation.
 * @property {Set<Element>} visited Elements that have lent their text already.
 * @property {boolean} [referenced] Inside the target of an aria-labelledby.
 * @property {boolean} [hiddenToo] That target is hidden, so hidden text counts.
 * @property {boolean} [plain] Leaves out generated content and embedded controls.
 */

const RANGE_ROLES = words("slider spinbutton progressbar scrollbar meter");
// Icon fonts draw with private-use characters, which mean nothing as text.
const ICON_GLYPHS = /[\ue000-\uf8ff\u{f0000}-\u{10ffff}]/gu;

/**
 * @param {Element} el
 * @param {string} role
 * @param {boolean} [plain]
 */
function nameOf(el, role, plain) {
  const naming = { visited: new Set([el]), plain };
  const name = authoredName(el, naming) || (NAMED_BY_CONTENT.has(role) && squeeze(contentName(el, naming)));
  return name || fallbackName(el);
}

/**
 * plainNameOf is the name without generated content and embedded controls, as
 * playbooks of version 1 record it.
 * @param {Element} el
 * @param {string} role
 */
const plainNameOf = (el, role) => nameOf(el, role, true);

/**
 * givenName is the name that the author gave, as opposed to one from content.
 * @param {Element} el
 */
const givenName = (el) => authoredName(el, { visited: new Set([el]) });

/** @param {Element} el */
const fallbackName = (el) => squeeze(attr(el, "title") || attr(el, "placeholder") || attr(el, "aria-placeholder") || "");

/**
 * referencesOf lists the elements whose ids an attribute holds.
 * @param {Element} el
 * @param {string} name
 * @returns {Element[]}
 */
function referencesOf(el, name) {
  const ids = attr(el, name);
  if (!ids || !el.isConnected) return [];
  const root = /** @type {Document} */ (el.getRootNode());
  return ids.trim().split(/\s+/).map((id) => root.getElementById(id)).filter(Boolean);
}

/**
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function authoredName(el, naming) {
  return referencedName(el, naming) || squeeze(attr(el, "aria-label") || "") || nativeName(el, naming);
}

/**
 * @param {Element} el
 * @param {Naming} naming
 */
function referencedName(el, naming) {
  if (naming.referenced) return "";
  const parts = referencesOf(el, "aria-labelledby").map((source) => {
    const hiddenToo = !naming.plain && isHiddenFromNames(source, true);
    const inner = { ...naming, referenced: true, hiddenToo, visited: new Set([el]) };
    naming.visited.add(source);
    if (source !== el) return lentName(source, inner);
    return authoredName(el, inner) || (isField(el) ? "" : contentName(el, inner));
  });
  return squeeze(parts.join(" "));
}

/**
 * nativeName is the name that HTML or SVG gives an element.
 * @param {any} el
 * @param {Naming} naming
 */
function nativeName(el, naming) {
  /** @param {Element[]} sources */
  const join = (sources) => squeeze(sources.map((source) => lentName(source, naming)).join(" "));
  /** @param {string} tag */
  const firstChild = (tag) => join([el.querySelector(":scope > " + tag)].filter(Boolean));
  const labelled = join(labelsOf(el));
  if (labelled) return labelled;
  switch (el.localName) {
    case "input":
      if (el.type === "image") return squeeze(el.alt || el.value);
      if (el.type === "submit") return squeeze(el.value) || "Submit";
      if (el.type === "reset") return squeeze(el.value) || "Reset";
      return el.type === "button" ? squeeze(el.value) : "";
    case "img":
    case "area":
      return squeeze(el.alt);
    case "option":
    case "optgroup":
      return squeeze(el.label);
    case "fieldset":
      return firstChild("legend");
    case "figure":
      return firstChild("figcaption");
    case "table":
      return firstChild("caption");
  }
  return el instanceof SVGElement ? squeeze(el.querySelector(":scope > title")?.textContent || "") : "";
}

/**
 * @param {Element} el
 * @param {boolean} [withAncestors]
 */
function isHiddenFromNames(el, withAncestors) {
  const style = getComputedStyle(el);
  if (style.display === "none" || attr(el, "aria-hidden") === "true") return true;
  if (!withAncestors) return false;
  const parent = drawnParentOf(el);
  return style.visibility !== "visible" || (!!parent && !!closest(parent, (e) => isHiddenFromNames(e)));
}

/**
 * lentName is the text that an element adds to the name of another.
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function lentName(el, naming) {
  if (naming.visited.has(el)) return "";
  naming.visited.add(el);
  const referenced = referencedName(el, naming);
  if (referenced) return referenced;
  const value = embeddedValue(el, naming);
  if (value !== null) return value;
  const presentational = el.localName === "img" && /^(none|presentation)$/.test(attr(el, "role"));
  const authored = el.localName === "slot" || presentational ? "" : authoredName(el, naming);
  if (authored) return el.localName === "img" || el.localName === "svg" ? ` ${authored} ` : authored;
  const content = naming.plain && el.localName === "svg" ? "" : contentName(el, naming);
  return content.trim() ? content : attr(el, "title") || content;
}

/**
 * embeddedValue is what a control inside a label adds to it, or null for any other element.
 * @param {any} el
 * @param {Naming} naming
 */
function embeddedValue(el, naming) {
  const role = roleOf(el);
  const isList = role === "combobox" || role === "listbox";
  if (!isList && role !== "textbox" && role !== "searchbox" && !RANGE_ROLES.has(role)) return null;
  if (naming.plain) return el.localName === "select" || el.localName === "textarea" ? "" : null;
  if (isSecret(el)) return "";
  if (RANGE_ROLES.has(role)) return attr(el, "aria-valuetext") ?? attr(el, "aria-valuenow") ?? String(el.value ?? "");
  if (isField(el)) return el.value;
  if (el.localName === "select") return [...el.selectedOptions].map((option) => option.label).join(" ");
  const chosen = isList ? all("[role=option][aria-selected=true]", el) : [];
  if (chosen.length || role === "listbox") return chosen.map((option) => lentName(option, naming)).join(" ");
  return contentName(el, naming);
}

/**
 * contentName is the text of an element's children, generated ones included.
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function contentName(el, naming) {
  const shown = naming.hiddenToo || getComputedStyle(el).visibility === "visible";
  let text = "";
  /** @param {Node} child */
  const add = (child) => {
    if (child instanceof Text && shown) text += child.data;
    if (!(child instanceof Element) || UNDRAWN.has(child.localName)) return;
    if (!naming.hiddenToo && isHiddenFromNames(child)) return;
    const style = getComputedStyle(child);
    // What is invisible has no name of its own, but may hold something visible.
    const part = naming.hiddenToo || style.visibility === "visible" ? lentName(child, naming) : contentName(child, naming);
    const flows = (style.display === "inline" || style.display === "contents") && child.localName !== "br";
    text += flows ? part : ` ${part} `;
  };
  eachChild(el, add);
  if (naming.plain) return text;
  referencesOf(el, "aria-owns").forEach(add);
  return shown ? generatedText(el, "::before") + text + generatedText(el, "::after") : text;
}

/**
 * generatedText is what a style sheet writes before or after an element.
 * @param {Element} el
 * @param {string} pseudo
 */
function generatedText(el, pseudo) {
  const style = getComputedStyle(el, pseudo);
  const content = style.content;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  const tokens = content.match(/[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)"])*\)|"(?:[^"\\]|\\.)*"|\//g);
  // The part after a slash is the alternative text.
  const slash = tokens.indexOf("/");
  const strings = tokens.slice(slash + 1).filter((token) => token[0] === '"');
  /** @type {(whole: string, hex: string, other: string) => string} */
  const unescape = (_, hex, other) => other ?? String.fromCodePoint(parseInt(hex, 16));
  const text = strings.map((token) => token.slice(1, -1).replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/gi, unescape)).join("").replace(ICON_GLYPHS, "");
  return style.display === "inline" && slash < 0 ? text : ` ${text} `;
}

const MAX_HINT = 40;
// Class names that say how a thing is styled, and nothing of what it is for.
const STYLING_CLASS = /^(ui|btn|button|icon|svg|fa[bslr]?|glyphicon|material-icons.*|(css|sc|jsx|ng|tw|[mp][xytblr]?|[wh])-.*)$|\d{3}|[:[]|[-_](focus|focused|hover)$/;

/**
 * hintOf tells an element with no name from its like by what its author called it.
 * @param {Element} el
 */
function hintOf(el) {
  const written = attr(el, "data-testid") || attr(el, "data-test") || attr(el, "data-action") || attr(el, "data-tooltip") || attr(el, "name");
  const id = attr(el, "id");
  const own = written || (id && !/\d{2}|^[_:]/.test(id) ? id : "");
  const icon = [el, ...all("img, svg, use, i, span", el).slice(0, 4).filter((part) => part.localName === "use" || part.checkVisibility())].map(iconName).findLast(Boolean);
  const hints = [own || classHint(el), icon].filter(Boolean).flatMap((hint) => hint.split(" "));
  return [...new Set(hints)].filter((hint) => !/[0-9a-f]{16}/.test(hint)).slice(-2).map((hint) => hint.slice(-MAX_HINT)).join(" ") || id || "";
}

/** @param {Element} el */
function iconName(el) {
  const address = (el.localName === "img" && attr(el, "src")) || (el.localName === "use" && (attr(el, "href") || attr(el, "xlink:href")));
  if (address) return /^(data|blob):/.test(address) ? "" : address.split("?")[0].split(/[/#]/).at(-1);
  const named = attr(el, "data-icon") || attr(el, "data-testid") || attr(el, "aria-label");
  return named || (["i", "svg", "span"].includes(el.localName) ? classHint(el) : "");
}

/**
 * classHint gives the last two class names, which are usually the most specific.
 * @param {Element} el
 */
function classHint(el) {
  const names = (attr(el, "class") || "").split(/\s+/).filter((name) => name && !STYLING_CLASS.test(name));
  const specific = names.filter((name) => !names.some((other) => other !== name && other.startsWith(name)));
  return specific.slice(-2).join(" ");
}
