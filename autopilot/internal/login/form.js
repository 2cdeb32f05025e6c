// Finds and fills a login form in one document.

const { all, element, refOf, elementAt, focused, drawnParentOf, within, isDressing } = autopilot;

const MIN_SIZE = 10, MIN_OPACITY = 0.1, MIN_BOXES = 4, MAX_BOXES = 10, SHORT_PAGE = 500, TERSE_WORDS = 3;
// A symbol, because a page can give a name to a global with an element's id.
const SENT = Symbol.for("login sent");

/** @param {Element} el @param {string} name read past a form's fields, which hide its own members */
const attributeOf = (el, name) => Element.prototype.getAttribute.call(el, name) ?? "";

/**
 * labelOf gives what a person reads as a field's name.
 * @param {HTMLInputElement} el
 */
function labelOf(el) {
  const labels = [...(el.labels ?? []), ...(el.ariaLabelledByElements ?? [])].map((label) => label.textContent);
  const given = [...labels, ...["aria-label", "placeholder", "title"].map((name) => attributeOf(el, name))].filter((text) => text.trim());
  return given.length ? given : [textBeside(el)];
}

/**
 * textBeside gives the caption of a field that has no label: the text before it, or after a tick.
 * @param {HTMLInputElement} el
 */
function textBeside(el) {
  const side = el.type === "checkbox" ? "nextSibling" : "previousSibling";
  for (const part of ancestry(el).slice(0, 2)) {
    for (let node = part[side]; node; node = node[side]) {
      if (node instanceof Element && (node.matches(`input, button, ${HEADINGS}`) || node.querySelector("input"))) return "";
      const text = node.nodeType === Node.COMMENT_NODE ? "" : node.textContent.trim();
      if (text) return text.length <= MAX_CAPTION ? text : "";
    }
  }
  return "";
}

/** @param {HTMLInputElement} el */
const labelText = (el) => fold(labelOf(el).join(" "));
/** @param {HTMLInputElement} el */
const hints = (el) => fold([...["name", "id", "formcontrolname"].map((name) => attributeOf(el, name)), ...labelOf(el)].join(" "));
const completes = (el, token) => (el.getAttribute("autocomplete") ?? "").toLowerCase().split(/\s+/).includes(token);
const takesText = (el) => el.localName === "input" && ["text", "email", "tel", "number", "password", "search"].includes(el.type);
const ancestry = (el) => (el ? [el, ...ancestry(drawnParentOf(el))] : []);
// On a short page, the text is the caption of a lone field.
const shortPageSays = (pattern) => document.body.innerText.length < SHORT_PAGE && pattern.test(fold(document.body.innerText));
const best = (list, score) => list.reduce((first, el) => (score(el) > score(first) ? el : first), list[0]);

/** @param {HTMLInputElement} el */
function isCode(el) {
  // A field for "password or one-time code" gets the password.
  if (completes(el, "current-password") || (isPassword(el) && PASSWORD.test(hints(el).replace(ONE_TIME_PASSWORD, "")))) return false;
  if (completes(el, "one-time-code")) return !USERNAME.test(hints(el)) || MAYBE_CODE.test(hints(el)) || CODE.test(hints(el));
  return CODE.test(hints(el)) && !NOT_CODE.test(hints(el));
}

/** @param {HTMLInputElement} el */
const looksLikeUsername = (el) => el.type === "email" || completes(el, "username") || completes(el, "email") ||
  ((USERNAME.test(hints(el)) || CONTACT.test(hints(el))) && !MAYBE_CODE.test(hints(el)));
/** @param {HTMLInputElement} el */
const isSearch = (el) => !completes(el, "username") && !isPassword(el) &&
  (NOT_USERNAME.test(hints(el)) && !SUBSCRIBES.test(hints(el)) || (!looksLikeUsername(el) && (el.type === "search" || !!el.closest("search, [role=search]"))));
