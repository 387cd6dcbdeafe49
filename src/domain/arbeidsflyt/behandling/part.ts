// The rules for one part, which is one søknad in one sak: when its oppgave is made, closed and brought back.

import { isOrderOutdated, type OppgaveOrder } from '../common/history';
import { isSameKafkaRecord, type KafkaRecordStamp } from '../common/messages';
import { isBidragTema, type Oppgave } from '../common/oppgave';
import { type EpochMillis, UNKNOWN_EARLY_TIME } from '../common/time';
import { describeOppgaveAuthor } from '../common/timeline';
import { copyOfClosedOppgave, DRIFT_ASKED_REASON } from './copy';
import { lineNeedsOppgave } from './event';
import type { SoknadDecisionContext, SoknadInBbm } from './look-ups';
import {
  soknadEnhetCandidates,
  soknadLineLabel,
  leadingSoknadLine,
  newSoknadsoppgave,
  type SoknadPartWithBbmAnswer,
} from './soknadsoppgave';
import {
  type BehandlingState,
  changesIncludingReplacedOppgaver,
  isSoknadPartInProgress,
  soknadsoppgaveStateOf,
  messagesSayInProgress,
  type SoknadPartInSak,
} from './state';
import type { SoknadsoppgaveCreation } from './transitions';

/** Why a pass is made, besides any events about oppgaver. */
export interface BehandlingPassTrigger {
  /** The records of its behandling messages. */
  stamps: KafkaRecordStamp[];
  /** It has the nightly check or drift's `synkroniser`. */
  isCheck: boolean;
  synkroniser: boolean;
  /** The ids of the closed oppgaver that drift wants a copy of. */
  copiesWanted: number[];
  /** The time of its newest message of any kind. */
  newestAt: EpochMillis;
}

/** The newest message about this søknad or part is in the pass. */
export const hasMessageInPass = (
  { stempel }: { stempel?: KafkaRecordStamp },
  { stamps }: BehandlingPassTrigger,
): boolean => stamps.some((stamp) => stempel && isSameKafkaRecord(stamp, stempel));

/** A part as it is right now. */
export interface SoknadPartSituation extends SoknadPartWithBbmAnswer {
  behandling: BehandlingState;
  /** Its closed oppgaver. The last to be closed comes first. */
  closed: Oppgave[];
  occasion: BehandlingPassTrigger;
}

export const oppgaveClosedAt = (behandling: BehandlingState, { id }: Oppgave): EpochMillis =>
  soknadsoppgaveStateOf(behandling, id).historikk.at(-1)?.at ?? UNKNOWN_EARLY_TIME;

/** The søknad is open, and has a line that needs an oppgave. A søknad that is withdrawn shows that only in its lines. */
function bbmShowsAsOpen(answer: SoknadInBbm | null, { linjer }: SoknadPartInSak): boolean {
  if (!answer || answer.avsluttet) return false;
  const parties = linjer.map(({ ident }) => answer.parter.find((party) => ident && party.ident === ident));
  const shown = parties.some(Boolean) ? linjer.map((line, i) => parties[i] ?? line) : answer.parter;
  return shown.length === 0 || shown.some(lineNeedsOppgave);
}

/** Undefined if the oppgave is to stay open. */
export function reasonToCloseSoknadsoppgave(
  { behandling, soknad, part, answer }: SoknadPartSituation,
  { id }: Oppgave,
): string | undefined {
  if (soknadsoppgaveStateOf(behandling, id).beholdes) return undefined;
  if (answer?.avsluttet) return `bidrag-bbm says that søknad ${part.soknadsid} has ended`;
  if (messagesSayInProgress(behandling, part)) return undefined;
  // If somebody made the oppgave after the message, it is closed only when bidrag-bbm agrees.
  const order: OppgaveOrder = { givenAt: soknad.lukkesFra ?? part.tid, yieldsTo: ['created'] };
  if (
    isOrderOutdated(order, changesIncludingReplacedOppgaver(behandling, id)) &&
    (answer === undefined || bbmShowsAsOpen(answer, part))
  )
    return undefined;
  const why = soknad.lukkesFra === undefined ? 'needs no oppgave in this sak' : 'has ended';
  return `a message says that søknad ${part.soknadsid} ${why}`;
}

