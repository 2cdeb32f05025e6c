// Getting an element ready for trusted input, which the server then sends.
// A result with `wait` says what is in the way; the server asks again.

function sketch(el) {
  const id = attr(el, "id"), classes = attr(el, "class")?.trim().split(/\s+/).slice(0, 2).join(".");
  return { tag: el.localName + (id ? "#" + id : classes ? "." + classes : ""), text: squeeze(el.innerText || "") || givenName(el), ref: refOf(el) };
}

// controlFor goes from a label or a wrapper to the one control that it stands for.
function controlFor(el, css) {
  if (el.matches(css)) return el;
  const labelled = el.closest("label")?.control;
  if (labelled?.matches(css)) return labelled;
  const inside = all(css, el), visible = inside.filter(isVisible);
  return inside.length === 1 ? inside[0] : visible.length === 1 ? visible[0] : el;
}

// The purposes for which an element is sought, each with its way to the element meant.
const PURPOSES = {
  point: (el) => el,
  fill: (el) => fieldFor(el),
  select: (el) => listFor(el),
  attach: (el) => fileInputFor(el),
};

// locate gives the elements that a target could mean: the visible ones if any are.
function locate(target, purpose, withRecord) {
  const found = [...new Set(select(target).map(PURPOSES[purpose]))].filter(Boolean);
  const usable = (el) => isVisible(el) || purpose === "attach" || labelsOf(el).some(isVisible);
  const visible = found.filter(usable);
  const meant = visible.length ? visible : found;
  return { count: meant.length, usable: visible.length > 0, elements: describe(meant.slice(0, 5), withRecord && meant.length === 1) };
}

const inView = (x, y) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;

function pointsOn(el) {
  if (el.localName === "area") {
    const box = imageOf(el).getBoundingClientRect(), coords = el.coords.split(/[\s,]+/).map(Number);
    const mean = (axis) => ((values) => values.reduce((a, b) => a + b) / values.length)(coords.slice(0, el.shape === "circle" ? 2 : undefined).filter((_, i) => i % 2 === axis));
    return [{ x: box.left + mean(0), y: box.top + mean(1) }].filter(({ x, y }) => inView(x, y));
  }
  return boxesOf(el).slice(0, 3).flatMap((box) => {
    const left = Math.max(box.left, 0), top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left, height = Math.min(box.bottom, innerHeight) - top;
    if (width <= 0 || height <= 0) return [];
    return [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]].map(([across, down]) => ({ x: left + width * across, y: top + height * down }));
  });
}

// reaches reports whether a click that lands on hit is one on el.
function reaches(hit, el) {
  if (!hit) return false;
  if (within(hit, el) || labelsOf(el).some((label) => within(hit, label))) return true;
  if (isOwnFace(hit, el)) return true;
  // Text that is slotted into a shadow root is hit as its host.
  if (shadowOf(hit) && within(el, hit) && el.querySelector("slot")) return true;
  if (el.localName === "label" && hit === el.control) return true;
  const control = closest(el, (e) => e.matches("button, a[href], [role=button], [role=link]"));
  return !!control && within(hit, control);
}

// isDressing reports whether cover is a field's own placeholder or styled face.
function isDressing(cover, field) {
  const wrapper = parentOf(parentOf(field) || field), style = getComputedStyle(cover);
  return wrapper && wrapper !== document.body && within(cover, wrapper) && style.position !== "fixed" &&
    style.backgroundColor === "rgba(0, 0, 0, 0)" && cover.offsetHeight <= 2 * field.offsetHeight;
}

function isMoving(el) {
  return el.getRootNode().getAnimations().concat(el.getRootNode() === document ? [] : document.getAnimations()).some(({ playState, effect }) =>
    playState === "running" && effect?.target && !effect.pseudoElement && effect.getComputedTiming().endTime < 2000 && within(el, effect.target) &&
    effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => /^(transform|translate|left|right|top|bottom|margin|height|width|maxHeight)/.test(key))));
}

/**
 * aim scrolls to an element and finds a point at which it takes the pointer.
 * @param {any} el
 * @param {{enabled?: boolean, typing?: boolean}} needs
 * @returns {{x?: number, y?: number, wait?: string, cover?: object}}
 */
