import { api, filled } from './api.js';
import { el, form, heading, labelled, pagedTable, quiet, row, section, time } from './dom.js';

const HANDLING = { access: 'Looked at', search: 'Searched', update: 'Changed' };

const COLUMNS = {
  'Oslo time': ({ tidspunkt }) => time(tidspunkt),
  Who: ({ utfoertAv }) => utfoertAv,
  Did: ({ handling, objekt }) => [HANDLING[handling] ?? handling, objekt && ` ${objekt}`],
  Request: ({ request }) => request.replace('/api/drift', ''),
  Begrunnelse: ({ begrunnelse }) => begrunnelse,
};

export function audit() {
  const input = (name, type = 'text') => el('input', { name, type, autocomplete: 'off' });
  const controls = row(
    labelled('Ident', input('ident')),
    labelled('User', input('utfoertAv')),
    labelled('From', input('fra', 'date')),
    labelled('To', input('til', 'date')),
  );
  const search = (values) =>
    pagedTable((cursor) => api('/audit/soek', filled({ ...values, cursor })), COLUMNS);
  return [
    heading('Who has looked'),
    quiet('Every look, search and change in the last year. This search is logged too.'),
    section(null, form(controls, 'Find', search)),
  ];
}
