import type { FpSak, FpSakMottak } from '../../clients/abonnent/fpsak';
import type { Pdl } from '../../clients/abonnent/pdl';
import { leveringFor, mottakere } from '../../domain/abonnent/levering';
import { grunnlagFor } from '../../domain/abonnent/regler';
import { type Tidsregler, ventPaaPdl } from '../../domain/abonnent/venting';
import type { Clock } from '../../domain/flyt';
import { erAktoerId } from '../../domain/ident';
import type { IdentHasher } from '../../store/abonnent/ident-hash';
import {
  begynnSending,
  bekreftet,
  ingenNye,
  noterSak,
  tilGrovsortert,
  tilSortering,
  tvunget,
} from '../../store/abonnent/overganger';
import type { Database } from '../../store/database';
import { requireMode } from '../../store/flyt';
import { metrics } from '../../telemetry/metrics';
import type { AbonnentActivities, StegResultat } from './contract';
import { Gate, VIDERE } from './gate';
import { verifiser } from './verifiser';

export interface AbonnentDependencies {
  db: Database;
  pdl: Pdl;
  fpsak: FpSak;
  /** Null in a shadow. */
  mottak: FpSakMottak | null;
  hash: IdentHasher;
  regler: Tidsregler;
  clock: Clock;
}

export function abonnentActivities({
  db,
  pdl,
  fpsak,
  mottak,
  hash,
  regler,
  clock,
}: AbonnentDependencies): AbonnentActivities {
  const gate = new Gate(db, regler, clock);

  async function vurder(hendelseId: string): Promise<StegResultat> {
    const { situasjon, stop } = await gate.check(hendelseId, 'MOTTATT');
    if (stop) return stop;

    const { hendelse } = situasjon;
    const grunnlag = grunnlagFor(situasjon, clock(), regler);
    const funn = await verifiser(pdl, grunnlag);
    if (funn.kind !== 'reflected') {
      const tekst = funn.hvorfor;
      if (funn.kind === 'irrelevant') return gate.end(hendelse, { utfall: 'IKKE_RELEVANT', tekst });
      if (grunnlag.sisteForsoek) return gate.end(hendelse, { utfall: 'IKKE_I_PDL', tekst });
      return gate.wait(hendelse, ventPaaPdl(hendelse, clock(), regler), tekst);
    }

    // Under the lock, so that only one of a person's events gets the turn.
    return db.transaction(async (sql) => {
      const { stop } = await gate.checkLocked(sql, hendelseId, 'MOTTATT');
      if (stop) return stop;
      if (mottakere({ ...hendelse, aktoerIder: funn.aktoerIder }).length === 0) {
        await ingenNye(sql, hendelse, clock());
        return { utfall: 'SENDT' };
      }
      await tilSortering(sql, hendelse, clock(), {
        foreldre: funn.foreldre,
        dato: funn.dato,
        aktoerIder: funn.aktoerIder,
        personHasher: funn.foreldreIdenter.length > 0 ? [] : hash(funn.aktoerIder),
        foreldreHasher: hash(funn.foreldreIdenter),
        tekst: funn.tekst,
      });
      return VIDERE;
    });
  }

  async function sorter(hendelseId: string): Promise<StegResultat> {
    const early = await gate.check(hendelseId, 'SENDT_TIL_SORTERING');
    if (early.stop) return early.stop;
    const ready = await fpsak.withToken();
    const { situasjon, stop } = await gate.check(hendelseId, 'SENDT_TIL_SORTERING');
    if (stop) return stop;

    const { hendelse } = situasjon;
    // A birth is sorted on the child too.
    const aktoerIder = [...new Set([...hendelse.aktoerIder, ...hendelse.personidenter.filter(erAktoerId)])];
    const medSak = await ready.grovsorter(aktoerIder);
    await noterSak(db.sql, hendelse, medSak);
    const tekst = `FP-Sak has a sak for ${medSak.length} of ${aktoerIder.length} aktører`;
    if (medSak.length === 0) return gate.end(hendelse, { utfall: 'INGEN_SAK', tekst });
    await tilGrovsortert(db.sql, hendelse, clock(), tekst);
    return VIDERE;
  }

  async function send(hendelseId: string): Promise<StegResultat> {
    const early = await gate.check(hendelseId, 'GROVSORTERT');
    if (early.stop) return early.stop;
    const ready = await mottak?.withToken();
    // The last thing before the call. An annulment is either seen here, or sees that the event is possibly sent.
    const { situasjon, stop } = await db.transaction(async (sql) => {
      const checked = await gate.checkLocked(sql, hendelseId, 'GROVSORTERT');
      if (checked.stop) return checked;
      requireMode(checked.situasjon, !mottak);
      await begynnSending(sql, checked.situasjon);
      return checked;
    });
    if (stop) return stop;

    const { hendelse } = situasjon;
    const forWhom = `for ${mottakere(hendelse).length} aktør(er)`;
    if (!ready)
      return gate.end(hendelse, {
        utfall: 'VILLE_SENDT',
        tekst: `A shadow: it would have been sent ${forWhom}`,
      });
    const levering = leveringFor(hendelse);
    const ny = await ready.motta(levering);
    metrics.dueToSent.observe((clock().getTime() - hendelse.nesteKjoering.getTime()) / 1000);
    const tekst = ny ? `FP-Sak registered ${levering.id}, ${forWhom}` : `FP-Sak already had ${levering.id}`;
    return db.transaction(async (sql) => {
      await bekreftet(sql, hendelse, ny);
      return gate.end(hendelse, { utfall: 'SENDT', tekst }, sql);
    });
  }

  async function registrerKjoerNaa(hendelseId: string, signalledMs: number): Promise<void> {
    await tvunget(db.sql, hendelseId, clock(), new Date(signalledMs));
  }

  return { vurder, sorter, send, registrerKjoerNaa };
}
