// Hovering, dragging and scrolling.

/** nextFrame waits until scroll handlers and observers have run. */
function nextFrame() {
  if (!runsTasks()) return null;
  return new Promise((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, 100);
  });
}

/** nextTask lets the timers that are due run. */
const nextTask = () => (runsTasks() ? delay(0) : null);

/**
 * pointOn scrolls to an element and gives a point of it. It ignores covers, since
 * what is being dragged is often one.
 * @param {string} ref
 * @returns {{x?: number, y?: number, wait?: string}}
 */
function pointOn(ref) {
  const el = element(ref);
  if (!pointsOn(el).length || !takesPointer(el)) el.scrollIntoView({ block: pointsOn(el).length ? "nearest" : "center", inline: "nearest", behavior: "instant" });
  return pointsOn(el)[0] || { wait: "is not visible" };
}

/**
 * spotOn gives the point of an element at an offset from its corner, near an
 * edge, or else in its middle. A list reorders only once an item is past the
 * middle of another, so that is where an item of the same list is dropped.
 * @param {string} ref
 * @param {{offset?: {X: number, Y: number}, edge?: string, source?: string}} spot
 */
function spotOn(ref, { offset, edge, source }) {
  const middle = pointOn(ref), el = element(ref), box = el.getBoundingClientRect();
  if (middle.wait) return middle;
  const side = edge || farSide(deref(source), el);
  const inset = edge ? 0.1 : 0.2;
  const point = offset ? { x: box.left + offset.X, y: box.top + offset.Y } : {
    x: { left: box.left + box.width * inset, right: box.right - box.width * inset }[side] ?? middle.x,
    y: { top: box.top + box.height * inset, bottom: box.bottom - box.height * inset }[side] ?? middle.y,
  };
  if (inView(point.x, point.y)) return point;
  if (!offset) return { x: Math.min(Math.max(point.x, 1), innerWidth - 2), y: Math.min(Math.max(point.y, 1), innerHeight - 2) };
  return { wait: "has that point outside the viewport" };
}

/**
 * farSide names the side of an item that faces away from another of the same list, or gives "".
 * @param {Element | null} source That other item, or its handle.
 * @param {Element} el
 */
function farSide(source, el) {
  const list = source && closest(el, (outer) => within(source, outer));
  if (!list || list === el || list === source) return "";
  const from = closest(source, (part) => drawnParentOf(part) === list), to = closest(el, (part) => drawnParentOf(part) === list);
  const a = from.getBoundingClientRect(), b = to.getBoundingClientRect();
  if (from.localName !== to.localName || b.height > MAX_ROW_HEIGHT || b.height > el.getBoundingClientRect().height * 3) return "";
  if (Math.abs(a.top - b.top) > a.height / 2) return b.top > a.top ? "bottom" : "top";
  return b.left > a.left ? "right" : "left";
}

/**
 * @typedef {object} Scrolling
 * @property {string} [ref] What to scroll. Without it, the page.
 * @property {number} left
 * @property {number} top
 * @property {boolean} [seeking] Moves by less than one screen, so that no row is passed over.
 * @property {boolean} [reveals] Only brings the target into view, if it is out of it.
 */

/**
 * paneFor gives a ref that will outlast a scroll, as that of a row in a virtual list does not.
 * @param {string} ref
 * @param {Scrolling} request
 */
function paneFor(ref, { top, reveals }) {
  const el = element(ref);
  if (isFrame(el) || (reveals && !takesPointer(el))) return ref;
  const grid = closest(el, (outer) => /^(grid|treegrid)$/.test(roleOf(outer)));
  return refOf(grid ?? scrollerOf(el, top ? "y" : "x") ?? el);
}

/**
 * scrollOnce moves a target's pane. With no target it moves what a wheel at the
 * middle of the window would, or else the largest pane that scrolls.
 * @param {Scrolling} request
 */
