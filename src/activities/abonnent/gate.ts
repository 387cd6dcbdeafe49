import type { Hendelse, Situasjon, Slutt, Status, Vent } from '../../domain/abonnent/hendelse';
import { kjedeDom } from '../../domain/abonnent/kjede';
import { hindring, type Tidsregler, ventPaaAnnen } from '../../domain/abonnent/venting';
import { osloTid } from '../../domain/dato';
import type { Clock } from '../../domain/flyt';
import { FinalFailure } from '../../runtime/failure';
import { avslutt, vent, ventVidere } from '../../store/abonnent/overganger';
import { loadSituasjon, lockRelatives } from '../../store/abonnent/situasjon';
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
    // What the chain says can be relied on only under the lock, which most events never need.
    if (kjedeDom(situasjon)) return this.db.transaction((sql) => this.checkLocked(sql, hendelseId, status));
    return { situasjon, stop: await this.stopFor(this.db.sql, situasjon, status) };
  }

  /** The same, and the event's relatives stand still until the transaction `sql` ends. */
  async checkLocked(sql: Sql, hendelseId: string, status: Status): Promise<Checked> {
    await lockRelatives(sql, hendelseId);
    const situasjon = await load(sql, hendelseId);
    return { situasjon, stop: await this.stopFor(sql, situasjon, status) };
  }

  async end(hendelse: Hendelse, slutt: Slutt, sql = this.db.sql): Promise<StegResultat> {
    if (!(await avslutt(sql, hendelse, this.clock(), slutt))) return VIDERE;
    metrics.utfall.inc({ type: hendelse.type, utfall: slutt.utfall });
    log.info({ type: hendelse.type, endringstype: hendelse.endringstype, utfall: slutt.utfall }, slutt.tekst);
    return { utfall: slutt.utfall };
  }

  async wait(hendelse: Hendelse, until: Vent, hvorfor: string, sql = this.db.sql): Promise<StegResultat> {
    const alreadyTold =
      hendelse.venterPaa === until.aarsak && ['PAUSE', 'ANNEN_HENDELSE'].includes(until.aarsak);
    const tekst = until.til ? `${hvorfor}. Next try ${osloTid(until.til)}` : hvorfor;
    await (alreadyTold ? ventVidere(sql, hendelse, until) : vent(sql, hendelse, this.clock(), until, tekst));
    return this.waiting(until);
  }

  private async stopFor(sql: Sql, situasjon: Situasjon, status: Status): Promise<StegResultat | undefined> {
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

    const dom = kjedeDom(situasjon);
    if (!dom) return undefined;
    if ('utfall' in dom) return this.end(hendelse, dom, sql);
    const until = ventPaaAnnen(hendelse, dom.ventPaa, now, this.regler);
    return this.wait(hendelse, until, `${dom.ventPaa.hendelseId}, of the same person, goes first`, sql);
  }

  private waiting({ aarsak, til }: Vent): StegResultat {
    if (!til) return { vent: { aarsak, til } };
    return { vent: { aarsak, til: osloTid(til), leftMs: til.getTime() - this.clock().getTime() } };
  }
}

async function load(sql: Sql, hendelseId: string): Promise<Situasjon> {
  const situasjon = await loadSituasjon(sql, hendelseId);
  if (!situasjon) throw new FinalFailure('HENDELSE_NOT_STORED');
  return situasjon;
}
