import { findWayBackPositions, findRecipientsWithNonKafkaWork } from '../../src/store/arbeidsflyt/hand-back';
import { AKTOER, journalpostEvent } from '../support/journalposter';
import { usePasses } from '../support/passes';

const current = usePasses();
const STORED_UNTIL = 1000;

beforeEach(async () => {
  await current.p.forgetAll();
  await current.p.sql(
    `INSERT INTO kafka_posisjon SELECT gruppe, topic, 0, $1
     FROM unnest('{ours,ours,earlier}'::text[], '{journalpost,hendelse,journalpost}'::text[]) AS t (gruppe, topic)
     ON CONFLICT DO NOTHING`,
    [STORED_UNTIL],
  );
  await current.p.sql("UPDATE kafka_posisjon SET neste_offset = 0 WHERE gruppe = 'earlier'");
});

const handOver = async () => (await findWayBackPositions(current.p.sql, 'ours', ['journalpost']))[0];
async function receive(id: string, fields?: Record<string, unknown>) {
  const { p } = current;
  const record = p.record('journalpost', journalpostEvent(p.sim, id, fields));
  await p.receive(record);
  return record.offset;
}

test('with all handled it is at the position, and otherwise at what waits in the inbox', async () => {
  await current.p.send('BID-1');
  expect(await handOver()).toMatchObject({ offset: STORED_UNTIL, repeated: 0 });

  const waiting = await receive('BID-2');
  await receive('BID-3');
  expect(await handOver()).toMatchObject({ offset: waiting, deadLetterId: null, repeated: 0 });
  await current.p.attempt('BID-3');
  expect(await handOver()).toMatchObject({ offset: waiting, repeated: 1 });
});

test('a handled record that Kafka has since lost is no repeat', async () => {
  const { p } = current;
  const offset = await receive('BID-6');
  await p.settle();
  const moveTo = (position: number) =>
    p.sql("UPDATE kafka_posisjon SET neste_offset = $1 WHERE gruppe = 'ours'", [position]);
  await moveTo(offset);
  // Intake stores a record before it moves its position, and can be held up in between.
  expect(await handOver()).toMatchObject({ offset, repeated: 1 });
  await p.sql('UPDATE kafka_posisjon SET generation = 1');
  expect(await handOver()).toMatchObject({ offset, repeated: 0 });

  const record = p.record('journalpost', journalpostEvent(p.sim, 'BID-7'));
  await p.receive({ ...record, offset, timestamp: new Date(+record.timestamp + 1000) });
  await moveTo(STORED_UNTIL);
  expect(await handOver()).toMatchObject({ offset, repeated: 0 });
});

test('a parked record is not handled, though the inbox is done with it', async () => {
  const { p } = current;
  p.sim.faults.set('oppgave', { status: 503 });
  const parked = await receive('BID-4');
  await p.settle();
  const [{ id }] = await p.sql('SELECT id FROM dead_letter_kafka');
  expect(await handOver()).toMatchObject({ offset: parked, deadLetterId: id, repeated: 0 });
});

test("nor is one whose refused order has only another message's dead letter", async () => {
  const { p } = current;
  const stubborn = p.sim.oppgaver.put({
    journalpostId: 'BID-5',
    oppgavetype: 'RETUR',
    tildeltEnhetsnr: '4812',
    aktoerId: AKTOER,
  });
  await p.send('BID-5', { enhet: '4812' });
  p.sim.faults.set('oppgave', { status: 400, only: `PATCH /${stubborn.id}` });
  journalpostEvent(p.sim, 'BID-5');
  await p.order('BID-5', 'synkroniser');
  const transfer = await receive('BID-5', { enhet: '4806' });
  await p.settle();

  expect(await p.sql('SELECT topic_name FROM dead_letter_kafka')).toEqual([{ topic_name: '(internal)' }]);
  expect(await handOver()).toMatchObject({ offset: transfer });
  expect(await findRecipientsWithNonKafkaWork(p.sql)).toEqual(['BID-5']);
});
