// One action on many events.

import { api, filled, overview, unreadOnKafka } from './api.js';
import { begrunnelseField, el, facts, form, heading, labelled, note, row, section, select } from './dom.js';
import { somField } from './hendelse.js';
import { readList } from './typed.js';
import { ENDRINGSTYPE, INNGREP, kindOf, TYPE, UTFALL } from './words.js';

const counted = (counts = {}, describe = (key) => key) =>
  Object.entries(counts).map(([key, count]) => el('div', {}, `${count} × ${describe(key)}`));

function details({ fordeling, hoppetOver, ikkeFunnet = [], gjenstaar }) {
  return facts({
    Picked: counted(fordeling, (slag) =>
      kindOf({ type: slag.split(' ')[0], endringstype: slag.split(' ')[1] }),
    ),
    'Skipped, as they are': counted(hoppetOver?.grunner),
    'Not found':
      ikkeFunnet.length > 0 &&
      el('details', {}, el('summary', {}, `${ikkeFunnet.length} of the list`), ikkeFunnet.join(', ')),
    'Left for another round': gjenstaar > 0 && gjenstaar,
  });
}

/** Shows what `dryRun` answers, with a button that gives that answer to `perform`. */
export async function dryRunFirst(name, dryRun, perform) {
  const planned = await dryRun();
  const holder = el(
    'div',
    { tabIndex: -1 },
    note('held', `Dry run: ${planned.total} would be changed`),
    details(planned),
  );
  async function confirm() {
    const done = await perform(planned);
    holder.replaceChildren(
      note('good', `Done: ${done.total} changed`),
      details({ ...done, gjenstaar: planned.gjenstaar }),
    );
    holder.focus();
  }
  if (planned.total > 0) holder.append(form([], `Confirm: ${name} ${planned.total}`, confirm));
  return holder;
}

const BOUNDS = {
  fra: 'Received from',
  til: 'Received to',
  ferdigFra: 'Finished from',
  ferdigTil: 'Finished to',
};

/** A day, and an optional time of that day. */
const boundField = (name) =>
  row(
    labelled(BOUNDS[name], el('input', { name, type: 'date' })),
    labelled('at (optional)', el('input', { name: `${name}Tid`, type: 'time' })),
  );

function boundOf(values, name) {
  const [day, time] = [values[name], values[`${name}Tid`]];
  if (time && !day) throw new Error(`${BOUNDS[name]} has a time, and no day`);
  return [name, time ? `${day}T${time}` : day];
}

async function unreadNote() {
  const unread = unreadOnKafka((await overview()).abonnent);
  return (
    unread > 0 &&
    note(
      'bad',
      `${unread} records were unread on Kafka a moment ago`,
      'They are not counted here. Make a new dry run when they are in.',
    )
  );
}

async function plan({ route, som, list, begrunnelse, type, endringstype, utfall, ...values }) {
  const bounds = Object.fromEntries(Object.keys(BOUNDS).map((name) => boundOf(values, name)));
  const filter = { ...filled({ type, endringstype, utfall, ...bounds }), ...readList(list) };
  const call = (more) =>
    api(`/hendelser/${route}`, { begrunnelse, ...(route === 'send-igjen' && { som }), ...more });
  // The confirmation names the very events that the dry run found, so that it takes none that have come since.
  const planned = await dryRunFirst(
    INNGREP[route].name,
    () => call({ filter }),
    ({ items }) => call({ filter: { ider: items }, dryRun: false }),
  );
  return [await unreadNote(), planned];
}

export function bulk() {
  const any = (options) => ({ '': 'Any', ...options });
  const names = Object.fromEntries(Object.entries(INNGREP).map(([route, { name }]) => [route, name]));
  const routes = select('route', names, 'forkast');
  const how = Object.assign(el('div', {}, somField()), { hidden: true });
  routes.onchange = () => (how.hidden = routes.value !== 'send-igjen');
  const controls = [
    row(labelled('Action', routes), how),
    labelled(
      'List of idents or event ids, up to 5,000. Leave it empty to go by the filter alone',
      el('textarea', { name: 'list', rows: 6, spellcheck: false, autocomplete: 'off' }),
    ),
    row(
      labelled('Type', select('type', any(TYPE))),
      labelled('Change', select('endringstype', any(ENDRINGSTYPE))),
      labelled(
        'Utfall',
        select('utfall', any(Object.fromEntries(Object.keys(UTFALL).map((code) => [code, code])))),
      ),
    ),
    row(['fra', 'til'].map(boundField)),
    row(['ferdigFra', 'ferdigTil'].map(boundField)),
    begrunnelseField(),
  ];
  return [heading('Many events'), section(null, form(controls, 'Dry run', plan))];
}
