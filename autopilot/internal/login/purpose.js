// Judges what a form is for. No one sign decides: a login may ask for a new
// password to fend off autofill, and most logins link to a sign-up.

/** @typedef {{score: number, kind: string}} Purpose Above zero it is a login. Kind names the likeliest other purpose. */

const BUTTONS = "button, input[type=submit], input[type=button], input[type=image], [role=button]";
const HEADINGS = "h1, h2, h3, h4, h5, legend, [role=heading], [role=tab][aria-selected=true]";
const MAX_FORM_TEXT = 3000, MAX_BOX_TEXT = 300, MAX_CAPTION = 80;
const OTHER_PURPOSES = { signUp: "a sign-up form", change: "a form to change or reset a password", subscribe: "a newsletter form" };

/** @param {Element} part @param {string} selector */
const shownIn = (part, selector) => all(selector).filter((el) => within(el, part) && !faintness(el));

/** @param {Element} button */
function leadsElsewhere(button) {
  const text = caption(button);
  const { form } = /** @type {HTMLButtonElement} */ (button);
  // A form's only button sends it, even as "Sign in with your card".
  if (form && LOG_IN.test(text) && shownIn(form, BUTTONS).length === 1 && shownIn(form, "input").some(takesText)) return false;
  return GOES_ELSEWHERE.test(text) || FORGOT.test(text);
}

/**
 * sendersIn gives what may send the fields of a part of the page.
 * @param {Element} part
 */
function sendersIn(part) {
  const buttons = shownIn(part, BUTTONS).filter((button) => !leadsElsewhere(button) && (caption(button) || button.type !== "button"));
  const links = shownIn(part, "a, [onclick]").filter((el) => actsAsButton(el) && !leadsElsewhere(el) && caption(el).length <= MAX_CAPTION);
  return buttons.length ? buttons : links.filter((el) => [LOG_IN, SIGN_UP, GOES_ON].some((known) => known.test(caption(el))));
}

/**
 * formOf gives the part of the page that is a field's form. Some pages have no
 * form element, and some have a single one around a login and a sign-up.
 * @param {HTMLInputElement} field
 * @returns {Element}
 */
function formOf(field) {
  const others = all("input").filter((el) => el !== field && takesText(el) && !faintness(el) && !isSearch(el));
  let smallest;
  for (const part of ancestry(field)) {
    const hasSender = sendersIn(part).length > 0;
    if (hasSender) smallest ??= part;
    if (part === field.form) return part;
    if (!hasSender) continue;
    const inside = others.filter((el) => within(el, part));
    if (!isPassword(field) || inside.some((el) => el.form !== field.form)) return smallest;
    if (inside.some((el) => !isPassword(el))) return part;
  }
  return smallest ?? document.body;
}

/**
 * headingOf gives the last heading before a field, unless another form's field lies between them.
 * @param {Element} form @param {Element} field
 */
function headingOf(form, field) {
  let heading = "";
  for (const el of all(`${HEADINGS}, input`)) {
    if (el === field) break;
    if (faintness(el)) continue;
    if (el.localName !== "input") heading = el.textContent;
    else if (takesText(el) && !within(el, form)) heading = "";
  }
  return fold(heading.slice(0, 2 * MAX_CAPTION));
}

/** @param {Element} part */
const textOf = (part) => fold(/** @type {HTMLElement} */ (part).innerText?.slice(0, MAX_FORM_TEXT) ?? "");

/**
 * pitchOf gives the words of a form and of the small box around it, less the labels of its ticks.
 * @param {Element} form
 */
function pitchOf(form) {
  if (form === document.body) return "";
  const fieldCount = shownIn(form, "input").length;
  const isBox = (part) => part !== document.body && part !== document.documentElement &&
    textOf(part).length <= MAX_BOX_TEXT && shownIn(part, "input").length === fieldCount;
  const box = ancestry(form).slice(1, 4).findLast(isBox) ?? form;
  return shownIn(form, "input[type=checkbox]").reduce((text, tick) => text.replace(labelText(tick), ""), textOf(box));
}

/**
 * pointsToLogin tells whether a form has, or is followed by, "Have an account? Log in".
 * @param {Element} form @param {Element} field
 */
function pointsToLogin(form, field) {
  const links = shownIn(document.body, "a").filter((link) => LOG_IN.test(caption(link)));
  return links.some((link) => {
    if (within(link, form)) return HAS_ACCOUNT.test(textOf(form));
    const line = textOf(drawnParentOf(link));
    return isBefore(field, link) && line.length <= MAX_CAPTION && HAS_ACCOUNT.test(line);
  });
}

/** Evidence sums the signs for a login and for each other purpose. */
class Evidence {
  weights = { login: 0, signUp: 0, change: 0, subscribe: 0 };

  /** @param {string} purpose @param {number} weight @param {unknown} isShown */
  add(purpose, weight, isShown = true) {
    if (isShown) this.weights[purpose] += weight;
  }

  /**
   * addWords counts a text that names one purpose. "Log in or register" is a weak sign of a login.
   * @param {string} text @param {number} weight
   */
  addWords(text, weight) {
    if (SUBSCRIBES.test(text) && !/subscriber|abonnes?\b|suscriptor/.test(text)) return this.add("subscribe", weight);
    if (RETURNING.test(text) || HAS_ACCOUNT.test(text)) return this.add("login", weight);
    const other = CHANGES.test(text) || FORGOT.test(text) ? "change" : SIGN_UP.test(text) && "signUp";
    if (LOG_IN.test(text) !== Boolean(other)) this.add(other || "login", weight);
    else if (other === "signUp") this.add("login", weight / 4);
  }

