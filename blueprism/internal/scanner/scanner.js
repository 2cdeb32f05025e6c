(() => {
  const maxNodes = 50000, maxText = 160, maxXPath = 2048, maxCandidates = 3, maxLabels = 500, maxSiblings = 150;

  const roles = names => names.split(' ').map(name => `[role~=${name}]`).join(', ');
  const pushButtons = 'input:is([type=submit], [type=button], [type=reset], [type=image])';
  const editors = 'textarea, [contenteditable]:not([contenteditable=false]), ' + roles('textbox searchbox');
  const fields = `input:not([type=hidden], ${pushButtons}), select, ${editors}, ` + roles('combobox listbox spinbutton slider');
  const toggles = roles('checkbox radio switch');
  const buttons = `button, summary, ${pushButtons}, ` + roles('button tab menuitem option');
  const links = 'a[href], a[onclick], ' + roles('link');
  const controls = `${fields}, ${toggles}, ${buttons}`;
  // The text within these is a value, or is not shown.
  const unquotable = `${fields}, ${liveRegions}, datalist, script, style, noscript`;

  // Each kind has a selector, Blue Prism's element type, and a rank in the
  // listing, so that a long menu does not bury a form.
  const kinds = [
    ['input[type=checkbox], ' + roles('checkbox switch'), 'WebCheckBox', 0],
    ['input[type=radio], ' + roles('radio'), 'WebRadio', 0],
    ['select', 'WebList', 0],
    [`input:not(${pushButtons}), ${editors}`, 'WebTextEdit', 0],
    [fields + ', label', 'WebElement', 0],
    [buttons, 'WebButton', 2],
    [links, 'WebLink', 3],
    ['table', 'WebTable', 1],
    [liveRegions, 'WebText', 1],
  ];
  const kindOf = element => kinds.find(([selector]) => is(element, selector)) ?? ['', 'WebElement', 3];

  // Text.

  // normalize is XPath's normalize-space, which keeps no-break spaces.
  const normalize = text => text.replace(/[ \t\r\n]+/g, ' ').replace(/^ | $/g, '');
  const quotable = text => /\S/.test(text) && text.length <= maxText && text.isWellFormed() && !/[\0-\x1f]|:\/\/\S*[?#]|\?[\w-]+=/.test(text);

  function shorten(text) {
    text = text.replace(/\s+/g, ' ').trim().replace(/(:\/\/[^\s?#]*)[?#]\S*|\?[\w-]+=\S*/g, '$1');
    return (text.length > maxText ? text.slice(0, maxText - 1) + '…' : text).toWellFormed();
  }

  function literal(text) {
    if (!text.includes("'")) return `'${text}'`;
    if (!text.includes('"')) return `"${text}"`;
    return `concat(${text.split(/(')/).filter(Boolean).map(literal).join(', ')})`;
  }

  // captions returns the text nodes of a label or button that hold no value.
  function captions(node) {
    if (node.nodeType === Node.TEXT_NODE) return /\S/.test(node.data) ? [node] : [];
    if (node.nodeType !== Node.ELEMENT_NODE || is(node, unquotable) || node.isContentEditable) return [];
    return [...node.childNodes].flatMap(captions);
  }
  const caption = node => captions(node).map(text => text.data).join(' ');

  // Labels.

  const holdsControl = node => node.nodeType === Node.ELEMENT_NODE && (is(node, controls) || node.querySelector(controls));

  // nearbyText finds the words beside a field that has no label of its own.
  function nearbyText(element) {
    const after = is(element, '[type=checkbox], [type=radio]');
    for (const direction of after ? ['nextSibling', 'previousSibling'] : ['previousSibling', 'nextSibling']) {
      let level = element;
      for (let climbed = 0; climbed < 4 && level !== document.body && level; climbed++, level = parentOf(level)) {
        if (climbed && level.querySelectorAll(fields).length > 1) break;
        let node = level[direction];
        while (node && !holdsControl(node) && !captions(node).length) node = node[direction];
        if (!node) continue;
        // Words after a text field are its label only when they are marked as one.
        const placed = after || direction === 'previousSibling' || node.localName === 'label';
        const heading = /^(h[1-3]|legend|nav|header)$/.test(node.localName);
        if (placed && !heading && !holdsControl(node) && !node.control && (node.localName === 'label' || quotable(normalize(node.textContent)))) return node;
        break;
      }
    }
  }

  function labelNode(element) {
    if (is(element, pushButtons + ', button, a')) return;
    const labels = labelsOf(element).filter(label => captions(label).length);
    const named = document.getElementById(element.getAttribute('aria-labelledby')?.trim().split(/\s+/)[0]);
    const label = labels.find(isVisible) ?? labels[0] ?? (named && named !== element && captions(named).length ? named : undefined);
    if (label || !is(element, fields)) return label;
    const nearby = nearbyText(element);
    if (nearby?.localName === 'label' || !is(element, '[aria-label], [placeholder]')) return nearby;
  }

  function labelOf(element) {
    const node = labelNode(element);
    const attribute = name => element.getAttribute(name);
    const pressable = is(element, `${buttons}, ${links}, ${toggles}, label`);
    const texts = [
      node && caption(node),
      pressable && caption(element),
      is(element, pushButtons) && attribute('value'),
      attribute('aria-label'), attribute('placeholder'), attribute('title'), attribute('alt'),
      pressable && element.querySelector('img[alt]')?.alt,
      element.localName === 'table' && (element.caption ? caption(element.caption) : [...element.rows[0]?.cells ?? []].filter(cell => cell.localName === 'th').map(caption).filter(Boolean).join(' | ')),
    ];
    return shorten(texts.find(text => text && /\S/.test(text)) ?? '');
  }

  // XPath.

  function step(node) {
    if (node.nodeType === Node.TEXT_NODE) return 'text()';
    const plain = document.contentType === 'text/html' && node instanceof HTMLElement && /^[\w-]+$/.test(node.localName);
    return plain ? node.localName : `*[local-name()=${literal(node.localName)}]`;
  }

  // textSteps matches a node by its whole text, then by one piece of it, which
  // survives a counter or a value beside it.
  function textSteps(node) {
    const pieces = captions(node), whole = normalize(node.textContent), steps = [];
    if (quotable(whole) && pieces.length && !node.querySelector?.(`:is(${unquotable}):not(input)`)) {
      steps.push(`${step(node)}[normalize-space(.)=${literal(whole)}]`);
    }
    const letters = text => text.replace(/\P{L}/gu, '').length;
    const piece = pieces.map(text => normalize(text.data)).filter(quotable).sort((a, b) => letters(b) - letters(a))[0];
    if (piece && (piece !== whole || !steps.length) && node.nodeType === Node.ELEMENT_NODE) {
      steps.push(`${step(node)}[.//text()[normalize-space(.)=${literal(piece)}]]`);
    }
    return steps;
  }

  function pathDown(ancestor, node, last) {
    for (node = parentOf(node); node !== ancestor; node = parentOf(node)) last = `${step(node)}/${last}`;
    return last;
  }

  // generated recognises ids and names that a framework or a session made up.
  // They can outlast a reload and still be different tomorrow.
  function generated(value) {
    const token = part => part.length >= 8 && (/^(?=.*\d)(?=.*[a-f])[\da-f]+$/i.test(part) || (part.match(/\d[a-z]/gi) ?? []).length >= 2);
    return /\d{6}|[:«_]r_?[\da-z]{1,3}[:»_]|^(ember|ext-gen|ext-comp-|gwt-uid-|j_idt?|yui_|ui-id-|mat-[a-z-]+-|mui-|react-select-)\d/.test(value) || value.split(/[^a-z\d]/i).some(token);
  }

  function attributeStep(element, name) {
    const value = element.getAttribute(name);
    if (!value || !quotable(value) || ['id', 'name'].includes(name) && generated(value)) return;
    return `${step(element)}[@${name}=${literal(value)}]`;
  }

  // childHolding returns the child of an ancestor that is, or holds, a node.
  function childHolding(ancestor, node) {
    while (parentOf(node) !== ancestor) node = parentOf(node);
    return node;
  }

  function commonAncestor(label, element) {
    let common = parentOf(label);
    while (!contains(common, element)) common = parentOf(common);
    return common;
  }

  const precedes = (label, element) => label.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;

  function* byLabel(element, label) {
    const common = commonAncestor(label, element);
    let target = step(element);
    const rivals = [...common.getElementsByTagName(element.localName)].filter(other => other !== element);
    const type = element.getAttribute('type');
    if (rivals.some(other => other.getAttribute('type') !== type) && !contains(label, element)) {
      target += type ? `[@type=${literal(type)}]` : '[not(@type)]';
    }
    // Among labels and fields in one flat list, only the last pair is unique,
    // and only for as long as it is last.
    const byOrder = rivals.some(other => is(other, fields) && parentOf(labelNode(other) ?? document) === common);
    const axis = precedes(label, element) ? 'following' : 'preceding';
    for (const text of textSteps(label)) {
      if (contains(label, element)) {
        yield {path: `${text}//${target}`};
      } else if (parentOf(label) === common) {
        const sibling = childHolding(common, element);
        yield {path: `${text}/${axis}-sibling::${sibling === element ? target : `${step(sibling)}//${target}`}`, byOrder};
      } else {
        yield {path: `${step(common)}[${pathDown(common, label, text)}]//${target}`};
      }
    }
  }

  // nextToLabel names a field among many labels and fields under one parent, in
  // any order: it has as many fields behind it as its label has. Unlike [1], that
  // is not offered for a label with a namesake. Its cost is quadratic.
  function* nextToLabel(element, label) {
    const common = commonAncestor(label, element), target = step(element);
    if (contains(label, element) || common.getElementsByTagName(element.localName).length < 2 || childrenOf(common).length > maxSiblings) return;
    const [onward, back] = precedes(label, element) ? ['following', 'preceding'] : ['preceding', 'following'];
    const labelCell = childHolding(common, label), cell = childHolding(common, element);
    const [peer, down] = cell === element ? [target, ''] : [`${step(cell)}[.//${target}]`, `//${target}`];
    for (const text of textSteps(label).slice(0, 1)) {
      const anchor = labelCell === label ? text : `${step(labelCell)}[${pathDown(labelCell, label, text)}]`;
      if (document.evaluate(`count(${anchor})`, common).numberValue !== 1) return;
      yield {path: `${anchor}/${onward}-sibling::${peer}[count(${back}-sibling::${peer})=count(../${anchor}/${back}-sibling::${peer})]${down}`, lengthy: true};
    }
  }

  // paths yields ways to name an element, best first, each without its leading //.
  function* paths(element) {
    const label = labelNode(element);
    const byAttribute = names => names.map(name => ({
      path: attributeStep(element, name),
      // field3 is often just the third field.
      byOrder: ['id', 'name'].includes(name) && /\d/.test(element.getAttribute(name)),
    })).filter(({path}) => path);
    // Words that merely stand beside a field may not be about it.
    const marked = label?.localName === 'label' || label?.querySelector?.('label');
    if (marked) yield* byLabel(element, label);
    yield* byAttribute(['name', 'id']);
    if (label && !marked) yield* byLabel(element, label);
    if (label) yield* nextToLabel(element, label);
    if (is(element, `${buttons}, ${links}, ${toggles}, label`)) {
      yield* textSteps(element).map(path => ({path}));
      const image = element.querySelector('img[alt]'), picture = image && attributeStep(image, 'alt');
      if (picture) yield {path: `${step(element)}[.//${picture}]`};
    }
    if (is(element, pushButtons)) yield* byAttribute(['value', 'alt']);
    if (element.localName === 'table') {
      for (const heading of [element.caption, ...element.querySelectorAll('th')].filter(Boolean).slice(0, 3)) {
        yield* textSteps(heading).map(text => ({path: `${step(element)}[${pathDown(element, heading, text)}]`}));
      }
    }
    yield* byAttribute(['aria-label', 'placeholder', 'data-testid', 'data-test', 'data-qa', 'title', 'role', 'aria-live']);
    yield* byAttribute(['autocomplete', 'type']).map(({path}) => ({path, vague: true}));
    if (is(element, 'output, textarea, select, table')) yield {path: step(element), vague: true};
    if (label?.htmlFor && label.control === element) {
      yield* textSteps(label).map(text => ({path: `${step(element)}[@id=//${text}/@for]`, labelFor: true}));
    }
  }

  // titleOf returns the legend, heading or first cell that names a container.
  const titles = new Map();
  function titleOf(container, element) {
    if (!titles.has(container)) {
      titles.set(container, container.localName === 'tr'
        ? [...container.cells].find(cell => !holdsControl(cell) && captions(cell).length)
        : container.querySelector(':scope > :is(legend, h1, h2, h3, h4, h5, h6, caption), :scope > * > :is(h2, h3, h4, h5, h6)'));
    }
    const title = titles.get(container);
    // A heading that shares a child with other controls is the title of those.
    if (title && !contains(title, element) && (parentOf(title) === container || !holdsControl(parentOf(title)))) return title;
  }

  // scopes yields steps for the containers that tell an element from its namesakes.
  /** @returns {Generator<{scope: string, byOrder?: boolean}>} */
  function* scopes(element) {
    for (let outer = parentOf(element); outer && outer !== document.body; outer = parentOf(outer)) {
      const title = titleOf(outer, element);
      if (title) yield* textSteps(title).map(text => ({scope: `${step(outer)}[${pathDown(outer, title, text)}]`}));
      for (const name of ['aria-label', 'name', 'id', 'data-testid', 'role']) {
        const scope = attributeStep(outer, name);
        if (scope) yield {scope, byOrder: /\d/.test(outer.getAttribute(name))};
      }
      if (is(outer, 'form, nav, header, footer, main, aside, dialog')) yield {scope: step(outer)};
    }
  }

  const selected = new Map();
  function selectsOnly(xpath, element) {
    if (xpath.length > maxXPath) return false;
    if (!selected.has(xpath)) selected.set(xpath, select(xpath));
    const matches = selected.get(xpath);
    return matches.length === 1 && matches[0] === element;
  }

  function candidates(element) {
    const found = [], shared = [];
    const enough = () => found.filter(c => !c.byOrder && !c.vague && !c.labelFor).length >= maxCandidates;
    for (const {path, ...traits} of paths(element)) {
      if (enough()) break;
      if (selectsOnly('//' + path, element)) found.push({xpath: '//' + path, ...traits});
      else shared.push({path, ...traits});
    }
    const scoped = [];
    for (const {path, ...traits} of shared.slice(0, enough() ? 0 : 3)) {
      for (const {scope, byOrder} of scopes(element).take(8)) {
        const xpath = `//${scope}//${path}`;
        if (scoped.length < 2 && selectsOnly(xpath, element)) scoped.push({xpath, ...traits, byOrder: traits.byOrder || byOrder});
      }
    }
    return [...found, ...scoped];
  }

  // Elements.

  function sectionOf(element) {
    for (let outer = parentOf(element); outer && outer !== document.body; outer = parentOf(outer)) {
      const title = titleOf(outer, element);
      if (title) return shorten(caption(title));
    }
    return '';
  }

  function identify(element) {
    const detail = element.localName === 'input' ? element.type : element.getAttribute('role');
    return {
      type: kindOf(element)[1],
      tag: shorten(detail ? `${element.localName} ${detail}` : element.localName),
      label: labelOf(element),
      section: sectionOf(element),
      visible: isVisible(element),
    };
  }

  function notes(element) {
    const text = is(element, `${buttons}, ${links}`) && !element.querySelector(unquotable) && element.innerText;
    const restyled = text && shorten(text) !== shorten(element.textContent) && shorten(text).toLowerCase() === shorten(element.textContent).toLowerCase();
    return [
      is(element, ':disabled, [aria-disabled=true]') && 'disabled',
      is(element, '[readonly]') && 'read-only',
      is(element, liveRegions) && 'exists already, so a wait must test its text, as with [normalize-space(.)]',
      is(element, '[required], [aria-required=true]') && 'required',
      restyled && `shown, and read back, as "${shorten(text)}"`,
    ].filter(Boolean);
  }

  function listable(element) {
    if (element.localName === 'label') {
      return /^(checkbox|radio)$/.test(element.control?.type) && !isVisible(element.control) && isVisible(element);
    }
    if (element.localName === 'table') {
      const layout = element.querySelector(`table, ${fields}`) && !element.tHead || is(element, roles('presentation none'));
      return !layout && element.rows.length > 0 && isVisible(element);
    }
    if (parentOf(element)?.isContentEditable) return false;
    return is(element, liveRegions) || isVisible(element);
  }

  return {
    // activity changes for as long as the document is being built.
    activity: () => ({
      loaded: document.readyState !== 'loading',
      controls: document.querySelectorAll(controls).length,
      others: document.querySelectorAll(`${links}, ${liveRegions}, table`).length,
    }),

    // list identifies what the frame holds, and keeps it for describe.
    list() {
      const wanted = `${controls}, ${links}, ${liveRegions}, table, label`;
      const all = document.getElementsByTagName('*'), count = Math.min(all.length, maxNodes);
      const nodes = Array.from({length: count}, (_, i) => all[i]);
      globalThis.listed = nodes.filter(element => is(element, wanted) && listable(element));
      return {
        title: shorten(document.title),
        url: location.href,
        cut: all.length > count,
        shadowRoots: nodes.filter(element => element.shadowRoot?.querySelector(`${controls}, ${links}`)).length,
        ranks: globalThis.listed.map(element => kindOf(element)[2]),
        order: globalThis.listed.filter(element => is(element, fields)).slice(0, maxLabels).map(labelOf),
      };
    },

    // describe stops early rather than overrun its time.
    describe(indexes, milliseconds) {
      const deadline = performance.now() + milliseconds, described = [];
      for (const element of indexes.map(index => globalThis.listed[index])) {
        if (described.length && performance.now() > deadline) break;
        described.push({...identify(element), notes: notes(element), candidates: element.isConnected ? candidates(element) : []});
      }
      return described;
    },

    match: xpaths => xpaths.map(xpath => {
      const matches = select(xpath);
      return {count: matches.length, ...matches.length === 1 && {...identify(matches[0]), notes: notes(matches[0])}};
    }),

    labels: () => [controls, `${links}, ${liveRegions}, table`]
      .flatMap(kind => [...document.querySelectorAll(kind)].slice(0, maxLabels)).map(element => `${sectionOf(element)}\n${labelOf(element)}`),

    generated: values => values.some(generated),
  };
})()
