import type { FpSak, FpSakMottak } from '../../clients/abonnent/fpsak';
import type { Pdl } from '../../clients/abonnent/pdl';
import { bodyFor } from '../../domain/abonnent/fpsak-body';
import { idsOf, type Situasjon, type Utfall } from '../../domain/abonnent/hendelse';
import { bekreftetAvHaddeId, mottakere } from '../../domain/abonnent/levering';
import { grunnlagFor } from '../../domain/abonnent/regler';
import { type Tidsregler, ventPaaPdl } from '../../domain/abonnent/venting';
import type { Clock } from '../../domain/flyt';
import { erAktoerId } from '../../domain/ident';
import type { IdentHasher } from '../../store/abonnent/ident-hash';
import { forkast as discard, tvunget } from '../../store/abonnent/inngrep';
import type { Uferdig } from '../../store/abonnent/inntak';
import { begynnLevering, levert, tilGrovsortert, tilSortering } from '../../store/abonnent/overganger';
import { loadTidligereMeldt } from '../../store/abonnent/situasjon';
import { insertAudit } from '../../store/audit';
import type { Database, Sql } from '../../store/database';
import { requireMode } from '../../store/flyt';
import { metrics } from '../../telemetry/metrics';
import type { AbonnentActivities, StegResultat } from './contract';
import { Gate, load, reportEnd, VIDERE } from './gate';
import { Relatives } from './relatives';
import { repeatsOthers, verifiser } from './verifiser';

export interface AbonnentDependencies {
  db: Database;
  pdl: Pdl;
  fpsak: FpSak;
  /** Null in a shadow. */
  mottak: FpSakMottak | null;
  hash: IdentHasher;
  regler: Tidsregler;
  clock: Clock;
  /** Has the event's workflow look again. */
  vekk: (hendelse: Uferdig) => Promise<void>;
}

