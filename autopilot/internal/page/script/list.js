// Choosing from a native list, and telling it from a widget.

const LIST_ROLES = "[role=combobox], [role=listbox], [aria-haspopup]";

/**
 * dropDownAround finds the drop-down list that a label is for, or on whose face some plain text is.
 * @param {Element} el
 */
function dropDownAround(el) {
  if (labelledBy(el)?.matches(LIST_ROLES)) return labelledBy(el);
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
const isDressed = (select) => !isVisible(select) || isOutOfUse(select);

/**
 * widgetOf finds what a page draws in place of a hidden list.
 * @param {HTMLSelectElement} select
 */
function widgetOf(select) {
  const around = parentOf(select)?.closest("[role=combobox]");
  if (around) return around;
  const hidden = parentOf(select)?.childElementCount === 1 && isClippedAway(parentOf(select)) ? parentOf(select) : select;
  const next = hidden.nextElementSibling, parent = parentOf(hidden);
  const inNext = next && [next, ...all(LIST_ROLES, next)].find((el) => el.matches(LIST_ROLES) && isVisible(el));
  return inNext || (parent && isControl(parent) ? parent : null);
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
  // Such a widget may offer no way to drop an earlier choice.
  const behind = all("select[multiple]").find((/** @type {any} */ select) => isDressed(select) && widgetOf(select) === el && values.every((value) => optionsFor(select, value).length));
  if (behind) return { kind: "native", ref: refOf(behind) };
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
  const differs = options.length !== el.selectedOptions.length || options.some((option) => !option.selected);
  facesBefore.set(el, dressed && differs && widgetOf(el) ? textsOn(widgetOf(el)).join("\n") : null);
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
/** @type {WeakMap<Element, string | null>} What the widget for a list showed before a choice that changed the list. */
const facesBefore = new WeakMap();

/** @param {Element} widget */
const textsOn = (widget) => textNodesIn(faceOf(widget)).map((node) => squeeze(node.data)).filter(Boolean);

/**
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} options
 */
function choose(select, options) {
  for (const option of select.options) option.selected = options.includes(option);
  announce(select);
}

/**
 * checkChoice says whether a native list has kept its options. One that returns
 * to a first option with no value is a menu of commands. A widget in its place may
 * not have heard of them, and must then be worked itself.
 * @param {string} ref
 */
function checkChoice(ref) {
  const el = element(ref), wanted = wantedOptions.get(el) ?? [];
  const held = [...el.selectedOptions].map((option) => option.value);
  const kept = wanted.every((value) => held.includes(value)) && held.every((value) => wanted.includes(value));
  const labels = wanted.map((value) => squeeze([...el.options].find((option) => option.value === value)?.label ?? value));
  const widget = isDressed(el) && widgetOf(el);
  const pieces = widget ? textsOn(widget) : [];
  const showsOther = [...el.options].some((option) => !wanted.includes(option.value) && pieces.includes(squeeze(option.label)));
  // A list of pictures shows no text either way.
  const unchanged = pieces.join("\n") === facesBefore.get(el) && (pieces.length > 0 || el.multiple);
  const unheard = widget && (!kept || unchanged || (showsOther && !labels.every((label) => pieces.includes(label))));
  return { kept, holds: valueOf(el, ""), reset: el.selectedIndex <= 0 && !el.value, widget: unheard ? refOf(widget) : "", labels };
}

expose({ listKind, prepareSelect, checkChoice });