function aim(el, { enabled, typing }) {
  if (enabled && closest(el, (e) => e.localName !== "fieldset" && isDisabled(e))) return { wait: "is disabled" };
  const inner = el.localName === "label" ? el.control : shadowOf(el) && controlFor(el, "button, input");
  if (enabled && inner && isDisabled(inner)) return { wait: "is disabled" };
  const faces = [el, ...facesOf(el), ...labelsOf(el)].filter(isVisible);
  if (!faces.length) return { wait: "is not visible" };
  if (!typing && isMoving(el)) return { wait: "is still moving" };
  let cover = null;
  // Each alignment gets out from under a different sticky bar.
  for (const block of [null, "center", "end", "start"]) {
    for (const face of faces) {
      if (block) (face.localName === "area" ? imageOf(face) : face).scrollIntoView({ block, inline: "center", behavior: "instant" });
      for (const point of pointsOn(face)) {
        const hit = elementAt(point.x, point.y);
        if (reaches(hit, el) || (typing && hit && isDressing(hit, el))) return point;
        if (block) cover ??= hit;
      }
    }
  }
  if (!cover) return { wait: "is outside the viewport" };
  if (getComputedStyle(el).pointerEvents === "none") return typing ? pointsOn(el)[0] || {} : { wait: "ignores the pointer (pointer-events: none)" };
  return { wait: "is covered by", cover: sketch(cover) };
}

