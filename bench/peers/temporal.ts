import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import pMap from 'p-map';
import { MAX_CONCURRENT_TEMPORAL_CALLS } from '../../src/temporal/temporal';

interface Order {
  type: 'ThreeSteps' | 'SignalledStep' | 'Sleeper';
  count: number;
  /** `unpolled` has no worker. */
  taskQueue: 'empty' | 'unpolled';
}

// Temporal with its default settings, and workflows that do nothing.
async function main({ address, namespace }: Record<string, string>) {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const { workflow } = new Client({ namespace, connection: await Connection.connect({ address }) });
  let left = 0;
  const worker = await Worker.create({
    namespace,
    connection: await NativeConnection.connect({ address }),
    taskQueue: 'empty',
    workflowsPath: require.resolve('./empty-workflows'),
    activities: {
      step: async () => undefined,
      last: async () => void (--left === 0 && process.send!('done')),
    },
  });
  process.on('message', async ({ type, count, taskQueue }: Order) => {
    left = count;
    const start = (workflowId: string) =>
      type === 'SignalledStep'
        ? workflow.signalWithStart(type, { workflowId, taskQueue, signal: 'vekk' })
        : workflow.start(type, { workflowId, taskQueue });
    await pMap(
      Array.from({ length: count }, () => randomUUID()),
      start,
      { concurrency: MAX_CONCURRENT_TEMPORAL_CALLS },
    );
    if (type === 'Sleeper') process.send!('done');
  });
  process.send!('ready');
  await worker.run();
}

void main(JSON.parse(process.argv[2]));
