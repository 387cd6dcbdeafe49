import type { FpSakReadClient, FpSakDeliveryClient } from '../../clients/abonnent/fpsak';
import type { PdlClient } from '../../clients/abonnent/pdl';
import { fpSakDeliveryBodyFor } from '../../domain/abonnent/fpsak-body';
import { hendelseIdsOf, type EventSituation, type Utfall } from '../../domain/abonnent/hendelse';
import {
  aktoerIderConfirmedByDuplicateAnswer,
  aktoerIderForNextDelivery,
} from '../../domain/abonnent/deliveries';
import { verificationBasisFor } from '../../domain/abonnent/verification';
import { type EventTimingSettings, waitForPdl } from '../../domain/abonnent/waiting';
import type { Clock } from '../../domain/flow-names';
import { isAktoerId } from '../../domain/ident';
import type { IdentHasher } from '../../store/abonnent/ident-hash';
import { discardEvents, recordRunNow } from '../../store/abonnent/drift-transitions';
import type { UnfinishedEvent } from '../../store/abonnent/intake';
import {
  beginDelivery,
  markDelivered,
  markHasSak,
  markVerified,
} from '../../store/abonnent/step-transitions';
import { loadEarlierDeliveries } from '../../store/abonnent/situation';
import { insertAuditEntries } from '../../store/audit';
import type { Database, Sql } from '../../store/database';
import { requireSameShadowMode } from '../../store/flow-state';
import { metrics } from '../../telemetry/metrics';
import type { AbonnentActivities, StepResult } from './contract';
import { EventStepGate, loadEventForStep, logAndCountUtfall, GO_TO_NEXT_STEP } from './gate';
import { WaitingEventReleaser } from './relatives';
import { repeatsAlreadySentFact, verifyInPdl } from './verify';

// This folder holds the activities of HendelseWorkflow: `vurder` verifies an event in PDL, `sorter` asks FP-Sak whether
// anyone concerned has a case (sak), and `send` delivers the event. Each of them first asks the gate whether the event
// may go on, and afterwards wakes the events that waited for it. The decisions are made in src/domain/abonnent.

const countOf = (aktoerIder: string[]): string =>
  aktoerIder.length === 1 ? '1 aktør' : `${aktoerIder.length} aktører`;

export interface AbonnentDependencies {
  db: Database;
  pdl: PdlClient;
  fpsak: FpSakReadClient;
  /** Null in a shadow. */
  mottak: FpSakDeliveryClient | null;
  hash: IdentHasher;
  timing: EventTimingSettings;
  clock: Clock;
  /** Wakes the event's workflow, so that it reads its row again. */
  wake: (hendelse: UnfinishedEvent) => Promise<void>;
}

