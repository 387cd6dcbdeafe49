import { until } from '../support/until';
import { idsOf, useApacheKafka } from './support/scene';

const kafka = useApacheKafka({ tls: true });

function tls({ listener = 'TLS', ca = 'ca', client = 'client' } = {}) {
  const { addresses, certificates } = kafka.broker;
  return {
    KAFKA_BROKERS: addresses[listener],
    KAFKA_CA: certificates.pem(`${ca}.crt`),
    KAFKA_CERTIFICATE: certificates.pem(`${client}.crt`),
    KAFKA_PRIVATE_KEY: certificates.pem(`${client}.key`),
  };
}

function tlsByPath() {
  const { addresses, certificates } = kafka.broker;
  return {
    KAFKA_BROKERS: addresses.TLS,
    KAFKA_CA_PATH: certificates.path('ca.crt'),
    KAFKA_CERTIFICATE_PATH: certificates.path('client.crt'),
    KAFKA_PRIVATE_KEY_PATH: certificates.path('client.key'),
  };
}

const unverified = { KAFKA_VERIFY_HOSTNAME: 'false' };

test.each([
  ['PEM text', () => tls()],
  ['the paths of PEM files', tlsByPath],
  [
    'a misnamed broker and KAFKA_VERIFY_HOSTNAME=false',
    () => ({ ...tls({ listener: 'MISNAMED' }), ...unverified }),
  ],
])('mutual TLS works with %s', async (_, env) => {
  const { world, deaths, send, caughtUp, stored } = await kafka.scene({ env: env() });
  const records = await send(deaths(2));
  await world.startReplica();
  await caughtUp();
  expect(await stored()).toEqual(idsOf(records));
});

test.each([
  [
    'a broker whose certificate does not name it',
    () => tls({ listener: 'MISNAMED' }),
    /does not match certificate/,
  ],
  [
    "another authority's broker, even with KAFKA_VERIFY_HOSTNAME=false",
    () => ({ ...tls({ ca: 'other-ca' }), ...unverified }),
    /unable to verify|self.signed certificate/,
  ],
  ['a broker that refuses our certificate', () => tls({ client: 'stranger' }), /alert (bad )?certificate/],
  // Neither may pass for a frozen broker.
  [
    'a broker that wants TLS, without it',
    () => ({ KAFKA_BROKERS: kafka.broker.addresses.TLS }),
    /KAFKA_CA, /,
  ],
  ['a broker that has no TLS, with it', () => tls({ listener: 'PLAINTEXT' }), /KAFKA_CA, /],
])('nothing is read from %s, and the log says why', async (_, env, reason) => {
  const { world, deaths, send, stored } = await kafka.scene({ env: env() });
  await send(deaths(2));
  await world.spawnReplica();
  await until(() => expect(world.logs()).toMatch(reason) ?? true, 30_000);
  expect(await world.metric('kafka_consumer_up')).toBe(0);
  expect(await stored()).toEqual([]);
  expect(world.logs()).not.toContain('PRIVATE KEY');
});
