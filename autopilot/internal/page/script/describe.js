// What a reply or a recording says of an element, so that it can be found again.

// selectorOf prefers what an author names, and falls back to position.
function selectorOf(el) {
  const root = el.getRootNode();
  const tag = CSS.escape(el.localName);
  const quoted = (name) => attr(el, name) && `[${name}="${attr(el, name).replace(/["\\]/g, "\\$&").replace(/\n/g, "\\a ")}"]`;
  const name = quoted("name") && tag + quoted("name");
  const named = [quoted("data-testid"), attr(el, "id") && "#" + CSS.escape(attr(el, "id")), name, name && quoted("value") && el.type === "radio" && name + quoted("value")];
  // Upload widgets add their input wherever it suits them.
  const upload = el.matches("input[type=file]") ? ["input[type=file]", shapeOf(el) + "[type=file]"] : [];
  const own = [...named, ...upload].find((css) => css && root.querySelectorAll(css).length === 1);
  if (own) return root instanceof ShadowRoot ? `${selectorOf(root.host)} ${own}` : own;
  const parent = parentOf(el);
  if (!parent || el === document.body) return tag;
  let position = 1;
  for (let other = el.previousElementSibling; other; other = other.previousElementSibling) {
    if (other.localName === el.localName) position++;
  }
  return `${selectorOf(parent)} > ${tag}:nth-of-type(${position})`;
}

// surroundings is the text that tells an element from others of its name.
function surroundings(el) {
  const group = closest(drawnParentOf(el), (e) => ["row", "listitem", "group", "radiogroup", "article", "dialog", "region", "form"].includes(roleOf(e)));
  return (group && (givenName(group) || (roleOf(group) !== "form" && squeeze(group.innerText || "")))) || cardText(el);
}

// cardText stands in where rows are plain elements. It is the text, outside
// controls and labels, of the nearest small ancestor that has any.
function cardText(el) {
  const plainText = (parent) => {
    let text = "";
    eachChild(parent, (child) => {
      if (child instanceof Text) text += child.data;
      else if (child instanceof Element && !UNDRAWN.has(child.localName) && child.localName !== "label" && !CONTROLS.has(roleOf(child))) text += ` ${plainText(child)} `;
    });
    return text;
  };
  let card = el;
  for (let level = 0; level < 4; level++) {
    card = drawnParentOf(card);
    if (!card || card === document.body || card.getElementsByTagName("*").item(100)) break;
    const text = squeeze(plainText(card));
    if (text) return text;
  }
  return "";
}

// headingOf gives the text of the last visible heading before an element.
function headingOf(el, headingsIn) {
  const root = el.getRootNode(), headings = headingsIn(root);
  let before = 0, after = headings.length;
  while (before < after) {
    const middle = (before + after) >> 1;
    if (headings[middle].compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING) before = middle + 1;
    else after = middle;
  }
  return before ? textOf(headings[before - 1]) : root instanceof ShadowRoot ? headingOf(root.host, headingsIn) : "";
}

function remembering(compute) {
  const known = new Map();
  return (key) => (known.has(key) || known.set(key, compute(key)), known.get(key));
}

/**
 * describe gives the fields of the server's Element, for each of a list.
 * @param {Element[]} elements
 * @param {boolean} [withRecord] Whether to read the cells around each, which takes longer.
 */
function describe(elements, withRecord) {
  const MAX_TWINS = 10, names = new Map();
  const peers = remembering((role) => byRole(role, document)), groupOf = remembering(surroundings);
  const headingsIn = remembering((root) => [...root.querySelectorAll("h1, h2, h3, h4, h5, h6, [role=heading]")].filter((el) => el.checkVisibility()));
  const twinsOf = (role, name) => {
    const twins = [];
    for (const el of peers(role)) {
      if (!names.has(el)) names.set(el, nameOf(el, role));
      if (names.get(el) === name && isVisible(el) && twins.push(el) === MAX_TWINS) break;
    }
    return twins;
  };
  return elements.map((el) => {
    const named = (e) => CONTROLS.has(roleOf(e)) && NAMED_BY_CONTENT.has(roleOf(e));
    const control = (!shownRole(el) && (closest(el, named) || el.closest("label")?.control)) || el;
    const role = /^[\w-]*/.exec(shownRole(control))[0];
    const name = nameOf(control, role || "clickable");
    const twins = role ? twinsOf(role, name) : [], under = headingOf(el, headingsIn);
    return {
      ref: refOf(el), role, name, plainName: plainNameOf(control, role || "clickable"), selector: selectorOf(el), within: groupOf(el), under, twins: twins.length,
      needsHeading: twins.some((twin) => twin !== control && groupOf(twin) === groupOf(el) && headingOf(twin, headingsIn) !== under),
      visible: isVisible(el), password: isSecret(el), ticked: tickState(tickBehind(el)),
      loginFields: isSecret(el) && loginFieldCount(el) >= 0 ? loginFieldCount(el) + 1 : 0,
      inRow: !!dataRowOf(el) || !!closest(el, (e) => e.matches("li, article, [role=listitem]")),
      record: withRecord ? wholeRecord(el) : undefined,
    };
  });
}
