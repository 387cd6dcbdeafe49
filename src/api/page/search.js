import { api, flows } from './api.js';
import { heading, note, pagedTable, section } from './dom.js';
import { HENDELSE_COLUMNS } from './hendelse.js';
import { JOURNALPOST_COLUMNS } from './journalpost.js';
import { readSearch } from './typed.js';

async function person(ident) {
  const running = await flows();
  const found = async (title, path, columns) =>
    section(title, await pagedTable(() => api(path, { ident }), columns));
  return [
    heading('This person'),
    running.includes('abonnent') && (await found('Events', '/hendelser/soek', HENDELSE_COLUMNS)),
    running.includes('arbeidsflyt') &&
      (await found('Journalposter', '/journalposter/soek', JOURNALPOST_COLUMNS)),
  ];
}

/** A bare number is an oppgave if one has it, and otherwise a journalpost. */
async function postWith(nummer) {
  const { items } = await api(`/journalposter?oppgaveId=${nummer}`);
  return items[0]?.journalpostId ?? nummer;
}

/** Gives the address of the one thing that was found, or else what to show. A person gets no address. */
export async function search(typed) {
  const { ident, hendelse, journalpost, nummer } = readSearch(typed);
  if (ident) return person(ident);
  const needed = hendelse ? 'abonnent' : 'arbeidsflyt';
  if (!(await flows()).includes(needed))
    return [heading('Not found'), note('held', `That would be in ${needed}, which does not run here`)];
  if (hendelse) return `#/hendelse/${encodeURIComponent(hendelse)}`;
  return `#/journalpost/${journalpost ?? (await postWith(nummer))}`;
}
