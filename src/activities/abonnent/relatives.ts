import pMap from 'p-map';
import { idsOf, type Situasjon, type Utfall } from '../../domain/abonnent/hendelse';
import { replacedByEnd } from '../../domain/abonnent/kjede';
import { replacedBy } from '../../domain/abonnent/successors';
import type { Clock } from '../../domain/flyt';
import { explain } from '../../runtime/failure';
import type { Uferdig } from '../../store/abonnent/inntak';
import { endReplaced, releaseWaits } from '../../store/abonnent/successors';
import { takeNextInLine } from '../../store/abonnent/turn';
import type { Database } from '../../store/database';
import { log } from '../../telemetry/log';
import { TEMPORAL_CONCURRENCY } from '../../temporal/temporal';
import type { StegResultat } from './contract';
import { reportEnd } from './gate';

/** Tells the events that depend on one event what its step has come to. The step's own change is committed by then. */
export class Relatives {
  constructor(
    private readonly db: Database,
    private readonly clock: Clock,
    private readonly vekk: (hendelse: Uferdig) => Promise<void>,
  ) {}

  /** Gives the step's result back. */
  async tell(situasjon: Situasjon, result: StegResultat): Promise<StegResultat> {
    await this.wake(await this.affected(situasjon, result));
    return result;
  }

  /** A failure only delays the events, since each also looks by itself. */
  async wake(events: Uferdig[]): Promise<void> {
    await pMap(events, (hendelse) => this.vekk(hendelse), { concurrency: TEMPORAL_CONCURRENCY }).catch(
      (error: unknown) => {
        log.warn(explain(error), 'A related event was not woken, and will look by itself');
      },
    );
  }

  private async affected(situasjon: Situasjon, result: StegResultat): Promise<Uferdig[]> {
    const { hendelseId, tidligereHendelseId, status } = situasjon.hendelse;
    const utfall = 'utfall' in result ? result.utfall : null;
    const wait = 'vent' in result ? result.vent.aarsak : null;
    const endsAsSuccessor = utfall !== null && tidligereHendelseId !== null;
    const waitsForSuccessor = wait === 'ETTERFOELGER';
    const waitsOutOfLine = status === 'MOTTATT' && wait !== null && wait !== 'ANNEN_HENDELSE';
    const givesUpTurn = utfall !== null || waitsForSuccessor || waitsOutOfLine;

    const [sql, now] = [this.db.sql, this.clock()];
    const replaced = endsAsSuccessor ? await this.replacePredecessors(situasjon, utfall) : [];
    const released = endsAsSuccessor || waitsForSuccessor ? await releaseWaits(sql, hendelseId, now) : [];
    const next = givesUpTurn && situasjon.queue.othersWait ? await takeNextInLine(sql, hendelseId, now) : [];
    return [...next, ...released, ...replaced];
  }

  /** All are ended at once, so that none of them has to read the chain again. */
  private async replacePredecessors(situasjon: Situasjon, utfall: Utfall): Promise<Uferdig[]> {
    // An event that had ended before this step may be loaded with only a part of its chain.
    const ids = situasjon.hendelse.utfall ? [] : idsOf(replacedByEnd(situasjon, utfall));
    if (ids.length === 0) return [];
    const slutt = replacedBy(situasjon.hendelse);
    const ended = await this.db.transaction((sql) => endReplaced(sql, ids, this.clock(), slutt));
    for (const earlier of ended) if (earlier.utfall === slutt.utfall) reportEnd(earlier, slutt);
    return ended;
  }
}
