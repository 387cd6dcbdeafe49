import { api, filled } from './api.js';
import { dryRunFirst } from './bulk.js';
import {
  action,
  begrunnelseField,
  el,
  facts,
  form,
  heading,
  labelled,
  link,
  pagedTable,
  quiet,
  row,
  section,
  select,
  time,
} from './dom.js';

const COLUMNS = {
  Cause: ({ id, aarsak }) => link(`#/dead-letter/${id}`, aarsak),
  For: ({ messageKey, flyt }) => messageKey ?? flyt,
  Parked: ({ opprettet }) => time(opprettet),
  'Tried again by itself': ({ retry }) => (retry ? 'Yes' : 'No'),
};

function manyForm(filter) {
  const controls = [
    labelled('Action', select('what', { retry: 'Try again', delete: 'Delete for good' })),
    begrunnelseField(),
  ];
  return form(controls, 'Dry run', ({ what, begrunnelse }) => {
    // What is parked after the dry run is left alone.
    const body = { filter: { ...filter, til: new Date().toISOString() }, begrunnelse };
    const call = (dryRun) =>
      what === 'delete'
        ? api('/dead-letters', { ...body, dryRun }, 'DELETE')
        : api('/dead-letters/proev-igjen', { ...body, dryRun });
    return dryRunFirst(
      what === 'delete' ? 'Delete' : 'Try again',
      () => call(true),
      () => call(false),
    );
  });
}

export async function deadLetters(_, filter) {
  const load = (cursor) => api(`/dead-letters?${new URLSearchParams(filled({ ...filter, cursor }))}`);
  return [
    heading('Dead letters'),
    filter.aarsak && quiet(`Only ${filter.aarsak}. `, link('#/dead-letters', 'Show all')),
    section(null, await pagedTable(load, COLUMNS)),
    section('All of these', manyForm(filter)),
  ];
}

export async function deadLetter(id) {
  const path = `/dead-letters/${encodeURIComponent(id)}`;
  const letter = await api(path);
  const { messageKey, topic, partition, offset } = letter;
  async function thenToList(request) {
    await request;
    history.replaceState(null, '', '#/dead-letters');
  }
  return [
    heading(`Dead letter ${letter.id}`),
    section(
      null,
      facts({
        Cause: letter.aarsak,
        For: /^(BID|JOARK)-/.test(messageKey) ? link(`#/journalpost/${messageKey}`, messageKey) : messageKey,
        Parked: time(letter.opprettet),
        Record: `${topic}, partition ${partition}, offset ${offset}`,
        Replays: letter.retryCount,
      }),
      row(
        action('Try again', 'Replays it now.', (values) => thenToList(api(`${path}/proev-igjen`, values))),
        action('Delete', 'Gives the message up for good.', (values) =>
          thenToList(api(path, values, 'DELETE')),
        ),
      ),
    ),
    letter.avslag && section('The refusal', el('pre', {}, letter.avslag)),
    section(`Payload (${letter.payloadEncoding})`, el('pre', {}, letter.payload)),
  ];
}
