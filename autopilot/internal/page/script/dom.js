// The tree as it is drawn: through open and closed shadow roots, and slots.

/** @type {Record<string, Function>} What the server can call, by name. */
const methods = {};

/** @param {Record<string, Function>} functions */
function expose(functions) {
  Object.assign(methods, functions);
}

/** @type {{clear(): void}[]} */
const callCaches = [];

/**
 * perCall has a cache emptied around each call from the server.
 * @template {{clear(): void}} T
 * @param {T} cache
 */
function perCall(cache) {
  callCaches.push(cache);
  return cache;
}

/** @type {Map<unknown, any> | null} What is known while the page cannot change. */
let frozen = null;

/**
 * whileFrozen runs a reading that neither waits nor changes the page.
 * @template T
 * @param {() => T} read
 */
function whileFrozen(read) {
  frozen = new Map();
  try {
    return read();
  } finally {
    frozen = null;
  }
}

/**
 * onceIfFrozen computes a thing once under whileFrozen, and otherwise each time.
 * @template T
 * @param {unknown} key
 * @param {() => T} compute
 * @returns {T}
 */
function onceIfFrozen(key, compute) {
  if (!frozen) return compute();
  if (!frozen.has(key)) frozen.set(key, compute());
  return frozen.get(key);
}

// Closed roots are out of a script's reach; the server finds them and hands them in.
const closedRoots = new WeakMap();
const shadowOf = (el) => el.shadowRoot || closedRoots.get(el);

// A form's fields shadow its properties, so that one named "id" hides form.id,
// and one named "parentNode" or "firstChild" would send a walk astray.
const attr = (el, name) => Element.prototype.getAttribute.call(el, name);
const linkOf = (node, name) => (node instanceof HTMLFormElement ? Reflect.get(Node.prototype, name, node) : node[name]);
const squeeze = (text) => text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim();
const isFrame = (el) => el.localName === "iframe" || el.localName === "frame";
const isField = (el) => el.localName === "input" || el.localName === "textarea";
const UNDRAWN = new Set(["script", "style", "noscript", "template", "head", "title", "meta", "link"]);

function parentOf(node) {
  const parent = linkOf(node, "parentNode");
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

function drawnParentOf(node) {
  const slots = node.parentElement && closedRoots.get(node.parentElement)?.querySelectorAll("slot");
  return node.assignedSlot || (slots && [...slots].find((s) => s.assignedNodes().includes(node))) || parentOf(node);
}

function eachChild(el, visit) {
  const assigned = el.localName === "slot" && el.assignedNodes?.();
  if (assigned && assigned.length) return assigned.forEach(visit);
  for (let child = linkOf(shadowOf(el) || el, "firstChild"); child; child = linkOf(child, "nextSibling")) visit(child);
}

function closest(el, test) {
  while (el && !test(el)) el = drawnParentOf(el);
  return el;
}

const within = (el, ancestor) => !!closest(el, (e) => e === ancestor);

/**
 * roots lists a scope and every shadow root under it.
 * @param {any} [scope]
 * @returns {any[]}
 */
function roots(scope = document) {
  const found = [scope];
  if (scope instanceof Element && shadowOf(scope)) found.push(shadowOf(scope));
  for (const root of found) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let el; (el = walker.nextNode()); ) {
      const shadow = shadowOf(el);
      if (shadow) found.push(shadow);
    }
  }
  return found;
}

const all = (css, scope) => (scope ? roots(scope) : onceIfFrozen("roots", roots)).flatMap((root) => [...root.querySelectorAll(css)]);

function isVisible(el) {
  if (el.localName === "option" && el.closest("select")) return isVisible(el.closest("select"));
  if (el.localName === "area") return !!imageOf(el);
  if (!el.checkVisibility({ visibilityProperty: true })) {
    return getComputedStyle(el).display === "contents" && hasVisibleChild(el);
  }
  const box = el.getBoundingClientRect();
  if (box.width > 0 && box.height > 0) return true;
  if (feedsEditor(el)) return true;
  return !isField(el) && getComputedStyle(el).overflow === "visible" && hasVisibleChild(el);
}

function hasVisibleChild(el) {
  let found = false;
  eachChild(el, (child) => {
    if (child instanceof Element) found ||= isVisible(child);
    else if (child instanceof Text) found ||= boxesOf(child).length > 0;
  });
  return found;
}

// imageOf finds the picture that an image map's area is drawn on.
function imageOf(area) {
  const name = area.closest("map")?.name;
  return [...document.images].find((image) => image.useMap === "#" + name && isVisible(image));
}

function boxesOf(node) {
  const drawn = (boxes) => [...boxes].filter((box) => box.width > 0 && box.height > 0);
  if (node instanceof Text) {
    const range = document.createRange();
    range.selectNodeContents(node);
    return drawn(range.getClientRects());
  }
  if (!(node instanceof Element)) return [];
  const boxes = drawn(node.getClientRects());
  if (!boxes.length) eachChild(node, (child) => boxes.push(...boxesOf(child)));
  return boxes;
}

function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let inner; el && (inner = shadowOf(el)?.elementFromPoint(x, y)) && inner !== el; ) {
    if (parentOf(inner) !== el && !within(inner, el)) break;
    el = inner;
  }
  return el;
}

function focused() {
  let el = document.activeElement;
  while (el && shadowOf(el)?.activeElement) el = shadowOf(el).activeElement;
  return el;
}

// Refs are numbered by the server across all documents, so none is ever reused.
const refs = new WeakMap();
const byRef = new Map();
const forget = new FinalizationRegistry((ref) => byRef.delete(ref));
let nextRef = 1;

function refOf(el) {
  let ref = refs.get(el);
  if (!ref || hasLeftItsRecord(el)) {
    byRef.delete(ref);
    noteRecordOf(el);
    refs.set(el, (ref = "e" + nextRef++));
    byRef.set(ref, new WeakRef(el));
    forget.register(el, ref);
  }
  return ref;
}

function deref(ref) {
  const el = byRef.get(ref)?.deref();
  return el?.isConnected && el.ownerDocument === document && !hasLeftItsRecord(el) ? el : null;
}

// Refusal is an error for the caller to read, as opposed to a fault of ours.
class Refusal extends Error {}

function element(ref) {
  const el = deref(ref);
  if (!el) throw new Refusal("stale");
  return el;
}

// A field that once held a password stays secret when a page shows it as text.
const secrets = new WeakSet();

function isSecret(el) {
  if (el.localName === "input" && el.type === "password") secrets.add(el);
  return secrets.has(el);
}
