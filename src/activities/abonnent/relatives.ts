import pMap from 'p-map';
import { idsOf, type Situation, type Utfall } from '../../domain/abonnent/hendelse';
import { replacedByEnd } from '../../domain/abonnent/chain';
import { replacedBy } from '../../domain/abonnent/successors';
import type { Clock } from '../../domain/flow-names';
import { explain } from '../../runtime/failure';
import type { UnfinishedEvent } from '../../store/abonnent/intake';
import { endReplaced, releaseWaits } from '../../store/abonnent/successors';
import { takeNextInLine } from '../../store/abonnent/turn';
import type { Database } from '../../store/database';
import { log } from '../../telemetry/log';
import { TEMPORAL_CONCURRENCY } from '../../temporal/temporal';
import type { StepResult } from './contract';
import { reportEnd } from './gate';

/** After a step has committed its change to an event, ends or wakes the other events that waited for that event. */
export class Relatives {
  constructor(
    private readonly db: Database,
    private readonly clock: Clock,
    private readonly wakeWorkflow: (hendelse: UnfinishedEvent) => Promise<void>,
  ) {}

  /** Returns the result that it was given, so that a step can end with this call. */
  async tell(situation: Situation, result: StepResult): Promise<StepResult> {
    await this.wake(await this.affected(situation, result));
    return result;
  }

  /** A failure to wake an event only delays it, since every waiting event also checks by itself. */
  async wake(events: UnfinishedEvent[]): Promise<void> {
    await pMap(events, (hendelse) => this.wakeWorkflow(hendelse), {
      concurrency: TEMPORAL_CONCURRENCY,
    }).catch((error: unknown) => {
      log.warn(explain(error), 'A related event was not woken, and will look by itself');
    });
  }

  private async affected(situation: Situation, result: StepResult): Promise<UnfinishedEvent[]> {
    const { hendelseId, tidligereHendelseId, status } = situation.hendelse;
    const utfall = 'utfall' in result ? result.utfall : null;
    const wait = 'vent' in result ? result.vent.aarsak : null;
    const endsAsSuccessor = utfall !== null && tidligereHendelseId !== null;
    const waitsForSuccessor = wait === 'ETTERFOELGER';
    const waitsOutOfLine = status === 'MOTTATT' && wait !== null && wait !== 'ANNEN_HENDELSE';
    const givesUpTurn = utfall !== null || waitsForSuccessor || waitsOutOfLine;

    const [sql, now] = [this.db.sql, this.clock()];
    const replaced = endsAsSuccessor ? await this.replacePredecessors(situation, utfall) : [];
    const released = endsAsSuccessor || waitsForSuccessor ? await releaseWaits(sql, hendelseId, now) : [];
    const next = givesUpTurn && situation.queue.othersWait ? await takeNextInLine(sql, hendelseId, now) : [];
    return [...next, ...released, ...replaced];
  }

  /** Ends all the replaced predecessors in one statement, so that none of them has to read the chain again. */
  private async replacePredecessors(situation: Situation, utfall: Utfall): Promise<UnfinishedEvent[]> {
    // An event that had ended before this step may be loaded with only a part of its chain.
    const ids = situation.hendelse.utfall ? [] : idsOf(replacedByEnd(situation, utfall));
    if (ids.length === 0) return [];
    const ending = replacedBy(situation.hendelse);
    const ended = await this.db.transaction((sql) => endReplaced(sql, ids, this.clock(), ending));
    for (const earlier of ended) if (earlier.utfall === ending.utfall) reportEnd(earlier, ending);
    return ended;
  }
}
