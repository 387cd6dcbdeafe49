// Every way in which a behandling's state changes.

import { iDag } from '../../dato';
import { foerEndring, medHendelse, medLesing } from '../shared/history';
import { isNewerRecord, type OppgaveEvent, type RecordStamp } from '../shared/messages';
import { isClosed, type Oppgave, type Patch } from '../shared/oppgave';
import type { Instant } from '../shared/time';
import { isEndStatus } from './codes';
import { type BehandlingEvent, changedAt, isClosedLine, needsOppgave, soknaderIn } from './event';
import { parseKey } from './keys';
import type { SoknadInBbm } from './look-ups';
import { idsInMetadata, isSoknadsoppgave } from './soknadsoppgave';
import {
  type Behandling,
  entriesById,
  hasOpenOppgave,
  isInProgress,
  type KeyMemory,
  knownOppgave,
  type KnownOppgave,
  type MoveState,
  partKey,
  partOfOppgave,
  type Soknad,
  soknadFor,
  type SoknadPart,
} from './state';

type PartId = Pick<SoknadPart, 'soknadsid' | 'sak'>;

const withSoknad = (behandling: Behandling, id: number, fields: Soknad): Behandling => ({
  ...behandling,
  soknader: { ...behandling.soknader, [id]: { ...behandling.soknader[id], ...fields } },
});

function withPart(
  behandling: Behandling,
  { soknadsid, sak }: PartId,
  fields: Partial<SoknadPart>,
): Behandling {
  const noekkel = partKey({ soknadsid, sak });
  const before = behandling.deler[noekkel] ?? { soknadsid, sak, linjer: [], tid: 0 };
  return { ...behandling, deler: { ...behandling.deler, [noekkel]: { ...before, ...fields } } };
}

const withKnownOppgave = (behandling: Behandling, id: number, fields: Partial<KnownOppgave>): Behandling => ({
  ...behandling,
  oppgaver: { ...behandling.oppgaver, [id]: { ...knownOppgave(behandling, id), ...fields } },
});

export const withMoveState = (behandling: Behandling, id: number, fields: MoveState): Behandling => ({
  ...behandling,
  felles: { ...behandling.felles, [id]: { ...behandling.felles[id], ...fields } },
});

/** Two recipients become one. No søknad is in both. */
export const joinBehandlinger = (a: Behandling, b: Behandling): Behandling => ({
  soknader: { ...b.soknader, ...a.soknader },
  deler: { ...b.deler, ...a.deler },
  // Both can know an oppgave, if one has had it follow. The other, whose søknad it is for, knows more of it.
  oppgaver: {
    ...b.oppgaver,
    ...Object.fromEntries(entriesById(a.oppgaver).filter(([id]) => !knownOppgave(b, id).del)),
  },
  felles: { ...b.felles, ...a.felles },
  avviste: [...a.avviste, ...b.avviste],
});

/** Takes up the keys that are new to the recipient, with what is remembered of them. */
export const withNewKeys = (before: Behandling, noekler: Map<string, KeyMemory>): Behandling =>
  [...noekler].reduce((behandling, [noekkel, minne]) => {
    const { soknadsid, behandlingsid = 0 } = parseKey(noekkel);
    if (soknadsid)
      return soknadsid in before.soknader ? behandling : withSoknad(behandling, soknadsid, minne);
    return behandlingsid in before.felles ? behandling : withMoveState(behandling, behandlingsid, minne);
  }, before);

/** A message with its record's place and time. */
export interface ReceivedEvent {
  melding: BehandlingEvent;
  stempel: RecordStamp;
  tid: Instant;
}

/** The søknader that have had no newer message. The same one counts, so that a corrected dead letter applies. */
export function soknaderWithNews(behandling: Behandling, { melding, stempel, tid }: ReceivedEvent): number[] {
  const endret = changedAt(melding, tid);
  return soknaderIn(melding).filter((id) => {
    const { endret: sist = -Infinity, stempel: forrige } = soknadFor(behandling, id);
    return endret === sist ? forrige && !isNewerRecord(forrige, stempel) : endret > sist;
  });
}

