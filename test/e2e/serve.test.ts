import { once } from 'node:events';
import { createServer } from 'node:net';
import { forwardTcpPort } from '../../src/local/kafka';
import { freePort } from '../../src/local/ports';
import { metricsIn, monitoringFiles } from '../support/monitoring';
import { callsTo, death, rowWhere, utfallOf } from '../support/personhendelser';
import { journalpostEvent, openJfr } from '../support/journalposter';
import { spawnCli } from '../support/replica';
import { sharedStack } from '../support/stack';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
beforeAll(
  async () => void (world = await startWorld({ replicas: 0, env: { FLOWS: 'abonnent,arbeidsflyt' } })),
);
const forwards: { stop(): Promise<void> }[] = [];
afterAll(() => Promise.all([world, ...forwards].map((part) => part.stop())));

const statusOf = async (path: string) => (await fetch(world.url() + path)).status;

test('with no settings it lists all that are missing, of its own flow only, and fails', async () => {
  const missing = async (env: Record<string, string>) => {
    const run = spawnCli(['serve'], env);
    expect(await run.exited).toBe(1);
    return JSON.parse(run.output).problems.join('\n');
  };
  const [abonnent, arbeidsflyt] = await Promise.all([missing({}), missing({ FLOWS: 'arbeidsflyt' })]);
  expect(abonnent).toMatch(
    /DB_URL is missing[^]*KAFKA_START is missing[^]*DRIFT_GROUP_ID is missing[^]*IDENT_HASH_KEY is missing/,
  );
  expect(abonnent).not.toMatch(/OPPGAVE|BIDRAG/);
  expect(arbeidsflyt).toMatch(/OPPGAVE_URL is missing[^]*TOPIC_OPPGAVE_ENDRET: at least one/);
  expect(arbeidsflyt).not.toMatch(/PDL|FPSAK|IDENT_HASH_KEY|REGISTRY/);
});

test('a taken port ends it, with a message that names the port', async () => {
  const port = await freePort();
  const squatter = createServer().listen(port, '127.0.0.1');
  const replica = await world.spawnReplica({ PORT: String(port) });
  expect(await replica.exited.finally(() => once(squatter.close(), 'close'))).toBe(1);
  expect(replica.output).toContain(`port ${port}; choose another with PORT`);
});

test('it starts before its database, Temporal and Kafka, is ready with the database alone, and then catches up', async () => {
  const ports = { postgres: await freePort(), temporal: await freePort(), kafka: await freePort() };
  const bringUp = async (name: keyof typeof ports) =>
    forwards.push(await forwardTcpPort(ports[name], Number(/:(\d+)/.exec(sharedStack()[name])![1])));
  const [id] = await world.sim.leesah.publish(death(world.sim).event);
  const replica = await world.spawnReplica({
    DB_URL: world.settings.DB_URL!.replace(/:\d+/, `:${ports.postgres}`),
    TEMPORAL_ADDRESS: `127.0.0.1:${ports.temporal}`,
    KAFKA_BROKERS: `127.0.0.1:${ports.kafka}`,
  });

  await until(() => replica.output.includes('DATABASE_UNREACHABLE: connect ECONNREFUSED'));
  const checks = () =>
    Promise.all(['health/isAlive', 'health/isReady', 'metrics'].map((path) => statusOf(`/internal/${path}`)));
  expect([...(await checks()), (await world.drift('/oversikt')).status]).toEqual([200, 503, 200, 503]);
  await bringUp('postgres');
  await until(async () => (await checks()).join() === '200,200,200');

  await bringUp('kafka');
  await rowWhere(world, id);
  expect((await world.drift(`/hendelser/${id}`)).body).toMatchObject({ status: 'MOTTATT', workflow: null });
  await bringUp('temporal');
  expect(await utfallOf(world, id)).toBe('SENDT');
});

