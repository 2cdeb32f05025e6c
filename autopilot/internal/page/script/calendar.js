// Date pickers that a page draws itself: a text field, and a calendar under it.

const CALENDAR_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru"];

/** @param {any} el */
function isDatePicker(el) {
  if (el.localName !== "input" || el.type !== "text") return false;
  if (/^(grid|dialog)$/.test(attr(el, "aria-haspopup")) || dateFormatOf(el)) return true;
  const marks = [el, parentOf(el), parentOf(parentOf(el) ?? el), el.previousElementSibling?.type === "hidden" && el.previousElementSibling].map((part) => part && attr(part, "class"));
  const named = /date.?(time.?)?(range.?)?(pick|editor)|calendar|flatpickr|-picker\b/i.test([...marks, attr(el, "aria-roledescription"), attr(el, "data-provide")].join(" "));
  return named || (el.readOnly && /date|datum|fecha/i.test([nameOf(el, "textbox"), el.name, el.id, ...marks].join(" ")));
}

/**
 * dateFormatOf reads the order of a date's parts from a pattern or an example
 * that the field shows, and gives it as in "dd.mm.yyyy", or "".
 * @param {HTMLInputElement} input
 */
function dateFormatOf(input) {
  for (const sample of [attr(input, "data-date-format"), input.placeholder, input.value]) {
    const match = /(?<![\p{L}\d])([a-z]{1,4}|\d{1,4})([./-] ?)([a-z]{1,2}|\d{1,2})\2([a-z]{1,4}|\d{1,4})(?![\p{L}\d])/iu.exec(sample ?? "");
    if (!match) continue;
    const parts = [match[1], match[3], match[4]].map(datePartOf);
    // In an example, the part that is not the day or the year is the month.
    if (parts[0] === "yyyy" && !parts[1] && parts[2] !== "mm") parts[2] = "dd";
    const format = parts.map((part) => part || (parts.includes("dd") ? "mm" : ""));
    if (["d", "m", "y"].every((letter) => format.some((part) => part[0] === letter))) return format.join(match[2]);
  }
  return "";
}

/** @param {string} token */
function datePartOf(token) {
  if (/^(\d{4}|yyyy|aaaa|jjjj|rrrr)$/i.test(token)) return "yyyy";
  if (/^(yy|aa)$/i.test(token)) return "yy";
  if (/^(dd?|jj?|tt?|gg?)$/i.test(token) || Number(token) > 12) return "dd";
  return /^mm?$/i.test(token) ? "mm" : "";
}

/**
 * @typedef {{year: number, month: number, day: number}} Day
 * @param {string} text
 * @returns {Day | null}
 */
function parseISODate(text) {
  const match = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text.trim());
  if (!match) return null;
  const [year, month, day] = match.slice(1).map(Number);
  if (new Date(Date.UTC(year, month - 1, day)).getUTCMonth() !== month - 1) throw new Refusal(`there is no date ${match[0]}`);
  return { year, month, day };
}

/**
 * planDate says what to type for a date: an ISO date is written as the field asks.
 * @param {string} ref
 * @param {string} text
 */
function planDate(ref, text) {
  const el = element(ref), date = parseISODate(text), format = dateFormatOf(el);
  if (el.readOnly && !date) throw new Refusal("it takes a date only from its calendar; write it like 2031-12-24");
  const [year, month, day] = text.trim().split("-");
  const typed = date && format ? format.replace("yyyy", year).replace("yy", year.slice(2)).replace("mm", month).replace("dd", day) : text;
  return { typed, before: el.value, readOnly: el.readOnly, isISO: !!date, knownFormat: !!format };
}

/**
 * prepareDate is prepareFill without its reading back, since a picker rewrites a date.
 * @param {string} ref
 * @param {string} text
 */
function prepareDate(ref, text) {
  const ready = prepareFill(ref, text);
  watch.fill = null;
  return ready;
}

/**
 * dateMismatch gives what a field holds, if that cannot be a date in any order of its parts.
 * @param {string} ref
 * @param {string} text
 */