function mergeSoknad(
  before: Behandling,
  soknadsid: number,
  { melding, stempel, tid }: ReceivedEvent,
): Behandling {
  const { behandlingsid, avsluttet, status, sporing } = melding;
  const soknad = soknadFor(before, soknadsid);
  const linjer = melding.linjer.filter((linje) => (linje.soknadsid ?? melding.soknadsid) === soknadsid);
  const erNyBehandling = behandlingsid && behandlingsid !== soknad.behandling?.id;
  const slutt = avsluttet || (isEndStatus(status) && !linjer.some(needsOppgave));
  const oppdatert = withSoknad(before, soknadsid, {
    endret: changedAt(melding, tid),
    stempel,
    behandling: erNyBehandling ? { id: behandlingsid, fra: tid } : soknad.behandling,
    meldtSlutt: slutt || soknad.meldtSlutt,
    lukkesFra: avsluttet ? tid : undefined,
    venter: status === 'ÅPEN',
    normDato: soknad.venter && status === 'UNDER_BEHANDLING' ? iDag(new Date(tid)) : soknad.normDato,
  });
  // Once bidrag-bbm has said that it has ended, a message about it is no order.
  const ordre = soknad.avsluttet ? {} : { stempel, tid };
  return linjer.reduce(
    (behandling, { sak }) =>
      withPart(
        behandling,
        { soknadsid, sak },
        { ...ordre, sporing, linjer: linjer.filter((l) => l.sak === sak) },
      ),
    oppdatert,
  );
}

/** Takes a message in for each søknad that it is news of. One about open work also orders the hand-over. */
export function mergeBehandlingEvent(
  before: Behandling,
  mottatt: ReceivedEvent,
  foersteStart: Instant,
): Behandling {
  const { melding, tid } = mottatt;
  const ids = soknaderWithNews(before, mottatt);
  const behandling = ids.reduce((state, id) => mergeSoknad(state, id, mottatt), before);
  const { behandlingsid, status, linjer } = melding;
  if (!behandlingsid || ids.length === 0 || isEndStatus(status) || linjer.every(isClosedLine))
    return behandling;

  const { overlevert, meldt = 0, ordre } = before.felles[behandlingsid] ?? {};
  // It is merged again at each attempt, and bidrag-behandling may have answered for it already.
  if (overlevert || tid <= meldt) return behandling;
  return withMoveState(behandling, behandlingsid, {
    meldt: tid,
    ordre: { foerst: ordre?.foerst ?? tid, sist: tid, gammel: tid < foersteStart || ordre?.gammel },
  });
}

/** A check orders each hand-over that has not been made, with the time of the last message. */
export const orderPendingHandOvers = (before: Behandling): Behandling =>
  entriesById(before.felles).reduce(
    (behandling, [id, { meldt, ordre, overlevert }]) =>
      !meldt || ordre || overlevert
        ? behandling
        : withMoveState(behandling, id, { ordre: { foerst: meldt, sist: meldt } }),
    before,
  );

/** No rule for søknader asks about an oppgave's person, so its history has none. */
export const WITHOUT_PERSON = { aktoerId: undefined, personident: undefined, orgnr: undefined };

export function noteOppgaveEvent(behandling: Behandling, { oppgaveId, sett }: OppgaveEvent): Behandling {
  if (!sett) return behandling;
  const historikk = medHendelse(knownOppgave(behandling, oppgaveId).historikk, {
    ...sett,
    person: '',
    fnr: undefined,
  });
  return withKnownOppgave(behandling, oppgaveId, { historikk });
}

/** One that names only a behandling is for a line without a søknadsid, or else for any søknad of that sak. */
function partIdFor(behandling: Behandling, oppgave: Oppgave): PartId | undefined {
  const { soknadsid, behandlingsid } = idsInMetadata(oppgave);
  const sak = oppgave.saksreferanse;
  if (!sak || !isSoknadsoppgave(oppgave)) return undefined;
  if (soknadsid) return soknadsid in behandling.soknader ? { soknadsid, sak } : undefined;
  const mulige = Object.values(behandling.deler).filter(
    (del) => del.sak === sak && soknadFor(behandling, del.soknadsid).behandling?.id === behandlingsid,
  );
  const forrige = partOfOppgave(behandling, oppgave.id);
  if (forrige?.sak === sak) return forrige;
  const utenId = mulige.filter(({ linjer }) => linjer.some((linje) => !linje.soknadsid));
  const mangler = utenId.filter((del) => isInProgress(behandling, del) && !hasOpenOppgave(behandling, del));
  return utenId.find(({ underveis }) => underveis) ?? mangler[0] ?? utenId[0] ?? mulige[0];
}

