// What came of an action inside the document: whether a click arrived, what a tick
// and the filled fields hold, and what the browser's own validation stopped.

/** @typedef {{field: string, typed: string, kept: string, secret: boolean}} FieldChange */

/**
 * The fields that were filled, each with its text and the value that was last
 * reported. left is set once it has lost the focus.
 * @type {Map<HTMLInputElement, {text: string, reported: string, left: boolean}>}
 */
const filledFields = new Map();

const SUGGESTING = "[role=combobox], [aria-autocomplete], [aria-haspopup], [list], [type=search]";
const TICK = "input[type=checkbox], input[type=radio], [aria-checked], [aria-pressed]";

/**
 * tickBehind finds the checkbox, radio or switch that a click on an element works.
 * @param {Element | null} el
 */
function tickBehind(el) {
  if (!el) return null;
  const control = closest(el, (e) => e.matches(TICK + ", label, a[href], button"));
  if (control?.matches(TICK)) return control;
  if (control) return control instanceof HTMLLabelElement && control.control?.matches(TICK) ? control.control : null;
  // A page that draws its own box puts it beside the real one.
  const wrapper = el.querySelector("input") ? el : parentOf(el);
  if (!wrapper || isField(el) || hasMoreElementsThan(wrapper, 6) || wrapper.matches(RECORD_ITEM + ", body")) return null;
  const inputs = wrapper.querySelectorAll("input, button, select, a[href]");
  return inputs.length === 1 && inputs[0].matches(TICK) ? inputs[0] : null;
}

/**
 * tickState is undefined for what is no tick, or is neither on nor off.
 * @param {Element | null} tick
 */
function tickState(tick) {
  if (tick instanceof HTMLInputElement && tick.matches("[type=checkbox], [type=radio]")) return tick.indeterminate ? undefined : tick.checked;
  const state = tick && (attr(tick, "aria-checked") ?? attr(tick, "aria-pressed"));
  return state === "true" || state === "false" ? state === "true" : undefined;
}

/**
 * noteInvalid hears the browser refuse to send a field's form.
 * @param {Event} event
 */
function noteInvalid(event) {
  const field = /** @type {HTMLInputElement} */ (event.target);
  const text = isSecret(field) ? "The value is not accepted." : field.validationMessage;
  if (!watch.fill) (watch.invalid ??= new Map()).set(field, { text, kind: "invalid", field: fieldLabel(field) });
}

/**
 * stoppedFields keeps the complaints that stopped a form. A page's script may also ask
 * for a field's validity at any time, which fires the same event and shows nothing.
 * @param {Map<HTMLInputElement, PageMessage> | undefined} invalid
 * @param {Element | null} pressed
 */
function stoppedFields(invalid, pressed) {
  const fields = [...(invalid?.keys() ?? [])].filter((field) => !field.validity.valid);
  const button = pressed && closest(pressed, (e) => e instanceof HTMLButtonElement || e instanceof HTMLInputElement);
  const isSubmit = /** @type {HTMLButtonElement | null} */ (button)?.form && /** @type {HTMLButtonElement} */ (button).type === "submit";
  const isShown = fields.some((field) => field === focused());
  return isSubmit || isShown ? fields.map((field) => invalid.get(field)) : [];
}

/**
 * changedFields lists the filled fields whose value has changed since it was last reported.
 * @returns {FieldChange[]}
 */
function changedFields() {
  const changes = [];
  for (const [field, entry] of filledFields) {
    if (!field.isConnected) filledFields.delete(field);
    if (!field.isConnected || field.value === entry.reported) continue;
    entry.reported = field.value;
    changes.push({ field: fieldLabel(field), typed: entry.text, kept: field.value, secret: isSecret(field) });
  }
  return changes;
}

// forgetChangedFields takes a change as the effect of a click or a key, such as a
// suggestion that was picked or a form that was cleared.
function forgetChangedFields() {
  for (const [field, entry] of filledFields) {
    if (field.value !== entry.reported) filledFields.delete(field);
  }
}

