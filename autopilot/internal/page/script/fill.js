// Getting a field of any kind ready for its value.

const BY_VALUE = words("color date datetime-local month range time week");
const NOT_TEXT = words("button checkbox file hidden image radio reset submit");
const VALUE_EXAMPLES = { date: "2031-12-24", time: "18:30", "datetime-local": "2031-12-24T18:30", month: "2031-12", week: "2031-W52", color: "#ff8800", number: "1234.5" };
const EDITABLE = "input:not([type=hidden]), textarea, [contenteditable]:not([contenteditable=false]), [role=textbox]";
const TICKS = "[role=checkbox], [role=switch], [role=radio], [role=menuitemcheckbox], [role=menuitemradio]";

/**
 * fieldFor goes from a label, a wrapper or a part of an editor to what takes the value.
 * @param {any} el
 * @returns {Element}
 */
function fieldFor(el) {
  if (roleOf(el) === "group" && dateSegmentsIn(el)) return el;
  if (el.isContentEditable || el.editContext || el.matches(TICKS + ", select, [role=gridcell], [role=radiogroup], [role=combobox]:not(:has(input))")) return el;
  const standIn = labelledBy(el)?.matches("input[type=hidden]") && labelledBy(el).nextElementSibling;
  if (standIn && isField(standIn)) return standIn;
  const face = !isField(el) && closest(el, (outer) => editorFaces().has(outer));
  if (face) return editorFaces().get(face);
  const field = dropDownAround(el) ?? controlFor(el, `${EDITABLE}, ${TICKS}, select, [role=combobox]`);
  if (field.localName === "textarea" && !isVisible(field)) return editorInPlaceOf(field) ?? field;
  return field === el && !isField(el) && !el.matches(EDITABLE) ? controlFor(el, "iframe") : field;
}

/**
 * editorInPlaceOf finds the editor that a page draws next to a text area that it has hidden.
 * @param {Element} area
 */
function editorInPlaceOf(area) {
  const beside = [area.nextElementSibling, area.previousElementSibling].filter((el) => el && isVisible(el));
  const parts = beside.flatMap((el) => [el, ...all("*", el)]);
  return parts.find((/** @type {any} */ el) => feedsEditor(el) || ((el.isContentEditable || isFrame(el)) && isVisible(el)));
}

/** @param {Element} el */
const radiosIn = (el) => drawnElements(el).slice(1).filter((part) => part.matches("input[type=radio], [role=radio]") && !part.querySelector("input[type=radio]"));

/**
 * fieldKind says how a value gets into an element.
 * @param {string} ref
 */
function fieldKind(ref) {
  const el = element(ref), role = roleOf(el);
  const typable = isField(el) && !el.readOnly;
  if (isFrame(el)) return "frame";
  if (el.type === "file" || (role === "button" && fileInputFor(el) !== el)) return "file";
  if (el.matches(TICKS) || tickOf(el) !== null || (!isField(el) && radiosIn(el).length > 1)) return "tick";
  if ((role === "group" && dateSegmentsIn(el)) || (role === "spinbutton" && !isField(el))) return "segments";
  if (role === "spinbutton" && el.type === "text") return "number";
  if (el.isContentEditable || el.editContext || feedsEditor(el)) return "editor";
  if (isDatePicker(el)) return "date";
  if (el.localName === "select" || role === "listbox" || ((role === "combobox" || role === "menu") && !typable)) return "list";
  if (isField(el) && el.readOnly && attr(el, "aria-haspopup") === "listbox") return "list";
  if (!isField(el) && el.matches("[aria-haspopup]:not([aria-haspopup=false], [aria-haspopup=dialog])")) return "list";
  if (role === "combobox" && !el.list) return "suggestions";
  if (role === "gridcell" || role === "cell") return "cell";
  return role === "slider" && !isField(el) ? "slider" : "text";
}

