// Finds and fills a login form in one document. It runs in the isolated world,
// where the page can neither see it nor change what it calls.
function (method, ...args) {
  const { all, element, refOf, elementAt, focused, drawnParentOf, within, isDressing } = autopilot;

  const USERNAME = /user|login|log in|logon|e.?mail|account|identifier|member|benutzer|usuario|utilisateur|identifiant/;
  const NOT_USERNAME = /search|newsletter|subscri|captcha|coupon|promo|recovery/;
  const PASSWORD = /pass|pwd|\bpw\b|kennwort|contrase|\bpin\b/;
  const CODE = /\bt?otp\b|otpcode|\b2 ?fa\b|\bmfa\b|(two|second|multi).?factor|one.?time|(auth\w*|verif\w*).?code|authenticator|\d.digit code/;
  const MAYBE_CODE = /code\b|token|\bpin\b/;
  const NOT_CODE = /zip|post(al)? ?code|promo|coupon|voucher|gift|discount|product|invit|referr|country|area|captcha|backup|recovery|card|cv[cv]|search/;
  const ASKS_FOR_CODE = /authenticat|verif|two.?(factor|step)|2.?(fa|step)|one.?time|\d.digit|six.digit|security code/i;
  const ASKS_FOR_USERNAME = /sign.?in|log.?in|username/i;
  const GOES_ON = /log ?[io]n|sign ?[io]n|next|continue|submit|verify|confirm|enter|^go$|^ok$|anmelden|weiter|connexion|entrar/;
  const GOES_ELSEWHERE = /\bwith\b(?! (your )?(e.?mail|password|username)$)|\bas\b|\blink\b|forgot|reset|show|hide|cancel|\bback\b|register|sign ?up|create|resend|another|passkey|\bsso\b/;
  const LOADING = /loading|please wait|one moment|redirecting|(signing|logging) (you )?in\b/i;
  const MIN_SIZE = 10, MIN_OPACITY = 0.1, MIN_BOXES = 4, MAX_BOXES = 10, SHORT_PAGE = 500, TERSE_WORDS = 3;
  // A symbol, because a page can give a name to a global with an element's id.
  const SENT = Symbol.for("login sent");

  const attributes = (el, names) => names.map((name) => el.getAttribute(name) ?? "");
  const words = (texts) => texts.join(" ").replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_\s]+/g, " ").trim().toLowerCase();
  const hints = (el) => words([
    ...attributes(el, ["name", "id", "placeholder", "aria-label", "formcontrolname"]),
    ...[...(el.labels ?? [])].map((label) => label.textContent),
    ...(el.ariaLabelledByElements ?? []).map((label) => label.textContent),
  ]);
  const completes = (el, token) => (el.getAttribute("autocomplete") ?? "").toLowerCase().split(/\s+/).includes(token);
  const takesText = (el) => el.localName === "input" && ["text", "email", "tel", "number", "password"].includes(el.type);
  const ancestry = (el) => (el ? [el, ...ancestry(drawnParentOf(el))] : []);
  // On a short page, the text is the caption of a lone field.
  const shortPageSays = (pattern) => document.body.innerText.length < SHORT_PAGE && pattern.test(document.body.innerText);
  const best = (list, score) => list.reduce((first, el) => (score(el) > score(first) ? el : first), list[0]);

  const isCode = (el) => completes(el, "one-time-code") || (CODE.test(hints(el)) && !NOT_CODE.test(hints(el)) && !completes(el, "current-password"));
  const looksLikeUsername = (el) => el.type === "email" || completes(el, "username") || completes(el, "email") || (USERNAME.test(hints(el)) && !MAYBE_CODE.test(hints(el)));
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

  // A login has one password field. A form to sign up or change it has more.
  function findPassword(fields) {
    const alone = (el) => !fields.some((other) => other !== el && other.form === el.form);
    return best(fields, (el) => 4 * Number(alone(el)) + 2 * completes(el, "current-password") - completes(el, "new-password"));
  }

  function findUsername(fields, password) {
    const evidence = (el) => 8 * completes(el, "username") + 4 * looksLikeUsername(el) + Number(/user|login/.test(hints(el)));
    const plausible = fields.filter((el) => completes(el, "username") || !NOT_USERNAME.test(hints(el)));
    if (!password) {
      const captioned = fields.length === 1 && shortPageSays(ASKS_FOR_USERNAME);
      return best(plausible.filter((el) => (captioned || evidence(el)) && isUsable(el)), evidence);
    }
    // The smallest part of the page that holds the password and a candidate is the form.
    for (const part of ancestry(password)) {
      const near = plausible.filter((el) => within(el, part) && (el.form === password.form || !el.form)).filter(isUsable);
      if (near.length) return best(near.reverse(), (el) => evidence(el) + 2 * Number(isBefore(el, password)));
    }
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

  const field = (el) => el && { ref: refOf(el), ...centre(el), empty: el.value === "" };

  // survey gives the fields that may be filled, and why a password field may not.
  // With chosen, the caller has picked the password field, here or in another frame.
  function survey(chosen, chosenRef) {
    const inputs = all("input").filter(takesText), shown = inputs.filter((el) => !faintness(el));
    const given = chosenRef && element(chosenRef), boxes = findBoxes(shown);
    const code = (boxes.length ? boxes : [findCode(shown)]).filter((el) => el && el !== given);
    const passwords = inputs.filter((el) => !chosen && isPassword(el) && !code.includes(el) && !completes(el, "one-time-code"));
    const password = given || findPassword(passwords.filter(isUsable));
    const username = findUsername(shown.filter((el) => !isPassword(el) && el !== password && !code.includes(el)), password);
    const blocked = !password && best(passwords, (el) => shown.includes(el));
    return { username: field(username), password: field(password), code: code.map(field), obstacle: blocked ? obstacle(blocked) : "", loading: isLoading() };
  }

  // inspect judges a field that the caller chose.
  function inspect(ref) {
    const el = element(ref);
    if (!takesText(el)) return { obstacle: "is not a one-line text or password input" };
    return { obstacle: obstacle(el), field: field(el), forPassword: isPassword(el) || PASSWORD.test(hints(el)) };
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

  function caption(el) {
    const slotted = [...el.querySelectorAll("slot")].flatMap((slot) => slot.assignedNodes({ flatten: true }));
    return words([el.innerText || el.value || "", ...slotted.map((node) => node.textContent), ...attributes(el, ["aria-label"])]);
  }

  // A page with no form often sends by a script on a link or a plain element.
  function actsAsButton(el) {
    const points = (e) => !!e && getComputedStyle(e).cursor === "pointer";
    if (el.localName === "a") return /^(#?$|javascript:)/i.test(el.getAttribute("href") ?? "");
    return el.hasAttribute("onclick") || (points(el) && !points(drawnParentOf(el)));
  }

  // findButton gives what sends a field's form, or nothing if Enter has to.
  function findButton(el) {
    const mayBe = (b) => !faintness(b) && !GOES_ELSEWHERE.test(caption(b)) && (!b.form || !el.form || b.form === el.form);
    const isTerse = (b) => caption(b).split(" ").length <= TERSE_WORDS;
    const choose = (list) => best(list, (b) => 4 * Number(GOES_ON.test(caption(b))) + 2 * Number(isBefore(el, b)) + Number(isTerse(b)));
    const buttons = all("button, input[type=submit], input[type=button], input[type=image], [role=button]").filter(mayBe);
    const submits = buttons.filter((b) => el.form && b.form === el.form && ["submit", "image"].includes(b.type));
    if (submits.length) return choose(submits);
    const standIns = all("a, div, span").filter((b) => actsAsButton(b) && isBefore(el, b) && isTerse(b) && mayBe(b));
    const named = [...buttons, ...standIns].filter((b) => GOES_ON.test(caption(b)));
    for (const part of ancestry(el)) {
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
    faintness: (ref) => faintness(element(ref)),
    hasFocus: (ref) => document.hasFocus() && focused() === element(ref),
  };
  return methods[method](...args);
}