// frameView gives the place in the window, and the scale, of what a frame shows.
function frameView(frame) {
  const style = getComputedStyle(frame), box = frame.getBoundingClientRect(), scale = box.width / frame.offsetWidth || 1;
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

// through turns a point in a frame into one in this document, which holds the frame.
function through(ref, x, y) {
  const frame = element(ref);
  let hit = null;
  for (const scroll of [false, true]) {
    if (scroll) frame.scrollIntoView({ block: y < innerHeight ? "start" : "end", inline: "nearest", behavior: "instant" });
    const point = pointThrough(frame, x, y);
    hit = elementAt(point.x, point.y);
    if (hit === frame) return point;
  }
  return hit ? { wait: "is covered by", cover: sketch(hit) } : { wait: "is outside the viewport" };
}

// watch is what has happened since the server began an action.
let watch = { timer: 0 };

/** @param {Element | null} el The element that is about to be pressed, if any. */
function begin(el) {
  watch.changes?.disconnect();
  const tick = tickBehind(el ?? focused());
  watch = { el, tick, wasTicked: tickState(tick), timer: setTimeout(() => {}) };
  if (!el) {
    const own = watch;
    own.changes = new MutationObserver((records) => (own.reacted ||= records.some((record) => record.target !== focused())));
    own.changes.observe(document, { subtree: true, childList: true, attributeFilter: ["hidden", "style", "open"] });
  }
  // The event does not leave a shadow root.
  (el ?? focused())?.getRootNode().addEventListener("invalid", noteInvalid, true);
}

/**
 * checkPress follows a press. The page can change between aiming and pressing, so
 * the press is withheld from anything else that it would land on.
 * @param {PointerEvent} event
 */
function checkPress(event) {
  if (!watch.el || !event.isTrusted) return;
  const target = /** @type {Element} */ (event.composedPath()[0]);
  if (event.type === "pointerdown" && !watch.pressed) {
    const hit = elementAt(event.clientX, event.clientY);
    const lands = (reaches(hit, watch.el) || reaches(target, watch.el)) && !hasLeftItsRecord(watch.el);
    watch.pressed = hit ?? target;
    watch.missed = !lands && sketch(hit || document.documentElement);
    watch.modifiers = { altKey: event.altKey, ctrlKey: event.ctrlKey, metaKey: event.metaKey, shiftKey: event.shiftKey };
    watch.leftField = filledFields.has(/** @type {HTMLInputElement} */ (focused()));
    if (watch.leftField && watch.el.matches("button, a[href], input, [role=button]")) {
      watch.selector = selectorOf(watch.el);
      watch.identity = identityOf(watch.el);
    }
  }
  if (event.type === "pointerup" && !watch.missed) {
    noteRelease(event);
    watch.changed = changedFields();
  }
  const isClick = event.type === "click";
  watch.clicked ||= isClick && reaches(target, watch.owed || watch.el);
  const isStray = isClick && watch.owed && !watch.clicked;
  if (!watch.missed && !isStray) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function listen() {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu"]) {
    addEventListener(type, checkPress, true);
  }
  addEventListener("pointermove", notePointer, true);
  addEventListener("input", noteEdit, true);
  addEventListener("invalid", noteInvalid, true);
}

const notePointer = (event) => (watch.pointer = { x: event.clientX, y: event.clientY });
const pointerIsAt = (x, y) => !!watch.pointer && Math.abs(watch.pointer.x - x) < 3 && Math.abs(watch.pointer.y - y) < 3;

function noteNavigation(event) {
  watch.navigated = true;
  watch.download ||= event.downloadRequest !== null;
  watch.wake?.();
}

globalThis.navigation?.addEventListener("navigate", noteNavigation);

// A sandboxed frame with no scripts runs no tasks for us either.
const runsTasks = () => matchMedia("(scripting: enabled)").matches;

/**
 * afterAction lets the tasks that an action queued run, and says what came of it and
 * what it left unfinished. Timer ids are consecutive, so a gap shows that the page
 * set one: then it waits up to linger milliseconds for a sign of what the timer does.
 * @param {number} linger
 */
async function afterAction(linger) {
  if (watch.choice) choose(watch.choice.el, watch.choice.options); // the page swallowed the key
  const lost = deliverClick();
  let timers = false;
  if (runsTasks()) {
    timers = watch.timer > 0 && setTimeout(() => {}) > watch.timer + 1;
    if (timers && linger > 0 && !watch.navigated && !watch.missed) {
      const observer = new MutationObserver(() => watch.wake?.());
      observer.observe(document, { subtree: true, childList: true, characterData: true });
      await new Promise((wake) => setTimeout((watch.wake = wake), linger));
      observer.disconnect();
    }
    await scheduler.postTask(() => {});
  }
  watch.changes?.disconnect();
  const changed = watch.fill ? await readBack(watch.fill, timers || !!watch.reacted) : watch.changed;
  if (linger > 0) forgetChangedFields();
  if (watch.el && focused()?.matches("[role=combobox]")) noteEditedRow(focused());
  acceptEdits();
  const { el, tick, wasTicked, missed, download, invalid, fill } = watch;
  watch = { timer: linger > 0 && runsTasks() ? setTimeout(() => {}) : 0 };
  labels = texts = null; // the page has changed since this call began
  const ticked = tick?.isConnected ? tickState(tick) : undefined;
  const tickedByKey = !el && ticked !== undefined && ticked !== wasTicked;
  const view = newMessages();
  view.messages.push(...stoppedFields(invalid, el));
  return {
    download, changed, lost, view,
    filled: !!fill,
    ticked: el || tickedByKey ? ticked : undefined,
    tick: tickedByKey ? describe([tick], true)[0] : undefined,
    busy: timers || (linger > 0 && document.getAnimations().length > 0),
    missed: missed || undefined,
    blank: document.scripts.length > 0 && !hasContent(document.body),
  };
}

function hasContent(node) {
  if (node instanceof Text) return node.data.trim() !== "";
  if (!(node instanceof Element) || UNDRAWN.has(node.localName)) return false;
  let found = LEAVES.has(node.localName) || node.localName === "button";
  eachChild(node, (child) => (found ||= hasContent(child)));
  return found;
}

let lastPressed = null;

function preparePointer(ref, press) {
  const el = element(ref), point = aim(el, { enabled: press });
  if (press) lastPressed = el;
  if (press && !point.wait) passOverStandingText();
  listen();
  begin(press && !point.wait ? el : null);
  return point;
}

function prepareKeys() {
  listen();
  begin(null);
}

function focus(el) {
  let host = el;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  host.focus({ preventScroll: true });
  return within(focused(), host) || within(host, focused() === document.body ? null : focused());
}
