// What the server calls. Each call gets the next free ref number and returns the
// one after those that it used.

const interactive = (el) => describe([el && closest(el, isControl)].filter(Boolean), true)[0] ?? null;

expose({
  locate, through, preparePointer, prepareKeys, afterAction, pointerIsAt,
  identity: () => ({ origin: self.origin, url: location.href }),
  find: (target, limit, tests) => describe((tests ? inRecord(select(target), tests) : select(target)).slice(0, limit)),
  frames: () => all("iframe, frame").map((el) => ({ ref: refOf(el), visible: isVisible(el) })),
  closedRootCount: () => roots().filter((root) => root.mode === "closed").length,
  html: () => bounded(document.documentElement?.outerHTML ?? ""),
  markSecret: (ref) => void secrets.add(element(ref)),
  elementAt: (x, y) => (prepareKeys(), { inView: inView(x, y), width: innerWidth, height: innerHeight, element: interactive(elementAt(x, y)) }),
  focused() {
    prepareKeys();
    const el = focused();
    return el && isFrame(el) ? { frame: refOf(el) } : { element: interactive(el) };
  },
  focus(ref) {
    const el = element(ref);
    el.scrollIntoView({ block: "nearest", behavior: "instant" });
    if (!focus(el) && el !== document.body) throw new Refusal("it does not take the focus");
  },
  storage() {
    try {
      return { origin: self.origin, local: Object.entries(localStorage), session: Object.entries(sessionStorage) };
    } catch {
      return null; // an opaque origin has none
    }
  },
  restoreStorage({ origin, local, session }, replace) {
    if (origin !== self.origin) throw new Refusal("the browser went elsewhere");
    for (const [area, entries] of [[localStorage, local], [sessionStorage, session]]) {
      if (replace) area.clear();
      for (const [key, value] of entries || []) area.setItem(key, value);
    }
  },
});

function clearCaches() {
  labels = texts = null;
  for (const cache of callCaches) cache.clear();
}

async function run(firstRef, work) {
  nextRef = Math.max(nextRef, firstRef);
  clearCaches();
  try {
    const value = await work();
    return JSON.stringify({ value, nextRef });
  } catch (error) {
    if (error instanceof Refusal) return JSON.stringify({ refusal: error.message, nextRef });
    throw error;
  } finally {
    clearCaches();
  }
}

return {
  all, deref, drawnParentOf, element, elementAt, focused, isDressing, isVisible, methods, refOf, run, within,
  adopt: (found) => found.forEach((root) => root.ownerDocument === document && closedRoots.set(root.host, root)),
};
