import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { LOOPBACK_ADDRESS } from './ports';
import { type RunningServer, startServerProcess } from './process';
import { installedProgramPath } from './programs';

/**
 * The in-memory broker that librdkafka has built in, hosted by a kcat that never gets anything to send.
 * Topics appear on first use, with 4 partitions of about 5 MB.
 */
export async function startLocalKafka(): Promise<RunningServer & { port: number; address: string }> {
  let port = 0;
  const server = await startServerProcess({
    name: 'Kafka',
    command: [
      installedProgramPath('kcat'),
      '-P',
      '-b',
      `${LOOPBACK_ADDRESS}:1`,
      '-t',
      '_keepalive',
      '-X',
      'test.mock.num.brokers=1',
    ],
    stopSignal: 'KILL',
    isReady: (output) => (port = Number(/replaced with \S+:(\d+)/.exec(output)?.[1])) > 0,
  });
  return { ...server, port, address: `${LOOPBACK_ADDRESS}:${port}` };
}

/** The broker picks its own port, so this gives it a known one as well. */
export async function forwardTcpPort(from: number, to: number): Promise<RunningServer> {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    pipeline(socket, connect(to, LOOPBACK_ADDRESS), socket, () => sockets.delete(socket));
  });
  await once(server.listen(from, LOOPBACK_ADDRESS), 'listening');
  return {
    async stop() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