  /** @param {string[]} rivals @returns {Purpose} */
  against(rivals) {
    const strongest = best(rivals, (purpose) => this.weights[purpose]);
    const doubt = rivals.reduce((sum, purpose) => sum + this.weights[purpose], 0);
    return { score: this.weights.login - doubt, kind: doubt ? OTHER_PURPOSES[strongest] : "a form that asks only for an address" };
  }
}

/**
 * generalEvidence is what the button, heading and names of any form say.
 * @param {Element} form @param {HTMLInputElement} field
 */
function generalEvidence(form, field) {
  const evidence = new Evidence();
  const senders = sendersIn(form);
  const captions = senders.map(caption);
  const submits = senders.filter((el) => el.matches("form [type=submit], form [type=image]"));
  // A login often has a second button, to sign up.
  const main = captions.find((text) => LOG_IN.test(text) && !SIGN_UP.test(text)) ?? (submits.length ? submits : senders).map(caption).join(" ");
  const isOneOfTwo = captions.some((text) => text !== main && SIGN_UP.test(text));
  evidence.addWords(main, isOneOfTwo && LOG_IN.test(main) ? 2 : 4);
  evidence.addWords(headingOf(form, field), 2);
  const named = [form, field.form].filter(Boolean).flatMap((el) => ["id", "name", "class", "aria-label"].map((name) => attributeOf(el, name)));
  const action = field.form ? attributeOf(field.form, "action").split("?")[0] : "";
  evidence.addWords(fold([...named, action].join(" ")), 1.5);
  evidence.addWords(fold(`${document.title} ${location.pathname}`), 0.5);

  const ticks = all("input[type=checkbox]").filter((el) => within(el, form)).map(hints);
  evidence.add("login", 2.5, ticks.some((text) => REMEMBER.test(text)));
  evidence.add("signUp", 2, ticks.some((text) => TERMS.test(text)));
  return evidence;
}

/**
 * passwordPurpose judges the form of a password field.
 * @param {HTMLInputElement} password
 * @returns {Purpose}
 */
function passwordPurpose(password) {
  const form = formOf(password);
  const evidence = generalEvidence(form, password);
  const fields = shownIn(form, "input").filter((el) => takesText(el) && !isSearch(el) && !isCode(el));
  const passwords = fields.filter(isPassword);
  const others = fields.filter((el) => !passwords.includes(el) && el !== password);
  const makesNew = others.length ? "signUp" : "change";

  evidence.add("login", 1.5, /^j_password$|log.?[io]n|\bpin\b/i.test(password.name) || /\bpin\b/.test(labelText(password)));
  evidence.add("login", 1.5, passwords.length <= 1);
  evidence.add("login", 2, passwords.length <= 1 && completes(password, "current-password"));
  evidence.add("login", 2.5, shownIn(form, "a, button").some((el) => FORGOT.test(caption(el))));
  evidence.add("login", 1.5, others.some((el) => ISSUED_NUMBER.test(hints(el))));
  // Two masked fields can also be a card number and its PIN.
  const isRepeated = passwords.slice(1).some((el) =>
    REPEATS.test(hints(el)) || SECOND_PASSWORD.test(`${el.name} ${el.id}`) || IS_NEW.test(hints(el)) || completes(el, "new-password"));
  evidence.add(makesNew, isRepeated ? 9 : 3, passwords.length > 1);
  evidence.add(makesNew, 1, completes(password, "new-password"));
  evidence.add(makesNew, 2.5, IS_NEW.test(labelText(password)) || SIGN_UP.test(hints(password)));
  evidence.add(makesNew, 2, PASSWORD_RULE.test(`${labelText(password)} ${textOf(form)}`));
  evidence.add("signUp", 1.5 * Math.min(3, others.filter((el) => PERSONAL.test(hints(el))).length));
  evidence.add("signUp", 1.5 * Math.max(0, others.length - 2));
  evidence.add("signUp", 2, shownIn(form, "select").length > 2);
  evidence.add("signUp", 3, others.slice(1).some((el) => CONTACT.test(hints(el)) && REPEATS.test(hints(el))));
  evidence.add("signUp", 1.5, others.length > 1 && others.some((el) => el.type === "email") && others.some((el) => el.type !== "email" && !NOT_USERNAME.test(hints(el))));
  evidence.add("signUp", 2, pointsToLogin(form, password));
  return evidence.against(["signUp", "change"]);
}

/**
 * usernamePurpose judges a form that has no password field, as the first step of a login has.
 * @param {HTMLInputElement} username
 * @returns {Purpose}
 */
function usernamePurpose(username) {
  const form = formOf(username);
  const evidence = generalEvidence(form, username);
  const fields = shownIn(form, "input").filter((el) => takesText(el) && !isSearch(el));
  const pitch = pitchOf(form);
  const senders = sendersIn(form).map(caption);
  const asksOnlyForAddress = (username.type === "email" || CONTACT.test(hints(username))) && !USERNAME.test(hints(username));

  // Many forms take an address, so that alone is no sign of a login.
  evidence.add("login", 1, !asksOnlyForAddress || !senders.length || senders.some((text) => NEXT_STEP.test(text)));
  evidence.add("login", 1.5, completes(username, "username"));
  // German and Dutch use one word for logging in and for subscribing.
  evidence.add("subscribe", 5, SUBSCRIBES.test(pitch) || OFFERS.test(pitch) || SUBSCRIBES.test(hints(username)));
  evidence.add("subscribe", 2, username.closest("footer, [role=contentinfo], #footer, .footer"));
  evidence.add("signUp", 1.5 * fields.filter((el) => el !== username && PERSONAL.test(hints(el))).length);
  const purpose = evidence.against(["subscribe", "signUp", "change"]);
  if (shownIn(form, "textarea").length) return { score: -1, kind: "a form for a message" };
  return purpose;
}
