// Targets: refs, CSS with Playwright's additions, text=, role= and xpath=.

// splitTop splits at a pattern, except inside quotes and brackets. It returns
// the pieces with the separators between them.
function splitTop(text, separator) {
  const sticky = new RegExp(separator.source, "y");
  const pieces = [];
  let start = 0, depth = 0, quote = "";
  for (let i = 0; i < text.length; i++) {
    const c = text[i];
    sticky.lastIndex = i;
    const match = !quote && depth === 0 && sticky.exec(text);
    if (match) {
      pieces.push(text.slice(start, i), match[0]);
      start = i + match[0].length;
      i = start - 1;
    } else if (c === "\\") i += /^([0-9a-f]{1,6} ?|.?)/i.exec(text.slice(i + 1, i + 8))[0].length;
    else if (quote) quote = c === quote ? "" : quote;
    else if ((c === '"' || c === "'") && !/[\p{L}\p{N}]/u.test(text[i - 1] ?? "")) quote = c; // not an apostrophe
    else if (c === "(" || c === "[") depth++;
    else if (c === ")" || c === "]") depth--;
  }
  return [...pieces, text.slice(start)];
}

const piecesOf = (text, separator) => splitTop(text, separator).filter((_, i) => i % 2 === 0).map((piece) => piece.trim());

function unquote(text) {
  try {
    if (text[0] === '"') return JSON.parse(text);
  } catch { /* CSS escapes are laxer than JSON's */ }
  return /^(["']).*\1$/s.test(text) ? text.slice(1, -1).replace(/\\(.)/gs, "$1") : text;
}

// matcher reads /a pattern/, "an exact text", or any part of a text in any case.
function matcher(spec) {
  const pattern = /^\/(.+)\/([imsu]*)$/s.exec(spec);
  if (pattern) {
    const expression = new RegExp(pattern[1], pattern[2]);
    return (text) => expression.test(text);
  }
  if (unquote(spec) === spec) return containing(spec);
  const exact = squeeze(unquote(spec));
  return (text) => text === exact;
}

function containing(part) {
  const lower = squeeze(part).toLowerCase();
  return (text) => text.toLowerCase().includes(lower);
}

// texts keeps each element's text for the length of one call.
let texts = null;

function rawTextOf(el) {
  let text = (texts ??= new Map()).get(el);
  if (text !== undefined) return text;
  text = el.localName === "input" && ["submit", "button", "reset"].includes(el.type) ? el.value : "";
  if (el.localName === "br") text = " ";
  else if (!UNDRAWN.has(el.localName) && el.localName !== "textarea") {
    eachChild(el, (child) => (text += child instanceof Text ? child.data : child instanceof Element ? rawTextOf(child) : ""));
  }
  texts.set(el, text);
  return text;
}

const textOf = (el) => squeeze(rawTextOf(el));

function isSmallestWith(el, test) {
  if (!test(textOf(el))) return false;
  let inChild = false;
  eachChild(el, (child) => (inChild ||= child instanceof Element && test(textOf(child))));
  return !inChild;
}

// byText prefers a whole text to a part of one, and a control to plain text.
// What has no text of its own, such as an icon or a field, is found by name.
function byText(spec, scope) {
  const test = matcher(spec);
  let found = all("*", scope).filter((el) => isSmallestWith(el, test)).map((el) => closest(el, (e) => e.localName !== "slot"));
  const narrow = (keep) => {
    const kept = found.filter((el) => keep(el) && isVisible(el));
    if (kept.length) found = kept;
  };
  if (!found.some(isVisible)) found.push(...all("*", scope).filter((el) => CONTROLS.has(roleOf(el)) && !found.includes(el) && test(nameOf(el, roleOf(el)))));
  narrow((el) => [textOf(el), nameOf(el, roleOf(el))].some((text) => text.toLowerCase() === squeeze(spec).toLowerCase()));
  narrow((el) => closest(el, (e) => isControl(e) || e.localName === "label"));
  return found;
}

function byRole(spec, scope) {
  const parts = /^([\w-]+)\s*(?:\[\s*name\s*=\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/.+\/[imsu]*|[^\]]*?)\s*([is])?\s*\])?$/s.exec(spec);
  if (!parts) throw new Refusal('write a role as role=button[name="Save"]');
  const [, role, name, flag] = parts;
  const found = all("*", scope).filter((el) => (role === "clickable" ? isClickable(el) : roleOf(el) === role));
  if (name === undefined) return found;
  const wanted = squeeze(unquote(name));
  const named = (test, naming = nameOf) => found.filter((el) => test(naming(el, role)));
  if (name[0] === "/") return named(matcher(name));
  const exact = named((text) => text === wanted);
  if (exact.length) return exact;
  const same = (text) => (flag === "s" ? text === wanted : text.toLowerCase() === wanted.toLowerCase());
  const similar = named(same);
  return similar.length ? similar : named(same, plainNameOf);
}

