import { randomUUID } from 'node:crypto';
import { type Schema, Type } from 'avsc';
import { prefixAvroSchemaId } from '../../src/local/simulator/leesah';
import { LEESAH_AVRO_SCHEMA } from '../../src/local/simulator/leesah-schema';
import { allSpansSoFar, type Collector, startCollector } from '../support/collector';
import { kcat } from '../support/kcat';
import {
  birth,
  callsTo,
  change,
  daysAgo,
  death,
  emigration,
  rowWhere,
  stillbirth,
  utfallOf,
} from '../support/personhendelser';
import { sharedStack } from '../support/stack';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
let collector: Collector;
beforeAll(async () => {
  collector = await startCollector();
  world = await startWorld({
    env: { ...collector.env, PDL_RETRY_INTERVAL: 'PT0.3S', SCHEDULER_INTERVAL: 'PT2S' },
  });
});
afterAll(() => world.stop().finally(collector.stop));

const sent = async (id: string) => {
  expect(await utfallOf(world, id)).toBe('SENDT');
  return callsTo(world.sim, 'fpsak', id).map(({ body }) => body);
};
const produce = (...values: (Buffer | null)[]) =>
  world.sim.producer.send(
    world.sim.leesah.topic,
    values.map((value) => ({ value, partition: 0 })),
  );
const workflowExists = (id: string) =>
  world.temporal.workflow
    .getHandle(`hendelse-${id}`)
    .describe()
    .then(
      () => true,
      () => false,
    );

