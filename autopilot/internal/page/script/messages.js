// What a page says: its alerts, its field errors, and its loose lines of text, any
// of which may be its answer to an action.

/** @typedef {{text: string, kind: string, field?: string, banner?: boolean, minor?: boolean, seen?: boolean}} PageMessage */

const MARKED_MESSAGE = "[role=alert], [role=status], [aria-live], output, " +
  ["error", "invalid", "danger", "negative", "success", "warning", "alert", "toast", "flash", "message", "notif", "snackbar"].map((word) => `[class*=${word} i]`).join(", ");
const NOT_A_MESSAGE = "button, select, textarea, option, svg, nav, [role=button], [role=menu], [role=listbox], [role=tablist], [role=tooltip], [role=combobox], [contenteditable]";
const FORM_CONTROL = "input:not([type=hidden], [type=button], [type=submit]), select, textarea";
const MESSAGE_KINDS = Object.entries({
  error: /\b(errors?|errorlist|errornote|invalid|danger|negative|failure|failed)\b/,
  success: /\b(success|positive)\b/,
  warning: /\b(warning|warn)\b/,
});
const UNEXPLAINED = "The value is marked as invalid.";
const BANNER_CLASS = /\b(alert|toast|toastify|flash|message|messagelist|errornote|notification|notice|snackbar)\b/;

/** The blocks of text that the last look found, each with its text and first node. @type {Map<Element, {text: string, node: Node}> | null} */
let lastBlocks = null;
let lastLookAt = 0;

/**
 * addBlocks finds the elements that hold text of their own.
 * @param {Element} el @param {Map<Element, string>} blocks @param {{left: number, marked: boolean}} search
 */
function addBlocks(el, blocks, search) {
  if (search.left-- <= 0 || UNDRAWN.has(el.localName) || el.matches(NOT_A_MESSAGE) || narratesList(el)) return;
  if (!search.marked && el.matches("label, a[href], li, thead + tbody > tr:only-child:has(> td[colspan]:only-child), tbody:has(> tr:nth-child(3)), thead, [role=row], [role=grid]")) return;
  if (!el.checkVisibility({ visibilityProperty: true }) && getComputedStyle(el).display !== "contents") return;
  /** @type {Element[]} */
  const children = [];
  let own = "";
  eachChild(el, (child) => {
    if (child instanceof Text) own += child.data;
    else if (child instanceof Element) children.push(child);
  });
  const isSentence = own.trim() !== "" && !hasMoreElementsThan(el, 12) && !el.querySelector(`div, p, ul, form, ${FORM_CONTROL}`);
  const text = squeeze(isSentence ? valueText(el) : own);
  if (/[\p{L}\p{N}]/u.test(text) && text.length <= 500) blocks.set(el, text);
  if (!isSentence) for (const child of children) addBlocks(child, blocks, search);
}

/** @returns {Map<Element, string>} */
function textBlocks() {
  const blocks = new Map();
  if (document.body) addBlocks(document.body, blocks, { left: 500, marked: false });
  const search = { left: 1000, marked: true };
  for (const el of all(MARKED_MESSAGE + ", [aria-invalid=true]")) {
    if (attr(el, "aria-invalid") === "true") {
      if (isVisible(el)) blocks.set(el, complaintAbout(el));
    } else if (!hasMoreElementsThan(el, 40) && !showsField(el) && !isRowData(el) && !el.closest(NOT_A_MESSAGE)) {
      if (!closest(el, (e) => blocks.has(e) && e !== document.body && !hasMoreElementsThan(e, 12))) addBlocks(el, blocks, search);
    }
  }
  return blocks;
}

/** @param {Element} el */
const showsField = (el) => [...el.querySelectorAll(FORM_CONTROL)].some((field) => field.checkVisibility());

/**
 * isForScreenReaders spots a box that is clipped to nothing or put off the page.
 * @param {Element} el
 */
function isForScreenReaders(el) {
  const box = el.getBoundingClientRect(), style = getComputedStyle(el);
  const isClipped = box.width <= 1 && box.height <= 1 && (style.overflow !== "visible" || style.clip !== "auto" || style.clipPath !== "none");
  return isClipped || box.right + scrollX < -900;
}

/**
 * isRowData spots a status such as "Failed" in a table, which answers no action.
 * @param {Element} el
 */
function isRowData(el) {
  const row = el.closest("tr, [role=row]");
  return !!row && !row.querySelector("input:not([type=hidden], [type=checkbox]), select, textarea") && !!(row.nextElementSibling ?? row.previousElementSibling) && !el.matches("[role=alert]");
}

/**
 * complaintAbout gives the text that an invalid field names as its error.
 * @param {Element} field
 */
function complaintAbout(field) {
  const ids = attr(field, "aria-errormessage") || attr(field, "aria-describedby") || "";
  const root = /** @type {Document} */ (field.getRootNode());
  const texts = ids.split(/\s+/).map((id) => root.getElementById(id)).filter(Boolean).map(textOf);
  return squeeze(texts.join(" ")) || UNEXPLAINED;
}

