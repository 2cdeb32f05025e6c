// The page as text and as an outline. Both leave FRAME_MARK, a ref and another
// mark where the server splices in a frame's content.

const FRAME_MARK = "\0";
const MAX_READ = 4e6;
const MAX_OPTIONS = 25;
const markOf = (frame) => FRAME_MARK + refOf(frame) + FRAME_MARK;
const unmarked = (text) => text.replaceAll(FRAME_MARK, "");
const bounded = (text) => (text.length > MAX_READ ? text.slice(0, MAX_READ) + "\n[the rest is too long to read]" : text);

// visibleText is innerText, which is fast but stops at shadow roots, at frames and
// at sections that are drawn only once in view, so only the elements around those are walked.
function visibleText() {
  const top = document.body || document.documentElement;
  if (!top) return {};
  const walked = new Set();
  for (const root of roots()) {
    for (let el of [root.host, ...root.querySelectorAll("iframe, frame, slot"), ...deferredIn(root)]) {
      for (; el && !walked.has(el); el = parentOf(el)) walked.add(el);
    }
  }
  if (!walked.size) return { text: bounded(unmarked(top.innerText ?? top.textContent)) };
  let text = "", last = "\n";
  const add = (piece) => piece && ((text += piece), (last = piece.at(-1)));
  const visit = (node, parentStyle) => {
    if (node instanceof Text && parentStyle.visibility === "visible") {
      const piece = unmarked(parentStyle.whiteSpace.startsWith("pre") ? node.data : node.data.replace(/\s+/g, " "));
      add(/\s/.test(last) ? piece.replace(/^ /, "") : piece);
    }
    if (!(node instanceof Element) || UNDRAWN.has(node.localName)) return;
    const style = getComputedStyle(node);
    if (style.display !== "contents" && !node.checkVisibility()) return;
    const cell = style.display === "table-cell";
    const block = isFrame(node) || node.localName === "br" || !(cell || /^(inline|contents)/.test(style.display));
    if (block && last !== "\n") add("\n");
    if (isFrame(node)) add(isVisible(node) ? markOf(node) : "");
    else if (node.localName === "details" && !node.open) eachChild(node, (child) => child.localName === "summary" && visit(child, style));
    else if (walked.has(node) || style.display === "contents") eachChild(node, (child) => visit(child, style));
    else add(unmarked(node.innerText ?? ""));
    if (cell) add("\t");
    else if (block && last !== "\n") add("\n");
  };
  visit(top);
  return { text: bounded(text.trim()) };
}

// deferredIn lists the elements whose content the browser skips while it is out of view.
function deferredIn(root) {
  const deferred = new Set();
  for (const el of root.querySelectorAll("*")) {
    if (deferred.has(el.parentNode) ? !LEAVES.has(el.localName) : getComputedStyle(el).contentVisibility === "auto") deferred.add(el);
  }
  return deferred;
}

const CELLS = words("cell gridcell columnheader rowheader");
const LEAVES = words("input textarea select img canvas video audio iframe frame progress meter");

// allowance is how many more elements outline may visit.
let allowance = Infinity;

