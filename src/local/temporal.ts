import { LOOPBACK } from './ports';
import { type Running, startServer } from './process';
import { pathOf } from './programs';

export interface TemporalOptions {
  port: number;
  /** Without one there is no UI. */
  uiPort?: number;
  /** Without one, all is forgotten when it stops. */
  file?: string;
}

export async function startTemporal({
  port,
  uiPort,
  file,
}: TemporalOptions): Promise<Running & { address: string }> {
  const server = await startServer({
    name: 'Temporal',
    command: [
      ...[
        pathOf('temporal'),
        'server',
        'start-dev',
        '--ip',
        LOOPBACK,
        '--port',
        String(port),
        '--log-level',
        'error',
      ],
      ...(uiPort ? ['--ui-port', String(uiPort)] : ['--headless']),
      // These pragmas double its speed.
      ...(file
        ? [
            '--db-filename',
            file,
            '--sqlite-pragma',
            'journal_mode=WAL',
            '--sqlite-pragma',
            'synchronous=NORMAL',
          ]
        : []),
      // Otherwise no timer fires in under a second.
      ...['--dynamic-config-value', 'history.timerProcessorMaxTimeShift="5ms"'],
    ],
    // When it fails to start, a stack trace of a hundred lines would bury the cause.
    env: { ...process.env, GOTRACEBACK: 'none' },
    stopSignal: 'TERM',
    isReady: (output) => /^(Temporal )?Server:/m.test(output),
  });
  return { ...server, address: `${LOOPBACK}:${port}` };
}
