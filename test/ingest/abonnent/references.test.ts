import { Type } from 'avsc';
import { schemaRegistryClient } from '../../../src/clients/schema-registry';
import { leesahReader } from '../../../src/ingest/abonnent/leesah';
import { abonnentKafkaIntake } from '../../../src/ingest/abonnent/source';
import { assignReadersToTopics } from '../../../src/ingest/source';
import { prefixAvroSchemaId, SCHEMA_REGISTRY_LOGIN } from '../../../src/local/simulator/leesah';
import { uniqueName } from '../../support/database';
import { callsTo } from '../../support/personhendelser';
import { TIDSREGLER } from '../../support/hendelse';
import { startSteps } from '../../support/steps';

let steps: Awaited<ReturnType<typeof startSteps>>;
beforeAll(async () => void (steps = await startSteps()));
afterAll(() => steps.stop());

const record = (name: string, fields: Record<string, unknown>) => ({
  type: 'record',
  name: `test.${name}`,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});
const TYPES = {
  endringstype: { type: 'enum', name: 'test.Endringstype', symbols: ['OPPRETTET'] },
  kilde: record('Kilde', { navn: { type: 'array', items: 'string' } }),
  doedsfall: record('Doedsfall', { kilde: 'Kilde', doedsdato: 'int' }),
  navn: record('Navn', { kilde: 'test.Kilde' }),
  hendelse: record('Personhendelse', {
    hendelseId: 'string',
    personidenter: { type: 'array', items: 'string' },
    opprettet: 'long',
    endringstype: 'Endringstype',
    opplysningstype: 'string',
    navn: ['null', 'Navn'],
    doedsfall: ['null', 'Doedsfall'],
  }),
};
const registry = {};
const writer = Object.values(TYPES).map((type) => Type.forSchema(type as never, { registry }))[4];

/** Registers the types one by one, where two share a third, and gives a death that is written with them. */
function scene({ copied = false, kilder = 1 } = {}) {
  const { leesah } = steps.sim;
  const subject = `${uniqueName()}/å `;
  leesah.register(`${subject}kilde`, record('Kilde', { older: 'long' }));
  const kilde = leesah.register(`${subject}kilde`, TYPES.kilde);
  const { id } = leesah.register(`${subject}value`, TYPES.hendelse, [
    leesah.register(`${subject}doedsfall`, TYPES.doedsfall, [kilde]),
    leesah.register(`${subject}navn`, TYPES.navn, [
      copied ? leesah.register(`${subject}copy`, TYPES.kilde) : kilde,
    ]),
    leesah.register(`${subject}endringstype`, TYPES.endringstype),
  ]);
  const hendelseId = uniqueName();
  const avro = writer.toBuffer({
    hendelseId,
    personidenter: ['15412650015'],
    opprettet: steps.time.now.getTime(),
    endringstype: 'OPPRETTET',
    opplysningstype: 'DOEDSFALL_V1',
    navn: null,
    doedsfall: { kilde: { navn: Array(kilder).fill('') }, doedsdato: Date.parse('2026-03-01') / 86_400_000 },
  });
  const schemas = schemaRegistryClient(
    `${steps.sim.url}/registry`,
    SCHEMA_REGISTRY_LOGIN.user,
    SCHEMA_REGISTRY_LOGIN.password,
  );
  const source = abonnentKafkaIntake(
    assignReadersToTopics({ TOPIC_LEESAH: 'leesah' }, { TOPIC_LEESAH: leesahReader(schemas) }),
    {
      sql: steps.db.sql,
      workflows: { start: async () => undefined },
      hash: steps.hash,
      timing: TIDSREGLER,
      clock: () => steps.time.now,
    },
  );
  return {
    kilde,
    receive: () =>
      source.receive([
        {
          topic: 'leesah',
          partition: 0,
          offset: 0,
          timestamp: new Date(),
          value: prefixAvroSchemaId(id, avro),
        },
      ]),
    stored: () => steps.sql('SELECT dato FROM inngaaende_hendelse WHERE hendelse_id = $1', [hendelseId]),
  };
}

test.each([false, true])(
  'nested and shared references are read, and fetched once (copied: %s)',
  async (copied) => {
    const { kilde, receive, stored } = scene({ copied });
    expect([await receive(), await receive()]).toEqual([[], []]);
    expect(await stored()).toEqual([{ dato: '2026-03-01' }]);
    expect(callsTo(steps.sim, 'registry', encodeURIComponent(kilde.subject))).toHaveLength(1);
  },
);

test.each([
  ['subject', undefined, 40401],
  ['version', [], 40402],
])('a missing %s parks the record until it is registered', async (_, versions, code) => {
  const { kilde, receive, stored } = scene();
  const { subjects } = steps.sim.leesah;
  const registered = subjects.get(kilde.subject)!;
  subjects.set(kilde.subject, versions as number[]);
  const aarsak = expect.stringMatching(`^SCHEMA_NOT_FOUND: .*kilde/versions/2.*${code}`);
  expect(await receive()).toMatchObject([{ aarsak, retry: true }]);
  subjects.set(kilde.subject, registered);
  expect(await receive()).toEqual([]);
  expect(await stored()).toHaveLength(1);
});

test('a registry that fails on a reference holds the record', async () => {
  steps.sim.faults.set('registry', { status: 404, only: 'subjects', times: 1 });
  await expect(scene().receive()).rejects.toThrow('REGISTRY_HTTP_404');
});

test('the limit on items holds inside a reference', async () => {
  expect(await scene({ kilder: 10_001 }).receive()).toMatchObject([
    { aarsak: expect.stringMatching(/^AVRO_TOO_MANY_ITEMS/) },
  ]);
});