export function abonnentActivities({
  db,
  pdl,
  fpsak,
  mottak,
  hash,
  timing,
  clock,
  wake,
}: AbonnentDependencies): AbonnentActivities {
  const gate = new EventStepGate(db, timing, clock);
  const relatives = new WaitingEventReleaser(db, clock, wake);

  async function vurder(hendelseId: string): Promise<StepResult> {
    const { situation, stop } = await gate.check(hendelseId, 'MOTTATT');
    return relatives.tell(situation, stop ?? (await askPdl(situation)));
  }

  async function askPdl(situation: EventSituation): Promise<StepResult> {
    const { hendelse } = situation;
    const earlierDeliveries =
      hendelse.endringstype === 'OPPRETTET' ? [] : await loadEarlierDeliveries(db.sql, situation);
    const basis = verificationBasisFor(situation, earlierDeliveries, clock(), timing);
    const finding = await verifyInPdl(pdl, db.sql, situation, basis);
    if (finding.kind !== 'reflected') {
      const tekst = finding.why;
      if (finding.kind === 'irrelevant') return gate.end(hendelse, { utfall: 'IKKE_RELEVANT', tekst });
      if (basis.isLastTry) return gate.end(hendelse, { utfall: 'IKKE_I_PDL', tekst });
      return gate.wait(hendelse, waitForPdl(hendelse, clock(), timing), tekst);
    }
    if (aktoerIderForNextDelivery({ ...hendelse, aktoerIder: finding.aktoerIder }).length === 0) {
      const tekst = 'FP-Sak has already been told of every aktør that PDL shows, so nothing was sent';
      return gate.end(hendelse, { utfall: 'UENDRET', tekst });
    }

    // Under the lock, so that only one of a person's events gets the turn.
    return db.transaction(async (sql) => {
      const locked = await gate.checkLocked(sql, hendelse.hendelseId, 'MOTTATT');
      if (locked.stop) return locked.stop;
      if (await repeatsAlreadySentFact(sql, locked.situation, finding)) {
        const tekst = 'FP-Sak has confirmed the same fact from another event';
        return gate.end(hendelse, { utfall: 'UENDRET', tekst }, sql);
      }
      await markVerified(sql, hendelse, clock(), {
        foreldre: finding.person?.foreldre ?? [],
        dato: finding.dato,
        aktoerIder: finding.aktoerIder,
        personHashes: finding.parentIdenter.length > 0 ? [] : hash(finding.aktoerIder),
        parentHashes: hash(finding.parentIdenter),
        tekst: finding.tekst,
      });
      return GO_TO_NEXT_STEP;
    });
  }

  // The next two steps fetch their token before they check the event, so that no time passes between the check and
  // the call to FP-Sak. A failure to get a token fails the step only if the call is to be made.

  async function sorter(hendelseId: string): Promise<StepResult> {
    const client = fpsak.withToken();
    await Promise.allSettled([client]);
    const { situation, stop } = await gate.check(hendelseId, 'SENDT_TIL_SORTERING');
    return relatives.tell(situation, stop ?? (await askForSak(await client, situation)));
  }

  async function askForSak(client: FpSakReadClient, { hendelse }: EventSituation): Promise<StepResult> {
    // A birth is sorted on the child too.
    const aktoerIder = [...new Set([...hendelse.aktoerIder, ...hendelse.personidenter.filter(isAktoerId)])];
    const medSak = await client.findWhoHasSak(aktoerIder);
    const tekst = `FP-Sak has a sak for ${medSak.length} of ${countOf(aktoerIder)}`;
    if (medSak.length === 0) return gate.end(hendelse, { utfall: 'INGEN_SAK', tekst });
    await markHasSak(db.sql, hendelse, clock(), { medSak, tekst });
    return GO_TO_NEXT_STEP;
  }

  async function send(hendelseId: string): Promise<StepResult> {
    const client = mottak?.withToken();
    await Promise.allSettled([client]);
    // Under the lock, either this check sees an annulment, or the annulment sees the delivery that is recorded here.
    const { situation, stop, begun } = await db.transaction(async (sql) => {
      const { situation, stop } = await gate.checkLocked(sql, hendelseId, 'GROVSORTERT');
      if (stop) return { situation, stop };
      requireSameShadowMode(situation.skygge, !client);
      if (!client) return { situation, stop: await guess(sql, situation) };
      const ready = await client;
      return { situation, begun: { ready, id: await beginDelivery(sql, situation.hendelse, 'OSS') } };
    });
    return relatives.tell(situation, stop ?? (await deliver(begun.ready, situation, begun.id)));
  }

  async function guess(sql: Sql, { hendelse }: EventSituation): Promise<StepResult> {
    await beginDelivery(sql, hendelse, 'SKYGGE');
    const tekst = `Not sent, since the flow is a shadow. It would have been sent for ${countOf(aktoerIderForNextDelivery(hendelse))}`;
    return gate.end(hendelse, { utfall: 'VILLE_SENDT', tekst }, sql);
  }

  async function deliver(
    client: FpSakDeliveryClient,
    situation: EventSituation,
    id: number,
  ): Promise<StepResult> {
    const { hendelse } = situation;
    const aktoerIder = aktoerIderForNextDelivery(hendelse);
    const body = fpSakDeliveryBodyFor(hendelse, {
      nummer: hendelse.levering,
      aktoerIder,
      dato: hendelse.dato,
    });
    const svar = await client.deliver(body);
    metrics.dueToSent.observe((clock().getTime() - hendelse.nesteKjoering.getTime()) / 1000);
    const { bekreftetFor, tekst } =
      svar === 'REGISTRERT'
        ? {
            bekreftetFor: aktoerIder,
            tekst: `FP-Sak registered ${body.id}, for ${countOf(aktoerIder)}`,
          }
        : {
            bekreftetFor: aktoerIderConfirmedByDuplicateAnswer(situation),
            tekst: `FP-Sak already had ${body.id}`,
          };
    if (!(await markDelivered(db.sql, hendelse, clock(), { id, svar, bekreftetFor, tekst })))
      return GO_TO_NEXT_STEP;
    if (!hendelse.resendMode)
      metrics.receivedToSent.observe((clock().getTime() - hendelse.mottatt.getTime()) / 1000);
    logAndCountUtfall(hendelse, { utfall: 'SENDT', tekst });
    return { utfall: 'SENDT' };
  }

  async function registrerKjoerNaa(hendelseId: string, signalledMs: number): Promise<void> {
    await recordRunNow(db.sql, hendelseId, clock(), new Date(signalledMs));
  }

  async function forkast(hendelseId: string): Promise<Utfall> {
    // Temporal does not tell a workflow who cancelled it. Its history does.
    const [utfoertAv, now] = ['TEMPORAL', clock()];
    const tekst = 'Discarded, since its workflow was cancelled in Temporal';
    const changed = await db.transaction(async (sql) => {
      const discarded = await discardEvents(sql, [hendelseId], now, { utfoertAv }, tekst);
      const entry = {
        tidspunkt: now,
        utfoertAv,
        ident: null,
        begrunnelse: null,
        request: 'CANCEL /hendelser/{id}',
      };
      await insertAuditEntries(
        sql,
        hendelseIdsOf(discarded).map((objekt) => ({ ...entry, objekt, handling: 'update' })),
      );
      return discarded;
    });
    for (const ended of changed)
      if (ended.utfall === 'FORKASTET') logAndCountUtfall(ended, { utfall: 'FORKASTET', tekst });
    await relatives.wake(changed.filter((ended) => ended.hendelseId !== hendelseId));
    const situation = await loadEventForStep(db.sql, hendelseId);
    const utfall = situation.hendelse.utfall ?? 'FORKASTET';
    await relatives.tell(situation, { utfall });
    return utfall;
  }

  return { vurder, sorter, send, registrerKjoerNaa, forkast };
}
