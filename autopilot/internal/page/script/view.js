// Bringing an element or a frame into view for a screenshot.

// boxOf scrolls to an element and gives its place in the window. The middle is
// where fixed bars are least likely to cover it. Of an element taller than its
// pane, only the pixels from offset to offset + shown are drawn.
function boxOf(ref, offset) {
  const el = element(ref);
  if (!isVisible(el)) throw new Refusal("it is not visible");
  el.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const pane = paneOf(el), box = () => el.getBoundingClientRect();
  let shown = 0;
  if (pane && pane.clientHeight < box().height) {
    const top = pane.getBoundingClientRect().top + pane.clientTop;
    pane.scrollBy({ top: box().top + offset - top, behavior: "instant" });
    shown = top + pane.clientHeight - box().top - offset;
  }
  const { x, y, width, height } = box();
  return { x, y, width, height, shown };
}

// paneOf finds what scrolls an element, unless that is the window.
function paneOf(el) {
  const root = document.documentElement;
  while (getComputedStyle(el).position !== "fixed" && (el = drawnParentOf(el)) && el !== root) {
    if (el === document.body && getComputedStyle(root).overflow === "visible") break;
    if (el.scrollHeight > el.clientHeight && /auto|scroll/.test(getComputedStyle(el).overflowY)) return el;
  }
  return null;
}

// viewOf scrolls to a frame and gives its view.
function viewOf(ref) {
  const frame = element(ref);
  frame.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return frameView(frame);
}

/**
 * pointThrough turns a point in a frame into one in this window. However the
 * frame is turned or scaled, its middle is that of its bounding box.
 * @param {HTMLElement} frame
 * @param {number} x
 * @param {number} y
 */
function pointThrough(frame, x, y) {
  let matrix = new DOMMatrix().scale(frame.currentCSSZoom ?? 1);
  for (let el = /** @type {Element} */ (frame); el; el = drawnParentOf(el)) {
    const { rotate, scale, transform } = getComputedStyle(el);
    const steps = [/^\S+deg$/.test(rotate) && `rotate(${rotate})`, scale !== "none" && `scale(${scale.split(" ").slice(0, 2)})`, transform !== "none" && transform];
    matrix = new DOMMatrix(steps.filter(Boolean).join(" ")).multiply(matrix);
  }
  const style = getComputedStyle(frame), box = frame.getBoundingClientRect();
  const across = frame.clientLeft + parseFloat(style.paddingLeft) + x - frame.offsetWidth / 2;
  const down = frame.clientTop + parseFloat(style.paddingTop) + y - frame.offsetHeight / 2;
  return { x: box.left + box.width / 2 + matrix.a * across + matrix.c * down, y: box.top + box.height / 2 + matrix.b * across + matrix.d * down };
}

expose({ boxOf, viewOf });
