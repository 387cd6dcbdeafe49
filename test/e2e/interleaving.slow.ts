import fc from 'fast-check';
import { isOpenJfr } from '../../src/domain/arbeidsflyt/common/oppgave';
import type { KafkaRecord } from '../../src/kafka/types';
import {
  stopJournalpostIntervention,
  synchroniseJournalpostIntervention,
} from '../../src/store/arbeidsflyt/interventions';
import { journalpostEvent, openJfr } from '../support/journalposter';
import { usePasses } from '../support/passes';
import { seeded } from '../support/property';

const current = usePasses();

const post = fc.nat(1);
const event = fc.record({
  status: fc.constantFrom('MOTTATT', 'MOTTATT', 'MOTTATT', 'JOURNALFØRT', undefined),
  tema: fc.constantFrom('BID', 'BID', 'FAR', 'BAR', undefined),
  enhet: fc.constantFrom('4806', '4812', '2950', '9999', undefined),
  aktorId: fc.constantFrom('9915812650189', '9910859050064', undefined),
});
const caseworker = fc.constantFrom<object>(
  { status: 'FERDIGSTILT' },
  { oppgavetype: 'BEH_SAK' },
  { oppgavetype: 'VUR' },
  { tema: 'BAR' },
  { tildeltEnhetsnr: '9999' },
  { tilordnetRessurs: 'Z990002' },
  { mappeId: 100 },
  { mappeId: 200, tildeltEnhetsnr: '2103' },
  { status: 'FERDIGSTILT', tildeltEnhetsnr: '2950' },
);
const fault = fc.constantFrom(
  undefined,
  undefined,
  { cut: 'after', only: 'POST|PATCH' } as const,
  { cut: 'before', only: 'POST|PATCH' } as const,
  { status: 409, only: 'PATCH' },
  { status: 400, only: 'POST|PATCH' },
  { status: 400, only: 'POST' },
  { status: 400, only: 'PATCH' },
  { status: 503 },
);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ do: fc.constant('event'), post, event }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant('caseworker'), post, caseworker }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant('jfrByHand') }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('drift'), post, stopp: fc.boolean() }) },
  {
    weight: 5,
    arbitrary: fc.record({
      do: fc.constant('attempt'),
      pick: fc.nat(),
      fault,
      park: fc.boolean(),
      twice: fc.boolean(),
    }),
  },
  {
    weight: 3,
    arbitrary: fc.record({
      do: fc.constantFrom('deliver', 'deliver', 'echo', 'echo', 'redeliver'),
      pick: fc.nat(),
    }),
  },
);