/** @param {Element} el */
function announce(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * prepareFill selects a field's content, so that typing replaces it. The
 * browser's own pickers take no typing, and are set at once.
 * @param {string} ref
 * @param {string} text
 */
function prepareFill(ref, text) {
  const el = element(ref);
  if (el.localName === "input" && NOT_TEXT.has(el.type)) throw new Refusal(`it is an input of type ${el.type}; use ${el.type === "file" ? "attach_file" : "click"}`);
  if (!isField(el)) throw new Refusal("it is not an editable element");
  if (el.readOnly) return { wait: "is read-only" };
  const point = aim(el, { enabled: true, typing: true });
  if (point.wait) return point;
  const picker = el.localName === "input" && BY_VALUE.has(el.type);
  if (text && (picker || el.type === "number")) checkFormat(el, text.trim());
  if (!focus(el)) return { wait: "does not take the focus" };
  prepareKeys();
  if (picker) {
    el.value = text.trim();
    announce(el);
    return { ...point, done: true };
  }
  watch.fill = { el, text, before: el.value };
  el.select();
  // A text area may belong to an editor that keeps its own selection.
  return { ...point, editor: el.localName === "textarea" };
}

/**
 * ignoredText reports whether the field being filled has put back what it held, and then selects that again.
 */
async function ignoredText() {
  const { el, text, before } = watch.fill;
  await nextFrame();
  if (el.value !== before || before === text) return false;
  el.select();
  return true;
}

/**
 * @param {any} input
 * @param {string} text
 */
function checkFormat(input, text) {
  const trial = input.cloneNode();
  trial.value = text;
  if (trial.value.toLowerCase() === text.toLowerCase().replace(" ", "t")) return;
  const example = VALUE_EXAMPLES[input.type];
  throw new Refusal(`an input of type ${input.type} does not take that text; ${example ? "write it like " + example : "keep to its range and step"}`);
}

const ON_WORDS = words("true yes on 1 checked check tick ticked x");
const OFF_WORDS = words("false no off 0 unchecked uncheck untick unticked ");

/**
 * tickFor finds the tick that a value is about, and the state that it should have.
 * For radio buttons, the value may be the label of any in the group.
 * @param {string} ref
 * @param {string} value
 */
function tickFor(ref, value) {
  const el = element(ref), word = value.trim().toLowerCase();
  const isRadio = /radio$/.test(roleOf(el));
  const isSingle = el.matches(TICKS) || tickOf(el) !== null;
  if (isSingle && !isRadio) {
    if (!ON_WORDS.has(word) && !OFF_WORDS.has(word)) throw new Refusal("it is a tick; give true or false");
    return { ref, on: ON_WORDS.has(word) };
  }
  if (isRadio && word === "true") return { ref, on: true };
  const group = isRadio ? groupOfRadio(el) : radiosIn(el);
  const named = group.filter((radio) => nameOf(radio, "radio").toLowerCase() === squeeze(word));
  const found = named.length ? named : group.filter((radio) => attr(radio, "value") === value);
  if (found.length > 1) throw new Refusal(`${found.length} of its radio buttons read ${JSON.stringify(value)}`);
  if (found.length) return { ref: refOf(found[0]), on: true };
  if (isRadio && ON_WORDS.has(word)) return { ref, on: true };
  if (isRadio && OFF_WORDS.has(word) && !tickOf(el)) return { ref, on: false };
  const labels = group.slice(0, MAX_OPTIONS).map((radio) => JSON.stringify(nameOf(radio, "radio")));
  throw new Refusal(`it has no option ${JSON.stringify(value)}; its options: ${labels.join(", ")}`);
}

/** @param {any} radio */
function groupOfRadio(radio) {
  if (radio.name) return all("input[type=radio]").filter((/** @type {any} */ other) => other.name === radio.name && other.form === radio.form);
  return radiosIn(closest(drawnParentOf(radio), (el) => radiosIn(el).length > 1) ?? drawnParentOf(radio));
}

/**
 * isTicked is null for a tick that is neither on nor off.
 * @param {string} ref
 */
function isTicked(ref) {
  const el = element(ref);
  return el.indeterminate || attr(el, "aria-checked") === "mixed" ? null : !!tickOf(el);
}

/** @type {{grid: Element, drawn: WeakSet<Element>, editor?: Element} | null} The last cell edit, with what was drawn before it. */
let cellEdit = null;

/** @param {string} ref */
function beginCellEdit(ref) {
  const grid = closest(element(ref), (el) => GRIDS.has(roleOf(el)));
  cellEdit = grid && { grid, drawn: new WeakSet(all("*").filter(isDrawn)) };
}

/**
 * cameWithEditor reports whether an element appeared outside a grid when a cell's editor opened, as its list may.
 * @param {Element} el
 * @param {Element} editor
 */
const cameWithEditor = (el, editor) => cellEdit?.editor === editor && !cellEdit.drawn.has(el) && !within(el, cellEdit.grid) && !within(editor, el) && !within(el, editor);

/**
 * cellEditor finds the field that a grid has opened for a cell.
 * @param {string} ref
 */
function cellEditor(ref) {
  const cell = element(ref), active = focused();
  const editor = all(`${FIELDS}, ${TICKS}`, cell).find(isVisible) ?? (active?.matches(FIELDS) && overlaps(active, cell) ? active : null);
  if (editor && cellEdit) cellEdit.editor ??= editor;
  return editor && describe([editor])[0];
}

/**
 * sliderValue focuses a slider that a page draws itself, and gives its value.
 * @param {string} ref
 */
function sliderValue(ref) {
  const el = element(ref);
  if (isDisabled(el) || !focus(el)) throw new Refusal("it does not take keys; drag it");
  return Number(attr(el, "aria-valuenow"));
}

/** editableBody describes the one editor that a frame's document consists of. */
function editableBody() {
  const editors = document.body?.isContentEditable ? [document.body] : all(EDITABLE).filter((el) => isVisible(el) && !el.parentElement?.isContentEditable);
  if (editors.length !== 1) throw new Refusal("it is a frame, and not one editor; give a field inside it");
  return describe(editors)[0];
}

expose({ fieldKind, prepareFill, ignoredText, tickFor, isTicked, beginCellEdit, cellEditor, sliderValue, editableBody });
