/* eslint-disable no-unused-vars -- each script uses a part of this library */

// A form's fields hide its own members of the same name, so these are taken
// from the prototypes.
const is = (element, selector) => Element.prototype.matches.call(element, selector);
const contains = (outer, inner) => Node.prototype.contains.call(outer, inner);
const parentOf = node => Reflect.get(Node.prototype, 'parentElement', node);
const childrenOf = element => [...Reflect.get(Element.prototype, 'children', element)];

// labelsOf is element.labels, which would search the document each time.
let labelsByControl;
function labelsOf(element) {
  labelsByControl ??= Map.groupBy(document.querySelectorAll('label'), label => label.control);
  return labelsByControl.get(element) ?? [];
}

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
  if (style.display === 'contents') return childrenOf(element).some(isVisible);
  if (!element.checkVisibility({visibilityProperty: true})) return false;
  // Styled boxes hide the real control and draw on its label.
  if (is(element, 'input:is([type=checkbox], [type=radio], [type=file])') && labelsOf(element).some(isVisible)) return true;
  if (!element.checkVisibility({opacityProperty: true})) return false;
  // A live region has no size until it has something to say.
  if (is(element, liveRegions)) return true;
  const box = element.getBoundingClientRect();
  if (box.width <= 1 || box.height <= 1) return style.overflow === 'visible' && childrenOf(element).some(isVisible);
  let {right, bottom} = box;
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    right += outer.scrollLeft;
    bottom += outer.scrollTop;
    const collapsed = (outer.clientHeight <= 1 || outer.clientWidth <= 1) && !is(outer, 'html, body');
    if (collapsed && style.position !== 'fixed' && /hidden|clip/.test(getComputedStyle(outer).overflow)) return false;
  }
  return bottom > 0 && (right > 0 || style.direction === 'rtl');
}

function childFrames() {
  const frames = Map.groupBy(document.querySelectorAll('iframe, frame'), isVisible);
  return [...frames.get(true) ?? [], ...frames.get(false) ?? []];
}

/* eslint-enable no-unused-vars */
