// This folder has the rules for a behandling, which is the handling of one or more søknader (applications). Each søknad
// that is being worked on has one open oppgave in each of its saker (cases), and those oppgaver stay at the same enhet.
// The service bidrag-bbm tells how a søknad stands right now. This file plans which oppgaver are to be made and closed.

import { catchIntoFailureList } from '../common/look-ups';
import { isOppgaveClosed, type Oppgave } from '../common/oppgave';
import { updateThatClosesOppgave } from '../common/patch';
import { type EpochMillis, UNKNOWN_EARLY_TIME } from '../common/time';
import type { OppgaveUpdate } from '../common/writes';
import type { SoknadDecisionContext } from './look-ups';
import {
  oppgaveClosedAt,
  hasMessageInPass,
  type BehandlingPassTrigger,
  decideMissingSoknadsoppgave,
  reasonToCloseSoknadsoppgave,
} from './part';
import type { SoknadPartWithBbmAnswer } from './soknadsoppgave';
import {
  type BehandlingState,
  isSoknadPartInProgress,
  soknadsoppgaveStateOf,
  soknadPartKey,
  soknadStateOf,
  type SoknadPartInSak,
} from './state';
import {
  type SoknadsoppgaveWrite,
  markOppgaveNotToBeReplaced,
  recordBbmAnswer,
  markOppgaveCloseHandled,
  type SoknadsoppgaveCreation,
} from './transitions';

export interface BehandlingStateAndWrites {
  /** The state to store before any write. */
  behandling: BehandlingState;
  /** The creations come before the closes. */
  writes: SoknadsoppgaveWrite[];
  /**
   * Why bidrag-bbm did not answer. A check cannot do without the answer, and fails. A message about a søknad is
   * believed and acted on without it.
   */
  bbmFailure?: Error;
}

/** bidrag-bbm is asked when a message or a check comes, and otherwise only if something is out of step. */
function needsBbm(
  behandling: BehandlingState,
  part: SoknadPartInSak,
  oppgaver: Oppgave[],
  occasion: BehandlingPassTrigger,
): boolean {
  const { avsluttet, bbmAnsweredAt = UNKNOWN_EARLY_TIME } = soknadStateOf(behandling, part.soknadsid);
  const hasOpen = oppgaver.some((oppgave) => !isOppgaveClosed(oppgave));
  if (occasion.synkroniser || occasion.copiesWanted.length > 0) return true;
  if (!isSoknadPartInProgress(behandling, part))
    return hasOpen || (hasMessageInPass(part, occasion) && !avsluttet);
  const isPrompted = occasion.isCheck || occasion.stamps.length > 0;
  // An earlier attempt at this pass may have asked already. An answer that is newer than all the messages is enough.
  if (hasOpen) return isPrompted && bbmAnsweredAt <= occasion.newestAt;
  return isPrompted || oppgaver.some(({ id }) => !soknadsoppgaveStateOf(behandling, id).avgjort);
}

/** A søknad's answer is undefined if bidrag-bbm failed. */
async function askBbm(
  ids: number[],
  context: SoknadDecisionContext,
): Promise<{ answers: Map<number, SoknadPartWithBbmAnswer['answer']>; bbmFailure?: Error }> {
  const failures: Error[] = [];
  const asked = [...new Set(ids)].map(
    async (id) => [id, await catchIntoFailureList(context.soknad(id), { failures })] as const,
  );
  const answers = new Map(await Promise.all(asked));
  if (failures[0]) context.remarks.add('bidrag-bbm did not answer');
  return { answers, bbmFailure: failures[0] };
}

/** Plans for some of a behandling's parts. Their look-ups are made side by side, and one that fails holds up no other. */
export async function reconcileSoknadParts(
  before: BehandlingState,
  parts: SoknadPartInSak[],
  oppgaver: Oppgave[],
  occasion: BehandlingPassTrigger,
  context: SoknadDecisionContext,
): Promise<BehandlingStateAndWrites> {
  const oppgaverOf = (part: SoknadPartInSak): Oppgave[] =>
    oppgaver.filter(({ id }) => soknadsoppgaveStateOf(before, id).del === soknadPartKey(part));
  const uncertain = parts.filter((part) => needsBbm(before, part, oppgaverOf(part), occasion));
  const { answers, bbmFailure } = await askBbm(
    uncertain.map(({ soknadsid }) => soknadsid),
    context,
  );
  let behandling = before;
  for (const [id, answer] of answers)
    if (answer)
      behandling = recordBbmAnswer(behandling, id, answer, {
        driftAsked: occasion.synkroniser,
        now: context.now,
      });

  async function planPart(part: SoknadPartInSak): Promise<PartPlan> {
    const open = oppgaverOf(part).filter((oppgave) => !isOppgaveClosed(oppgave));
    const closed = oppgaverOf(part)
      .filter(isOppgaveClosed)
      .sort((a, b) => oppgaveClosedAt(before, b) - oppgaveClosedAt(before, a) || b.id - a.id);
    const soknad = soknadStateOf(behandling, part.soknadsid);
    const situation = { behandling, soknad, part, answer: answers.get(part.soknadsid), closed, occasion };
    const closings = open.flatMap((oppgave) => {
      const reason = reasonToCloseSoknadsoppgave(situation, oppgave);
      return reason ? updateThatClosesOppgave(oppgave, reason) : [];
    });
    const missing =
      open.length > 0
        ? {}
        : await catchIntoFailureList(decideMissingSoknadsoppgave(situation, context), context);
    // An oppgave that is to come back is settled only once its copy exists.
    const settled = missing ? closed.filter(({ id }) => id !== missing.creation?.replaces) : [];
    return { ...missing, part, closings, settled };
  }
  const plans = await Promise.all(parts.map(planPart));

  for (const { part, lostAt, settled } of plans) {
    if (lostAt) behandling = markOppgaveNotToBeReplaced(behandling, part, lostAt);
    for (const { id } of settled) {
      behandling = markOppgaveCloseHandled(behandling, id);
      if (occasion.copiesWanted.includes(id))
        context.remarks.add(
          `No copy of oppgave ${id} is made, since it has had one or its søknad has another`,
        );
    }
  }
  const writes = [
    ...plans.flatMap(({ creation }) => creation ?? []),
    ...plans.flatMap(({ closings }) => closings),
  ];
  return { behandling, writes, bbmFailure };
}

interface PartPlan {
  part: SoknadPartInSak;
  creation?: SoknadsoppgaveCreation;
  closings: OppgaveUpdate[];
  /** The closed oppgaver that need nothing more, and when the last of them was lost. */
  settled: Oppgave[];
  lostAt?: EpochMillis;
}
