// The rules for where a behandling's oppgaver lie: they follow each other, and a fordeling hands them over once.

import { isProbablyActive } from '../shared/enhet';
import { endringerAv, erEndretEtter, erUtdatert } from '../shared/history';
import { attempt } from '../shared/look-ups';
import { isBidragTema, isOpen, type Oppgave, type Update, type WantedChanges } from '../shared/oppgave';
import { moveTo, toUpdate, withName } from '../shared/patch';
import type { Instant } from '../shared/time';
import type { FordelingCreator, SoknadContext } from './look-ups';
import { idsInMetadata, leadingLine } from './soknadsoppgave';
import { type Behandling, entriesById, isInProgress, knownOppgave, partOfOppgave, soknadFor } from './state';
import { withMoveState } from './transitions';

export interface Moves {
  /** The state to store before the writes. */
  behandling: Behandling;
  endringer: Update[];
  /** The state once every one of them is made. */
  fullfoert: (behandling: Behandling) => Behandling;
}

/** Somebody has sent one of a behandling's oppgaver to another enhet. */
interface Transfer {
  leder: number;
  enhet: string;
  tid: Instant;
}

/** The behandling that an oppgave was in at that time. Its metadata does not tell if its søknad joined one later. */
function behandlingFor(behandling: Behandling, oppgave: Oppgave, tid: Instant): number | undefined {
  const del = partOfOppgave(behandling, oppgave.id);
  const meldt = del && soknadFor(behandling, del.soknadsid).behandling;
  return meldt && meldt.fra <= tid ? meldt.id : idsInMetadata(oppgave).behandlingsid;
}

/** The last transfer of each behandling, if that has not been followed. An oppgave that names a journalpost leads none. */
export function transfersToFollow(
  behandling: Behandling,
  oppgaver: Oppgave[],
  ukjentTil: Instant,
): Map<number, Transfer> {
  const siste = new Map<number, Transfer>();
  for (const oppgave of oppgaver.filter(({ tema, journalpostId }) => isBidragTema(tema) && !journalpostId)) {
    const { sett, foer } = endringerAv(knownOppgave(behandling, oppgave.id).historikk, 'enhet').at(-1) ?? {};
    if (!sett?.enhet || !foer || sett.enhet !== oppgave.tildeltEnhetsnr) continue;
    const { enhet, saksbehandler } = sett;
    // As an order it counts from the earliest that it can have been given, so that it undoes no later move.
    const tid = sett.tidligst ?? sett.tid;
    // Where we have no record of who did what, a move with a new assignee may be an application's hand-over.
    if (tid <= ukjentTil && saksbehandler && saksbehandler !== foer.saksbehandler) continue;
    const id = behandlingFor(behandling, oppgave, tid);
    if (id && tid > (siste.get(id)?.tid ?? behandling.felles[id]?.fulgt ?? 0))
      siste.set(id, { leder: oppgave.id, enhet, tid });
  }
  return siste;
}

const assignTo = ({ tilordnetRessurs }: Oppgave, til?: string): WantedChanges =>
  tilordnetRessurs === til ? {} : { tilordnetRessurs: til ?? '' };

function follow(
  behandling: Behandling,
  oppgave: Oppgave,
  { leder, enhet, tid }: Transfer,
  context: SoknadContext,
): Update | undefined {
  const { historikk } = knownOppgave(behandling, oppgave.id);
  // Half a millisecond earlier, so that the transfer spends itself: on its own oppgave, and on a copy of that.
  if (erUtdatert(historikk, 'enhet', tid - 0.5)) return undefined;
  // One that is there already is unassigned too, unless the transfer may itself be an application's following.
  const erDer = oppgave.tildeltEnhetsnr === enhet;
  if (erDer && (tid <= context.ukjentTil || erEndretEtter(historikk, 'saksbehandler', tid, '')))
    return undefined;
  const grunn = `it follows oppgave ${leder}`;
  return toUpdate(
    oppgave,
    { ...moveTo(oppgave, { enhet, grunn }), ...assignTo(oppgave), grunn },
    undefined,
    context.now,
  );
}

