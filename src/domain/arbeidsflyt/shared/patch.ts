// What holds for a change to any oppgave, whichever rule asks for it.

import { noteFor, type Requester } from './beskrivelse';
import type { EnhetChoice } from './enhet';
import type { LookUps } from './look-ups';
import type { Sporing } from './messages';
import { asNavIdent, type Oppgave, type WantedChanges } from './oppgave';
import type { Update } from './writes';

/** Who acted. If that is a caseworker whose name is not told, the name is looked up. */
export async function withName(sporing: Sporing | undefined, lookUps: LookUps): Promise<Sporing | undefined> {
  const ident = asNavIdent(sporing?.brukerident);
  return !ident || sporing?.navn ? sporing : { ...sporing, navn: await lookUps.navn(ident) };
}

/** A move, unless the oppgave is there already. A mappe (folder) belongs to one enhet, so the oppgave leaves its mappe. */
export function moveTo(
  { tildeltEnhetsnr, mappeId }: Oppgave,
  choice: EnhetChoice | undefined,
): WantedChanges {
  if (!choice || choice.enhet === tildeltEnhetsnr) return {};
  return { tildeltEnhetsnr: choice.enhet, reason: choice.reason, ...(mappeId && { mappeId: null }) };
}

/** A new assignee, or none, unless the oppgave has that already. */
export const assignTo = ({ tilordnetRessurs }: Oppgave, assignee: string | undefined): WantedChanges =>
  tilordnetRessurs === assignee ? {} : { tilordnetRessurs: assignee ?? '' };

/**
 * Turns what the rules want into one patch, with a note in front of the old beskrivelse.
 * When nobody has requested the change, the note is signed as an automatic job.
 */
export function toUpdate(
  oppgave: Oppgave,
  { tema, reason, ...changes }: WantedChanges,
  requester: Requester | undefined,
  now: Date,
): Update | undefined {
  const note = noteFor(oppgave, { ...changes, tema }, requester, now);
  if (note) changes.beskrivelse = note + (oppgave.beskrivelse ?? '');
  if (Object.keys(changes).length === 0) return undefined;
  const endretAvEnhetsnr = requester?.sporing?.enhet ?? requester?.enhet;
  return { patch: { id: oppgave.id, versjon: oppgave.versjon, ...changes, endretAvEnhetsnr }, reason };
}

export const closing = ({ id, versjon }: Oppgave, reason: string): Update => ({
  patch: { id, versjon, status: 'FERDIGSTILT' },
  reason,
});
