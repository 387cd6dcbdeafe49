// The rules for one part, which is one søknad in one sak: when its oppgave is made, closed and brought back.

import { isOutdated, type Order } from '../shared/history';
import { isSameRecord, type RecordStamp } from '../shared/messages';
import { isBidragTema, type Oppgave } from '../shared/oppgave';
import { type Instant, LONG_AGO } from '../shared/time';
import { authorOf } from '../shared/timeline';
import { copyOf, DRIFT_ASKED } from './copy';
import { needsOppgave } from './event';
import type { SoknadContext, SoknadInBbm } from './look-ups';
import {
  enhetCandidates,
  labelFor,
  leadingLine,
  newSoknadsoppgave,
  type SoknadFacts,
} from './soknadsoppgave';
import {
  type Behandling,
  changesBehind,
  isInProgress,
  knownOppgave,
  messagesSayInProgress,
  type SoknadPart,
} from './state';
import type { SoknadsoppgaveCreation } from './transitions';

/** Why a pass is made, besides any events about oppgaver. */
export interface Occasion {
  /** The records of its behandling messages. */
  stamps: RecordStamp[];
  /** It has the nightly check or drift's `synkroniser`. */
  isCheck: boolean;
  synkroniser: boolean;
  /** The ids of the closed oppgaver that drift wants a copy of. */
  copiesWanted: number[];
  /** The time of its newest message of any kind. */
  newestAt: Instant;
}

/** The newest message about this søknad or part is in the pass. */
export const hasMessageInPass = ({ stempel }: { stempel?: RecordStamp }, { stamps }: Occasion): boolean =>
  stamps.some((stamp) => stempel && isSameRecord(stamp, stempel));

/** A part as it is right now. */
export interface PartSituation extends SoknadFacts {
  behandling: Behandling;
  /** Its closed oppgaver. The last to be closed comes first. */
  closed: Oppgave[];
  occasion: Occasion;
}

export const closedAt = (behandling: Behandling, { id }: Oppgave): Instant =>
  knownOppgave(behandling, id).historikk.at(-1)?.at ?? LONG_AGO;

/** The søknad is open, and has a line that needs an oppgave. A søknad that is withdrawn shows that only in its lines. */
function bbmShowsAsOpen(answer: SoknadInBbm | null, { linjer }: SoknadPart): boolean {
  if (!answer || answer.avsluttet) return false;
  const parties = linjer.map(({ ident }) => answer.parter.find((party) => ident && party.ident === ident));
  const shown = parties.some(Boolean) ? linjer.map((line, i) => parties[i] ?? line) : answer.parter;
  return shown.length === 0 || shown.some(needsOppgave);
}

/** Undefined if the oppgave is to stay open. */
export function reasonToClose(
  { behandling, soknad, part, answer }: PartSituation,
  { id }: Oppgave,
): string | undefined {
  if (knownOppgave(behandling, id).beholdes) return undefined;
  if (answer?.avsluttet) return `bidrag-bbm says that søknad ${part.soknadsid} has ended`;
  if (messagesSayInProgress(behandling, part)) return undefined;
  // If somebody made the oppgave after the message, it is closed only when bidrag-bbm agrees.
  const order: Order = { givenAt: soknad.lukkesFra ?? part.tid, yieldsTo: ['created'] };
  if (
    isOutdated(order, changesBehind(behandling, id)) &&
    (answer === undefined || bbmShowsAsOpen(answer, part))
  )
    return undefined;
  const why = soknad.lukkesFra === undefined ? 'needs no oppgave in this sak' : 'has ended';
  return `a message says that søknad ${part.soknadsid} ${why}`;
}

/** We do not read Oppgave's events under BII, and an oppgave that names a journalpost belongs to that post. */
const mayComeBack = ({ tema, journalpostId }: Oppgave): boolean => isBidragTema(tema) && !journalpostId;

async function planCopy(
  { behandling, part, answer }: PartSituation,
  old: Oppgave,
  why: string,
  context: SoknadContext,
): Promise<SoknadsoppgaveCreation> {
  const line = leadingLine(part);
  const copy = await copyOf(
    old,
    { why, label: line && labelFor(line), fallbacks: enhetCandidates(line, answer) },
    context,
  );
  return { ...copy, part, leaveOpen: !isInProgress(behandling, part) };
}

