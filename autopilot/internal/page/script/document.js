// PDFs that a page shows, and its wish to be printed.

let askedToPrint = false;
addEventListener("beforeprint", () => (askedToPrint = true));

/** takePrintRequest reports, once, that the page has opened the browser's print dialog. */
function takePrintRequest() {
  const asked = askedToPrint;
  askedToPrint = false;
  return asked;
}

/** documentsShown goes with every reading of the page. */
const documentsShown = () => ({ pdfs: embeddedPDFs(), printing: takePrintRequest() });

/** embeddedPDFs lists the addresses of what may be a PDF shown in this document. */
function embeddedPDFs() {
  if (document.contentType === "application/pdf") return [location.href];
  /** @param {any} el */
  const addressOf = (el) => el.src || el.data || "";
  /** @param {any} el */
  const mayBePDF = (el) => el.type === "application/pdf" || /^[^?#]*\.pdf([?#]|$)|^blob:|^data:application\/pdf/i.test(addressOf(el));
  return [...document.querySelectorAll("embed, object, iframe")].filter((el) => mayBePDF(el) && el.checkVisibility()).map(addressOf).filter(Boolean);
}

/**
 * readBlob gives the content of a blob: or data: address as base64, if it is not a page.
 * @param {string} address
 * @param {number} limit In bytes.
 */
async function readBlob(address, limit) {
  const blob = await fetch(address).then((response) => response.blob(), () => null);
  if (!blob) throw new Refusal("the page has let go of it, or forbids reading it");
  if (blob.type.startsWith("text/")) return "";
  if (blob.size > limit) throw new Refusal("it is too large");
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((done) => (reader.onloadend = done));
  return String(reader.result).split(",").at(-1);
}

expose({ readBlob, takePrintRequest });
