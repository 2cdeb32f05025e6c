// Date fields that are a row of spin buttons, one for each part of the date.

/**
 * dateSegmentsIn finds the year, month and day of a group by their ranges, or gives null.
 * @param {Element} group
 */
function dateSegmentsIn(group) {
  const segments = [...group.querySelectorAll("[role=spinbutton]:not(input)")];
  /** @type {(low: number, high: number) => Element[]} */
  const upTo = (low, high) => segments.filter((el) => Number(attr(el, "aria-valuemax")) >= low && Number(attr(el, "aria-valuemax")) <= high);
  // The hour of a 12-hour clock follows the month.
  const [years, months, days] = [upTo(1000, Infinity), upTo(12, 12), upTo(28, 31)];
  return years.length === 1 && months.length && days.length === 1 ? [years[0], months[0], days[0]] : null;
}

/**
 * planSegments says what to type where: a date in all its parts, or anything else in one.
 * @param {string} ref A group or one of its segments.
 * @param {string} text
 */
function planSegments(ref, text) {
  const el = element(ref), isGroup = roleOf(el) === "group";
  if (closest(el, isDisabled) || attr(el, "aria-readonly") === "true") throw new Refusal("it is disabled or read-only");
  const group = parseISODate(text) && closest(el, (outer) => roleOf(outer) === "group");
  const segments = group && dateSegmentsIn(group);
  if (segments) return text.trim().split("-").map((part, i) => ({ ref: refOf(segments[i]), text: part }));
  if (isGroup) throw new Refusal("write the date like 2031-12-24, or fill each of its parts");
  return [{ ref, text: squeeze(text) }];
}

/** @param {string} ref */
async function focusSegment(ref) {
  await nextFrame(); // the field moves the focus on by itself once a part is whole
  if (!focus(element(ref))) throw new Refusal("a part of it does not take the focus");
  await nextFrame();
}

/**
 * segmentMismatch gives what a segment shows, if that is not a text.
 * @param {string} ref
 * @param {string} text
 */
function segmentMismatch(ref, text) {
  const el = element(ref), holds = squeeze(el.textContent.replace(/\p{Cf}/gu, ""));
  const number = Number(attr(el, "aria-valuenow") ?? (holds || NaN));
  const isSame = text === "" ? !/\d/.test(holds) : holds.toLowerCase() === text.toLowerCase() || [number, Number(holds || NaN)].includes(Number(text));
  return isSame ? null : { holds };
}

expose({ planSegments, focusSegment, segmentMismatch });