test('every metric that an alert or the dashboard names is exported', async () => {
  const id = 'BID-30000001';
  world.sim.faults.set('oppgave', { status: 503, times: 1 });
  await world.sim.producer.send(world.settings.TOPIC_JOURNALPOST!, [
    { value: JSON.stringify(journalpostEvent(world.sim, id)) },
  ]);
  await until(() => openJfr(world.sim, id).length > 0);

  world.sim.faults.set('pdl', { status: 503 });
  const [failing] = await world.sim.leesah.publish(death(world.sim).event);

  const named = metricsIn(monitoringFiles());
  expect(named).toContain('temporal_worker_task_slots_available');
  expect(named.length).toBeGreaterThan(15);
  await until(async () => {
    const exported = (await world.metrics()).split('\n').map((line) => line.split(/[{ ]/)[0]);
    expect(named.filter((name) => !exported.includes(name))).toEqual([]);
    return true;
  }, 20_000);
  world.sim.faults.clear();
  // The next test counts failing events, and must not find this one.
  await utfallOf(world, failing);
});

test('failing work is counted by the code of its cause, until it fails no more', async () => {
  const series = async () => (await world.metrics()).match(/^hendelsesflyt_failing_by_cause.*/gm)?.sort();
  await until(async () => !(await series()));
  world.sim.faults.set('pdl', { status: 429 });
  const ids = await Promise.all(
    [death, death].map(async (make) => (await world.sim.leesah.publish(make(world.sim).event))[0]),
  );
  for (const id of ids) await rowWhere(world, id, 'siste_feil IS NOT NULL');
  expect(await series()).toEqual(['hendelsesflyt_failing_by_cause{flyt="abonnent",cause="PDL_HTTP_429"} 2']);
  world.sim.faults.clear();
  for (const id of ids) await utfallOf(world, id);
  expect(await series()).toBeUndefined();

  // Two causes with one code, on rows that no workflow will touch.
  await world.sql(
    `UPDATE inngaaende_hendelse SET status = 'MOTTATT', utfall = NULL, neste_kjoering = now() + '1 day',
       siste_feil = 'UNEXPECTED: ' || hendelse_id WHERE hendelse_id = ANY($1)`,
    [ids],
  );
  expect(await series()).toEqual(['hendelsesflyt_failing_by_cause{flyt="abonnent",cause="UNEXPECTED"} 2']);
});

test('the OpenAPI document has every route, with its parameters', async () => {
  const { paths } = JSON.parse(await (await fetch(`${world.url()}/openapi.json`)).text());
  expect(Object.keys(paths)).toHaveLength(35);
  expect(paths['/api/drift/hendelser'].get.parameters).toContainEqual(
    expect.objectContaining({
      name: 'type',
      schema: expect.objectContaining({ enum: ['FOEDSEL', 'DOED', 'DOEDFOEDSEL', 'UTFLYTTING'] }),
    }),
  );
  expect(paths['/api/drift/hendelser'].get.parameters.filter(({ required }) => required)).toEqual([]);
  const { schema } = paths['/api/drift/hendelser/forkast'].post.requestBody.content['application/json'];
  expect(schema.required).toEqual(['begrunnelse']);
  expect(Object.keys(schema.properties)).toEqual(['filter', 'dryRun', 'plan', 'begrunnelse']);
});

test('on SIGTERM a slow call is let finish and recorded, and then it exits cleanly', async () => {
  world.sim.faults.set('fpsak', { delayMs: 3000, only: 'motta' });
  const [id] = await world.sim.leesah.publish(death(world.sim).event);
  await until(() => callsTo(world.sim, 'fpsak', id).length > 0);
  const replica = world.replicas.at(-1)!;
  expect(await replica.stop()).toBe(0);
  expect((await rowWhere(world, id)).utfall).toBe('SENDT');
  expect(JSON.parse(replica.output.trimEnd().split('\n').at(-1)!).message).toBe('Stopped');
});
