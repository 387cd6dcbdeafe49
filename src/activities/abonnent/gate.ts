import type {
  Hendelse,
  EventSituation,
  UtfallWithReason,
  HendelseStatus,
  EventWait,
} from '../../domain/abonnent/hendelse';
import { clearlyWaitsForSuccessor, type ChainVerdict, chainVerdict } from '../../domain/abonnent/chain';
import { predatesOurRecords } from '../../domain/abonnent/deliveries';
import { hasEventTypeRule } from '../../domain/abonnent/verification';
import {
  waitBeforeNextStep,
  type EventTimingSettings,
  waitForEventWithTurn,
  waitForSuccessor,
} from '../../domain/abonnent/waiting';
import { osloTimestamp } from '../../domain/dates';
import type { Clock } from '../../domain/flow-names';
import { Failure, NonRetryableFailure } from '../../runtime/failure';
import { endWithoutDelivery, recordEventWait, extendEventWait } from '../../store/abonnent/step-transitions';
import {
  loadEventSituation,
  NEAREST_CHAIN_EVENTS_LIMIT,
  type ChainExtent,
} from '../../store/abonnent/situation';
import { beginWaitForSuccessor } from '../../store/abonnent/successors';
import { lockRelatedEvents } from '../../store/abonnent/turn';
import type { Database, Sql } from '../../store/database';
import { log } from '../../telemetry/log';
import { metrics } from '../../telemetry/metrics';
import type { StepResult } from './contract';

/** The step is done. If somebody changed the event's row meanwhile, the next step notices. */
export const GO_TO_NEXT_STEP: StepResult = { utfall: null };

/** The event as it is now. If `stop` is set, the step must not go on, and returns that value as its result. */
export interface StepGateResult {
  situation: EventSituation;
  stop?: StepResult;
}

/** Tells a step whether it may go on, and records the end or the wait when it may not. */
export class EventStepGate {
  constructor(
    private readonly db: Database,
    private readonly timing: EventTimingSettings,
    private readonly clock: Clock,
  ) {}

  /**
   * Stops the step if the event no longer has the given status, or if the clock, a pause or its chain is in the way.
   */
  async check(hendelseId: string, status: HendelseStatus): Promise<StepGateResult> {
    const situation = await loadEventForStep(this.db.sql, hendelseId);
    const verdict = chainVerdict(situation);
    // A verdict that ends the event must be reached again under the lock. Most events get no such verdict here.
    if (verdict && 'utfall' in verdict)
      return this.db.transaction((sql) => this.checkLocked(sql, hendelseId, status));
    return { situation, stop: await this.stopFor(this.db.sql, situation, status, verdict) };
  }

  /** Like `check`, but first locks the event and its relatives for the rest of the given transaction. */
  async checkLocked(sql: Sql, hendelseId: string, status: HendelseStatus): Promise<StepGateResult> {
    await lockRelatedEvents(sql, hendelseId);
    const situation = await loadEventForStep(sql, hendelseId);
    return { situation, stop: await this.stopFor(sql, situation, status, chainVerdict(situation)) };
  }

  /** Ends the attempt without a delivery. An event that was sent before stays SENDT. */
  async end(hendelse: Hendelse, ending: UtfallWithReason, sql = this.db.sql): Promise<StepResult> {
    const utfall = await endWithoutDelivery(sql, hendelse, this.clock(), ending);
    if (utfall === ending.utfall) logAndCountUtfall(hendelse, ending);
    return { utfall };
  }

  async wait(hendelse: Hendelse, until: EventWait, why: string, sql = this.db.sql): Promise<StepResult> {
    const alreadyTold =
      hendelse.venterPaa === until.aarsak && ['PAUSE', 'ANNEN_HENDELSE'].includes(until.aarsak);
    const tekst = until.til ? `${why}. Next try ${osloTimestamp(until.til)}` : why;
    await (alreadyTold
      ? extendEventWait(sql, hendelse, until)
      : recordEventWait(sql, hendelse, this.clock(), until, tekst));
    return this.waiting(until);
  }

  private async stopFor(
    sql: Sql,
    situation: EventSituation,
    status: HendelseStatus,
    verdict: ChainVerdict,
  ): Promise<StepResult | undefined> {
    const { hendelse } = situation;
    if (hendelse.status !== status) return { utfall: hendelse.utfall };

    const now = this.clock();
    const wait = waitBeforeNextStep(situation, now, this.timing.calendar);
    if (wait && now < hendelse.nesteKjoering) return this.waiting(wait);
    if (wait) {
      return this.wait(
        hendelse,
        wait,
        wait.aarsak === 'PAUSE' ? 'The flow is paused' : 'Outside åpningstid',
        sql,
      );
    }

    if (!hasEventTypeRule(hendelse.type))
      throw new Failure('UNKNOWN_TYPE', `a newer release stored this ${hendelse.type} event`);
    if (!verdict) return undefined;
    if ('utfall' in verdict) return this.end(hendelse, verdict, sql);
    if ('successor' in verdict)
      return this.awaitSuccessor(hendelse, waitForSuccessor(verdict.successor, now), sql);
    const until = waitForEventWithTurn(situation, verdict.goesFirst, now, this.timing);
    return this.wait(hendelse, until, `${verdict.goesFirst.hendelseId}, of the same person, goes first`, sql);
  }

  private async awaitSuccessor(hendelse: Hendelse, until: EventWait, sql: Sql): Promise<StepResult> {
    const alreadyTold =
      hendelse.venterPaa === until.aarsak && hendelse.venterPaaHendelse === until.otherEvent;
    await (alreadyTold
      ? extendEventWait(sql, hendelse, until)
      : beginWaitForSuccessor(sql, hendelse, this.clock(), until));
    return this.waiting(until);
  }

  private waiting({ aarsak, til }: EventWait): StepResult {
    if (!til) return { vent: { aarsak, til } };
    return { vent: { aarsak, til: osloTimestamp(til), leftMs: til.getTime() - this.clock().getTime() } };
  }
}

export function logAndCountUtfall(
  { type, endringstype }: Pick<Hendelse, 'type' | 'endringstype'>,
  { utfall, tekst }: UtfallWithReason,
): void {
  metrics.utfall.inc({ type, utfall });
  log.info({ type, endringstype, utfall }, tekst);
}

/** Loads the event with only as much of its chain as the rules need, so that a long chain is seldom read whole. */
export async function loadEventForStep(sql: Sql, hendelseId: string): Promise<EventSituation> {
  async function within(reach: ChainExtent): Promise<EventSituation> {
    const situation = await loadEventSituation(sql, hendelseId, reach);
    if (!situation) throw new NonRetryableFailure('HENDELSE_NOT_STORED');
    return situation;
  }
  const near = await within('nearest');
  const { hendelse } = near;
  if (near.linked.length < NEAREST_CHAIN_EVENTS_LIMIT || hendelse.utfall || clearlyWaitsForSuccessor(near))
    return near;
  if (hendelse.endringstype !== 'KORRIGERT') return within('whole');
  const line = await within('withoutIdleForks');
  // Another branch of the chain may have been sent before our records began, although its rows do not say so.
  return line.linked.some((other) => predatesOurRecords(other, line)) ? within('whole') : line;
}