/**
 * mayBeLeft reports whether a field can lose the focus for a moment with no harm.
 * Leaving a search box closes its suggestions, and leaving a cell's editor ends it.
 * @param {HTMLInputElement} field
 */
function mayBeLeft(field) {
  return focused() === field && !field.matches(SUGGESTING) && !isSecret(field) && givenName(field) !== "" &&
    !closest(field, (e) => e.matches("li, [role=grid], [role=menu], [role=combobox]"));
}

/**
 * readBack gives what the page made of a filled text. Many pages judge a value
 * only when its field is left, so it leaves the field and returns if it may.
 * @param {{el: HTMLInputElement, text: string}} fill
 * @param {boolean} pageReacted
 */
async function readBack({ el, text }, pageReacted) {
  const feedsEditor = el.localName === "textarea" && el.offsetHeight < 20;
  if (!isField(el) || feedsEditor) return changedFields();
  const typed = text.replace(/\r\n?/g, "\n");
  const left = !pageReacted && runsTasks() && mayBeLeft(el);
  filledFields.set(el, { text: typed, reported: typed, left });
  if (!left) return changedFields();
  el.blur();
  await scheduler.postTask(() => {});
  const changes = changedFields();
  if (focused() === document.body) {
    el.focus({ preventScroll: true });
    if (el.selectionStart !== null) el.setSelectionRange(el.value.length, el.value.length);
  }
  return changes;
}

/**
 * checkFields is changedFields, after leaving the focused field if that is asked for.
 * @param {boolean} leave
 */
async function checkFields(leave) {
  const field = /** @type {HTMLInputElement} */ (focused());
  if (leave && filledFields.get(field)?.left === false && !field.matches(SUGGESTING)) {
    field.blur();
    await nextFrame();
  }
  return changedFields();
}

/**
 * noteRelease decides whether the browser will give the pressed element no click:
 * it has moved from under the pointer, or the part that was pressed has been redrawn.
 * @param {PointerEvent} event
 */
function noteRelease(event) {
  const { el, pressed } = watch;
  if (event.button !== 0) return;
  if (!el.isConnected) {
    watch.owed = watch.selector && replacementFor(watch.selector, watch.identity);
    return;
  }
  const boxes = [el, ...labelsOf(el)].flatMap(boxesOf);
  const isUnder = boxes.some((box) => event.clientX >= box.left && event.clientX <= box.right && event.clientY >= box.top && event.clientY <= box.bottom);
  const moved = boxes.length > 0 && !isUnder && !reaches(elementAt(event.clientX, event.clientY), el);
  if (moved || (isUnder && !pressed.isConnected)) watch.owed = el;
}

/** @param {Element} el */
const identityOf = (el) => `${el.localName} ${textOf(el)} ${reusableRowOf(el)?.textContent ?? ""}`;

/**
 * replacementFor finds the element that a page drew in place of the one pressed.
 * @param {string} selector @param {string} identity
 */
function replacementFor(selector, identity) {
  texts = null;
  const found = select(selector);
  return found.length === 1 && isVisible(found[0]) && identityOf(found[0]) === identity ? found[0] : null;
}

/**
 * deliverClick gives an element the click that it is owed. Pressing again would
 * repeat whatever the page did on the press. It returns why the click did not
 * arrive, if it did not.
 * @returns {string}
 */
function deliverClick() {
  const { el, owed, pressed, clicked, missed, navigated } = watch;
  if (!el || !pressed || clicked || missed || navigated) return "";
  const target = owed || el;
  if (target.isConnected && target.matches(":disabled") && watch.leftField) return "was disabled when the field before it was left";
  if (owed?.isConnected) {
    const { x: clientX, y: clientY } = pointsOn(owed)[0] ?? {};
    owed.dispatchEvent(new PointerEvent("click", { bubbles: true, composed: true, cancelable: true, detail: 1, clientX, clientY, ...watch.modifiers }));
  }
  return "";
}

expose({ checkFields });
