import type { Oppgave } from '../common/oppgave';
import { describeOppgaveAuthor, type RecipientTimelineEntry } from '../common/timeline';
import type { BehandlingStatus } from './codes';
import { hasSeveralSoknaderWithoutBehandling } from './event';
import { type ReceivedBehandlingEvent, soknaderUpdatedByEvent } from './merge';
import { type BehandlingState, soknadsoppgaveStateOf, soknadPartOfOppgave } from './state';

const STATUS_WORDS: Record<BehandlingStatus, string> = {
  ÅPEN: 'is waiting for a caseworker',
  UNDER_BEHANDLING: 'is being worked on',
  AVBRUTT: 'has been broken off',
  VEDTAK_FATTET: 'has been decided',
};

export function behandlingEventTimelineEntry(
  before: BehandlingState,
  received: ReceivedBehandlingEvent,
): RecipientTimelineEntry {
  const { event } = received;
  const { soknadsid, status, avsluttet } = event;
  const said = `A message says that søknad ${soknadsid} ${STATUS_WORDS[status]} (${status})${avsluttet ? ', and has ended' : ''}`;
  if (soknaderUpdatedByEvent(before, received).length > 0) return { hva: 'MELDING', tekst: said };
  const why = hasSeveralSoknaderWithoutBehandling(event)
    ? 'has several søknader and no behandling'
    : 'is older than what is known';
  return { hva: 'MELDING', tekst: `${said}. The message changes nothing, since it ${why}` };
}

/** The søknadsoppgaver that a reading has found, or found closed by somebody else. */
export const timelineEntriesForReadOppgaver = (
  before: BehandlingState,
  after: BehandlingState,
  oppgaver: Oppgave[],
): RecipientTimelineEntry[] =>
  oppgaver.flatMap(({ id }) => {
    const [part, earlier, { aapen, historikk }] = [
      soknadPartOfOppgave(after, id),
      soknadsoppgaveStateOf(before, id),
      soknadsoppgaveStateOf(after, id),
    ];
    if (!part || earlier.avgjort || (earlier.del && earlier.aapen === aapen)) return [];
    const standing = aapen ? 'is open' : `was closed by ${describeOppgaveAuthor(historikk.at(-1))}`;
    const tekst = `Oppgave ${id}, for søknad ${part.soknadsid} in sak ${part.sak}, ${standing}`;
    return { hva: 'FUNNET', tekst, oppgaveId: id };
  });
