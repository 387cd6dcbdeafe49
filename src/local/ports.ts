import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

export const LOOPBACK_ADDRESS = '127.0.0.1';

export async function isPortFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, LOOPBACK_ADDRESS);
  try {
    await once(server, 'listening');
  } catch {
    return false;
  }
  await once(server.close(), 'close');
  return true;
}

/**
 * A port looks free until its server has started, so two stacks that start together could choose the same.
 * Whoever chooses one holds the UDP port of that number until the process ends, which only one can do.
 */
async function reserve(port: number): Promise<boolean> {
  const socket = createSocket('udp4').unref().bind(port, LOOPBACK_ADDRESS);
  try {
    await once(socket, 'listening');
    return true;
  } catch {
    socket.close();
    return false;
  }
}

/** From below the range that the system gives to outgoing connections, which could take it before it is used. */
export async function freePort(preferred = randomInt(15_000, 32_000)): Promise<number> {
  return (await reserve(preferred)) && (await isPortFree(preferred)) ? preferred : freePort();
}
