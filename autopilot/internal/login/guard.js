// Remembers, for as long as one document lives, whether it was given a password
// and whether a caller's script has run in it.
function (method, ...args) {
  const state = (globalThis[Symbol.for("login guard")] ??= { fields: new Set(), scripted: false, exposed: false, sent: false });

  function noteSending(event) {
    const button = event.type === "click" && event.composedPath().find((el) => el.matches?.("button, a, [role=button], [type=submit], [type=button], [type=image]"));
    state.sent ||= event.type === "submit" || event.key === "Enter" || (!!button && !/show|hide/i.test(button.textContent + button.ariaLabel));
  }

  const methods = {
    watch(ref) {
      const el = autopilot.element(ref);
      state.fields.add(el);
      state.sent = false;
      // The browser saves a shown password to its session file, like any other text, unless told not to.
      const keepOffDisk = () => el.type === "password" || el.setAttribute("autocomplete", "off");
      new MutationObserver(keepOffDisk).observe(el, { attributeFilter: ["type"] });
      keepOffDisk();
      for (const type of ["click", "keydown"]) addEventListener(type, noteSending, true);
      el.getRootNode().addEventListener("submit", noteSending, true);
    },
    isScripted: () => state.scripted,
    noteScript(exposed) {
      state.scripted = true;
      state.exposed ||= exposed;
    },
    // A script that saw the password and then emptied the field may have kept a copy.
    look: () => ({
      filled: state.fields.size > 0,
      holding: [...state.fields].some((el) => el.isConnected && el.value !== "") || (state.fields.size > 0 && state.exposed && !state.sent),
      values: [location.href, ...autopilot.all("input, textarea").map((el) => el.value)].join("\n"),
      text: document.documentElement?.textContent ?? "",
    }),
  };
  return methods[method](...args);
}
