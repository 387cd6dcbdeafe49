import type { Oppgave } from '../shared/oppgave';
import { authorOf, type TimelineEntry } from '../shared/timeline';
import type { BehandlingStatus } from './codes';
import { hasSeveralSoknaderWithoutBehandling } from './event';
import { type ReceivedEvent, soknaderWithNews } from './merge';
import { type Behandling, knownOppgave, partOfOppgave } from './state';

const STATUS_WORDS: Record<BehandlingStatus, string> = {
  ÅPEN: 'is waiting for a caseworker',
  UNDER_BEHANDLING: 'is being worked on',
  AVBRUTT: 'has been broken off',
  VEDTAK_FATTET: 'has been decided',
};

export function messageEntry(before: Behandling, received: ReceivedEvent): TimelineEntry {
  const { event } = received;
  const { soknadsid, status, avsluttet } = event;
  const said = `A message says that søknad ${soknadsid} ${STATUS_WORDS[status]} (${status})${avsluttet ? ', and has ended' : ''}`;
  if (soknaderWithNews(before, received).length > 0) return { hva: 'MELDING', tekst: said };
  const why = hasSeveralSoknaderWithoutBehandling(event)
    ? 'has several søknader and no behandling'
    : 'is older than what is known';
  return { hva: 'MELDING', tekst: `${said}. The message changes nothing, since it ${why}` };
}

/** The søknadsoppgaver that a reading has found, or found closed by somebody else. */
export const readingEntries = (before: Behandling, after: Behandling, oppgaver: Oppgave[]): TimelineEntry[] =>
  oppgaver.flatMap(({ id }) => {
    const [part, earlier, { aapen, historikk }] = [
      partOfOppgave(after, id),
      knownOppgave(before, id),
      knownOppgave(after, id),
    ];
    if (!part || earlier.avgjort || (earlier.del && earlier.aapen === aapen)) return [];
    const standing = aapen ? 'is open' : `was closed by ${authorOf(historikk.at(-1))}`;
    const tekst = `Oppgave ${id}, for søknad ${part.soknadsid} in sak ${part.sak}, ${standing}`;
    return { hva: 'FUNNET', tekst, oppgaveId: id };
  });
