// Choosing from lists.

function optionFor(select, value) {
  const options = [...select.options], label = squeeze(value);
  return options.find((o) => o.value === value) || options.find((o) => squeeze(o.label) === label) ||
    options.find((o) => squeeze(o.label).toLowerCase() === label.toLowerCase());
}

function listKind(ref) {
  const el = element(ref), role = roleOf(el);
  if (el.localName === "select") return { native: true };
  if (role !== "combobox" && role !== "listbox" && attr(el, "aria-haspopup") === null) {
    throw new Refusal("it is not a list; click it, then click the choice");
  }
  return { open: role === "listbox" || attr(el, "aria-expanded") === "true" };
}

// prepareSelect leaves a drop-down one step before the option, so that a real
// arrow key chooses it. On a Mac that key opens the list instead.
function prepareSelect(ref, values) {
  const el = element(ref);
  if (values.length > 1 && !el.multiple) throw new Refusal("it takes one value");
  // Widgets that dress a list keep the real one out of sight.
  const dressed = !isVisible(el) || el.offsetWidth <= 1;
  const point = dressed ? { wait: isDisabled(el) ? "is disabled" : isVisible(parentOf(el)) ? "" : "is not visible" } : aim(el, { enabled: true, typing: true });
  if (point.wait) return point;
  const options = values.map((value) => optionFor(el, value));
  const missing = options.indexOf(undefined);
  if (missing >= 0) return { wait: `has no option ${JSON.stringify(values[missing])}; its ${optionList(el)}` };
  const disabled = options.find((option) => option.matches(":disabled"));
  if (disabled) return { wait: `has the option ${JSON.stringify(disabled.label)} disabled` };
  prepareKeys();
  if (dressed || el.multiple || el.size > 1 || options[0].hidden || navigator.platform.startsWith("Mac") || !focus(el)) {
    choose(el, options);
    return { ...point, done: true };
  }
  el.selectedIndex = options[0].index - 1;
  watch.choice = { el, options };
  el.addEventListener("change", () => (watch.choice = null), { once: true });
  return point;
}

function choose(select, options) {
  for (const option of select.options) option.selected = options.includes(option);
  announce(select);
}

expose({ listKind, prepareSelect });
