// The snapshot: an outline as lines of text.

const MAX_OPTIONS = 25;
const MAX_ADDRESS = 200;
const FIELD_ROLES = words("textbox searchbox combobox listbox spinbutton slider checkbox radio switch");
const BLOCKED_NOTE = "[The rest of the page is blocked until this closes.]";

/** @param {string} text */
const linesOf = (text) => text.split("\n").map(squeeze).filter(Boolean);
/** @type {(node: OutlineNode) => string} */
const plainText = (node) => node.children.map((child) => (isText(child) ? child : ` ${plainText(child) || givenName(child.el)} `)).join("");

/**
 * headline gives a node's own line, and the children that the line does not cover.
 * @param {OutlineNode} node
 */
function headline(node) {
  const { el, role } = node;
  const { name, children } = nameAndRest(node);
  let line = role + (name ? " " + JSON.stringify(name) : "");
  if (isActive(node) || node.addressed) line += ` [ref=${refOf(el)}]`;
  const states = CELLS.has(role) || role === "row" ? selectionOf(el) : statesOf(el, role);
  const value = node.value ?? (role === "button" && attr(el, "aria-haspopup") === "listbox" ? choiceBeyond(name, node) : valueOf(el, role));
  const hint = isActive(node) && !node.value && !hasText(children) && !/[\p{L}\p{N}]/u.test(name) && role !== "row" && hintOf(el);
  if (hint) states.unshift(JSON.stringify(hint));
  if (node.extent) states.push(node.extent);
  if (states.length) line += ` [${states.join(" ")}]`;
  if (value) line += " = " + JSON.stringify(value);
  if (el.localName === "select") line += " " + optionsOnce(el);
  const address = role === "link" && addressOf(el);
  if (address) line += " -> " + address;
  return { line, children };
}

/**
 * choiceBeyond is the text of a button that opens a list, unless its name holds that.
 * @param {string} name
 * @param {OutlineNode} button
 */
function choiceBeyond(name, button) {
  const text = squeeze(plainText(button));
  return name.includes(text) || holdsActive(button.children) || !/[\p{L}\p{N}]/u.test(text) ? "" : text;
}

/** @param {Element} el */
function selectionOf(el) {
  const sort = attr(el, "aria-sort");
  return [attr(el, "aria-selected") === "true" && "selected", sort !== "none" && sort].filter(Boolean);
}

/**
 * nameAndRest takes a node's content as its name where it can.
 * @param {OutlineNode} node
 */
function nameAndRest(node) {
  const { el, role, children } = node;
  // Words that take a click for the control around them are only its label.
  const parts = CONTROLS.has(role) ? nodesIn(children).filter((child) => child.role !== "clickable" || !hasText(child.children)) : children;
  if (!NAMED_BY_CONTENT.has(role) || role === "row" || holdsActive(parts)) {
    return { name: role === "row" ? "" : givenName(el) || fallbackName(el), children };
  }
  const content = squeeze(plainText(node));
  const name = (CELLS.has(role) && content) || nameOf(el, role) || content;
  return { name, children: role === "clickable" && !name.includes(content) ? children : [] };
}

/**
 * addressOf gives where a link leads, as briefly as the page's own address allows.
 * @param {any} link
 */