/** @param {string} colour */
function isRed(colour) {
  const [red, green, blue, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  return alpha > 0.5 && red > 150 && green < 100 && blue < 100;
}

/**
 * classifyBlock judges a block by its markup and that of the elements close around it.
 * @param {Element} el @param {string} text
 * @returns {PageMessage}
 */
function classifyBlock(el, text) {
  if (attr(el, "aria-invalid") === "true") return { text, kind: "error", field: fieldLabel(el) };
  let kind = "", banner = false, minor = false, unseen = false, red = isRed(getComputedStyle(el).color);
  for (let part = el, level = 0; part && part !== document.body && level < 5; part = drawnParentOf(part), level++) {
    if (hasMoreElementsThan(part, 40) || showsField(part)) break;
    const classes = (attr(part, "class") ?? "").replace(/([a-z])([A-Z])/g, "$1 $2").replace(/_/g, " ").toLowerCase();
    if (/\b(badge|tag|chip|pill)\b/.test(classes)) return { text, kind: "" };
    kind ||= MESSAGE_KINDS.find(([, pattern]) => pattern.test(classes))?.[0] ?? "";
    const isBanner = BANNER_CLASS.test(classes) || part.matches("[role=alert], [role=status], [aria-live]:not([aria-live=off]), output");
    banner ||= isBanner;
    minor ||= isBanner && part !== el && squeeze(valueText(part)).length > 2 * text.length;
    unseen ||= isForScreenReaders(part);
    red ||= banner && isRed(getComputedStyle(part).backgroundColor);
  }
  if (!kind && unseen) return { text, kind };
  if (!kind && red && /\p{L}{2}.*\s/u.test(text)) kind = "error";
  return { text, kind: kind || (banner ? "notice" : ""), banner, minor, field: kind === "error" ? fieldBeside(el) : "" };
}

/** @param {Element} field */
const fieldLabel = (field) => (nameOf(field, "") || attr(field, "name") || "").replace(/^[\s*]+|[\s:*]+$/g, "");

/**
 * fieldBeside names the field that an error stands by, if there is only one.
 * @param {Element} el
 */
function fieldBeside(el) {
  for (let group = drawnParentOf(el), level = 0; group && level < 5 && !group.matches("form, body"); group = drawnParentOf(group), level++) {
    const fields = group.querySelectorAll(FORM_CONTROL);
    if (fields.length) return fields.length === 1 ? fieldLabel(fields[0]) : "";
  }
  return "";
}

/**
 * newMessages lists what has appeared since the last look, and with standing also
 * what was there. First says that this is the first look at the document.
 * @param {boolean} [standing]
 */
function newMessages(standing) {
  const MAX_MESSAGES = 150;
  const before = lastBlocks;
  lastBlocks = new Map();
  lastLookAt = performance.now();
  /** @type {PageMessage[]} */
  const messages = [];
  for (const [el, text] of textBlocks()) {
    const node = linkOf(el, "firstChild");
    const old = before?.get(el);
    const seen = old?.text === text && old.node === node;
    lastBlocks.set(el, { text, node });
    if (standing || !seen) messages.push({ ...classifyBlock(el, text), seen });
  }
  const explained = new Set(messages.filter(({ text }) => text !== UNEXPLAINED).map(({ field }) => field));
  const isKept = (/** @type {PageMessage} */ message, /** @type {number} */ i) =>
    message.text === UNEXPLAINED ? !explained.has(message.field) : message.kind !== "" || i < MAX_MESSAGES;
  const closed = !!lastPressed && (!lastPressed.isConnected || !isVisible(lastPressed) || hasLeftItsRecord(lastPressed));
  return { first: !before, closed, messages: messages.filter(isKept).slice(0, 2 * MAX_MESSAGES), asksForLogin: asksForLogin() };
}

// passOverStandingText comes just before a press. What has appeared since the last look,
// such as the question of a dialog that faded in, is not its answer. An error may be
// the reason why it will do nothing, and stays new.
function passOverStandingText() {
  const FRESH_MS = 30;
  if (!lastBlocks || performance.now() - lastLookAt < FRESH_MS) return;
  for (const [el, text] of textBlocks()) {
    const isNew = lastBlocks.get(el)?.text !== text;
    if (isNew && classifyBlock(el, text).kind !== "error") lastBlocks.set(el, { text, node: linkOf(el, "firstChild") });
  }
}

function asksForLogin() {
  const passwords = [...document.querySelectorAll("input[type=password]")].filter(isVisible);
  return passwords.length === 1 && loginFieldCount(passwords[0]) >= 0;
}

/**
 * loginFieldCount counts the text fields beside a password field, or gives -1 if
 * its form asks for more than a login does.
 * @param {Element} password
 */
function loginFieldCount(password) {
  const form = closest(password, (e) => e.matches("form, dialog, [role=dialog], body"));
  const fields = all(FORM_CONTROL, form ?? document).filter((field) => field !== password && isVisible(field) && !field.matches("[type=checkbox], [type=radio], [type=search], select"));
  const isName = (/** @type {Element} */ field) => field.matches("input") && !isSecret(field) && !field.matches("[type=date], [type=file]");
  const looksLikeUser = (/** @type {Element} */ field) =>
    /user|login|log-in|e-?mail|account|member|\bid\b|benutzer|kennung|identifiant|usu[aá]rio|utente|gebruiker/i.test(["type", "name", "id", "autocomplete"].map((name) => attr(field, name)).join(" ") + " " + nameOf(field, ""));
  const buttons = all("button, [type=submit]", form ?? document).map((button) => nameOf(button, "button")).join("|");
  const saysLogin = /(log|sign) ?(in|on)\b|anmelden|einloggen|connexion|connecter|iniciar|entrar|accedi|inloggen/i.test(buttons);
  const saysOther = /\b(save|create|add|register|sign ?up|update|change|delete|pay|confirm)\b/i.test(buttons);
  if (fields.length > 2 || !fields.every(isName)) return -1;
  return saysLogin || (!saysOther && (fields.length === 0 || fields.some(looksLikeUser))) ? fields.length : -1;
}

expose({ newMessages, asksForLogin });