export function abonnentActivities({
  db,
  pdl,
  fpsak,
  mottak,
  hash,
  regler,
  clock,
  vekk,
}: AbonnentDependencies): AbonnentActivities {
  const gate = new Gate(db, regler, clock);
  const relatives = new Relatives(db, clock, vekk);

  async function vurder(hendelseId: string): Promise<StegResultat> {
    const { situasjon, stop } = await gate.check(hendelseId, 'MOTTATT');
    return relatives.tell(situasjon, stop ?? (await askPdl(situasjon)));
  }

  async function askPdl(situasjon: Situasjon): Promise<StegResultat> {
    const { hendelse } = situasjon;
    const tidligereMeldt =
      hendelse.endringstype === 'OPPRETTET' ? [] : await loadTidligereMeldt(db.sql, situasjon);
    const grunnlag = grunnlagFor(situasjon, tidligereMeldt, clock(), regler);
    const funn = await verifiser(pdl, db.sql, situasjon, grunnlag);
    if (funn.kind !== 'reflected') {
      const tekst = funn.hvorfor;
      if (funn.kind === 'irrelevant') return gate.end(hendelse, { utfall: 'IKKE_RELEVANT', tekst });
      if (grunnlag.sisteForsoek) return gate.end(hendelse, { utfall: 'IKKE_I_PDL', tekst });
      return gate.wait(hendelse, ventPaaPdl(hendelse, clock(), regler), tekst);
    }
    if (mottakere({ ...hendelse, aktoerIder: funn.aktoerIder }).length === 0) {
      const tekst = 'PDL shows no aktør who has not been told, so nothing was sent';
      return gate.end(hendelse, { utfall: 'UENDRET', tekst });
    }

    // Under the lock, so that only one of a person's events gets the turn.
    return db.transaction(async (sql) => {
      const locked = await gate.checkLocked(sql, hendelse.hendelseId, 'MOTTATT');
      if (locked.stop) return locked.stop;
      if (await repeatsOthers(sql, locked.situasjon, funn)) {
        const tekst = 'FP-Sak has confirmed the same fact from another event';
        return gate.end(hendelse, { utfall: 'UENDRET', tekst }, sql);
      }
      await tilSortering(sql, hendelse, clock(), {
        foreldre: funn.person?.foreldre ?? [],
        dato: funn.dato,
        aktoerIder: funn.aktoerIder,
        personHasher: funn.foreldreIdenter.length > 0 ? [] : hash(funn.aktoerIder),
        foreldreHasher: hash(funn.foreldreIdenter),
        tekst: funn.tekst,
      });
      return VIDERE;
    });
  }

  // The token comes before the check, so that no time passes between the check and the call.
  // Failing to get one counts only if a call is to be made.

  async function sorter(hendelseId: string): Promise<StegResultat> {
    const client = fpsak.withToken();
    await Promise.allSettled([client]);
    const { situasjon, stop } = await gate.check(hendelseId, 'SENDT_TIL_SORTERING');
    return relatives.tell(situasjon, stop ?? (await askForSak(await client, situasjon)));
  }

  async function askForSak(client: FpSak, { hendelse }: Situasjon): Promise<StegResultat> {
    // A birth is sorted on the child too.
    const aktoerIder = [...new Set([...hendelse.aktoerIder, ...hendelse.personidenter.filter(erAktoerId)])];
    const medSak = await client.grovsorter(aktoerIder);
    const tekst = `FP-Sak has a sak for ${medSak.length} of ${aktoerIder.length} aktører`;
    if (medSak.length === 0) return gate.end(hendelse, { utfall: 'INGEN_SAK', tekst });
    await tilGrovsortert(db.sql, hendelse, clock(), { medSak, tekst });
    return VIDERE;
  }

  async function send(hendelseId: string): Promise<StegResultat> {
    const client = mottak?.withToken();
    await Promise.allSettled([client]);
    // An annulment is either seen here, or sees the delivery's row.
    const { situasjon, stop, begun } = await db.transaction(async (sql) => {
      const { situasjon, stop } = await gate.checkLocked(sql, hendelseId, 'GROVSORTERT');
      if (stop) return { situasjon, stop };
      requireMode(situasjon.skygge, !client);
      if (!client) return { situasjon, stop: await guess(sql, situasjon) };
      const ready = await client;
      return { situasjon, begun: { ready, id: await begynnLevering(sql, situasjon.hendelse, 'OSS') } };
    });
    return relatives.tell(situasjon, stop ?? (await deliver(begun.ready, situasjon, begun.id)));
  }

  async function guess(sql: Sql, { hendelse }: Situasjon): Promise<StegResultat> {
    await begynnLevering(sql, hendelse, 'SKYGGE');
    const tekst = `A shadow: it would have been sent for ${mottakere(hendelse).length} aktør(er)`;
    return gate.end(hendelse, { utfall: 'VILLE_SENDT', tekst }, sql);
  }

  async function deliver(client: FpSakMottak, situasjon: Situasjon, id: number): Promise<StegResultat> {
    const { hendelse } = situasjon;
    const aktoerIder = mottakere(hendelse);
    const body = bodyFor(hendelse, { nummer: hendelse.levering, aktoerIder, dato: hendelse.dato });
    const svar = await client.motta(body);
    metrics.dueToSent.observe((clock().getTime() - hendelse.nesteKjoering.getTime()) / 1000);
    const { bekreftetFor, tekst } =
      svar === 'REGISTRERT'
        ? {
            bekreftetFor: aktoerIder,
            tekst: `FP-Sak registered ${body.id}, for ${aktoerIder.length} aktør(er)`,
          }
        : { bekreftetFor: bekreftetAvHaddeId(situasjon), tekst: `FP-Sak already had ${body.id}` };
    if (!(await levert(db.sql, hendelse, clock(), { id, svar, bekreftetFor, tekst }))) return VIDERE;
    if (!hendelse.sendesIgjen)
      metrics.receivedToSent.observe((clock().getTime() - hendelse.mottatt.getTime()) / 1000);
    reportEnd(hendelse, { utfall: 'SENDT', tekst });
    return { utfall: 'SENDT' };
  }

  async function registrerKjoerNaa(hendelseId: string, signalledMs: number): Promise<void> {
    await tvunget(db.sql, hendelseId, clock(), new Date(signalledMs));
  }

  async function forkast(hendelseId: string): Promise<Utfall> {
    // Temporal does not tell a workflow who cancelled it. Its history does.
    const [utfoertAv, now] = ['TEMPORAL', clock()];
    const tekst = 'Discarded, since its workflow was cancelled in Temporal';
    const changed = await db.transaction(async (sql) => {
      const discarded = await discard(sql, [hendelseId], now, { utfoertAv }, tekst);
      const entry = {
        tidspunkt: now,
        utfoertAv,
        ident: null,
        begrunnelse: null,
        request: 'CANCEL /hendelser/{id}',
      };
      await insertAudit(
        sql,
        idsOf(discarded).map((objekt) => ({ ...entry, objekt, handling: 'update' })),
      );
      return discarded;
    });
    for (const ended of changed)
      if (ended.utfall === 'FORKASTET') reportEnd(ended, { utfall: 'FORKASTET', tekst });
    await relatives.wake(changed.filter((ended) => ended.hendelseId !== hendelseId));
    const situasjon = await load(db.sql, hendelseId);
    const utfall = situasjon.hendelse.utfall ?? 'FORKASTET';
    await relatives.tell(situasjon, { utfall });
    return utfall;
  }

  return { vurder, sorter, send, registrerKjoerNaa, forkast };
}