/** @param {HTMLInputElement} el a password field whose text is being shown */
const isShownPassword = (el) => el.type === "text" && PASSWORD.test(hints(el).replace(ONE_TIME_PASSWORD, "")) &&
  !NOT_PASSWORD.test(labelText(el)) && !isCode(el) && !completes(el, "username");
const isPassword = (el) => el.type === "password" || completes(el, "current-password") ||
  getComputedStyle(el).getPropertyValue("-webkit-text-security") !== "none" || !!globalThis[Symbol.for("login guard")]?.fields.has(el);

// faintness says why a person would not see an element, wherever it is scrolled.
function faintness(el) {
  if (!el.checkVisibility({ visibilityProperty: true })) return "is hidden";
  const { width, height } = el.getBoundingClientRect();
  if (width < MIN_SIZE || height < MIN_SIZE) return "is hidden (too small to see)";
  const opacity = ancestry(el).map((e) => getComputedStyle(e))
    .reduce((product, style) => product * style.opacity * Number(/opacity\(([\d.]+)\)/.exec(style.filter)?.[1] ?? 1), 1);
  return opacity < MIN_OPACITY ? "is hidden (transparent)" : "";
}

function centre(el) {
  const box = el.getBoundingClientRect();
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

// coverOf gives what a click on an element would hit in its place, even after
// scrolling: null if that is nothing, and undefined if the element is reached.
function coverOf(el, isOwn) {
  let hit;
  for (const scroll of [false, true]) {
    if (scroll) el.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    const { x, y } = centre(el);
    hit = elementAt(x, y);
    if (hit && isOwn(hit)) return undefined;
  }
  return hit ?? null;
}

// obstacle says why a person could not type into a field, or is empty.
function obstacle(el) {
  if (el.matches(":disabled")) return "is disabled";
  const faint = faintness(el);
  if (faint) return faint;
  // To fend off autofill, some sites keep a field read-only until it has the focus.
  if (el.readOnly) el.focus({ preventScroll: true });
  if (el.readOnly) return "is read-only";
  const hit = coverOf(el, (hit) => hit === el || isOwnCaption(hit, el));
  if (hit === undefined) return "";
  if (!hit || within(el, hit)) return "is hidden (off the page, or clipped)";
  return `is hidden (covered by <${hit.localName}${hit.id && "#" + hit.id.slice(0, 40)}>)`;
}

const isOwnCaption = (hit, el) => !within(el, hit) && hit.textContent.trim() !== "" &&
  ([...el.labels].some((label) => within(hit, label)) || isDressing(hit, el));
const isUsable = (el) => !obstacle(el);

/**
 * passwordFields gives the inputs that ask for a password, usable or not.
 * @param {HTMLInputElement[]} inputs
 */
function passwordFields(inputs) {
  const masked = inputs.filter((el) => isPassword(el) && !isCode(el));
  const shown = inputs.filter((el) => !isPassword(el) && isShownPassword(el) && !faintness(el) &&
    !masked.some((other) => other.form === el.form && !faintness(other)));
  // Older pages show a text field as a placeholder, and swap in the real one on focus.
  for (const el of shown) {
    if (masked.some((other) => other.form === el.form)) el.focus({ preventScroll: true });
  }
  return [...masked, ...shown];
}

/**
 * usernameScore says how likely a field is to be for the username.
 * @param {HTMLInputElement} el
 */
function usernameScore(el) {
  const text = hints(el);
  const signs = [
    [completes(el, "username"), 8],
    [looksLikeUsername(el), 4],
    [/user|login/.test(text), 1],
    [PERSONAL.test(text) && !/user|login/.test(labelText(el)), -3],
    [SECOND_IDENTIFIER.test(text) && !CONTACT.test(text), -3],
  ];
  return signs.reduce((sum, [isShown, weight]) => sum + (isShown ? Number(weight) : 0), 0);
}

/**
 * findUsername gives the username field that goes with a password field.
 * @param {HTMLInputElement[]} fields @param {HTMLInputElement} password
 */
function findUsername(fields, password) {
  const form = formOf(password);
  const candidates = fields.filter((el) => !isSearch(el) && !NOT_USERNAME.test(completes(el, "username") ? "" : labelText(el)) &&
    (el.form === password.form || !el.form) && isUsable(el));
  const own = candidates.filter((el) => within(el, form));
  // A field outside the form's own part of the page has to say that it is a username.
  const near = own.length ? own : candidates.filter((el) => el.form && usernameScore(el) > 0 && isBefore(el, password));
  return best(near.reverse(), (el) => usernameScore(el) + 2 * Number(isBefore(el, password)));
}

/**
 * chooseForm gives the fields of the likeliest login, and else what the page has in its place.
 * @param {HTMLInputElement[]} passwords the usable ones
 * @param {HTMLInputElement[]} others the other fields that are shown
 * @param {boolean} anyForm whether the caller has named a field, and so vouches for its form
 * @returns {{username?: HTMLInputElement, password?: HTMLInputElement, refused?: string}}
 */
function chooseForm(passwords, others, anyForm) {
  const judged = passwords.map((field) => ({ field, ...passwordPurpose(field) }));
  // Of two masked fields in a login, the one that says so is the password.
  const login = best(judged, ({ field, score }) => score + Number(PASSWORD.test(hints(field))) / 4);
  if (login && (login.score > 0 || anyForm)) {
    const password = login.field;
    const masked = passwords.find((el) => el !== password && within(el, formOf(password)) && USERNAME.test(labelText(el)) && !PASSWORD.test(hints(el)));
    return { password, username: findUsername(others, password) ?? masked };
  }
  const refusedForms = passwords.map(formOf);
  const isCaptioned = others.length === 1 && (shortPageSays(LOG_IN) || shortPageSays(/username/));
  const firstSteps = others
    .filter((el) => !isSearch(el) && (isCaptioned || usernameScore(el) > 0) && !refusedForms.some((form) => within(el, form)) && isUsable(el))
    .map((field) => ({ field, ...usernamePurpose(field) }));
  const first = best(firstSteps, ({ field, score }) => score + usernameScore(field) / 4);
  // Beside a sign-up, a lone field needs a sign of its own that it starts a login.
  if (first && first.score > (login ? 1 : 0)) return { username: first.field };
  return { refused: (login ?? first)?.kind };
}

const isBefore = (a, b) => centre(a).y < centre(b).y - MIN_SIZE || (Math.abs(centre(a).y - centre(b).y) <= MIN_SIZE && centre(a).x < centre(b).x);

// Boxes take a character each, and may be enabled only one after another.
function findBoxes(shown) {
  const narrow = (el) => el.offsetWidth <= 2 * el.offsetHeight && (el.inputMode === "numeric" || ["tel", "number"].includes(el.type) || isCode(el));
  const boxes = shown.filter((el) => el.maxLength === 1 || el.size === 1 || narrow(el) || /\b(digit|character|otp|code).?\d\b/.test(hints(el)));
  return boxes.length >= MIN_BOXES && boxes.length <= MAX_BOXES && isUsable(boxes[0]) ? boxes : [];
}

// Many things are called a code, so a bare one counts only alone on its page.
function findCode(shown) {
  const sure = shown.filter(isCode).find(isUsable);
  const [el] = shown;
  if (sure || shown.length !== 1 || isPassword(el) || NOT_CODE.test(hints(el)) || looksLikeUsername(el)) return sure;
  const signs = [MAYBE_CODE.test(hints(el)), ["code", "token"].includes(el.name || el.id), ASKS_FOR_CODE.test(document.body.innerText),
    el.inputMode === "numeric" || (el.maxLength >= 5 && el.maxLength <= 8), !hints(el).includes("code") && shortPageSays(/\bcode\b/i)];
  return signs.filter(Boolean).length >= 2 && isUsable(el) ? el : undefined;
}

/**
 * nameOf is how a reply names a field, such as "Email (name=user)".
 * @param {HTMLInputElement} el
 */
function nameOf(el) {
  const label = labelOf(el)[0].replace(/\s+/g, " ").trim().slice(0, MAX_CAPTION);
  const key = ["name", "id"].find((name) => attributeOf(el, name)) ?? "type";
  const markup = `${key}=${el[key].slice(0, MAX_CAPTION)}`;
  return label ? `${label} (${markup})` : markup;
}

/** @param {HTMLInputElement} [el] */
const field = (el) => el && { ref: refOf(el), name: nameOf(el), ...centre(el), empty: el.value === "" };

/**
 * survey gives the fields that may be filled, and why others may not.
 * @param {boolean} chosen whether the caller has picked the password field, here or in another frame
 * @param {string} passwordRef that field, if it is here
 * @param {string} usernameRef the username field, if the caller has picked one here
 */
function survey(chosen, passwordRef, usernameRef) {
  const inputs = all("input").filter(takesText);
  const given = passwordRef && element(passwordRef);
  const asking = chosen ? [] : passwordFields(inputs);
  const shown = inputs.filter((el) => !faintness(el));
  const boxes = findBoxes(shown);
  const code = (boxes.length ? boxes : [findCode(shown)]).filter((el) => el && el !== given);
  const passwords = asking.filter((el) => !code.includes(el));
  const others = shown.filter((el) => !isPassword(el) && el !== given && !passwords.includes(el) && !code.includes(el));

  let usable = passwords.filter(isUsable);
  const beside = usernameRef ? usable.filter((el) => within(element(usernameRef), formOf(el))) : [];
  if (beside.length) usable = beside;
  /** @type {ReturnType<typeof chooseForm>} */
  const form = given ? { password: given, username: findUsername(others, given) } : chooseForm(usable, others, beside.length > 0);
  const blocked = !usable.length && best(passwords, (el) => shown.includes(el));
  return {
    username: field(form.username), password: field(form.password), code: code.map(field),
    obstacle: blocked ? obstacle(blocked) : "", refused: form.refused, loading: isLoading(),
  };
}

// inspect judges a field that the caller chose.
function inspect(ref) {
  const el = element(ref);
  if (!takesText(el)) return { obstacle: "is not a one-line text or password input" };
  return { obstacle: obstacle(el), field: field(el), forPassword: isPassword(el) || PASSWORD.test(hints(el)) || /\bpin\b/.test(hints(el)) };
}

// enter focuses a field, and sets its value unless that is null. The checks are
// made again here, in the one turn in which the page cannot act.
function enter(ref, value) {
  const el = element(ref);
  el.focus({ preventScroll: true });
  const why = obstacle(el);
  if (why) return why;
  globalThis[SENT] = false;
  el.form?.addEventListener("submit", () => (globalThis[SENT] = true), { once: true });
  if (value === null) return void el.select();
  const key = (type) => el.dispatchEvent(new KeyboardEvent(type, { bubbles: true, composed: true }));
  el.value = value;
  key("keydown");
  el.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true, inputType: "insertReplacementText" }));
  key("keyup");
  el.dispatchEvent(new Event("change", { bubbles: true }));
  leaveAndReturn(el);
}