// outline turns elements into nodes of {el, role, children}, whose children are
// nodes and runs of text. Elements with no role leave only their content.
function outline(el, into, parentCursor, inLabel) {
  if (allowance-- <= 0 || UNDRAWN.has(el.localName)) return;
  const style = getComputedStyle(el);
  const display = style.display;
  const upload = el.localName === "input" && el.type === "file"; // usable even when hidden
  if (!upload && el.localName !== "area" && display !== "contents" && (display === "none" || !el.checkVisibility())) {
    for (const hidden of el.querySelectorAll("input[type=file]")) into.push({ el: hidden, role: "button", children: [] });
    return;
  }
  const shown = upload || style.visibility === "visible";
  const cursor = style.cursor;
  let role = shown ? roleOf(el) : "";
  const clickable = shown && !CONTROLS.has(role) && looksClickable(el, style, parentCursor);
  if (clickable) role ||= "clickable";
  if (role === "iframe" && !isVisible(el)) return;
  const block = !role && (el.localName === "br" || !(display === "inline" || display === "contents"));
  const children = role ? [] : into;
  const gap = display.startsWith("inline-") ? " " : "\n";
  if (block) addText(into, gap);
  if (!LEAVES.has(el.localName) && role !== "textbox" && !(el.localName === "svg" && role)) {
    // A label's text is shown once, as its control's name.
    const naming = !role && (inLabel || (el.localName === "label" && namesItsControl(el)));
    const folded = naming || (el.localName === "details" && !el.open);
    eachChild(el, (child) => {
      if (child instanceof Element) outline(child, children, cursor, naming);
      else if (child instanceof Text && shown && !folded && allowance >= 0) addText(children, child.data.replace(/[\s\0]+/g, " "));
    });
  }
  if (block) addText(into, gap);
  const wrapsControl = role === "clickable" && !children.some((c) => isText(c) && c.trim()) && children.filter((c) => !isText(c)).length === 1 &&
    children.some((c) => CONTROLS.has(c.role));
  if (wrapsControl) into.push(...children);
  else if (role) into.push({ el, role, clickable, children });
}

function namesItsControl({ control }) {
  return !!control && isVisible(control) && !attr(control, "aria-label") && !attr(control, "aria-labelledby");
}

function addText(children, text) {
  if (typeof children.at(-1) === "string") children[children.length - 1] += text;
  else children.push(text);
}

const isText = (child) => typeof child === "string";
const isActive = (node) => CONTROLS.has(node.role) || node.clickable || node.role === "iframe";
const holdsActive = (node) => node.children.some((child) => !isText(child) && (isActive(child) || holdsActive(child)));
const linesOf = (text) => text.split("\n").map(squeeze).filter(Boolean);
const plainText = (node) => node.children.map((child) => (isText(child) ? child : ` ${plainText(child) || givenName(child.el)} `)).join("");

// headline is a node's own line. It takes the node's content as its name where it can.
function headline(node) {
  const { el, role } = node;
  let name = givenName(el), children = node.children;
  if (NAMED_BY_CONTENT.has(role) && role !== "row" && !holdsActive(node)) {
    const content = squeeze(plainText(node));
    name ||= el.firstElementChild || shadowOf(el) ? squeeze(contentName(el, el)) || content : content;
    if (name.includes(content) || role !== "clickable") children = [];
  }
  name ||= fallbackName(el);
  let line = role + (name ? " " + JSON.stringify(name) : "");
  if (isActive(node) || node.asked) line += ` [ref=${refOf(el)}]`;
  // A control with no name is told from its like by what its author called it.
  const hint = !name && isActive(node) && !children.length && (attr(el, "name") || attr(el, "id") || attr(el, "href"));
  const states = CELLS.has(role) || role === "row" ? [] : statesOf(el, role);
  if (hint) states.unshift(JSON.stringify(hint));
  if (states.length) line += ` [${states.join(" ")}]`;
  const value = valueOf(el, role);
  if (value) line += " = " + JSON.stringify(value);
  if (el.localName === "select") line += " " + optionList(el);
  return { line, children };
}

function optionList(select) {
  const labels = [...select.options].slice(0, MAX_OPTIONS).map((option) => JSON.stringify(squeeze(option.label)));
  const more = select.options.length - labels.length;
  return `options: ${labels.join(", ")}${more ? ` and ${more} more` : ""}`;
}

// inline writes a short node on one line, or gives null if it needs more.
function inline(node) {
  if (node.clickable) return null;
  const parts = [];
  for (const child of node.children) {
    if (isText(child)) parts.push(squeeze(child));
    else if (CELLS.has(child.role)) {
      const cell = inline(child);
      if (cell === null) return null;
      parts.push(child === node.children.findLast((c) => !isText(c)) ? cell : cell + " |");
    } else {
      if (child.role === "iframe" || holdsActive(child)) return null;
      const { line, children } = headline(child);
      if (children.some((c) => !isText(c) || c.trim())) return null;
      parts.push(line);
    }
  }
  return parts.filter(Boolean).join(" ");
}

