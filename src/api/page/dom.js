// The page's building blocks. Text only ever becomes text nodes, so nothing that is shown can be markup.

/** An element with properties and children. A child that is null or false is left out. */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...shown(children));
  return element;
}

export const shown = (children) => children.flat(Infinity).filter((child) => child === 0 || child);

export const p = (...children) => el('p', {}, children);
export const quiet = (...children) => el('p', { className: 'quiet' }, children);
export const row = (...children) => el('div', { className: 'row' }, children);
export const link = (href, ...children) => el('a', { href }, children);
export const section = (heading, ...children) =>
  el('section', {}, heading && el('h2', {}, heading), children);
export const heading = (text) => el('h1', {}, text);
export const button = (text, onclick) => el('button', { type: 'button', onclick }, text);

/** `tone` is good, bad or held. */
export const note = (tone, title, ...details) =>
  el(
    'div',
    { className: `note ${tone}` },
    el('strong', {}, title),
    shown(details).map((detail) => p(detail)),
  );

export const failure = (error) => Object.assign(note('bad', error.message), { role: 'alert' });

const OSLO = new Intl.DateTimeFormat('sv-SE', {
  timeZone: 'Europe/Oslo',
  dateStyle: 'short',
  timeStyle: 'medium',
});

export const osloText = (instant) => OSLO.format(new Date(instant));
export const time = (instant) => instant && el('time', { dateTime: instant }, osloText(instant));

export function facts(values) {
  const given = Object.entries(values).filter(([, value]) => shown([value]).length > 0);
  return el(
    'dl',
    {},
    given.map(([name, value]) => [el('dt', {}, name), el('dd', {}, value)]),
  );
}

/** `columns` gives each heading the function that makes its cell from an item. */
export function table(items, columns) {
  if (items.length === 0) return quiet('None.');
  function cell(item, name) {
    const element = el('td', {}, columns[name](item));
    element.dataset.heading = name;
    return element;
  }
  const names = Object.keys(columns);
  return el(
    'table',
    {},
    el(
      'thead',
      {},
      el(
        'tr',
        {},
        names.map((name) => el('th', { scope: 'col' }, name)),
      ),
    ),
    el(
      'tbody',
      {},
      items.map((item) =>
        el(
          'tr',
          {},
          names.map((name) => cell(item, name)),
        ),
      ),
    ),
  );
}

/** A list from the API, with a button for its next page. `load` is given the cursor. */
export async function pagedTable(load, columns) {
  const holder = el('div');
  const items = [];
  async function more(cursor) {
    const page = await load(cursor);
    items.push(...page.items);
    const next = () => more(page.cursor).catch((error) => holder.append(failure(error)));
    holder.replaceChildren(
      ...shown([
        page.advarsel && note('held', page.advarsel),
        table(items, columns),
        page.cursor && p(`${items.length} of ${page.total}. `, button('Show more', next)),
      ]),
    );
  }
  await more();
  return holder;
}

export const labelled = (text, control) => el('label', {}, text, control);

/** `options` has the text of each value. */
export const select = (name, options, chosen) =>
  el(
    'select',
    { name },
    Object.entries(options).map(([value, text]) => el('option', { value, selected: value === chosen }, text)),
  );

/** A form that shows what `submit` returns, or its error, under itself. */
export function form(controls, buttonText, submit, ...otherButtons) {
  const result = el('div', { ariaLive: 'polite' });
  const submitButton = el('button', { className: 'main' }, buttonText);
  const element = el('form', {}, controls, row(submitButton, otherButtons));
  element.onsubmit = async (event) => {
    event.preventDefault();
    submitButton.disabled = true;
    const outcome = await submit(Object.fromEntries(new FormData(element))).catch(failure);
    result.replaceChildren(...shown([outcome]));
    submitButton.disabled = false;
    if (document.activeElement === document.body) submitButton.focus();
  };
  // What is shown belongs to the values that were sent.
  element.oninput = () => result.replaceChildren();
  return el('div', {}, element, result);
}

export const begrunnelseField = () =>
  labelled('Begrunnelse', el('textarea', { name: 'begrunnelse', rows: 2, required: true, maxLength: 1000 }));

/** A button that explains a change, asks for its begrunnelse, makes it with `perform`, and then shows the page anew. */
export function action(name, explanation, perform, ...controls) {
  return button(name, () => {
    const dialog = el('dialog', { ariaLabel: name, onclose: () => dialog.remove() });
    async function submit(values) {
      await perform(values);
      dialog.close();
      dispatchEvent(new CustomEvent('changed', { detail: name }));
    }
    const cancel = button('Cancel', () => dialog.close());
    dialog.append(
      el('h2', {}, name),
      p(explanation),
      form([controls, begrunnelseField()], 'Confirm', submit, cancel),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** The workflow itself is inspected in the Temporal UI. */
export const temporalLink = (url) =>
  url && el('a', { href: url, target: '_blank', rel: 'noreferrer' }, 'Open in the Temporal UI');

export const timeline = (lines, describe) =>
  section(
    'Timeline',
    table(lines, {
      'Oslo time': (line) => time(line.tidspunkt),
      What: describe,
      By: ({ utfoertAv, begrunnelse }) => utfoertAv && [utfoertAv, begrunnelse && `: ${begrunnelse}`],
    }),
  );
