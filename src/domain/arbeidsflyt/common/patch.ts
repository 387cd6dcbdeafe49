// What holds for a change to any oppgave, whichever rule asks for it.

import { beskrivelseNoteForChanges, type OppgaveChangeRequester } from './beskrivelse';
import type { EnhetWithReason } from './enhet';
import type { BidragLookUps } from './look-ups';
import type { ActingCaseworker } from './messages';
import { asNavIdent, type Oppgave, type WantedOppgaveChanges } from './oppgave';
import type { OppgaveUpdate } from './writes';

/** Who acted. If that is a caseworker whose name is not told, the name is looked up. */
export async function withCaseworkerName(
  sporing: ActingCaseworker | undefined,
  lookUps: BidragLookUps,
): Promise<ActingCaseworker | undefined> {
  const ident = asNavIdent(sporing?.brukerident);
  return !ident || sporing?.navn ? sporing : { ...sporing, navn: await lookUps.navn(ident) };
}

/** A move, unless the oppgave is there already. A mappe (folder) belongs to one enhet, so the oppgave leaves its mappe. */
export function changesToMoveOppgave(
  { tildeltEnhetsnr, mappeId }: Oppgave,
  choice: EnhetWithReason | undefined,
): WantedOppgaveChanges {
  if (!choice || choice.enhet === tildeltEnhetsnr) return {};
  return { tildeltEnhetsnr: choice.enhet, reason: choice.reason, ...(mappeId && { mappeId: null }) };
}

/** A new assignee, or none, unless the oppgave has that already. */
export const changesToAssignOppgave = (
  { tilordnetRessurs }: Oppgave,
  assignee: string | undefined,
): WantedOppgaveChanges => (tilordnetRessurs === assignee ? {} : { tilordnetRessurs: assignee ?? '' });

/**
 * Turns what the rules want into one patch, with a note in front of the old beskrivelse.
 * When nobody has requested the change, the note is signed as an automatic job.
 */
export function buildOppgaveUpdate(
  oppgave: Oppgave,
  { tema, reason, ...changes }: WantedOppgaveChanges,
  requester: OppgaveChangeRequester | undefined,
  now: Date,
): OppgaveUpdate | undefined {
  const note = beskrivelseNoteForChanges(oppgave, { ...changes, tema }, requester, now);
  if (note) changes.beskrivelse = note + (oppgave.beskrivelse ?? '');
  if (Object.keys(changes).length === 0) return undefined;
  const endretAvEnhetsnr = requester?.sporing?.enhet ?? requester?.enhet;
  return { patch: { id: oppgave.id, versjon: oppgave.versjon, ...changes, endretAvEnhetsnr }, reason };
}

export const updateThatClosesOppgave = ({ id, versjon }: Oppgave, reason: string): OppgaveUpdate => ({
  patch: { id, versjon, status: 'FERDIGSTILT' },
  reason,
});