/** When one of a behandling's oppgaver is transferred, the others are sent after it, unassigned. */
export function planFollowing(behandling: Behandling, oppgaver: Oppgave[], context: SoknadContext): Moves {
  const nye = [...transfersToFollow(behandling, oppgaver, context.ukjentTil)];
  // Only its events can tell whether such a move came before the transfer, so that stays in force until they do.
  const erUviss = (tid: Instant): boolean =>
    Object.values(behandling.oppgaver).some(({ historikk }) =>
      endringerAv(historikk, 'enhet').some(({ sett }) => sett.tid > tid && (sett.tidligst ?? tid) < tid),
    );
  const avklarte = nye.filter(([, { tid }]) => !erUviss(tid));
  return {
    behandling,
    endringer: nye.flatMap(([id, overfoering]) =>
      oppgaver
        .filter((oppgave) => isOpen(oppgave) && behandlingFor(behandling, oppgave, overfoering.tid) === id)
        .flatMap((oppgave) => follow(behandling, oppgave, overfoering, context) ?? []),
    ),
    fullfoert: (before) =>
      avklarte.reduce((state, [id, { tid }]) => withMoveState(state, id, { fulgt: tid }), before),
  };
}

function isTouchedSince(
  behandling: Behandling,
  { id }: Oppgave,
  behandlingsid: number,
  tid: Instant,
): boolean {
  const { historikk } = knownOppgave(behandling, id);
  const del = partOfOppgave(behandling, id);
  return (
    (behandling.felles[behandlingsid]?.fulgt ?? 0) > tid ||
    erEndretEtter(historikk, 'enhet', tid, del && leadingLine(del)?.enhet) ||
    erEndretEtter(historikk, 'saksbehandler', tid, '')
  );
}

async function handOver(
  behandling: Behandling,
  oppgaver: Oppgave[],
  { id, tid, saksbehandler, enhet }: FordelingCreator & { id: number; tid: Instant },
  context: SoknadContext,
): Promise<Update[]> {
  const grunn = `behandling ${id} is a forholdsmessig fordeling`;
  const valg = enhet && (await isProbablyActive(enhet, context)) ? { enhet, grunn } : undefined;
  const aktoer = saksbehandler
    ? { sporing: await withName({ brukerident: saksbehandler, enhet }, context) }
    : undefined;
  return oppgaver.flatMap((oppgave) => {
    if (saksbehandler && oppgave.tilordnetRessurs === saksbehandler) return [];
    const oenske = { ...moveTo(oppgave, valg), ...assignTo(oppgave, saksbehandler) };
    const { patch } = toUpdate(oppgave, oenske, aktoer, context.now) ?? {};
    if (!patch) return [];
    if (!isTouchedSince(behandling, oppgave, id, tid))
      return { patch: { ...patch, endretAvEnhetsnr: valg?.enhet }, grunn };
    context.merknader.add(
      `Oppgave ${oppgave.id} is not handed over, since it was moved or assigned after the message`,
    );
    return [];
  });
}

/** A forholdsmessig fordeling gives the oppgaver of its open søknader to the one who began it, once. */
export async function planHandOver(
  before: Behandling,
  oppgaver: Oppgave[],
  context: SoknadContext,
): Promise<Moves> {
  let behandling = before;
  const endringer: Update[] = [];
  const paabegynte: number[] = [];
  const ferdig = { ordre: undefined, overlevert: true };
  for (const [id, { ordre, overleveresFra }] of entriesById(before.felles)) {
    if (!ordre) continue;
    const deler = Object.values(before.deler).filter(
      (del) => soknadFor(before, del.soknadsid).behandling?.id === id && isInProgress(before, del),
    );
    const fordeler = deler.length > 0 ? await attempt(context.fordeling(id), context) : null;
    if (fordeler === null) behandling = withMoveState(behandling, id, { ordre: undefined });
    if (!fordeler) continue;
    if (ordre.gammel) {
      context.merknader.add(
        `Behandling ${id} is a fordeling from before the first start, and counts as handed over`,
      );
      behandling = withMoveState(behandling, id, ferdig);
      continue;
    }
    // If somebody may have acted on the first order, what has happened since is newer than the hand-over.
    const tid = overleveresFra ?? (ordre.foerst <= context.ukjentTil ? ordre.foerst : ordre.sist);
    behandling = withMoveState(behandling, id, { overleveresFra: tid });
    const its = oppgaver.filter((o) => isOpen(o) && deler.some((del) => del === partOfOppgave(before, o.id)));
    endringer.push(...(await handOver(before, its, { ...fordeler, id, tid }, context)));
    paabegynte.push(id);
  }
  return {
    behandling,
    endringer,
    fullfoert: (after) => paabegynte.reduce((state, id) => withMoveState(state, id, ferdig), after),
  };
}