// write adds a node's lines to out. With keep, it adds only the lines that pass,
// and the lines that they are under.
function write(node, indent, out, keep) {
  if (isText(node)) {
    for (const line of linesOf(node)) if (!keep || keep(line)) out.push(`${indent}text: ${line}`);
    return;
  }
  let { line, children } = headline(node);
  const flat = (node.role === "row" || node.role === "listitem") && inline(node);
  if (flat) [line, children] = [`${line}: ${flat}`, []];
  const kept = !keep || keep(line);
  const start = out.push(indent + line);
  if (node.role === "iframe") out.push(indent + "  " + markOf(node.el));
  for (const child of children) write(child, indent + "  ", out, keep && !(kept && (node.role === "row" || node.clickable)) ? keep : null);
  if (out.length === start && (!kept || (line === node.role && node.role !== "canvas"))) out.pop();
}

// snapshot may stop once it has enough characters, and then estimates the rest.
function snapshot(query, enough) {
  const MARGIN = 3000; // the last lines are of elements that were cut short
  for (let limit = enough && !query ? enough / 8 : Infinity; ; limit *= 3) {
    allowance = limit;
    const text = outlineFor(query);
    if (allowance >= 0) return { text };
    if (text.length > enough + MARGIN) return { text, unread: Math.max(1, Math.round(text.length * (all("*").length / limit - 1))) };
  }
}

// outlineFor keeps the elements that a query selects, or failing that the lines
// that hold it as text.
function outlineFor(query) {
  const out = [];
  let selected = [];
  try {
    // A plain word is text to look for, even if it is also the name of a tag.
    if (/[^\p{L}\p{N}\s-]/u.test(query) && !query.startsWith("text=")) selected = select(query);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  const outlineOf = (elements, keep) => {
    const chosen = new Set(elements);
    for (const el of elements) {
      if (closest(parentOf(el), (e) => chosen.has(e))) continue;
      const nodes = [];
      outline(el, nodes, "");
      const own = nodes.find((node) => node.el === el);
      if (!keep && query && own) own.asked = true;
      const wrap = !keep && query && !own && isVisible(el);
      for (const node of wrap ? [{ el, role: "generic", asked: true, children: nodes }] : nodes) write(node, "", out, keep);
    }
  };
  const top = [document.body || document.documentElement].filter(Boolean);
  if (selected.length) outlineOf(selected);
  else outlineOf(top, query && containing(unquote(query.replace(/^text=/, ""))));
  if (/^[a-z][a-z0-9-]*$/.test(query) && !out.length) outlineOf(all(query));
  return bounded(out.join("\n"));
}

// concealable lists what a screenshot could give away: fields, and text.
function concealable() {
  const holders = all("*").filter((el) => !UNDRAWN.has(el.localName));
  const own = (el) => (isField(el) ? el.value : [...el.childNodes].map((node) => (node instanceof Text ? node.data : "")).join(""));
  return holders.map((el) => ({ el, text: own(el), secret: isSecret(el) })).filter(({ text }) => text.trim());
}

let concealing = [];
let concealed = [];

function listConcealable() {
  concealing = concealable();
  return concealing.map(({ text }) => text);
}

// conceal draws dots for the secret fields, and for the listed texts at indexes.
function conceal(indexes) {
  const chosen = new Set(indexes);
  reveal();
  concealed = concealing.filter(({ secret }, i) => secret || chosen.has(i)).map(({ el }) => [el, el.style.cssText]);
  concealing = [];
  for (const [el] of concealed) el.style.setProperty("-webkit-text-security", "disc", "important");
  return concealed.length > 0 && nextFrame(); // a frame in another process draws by itself
}

function reveal() {
  for (const [el, style] of concealed) el.style.cssText = style;
  concealed = [];
}