test('whatever happens in whatever order, each tracked post ends with one open JFR and each finished one with none', async () => {
  const { p } = current;
  let next = 30_000_000;
  const seen = { tracked: 0, finished: 0, stopped: 0, failures: 0, refusals: 0, jfrsByHand: 0 };

  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 50 }), fc.boolean(), async (steps, flat) => {
      // The same number in both archives, which oppgaver can hardly tell apart.
      const ids = [`BID-${++next}`, `JOARK-${next}`];
      const [topic, delivered]: KafkaRecord[][] = [[], []];
      const deliver = (records: KafkaRecord[]) => (delivered.push(...records), p.receive(...records));
      const mayBeStopped = new Set<string>();
      p.echoAs = flat ? p.flat : p.nested;

      for (const step of steps) {
        if (step.do === 'event')
          topic.push(p.record('journalpost', journalpostEvent(p.sim, ids[step.post], step.event)));
        if (step.do === 'caseworker')
          for (const jfr of openJfr(p.sim, ids[step.post])) {
            const changed = await p.sim.oppgaver.change(jfr.id, step.caseworker);
            if (!isOpenJfr(changed) && changed.tildeltEnhetsnr === '2950') mayBeStopped.add(ids[step.post]);
          }
        if (step.do === 'jfrByHand') {
          // A Joark post's JFR has a bare number, which means the other post until the service has heard of this one.
          const [journalpostId] = ids;
          if (
            !p.sim.state.bidrag.journalposter[journalpostId]?.status ||
            openJfr(p.sim, journalpostId).length > 0
          )
            continue;
          await p.sim.oppgaver.create({ journalpostId, tildeltEnhetsnr: '2103', opprettetAv: 'Z990002' });
          seen.jfrsByHand++;
        }
        if (step.do === 'drift') {
          const changed = await p.drift(
            step.stopp ? stopJournalpostIntervention : synchroniseJournalpostIntervention,
            ids[step.post],
          );
          if (changed && step.stopp) mayBeStopped.add(ids[step.post]);
          if (!step.stopp) p.woken.add(ids[step.post]);
        }
        if (step.do === 'deliver') await deliver(topic.splice(0, 1 + (step.pick % 3)));
        if (step.do === 'echo') await deliver(p.echoes.splice(step.pick % (p.echoes.length || 1), 1));
        if (step.do === 'redeliver') await p.receive(...delivered.slice(step.pick % (delivered.length || 1)));
        if (step.do !== 'attempt' || p.woken.size === 0) continue;

        const mottaker = [...p.woken][step.pick % p.woken.size];
        if (step.fault) p.sim.faults.set('oppgave', { ...step.fault, times: 1 });
        // Two at once is what a terminated workflow's activity and its successor's can be.
        const causes = await Promise.all((step.twice ? [1, 2] : [1]).map(() => p.attempt(mottaker)));
        p.sim.faults.clear();
        const cause = causes.find(Boolean);
        if (cause) seen.failures++;
        if (cause && step.park) await p.activities.parker(mottaker, cause);
        else if (cause) p.woken.add(mottaker);
        for (const id of ids) expect(openJfr(p.sim, id).length).toBeLessThan(2);
      }

      await deliver(topic);
      seen.refusals += (await p.sql("SELECT FROM dead_letter_kafka WHERE aarsak LIKE '%400%'")).length;
      await p.replayAll();

      expect(await p.sql('SELECT aarsak FROM dead_letter_kafka')).toEqual([]);
      for (const id of ids) {
        const { status, fagomrade } = p.sim.state.bidrag.journalposter[id] ?? {};
        const mottatt = status === 'MOTTATT' && fagomrade !== 'BAR';
        const [{ stoppet } = { stoppet: false }] = await p.sql(
          "SELECT tilstand #>> '{state,is}' LIKE 'stoppedBy%' AS stoppet FROM journalpost_tilstand WHERE journalpost_id = $1",
          [id],
        );
        if (stoppet) {
          // Only drift or fagpost may have stopped it, and it must be whole again once drift lifts that.
          expect([
            mayBeStopped.has(id),
            await p.sql('SELECT FROM journalpost WHERE journalpost_id = $1', [id]),
          ]).toEqual([true, []]);
          await p.drift(synchroniseJournalpostIntervention, id);
          p.woken.add(id);
          await p.settle();
          seen.stopped++;
        }
        const rows = await p.sql('SELECT oppgave_id FROM oppgave WHERE journalpost_id = $1', [id]);
        expect({ id, open: openJfr(p.sim, id).length }).toEqual({ id, open: Number(mottatt) });
        expect(await p.sql('SELECT FROM journalpost WHERE journalpost_id = $1', [id])).toHaveLength(
          Number(mottatt),
        );
        expect(rows.map((row) => p.sim.oppgaver.get(row.oppgave_id)!).map(isOpenJfr)).toEqual(
          mottatt ? [true] : [],
        );
        seen[mottatt ? 'tracked' : 'finished']++;
      }
      p.writes();
      for (const id of ids) await p.order(id, 'kontroller');
      expect(p.writes()).toEqual([]);

      // Whatever went before, an order to reskanne reaches fagpost, also from a mappe.
      for (const id of ids) {
        for (const enhet of ['4817', '2950']) await p.send(id, { enhet });
        expect(openJfr(p.sim, id).map((jfr) => [jfr.tildeltEnhetsnr, jfr.mappeId])).toEqual([
          ['2950', undefined],
        ]);
      }
    }),
    { ...seeded(Number(process.env.RUNS ?? 60)), endOnFailure: true },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(10);
}, 600_000);
