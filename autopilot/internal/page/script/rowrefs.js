// Virtual lists, and pages that sort or page in place, use one row element for
// record after record. A ref into such a row lasts only while it shows the same one.

/** @typedef {{row: Element, texts: {text: string, node: Node}[]}} RowState */

/** What each row showed when a ref into it was given. @type {WeakMap<Element, RowState>} */
const rowStates = new WeakMap();
/** The state in which each element got its ref. @type {WeakMap<Element, RowState>} */
const statesOfRefs = new WeakMap();
/** The rows that the present action has edited. @type {Set<Element>} */
const editedRows = new Set();

const NOT_IDENTIFYING = "button, select, textarea, style, script, time, [role=button], [role=alert], [class*=error i]";

/**
 * reusableRowOf finds the row, item or card around an element.
 * @param {Element} el
 */
function reusableRowOf(el) {
  const isEntry = el.matches("select, textarea, [role=spinbutton], input:not([type=checkbox], [type=radio], [type=button], [type=submit])");
  const item = closest(el, (e) => (isEntry ? isGridRow(e) : e.matches(RECORD_ITEM)));
  if (item || isEntry) return item && !hasMoreElementsThan(item, 400) ? item : null;
  let card = parentOf(el);
  for (let level = 0; level < 4 && card && !hasMoreElementsThan(card, 60); level++, card = parentOf(card)) {
    const neighbour = card.nextElementSibling ?? card.previousElementSibling;
    const isRepeated = neighbour && shapeOf(neighbour) === shapeOf(card) && neighbour.querySelector(shapeOf(el));
    if (isRepeated && identifyingTexts(card).length) return card;
  }
  return null;
}

/**
 * identifyingTexts lists the first texts of a row, its fields' values included.
 * @param {Element} row
 */
function identifyingTexts(row) {
  const MAX_TEXTS = 12;
  /** @type {{text: string, node: Node}[]} */
  const found = [];
  const visit = (/** @type {Node} */ node) => {
    if (found.length === MAX_TEXTS) return;
    if (node instanceof Element && !(node instanceof HTMLInputElement)) {
      if (node === row || !node.matches(NOT_IDENTIFYING)) eachChild(node, visit);
      return;
    }
    let text = node instanceof Text ? node.data.trim() : "";
    if (node instanceof HTMLInputElement && isTextInput(node)) text = node.value;
    if (text) found.push({ text, node });
  };
  visit(row);
  if (!found.length) rowPieces(row).filter((piece) => piece !== row).forEach(visit);
  return found;
}

/**
 * showsAnotherRecord tells a new record from a change in the same one, such as its status.
 * @param {RowState} state
 */
function showsAnotherRecord({ row, texts }) {
  const now = identifyingTexts(row).map(({ text }) => text);
  const gone = texts.filter(({ text }) => !now.includes(text));
  if (!gone.length) return false;
  const isCode = (/** @type {string} */ text) => /^(?=.*\d)[\p{L}#]\S{2,}$/u.test(text);
  if (gone[0] === texts[0] || gone.length > texts.length / 2 || gone.some(({ text }) => isCode(text))) return true;
  // The first text has stayed, which proves nothing if it is a row number or a category.
  const neighbours = [row.previousElementSibling, row.nextElementSibling].filter(Boolean);
  return /^\d{1,3}\.?$/.test(texts[0].text) || neighbours.some((other) => identifyingTexts(other)[0]?.text === texts[0].text);
}

/**
 * noteRecordOf is called when an element gets a ref.
 * @param {Element} el
 */
function noteRecordOf(el) {
  const row = reusableRowOf(el);
  if (row) statesOfRefs.set(el, onceIfFrozen(row, () => currentStateOf(row)));
}

/** @param {Element} row */
function currentStateOf(row) {
  let state = rowStates.get(row);
  // A row of icons has no text, and a row that is still loading has none yet.
  if (state && !state.texts.length) state.texts = identifyingTexts(row);
  if (!state || showsAnotherRecord(state)) {
    state = { row, texts: identifyingTexts(row) };
    rowStates.set(row, state);
  }
  return state;
}

/**
 * hasLeftItsRecord reports whether an element's row shows another record than when it got its ref.
 * @param {Element} el
 */
function hasLeftItsRecord(el) {
  const state = statesOfRefs.get(el);
  if (!state || editedRows.has(state.row)) return false;
  return rowStates.get(state.row) !== state || showsAnotherRecord(state);
}

/**
 * noteEdit hears each input event.
 * @param {Event} event
 */
function noteEdit(event) {
  const field = event.composedPath()[0];
  if (!(field instanceof Element) || field.matches("[type=checkbox], [type=radio]")) return;
  if (!editedFields.has(field) && latestEdits.push(field) > 20) latestEdits.shift();
  editedFields.add(field);
  noteEditedRow(field);
}

/** @param {Element} field */
function noteEditedRow(field) {
  const row = closest(field, isGridRow);
  if (row && rowStates.has(row)) editedRows.add(row);
}

// acceptEdits takes what an edit did to its row, such as a new total, as the same record.
function acceptEdits() {
  for (const row of editedRows) rowStates.get(row).texts = identifyingTexts(row);
  editedRows.clear();
}
