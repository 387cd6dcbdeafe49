import { endringUtenPost } from '../../domain/arbeidsflyt/endring';
import { bestemId, type JournalpostId, kandidater, lesId } from '../../domain/arbeidsflyt/journalpost-id';
import type { OppgaveMelding } from '../../domain/arbeidsflyt/melding';
import type { Oppgave } from '../../domain/arbeidsflyt/oppgave';
import { erBidrag, erEksternt } from '../../domain/arbeidsflyt/post';
import * as innboks from '../../store/arbeidsflyt/innboks';
import { addLinje, eiere, kjentePoster, Overtaken, posterTilKontroll } from '../../store/arbeidsflyt/poster';
import { causeOf, FinalFailure } from '../../runtime/failure';
import { log } from '../../telemetry/log';
import { currentWork } from '../../telemetry/work';
import { Avstemming } from './avstemming';
import { meldTilSaker } from './beh-sak';
import type { ArbeidsflytActivities, Runde } from './contract';
import { skriv } from './skriv';
import { type ArbeidsflytDependencies, decide, Paused, untilSettled } from './verktoey';

const KONTROLL_BATCH = 50;

const ukjentOppgave = (id: number): FinalFailure =>
  new FinalFailure('OPPGAVE_HTTP_404', `it has no oppgave ${id}`);

export function arbeidsflytActivities(dependencies: ArbeidsflytDependencies): ArbeidsflytActivities {
  const { db, oppgaver, bidrag, wake, unntatteEnheter, schedulerMaxRetry, clock } = dependencies;
  const { sql } = db;

  async function park(mottaker: string, aarsak: string, avbrudd: boolean, ids?: number[]): Promise<void> {
    const count = await innboks.parker(sql, mottaker, { aarsak, avbrudd, maxRetry: schedulerMaxRetry }, ids);
    if (count === 0) return;
    log.error({ cause: aarsak, count }, 'Messages were parked');
    await addLinje(sql, mottaker, clock(), {
      hva: 'PARKERT',
      tekst: `${count} message(s) parked: ${aarsak}`,
    });
  }

  /** Takes what waits for one recipient. A failure that Temporal should retry is thrown; any other parks. */
  async function drain(mottaker: string, handle: (brev: innboks.Tatt[]) => Promise<void>): Promise<Runde> {
    const brev = await innboks.ta(sql, mottaker);
    const waiting = brev.filter(({ parkert }) => !parkert);
    if (waiting.length === 0) return 'FERDIG';
    try {
      await handle(brev);
      return 'FERDIG';
    } catch (error) {
      if (error instanceof Paused) return innboks.holdForPause(sql, mottaker).then(() => 'PAUSE');
      const final = error instanceof FinalFailure;
      if (!final && !waiting.every(({ omspill }) => omspill)) throw error;
      await park(mottaker, causeOf(error), !final);
      return 'PARKERT';
    }
  }

  async function avstem(id: JournalpostId, brev: innboks.Tatt[]): Promise<void> {
    const work = currentWork.getStore();
    for (const { melding } of brev) {
      if (work && melding.kind === 'journalpost') work.correlationId = melding.sporing?.correlationId;
    }
    const pass = (): Promise<Avstemming> => Avstemming.run(dependencies, id, brev);
    // Drift's `stopp` can come in the middle of a pass, and is no failure.
    const { post, borte, avslag } = await pass().catch((error: unknown) => {
      if (error instanceof Overtaken) return pass();
      throw error;
    });

    const handled: number[] = [];
    for (const { id: brevId, melding, stempel, parkert, omspill } of brev) {
      const engangs =
        melding.kind === 'journalpost' &&
        melding.journalfoering &&
        !erEksternt(melding.fakta.tema ?? post.tema);
      // A dead letter that rides along is done unless it has one-off work, which waits for its own replay.
      if (parkert && (engangs || avslag)) continue;
      const refusal =
        (engangs ? await meldTilSaker(dependencies, post, melding, stempel) : undefined) ??
        (melding.kind === 'oppgave' && borte.includes(melding.oppgaveId)
          ? ukjentOppgave(melding.oppgaveId)
          : undefined) ??
        (avslag?.ny || omspill ? avslag?.failure : undefined);
      if (refusal) await park(id, causeOf(refusal), false, [brevId]);
      else handled.push(brevId);
    }
    await innboks.ferdig(sql, handled);
  }

  async function postFor(
    { tema, journalpostId = '' }: Oppgave,
    owner?: JournalpostId,
  ): Promise<JournalpostId | null> {
    const written = lesId(journalpostId);
    if (!written || (!erBidrag(tema) && !owner)) return null;
    if (owner && kandidater(written).includes(owner)) return owner;
    return bestemId(written, await kjentePoster(sql, kandidater(written)), 'oppgave');
  }

  async function finn(oppgaveId: number, brev: innboks.Tatt[]): Promise<void> {
    const meldinger = brev.map(({ melding }) => melding as OppgaveMelding);
    const ids = brev.map(({ id }) => id);
    const owner = (await eiere(sql, [oppgaveId])).get(oppgaveId)?.post;
    await untilSettled(async () => {
      const oppgave = await oppgaver.hent(oppgaveId);
      if (!oppgave) throw ukjentOppgave(oppgaveId);
      const postId = await postFor(oppgave, owner);
      // The post that has lost its JFR must hear of it too.
      if (owner && owner !== postId)
        await innboks.legg(
          sql,
          meldinger.map((melding) => ({ mottaker: owner, melding })),
          clock(),
        );
      if (postId) return innboks.videresend(sql, ids, postId).then(() => true);

      const patch = await decide(
        endringUtenPost(oppgave, { meldinger, unntatteEnheter, now: clock() }),
        bidrag,
      );
      if (patch && !(await skriv(dependencies, patch))) return false;
      return innboks.ferdig(sql, ids).then(() => true);
    });
  }

  return {
    avstemJournalpost: (id) => drain(id, (brev) => avstem(id as JournalpostId, brev)),

    async finnJournalpost(mottaker) {
      const oppgaveId = Number(mottaker.replace(/\D/g, ''));
      const runde = await drain(mottaker, (brev) => finn(oppgaveId, brev));
      // Read back from the inbox, so that a retry wakes the posts that an earlier attempt did not get to.
      await wake(await innboks.videresendtTil(sql, oppgaveId));
      return runde;
    },

    parker: (mottaker, aarsak) => park(mottaker, aarsak, true),

    gjenopplivAvbrudd: () => innboks.reviveOutages(sql),

    async bestillKontroll(after) {
      const ids = await posterTilKontroll(sql, after, KONTROLL_BATCH);
      await wake(
        await innboks.legg(
          sql,
          ids.map((mottaker) => ({ mottaker, melding: { kind: 'kontroller' } })),
          clock(),
        ),
      );
      return ids.at(-1) ?? null;
    },
  };
}
