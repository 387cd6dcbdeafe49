import type { Oppgave } from '../shared/oppgave';
import type { TimelineEntry } from '../shared/timeline';
import { hasSeveralSoknaderWithoutBehandling } from './event';
import { type Behandling, knownOppgave, partOfOppgave } from './state';
import { type ReceivedEvent, soknaderWithNews } from './transitions';

export function messageEntry(before: Behandling, mottatt: ReceivedEvent): TimelineEntry {
  const { melding } = mottatt;
  const { soknadsid, status, avsluttet } = melding;
  const said = `A message about søknad ${soknadsid} says ${status}${avsluttet ? ', and AVSLUTTET' : ''}`;
  if (soknaderWithNews(before, mottatt).length > 0) return { hva: 'MELDING', tekst: said };
  const why = hasSeveralSoknaderWithoutBehandling(melding)
    ? 'has several søknader and no behandling'
    : 'is older than what is known';
  return { hva: 'MELDING', tekst: `${said}. It changes nothing, since it ${why}` };
}

/** The søknadsoppgaver that a reading has found, or found closed by somebody else. */
export const readingEntries = (before: Behandling, after: Behandling, oppgaver: Oppgave[]): TimelineEntry[] =>
  oppgaver.flatMap(({ id }) => {
    const [del, foer, { aapen }] = [
      partOfOppgave(after, id),
      knownOppgave(before, id),
      knownOppgave(after, id),
    ];
    if (!del || foer.avgjort || (foer.del && foer.aapen === aapen)) return [];
    const tekst = `Oppgave ${id}, for søknad ${del.soknadsid} in sak ${del.sak}, is ${aapen ? 'open' : 'closed'}`;
    return { hva: 'FUNNET', tekst, oppgaveId: id };
  });
