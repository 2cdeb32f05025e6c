// select returns the elements that an XPath matches.
function select(xpath) {
  let result;
  try {
    result = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  } catch (error) {
    throw new Error(error.name === 'TypeError' ? 'the XPath gives a value, not elements' : 'this is not valid XPath 1.0');
  }
  const nodes = Array.from({length: result.snapshotLength}, (_, i) => result.snapshotItem(i));
  if (nodes.some(node => node.nodeType !== Node.ELEMENT_NODE)) {
    throw new Error('the XPath selects text or attributes, not elements');
  }
  return nodes;
}

const liveRegions = 'output, [role~=status], [role~=alert], [role~=log], [aria-live]:not([aria-live=off])';

// isVisible reports whether a person could see an element, after scrolling.
function isVisible(element) {
  const style = getComputedStyle(element);
  if (style.display === 'contents') return [...element.children].some(isVisible);
  if (!element.checkVisibility({visibilityProperty: true})) return false;
  // Styled boxes hide the real control and draw on its label.
  if (element.matches('input:is([type=checkbox], [type=radio], [type=file])') && [...element.labels].some(isVisible)) return true;
  if (!element.checkVisibility({opacityProperty: true})) return false;
  // A live region has no size until it has something to say.
  if (element.matches(liveRegions)) return true;
  const box = element.getBoundingClientRect();
  if (box.width <= 1 || box.height <= 1) return style.overflow === 'visible' && [...element.children].some(isVisible);
  let {right, bottom} = box;
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    right += outer.scrollLeft;
    bottom += outer.scrollTop;
    const collapsed = (outer.clientHeight <= 1 || outer.clientWidth <= 1) && !outer.matches('html, body');
    if (collapsed && style.position !== 'fixed' && /hidden|clip/.test(getComputedStyle(outer).overflow)) return false;
  }
  return bottom > 0 && (right > 0 || style.direction === 'rtl');
}

function childFrames() {
  const frames = Map.groupBy(document.querySelectorAll('iframe, frame'), isVisible);
  return [...frames.get(true) ?? [], ...frames.get(false) ?? []];
}
