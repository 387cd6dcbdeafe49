// This folder has the rules for a behandling, which is the handling of one or more søknader (applications). Each søknad
// that is being worked on has one open oppgave in each of its saker (cases), and those oppgaver stay at the same enhet.
// The service bidrag-bbm tells how a søknad stands right now. This file plans which oppgaver are to be made and closed.

import { attempt } from '../shared/look-ups';
import { isClosed, type Oppgave } from '../shared/oppgave';
import { closing } from '../shared/patch';
import { type Instant, LONG_AGO } from '../shared/time';
import type { Update } from '../shared/writes';
import type { SoknadContext } from './look-ups';
import { closedAt, hasMessageInPass, type Occasion, planMissing, reasonToClose } from './part';
import type { SoknadFacts } from './soknadsoppgave';
import { type Behandling, isInProgress, knownOppgave, partKey, soknadFor, type SoknadPart } from './state';
import {
  type BehandlingWrite,
  letGo,
  noteBbmAnswer,
  settleClose,
  type SoknadsoppgaveCreation,
} from './transitions';

export interface BehandlingPlan {
  /** The state to store before any write. */
  behandling: Behandling;
  /** The creations come before the closes. */
  writes: BehandlingWrite[];
  /**
   * Why bidrag-bbm did not answer. A check cannot do without the answer, and fails. A message about a søknad is
   * believed and acted on without it.
   */
  bbmFailure?: Error;
}

/** bidrag-bbm is asked when a message or a check comes, and otherwise only if something is out of step. */
function needsBbm(
  behandling: Behandling,
  part: SoknadPart,
  oppgaver: Oppgave[],
  occasion: Occasion,
): boolean {
  const { avsluttet, bbmAnsweredAt = LONG_AGO } = soknadFor(behandling, part.soknadsid);
  const hasOpen = oppgaver.some((oppgave) => !isClosed(oppgave));
  if (occasion.synkroniser || occasion.copiesWanted.length > 0) return true;
  if (!isInProgress(behandling, part)) return hasOpen || (hasMessageInPass(part, occasion) && !avsluttet);
  const isPrompted = occasion.isCheck || occasion.stamps.length > 0;
  // An earlier attempt at this pass may have asked already. An answer that is newer than all the messages is enough.
  if (hasOpen) return isPrompted && bbmAnsweredAt <= occasion.newestAt;
  return isPrompted || oppgaver.some(({ id }) => !knownOppgave(behandling, id).avgjort);
}

/** A søknad's answer is undefined if bidrag-bbm failed. */
async function askBbm(
  ids: number[],
  context: SoknadContext,
): Promise<{ answers: Map<number, SoknadFacts['answer']>; bbmFailure?: Error }> {
  const failures: Error[] = [];
  const asked = [...new Set(ids)].map(
    async (id) => [id, await attempt(context.soknad(id), { failures })] as const,
  );
  const answers = new Map(await Promise.all(asked));
  if (failures[0]) context.remarks.add('bidrag-bbm did not answer');
  return { answers, bbmFailure: failures[0] };
}

/** Plans for some of a behandling's parts. Their look-ups are made side by side, and one that fails holds up no other. */
export async function reconcileParts(
  before: Behandling,
  parts: SoknadPart[],
  oppgaver: Oppgave[],
  occasion: Occasion,
  context: SoknadContext,
): Promise<BehandlingPlan> {
  const oppgaverOf = (part: SoknadPart): Oppgave[] =>
    oppgaver.filter(({ id }) => knownOppgave(before, id).del === partKey(part));
  const uncertain = parts.filter((part) => needsBbm(before, part, oppgaverOf(part), occasion));
  const { answers, bbmFailure } = await askBbm(
    uncertain.map(({ soknadsid }) => soknadsid),
    context,
  );
  let behandling = before;
  for (const [id, answer] of answers)
    if (answer)
      behandling = noteBbmAnswer(behandling, id, answer, {
        driftAsked: occasion.synkroniser,
        now: context.now,
      });

  async function planPart(part: SoknadPart): Promise<PartPlan> {
    const open = oppgaverOf(part).filter((oppgave) => !isClosed(oppgave));
    const closed = oppgaverOf(part)
      .filter(isClosed)
      .sort((a, b) => closedAt(before, b) - closedAt(before, a) || b.id - a.id);
    const soknad = soknadFor(behandling, part.soknadsid);
    const situation = { behandling, soknad, part, answer: answers.get(part.soknadsid), closed, occasion };
    const closings = open.flatMap((oppgave) => {
      const reason = reasonToClose(situation, oppgave);
      return reason ? closing(oppgave, reason) : [];
    });
    const missing = open.length > 0 ? {} : await attempt(planMissing(situation, context), context);
    // An oppgave that is to come back is settled only once its copy exists.
    const settled = missing ? closed.filter(({ id }) => id !== missing.creation?.replaces) : [];
    return { ...missing, part, closings, settled };
  }
  const plans = await Promise.all(parts.map(planPart));

  for (const { part, lostAt, settled } of plans) {
    if (lostAt) behandling = letGo(behandling, part, lostAt);
    for (const { id } of settled) {
      behandling = settleClose(behandling, id);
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
  part: SoknadPart;
  creation?: SoknadsoppgaveCreation;
  closings: Update[];
  /** The closed oppgaver that need nothing more, and when the last of them was lost. */
  settled: Oppgave[];
  lostAt?: Instant;
}