// Many forms take a value, or enable their button, only when its field is left.
function leaveAndReturn(el) {
  el.blur();
  el.focus({ preventScroll: true });
}

// lookThrough follows a point in a frame out to this document, which holds the frame.
function lookThrough(ref, x, y) {
  const faint = faintness(element(ref));
  if (faint) return { obstacle: faint };
  const point = autopilot.methods.through(ref, x, y);
  return point.wait ? { obstacle: "is hidden (covered, or off the page)" } : point;
}

/**
 * shownCaption gives a button's words as the page has them.
 * @param {any} el
 */
function shownCaption(el) {
  const slotted = [...el.querySelectorAll("slot")].flatMap((slot) => slot.assignedNodes({ flatten: true })).map((node) => node.textContent);
  const shown = [el.innerText || (el.localName === "input" && el.type !== "image" ? el.value : ""), ...slotted].join(" ").trim();
  const picture = el.matches("input") ? el : el.querySelector("img");
  const said = shown || attributeOf(el, "aria-label") || picture?.alt || attributeOf(el, "title");
  return said.replace(/\s+/g, " ").trim();
}

/** @param {Element} el for a button with no words, its names in the markup and its picture's file name */
function caption(el) {
  const picture = attributeOf(el.querySelector("img") ?? el, "src");
  const fileName = picture.startsWith("data:") ? "" : picture.split("/").at(-1);
  return fold(shownCaption(el) || `${attributeOf(el, "name")} ${attributeOf(el, "id")} ${fileName}`);
}

