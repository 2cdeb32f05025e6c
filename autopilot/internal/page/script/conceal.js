// Hiding secrets from a screenshot.

// concealable lists what a screenshot could give away: fields, and text.
function concealable() {
  const holders = all("*").filter((el) => !UNDRAWN.has(el.localName));
  const own = (el) => (isField(el) ? el.value : [...el.childNodes].map((node) => (node instanceof Text ? node.data : "")).join(""));
  return holders.map((el) => ({ el, text: own(el), secret: isSecret(el) })).filter(({ text }) => text.trim());
}

let concealing = [];
let concealed = [];

function listConcealable() {
  concealing = concealable();
  return concealing.map(({ text }) => text);
}

// conceal draws dots for the secret fields, and for the listed texts at indexes.
function conceal(indexes) {
  const chosen = new Set(indexes);
  reveal();
  concealed = concealing.filter(({ secret }, i) => secret || chosen.has(i)).map(({ el }) => [el, el.style.cssText]);
  concealing = [];
  for (const [el] of concealed) el.style.setProperty("-webkit-text-security", "disc", "important");
  return concealed.length > 0 && nextFrame(); // a frame in another process draws by itself
}

function reveal() {
  for (const [el, style] of concealed) el.style.cssText = style;
  concealed = [];
}

expose({ listConcealable, conceal, reveal });