function addressOf(link) {
  const href = attr(link, "href")?.trim();
  const url = href && href !== "#" && URL.parse(href, link.baseURI);
  if (!url || url.protocol === "javascript:") return "";
  let address = url.href;
  const here = onceIfFrozen("location", () => ({
    origin: [...location.ancestorOrigins].at(-1) ?? location.origin, path: self === top && location.pathname, search: location.search,
  }));
  if (url.origin === here.origin && /^http/.test(url.protocol)) {
    const samePath = url.pathname === here.path;
    if (samePath && url.search === here.search && url.hash) address = url.hash;
    else address = (samePath && url.search ? "" : url.pathname) + url.search + url.hash;
  }
  // The query goes whole or not at all, since half of a secret could not be masked.
  return address.length > MAX_ADDRESS ? /^(data:|[^?#]*)/.exec(address)[0] + "…" : address;
}

/** @type {Map<"last", {select: Element, list: string}>} */
const listedOptions = perCall(new Map());

/**
 * optionsOnce spares the rows of a table from each repeating one list.
 * @param {HTMLSelectElement} select
 */
function optionsOnce(select) {
  const list = optionList(select), last = listedOptions.get("last");
  if (last?.list === list && last.select !== select && select.closest("tr, [role=row]")) return "options as above";
  listedOptions.set("last", { select, list });
  return list;
}

/** @param {HTMLSelectElement} select */
function optionList(select) {
  const labels = [...select.options].slice(0, MAX_OPTIONS).map((option) => JSON.stringify(squeeze(option.label)));
  const more = select.options.length - labels.length;
  return `options: ${labels.join(", ") || "none"}${more ? ` and ${more} more` : ""}`;
}

/**
 * inline writes what a row, cell or item holds on one line, or gives null if that needs more.
 * @param {OutlineNode} node
 * @returns {string | null}
 */
function inline(node) {
  const parts = [];
  const last = node.children.findLast((child) => !isText(child));
  for (const child of node.children) {
    const part = isText(child) ? squeeze(child) : CELLS.has(child.role) ? inlineCell(child) : inlineNode(child);
    if (part === null) return null;
    parts.push(part);
    if (!isText(child) && CELLS.has(child.role) && child !== last) parts.push("|");
  }
  return parts.filter(Boolean).join(" ");
}

/** @param {OutlineNode} cell */
function inlineCell(cell) {
  const content = inline(cell);
  if (content === null) return null;
  const ref = cell.clickable || cell.addressed ? `[ref=${refOf(cell.el)}]` : "";
  const sort = selectionOf(cell.el).filter((state) => state !== "selected").map((state) => `[${state}]`);
  return [content, ref, ...sort].filter(Boolean).join(" ");
}

/** @param {OutlineNode} node */
function inlineNode(node) {
  if (node.role === "iframe" || (STRUCTURES.has(node.role) && holdsActive(node.children))) return null;
  const { line, children } = headline(node);
  const content = inline({ ...node, children });
  if (content === null || nodesIn(children).some((child) => child.role === "row" || child.role === "listitem")) return null;
  return content ? `${line} (${content})` : line;
}

// room is how many more characters write may add, and lastWritten is where it stopped.
let room = Infinity;
/** @type {Element | null} */
let lastWritten = null;

/**
 * write adds a node's lines to out.
 * @param {OutlineNode | string} node
 * @param {string} indent
 * @param {string[]} out
 * @param {(line: string) => boolean} [keep] Adds only the lines that pass, and those that they are under.
 */
function write(node, indent, out, keep) {
  if (room < 0 && allowance < 0) return;
  if (isText(node)) {
    for (const line of linesOf(node)) if (!keep || keep(line)) out.push(`${indent}text: ${line}`);
    return;
  }
  let { line, children } = headline(node);
  const flat = (node.role === "row" || node.role === "listitem") && inline(node);
  if (flat) {
    line = line.includes(JSON.stringify(flat)) ? line : `${line}: ${flat}`;
    children = [];
  }
  const kept = !keep || keep(line);
  if (keep) listedOptions.clear(); // the line with the list may be left out
  // A label that is the next line's name need not be read twice.
  const label = out.at(-1)?.startsWith(indent + "text: ") && out.at(-1).slice(indent.length + "text: ".length);
  if (label && kept && FIELD_ROLES.has(node.role) && line.startsWith(`${node.role} ${JSON.stringify(label)}`)) out.pop();
  const start = out.push(indent + line);
  if (line !== node.role) room -= indent.length + line.length + 1;
  lastWritten = node.el;
  if (node.role === "iframe") out.push(indent + "  " + markOf(node.el));
  const keepsAll = kept && (node.role === "row" || node.clickable);
  for (const child of children) write(child, indent + "  ", out, keepsAll ? null : keep);
  if (out.length === start && (!kept || line === node.role)) out.pop();
}

/**
 * stillness waits for the short animations by which content comes and goes.
 * @param {number} [longest] In milliseconds.
 */
async function stillness(longest = 500) {
  /** @param {any} animation */
  const showsOrHides = ({ playState, effect }) =>
    playState === "running" && (effect?.target?.textContent.trim() || effect?.target?.querySelector("slot")) && !effect.pseudoElement && effect.getComputedTiming().endTime <= longest &&
    effect.getKeyframes().some((/** @type {object} */ frame) => Object.keys(frame).some((key) => /^(opacity|visibility|transform|translate|height|maxHeight)$/.test(key)));
  const running = roots().flatMap((root) => root.getAnimations()).filter(showsOrHides);
  if (!running.length || !runsTasks()) return;
  await Promise.race([Promise.allSettled(running.map((animation) => animation.finished)), delay(longest)]);
  await nextFrame();
}

/** @param {number} milliseconds */
const delay = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/**
 * snapshot may stop once it has enough characters, and then estimates the rest.
 * @param {{query: string, enough: number, still: boolean}} request
 */
async function snapshot({ query, enough, still }) {
  if (still) await stillness();
  return whileFrozen(() => snapshotStart(query, enough));
}

/**
 * @param {string} query
 * @param {number} enough
 */
function snapshotStart(query, enough) {
  const MARGIN = 3000; // the last lines are of elements that were cut short
  const layers = topLayers();
  const about = { blocked: !!layers?.blocks, ...documentsShown() };
  for (let limit = enough && !query ? enough / 8 : Infinity; ; limit *= 3) {
    allowance = limit;
    room = enough + MARGIN;
    listedOptions.clear();
    const text = bounded(snapshotLines(query, layers).join("\n"));
    if (allowance >= 0) return { ...about, text };
    if (text.length < enough + MARGIN) continue;
    const elements = all("*"), passed = Math.min(limit, (room < 0 && elements.indexOf(lastWritten) + 1) || limit);
    return { ...about, text, unread: Math.max(1, Math.round(text.length * (elements.length / passed - 1))) };
  }
}

/**
 * snapshotLines keeps the elements that a query selects, or failing that the
 * lines that hold it as text.
 * @param {string} query
 * @param {Layers | null} layers
 */
function snapshotLines(query, layers) {
  const body = [document.body || document.documentElement].filter(Boolean);
  const tops = layers?.blocks ? layers.top : [...(layers?.top ?? []), ...body];
  /** @param {Element[]} elements */
  const reachable = (elements) => elements.flatMap((el) => (tops.some((top) => within(el, top)) ? el : tops.filter((top) => within(top, el))));
  const selected = selectedBy(query);
  const keep = query ? containing(unquote(query.replace(/^text=/, ""))) : null;
  let lines = selected.length ? selectedLines(reachable(selected)) : pageLines(tops, keep);
  if (!lines.length && /^[a-z][a-z0-9-]*$/.test(query)) lines = selectedLines(reachable(all(query)));
  if (!layers?.blocks) return lines;
  if (!lines.length && !query) lines.push(`overlay [ref=${refOf(tops[0])}] [${JSON.stringify(hintOf(tops[0]))}]`);
  return [...lines, BLOCKED_NOTE];
}

/** @param {string} query */
function selectedBy(query) {
  // A plain word is text to look for, even if it is also the name of a tag.
  if (!/[^\p{L}\p{N}\s-]/u.test(query) || query.startsWith("text=")) return [];
  try {
    return select(query);
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/**
 * @param {Element[]} tops
 * @param {((line: string) => boolean) | null} keep
 */
function pageLines(tops, keep) {
  /** @type {Outline} */
  const nodes = [];
  for (const top of tops) {
    outline(top, nodes);
    written.push(top);
  }
  written = [];
  /** @type {string[]} */
  const lines = [];
  for (const node of nodes) write(node, "", lines, keep);
  return lines;
}

/** @param {Element[]} elements */
function selectedLines(elements) {
  const chosen = new Set(elements);
  /** @type {string[]} */
  const lines = [];
  for (const el of chosen) {
    if (closest(parentOf(el), (e) => chosen.has(e))) continue;
    /** @type {Outline} */
    let nodes = [];
    outline(el, nodes);
    const own = nodesIn(nodes).find((node) => node.el === el);
    if (own) own.addressed = true;
    else if (isVisible(el)) nodes = [{ el, role: "generic", addressed: true, children: nodes }];
    for (const node of nodes) write(node, "", lines);
  }
  return lines;
}

expose({ snapshot });
