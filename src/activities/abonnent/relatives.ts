import pMap from 'p-map';
import { hendelseIdsOf, type EventSituation, type Utfall } from '../../domain/abonnent/hendelse';
import { predecessorsReplacedByOutcome } from '../../domain/abonnent/chain';
import { endingAsReplacedBy } from '../../domain/abonnent/successors';
import type { Clock } from '../../domain/flow-names';
import { errorLogFields } from '../../runtime/failure';
import type { UnfinishedEvent } from '../../store/abonnent/intake';
import { endReplacedEvents, releaseWaitsForSuccessor } from '../../store/abonnent/successors';
import { passTurnToNextEvent } from '../../store/abonnent/turn';
import type { Database } from '../../store/database';
import { log } from '../../telemetry/log';
import { MAX_CONCURRENT_TEMPORAL_CALLS } from '../../temporal/temporal';
import type { StepResult } from './contract';
import { logAndCountUtfall } from './gate';

/** After a step has committed its change to an event, ends or wakes the other events that waited for that event. */
export class WaitingEventReleaser {
  constructor(
    private readonly db: Database,
    private readonly clock: Clock,
    private readonly wakeWorkflow: (hendelse: UnfinishedEvent) => Promise<void>,
  ) {}

  /** Returns the result that it was given, so that a step can end with this call. */
  async tell(situation: EventSituation, result: StepResult): Promise<StepResult> {
    await this.wake(await this.affected(situation, result));
    return result;
  }

  /** A failure to wake an event only delays it, since every waiting event also checks by itself. */
  async wake(events: UnfinishedEvent[]): Promise<void> {
    await pMap(events, (hendelse) => this.wakeWorkflow(hendelse), {
      concurrency: MAX_CONCURRENT_TEMPORAL_CALLS,
    }).catch((error: unknown) => {
      log.warn(errorLogFields(error), 'A related event was not woken, and will look by itself');
    });
  }

  private async affected(situation: EventSituation, result: StepResult): Promise<UnfinishedEvent[]> {
    const { hendelseId, tidligereHendelseId, status } = situation.hendelse;
    const utfall = 'utfall' in result ? result.utfall : null;
    const wait = 'vent' in result ? result.vent.aarsak : null;
    const endsAsSuccessor = utfall !== null && tidligereHendelseId !== null;
    const waitsForSuccessor = wait === 'ETTERFOELGER';
    const waitsOutOfLine = status === 'MOTTATT' && wait !== null && wait !== 'ANNEN_HENDELSE';
    const givesUpTurn = utfall !== null || waitsForSuccessor || waitsOutOfLine;

    const [sql, now] = [this.db.sql, this.clock()];
    const replaced = endsAsSuccessor ? await this.replacePredecessors(situation, utfall) : [];
    const released =
      endsAsSuccessor || waitsForSuccessor ? await releaseWaitsForSuccessor(sql, hendelseId, now) : [];
    const next =
      givesUpTurn && situation.queue.othersWait ? await passTurnToNextEvent(sql, hendelseId, now) : [];
    return [...next, ...released, ...replaced];
  }

  /** Ends all the replaced predecessors in one statement, so that none of them has to read the chain again. */
  private async replacePredecessors(situation: EventSituation, utfall: Utfall): Promise<UnfinishedEvent[]> {
    // An event that had ended before this step may be loaded with only a part of its chain.
    const ids = situation.hendelse.utfall
      ? []
      : hendelseIdsOf(predecessorsReplacedByOutcome(situation, utfall));
    if (ids.length === 0) return [];
    const ending = endingAsReplacedBy(situation.hendelse);
    const ended = await this.db.transaction((sql) => endReplacedEvents(sql, ids, this.clock(), ending));
    for (const earlier of ended) if (earlier.utfall === ending.utfall) logAndCountUtfall(earlier, ending);
    return ended;
  }
}