// A page with no form often sends by a script on a link or a plain element.
function actsAsButton(el) {
  const points = (e) => !!e && getComputedStyle(e).cursor === "pointer";
  if (el.hasAttribute("onclick") && !el.matches("a[href]:not([href^='#'])")) return true;
  if (el.localName === "a") return /^(#?$|javascript:)/i.test(el.getAttribute("href") ?? "");
  return points(el) && !points(drawnParentOf(el));
}

// findButton gives what sends a field's form, or nothing if Enter has to.
function findButton(el) {
  const mayBe = (b) => !faintness(b) && !leadsElsewhere(b) && (!b.form || !el.form || b.form === el.form);
  const isTerse = (b) => caption(b).split(" ").length <= TERSE_WORDS;
  const logsIn = (b) => LOG_IN.test(caption(b));
  const isOther = (b) => !logsIn(b) && [SIGN_UP, CHANGES, SUBSCRIBES, NOT_USERNAME].some((words) => words.test(caption(b)));
  const form = formOf(el);
  const score = (b) => 8 * Number(within(b, form)) + 6 * Number(logsIn(b)) + 4 * Number(GOES_ON.test(caption(b))) -
    16 * Number(isOther(b)) + 2 * Number(isBefore(el, b)) + Number(isTerse(b));
  const choose = (list) => best(list, score);
  const buttons = all(BUTTONS).filter(mayBe);
  const submits = buttons.filter((b) => el.form && b.form === el.form && ["submit", "image"].includes(b.type));
  // One form element may hold a whole page, and the buttons of its other parts.
  if (submits.some((b) => within(b, form) && !isOther(b))) return choose(submits);
  const standIns = all("a, div, span").filter((b) => actsAsButton(b) && isBefore(el, b) && isTerse(b) && mayBe(b));
  const named = [...buttons, ...standIns].filter((b) => !isOther(b) && (logsIn(b) || GOES_ON.test(caption(b))));
  for (const part of ancestry(el)) {
    // What is left is the button of a form that the caller vouched for, such as a sign-up.
    if (submits.length && !within(part, el.form)) return choose(submits);
    const near = named.filter((b) => within(b, part));
    if (near.length) return choose(near);
  }
  if (!el.form && buttons.length === 1) return buttons[0];
}

function prepareToSend(ref) {
  const el = element(ref);
  leaveAndReturn(el);
  if (globalThis[SENT] || el.matches(":disabled") || faintness(el)) return { sent: true };
  const button = findButton(el);
  if (button && !button.matches(":disabled") && coverOf(button, (hit) => within(hit, button) || within(button, hit)) !== undefined) {
    button.click(); // under a cookie banner, say, where a person would use the keyboard
  } else if (!button && el.form?.hasAttribute("action")) {
    HTMLFormElement.prototype.requestSubmit.call(el.form); // Enter does not send a form of several fields
  } else {
    return { button: button && refOf(button) };
  }
  return { sent: true };
}

// isLoading tells a page that is on its way to another from one that has arrived.
const isLoading = () => !!document.body && (shortPageSays(LOADING) ||
  all("[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])").some((el) => !faintness(el)));

const methods = {
  survey, inspect, enter, lookThrough, prepareToSend,
  buttonName(ref) {
    const button = findButton(element(ref));
    return button ? shownCaption(button).slice(0, MAX_CAPTION) || `<${button.localName}> with no words` : "";
  },
  faintness: (ref) => faintness(element(ref)),
  hasFocus: (ref) => document.hasFocus() && focused() === element(ref),
};
return methods[method](...args);
