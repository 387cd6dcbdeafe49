// What holds for a change to any oppgave, whichever rule asks for it.

import { noteFor } from './beskrivelse';
import type { EnhetChoice } from './enhet';
import type { LookUps } from './look-ups';
import type { Sporing } from './messages';
import { asNavIdent, type Oppgave, type Update, type WantedChanges } from './oppgave';

/** Who acted, with the name looked up if it is a caseworker's and is not told. */
export async function withName(sporing: Sporing | undefined, lookUps: LookUps): Promise<Sporing | undefined> {
  const ident = asNavIdent(sporing?.brukerident);
  return !ident || sporing?.navn ? sporing : { ...sporing, navn: await lookUps.navn(ident) };
}

/** A move, if it is one. A mappe belongs to one enhet, so the oppgave leaves it. */
export function moveTo({ tildeltEnhetsnr, mappeId }: Oppgave, valg: EnhetChoice | undefined): WantedChanges {
  if (!valg || valg.enhet === tildeltEnhetsnr) return {};
  return { tildeltEnhetsnr: valg.enhet, grunn: valg.grunn, ...(mappeId && { mappeId: null }) };
}

/** A new type or enhet takes the assignee off. */
export const unassignIfMoved = (
  oppgave: Oppgave,
  { oppgavetype, tildeltEnhetsnr }: WantedChanges,
): WantedChanges =>
  oppgave.tilordnetRessurs && (oppgavetype ?? tildeltEnhetsnr) ? { tilordnetRessurs: '' } : {};

/** Who asked for a change, and from which enhet if they name none. */
export interface Requester {
  sporing?: Sporing;
  enhet?: string;
}

/** Turns what the rules want into one patch, with a note in front of the old beskrivelse. Without `aktoer` the service itself acts. */
export function toUpdate(
  oppgave: Oppgave,
  { tema, grunn, ...changes }: WantedChanges,
  aktoer: Requester | undefined,
  now: Date,
): Update | undefined {
  const entry = noteFor(oppgave, { ...changes, tema }, aktoer, now);
  if (entry) changes.beskrivelse = entry + (oppgave.beskrivelse ?? '');
  if (Object.keys(changes).length === 0) return undefined;
  const endretAvEnhetsnr = aktoer?.sporing?.enhet ?? aktoer?.enhet;
  return { patch: { id: oppgave.id, versjon: oppgave.versjon, ...changes, endretAvEnhetsnr }, grunn };
}
