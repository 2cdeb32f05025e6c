// Giving files to a page.

// prepareAttach reports whether an element is a file input, which it must be
// unless pressing it has made the page ask for a file.
function prepareAttach(ref, asked) {
  const el = element(ref), isInput = el.localName === "input" && el.type === "file";
  if (!isInput && !(asked && lastPressed && (reaches(el, lastPressed) || reaches(lastPressed, el)))) throw new Refusal("it is not a file input; target the input[type=file] itself, even if it is hidden, or first click what asks for the file");
  if (isInput && isDisabled(el)) throw new Refusal("it is disabled");
  prepareKeys();
  return isInput;
}

// giveFile is for a browser on another machine, which cannot read our files.
function giveFile(el, name, type, base64) {
  const transfer = new DataTransfer(), bytes = atob(base64), data = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) data[i] = bytes.charCodeAt(i);
  transfer.items.add(new File([data], name, { type }));
  el.files = transfer.files;
  announce(el);
}

expose({ prepareAttach, giveFile });