describe('delivery', () => {
  test('a birth in the 27-field schema reaches FP-Sak once, with both parents', async () => {
    const { event, id, mor, far, person } = birth(world.sim, daysAgo(41));
    expect(JSON.parse(LEESAH_AVRO_SCHEMA).fields).toHaveLength(27);
    far.harSak = false;
    await world.sim.leesah.publish(event);

    expect(await sent(id)).toEqual([
      {
        hendelse: {
          '@type': 'FØDSEL',
          id: `FØDSEL_${id}`,
          endringstype: 'OPPRETTET',
          aktørIdForeldre: [{ aktørId: mor.aktoerId }, { aktørId: far.aktoerId }],
          fødselsdato: daysAgo(41),
        },
      },
    ]);
    const [sorting] = callsTo(world.sim, 'fpsak', person.aktoerId!);
    expect(sorting.body).toEqual([mor, far, person].map(({ aktoerId }) => ({ aktørId: aktoerId })));
    expect(await world.temporal.workflow.getHandle(`hendelse-${id}`).result()).toBe('SENDT');
  });

  test.each([
    ['DØD', death, 'dødsdato'],
    ['DØDFØDSEL', stillbirth, 'dødfødselsdato'],
    ['UTFLYTTING', emigration, 'utflyttingsdato'],
  ])('%s arrives, and so does its annulment', async (type, make, dateKey) => {
    const { event, id, person } = make(world.sim, daysAgo(42));
    const common = { '@type': type, aktørId: [{ aktørId: person.aktoerId }] };
    await world.sim.leesah.publish(event);
    expect(await sent(id)).toEqual([
      { hendelse: { ...common, id: `${type}_${id}`, endringstype: 'OPPRETTET', [dateKey]: daysAgo(42) } },
    ]);

    person.doedsfall = [];
    const [annulment] = await world.sim.leesah.publish(change(event, 'ANNULLERT'));
    expect(await sent(annulment)).toEqual([
      { hendelse: { ...common, id: `${type}_${annulment}`, endringstype: 'ANNULLERT' } },
    ]);
  });

  test('PDL gets its headers and only the fields that the type needs, on one cached token', async () => {
    const { event, id, person, mor } = birth(world.sim);
    await world.sim.leesah.publish(event);
    await sent(id);

    const [lookUp] = callsTo(world.sim, 'pdl', person.fnr);
    expect(lookUp.headers).toMatchObject({
      tema: 'FOR',
      behandlingsnummer: 'B271',
      'nav-callid': id,
      'nav-call-id': id,
    });
    expect(JSON.stringify(lookUp.body)).not.toMatch(/doedsfall|bostedsadresse|metadata/);
    expect(callsTo(world.sim, 'pdl', mor.fnr)[0].headers).not.toHaveProperty('behandlingsnummer');
    expect(callsTo(world.sim, 'entra', 'simulator.pdl')).toHaveLength(1);
  });

  test('an event for people without a sak is not delivered', async () => {
    const { event, id, person } = death(world.sim);
    person.harSak = false;
    await world.sim.leesah.publish(event);
    expect(await utfallOf(world, id)).toBe('INGEN_SAK');
    expect(callsTo(world.sim, 'fpsak', id)).toEqual([]);
  });

  test('an event waits until PDL shows it, and says why', async () => {
    const { event, id, person } = death(world.sim);
    const shown = person.doedsfall.splice(0);
    await world.sim.leesah.publish(event);
    await until(async () => (await world.drift(`/hendelser/${id}`)).body.workflow?.venterPaa === 'PDL');
    expect((await world.drift(`/hendelser/${id}`)).body.tidslinje[1].tekst).toMatch(/^PDL shows no death/);
    person.doedsfall = shown;
    expect(await sent(id)).toHaveLength(1);
  });

  test('an event that PDL still lacks after a week ends, but an outage never ends one', async () => {
    const { event, id, person } = death(world.sim);
    person.doedsfall = [];
    world.sim.faults.set('pdl', { status: 503 });
    await world.sim.leesah.publish({ ...event, opprettet: Date.now() - 8 * 86_400_000 });
    await until(() => callsTo(world.sim, 'pdl', person.fnr).length >= 3);
    expect((await world.drift(`/hendelser/${id}`)).body).toMatchObject({
      utfall: null,
      sisteFeil: 'PDL_HTTP_503',
    });
    world.sim.faults.clear();
    expect(await utfallOf(world, id)).toBe('IKKE_I_PDL');
  });

  test('a lost reply gives one registration, and the timeline says that FP-Sak already had it', async () => {
    const { event, id } = death(world.sim);
    world.sim.faults.set('fpsak', { cut: 'after', only: 'motta', times: 1 });
    await world.sim.leesah.publish(event);
    expect(await sent(id)).toHaveLength(2);
    const { tidslinje, sisteFeil } = (await world.drift(`/hendelser/${id}`)).body;
    expect(tidslinje.at(-1).tekst).toBe(`FP-Sak already had DØD_${id}`);
    expect(sisteFeil).toBeNull();
  });

  test('a redelivery changes nothing, also after the workflow has been deleted', async () => {
    const { event, id } = death(world.sim);
    await world.sim.leesah.publish(event, event);
    await sent(id);
    await world.temporal.workflow.getHandle(`hendelse-${id}`).result();
    const { namespace } = world.temporal.options;
    await world.temporal.workflowService.deleteWorkflowExecution({
      namespace,
      workflowExecution: { workflowId: `hendelse-${id}` },
    });

    const before = await world.metric('intake_total{type="DOED",result="duplicate"}');
    await world.sim.leesah.publish(event);
    await until(async () => (await world.metric('intake_total{type="DOED",result="duplicate"}')) > before);
    expect(await sent(id)).toHaveLength(1);
  });
});

