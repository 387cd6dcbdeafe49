import { Client, Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { temporal as proto } from '@temporalio/proto';
import { FLOW_NAMES } from '../../src/domain/flow-names';
import type { KafkaConnectionSettings } from '../../src/kafka/types';
import { freePort } from '../../src/local/ports';
import { LOCAL_ENV_DEFAULTS, simulatorEnv } from '../../src/local/settings';
import { startSimulator } from '../../src/local/simulator';
import { HENDELSE_SEARCH_ATTRIBUTES } from '../../src/temporal/abonnent';
import { ensureSearchAttributes } from '../../src/temporal/search-attributes';
import { TemporalClient } from '../../src/temporal/temporal';
import { createDatabase, uniqueName } from './database';
import { type Replica, spawnCli } from './replica';
import { type Addresses, sharedStack } from './stack';
import { until } from './until';

type Env = Record<string, string | undefined>;

export interface WorldOptions {
  env?: Env;
  stack?: Addresses;
  /** How the simulator reaches Kafka, if not at the stack's address. */
  kafka?: KafkaConnectionSettings;
  /** How many to start at once. */
  replicas?: number;
  /** Set TOPIC_BEHANDLING. */
  soknader?: boolean;
}

/** A client for a Temporal namespace, which it creates unless that is `default`. */
export async function connectTemporal(address: string, namespace = uniqueName()) {
  const channelArgs = { 'grpc.max_reconnect_backoff_ms': 1000 };
  const connection = await Connection.connect({ address, channelArgs });
  if (namespace !== 'default') {
    await connection.workflowService.registerNamespace({
      namespace,
      workflowExecutionRetentionPeriod: msToTs('1 day'),
    });
  }
  return new Client({ connection, namespace });
}

/** A new namespace for a test that runs workflows without the service, which registers the search attributes. */
export async function workflowNamespace() {
  const client = await connectTemporal(sharedStack().temporal);
  const temporal = new TemporalClient({
    address: sharedStack().temporal,
    namespace: client.options.namespace,
  });
  await ensureSearchAttributes(temporal, HENDELSE_SEARCH_ATTRIBUTES).finally(() => temporal.close());
  return client;
}

/** The built service with a database, a namespace, topics and a simulator of its own, driven from outside. */
export async function startWorld({
  env = {},
  stack = sharedStack(),
  kafka,
  replicas: count = 1,
  soknader = false,
}: WorldOptions = {}) {
  const name = uniqueName();
  const leesahTopic = env.TOPIC_LEESAH ?? `${name}.leesah`;
  const topics = {
    journalpost: [`${name}.journalpost`],
    behandling: [`${name}.behandling`],
    hendelse: [`${name}.hendelse`],
    opprettet: [`${name}.opprettet`],
    endret: [`${name}.endret`],
  };
  const { url: dbUrl, db } = await createDatabase(stack.postgres);
  const [temporal, sim] = await Promise.all([
    connectTemporal(stack.temporal, env.TEMPORAL_NAMESPACE),
    startSimulator({
      port: await freePort(),
      kafka: kafka ?? { brokers: [stack.kafka] },
      leesahTopic,
      topics,
      databaseUrl: dbUrl,
    }),
  ]);
  const settings: Env = {
    ...LOCAL_ENV_DEFAULTS,
    ...simulatorEnv(sim.url),
    FLOWS: 'abonnent',
    DB_URL: dbUrl,
    TEMPORAL_ADDRESS: stack.temporal,
    TEMPORAL_NAMESPACE: temporal.options.namespace,
    KAFKA_BROKERS: stack.kafka,
    KAFKA_GROUP_ID: name,
    // The built-in broker makes a consumer wait a session or two before it may rejoin.
    KAFKA_SESSION_TIMEOUT: 'PT4S',
    TOPIC_LEESAH: leesahTopic,
    TOPIC_JOURNALPOST: topics.journalpost[0],
    TOPIC_BEHANDLING: soknader ? topics.behandling[0] : undefined,
    TOPIC_OPPGAVE_HENDELSE: topics.hendelse[0],
    TOPIC_OPPGAVE_OPPRETTET: topics.opprettet[0],
    TOPIC_OPPGAVE_ENDRET: topics.endret[0],
    RETRY_INITIAL_DELAY: 'PT0.1S',
    PDL_MAX_PER_SECOND: '1000',
    FPSAK_MAX_PER_SECOND: '1000',
    OPPGAVE_MAX_PER_SECOND: '1000',
    ...env,
  };
  const replicas: Replica[] = [];
  const token = await sim.entra.driftToken();
  const url = () => replicas.findLast((replica) => replica.isRunning())!.url;

  const world = {
    sim,
    db,
    /* eslint-disable-next-line @typescript-eslint/no-explicit-any */
    sql: db.sql<any>,
    temporal,
    settings,
    replicas,
    url,

    /** Starts a replica without waiting for it. */
    async spawnReplica(overrides: Env = {}) {
      const port = await freePort();
      const run = spawnCli(['serve'], { ...settings, PORT: String(port), ...overrides });
      const replica = Object.assign(run, { url: `http://127.0.0.1:${port}` });
      replicas.push(replica);
      return replica;
    },

    async startReplica(overrides: Env = {}) {
      const replica = await world.spawnReplica(overrides);
      await until(
        async () => !replica.isRunning() || (await fetch(`${replica.url}/internal/health/isReady`)).ok,
      );
      if (!replica.isRunning()) throw new Error(`The service ended:\n${replica.output}`);
      return replica;
    },

    /** Runs a command to its end, with the service's settings. */
    async command(args: string[], input: string | Buffer = '', overrides: Env = {}) {
      const run = spawnCli(args, { ...settings, ...overrides });
      run.stdin.end(input);
      return { code: await run.exited, stdout: run.stdout, output: run.output };
    },

    /** Calls the drift API as a member of the drift group. A body makes it a POST. */
    async drift(path: string, body?: unknown, init: RequestInit = {}) {
      const response = await fetch(`${url()}/api/drift${path}`, {
        method: body === undefined ? 'GET' : 'POST',
        headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
        body: JSON.stringify(body),
        ...init,
      });
      return { status: response.status, headers: response.headers, body: JSON.parse(await response.text()) };
    },

    metrics: async () => (await fetch(`${url()}/internal/metrics`)).text(),

    /** The sum of the series that begin with `prefix`, which leaves out `hendelsesflyt_`. */
    async metric(prefix: string) {
      const lines = (await world.metrics())
        .split('\n')
        .filter((line) => line.startsWith(`hendelsesflyt_${prefix}`));
      return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },

    logs: () => replicas.map((replica) => replica.output).join(''),

    /** All that Temporal holds, as it is stored, so that payloads can be searched as text. */
    async temporalContent() {
      const parts: Uint8Array[] = [];
      for await (const { workflowId, runId } of temporal.workflow.list()) {
        const handle = temporal.workflow.getHandle(workflowId, runId);
        parts.push(proto.api.history.v1.History.encode(await handle.fetchHistory()).finish());
        parts.push(
          proto.api.workflowservice.v1.DescribeWorkflowExecutionResponse.encode(
            (await handle.describe()).raw,
          ).finish(),
        );
      }
      return Buffer.concat(parts).toString();
    },

    async stop() {
      await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
      // It would go on ticking in the shared Temporal, and slow the other tests down.
      for (const flow of env.SCHEDULER_INTERVAL && stack.temporal === sharedStack().temporal
        ? FLOW_NAMES
        : [])
        await temporal.schedule
          .getHandle(`${flow}-dead-letters`)
          .delete()
          .catch(() => undefined);
      await Promise.all([sim.stop(), db.close(), temporal.connection.close()]);
    },
  };
  try {
    await Promise.all(Array.from({ length: count }, () => world.startReplica()));
  } catch (error) {
    await world.stop();
    throw error;
  }
  return world;
}

export type World = Awaited<ReturnType<typeof startWorld>>;
