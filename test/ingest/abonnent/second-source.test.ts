import { z } from 'zod';
import {
  assignReadersToTopics,
  replayDeadLetterThroughIntake,
  type ReadersByTopic,
} from '../../../src/ingest/source';
import { leesahReader } from '../../../src/ingest/abonnent/leesah';
import type { UnvalidatedPersonhendelse } from '../../../src/ingest/abonnent/personhendelse';
import { abonnentKafkaIntake } from '../../../src/ingest/abonnent/source';
import { jsonTopicReader, validateMessageFields } from '../../../src/ingest/json';
import { subscribedTopics } from '../../../src/kafka/types';
import { LEESAH_AVRO_SCHEMA } from '../../../src/local/simulator/leesah-schema';
import { parkDeadLetters } from '../../../src/store/dead-letters';
import { uniqueName } from '../../support/database';
import { TIDSREGLER } from '../../support/hendelse';
import { death } from '../../support/personhendelser';
import { startSteps } from '../../support/steps';

// The recipe in docs/changing.md.
const melding = z.object({
  id: z.string(),
  fnr: z.string(),
  dato: z.string(),
  annullerer: z.string().nullish(),
});
const readSkatt = jsonTopicReader<UnvalidatedPersonhendelse>((json, timestamp) => {
  const { id, fnr, dato, annullerer } = validateMessageFields(melding, json);
  return {
    type: 'DOED',
    hendelseId: id,
    endringstype: annullerer ? 'ANNULLERT' : 'OPPRETTET',
    tidligereHendelseId: annullerer,
    opprettet: timestamp.getTime(),
    personidenter: [fnr],
    dato,
  };
});

let steps: Awaited<ReturnType<typeof startSteps>>;
beforeAll(async () => void (steps = await startSteps()));
afterAll(() => steps.stop());

const sourceWith = (settings: { TOPIC_SKATT?: string }) => {
  const readers: ReadersByTopic<UnvalidatedPersonhendelse> = assignReadersToTopics(
    { TOPIC_LEESAH: 'leesah', ...settings },
    { TOPIC_LEESAH: leesahReader(async () => ({ schema: LEESAH_AVRO_SCHEMA })), TOPIC_SKATT: readSkatt },
  );
  const { db, hash, time } = steps;
  const workflows = { start: async () => undefined };
  return abonnentKafkaIntake(readers, {
    sql: db.sql,
    workflows,
    hash,
    timing: TIDSREGLER,
    clock: () => time.now,
  });
};
const both = () => sourceWith({ TOPIC_SKATT: 'skatt' });

let offset = 0;
const record = (topic: string, value: Buffer) => ({
  topic,
  partition: 0,
  offset: offset++,
  timestamp: steps.time.now,
  value,
});
const skatt = (fields: object) =>
  record('skatt', Buffer.from(JSON.stringify({ fnr: '15412650015', dato: '2026-03-01', ...fields })));
const stored = (id: string) =>
  steps.sql(
    `SELECT hendelse_id AS id, tidligere_hendelse_id AS tidligere FROM inngaaende_hendelse
     WHERE hendelse_id LIKE '%' || $1 || '%' ORDER BY kafka_offset`,
    [id],
  );

test('the topics are those whose settings are given', () => {
  expect([both(), sourceWith({})].map(subscribedTopics)).toEqual([['leesah', 'skatt'], ['leesah']]);
});

test('an event from a JSON source is verified and delivered like any other', async () => {
  const [id, fnr] = [uniqueName(), steps.sim.folk.newFnr()];
  const published = jest.spyOn(steps.sim.producer, 'send');
  const body = JSON.stringify({
    type: 'dødshendelse',
    endringstype: 'OPPRETTET',
    fnr,
    doedsdato: '2026-03-01',
  });
  expect((await fetch(`${steps.sim.url}/simulator/pdl`, { method: 'POST', body })).status).toBe(200);
  expect(published).not.toHaveBeenCalled();
  await both().receive([skatt({ id, fnr })]);
  expect(await steps.run(`skatt-${id}`)).toBe('FORSINKELSE');
  steps.time.now = new Date(steps.time.now.getTime() + 2 * TIDSREGLER.holdMs);
  expect(await steps.run(`skatt-${id}`)).toBe('SENDT');
});

test('an id that two sources share is two events, and each links within its own source', async () => {
  const id = uniqueName();
  const { value } = steps.sim.leesah.encode({ ...death(steps.sim).event, hendelseId: id });
  await both().receive([record('leesah', value)]);
  await both().receive([skatt({ id }), skatt({ id }), skatt({ id: `${id}a`, annullerer: id })]);
  expect(await stored(id)).toEqual([
    { id, tidligere: null },
    { id: `skatt-${id}`, tidligere: null },
    { id: `skatt-${id}a`, tidligere: `skatt-${id}` },
  ]);
});

test.each([
  [{ id: 'x'.repeat(83) }, 'hendelseId must be 1 to 88'],
  [{ id: ' ' }, 'hendelseId must be 1 to 88'],
  [{ id: 'x', dato: '01.03.2026' }, 'dato is not in ISO form'],
  [{ id: 'x', dato: '0000-03-01' }, 'dato is out of range'],
])('intake checks what any reader gives it: %j', async (fields, cause) => {
  expect(await both().receive([skatt(fields)])).toMatchObject([
    { aarsak: expect.stringContaining(`INVALID_FIELD: ${cause}`), retry: false },
  ]);
});

test('a record that PostgreSQL refuses as data is parked, and those around it are stored', async () => {
  const id = uniqueName();
  const records = [
    skatt({ id: `${id}a` }),
    skatt({ id: `${id}b`, fnr: '1541265\ud800' }),
    skatt({ id: `${id}c` }),
  ];
  expect(await both().receive(records)).toEqual([
    { record: records[1], aarsak: expect.stringMatching(/^UNSTORABLE: .*DATABASE_22/), retry: false },
  ]);
  expect(await stored(id)).toMatchObject([{ id: `skatt-${id}a` }, { id: `skatt-${id}c` }]);
});

test("a dead letter stays until a replica reads its topic, and is then given to that topic's reader", async () => {
  const { sql } = steps;
  const id = uniqueName();
  await parkDeadLetters(sql, 'abonnent', [{ record: skatt({ id }), aarsak: 'INVALID_FIELD', retry: false }]);
  const letters = () => sql('SELECT id, aarsak, retry FROM dead_letter_kafka');
  const [letter] = await letters();

  await replayDeadLetterThroughIntake(sourceWith({}), sql, letter.id, 20);
  expect(await letters()).toEqual([
    { id: letter.id, aarsak: 'UNKNOWN_TOPIC: no setting names it now', retry: true },
  ]);
  await replayDeadLetterThroughIntake(both(), sql, letter.id, 20);
  expect([await letters(), await stored(id)]).toEqual([[], [{ id: `skatt-${id}`, tidligere: null }]]);
});
