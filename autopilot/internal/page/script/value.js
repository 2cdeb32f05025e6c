// Runs in the page's own world, on the value of a caller's script. It calls a
// function, awaits a promise, and writes what JSON.stringify alone would refuse.
async function () {
  let value = await this;
  if (typeof value === "function") value = await value();
  const path = [];
  return JSON.stringify(value, function (key, item) {
    if (typeof item === "bigint" || (typeof item === "number" && !isFinite(item))) return String(item);
    if (typeof item !== "object" || item === null) return item;
    while (path.length && path.at(-1).shown !== this) path.pop();
    if (path.some((step) => step.item === item)) return "[circular]";
    if (item === window) return "[window]";
    if (item instanceof Element) return /** @type {Element} */ (item.cloneNode(false)).outerHTML;
    if (item instanceof Node) return item.textContent ?? item.nodeName;
    if (item instanceof Error || item instanceof RegExp) return String(item);
    const shown = item instanceof Map ? Object.fromEntries(item) : !Array.isArray(item) && item[Symbol.iterator] ? [...item] : item;
    path.push({ item, shown });
    return shown;
  });
}
