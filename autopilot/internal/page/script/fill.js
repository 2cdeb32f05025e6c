// Getting a field ready for its text.

const BY_VALUE = words("color date datetime-local month range time week");
const NOT_TEXT = words("button checkbox file hidden image radio reset submit");

function announce(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

// prepareFill selects an element's content, so that typing replaces it. Pickers
// take no typing, and are set at once.
function prepareFill(ref, text) {
  const el = element(ref);
  if (el.localName === "select") throw new Refusal("it is a list; use select_option");
  if (el.localName === "input" && NOT_TEXT.has(el.type)) throw new Refusal(`it is an input of type ${el.type}; use ${el.type === "file" ? "attach_file" : "click"}`);
  if (!isField(el) && !el.isContentEditable && !el.editContext) throw new Refusal("it is not an editable element");
  if (el.readOnly) return { wait: "is read-only" };
  const point = aim(el, { enabled: true, typing: true });
  if (point.wait) return point;
  const picker = el.localName === "input" && BY_VALUE.has(el.type);
  if (text && (picker || el.type === "number")) {
    const trial = el.cloneNode();
    trial.value = text.trim();
    if (trial.value.toLowerCase() !== text.trim().toLowerCase().replace(" ", "t")) {
      const form = { date: "2031-12-24", time: "18:30", "datetime-local": "2031-12-24T18:30", month: "2031-12", week: "2031-W52", color: "#ff8800", number: "1234.5" }[el.type];
      throw new Refusal(`an input of type ${el.type} does not take that text; ${form ? "write it like " + form : "keep to its range and step"}`);
    }
  }
  if (!focus(el)) return { wait: "does not take the focus" };
  prepareKeys();
  if (picker) {
    el.value = text.trim();
    announce(el);
    return { ...point, done: true };
  }
  watch.fill = { el, text };
  if (isField(el)) el.select();
  else getSelection().selectAllChildren(el);
  // A code or rich-text editor keeps its own selection, and may draw only part of its text.
  return { ...point, editor: el.localName === "textarea" || (!isField(el) && !el.parentElement?.isContentEditable) };
}

expose({ prepareFill });
