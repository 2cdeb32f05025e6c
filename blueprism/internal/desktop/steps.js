(() => {
  // Blue Prism's extension works through the DOM, not the mouse and keyboard,
  // and so do these steps.

  function find({xpath, css}) {
    const found = xpath ? select(xpath) : [...document.querySelectorAll(css)];
    return css ? found.filter(element => element.matches(css)) : found;
  }

  const flag = value => value ? 'True' : 'False';
  const isToggle = element => element.matches('input:is([type=checkbox], [type=radio])');
  const textOf = element => element.innerText ?? element.textContent;
  const valueOf = element => isToggle(element) ? flag(element.checked) : String(element.value ?? textOf(element));

  function reach(element) {
    if (element.matches(':disabled')) throw new Error('the element is disabled');
    element.scrollIntoView({block: 'nearest'});
    element.focus({preventScroll: true});
  }

  function changed(element) {
    for (const type of ['input', 'change']) element.dispatchEvent(new Event(type, {bubbles: true}));
  }

  function mouse(element, ...types) {
    for (const type of types) {
      element.dispatchEvent(new (type.startsWith('pointer') ? PointerEvent : MouseEvent)(type, {bubbles: true, cancelable: true, view: window}));
    }
  }

  function click(element) {
    reach(element);
    mouse(element, 'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click');
  }

  function choose(list, wanted, name) {
    if (!list.options) throw new Error('the element is not a list');
    const options = [...list.options], option = options.find(wanted);
    if (!option || option.matches(':disabled')) {
      throw new Error(`the list has no enabled item ${name}; it has ${options.slice(0, 20).map(o => o.text).join(', ')}`.slice(0, 400));
    }
    reach(list);
    option.selected = true;
    changed(list);
  }

  function write(element, {text}) {
    if (isToggle(element)) {
      if (!/^(true|false)$/i.test(text)) throw new Error('a check box takes True or False');
      if (element.checked !== /true/i.test(text)) click(element);
      return;
    }
    if (element.options) return choose(element, option => option.value === text || option.text === text, 'with that value');
    if (!element.matches('input, textarea') && !element.isContentEditable) throw new Error('the element cannot be written to');
    reach(element);
    element[element.isContentEditable ? 'textContent' : 'value'] = text;
    const refused = text.trim() !== '' && valueOf(element) === '';
    changed(element);
    element.blur();
    if (refused) return {warning: `this ${element.type} field refused the value's format, and is empty`};
  }

  const warned = (applies, warning) => applies && {warning};
  const readValue = element => ({
    text: valueOf(element),
    ...warned(element.value === undefined && !element.isContentEditable,
      'it has no value, so its text was taken, which Blue Prism may not do; read its text, or test that in the XPath'),
  });
  const readText = element => ({
    text: textOf(element),
    ...warned(element.matches('input, textarea, select'), 'the text of a field is not what it holds; read its value or selection'),
    ...warned(element.matches(liveRegions) && !/\S/.test(textOf(element)),
      'it was still empty when read; to wait for its message, add [normalize-space(.)] to the XPath'),
  });
  const hover = element => mouse(element, 'pointerover', 'mouseover', 'mousemove');

  const steps = {
    WebClick: click,
    WebCheckRadio: click,
    WebDoubleClick(element) {
      click(element);
      click(element);
      mouse(element, 'dblclick');
    },
    WebFocus: reach,
    // The keys follow as real input.
    WebSendKeys: reach,
    WebScrollTo: element => void element.scrollIntoView(),
    WebHover: hover,
    WebHoverMouseOnElement: hover,
    WebWrite: write,
    WebSelectListItem(list, {itemtext, itemvalue, itemindex}) {
      if (itemtext) return choose(list, option => option.text === itemtext, 'with that text');
      if (itemvalue) return choose(list, option => option.value === itemvalue, 'with that value');
      choose(list, option => option.index + 1 === Number(itemindex), 'at that index');
    },
    WebGetText: readText,
    WebGetValue: readValue,
    WebGetId: element => ({text: element.id}),
    WebGetAttribute: (element, {propname}) => ({text: element.getAttribute(propname) ?? ''}),
    WebGetSelectedItemText: list => ({text: list.selectedOptions?.[0]?.text ?? ''}),
    WebGetDocumentURL: () => ({text: location.href}),
    WebGetTableItems(table) {
      if (!table.rows?.item) throw new Error('the element is not a table');
      return {rows: [...table.rows].map(row => [...row.cells].map(textOf))};
    },
    WebCheckExists() {},
    WebCheckValue: readValue,
    WebCheckText: readText,
    WebCheckParentDocumentLoaded: () => ({text: flag(document.readyState === 'complete')}),
  };

  return {
    state: () => ({title: document.title, url: location.href, parsed: document.readyState !== 'loading'}),
    count: selector => find(selector).length,
    perform(selector, action, values) {
      if (!Object.hasOwn(steps, action)) return {unsupported: true};
      const [element] = find(selector);
      if (!element) return {missing: true};
      const warning = isVisible(element) ? '' : 'it was hidden when used; Blue Prism finds hidden elements too, so a wait on it proves nothing';
      return {warning, masked: element.type === 'password', ...steps[action](element, values)};
    },
  };
})()
