// Giving files to a page: through a file input, or by dropping them.

/**
 * fileInputFor goes from a label, a wrapper or the button beside it to a file input.
 * @param {Element} el
 */
function fileInputFor(el) {
  const own = controlFor(el, "input[type=file]");
  if (own !== el || el.matches("input[type=file]")) return own;
  let outer = el;
  for (let level = 0; level < 3; level++) {
    outer = drawnParentOf(outer);
    if (!outer || outer.matches("body, form")) break;
    const inputs = all("input[type=file]", outer);
    const others = all("button, a[href], " + FIELDS, outer).filter((other) => !within(el, other) && !within(other, el) && !inputs.includes(other));
    if (others.length || inputs.length > 1) break;
    if (inputs.length) return inputs[0];
  }
  return el;
}

/**
 * prepareAttach says how an element takes files: as an "input", through the
 * "chooser" that pressing it has opened, or perhaps by a "drop".
 * @param {string} ref
 * @param {boolean} asked The page has asked for a file.
 */
function prepareAttach(ref, asked) {
  const el = element(ref);
  prepareKeys();
  if (!el.matches("input[type=file]")) return asked && lastPressed && (reaches(el, lastPressed) || reaches(lastPressed, el)) ? "chooser" : "drop";
  if (isDisabled(el)) throw new Refusal("it is disabled");
  return "input";
}

/**
 * refusalOfFiles says why an input does not take some files, as its chooser would not.
 * @param {HTMLInputElement} input
 * @param {{name: string, type: string}[]} files
 */
function refusalOfFiles(input, files) {
  if (files.length > 1 && !input.multiple) return "it takes one file";
  const accepted = input.accept.toLowerCase().split(",").map((kind) => kind.trim()).filter((kind) => /^\..|\//.test(kind));
  /** @param {{name: string, type: string}} file */
  const fits = ({ name, type }) => accepted.some((kind) => {
    if (kind[0] === ".") return name.toLowerCase().endsWith(kind);
    // A file of a type that is not known here gets the benefit of the doubt.
    return !type || kind === "*/*" || kind === type || kind === type.replace(/\/.*/, "/*");
  });
  const unfit = accepted.length ? files.find((file) => !fits(file)) : null;
  return unfit ? `it accepts only ${input.accept}, which ${unfit.name} is not` : "";
}

/**
 * transferOf is for a browser on another machine, which cannot read our files.
 * @param {{name: string, type: string, content: string}[]} files Their content is base64.
 */
function transferOf(files) {
  const transfer = new DataTransfer();
  for (const { name, type, content } of files) {
    transfer.items.add(new File([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], name, { type }));
  }
  return transfer;
}

/**
 * @param {HTMLInputElement} input
 * @param {Parameters<typeof transferOf>[0]} files
 */
function giveFiles(input, files) {
  input.files = transferOf(files).files;
  announce(input);
}

/**
 * takesDrop reports whether the page cancels a drag of files over an element, as a drop zone must.
 * @param {string} ref
 */
function takesDrop(ref) {
  const dataTransfer = transferOf([{ name: "file", type: "", content: "" }]);
  const taken = [offerDrag(ref, "dragenter", dataTransfer), offerDrag(ref, "dragover", dataTransfer)].at(-1);
  offerDrag(ref, "dragleave", dataTransfer);
  // A drop that the page leaves alone would make the browser open the file.
  if (taken) addEventListener("drop", (event) => event.preventDefault(), { once: true });
  return taken;
}

/**
 * @param {string} ref
 * @param {string} type
 * @param {DataTransfer} dataTransfer
 */
function offerDrag(ref, type, dataTransfer) {
  const el = element(ref), hit = hitAtMiddle(el);
  return !(within(hit, el) ? hit : el).dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
}

/**
 * @param {string} ref
 * @param {Parameters<typeof transferOf>[0]} files
 */
function dropFiles(ref, files) {
  const transfer = transferOf(files);
  for (const type of ["dragenter", "dragover", "drop"]) offerDrag(ref, type, transfer);
}

expose({ prepareAttach, refusalOfFiles, giveFiles, takesDrop, dropFiles });
