import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { DefaultLogger, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { log } from '../telemetry/log';

/** The interceptor logs failed activities, and a queue without workflows is as intended. */
const EXPECTED_WARNINGS = /^(Activity failed|No workflows registered)/;

const SCRAPE_TIMEOUT_MS = 2000;

/** The SDK takes port 0 too, but does not tell what it got. */
async function freeLoopbackAddress(): Promise<string> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { address, port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return `${address}:${port}`;
}

type SdkMetrics = () => Promise<string>;

let installed: Promise<SdkMetrics> | undefined;

/** Comes before any worker. Gives a way to read the SDK's own metrics, in Prometheus's format. */
export const installTemporalRuntime = (): Promise<SdkMetrics> => (installed ??= install());

async function install(): Promise<SdkMetrics> {
  const bindAddress = await freeLoopbackAddress();
  Runtime.install({
    // The service stops its parts in its own order.
    shutdownSignals: [],
    logger: new DefaultLogger('WARN', ({ level, message, meta }) => {
      if (EXPECTED_WARNINGS.test(message)) return;
      const { workflowId, taskQueue, error } = (meta ?? {}) as Record<string, unknown>;
      const cause = error instanceof Error ? error.message : error;
      log[level === 'ERROR' ? 'error' : 'warn'](
        { source: 'temporal', workflowId, taskQueue, cause },
        message,
      );
    }),
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'WARN', other: 'ERROR' }), forward: {} },
      metrics: { prometheus: { bindAddress } },
    },
  });
  return async () => {
    const response = await fetch(`http://${bindAddress}/metrics`, {
      signal: AbortSignal.timeout(SCRAPE_TIMEOUT_MS),
    });
    return response.text();
  };
}
