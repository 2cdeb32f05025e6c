// The search of a manual's index page. Other pages send their query here as ?q=.
(() => {
  /** @typedef {{file: string, title: string, lines: string[]}} Entry */

  const MAX_PAGES = 100;
  const MAX_LINES = 3;
  const CONTEXT = 90;

  const input = /** @type {HTMLInputElement} */ (document.getElementById('search'));
  const results = /** @type {HTMLElement} */ (document.getElementById('results'));
  const main = /** @type {HTMLElement} */ (document.querySelector('main'));
  /** @type {(Entry & {lower: string})[] | undefined} */
  let pages;

  function allPages() {
    if (!pages) {
      /** @type {Entry[]} */
      const entries = JSON.parse(document.getElementById('pages')?.textContent ?? '[]');
      pages = entries.map((entry) => ({ ...entry, lower: [entry.title, ...entry.lines].join('\n').toLowerCase() }));
    }
    return pages;
  }

  /**
   * @param {string} tag
   * @param {...(string | Node)} children
   */
  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  /**
   * Returns the part of a line around a word, with the word marked.
   * @param {string} line
   * @param {string} word
   */
  function excerpt(line, word) {
    const start = line.toLowerCase().indexOf(word);
    const end = start + word.length;
    const before = (start > CONTEXT ? '…' : '') + line.slice(Math.max(0, start - CONTEXT), start);
    const after = line.slice(end, end + CONTEXT) + (line.length > end + CONTEXT ? '…' : '');
    return element('p', before, element('mark', line.slice(start, end)), after);
  }

  /**
   * @param {Entry} page
   * @param {string[]} words
   */
  function result(page, words) {
    const link = element('a', page.title);
    link.setAttribute('href', encodeURIComponent(page.file));
    const excerpts = page.lines.flatMap((line) => {
      const word = words.find((candidate) => line.toLowerCase().includes(candidate));
      return word ? [{ line, word }] : [];
    });
    return element('article', element('h3', link), ...excerpts.slice(0, MAX_LINES).map(({ line, word }) => excerpt(line, word)));
  }

  function search() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    main.hidden = words.length > 0;
    results.hidden = words.length === 0;
    if (results.hidden) return;
    const inTitle = (/** @type {Entry} */ page) => words.filter((word) => page.title.toLowerCase().includes(word)).length;
    const found = allPages().filter((page) => words.every((word) => page.lower.includes(word)));
    found.sort((a, b) => inTitle(b) - inTitle(a));
    const count = found.length === 1 ? '1 page' : `${found.length} pages`;
    const heading = found.length > MAX_PAGES ? `The first ${MAX_PAGES} of ${count}` : count;
    results.replaceChildren(element('h1', heading), ...found.slice(0, MAX_PAGES).map((page) => result(page, words)));
  }

  input.value = new URLSearchParams(location.search).get('q') ?? '';
  input.addEventListener('input', search);
  search();
})();
