import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { freePort, isPortFree, LOOPBACK_ADDRESS } from '../../src/local/ports';

/** The port that another process is given. It has ended when this returns. */
async function askElsewhere(preferred?: number) {
  const script = `require(process.argv[1]).freePort(${preferred ?? ''}).then(String).then(console.log)`;
  const args = ['-e', script, resolve('dist/local/ports')];
  return Number((await promisify(execFile)(process.execPath, args)).stdout);
}

test('a port is given to nobody else while its server has yet to start', async () => {
  const port = await freePort();
  expect(await freePort(port)).not.toBe(port);
  expect(await askElsewhere(port)).not.toBe(port);
  expect(await isPortFree(port)).toBe(true);
});

test('it is given again when the process that had it has ended', async () => {
  const port = await askElsewhere();
  expect(await freePort(port)).toBe(port);
});

test('a port that another program listens on is not given', async () => {
  const port = await askElsewhere();
  const squatter = createServer().listen(port, LOOPBACK_ADDRESS);
  await once(squatter, 'listening');
  expect(await freePort(port).finally(() => squatter.close())).not.toBe(port);
});