/** We do not read Oppgave's events under BII, and an oppgave that names a journalpost belongs to that post. */
const mayComeBack = ({ tema, journalpostId }: Oppgave): boolean => isBidragTema(tema) && !journalpostId;

async function planCopy(
  { behandling, part, answer }: SoknadPartSituation,
  old: Oppgave,
  why: string,
  context: SoknadDecisionContext,
): Promise<SoknadsoppgaveCreation> {
  const line = leadingSoknadLine(part);
  const copy = await copyOfClosedOppgave(
    old,
    { why, label: line && soknadLineLabel(line), fallbacks: soknadEnhetCandidates(line, answer) },
    context,
  );
  return { ...copy, part, leaveOpen: !isSoknadPartInProgress(behandling, part) };
}

/** A new oppgave, unlike a copy, is made only when a message or drift asks for it, and never by the nightly check. */
async function planFirstOppgave(
  situation: SoknadPartSituation,
  context: SoknadDecisionContext,
): Promise<SoknadsoppgaveCreation | undefined> {
  const { soknad, part, occasion } = situation;
  const line = leadingSoknadLine(part);
  const isAskedFor =
    occasion.synkroniser ||
    (hasMessageInPass(part, occasion) && part.tid > (part.sluppet ?? UNKNOWN_EARLY_TIME));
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
function whyNoOppgave({ behandling, soknad, part, occasion }: SoknadPartSituation): string | undefined {
  const { soknadsid, sak, linjer } = part;
  if (occasion.synkroniser) return `Søknad ${soknadsid} needs no oppgave in sak ${sak}`;
  const isSaidToBeOpen =
    hasMessageInPass(soknad, occasion) && linjer.length > 0 && messagesSayInProgress(behandling, part);
  return isSaidToBeOpen
    ? `No oppgave is made for søknad ${soknadsid}, since bidrag-bbm has said that it has ended. Only synkroniser reopens it`
    : undefined;
}

/** For a part that has no open oppgave. `lostAt` is when its last oppgave was closed, if that is to stay closed. */
export async function decideMissingSoknadsoppgave(
  situation: SoknadPartSituation,
  context: SoknadDecisionContext,
): Promise<{ creation?: SoknadsoppgaveCreation; lostAt?: EpochMillis }> {
  const { behandling, soknad, part, occasion } = situation;
  const { soknadsid } = part;
  const closed = situation.closed.filter(({ id }) => !soknadsoppgaveStateOf(behandling, id).kopi);
  const requested = closed.find(({ id }) => occasion.copiesWanted.includes(id));
  if (requested) {
    // This call throws while bidrag-bbm is down, so that no copy is made until we know whether the søknad has ended.
    // If it has, the copy is left for a person to close. Otherwise the copy is closed when the søknad ends.
    await context.soknad(soknadsid);
    return { creation: await planCopy(situation, requested, DRIFT_ASKED_REASON, context) };
  }
  if (!isSoknadPartInProgress(behandling, part)) {
    const why = whyNoOppgave(situation);
    if (why) context.remarks.add(why);
    return {};
  }

  const lost = closed.find(
    ({ id }) => occasion.synkroniser || !soknadsoppgaveStateOf(behandling, id).avgjort,
  );
  const lostAt = lost && oppgaveClosedAt(behandling, lost);
  if (soknad.stoppet) return { lostAt };
  if (lost) {
    const mayReturn = occasion.synkroniser || mayComeBack(lost);
    if (mayReturn && bbmShowsAsOpen(await context.soknad(soknadsid), part)) {
      const closer = describeOppgaveAuthor(soknadsoppgaveStateOf(behandling, lost.id).historikk.at(-1));
      const tooEarly = `which ${closer} closed while søknad ${soknadsid} is still open`;
      return { creation: await planCopy(situation, lost, tooEarly, context) };
    }
    const why = mayReturn
      ? 'bidrag-bbm does not show its søknad as open'
      : 'it is under the tema BII or names a journalpost';
    context.remarks.add(`Oppgave ${lost.id} stays closed, since ${why}`);
  }
  const afterLoss = {
    ...part,
    sluppet: Math.max(lostAt ?? UNKNOWN_EARLY_TIME, part.sluppet ?? UNKNOWN_EARLY_TIME),
  };
  return { creation: await planFirstOppgave({ ...situation, part: afterLoss }, context), lostAt };
}