function dateMismatch(ref, text) {
  const el = element(ref), holds = el.value;
  /** @param {string} date */
  const numbersOf = (date) => (date.match(/\d+/g) ?? []).map((digits) => Number(digits) % 100);
  const held = numbersOf(holds), month = monthIn(holds);
  if (month) held.push(month);
  const missing = numbersOf(text).some((number) => !held.includes(number) || !held.splice(held.indexOf(number), 1));
  const rejected = attr(el, "aria-invalid") === "true" && text.trim() !== "";
  return missing || rejected || !holds !== !text.trim() ? { holds } : null;
}

/**
 * monthIn gives the number of the first month that a text names, or 0.
 * @param {string} text
 */
function monthIn(text) {
  const numbered = /(\d{1,2})\s*[月월]/.exec(text);
  if (numbered) return Number(numbered[1]);
  const months = monthNames(/^[a-z]{2,3}\b/i.exec(document.documentElement.lang)?.[0]);
  return (text.toLowerCase().match(/\p{L}+/gu) ?? []).map((word) => months.get(word)).find(Boolean) ?? 0;
}

/** @type {Map<string | undefined, Map<string, number>>} */
const monthNamesByLanguage = new Map();

/**
 * monthNames has the number of each month by its names, which are slow to work out.
 * @param {string | undefined} pageLanguage
 */
function monthNames(pageLanguage) {
  if (monthNamesByLanguage.has(pageLanguage)) return monthNamesByLanguage.get(pageLanguage);
  /** @type {Map<string, number>} */
  const months = new Map();
  for (const language of [pageLanguage, ...CALENDAR_LANGUAGES].filter(Boolean).reverse()) {
    for (const month of /** @type {const} */ (["short", "long"])) {
      const format = new Intl.DateTimeFormat(language, { month });
      for (let i = 0; i < 12; i++) months.set(format.format(new Date(2001, i, 15)).toLowerCase().replace(".", ""), i + 1);
    }
  }
  monthNamesByLanguage.set(pageLanguage, months);
  return months;
}

/**
 * calendarNear finds the open calendar that is closest to a field.
 * @param {Element} field
 */
function calendarNear(field) {
  const days = all("*").filter((el) => !el.firstElementChild && /^\s*([12]?\d|3[01])\s*$/.test(el.textContent) && el.localName !== "option" && isDrawn(el));
  /** @param {Element} el */
  const headingOfCalendar = (el) => {
    const texts = textNodesIn(el).map((node) => node.data);
    return [...all("select, input", el).filter((part) => part !== field).map((part) => valueOf(part, "")), ...texts].join(" ");
  };
  const calendars = [];
  for (const mark of days.filter((el) => el.textContent.trim() === "15")) {
    const grid = closest(mark, (el) => days.filter((day) => within(day, el)).length >= 28);
    const root = grid && closest(grid, (el) => /\b\d{4}/.test(headingOfCalendar(el)) && monthIn(headingOfCalendar(el)) > 0);
    if (!root || root === document.body) continue;
    const heading = headingOfCalendar(root);
    const cells = days.filter((day) => within(day, grid));
    calendars.push({ root, cells, month: monthIn(heading), year: Number(/\b\d{4}/.exec(heading)[0]) });
  }
  /** @param {{root: Element}} calendar */
  const distance = ({ root }) => {
    const a = root.getBoundingClientRect(), b = field.getBoundingClientRect();
    return Math.max(0, a.top - b.bottom, b.top - a.bottom) + Math.max(0, a.left - b.right, b.left - a.right);
  };
  return calendars.filter((calendar) => distance(calendar) < 400).sort((a, b) => distance(a) - distance(b))[0];
}

/**
 * calendarStep says what to click next: the day, or a button that turns the calendar towards it.
 * @param {string} ref
 * @param {string} text An ISO date.
 * @returns {{ref?: string, yearField?: string, turnsYear?: boolean, monthsAway: number} | null} Null if no calendar is open.
 */
