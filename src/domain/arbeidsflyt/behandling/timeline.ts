import type { Oppgave } from '../shared/oppgave';
import type { TimelineEntry } from '../shared/timeline';
import { hasSeveralSoknaderWithoutBehandling } from './event';
import { type ReceivedEvent, soknaderWithNews } from './merge';
import { type Behandling, knownOppgave, partOfOppgave } from './state';

export function messageEntry(before: Behandling, received: ReceivedEvent): TimelineEntry {
  const { event } = received;
  const { soknadsid, status, avsluttet } = event;
  const said = `A message about søknad ${soknadsid} says ${status}${avsluttet ? ', and AVSLUTTET' : ''}`;
  if (soknaderWithNews(before, received).length > 0) return { hva: 'MELDING', tekst: said };
  const why = hasSeveralSoknaderWithoutBehandling(event)
    ? 'has several søknader and no behandling'
    : 'is older than what is known';
  return { hva: 'MELDING', tekst: `${said}. It changes nothing, since it ${why}` };
}

/** The søknadsoppgaver that a reading has found, or found closed by somebody else. */
export const readingEntries = (before: Behandling, after: Behandling, oppgaver: Oppgave[]): TimelineEntry[] =>
  oppgaver.flatMap(({ id }) => {
    const [part, earlier, { aapen }] = [
      partOfOppgave(after, id),
      knownOppgave(before, id),
      knownOppgave(after, id),
    ];
    if (!part || earlier.avgjort || (earlier.del && earlier.aapen === aapen)) return [];
    const tekst = `Oppgave ${id}, for søknad ${part.soknadsid} in sak ${part.sak}, is ${aapen ? 'open' : 'closed'}`;
    return { hva: 'FUNNET', tekst, oppgaveId: id };
  });
