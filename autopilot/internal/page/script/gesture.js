// Dragging and scrolling.

// dropPoint ignores covers, since what is being dragged is often one.
function dropPoint(ref) {
  const el = element(ref);
  if (!pointsOn(el).length) el.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return pointsOn(el)[0] || { wait: "is not visible" };
}

// scrollPage moves what a wheel at the middle of the window would, or else the
// largest pane that scrolls.
function scrollPage(left, top) {
  const moved = (el) => {
    const before = [el.scrollLeft, el.scrollTop];
    el.scrollBy({ left, top, behavior: "instant" });
    return el.scrollLeft !== before[0] || el.scrollTop !== before[1];
  };
  const isPane = (el) => (el.scrollHeight > el.clientHeight || el.scrollWidth > el.clientWidth) && /auto|scroll/.test(getComputedStyle(el).overflow);
  const centre = { x: innerWidth / 2, y: innerHeight / 2 };
  const middle = elementAt(centre.x, centre.y), page = document.scrollingElement;
  const largest = () => all("*").filter(isPane).sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];
  let pane = closest(middle, (el) => isPane(el) && moved(el)) || (page && moved(page) && page);
  if (!pane && middle && isFrame(middle)) return { frame: refOf(middle), ...centre };
  pane ||= [largest()].find((el) => el && moved(el));
  return pane ? { moved: true, top: Math.round(pane.scrollTop), max: pane.scrollHeight - pane.clientHeight } : self === self.top ? centre : {};
}

// nextFrame waits until scroll handlers and observers have run.
const nextFrame = () => runsTasks() && new Promise((done) => { requestAnimationFrame(() => setTimeout(done)); setTimeout(done, 100); });

expose({ dropPoint, scrollPage, nextFrame });
