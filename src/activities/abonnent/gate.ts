import type { Hendelse, Situasjon, Slutt, Status, Vent } from '../../domain/abonnent/hendelse';
import { clearlyWaitsForSuccessor, type KjedeDom, kjedeDom } from '../../domain/abonnent/kjede';
import { erFraFoer } from '../../domain/abonnent/levering';
import { hasRule } from '../../domain/abonnent/regler';
import { hindring, type Tidsregler, ventPaaAnnen, waitForSuccessor } from '../../domain/abonnent/venting';
import { osloTid } from '../../domain/dato';
import type { Clock } from '../../domain/flyt';
import { Failure, FinalFailure } from '../../runtime/failure';
import { avslutt, vent, ventVidere } from '../../store/abonnent/overganger';
import { loadSituasjon, NEAREST, type Reach } from '../../store/abonnent/situasjon';
import { beginWaitForSuccessor } from '../../store/abonnent/successors';
import { lockRelatives } from '../../store/abonnent/turn';
import type { Database, Sql } from '../../store/database';
import { log } from '../../telemetry/log';
import { metrics } from '../../telemetry/metrics';
import type { StegResultat } from './contract';

/** The step is done. If the row changed under it instead, the next step finds out. */
export const VIDERE: StegResultat = { utfall: null };

/** The event as it is now. With `stop` the step may not go on, and is to answer with that. */
export interface Checked {
  situasjon: Situasjon;
  stop?: StegResultat;
}

/** Tells a step whether it may go on, and records the end or the wait when it may not. */
export class Gate {
  constructor(
    private readonly db: Database,
    private readonly regler: Tidsregler,
    private readonly clock: Clock,
  ) {}

  /** Stops an event that no longer has this status, or that the clock, a pause or its chain stands in the way of. */
  async check(hendelseId: string, status: Status): Promise<Checked> {
    const situasjon = await load(this.db.sql, hendelseId);
    const dom = kjedeDom(situasjon);
    // An end can be relied on only under the lock, which most events never need.
    if (dom && 'utfall' in dom)
      return this.db.transaction((sql) => this.checkLocked(sql, hendelseId, status));
    return { situasjon, stop: await this.stopFor(this.db.sql, situasjon, status, dom) };
  }

  /** The same, and the event's relatives stand still until the transaction `sql` ends. */
  async checkLocked(sql: Sql, hendelseId: string, status: Status): Promise<Checked> {
    await lockRelatives(sql, hendelseId);
    const situasjon = await load(sql, hendelseId);
    return { situasjon, stop: await this.stopFor(sql, situasjon, status, kjedeDom(situasjon)) };
  }

  /** Ends the attempt without a delivery. An event that was sent before stays SENDT. */
  async end(hendelse: Hendelse, slutt: Slutt, sql = this.db.sql): Promise<StegResultat> {
    const utfall = await avslutt(sql, hendelse, this.clock(), slutt);
    if (utfall === slutt.utfall) reportEnd(hendelse, slutt);
    return { utfall };
  }

  async wait(hendelse: Hendelse, until: Vent, hvorfor: string, sql = this.db.sql): Promise<StegResultat> {
    const alreadyTold =
      hendelse.venterPaa === until.aarsak && ['PAUSE', 'ANNEN_HENDELSE'].includes(until.aarsak);
    const tekst = until.til ? `${hvorfor}. Next try ${osloTid(until.til)}` : hvorfor;
    await (alreadyTold ? ventVidere(sql, hendelse, until) : vent(sql, hendelse, this.clock(), until, tekst));
    return this.waiting(until);
  }

  private async stopFor(
    sql: Sql,
    situasjon: Situasjon,
    status: Status,
    dom: KjedeDom,
  ): Promise<StegResultat | undefined> {
    const { hendelse } = situasjon;
    if (hendelse.status !== status) return { utfall: hendelse.utfall };

    const now = this.clock();
    const hindret = hindring(situasjon, now, this.regler.kalender);
    if (hindret && now < hendelse.nesteKjoering) return this.waiting(hindret);
    if (hindret) {
      return this.wait(
        hendelse,
        hindret,
        hindret.aarsak === 'PAUSE' ? 'The flow is paused' : 'Outside åpningstid',
        sql,
      );
    }

    if (!hasRule(hendelse.type))
      throw new Failure('UNKNOWN_TYPE', `a newer release stored this ${hendelse.type} event`);
    if (!dom) return undefined;
    if ('utfall' in dom) return this.end(hendelse, dom, sql);
    if ('successor' in dom) return this.awaitSuccessor(hendelse, waitForSuccessor(dom.successor, now), sql);
    const until = ventPaaAnnen(situasjon, dom.ventPaa, now, this.regler);
    return this.wait(hendelse, until, `${dom.ventPaa.hendelseId}, of the same person, goes first`, sql);
  }

  private async awaitSuccessor(hendelse: Hendelse, until: Vent, sql: Sql): Promise<StegResultat> {
    const alreadyTold = hendelse.venterPaa === until.aarsak && hendelse.venterPaaHendelse === until.annen;
    await (alreadyTold
      ? ventVidere(sql, hendelse, until)
      : beginWaitForSuccessor(sql, hendelse, this.clock(), until));
    return this.waiting(until);
  }

  private waiting({ aarsak, til }: Vent): StegResultat {
    if (!til) return { vent: { aarsak, til } };
    return { vent: { aarsak, til: osloTid(til), leftMs: til.getTime() - this.clock().getTime() } };
  }
}

export function reportEnd(
  { type, endringstype }: Pick<Hendelse, 'type' | 'endringstype'>,
  { utfall, tekst }: Slutt,
): void {
  metrics.utfall.inc({ type, utfall });
  log.info({ type, endringstype, utfall }, tekst);
}

/** The event with as much of its chain as the rules need, which for most events of a long chain is little. */
export async function load(sql: Sql, hendelseId: string): Promise<Situasjon> {
  async function within(reach: Reach): Promise<Situasjon> {
    const situasjon = await loadSituasjon(sql, hendelseId, reach);
    if (!situasjon) throw new FinalFailure('HENDELSE_NOT_STORED');
    return situasjon;
  }
  const near = await within('nearest');
  const { hendelse } = near;
  if (near.lenket.length < NEAREST || hendelse.utfall || clearlyWaitsForSuccessor(near)) return near;
  if (hendelse.endringstype !== 'KORRIGERT') return within('whole');
  const line = await within('withoutIdleForks');
  // A fork from before our records may have been sent, though its row does not say so.
  return line.lenket.some((other) => erFraFoer(other, line)) ? within('whole') : line;
}