function byXPath(path, scope) {
  const result = document.evaluate(scope !== document && path[0] === "/" ? "." + path : path, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: result.snapshotLength }, (_, i) => result.snapshotItem(i)).filter((node) => node instanceof Element);
}

const ADDED_PSEUDO = /:(visible|has-text|text|text-is)(?![\w-])/;

// compound parses one step of a selector into what the browser can match and
// tests for the rest.
function compound(text) {
  const [first, ...rest] = piecesOf(text, /:/);
  let css = first;
  const tests = [];
  for (const pseudo of rest) {
    const [, name, argument = ""] = /^([\w-]*)(?:\((.*)\))?/s.exec(pseudo);
    const spec = argument.trim();
    const test = addedTest(name, spec);
    css += test ? pseudo.slice(name.length + (pseudo[name.length] === "(" ? argument.length + 2 : 0)) : ":" + pseudo;
    if (test) tests.push(test);
  }
  css ||= "*";
  document.createDocumentFragment().querySelector(css); // throws if malformed
  return { css, matches: (el) => el.matches(css) && tests.every((test) => test(el)) };
}

function addedTest(name, spec) {
  if (name === "visible") return isVisible;
  if (name === "has-text") return ((test) => (el) => test(textOf(el)))(containing(unquote(spec)));
  if (name === "text") return ((test) => (el) => isSmallestWith(el, test))(containing(unquote(spec)));
  if (name === "text-is") return ((test) => (el) => isSmallestWith(el, test))(matcher(JSON.stringify(unquote(spec))));
  if (!ADDED_PSEUDO.test(spec)) return null;
  if (name === "has") return (el) => byCSS(spec, el).length > 0;
  if (!["not", "is", "where"].includes(name)) return null;
  const listed = new Set(byCSS(spec, document));
  return (el) => listed.has(el) !== (name === "not");
}

// byCSS matches from the right, as a browser does, but its combinators cross
// shadow boundaries.
function byCSS(list, scope) {
  const selectors = piecesOf(list, /,/);
  const found = new Set();
  for (const selector of selectors) {
    if (!selector || /[>+~]$/.test(selector)) throw new SyntaxError("a part is missing");
    const parts = splitTop(selector, /\s*[>+~]\s*|\s+/).map((part, i) => {
      if (i % 2) return part.trim();
      return part === "" || part === ":scope" ? { css: "*", matches: (el) => el === scope } : compound(part);
    });
    const matches = (el, i) => {
      if (!parts[i].matches(el)) return false;
      if (i === 0) return true;
      const combinator = parts[i - 1];
      const step = combinator === "+" || combinator === "~" ? (e) => e.previousElementSibling : parentOf;
      for (let other = step(el); other; other = step(other)) {
        if (matches(other, i - 2)) return true;
        if (combinator === ">" || combinator === "+") break;
      }
      return false;
    };
    for (const el of all(parts.at(-1).css, scope)) if (matches(el, parts.length - 1)) found.add(el);
  }
  const inOrder = (a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);
  return selectors.length > 1 ? [...found].sort(inOrder) : [...found];
}

function selectPart(part, scopes) {
  const [, engine, spec] = /^(?:([a-z-]+)\s*=\s*)?(.*)$/s.exec(part);
  if (engine === "nth") return [scopes.at(Number(spec))].filter((el) => el instanceof Element);
  if (engine === "visible") return scopes.filter((el) => el instanceof Element && isVisible(el) === (spec !== "false"));
  if (!spec) throw new Refusal("it is empty");
  return [...new Set(scopes.flatMap((scope) => {
    if (engine === "ref") return deref(spec) || [];
    if (engine === "text" || (!engine && /^["']/.test(spec))) return byText(spec, scope);
    if (engine === "role") return byRole(spec, scope);
    if (engine === "xpath" || (!engine && /^(\(*\/|\.\.)/.test(spec))) return byXPath(spec, scope);
    if (engine === "id" || engine === "data-testid") return all(`[${engine}="${CSS.escape(unquote(spec))}"]`, scope);
    if (engine && engine !== "css") throw new Refusal(`${engine}= is unknown`);
    return byCSS(spec, scope);
  }))];
}

// select takes a >> that ends a target as text, as in text=Next >>.
function select(target) {
  try {
    return piecesOf(target, />>(?=.*[^\s>])/).reduce((scopes, part) => selectPart(part, scopes), [document]);
  } catch (error) {
    if (error.name === "SyntaxError") throw new Refusal("it is not a valid selector");
    throw error;
  }
}
