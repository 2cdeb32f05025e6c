// Choosing from a native list, and telling it from a widget.

const LIST_ROLES = "[role=combobox], [role=listbox], [aria-haspopup]";

/**
 * dropDownAround finds the drop-down list on whose face some plain text is.
 * @param {Element} el
 */
function dropDownAround(el) {
  if (roleOf(el) || el.matches("label, [aria-haspopup]") || el.querySelector(FIELDS)) return null;
  return closest(el, (outer) => outer.matches("[role=combobox], [role=menu][aria-expanded], [aria-haspopup]"));
}

/**
 * listFor goes from a label or a wrapper to the list that it stands for.
 * @param {Element} el
 */
function listFor(el) {
  const around = dropDownAround(el);
  if (around) return around;
  const native = controlFor(el, "select");
  if (native.localName === "select" && (el.localName === "label" || !el.matches(LIST_ROLES) || el === native)) return native;
  const widget = controlFor(el, "select, " + LIST_ROLES);
  return widget === el && el.localName === "label" ? controlFor(el, "input") : widget;
}

/**
 * optionsFor lists the options that a value can mean: by value, else by label, else by label in any case.
 * @param {HTMLSelectElement} select
 * @param {string} value
 */
function optionsFor(select, value) {
  const options = [...select.options], label = squeeze(value);
  /** @type {((option: HTMLOptionElement) => boolean)[]} */
  const tests = [
    (option) => option.value === value,
    (option) => squeeze(option.label) === label,
    (option) => squeeze(option.label).toLowerCase() === label.toLowerCase(),
  ];
  return tests.map((test) => options.filter(test)).find((found) => found.length) ?? [];
}

/** @param {HTMLSelectElement} select */
const isDressed = (select) => !isVisible(select) || select.offsetWidth <= 1;

/**
 * widgetOf finds what a page draws in place of a hidden list.
 * @param {HTMLSelectElement} select
 */
function widgetOf(select) {
  const next = select.nextElementSibling, parent = parentOf(select);
  const inNext = next && [next, ...all(LIST_ROLES, next)].find((el) => el.matches(LIST_ROLES) && isVisible(el));
  return inNext || (isControl(parent) ? parent : null);
}

/**
 * listKind says how to choose from an element, and which element to work for that.
 * @param {string} ref
 * @param {string[]} values
 */
function listKind(ref, values) {
  const el = element(ref), role = roleOf(el);
  if (el.localName === "select") {
    // A widget that loads its options on demand has put none in the real list.
    const widget = isDressed(el) && !el.disabled && values.some((value) => !optionsFor(el, value).length) && widgetOf(el);
    return widget ? { kind: "widget", ref: refOf(widget) } : { kind: "native", ref };
  }
  if (el.list) return { kind: "datalist", ref, text: datalistValue(el, values) };
  if (role === "gridcell" || role === "cell") return { kind: "cell", ref };
  if (role === "radio" || radiosIn(el).length > 1) return { kind: "radio", ref };
  const sends = (el.localName === "button" && el.type === "submit" && el.form) || (role === "link" && !/^(#|javascript:)/.test(attr(el, "href") ?? "#"));
  const opens = el.matches(LIST_ROLES + ", [aria-expanded]");
  if (tickOf(el) !== null || (sends && !opens) || (el.localName === "input" && NOT_TEXT.has(el.type) && el.type !== "button")) {
    throw new Refusal("it is not a list; click it, then click the choice");
  }
  return { kind: "widget", ref };
}

/**
 * @param {any} input
 * @param {string[]} values
 */
function datalistValue(input, values) {
  if (values.length > 1) throw new Refusal("it takes one value");
  const [option] = optionsFor(input.list, values[0]);
  if (!option) throw new Refusal(`it has no option ${JSON.stringify(values[0])}; its ${optionList(input.list)}; fill types any text`);
  return option.value;
}

/**
 * prepareSelect leaves a drop-down one step before the option, so that a real
 * arrow key chooses it. On a Mac that key opens the list instead.
 * @param {string} ref
 * @param {string[]} values
 */
function prepareSelect(ref, values) {
  const el = element(ref), dressed = isDressed(el);
  if (values.length > 1 && !el.multiple) throw new Refusal("it takes one value");
  if (isDisabled(el)) return { wait: "is disabled" };
  if (dressed && !isVisible(parentOf(el))) return { wait: "is not visible" };
  const point = dressed ? {} : aim(el, { enabled: true, typing: true });
  if (point.wait) return point;
  const options = [];
  for (const value of values) {
    const found = optionsFor(el, value);
    if (!found.length) return { wait: `has no option ${JSON.stringify(value)}; its ${optionList(el)}`, lacksValue: true };
    const distinct = [...new Set(found.map((option) => JSON.stringify(option.value)))];
    if (distinct.length > 1) throw new Refusal(`${distinct.length} options read ${JSON.stringify(value)}; give one of their values: ${distinct.slice(0, 10).join(", ")}`);
    const enabled = found.find((option) => !option.matches(":disabled"));
    if (!enabled) return { wait: `has the option ${JSON.stringify(found[0].label)} disabled` };
    options.push(enabled);
  }
  prepareKeys();
  wantedOptions.set(el, options.map((option) => option.value));
  if (dressed || el.multiple || el.size > 1 || options[0].hidden || navigator.platform.startsWith("Mac") || !focus(el)) {
    choose(el, options);
    return { ...point, done: true };
  }
  el.selectedIndex = options[0].index - 1;
  watch.choice = { el, options };
  el.addEventListener("change", () => (watch.choice = null), { once: true });
  return point;
}

/** @type {WeakMap<Element, string[]>} The values last chosen in each native list. */
const wantedOptions = new WeakMap();

/**
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} options
 */
function choose(select, options) {
  for (const option of select.options) option.selected = options.includes(option);
  announce(select);
}

/**
 * undoneChoice gives what a native list holds if the page has changed it back.
 * A list that returns to a first option with no value is a menu of commands.
 * @param {string} ref
 */
function undoneChoice(ref) {
  const el = element(ref), held = [...el.selectedOptions].map((option) => option.value);
  const kept = wantedOptions.get(el)?.every((value) => held.includes(value)) ?? true;
  return kept ? null : { holds: valueOf(el, ""), reset: el.selectedIndex <= 0 && !el.value };
}

expose({ listKind, prepareSelect, undoneChoice });
