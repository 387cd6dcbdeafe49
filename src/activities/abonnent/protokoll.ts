import type { Hendelse, Situasjon, Slutt, Status, Vent } from '../../domain/abonnent/hendelse';
import { kjedeDom } from '../../domain/abonnent/kjede';
import { hindring, type Tidsregler, ventPaaAnnen } from '../../domain/abonnent/venting';
import { osloTid } from '../../domain/dato';
import type { Clock } from '../../domain/flyt';
import { avslutt, vent, ventVidere } from '../../store/abonnent/overganger';
import { loadSituasjon, lockRelatives } from '../../store/abonnent/situasjon';
import type { Database, Sql } from '../../store/database';
import { FinalFailure } from '../../runtime/failure';
import { log } from '../../telemetry/log';
import { metrics } from '../../telemetry/metrics';
import type { StegResultat } from './contract';

/** The step is done. If the row changed under it instead, the next step finds out. */
export const VIDERE: StegResultat = { utfall: null };

const waiting = ({ aarsak, til }: Vent): StegResultat => ({ vent: { aarsak, til: til && osloTid(til) } });

/** What the three steps share: whether a step may run now, and how its outcome is recorded. */
export class Protokoll {
  constructor(
    private readonly db: Database,
    private readonly regler: Tidsregler,
    private readonly clock: Clock,
  ) {}

  /** Runs `work` if the event has this status and neither the clock, a pause nor its chain stands in the way. */
  async step(
    hendelseId: string,
    status: Status,
    work: (situasjon: Situasjon) => Promise<StegResultat>,
  ): Promise<StegResultat> {
    const situasjon = await this.load(this.db.sql, hendelseId);
    const { hendelse } = situasjon;
    if (hendelse.status !== status) return { utfall: hendelse.utfall };

    const stopped = hindring(situasjon, this.clock(), this.regler.kalender);
    if (stopped) {
      const tekst = stopped.aarsak === 'PAUSE' ? 'The flow is paused' : 'Outside åpningstid';
      return this.clock() < hendelse.nesteKjoering ? waiting(stopped) : this.wait(hendelse, stopped, tekst);
    }
    // What is possibly sent is sent, whatever has come since.
    if (status === 'GROVSORTERT' || !kjedeDom(situasjon)) return work(situasjon);
    return (await this.underChainLock(hendelse, () => Promise.resolve(null))) ?? work(situasjon);
  }

  /** Applies the chain rules with the event's relatives held still, and runs `proceed` if they let it go on. */
  underChainLock<T>(
    { hendelseId, status }: Hendelse,
    proceed: (sql: Sql) => Promise<T>,
  ): Promise<T | StegResultat> {
    return this.db.transaction(async (sql) => {
      await lockRelatives(sql, hendelseId);
      const situasjon = await this.load(sql, hendelseId);
      const { hendelse } = situasjon;
      if (hendelse.status !== status) return { utfall: hendelse.utfall };

      const dom = kjedeDom(situasjon);
      if (!dom) return proceed(sql);
      if ('utfall' in dom) return this.end(hendelse, dom, sql);
      const until = ventPaaAnnen(hendelse, dom.ventPaa, this.clock(), this.regler);
      return this.wait(hendelse, until, `${dom.ventPaa.hendelseId}, of the same person, is being sent`, sql);
    });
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
    return waiting(until);
  }

  private async load(sql: Sql, hendelseId: string): Promise<Situasjon> {
    const situasjon = await loadSituasjon(sql, hendelseId);
    if (!situasjon) throw new FinalFailure('HENDELSE_NOT_STORED');
    return situasjon;
  }
}
