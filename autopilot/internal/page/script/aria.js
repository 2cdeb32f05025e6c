// Roles, states and values, after WAI-ARIA. The browser's own accessibility tree
// takes over a second on a large page, and cannot be asked about one target.

const words = (list) => new Set(list.split(" "));

const TAG_ROLES = new Map(Object.entries({
  article: "article", aside: "complementary", button: "button", canvas: "canvas", dialog: "dialog",
  fieldset: "group", form: "form", frame: "iframe", h1: "heading", h2: "heading", h3: "heading",
  h4: "heading", h5: "heading", h6: "heading", iframe: "iframe", li: "listitem", main: "main",
  menu: "list", meter: "meter", nav: "navigation", ol: "list", option: "option", output: "status",
  progress: "progressbar", search: "search", summary: "button", table: "table", td: "cell",
  textarea: "textbox", th: "columnheader", tr: "row", ul: "list", video: "video", audio: "audio",
}));
const INPUT_ROLES = new Map(Object.entries({
  button: "button", checkbox: "checkbox", file: "button", hidden: "", image: "button", number: "spinbutton",
  radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
}));
const CONTROLS = words("button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio " +
  "option radio searchbox slider spinbutton switch tab textbox treeitem");
const NAMED_BY_CONTENT = words("button cell checkbox columnheader gridcell heading link menuitem " +
  "menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem clickable");
const NO_ROLE = words("none presentation generic paragraph rowgroup");

function roleOf(el) {
  const given = attr(el, "role")?.trim().split(/\s+/)[0].toLowerCase();
  if (given && !NO_ROLE.has(given)) return given === "image" ? "img" : given;
  const role = implicitRole(el);
  return given && !CONTROLS.has(role) && role !== "iframe" ? "" : role;
}

function implicitRole(el) {
  const labelled = () => attr(el, "aria-label") || attr(el, "aria-labelledby");
  switch (el.localName) {
    case "a":
    case "area":
      return attr(el, "href") === null ? "" : "link";
    case "input":
      return INPUT_ROLES.get(el.type) ?? (el.list ? "combobox" : "textbox");
    case "select":
      return el.multiple || el.size > 1 ? "listbox" : "combobox";
    case "img":
      return attr(el, "alt") || attr(el, "title") || labelled() ? "img" : "";
    case "svg":
      return labelled() || el.querySelector(":scope > title") ? "img" : "";
    case "section":
      return labelled() ? "region" : "";
    case "header":
    case "footer":
      if (el.parentElement?.closest("article, aside, main, nav, section")) return "";
      return el.localName === "header" ? "banner" : "contentinfo";
  }
  const editable = attr(el, "contenteditable") !== null || (el === document.body && document.designMode === "on");
  if (editable && el.isContentEditable && !el.parentElement?.isContentEditable) return "textbox";
  return TAG_ROLES.get(el.localName) || "";
}

// labels has every label of the document by control. Asking each control for its
// own searches the whole document each time.
let labels = null;

function labelsOf(el) {
  if (!("labels" in el)) return [];
  labels ??= Map.groupBy(all("label"), (label) => label.control);
  return labels.get(el) || [];
}

const isDisabled = (el) => el.matches(":disabled") || attr(el, "aria-disabled") === "true";

function statesOf(el, role) {
  const states = [];
  const native = el.localName === "input" && (el.type === "checkbox" || el.type === "radio");
  const checked = native ? (el.indeterminate ? "mixed" : String(tickOf(el))) : attr(el, "aria-checked");
  if (checked === "true" || checked === "mixed") states.push(checked === "true" ? "checked" : "mixed");
  if (el.localName === "input" && !["text", "search", "number", "checkbox", "radio", "submit", "button", "range"].includes(el.type)) {
    states.push(el.type);
  }
  if (role === "heading") states.push("level=" + (attr(el, "aria-level") || /\d/.exec(el.localName)?.[0] || 2));
  const expanded = el.localName === "summary" ? String(!!el.parentElement?.open) : attr(el, "aria-expanded");
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  for (const state of ["selected", "pressed", "invalid", "required", "readonly"]) {
    if (attr(el, "aria-" + state) === "true" || (state !== "invalid" && el.localName !== "form" && attr(el, state) !== null)) states.push(state);
  }
  if (isDisabled(el)) states.push("disabled");
  return states;
}

function valueOf(el, role) {
  if (isSecret(el)) return el.value ? "••••••" : "";
  if (el.localName === "select") return [...el.selectedOptions].map((option) => squeeze(option.label)).join(", ");
  if (el.localName === "input" && el.type === "file") return [...el.files].map((file) => file.name).join(", ");
  if (isField(el)) return ["button", "checkbox", "radio", "switch"].includes(role) ? "" : el.value;
  if (el.localName === "progress" || el.localName === "meter") return String(el.value);
  if (role === "textbox") return editorText(el);
  return attr(el, "aria-valuetext") || attr(el, "aria-valuenow") || "";
}