/** A new oppgave, unlike a copy, is made only when a message or drift asks for it, and never by the nightly check. */
async function planFirstOppgave(
  situation: PartSituation,
  context: SoknadContext,
): Promise<SoknadsoppgaveCreation | undefined> {
  const { soknad, part, occasion } = situation;
  const line = leadingLine(part);
  const isAskedFor =
    occasion.synkroniser || (hasMessageInPass(part, occasion) && part.tid > (part.sluppet ?? LONG_AGO));
  if (!line || !isAskedFor) return undefined;
  const needsConfirmation = occasion.synkroniser || part.tid < context.firstStart || soknad.meldtSlutt;
  if (needsConfirmation && !bbmShowsAsOpen(await context.soknad(part.soknadsid), part)) {
    context.remarks.add(
      `No oppgave is made for søknad ${part.soknadsid}, which bidrag-bbm does not show as open`,
    );
    return undefined;
  }
  return { ...(await newSoknadsoppgave(situation, line, context)), part };
}

/** For a part that is not being worked on. Says why it gets no oppgave, if somebody may be expecting one. */
function whyNoOppgave({ behandling, soknad, part, occasion }: PartSituation): string | undefined {
  const { soknadsid, sak, linjer } = part;
  if (occasion.synkroniser) return `Søknad ${soknadsid} needs no oppgave in sak ${sak}`;
  const isSaidToBeOpen =
    hasMessageInPass(soknad, occasion) && linjer.length > 0 && messagesSayInProgress(behandling, part);
  return isSaidToBeOpen
    ? `No oppgave is made for søknad ${soknadsid}, since bidrag-bbm has said that it has ended. Only synkroniser reopens it`
    : undefined;
}

/** For a part that has no open oppgave. `lostAt` is when its last oppgave was closed, if that is to stay closed. */
export async function planMissing(
  situation: PartSituation,
  context: SoknadContext,
): Promise<{ creation?: SoknadsoppgaveCreation; lostAt?: Instant }> {
  const { behandling, soknad, part, occasion } = situation;
  const { soknadsid } = part;
  const closed = situation.closed.filter(({ id }) => !knownOppgave(behandling, id).kopi);
  const requested = closed.find(({ id }) => occasion.copiesWanted.includes(id));
  if (requested) {
    // This call throws while bidrag-bbm is down, so that no copy is made until we know whether the søknad has ended.
    // If it has, the copy is left for a person to close. Otherwise the copy is closed when the søknad ends.
    await context.soknad(soknadsid);
    return { creation: await planCopy(situation, requested, DRIFT_ASKED, context) };
  }
  if (!isInProgress(behandling, part)) {
    const why = whyNoOppgave(situation);
    if (why) context.remarks.add(why);
    return {};
  }

  const lost = closed.find(({ id }) => occasion.synkroniser || !knownOppgave(behandling, id).avgjort);
  const lostAt = lost && closedAt(behandling, lost);
  if (soknad.stoppet) return { lostAt };
  if (lost) {
    const mayReturn = occasion.synkroniser || mayComeBack(lost);
    if (mayReturn && bbmShowsAsOpen(await context.soknad(soknadsid), part)) {
      const closer = authorOf(knownOppgave(behandling, lost.id).historikk.at(-1));
      const tooEarly = `which ${closer} closed while søknad ${soknadsid} is still open`;
      return { creation: await planCopy(situation, lost, tooEarly, context) };
    }
    const why = mayReturn
      ? 'bidrag-bbm does not show its søknad as open'
      : 'it is under the tema BII or names a journalpost';
    context.remarks.add(`Oppgave ${lost.id} stays closed, since ${why}`);
  }
  const afterLoss = { ...part, sluppet: Math.max(lostAt ?? LONG_AGO, part.sluppet ?? LONG_AGO) };
  return { creation: await planFirstOppgave({ ...situation, part: afterLoss }, context), lostAt };
}
