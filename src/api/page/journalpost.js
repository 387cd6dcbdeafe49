// Journalposter: a list of them, one, and a shadow's differences.

import { api, filled } from './api.js';
import {
  action,
  el,
  facts,
  heading,
  link,
  note,
  pagedTable,
  quiet,
  row,
  section,
  table,
  temporalLink,
  time,
  timeline,
} from './dom.js';

const linkTo = (id) => link(`#/journalpost/${id}`, id);
const paged = (path, filter) => (cursor) =>
  api(`${path}?${new URLSearchParams(filled({ ...filter, cursor }))}`);

function stateOf({ sporet, stoppet, oppgaver, sisteFeil }) {
  if (sisteFeil) return ['bad', `Failing with ${sisteFeil}`];
  if (stoppet) return ['held', 'Stopped: it gets no new JFR'];
  if (oppgaver.length > 1) return ['bad', 'More than one JFR is open'];
  if (sporet)
    return oppgaver.length === 1
      ? ['good', 'Mottatt, with its open JFR']
      : ['bad', 'Mottatt, without an open JFR'];
  return ['good', 'Needs no JFR'];
}

export const JOURNALPOST_COLUMNS = {
  Journalpost: (post) => linkTo(post.journalpostId),
  State: (post) => stateOf(post)[1],
  Enhet: (post) => post.enhet,
};

export const journalposter = async (_, filter) => [
  heading('Journalposter'),
  section(null, await pagedTable(paged('/journalposter', filter), JOURNALPOST_COLUMNS)),
];

export async function journalpost(id) {
  const post = await api(`/journalposter/${encodeURIComponent(id)}`);
  const change = (route) => (values) => api(`/journalposter/${post.journalpostId}/${route}`, values);
  const oppgaveColumns = {
    Oppgave: (o) => o.oppgaveId,
    Enhet: (o) => o.enhet,
    Status: (o) => o.status,
    Frist: (o) => o.frist,
  };
  return [
    heading(post.journalpostId),
    section(
      null,
      note(...stateOf(post)),
      post.avvik.length > 0 &&
        note(
          'held',
          'A shadow would still write this',
          post.avvik.map(({ tekst }) => tekst),
        ),
      facts({ Status: post.status, Tema: post.tema, Enhet: post.enhet }),
      row(
        action(
          'Synchronise',
          'Tracks it, and brings its oppgaver in step with bidrag-dokument now.',
          change('synkroniser'),
        ),
        post.sporet &&
          action(
            'Stop',
            'It gets no new JFR for as long as it is mottatt. Nothing is closed.',
            change('stopp'),
          ),
        temporalLink(post.temporalUrl),
      ),
    ),
    section('Open JFRs', table(post.oppgaver, oppgaveColumns)),
    timeline(post.tidslinje, ({ hva, tekst }) => (hva === 'FEILET' ? `A call failed: ${tekst}` : tekst)),
  ];
}

export async function avvik() {
  const columns = {
    For: ({ mottaker }) => (mottaker.startsWith('oppgave-') ? mottaker : linkTo(mottaker)),
    Since: ({ siden }) => time(siden),
    'Would be written': ({ skrivinger }) => skrivinger.map(({ tekst }) => el('div', {}, tekst)),
  };
  return [
    heading('Differences'),
    quiet(
      'What a shadow would still write, after the old application has had its time. Those of person events come from `hendelsesflyt compare`.',
    ),
    section(null, await pagedTable(paged('/avvik'), columns)),
  ];
}
