import { Logger, run, type Task } from 'graphile-worker';
import type { HendelseWorkflowStep } from '../../src/activities/abonnent/contract';
import { abonnentActivities } from '../../src/activities/abonnent/steps';
import { FpSakReadClient, FpSakDeliveryClient } from '../../src/clients/abonnent/fpsak';
import { PdlClient } from '../../src/clients/abonnent/pdl';
import { schemaRegistryClient } from '../../src/clients/schema-registry';
import { readConfig } from '../../src/config';
import { kafkaConnectionFromSettings } from '../../src/config/core';
import { leesahReader } from '../../src/ingest/abonnent/leesah';
import { abonnentKafkaIntake } from '../../src/ingest/abonnent/source';
import { assignReadersToTopics } from '../../src/ingest/source';
import { FlowConsumer } from '../../src/kafka/consumer';
import { createSharedServices } from '../../src/flows/core';
import { createIdentHasher } from '../../src/store/abonnent/ident-hash';
import { flowIn } from '../../test/support/flow-state';
import { kafkaPositionStore } from '../../src/store/kafka-positions';
import { setLogDestination } from '../../src/telemetry/log';
import { TIDSREGLER } from '../../test/support/hendelse';

// The service's own intake and three steps, chained as jobs in a PostgreSQL table instead of by Temporal.
async function main(env: Record<string, string>) {
  const config = readConfig(env);
  const settings = config.abonnent!;
  const { db, http, clock } = createSharedServices(config);
  setLogDestination({
    write: (line) => line.includes('Joined the consumer group') && process.send!('ready'),
  });
  await db.migrate();
  await flowIn(db, 'abonnent', clock).start();

  const timing = {
    ...TIDSREGLER,
    holdMs: 0,
    calendar: { aapningstid: 'alltid' as const, closedDays: [] },
  };
  const shared = { timing, clock, hash: createIdentHasher(settings.IDENT_HASH_KEY) };
  const steps = abonnentActivities({
    ...shared,
    db,
    wake: async () => undefined,
    pdl: new PdlClient(http('PDL', settings.PDL_URL, settings.PDL_SCOPE)),
    mottak: new FpSakDeliveryClient(http('FPSAK', settings.FPSAK_URL, settings.FPSAK_SCOPE)),
    fpsak: new FpSakReadClient(http('FPSAK', settings.FPSAK_URL, settings.FPSAK_SCOPE)),
  });
  const task =
    (steg: HendelseWorkflowStep, next?: HendelseWorkflowStep): Task =>
    async (payload, { addJob }) => {
      await steps[steg]((payload as { hendelseId: string }).hendelseId);
      if (next) await addJob(next, payload);
    };
  const runner = await run({
    connectionString: env.DB_URL,
    concurrency: 10,
    logger: new Logger(() => () => undefined),
    taskList: { vurder: task('vurder', 'sorter'), sorter: task('sorter', 'send'), send: task('send') },
  });

  const schemas = schemaRegistryClient(
    env.KAFKA_SCHEMA_REGISTRY,
    env.KAFKA_SCHEMA_REGISTRY_USER,
    env.KAFKA_SCHEMA_REGISTRY_PASSWORD,
  );
  const source = abonnentKafkaIntake(
    assignReadersToTopics(settings, { TOPIC_LEESAH: leesahReader(schemas) }),
    {
      ...shared,
      sql: db.sql,
      workflows: { start: async ({ hendelseId }) => void (await runner.addJob('vurder', { hendelseId })) },
    },
  );
  const consumer = {
    flyt: 'abonnent',
    groupId: 'task-table',
    sessionTimeoutMs: 30_000,
    start: 'earliest',
    positions: kafkaPositionStore(db, 'task-table', async () => undefined),
  } as const;
  const park = async () => undefined;
  await new FlowConsumer({
    ...consumer,
    connection: kafkaConnectionFromSettings(config.core),
    source,
    park,
  }).run(new AbortController().signal);
}

void main(JSON.parse(process.argv[2]));