function calendarStep(ref, text) {
  const field = element(ref), date = parseISODate(text), calendar = calendarNear(field);
  if (!calendar) return null;
  const monthsAway = (date.year - calendar.year) * 12 + date.month - calendar.month;
  if (monthsAway === 0) return { ref: refOf(dayCell(calendar.cells, date.day)), monthsAway };
  const towards = monthsAway > 0 ? /next|forward|right|suiv|weiter|nächst|siguiente|[›»>→]/i : /prev|back|left|préc|zurück|vorherig|anterior|[‹«<←]/i;
  /** @param {Element} el */
  const aboutOf = (el) => [attr(el, "class"), givenName(el), fallbackName(el), el.firstElementChild ? "" : el.textContent].join(" ");
  const scope = closest(calendar.root, (el) => all("*", el).some((part) => towards.test(aboutOf(part)) && !/\d/.test(part.textContent)));
  const buttons = all("*", scope ?? calendar.root).filter((el) => (isControl(el) || el.localName === "a" || listening.has(el)) && isDrawn(el) && !/\d/.test(el.textContent) && towards.test(aboutOf(el)));
  /** @param {Element} el */
  const turnsYears = (el) => /year|super|double|jahr|année|año/i.test(aboutOf(el)) || (buttons.length > 1 && /[«»]/.test(el.textContent));
  const button = (Math.abs(monthsAway) >= 12 && buttons.find(turnsYears)) || buttons.find((el) => !turnsYears(el));
  /** @param {any} el */
  const setsYear = (el) => el !== field && isDrawn(el) && !el.disabled && !el.readOnly && valueOf(el, "") === String(calendar.year) &&
    (el.localName === "input" || optionsFor(el, String(date.year)).length > 0);
  const yearField = Math.abs(monthsAway) >= 12 && all("select, input", calendar.root).find(setsYear);
  return { ref: button && refOf(button), yearField: yearField ? refOf(yearField) : "", turnsYear: !!button && turnsYears(button), monthsAway };
}

/**
 * dayCell skips the days of the months before and after, and week numbers.
 * @param {Element[]} cells
 * @param {number} day
 */
function dayCell(cells, day) {
  const days = cells.filter((el) => !/week.?(num|no\b)|wk|week-col/i.test(attr(el, "class") ?? "") && roleOf(el) !== "rowheader");
  let next = 1;
  const cell = days.find((el) => Number(el.textContent) === next && next++ === day);
  if (!cell) throw new Refusal("its calendar does not show that day");
  const isBarred = (/** @type {Element} */ el) => isDisabled(el) || /disabled|unselectable/i.test(attr(el, "class") ?? "");
  if ([cell, parentOf(cell)].some(isBarred)) throw new Refusal("its calendar does not offer that day");
  return cell;
}

/**
 * calendarButton finds the icon at the end of a field that opens its calendar.
 * @param {string} ref
 */
function calendarButton(ref) {
  const field = element(ref);
  const button = all("*", faceOf(field)).find((el) => el !== field && !within(field, el) && isControl(el) && isDrawn(el) && !/clear|close/i.test(attr(el, "class") ?? ""));
  return button && refOf(button);
}

/**
 * startsRange reports whether a field is followed by the empty end of its range, which its calendar waits for.
 * @param {Element} field
 */
function startsRange(field) {
  const marked = [field, parentOf(field), parentOf(parentOf(field) ?? field)].filter((el) => el && /range/i.test(attr(el, "class") ?? ""));
  const fields = marked.flatMap((el) => all("input", el));
  return fields.slice(fields.indexOf(field) + 1).some((/** @type {any} */ other) => other !== field && !other.value);
}

/**
 * calendarIsInTheWay reports whether a calendar floats open by a field, where Escape can close it and no dialog.
 * @param {string} ref
 */
function calendarIsInTheWay(ref) {
  const field = element(ref), root = !closest(field, (el) => el.matches(DIALOGS)) && !startsRange(field) && calendarNear(field)?.root;
  return !!root && !!closest(root, (el) => !within(field, el) && /fixed|absolute/.test(getComputedStyle(el).position));
}

/** holdSubmit keeps the Enter key that ends an entry from also sending the form. */
function holdSubmit() {
  /** @param {Event} event */
  const hold = (event) => {
    const field = /** @type {HTMLInputElement} */ (focused());
    const byDefaultButton = event.type === "click" && /** @type {HTMLButtonElement} */ (event.target).type === "submit" && field?.form;
    if (event.type !== "submit" && !byDefaultButton) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const held = new AbortController();
  for (const type of ["submit", "click"]) addEventListener(type, hold, { capture: true, signal: held.signal });
  addEventListener("keyup", () => held.abort(), { capture: true, signal: held.signal });
  setTimeout(() => held.abort(), 2000);
}

expose({ planDate, prepareDate, dateMismatch, calendarStep, calendarButton, calendarIsInTheWay, holdSubmit });