describe('intake', () => {
  test('other types, old births and tombstones are counted, and cost neither a row nor a workflow', async () => {
    const { leesah } = world.sim;
    const personidenter = [world.sim.folk.put().fnr];
    const ignored = [
      leesah.encode({
        opplysningstype: 'NAVN_V1',
        personidenter,
        navn: { fornavn: 'Test', etternavn: 'Testesen' },
      }),
      leesah.encode({ opplysningstype: 'FOEDSEL_V1', personidenter, foedsel: { foedselsaar: 2020 } }),
      leesah.encode({ opplysningstype: 'FALSK_ID_V1', personidenter, falskIdentitet: { erFalsk: true } }),
      leesah.encode({ opplysningstype: 'NOE_HELT_NYTT_V1', personidenter }),
      leesah.encode(birth(world.sim, daysAgo(20 * 365)).event),
      leesah.encode({ ...death(world.sim).event, endringstype: 'OPPHOERT' }),
    ];
    const last = leesah.encode(death(world.sim).event);
    await produce(...ignored.map(({ value }) => value), null, last.value);
    await sent(last.hendelseId);

    for (const { hendelseId } of ignored) {
      expect((await world.drift(`/hendelser/${hendelseId}`)).status).toBe(404);
      expect(await workflowExists(hendelseId)).toBe(false);
    }
    expect(await world.metric('intake_total{type="ANNEN",result="ignored"}')).toBe(4);
    expect(await world.metric('intake_total{type="FOEDSEL",result="too_old"}')).toBe(1);
    expect(await world.metrics()).toMatch(/kafka_records_total\{.*result="tombstone"\} 1\n/);
  });

  test.each(['gzip', 'snappy', 'lz4', 'zstd'])(
    'a batch that another client packed with %s is read',
    async (codec) => {
      // The padding makes the batch worth packing, or librdkafka would send it as it is.
      const { event, id } = emigration(world.sim);
      const padded = { ...event, utflyttingFraNorge: { tilflyttingsstedIUtlandet: 'x'.repeat(2000) } };
      const { value } = world.sim.leesah.encode(padded);
      await kcat(sharedStack().kafka, world.sim.leesah.topic, value, '-z', codec, '-D', '<end of record>');
      expect(await utfallOf(world, id)).toBe('SENDT');
    },
  );

  test('what can never be read is parked with its cause, and the partition moves on', async () => {
    const { leesah } = world.sim;
    const good = leesah.encode(death(world.sim).event);
    const bad: [Buffer, string][] = [
      [Buffer.from([0, 0, 0]), 'AVRO_UNREADABLE'],
      [Buffer.from('{"hendelseId":"json"}'), 'AVRO_UNREADABLE'],
      [Buffer.from([0, 0xff, 0xff, 0xff, 0xff, 0]), 'AVRO_UNREADABLE'],
      [good.value.subarray(0, -9), 'AVRO_UNREADABLE: it ends too early'],
      [prefixAvroSchemaId(2, Buffer.from([0, 0xfe, 0xff, 0xff, 0xff, 0xff, 0x0f])), 'AVRO_TOO_MANY_ITEMS'],
      [
        leesah.encode({ ...death(world.sim).event, hendelseId: 'a\0b' }).value,
        'INVALID_FIELD: hendelseId holds a NUL',
      ],
      [
        leesah.encode({ ...death(world.sim).event, personidenter: ['\0'] }).value,
        'INVALID_FIELD: personidenter holds a NUL',
      ],
      [
        leesah.encode({ ...death(world.sim).event, doedsfall: { doedsdato: 2 ** 31 - 1 } }).value,
        'INVALID_FIELD: dato',
      ],
    ];
    await produce(...bad.map(([value]) => value), good.value);
    await sent(good.hendelseId);

    const parked = await until(async () => {
      const rows = await world.sql(
        'SELECT payload, aarsak, retry, retry_count FROM dead_letter_kafka ORDER BY kafka_offset',
      );
      return rows.length >= bad.length && rows;
    });
    expect(parked).toEqual(
      bad.map(([payload, cause]) => ({
        payload,
        aarsak: expect.stringContaining(cause),
        retry: false,
        retry_count: 0,
      })),
    );
  });

  test('a schema that the registry lacks is parked, and replayed by the schedule once it is there', async () => {
    const { value, hendelseId } = world.sim.leesah.encode(death(world.sim).event);
    await produce(prefixAvroSchemaId(77, value.subarray(5)));
    const replayed =
      "SELECT retry FROM dead_letter_kafka WHERE aarsak LIKE 'SCHEMA_NOT_FOUND%' AND retry_count > 0";
    expect(await until(async () => (await world.sql(replayed))[0])).toEqual({ retry: true });

    world.sim.leesah.schemas.set(77, LEESAH_AVRO_SCHEMA);
    await sent(hendelseId);
    await until(async () => (await world.sql(replayed)).length === 0);
  });

  test('a registry that is down holds the offset, and then a new schema version is read by field name', async () => {
    const definition = JSON.parse(LEESAH_AVRO_SCHEMA);
    definition.fields = [
      { name: 'nyttFelt', type: 'string', default: 'x' },
      ...definition.fields.slice(0, 10).reverse(),
    ];
    world.sim.leesah.schemas.set(78, JSON.stringify(definition));
    const { event, id } = death(world.sim);
    const avro = Type.forSchema(definition as Schema).toBuffer({
      master: 'PDL',
      opprettet: Date.now(),
      ...event,
    });
    const parkedBefore = await world.metric('dead_letters');

    for (const status of [503, 401, 404, 200]) {
      world.sim.faults.set('registry', { status });
      const calls = callsTo(world.sim, 'registry').length;
      if (status === 503) await produce(prefixAvroSchemaId(78, avro));
      await until(() => callsTo(world.sim, 'registry').length > calls);
    }
    expect((await fetch(`${world.url()}/internal/health/isAlive`)).status).toBe(200);
    world.sim.faults.clear();
    await sent(id);
    expect(await world.metric('dead_letters')).toBe(parkedBefore);
  });

  test('every offset is committed in the end', async () => {
    const lag = async () =>
      (await world.drift('/oversikt')).body.abonnent.lag.map((partition) => partition.lag);
    await until(async () => (await lag()).join() === '0,0,0,0');
    expect(await world.metrics()).toMatch(/kafka_lag\{flyt="abonnent",topic=".*",partition="3"\} 0/);
  });
});

