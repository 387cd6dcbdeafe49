import { LOOPBACK_ADDRESS } from './ports';
import { type RunningServer, startServerProcess } from './process';
import { installedProgramPath } from './programs';

export interface LocalTemporalOptions {
  port: number;
  /** Without one there is no UI. */
  uiPort?: number;
  /** Without one, all is forgotten when it stops. */
  file?: string;
}

export async function startLocalTemporal({
  port,
  uiPort,
  file,
}: LocalTemporalOptions): Promise<RunningServer & { address: string }> {
  const server = await startServerProcess({
    name: 'Temporal',
    command: [
      ...[
        installedProgramPath('temporal'),
        'server',
        'start-dev',
        '--ip',
        LOOPBACK_ADDRESS,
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
  return { ...server, address: `${LOOPBACK_ADDRESS}:${port}` };
}