/** The oppgave is the one that was `underveis` there. */
function asOurs(behandling: Behandling, sted: PartId, id: number): Behandling {
  const { historikk: start = [], ...rest } = behandling.deler[partKey(sted)]?.underveis ?? {};
  const historikk = [
    ...start,
    ...knownOppgave(behandling, id).historikk.filter(({ versjon }) => versjon > 0),
  ];
  return withPart(withKnownOppgave(behandling, id, { ...rest, historikk }), sted, {
    underveis: undefined,
    sistLaget: id,
  });
}

/**
 * Notes an oppgave as it was read, if it concerns this recipient. An open one that turns up is taken for the one
 * whose reply was lost. One that has been given another tema or sak is lost to its søknad.
 */
export function noteReading(before: Behandling, oppgave: Oppgave, now: Date): Behandling {
  const { id, tildeltEnhetsnr: enhet } = oppgave;
  const sted = partIdFor(before, oppgave);
  if (!sted && !(id in before.oppgaver) && !((idsInMetadata(oppgave).behandlingsid ?? 0) in before.felles))
    return before;
  const [del, forrige, aapen] = [sted && partKey(sted), partOfOppgave(before, id), !isClosed(oppgave)];
  let behandling = sted ? withPart(before, sted, {}) : before;
  if (sted && aapen && !forrige && before.deler[partKey(sted)]?.underveis)
    behandling = asOurs(behandling, sted, id);

  const historikk = medLesing(knownOppgave(behandling, id).historikk, { ...oppgave, ...WITHOUT_PERSON }, now);
  if (forrige && partKey(forrige) !== del)
    behandling = letGo(behandling, forrige, historikk.at(-1)?.tid ?? 0);
  return withKnownOppgave(behandling, id, {
    historikk,
    del,
    enhet,
    aapen,
    avgjort: !aapen && knownOppgave(before, id).avgjort,
  });
}

/** `tillit` when drift asks, which alone undoes an end. */
export const noteBbmAnswer = (
  behandling: Behandling,
  id: number,
  svar: SoknadInBbm,
  tillit: boolean,
): Behandling =>
  withSoknad(behandling, id, {
    avsluttet: svar.avsluttet || (!tillit && soknadFor(behandling, id).avsluttet),
    venter: false,
  });

export const settleClose = (behandling: Behandling, id: number): Behandling =>
  withKnownOppgave(behandling, id, { avgjort: true });

export const letGo = (behandling: Behandling, del: SoknadPart, tid: Instant): Behandling =>
  withPart(behandling, del, { sluppet: Math.max(del.sluppet ?? 0, tid) });

/** Stored before the call, so that the oppgave is known as ours also if the reply is lost. */
export const beginCreation = (behandling: Behandling, sted: PartId, start: KnownOppgave): Behandling =>
  withPart(behandling, sted, { underveis: start });

export function finishCreation(before: Behandling, sted: PartId, id: number, erstatter?: number): Behandling {
  const behandling = knownOppgave(before, id).del
    ? withPart(before, sted, { underveis: undefined, sistLaget: id })
    : asOurs(before, sted, id);
  return erstatter ? withKnownOppgave(behandling, erstatter, { avgjort: true, kopi: id }) : behandling;
}

/** Stored before the call, so that a move is not taken for a transfer, nor a close for one that is too early. */
export function beginPatch(behandling: Behandling, patch: Patch): Behandling {
  if (!(patch.id in behandling.oppgaver)) return behandling;
  const historikk = foerEndring(knownOppgave(behandling, patch.id).historikk, patch);
  return withKnownOppgave(behandling, patch.id, { historikk, avgjort: patch.status !== undefined });
}

export const withRefusedMoves = (behandling: Behandling, avviste: number[]): Behandling => ({
  ...behandling,
  avviste,
});

export const setStopped = (before: Behandling, stoppet: boolean): Behandling =>
  entriesById(before.soknader).reduce((behandling, [id]) => withSoknad(behandling, id, { stoppet }), before);

/** What is stored: nobody is named for a sak that needs no oppgave. */
export const withoutUnneededIdents = (before: Behandling): Behandling =>
  Object.values(before.deler)
    .filter((del) => !isInProgress(before, del))
    .reduce(
      (behandling, del) =>
        withPart(behandling, del, {
          linjer: del.linjer.map((linje) => ({ ...linje, ident: undefined })),
          sporing: undefined,
        }),
      before,
    );
