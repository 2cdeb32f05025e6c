// Choosing from a list that a page draws itself. The server opens it, searches it
// and clicks; these functions find its parts and judge the outcome.

/**
 * @typedef {object} Choosing
 * @property {any} control
 * @property {string[]} values All that the list is to hold.
 * @property {Set<Element>} seen What was drawn before the list opened.
 * @property {Element[]} popups
 * @property {string[]} shownBefore
 * @property {string} typedBefore
 * @property {number} faceHeight
 * @property {Set<string>} labels Those of all the items met.
 * @property {{item: Item, mentions: number, shown: string[]}} [picked]
 */

const MAX_SAMPLE = 25;

/** @type {Choosing} */
let choosing = null;

/** @param {Element} el */
function isDrawn(el) {
  if (!el.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const box = el.getBoundingClientRect();
  return box.width > 1 && box.height > 1 && box.right > -900 && box.bottom + scrollY > -900;
}

/**
 * @param {string} ref
 * @param {string[]} values
 */
function beginChoice(ref, values) {
  const control = element(ref);
  if (closest(control, (el) => el.localName !== "fieldset" && isDisabled(el))) return { wait: "is disabled" };
  const face = isVisible(control) ? control : faceOf(control);
  if (!isVisible(face)) return { wait: "is not visible" };
  choosing = {
    control, values, seen: new Set(all("*").filter((el) => isDrawn(el) && !cameWithEditor(el, control))), popups: [], shownBefore: [], labels: new Set(),
    typedBefore: isField(control) ? control.value : "", faceHeight: faceOf(control).getBoundingClientRect().height,
  };
  choosing.shownBefore = shownChoices(control, findPopups());
  return {};
}

/** expandedState is the aria-expanded of the control, or of the part of it that has one. */
function expandedState() {
  const { control } = choosing;
  const part = attr(control, "aria-expanded") === null ? control.querySelector("input[aria-expanded]") : control;
  return part && attr(part, "aria-expanded");
}

/** isAlwaysOpen reports whether the control is the list itself. */
function isAlwaysOpen() {
  const { control } = choosing;
  if (isField(control) || control.matches("[role=combobox], [aria-haspopup], [aria-expanded]") || all(FIELDS, control).some(isDrawn)) {
    return roleOf(control) === "listbox" && attr(control, "aria-expanded") === null;
  }
  if (/^(listbox|menu|tree|list)$/.test(roleOf(control))) return true;
  const items = itemsIn([control]).filter(({ el }) => choosing.seen.has(el));
  return items.length > 1 && items.at(-1).el.getBoundingClientRect().top >= items[0].el.getBoundingClientRect().bottom - 1;
}

/** findPopups finds the open list: by ARIA, by its having just appeared, or by its place. */
function findPopups() {
  const { control, seen } = choosing;
  if (isAlwaysOpen()) return [control];
  const owners = [control, ...all("[aria-controls], [aria-owns]", control)];
  const linked = owners.flatMap((el) => [...referencesOf(el, "aria-controls"), ...referencesOf(el, "aria-owns")]);
  const lists = linked.filter((el) => isDrawn(el) && !within(control, el) && (!seen.has(el) || /^(listbox|menu|tree)$/.test(roleOf(el))));
  if (lists.length) return lists;
  const stillOpen = choosing.popups.filter((el) => el.isConnected && isDrawn(el) && seen.has(el));
  const fresh = new Set(all("*").filter((el) => !seen.has(el) && isDrawn(el)));
  const outermost = [...fresh].filter((el) => !closest(drawnParentOf(el), (outer) => fresh.has(outer)));
  const popups = [...stillOpen, ...outermost.filter(mayBePopup)];
  if (popups.length || expandedState() !== "true") return popups;
  // It was open already.
  const beside = linked.map((el) => closest(el, (outer) => isDrawn(outer) && !within(control, outer))).filter(Boolean);
  return beside.length ? beside : popupUnderFace();
}

/**
 * mayBePopup rules out what has appeared on the control's own face, or far from it.
 * @param {Element} el
 */
function mayBePopup(el) {
  const face = faceOf(choosing.control), box = el.getBoundingClientRect(), near = face.getBoundingClientRect();
  if (within(choosing.control, el) || /^(alert|status|tooltip)$/.test(roleOf(el)) || closest(el, narratesList)) return false;
  const middle = box.top + box.height / 2;
  if (box.height <= choosing.faceHeight + 4 && middle > near.top && middle < near.top + choosing.faceHeight) return false;
  if (ITEM_ROLES.has(roleOf(el)) || all("[role=option], [role^=menuitem], [role=treeitem]", el).length) return true;
  if (closest(el, (outer) => !within(face, outer) && /fixed|absolute/.test(getComputedStyle(outer).position))) return true;
  const holder = within(face, drawnParentOf(el)) ? box : drawnParentOf(el).getBoundingClientRect();
  const gap = 60;
  return holder.top < near.bottom + gap && holder.bottom > near.top - gap;
}

function popupUnderFace() {
  const { control } = choosing;
  const face = faceOf(control).getBoundingClientRect();
  const below = elementAt(face.left + Math.min(20, face.width / 2), face.bottom + 14);
  if (!below || within(control, below)) return [];
  const popup = closest(below, (el) => within(control, drawnParentOf(el)) || drawnParentOf(el) === control);
  const floats = closest(below, (el) => !within(control, el) && /fixed|absolute/.test(getComputedStyle(el).position));
  return floats || isControl(popup) || closest(below, (el) => ITEM_ROLES.has(roleOf(el))) ? [popup] : [];
}

/** @param {Element} el */
function looksChosen(el) {
  if (attr(el, "aria-selected") === "true" || tickOf(el)) return true;
  return all("input, [aria-checked]", el).some(tickOf) || /(^|[\s_-])(checked|selected|chosen)(\s|$)/i.test(attr(el, "class") ?? "");
}

/**
 * isMarkedWithOthers reports whether an item is one of several that are marked as
 * chosen. Some lists use aria-selected for their highlight, which is on one item at most.
 * @param {Element} el
 */
function isMarkedWithOthers(el) {
  const list = el.closest("[role=listbox]");
  const marked = "[aria-selected=true]" + (list?.matches("[aria-multiselectable=true]") ? ":not([class*=highlight])" : "[class*=selected]");
  return !!list && el.matches(marked) && list.querySelectorAll(marked).length > 1;
}

/**
 * isChosen tells a choice of several that is made from one that is only highlighted.
 * @param {Item} item
 */
function isChosen({ el, label }) {
  const hasTick = tickOf(el) !== null || all("input[type=checkbox], [aria-checked]", el).length > 0;
  if (hasTick) return [el, ...all("input, [aria-checked]", el)].some(tickOf);
  if (/(^|[\s_-])checked(\s|$)/.test(attr(el, "class") ?? "")) return true;
  if (!looksChosen(el)) return false;
  if (isMarkedWithOthers(el)) return true;
  const marksChoices = !!el.closest("[aria-multiselectable=true]") && isAlwaysOpen();
  const tags = shownChoices(choosing.control, choosing.popups).filter((text) => text !== squeeze(choosing.control.value ?? ""));
  const isHighlighted = /highlight/i.test(attr(el, "class") ?? "");
  return marksChoices || tags.includes(label) || (!!el.closest("[aria-multiselectable=true]") && !tags.length && !isHighlighted);
}

/** searchField finds where typing narrows the list. */
function searchField() {
  const { control, popups, seen } = choosing;
  const near = [faceOf(control), ...popups.map((popup) => (isAlwaysOpen() ? popup : closest(popup, (el) => seen.has(drawnParentOf(el)) || !drawnParentOf(el))))];
  /** @param {any} el */
  const takesText = (el) => isField(el) && !NOT_TEXT.has(el.type) && !el.readOnly && !el.disabled && !isBehindWidget(el) && el.checkVisibility({ visibilityProperty: true });
  const fields = [control, ...near.flatMap((el) => all("input, textarea", el))].filter(takesText);
  return fields.find((el) => el === focused()) ?? fields[0];
}

/** arrowButton finds the button at the end of a field that opens its list. */
function arrowButton() {
  const { control } = choosing;
  const box = control.getBoundingClientRect();
  /** @param {any} el */
  const isArrow = (el) => {
    if (el === control || within(control, el) || !isDrawn(el) || (el.type === "submit" && el.form)) return false;
    const place = el.getBoundingClientRect();
    if (place.top >= box.bottom || place.bottom <= box.top || place.left > box.right + 80 || place.width > 120) return false;
    const about = [attr(el, "class"), attr(el, "id"), givenName(el), fallbackName(el), el.textContent, iconName(el)].join(" ");
    const opens = /arrow|caret|chevron|down|toggle|expand|open|trigger|options|show|[▼▾▽⌄˅↓]/i.test(about);
    return !/clear|remove|close|delete/i.test(about) && (opens || el.matches("[aria-haspopup], [aria-expanded], button[tabindex='-1']"));
  };
  const scopes = [faceOf(control), drawnParentOf(control)];
  return scopes.flatMap((scope) => all("*", scope)).find(isArrow);
}

/**
 * lookAtList says whether the list is open, and where a value is in it.
 * @param {string} value
 * @param {string[]} values All that the list is to hold.
 */
function lookAtList(value, values) {
  choosing.popups = findPopups();
  const items = itemsIn(choosing.popups);
  for (const { label } of items) choosing.labels.add(label);
  const { found, exact } = itemsMatching(items, value);
  if (found.length > 1) throw new Refusal(`${found.length} of its options read ${JSON.stringify(value)}; open it, and click the one that you mean`);
  const [item] = found;
  if (item && (closest(item.handle, isDisabled) || /(^|[\s_-])disabled(\s|$)/.test(attr(item.el, "class") ?? ""))) {
    throw new Refusal(`its option ${JSON.stringify(item.label)} is disabled`);
  }
  const search = searchField();
  return {
    open: items.length > 0 || (choosing.popups.length > 0 && !!search && search !== choosing.control),
    expanded: expandedState() === "true",
    item: item && refOf(item.handle), exact,
    chosen: item ? isChosen(item) : choosing.shownBefore.includes(squeeze(value)) && !choosing.typedBefore,
    hasOthers: chosenBesides(items.filter(isOneOfSeveral), values).length > 0,
    search: search && refOf(search),
  };
}

/** listOpeners gives the refs of the control and of its arrow, and says whether a click has closed something. */
function listOpeners() {
  const { control, seen } = choosing;
  const hidden = [...seen].filter((el) => !isDrawn(el));
  for (const el of hidden) seen.delete(el);
  const arrow = arrowButton();
  return { control: refOf(isVisible(control) ? control : faceOf(control)), arrow: arrow && refOf(arrow), closed: hidden.length > 2 };
}

/**
 * scrollList pages through a list that draws only part of itself, until a value is drawn.
 * @param {string} value
 * @param {boolean} fromTop
 * @returns {Promise<boolean>} Whether the list moved.
 */
async function scrollList(value, fromTop) {
  const { popups } = choosing;
  const pane = popups.map((popup) => scrollerInside(popup)).find(Boolean) ?? (popups[0] && !isAlwaysOpen() && scrollerAround(popups[0]));
  if (!pane || (pane !== choosing.control && within(choosing.control, pane))) return false;
  const started = performance.now(), before = pane.scrollTop;
  let moved = false;
  for (let top = fromTop ? 0 : before + pane.clientHeight * 0.9; performance.now() - started < 2000; ) {
    const from = pane.scrollTop;
    pane.scrollTo({ top, behavior: "instant" });
    if (pane.scrollTop === from && top > 0) break;
    moved = true;
    await nextFrame();
    const items = itemsIn(findPopups());
    if (itemsMatching(items, value).found.length) break;
    const view = pane.getBoundingClientRect(), drawnTo = Math.max(view.top, ...items.map(({ el }) => el.getBoundingClientRect().top));
    top = pane.scrollTop + Math.max(drawnTo - view.top, pane.clientHeight * 0.8);
  }
  return moved;
}

/** @param {string} label */
function mentionsOf(label) {
  const inLists = choosing.popups.filter((popup) => popup.isConnected && isDrawn(popup)).map((popup) => /** @type {HTMLElement} */ (popup).innerText).join("\n");
  return document.body.innerText.split(label).length - inLists.split(label).length;
}

/**
 * notePick remembers how things stand before an item is clicked.
 * @param {string} ref
 */
function notePick(ref) {
  const handle = element(ref);
  const item = itemsIn(choosing.popups).find((candidate) => candidate.handle === handle);
  if (!item) throw new Refusal("stale");
  item.label = titleOf(item.el) || item.label;
  choosing.picked = { item, mentions: mentionsOf(item.label), shown: shownChoices(choosing.control, choosing.popups) };
}

/**
 * judgePick says whether the page took the clicked item: "taken", "refused", or
 * "unknown" for a list that does not show its choice.
 */
function judgePick() {
  const { control, picked, popups, labels } = choosing;
  const { item } = picked;
  if (!control.isConnected) return { verdict: "taken" };
  const shown = isAlwaysOpen() ? [] : shownChoices(control, popups);
  const holds = shown.join(", ");
  const open = expandedState() !== "false" && popups.some((popup) => popup.isConnected && isDrawn(popup));
  // What was typed to search is no sign of a choice while the list stays open.
  const onlyTyped = open && control.value === item.label && picked.shown.includes(item.label);
  if ((shown.includes(item.label) && !onlyTyped) || (item.el.isConnected && isChosen(item))) return { verdict: "taken" };
  if (shown.some((text) => labels.has(text) && !picked.shown.includes(text))) return { verdict: "refused", holds };
  const isNew = shown.some((text) => !picked.shown.includes(text) && !choosing.shownBefore.includes(text));
  if (isNew) return { verdict: "taken", holds: holds.includes(item.label) ? "" : holds };
  if ((isAlwaysOpen() && looksChosen(item.el)) || mentionsOf(item.label) > picked.mentions) return { verdict: "taken" };
  const showsChoices = isField(control) || shown.some((text) => labels.has(text));
  return { verdict: showsChoices ? "refused" : "unknown", holds };
}

/**
 * chosenBesides lists the items that are chosen, and are none of some values.
 * @param {Item[]} items
 * @param {string[]} values
 */
function chosenBesides(items, values) {
  const wanted = values.flatMap((value) => itemsMatching(items, value).found);
  return items.filter((item) => !wanted.includes(item) && isChosen(item));
}

/** @param {Item} item */
const isOneOfSeveral = ({ el }) => isMarkedWithOthers(el) || !!(el.closest("[aria-multiselectable=true]") || el.matches(".checked, [role=menuitemcheckbox]") || el.querySelector("input[type=checkbox], [role=checkbox]"));

/**
 * unwantedChoice finds a drawn item that is chosen, and is none of some values.
 * @param {string[]} values
 */
function unwantedChoice(values) {
  choosing.popups = findPopups();
  const items = itemsIn(choosing.popups);
  const [item, next] = chosenBesides(items, values);
  // In a list of one choice, a mark that is left on another item is out of date.
  const holdsValues = values.every((value) => itemsMatching(items, value).found.every(isChosen));
  return item && holdsValues ? { ref: refOf(item.handle), label: item.label, isLast: !next } : {};
}

/**
 * unwantedTag finds the button that removes an earlier choice from the face of a multiple list.
 * @param {string[]} values
 */
function unwantedTag(values) {
  const { control, shownBefore, popups } = choosing;
  const wanted = [...values, choosing.picked?.item.label ?? ""].map((value) => squeeze(value).toLowerCase());
  const shown = shownChoices(control, popups), face = faceOf(control);
  if (!shown.some((text) => wanted.includes(text.toLowerCase()))) return {};
  /** @param {Element} el */
  const removes = (el) => isDrawn(el) && isRemover(el);
  for (const label of shown.filter((text) => shownBefore.includes(text) && !wanted.includes(text.toLowerCase()))) {
    const text = textNodesIn(face).find((node) => squeeze(node.data) === label);
    const holdsOnlyIt = (/** @type {Element} */ el) => el !== face && squeeze(textNodesIn(el, isRemoveButton).map((node) => node.data).join("").replace(/[×✕✖]/g, "")) === label;
    const tag = text && closest(drawnParentOf(text), (el) => !holdsOnlyIt(el) || all("*", el).some(removes));
    const button = tag && holdsOnlyIt(tag) && all("*", tag).find((el) => removes(el) && !within(drawnParentOf(text), el));
    if (button) return { ref: refOf(button), label };
  }
  return {};
}

/**
 * tagsLike lists the texts on a list's face that are drawn as one of some values is.
 * A multiple list may stop offering what is chosen, so that its tags are the only sign.
 * @param {string[]} values
 */
function tagsLike(values) {
  const { control, popups } = choosing;
  const nodes = textNodesIn(faceOf(control), (el) => popups.includes(el));
  /** @param {Text} node */
  const kindOf = (node) => [parentOf(node), parentOf(parentOf(node))].map((el) => el && el.localName + "." + el.classList[0]).join();
  const isCount = (/** @type {string} */ text) => text.startsWith("+"); // as in "+2 more"
  const tag = nodes.find((node) => values.some((value) => squeeze(value).toLowerCase() === squeeze(node.data).toLowerCase()));
  if (!tag || !parentOf(tag).classList.length) return [];
  return nodes.filter((node) => parentOf(node) !== parentOf(tag) && kindOf(node) === kindOf(tag)).map((node) => squeeze(node.data)).filter((text) => !isCount(text));
}

/** listState is what the server needs to leave a list as it should be. */
function listState() {
  const { control, shownBefore, labels, typedBefore } = choosing;
  if (!control.isConnected) throw new Refusal("stale");
  const alwaysOpen = isAlwaysOpen();
  const shown = alwaysOpen ? [] : shownChoices(control, choosing.popups);
  const stillDrawn = choosing.popups.some((popup) => popup.isConnected && isDrawn(popup));
  const tags = alwaysOpen ? [] : tagsLike([...choosing.values, choosing.picked?.item.label ?? choosing.values[0]]);
  return {
    shown,
    open: !alwaysOpen && stillDrawn && expandedState() !== "false",
    inDialog: !!closest(control, (el) => el.matches(DIALOGS)),
    // The options that it showed before and still shows: in a multiple list, earlier choices.
    kept: shown.filter((text) => shownBefore.includes(text) && (labels.has(text) || tags.includes(text))),
    typedBefore, typed: isField(control) ? control.value : "",
    sample: [...labels].slice(0, MAX_SAMPLE), more: labels.size > MAX_SAMPLE,
  };
}

/**
 * prepareSearch selects the text of a list's search field, which may be hidden under its face.
 * @param {string} ref
 */
function prepareSearch(ref) {
  const el = element(ref);
  if (!focus(el)) return { wait: "does not take the focus" };
  prepareKeys();
  el.select();
  return {};
}

/** forgetErased takes what the list shows now as what it held to begin with. */
function forgetErased() {
  choosing.shownBefore = shownChoices(choosing.control, choosing.popups);
}

/** focusList lets an open list hear a key. */
function focusList() {
  focus(searchField() ?? choosing.control);
}

/** leaveField takes the focus from whatever has it. */
async function leaveField() {
  prepareKeys();
  /** @type {HTMLElement} */ (focused())?.blur();
  await nextFrame();
}

expose({ beginChoice, lookAtList, listOpeners, scrollList, notePick, judgePick, unwantedChoice, unwantedTag, listState, prepareSearch, forgetErased, focusList, leaveField });
