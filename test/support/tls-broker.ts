import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { freePort } from '../../src/local/ports';
import { scratchFolder } from './stack';

/** Mutual TLS in front of the built-in broker. As with VTP, both sides use one certificate, which names no address. */
export async function tlsInFrontOf(broker: string) {
  const folder = scratchFolder();
  const [keyPath, certPath] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=vtp'.split(' ');
  execFileSync('openssl', [...request, '-keyout', keyPath, '-out', certPath], { stdio: 'ignore' });
  const [key, cert] = [readFileSync(keyPath), readFileSync(certPath)];

  const [inner, outer] = [Number(broker.split(':')[1]), await freePort()];
  const advertised = (port: number) => `127.0.0.1\0\0${String.fromCharCode(port >> 8, port & 0xff)}`;
  // The broker tells clients its own port, which would lead them past the TLS.
  async function* redirect(answers: AsyncIterable<Buffer>) {
    for await (const chunk of answers) {
      yield Buffer.from(
        chunk.toString('latin1').replaceAll(advertised(inner), () => advertised(outer)),
        'latin1',
      );
    }
  }
  const server = createServer({ key, cert, ca: cert, requestCert: true }, (client) =>
    pipeline(client, connect(inner, '127.0.0.1'), redirect, client, () => client.destroy()),
  );
  await once(server.listen(outer, '127.0.0.1'), 'listening');
  return {
    env: {
      KAFKA_BROKERS: `127.0.0.1:${outer}`,
      KAFKA_CA_PATH: certPath,
      KAFKA_CERTIFICATE_PATH: certPath,
      KAFKA_PRIVATE_KEY_PATH: keyPath,
    },
    async stop() {
      await once(server.close(), 'close');
      rmSync(folder, { recursive: true });
    },
  };
}
