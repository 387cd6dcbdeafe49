import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startLocalKafka } from '../../src/local/kafka';
import { freePort } from '../../src/local/ports';
import { startLocalPostgres } from '../../src/local/postgres';
import { ensurePrograms } from '../../src/local/programs';
import { startLocalTemporal } from '../../src/local/temporal';

export interface Addresses {
  postgres: string;
  temporal: string;
  kafka: string;
}

/** A folder that PostgreSQL can reach, also when it runs as nobody. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'hendelsesflyt-'));
  chmodSync(folder, 0o755);
  return folder;
}

/** Real PostgreSQL, Temporal and Kafka. Tests that break these start a stack of their own. */
export async function startStack() {
  await ensurePrograms(['initdb', 'temporal', 'kcat']);
  const folder = scratchFolder();
  const [postgresPort, temporalPort] = [await freePort(), await freePort()];
  let generation = 0;
  const starters = {
    postgres: () => startLocalPostgres(join(folder, 'postgres'), postgresPort),
    temporal: () =>
      startLocalTemporal({ port: temporalPort, file: join(folder, `temporal-${generation}.db`) }),
  };
  const [postgres, temporal, kafka] = await Promise.all([
    starters.postgres(),
    starters.temporal(),
    startLocalKafka(),
  ]);
  const running: Record<string, { stop(): Promise<void> }> = { postgres, temporal, kafka };

  return {
    addresses: { postgres: postgres.url, temporal: temporal.address, kafka: kafka.address },
    /** Stops a server, runs `meanwhile`, and starts it again. An `empty` Temporal has forgotten everything. */
    async outage(name: 'postgres' | 'temporal', meanwhile?: () => Promise<unknown>, { empty = false } = {}) {
      await running[name].stop();
      try {
        await meanwhile?.();
      } finally {
        if (empty) generation++;
        running[name] = await starters[name]();
      }
    },
    async stop() {
      await Promise.all(Object.values(running).map((server) => server.stop()));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Stack = Awaited<ReturnType<typeof startStack>>;

/** The stack that all test files share. Each takes a database, a namespace and topics of its own. */
export const sharedStack = (): Addresses => JSON.parse(process.env.TEST_STACK!);