describe('privacy', () => {
  test('no ident, date or begrunnelse reaches Temporal, a log, a span, a metric or a URL, even when errors quote them', async () => {
    const { sim } = world;
    const begrunnelse = `Ringte ${randomUUID()}`;
    const failing = [];
    for (const [service, only] of [
      ['pdl', 'graphql'],
      ['fpsak', 'grovsorter'],
      ['fpsak', 'motta'],
    ]) {
      for (const status of [500, 200]) {
        const { event, id } = birth(sim, daysAgo(43));
        sim.faults.set(service, { status, only });
        await sim.leesah.publish(event);
        await rowWhere(world, id, 'siste_feil IS NOT NULL');
        await world.drift(`/hendelser/${id}/kjoer-naa`, { begrunnelse });
        sim.faults.clear();
        await sent(id);
        failing.push(id);
      }
    }
    // One that is still failing, since Temporal shows the last failure of a pending activity.
    const pending = birth(sim, daysAgo(43));
    sim.faults.set('fpsak', { status: 400, only: 'motta' });
    await sim.leesah.publish(pending.event);
    await rowWhere(world, pending.id, 'siste_feil IS NOT NULL');
    await world.drift('/hendelser/soek', { ident: pending.mor.fnr, begrunnelse });
    await world.drift(`/hendelser/${pending.mor.fnr}`);

    const temporal = await until(async () => {
      const content = await world.temporalContent();
      return content.includes('FPSAK_HTTP_400') && content;
    });
    const places = {
      temporal,
      spans: await allSpansSoFar(world, collector),
      logs: world.logs(),
      metrics: await world.metrics(),
      urls: sim.faults.calls.map(({ url }) => url).join(),
    };
    sim.faults.clear();

    // The search does see into payloads, logs and spans.
    expect(places.temporal).toContain(`{"hendelseId":"${failing[0]}"`);
    expect(places.logs).toContain('FPSAK_BAD_RESPONSE');
    expect(places.spans).toContain('FPSAK_BAD_RESPONSE');
    const secrets = [
      ...Object.keys(sim.state.personer),
      ...[40, 41, 42, 43].map(daysAgo),
      begrunnelse,
      'Cannot handle',
      'Testesen',
    ];
    for (const [place, content] of Object.entries(places)) {
      expect({ place, found: secrets.filter((secret) => content.includes(secret)) }).toEqual({
        place,
        found: [],
      });
    }
  });

  test('every log line is JSON', () => {
    const lines = world.logs().trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line).level)).toEqual(
      lines.map(() => expect.stringMatching(/^(info|warn|error)$/)),
    );
  });
});