async function scrollOnce({ ref, left, top, seeking, reveals }) {
  const axis = top ? "y" : "x", page = document.scrollingElement;
  /** @param {Element} pane */
  const moves = (pane) => {
    const before = [pane.scrollLeft, pane.scrollTop];
    const step = seeking ? { left: Math.sign(left) * pane.clientWidth * 0.8, top: Math.sign(top) * pane.clientHeight * 0.8 } : { left, top };
    pane.scrollBy({ ...step, behavior: "instant" });
    return pane.scrollLeft !== before[0] || pane.scrollTop !== before[1];
  };
  const target = ref && element(ref);
  const centre = { x: innerWidth / 2, y: innerHeight / 2 };
  let panes;
  if (target) {
    const hidden = !takesPointer(target);
    target.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    if (reveals && hidden && !scrollerInside(target, axis)) {
      if (isFrame(target)) await loadOf(target);
      await nextFrame();
      return { moved: true, revealed: true };
    }
    if (isFrame(target)) return { frame: ref, ...pointOn(ref) };
    panes = [scrollerOf(target, axis) ?? page];
  } else {
    const middle = elementAt(centre.x, centre.y);
    const around = middle && (scrolls(middle, axis) ? middle : scrollerAround(middle, axis));
    panes = [around, around && scrollerAround(around, axis), page].filter(Boolean);
    if (!panes.some((pane) => canScroll(pane, left, top)) && middle && isFrame(middle)) return { frame: refOf(middle), ...centre };
    if (!panes.some((pane) => canScroll(pane, left, top))) panes = [scrollerInside(document.documentElement, axis)].filter(Boolean);
  }
  const pane = panes.find(moves);
  if (!pane) return target ? pointOn(ref) : self === self.top ? centre : {};
  await nextFrame();
  const [at, max] = top ? [pane.scrollTop, pane.scrollHeight - pane.clientHeight] : [pane.scrollLeft, pane.scrollWidth - pane.clientWidth];
  return { moved: true, top: Math.round(at), max };
}

/**
 * loadOf waits briefly for a frame that loads only once it is in view.
 * @param {any} frame
 */
async function loadOf(frame) {
  if (frame.loading !== "lazy" || frame.contentDocument?.URL !== "about:blank") return;
  await Promise.race([new Promise((done) => frame.addEventListener("load", done, { once: true })), delay(2000)]);
}

/**
 * @param {Element} pane
 * @param {number} left
 * @param {number} top
 */
function canScroll(pane, left, top) {
  if (top) return top < 0 ? pane.scrollTop > 0 : pane.scrollTop + pane.clientHeight < pane.scrollHeight - 1;
  return pane.scrollWidth > pane.clientWidth + 1;
}

/**
 * showSought scrolls to a text or a target if it is drawn, and reports whether it is.
 * Text must be there as whole words: "PO-12" is not in "PO-123".
 * @param {string} sought
 * @param {string} [ref] Only what scrolls with this element counts.
 */
async function showSought(sought, ref) {
  const target = ref && deref(ref);
  const list = target && closest(target, (el) => /^(grid|treegrid|listbox|tree)$/.test(roleOf(el)));
  const scope = list || (target && (scrollerInside(target) ? target : scrollerAround(target))) || document;
  const isTarget = /^(text|role|css|xpath|ref|id|data-testid)=|^[#.[][\w-]|^\/\//.test(sought);
  const escaped = squeeze(sought).replace(/[.*+?^${}()|[\]\\/]/g, "\\$&");
  const spaced = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}]";
  const whole = new RegExp(`(?<!${spaced})${escaped}(?!${spaced})`, "iu");
  const candidates = isTarget ? select(sought) : all("*", scope).filter((el) => isSmallestWith(el, (text) => whole.test(text)));
  const found = candidates.find(isVisible);
  if (!found) return false;
  found.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  await nextFrame();
  return true;
}

/** afterHover waits for a menu that slides or fades in, perhaps after a delay. */
async function afterHover() {
  await nextFrame();
  await stillness(1500);
}

expose({ inView, nextFrame, nextTask, pointOn, spotOn, paneFor, scrollOnce, showSought, afterHover });
