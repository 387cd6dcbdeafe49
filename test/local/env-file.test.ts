import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { readConfig } from '../../src/config';
import { buildEnvFile } from '../../src/local/env-file';
import { LOCAL_ENV_DEFAULTS, simulatorEnv } from '../../src/local/settings';

test("the other commands get dev's settings, but no secret that it was given, and nothing foreign", () => {
  const defaults = {
    ...LOCAL_ENV_DEFAULTS,
    ...simulatorEnv('http://localhost:8060'),
    KAFKA_BROKERS: 'localhost:9092',
  };
  const given = {
    DB_URL: 'postgresql://user:password@localhost/db',
    KAFKA_CA_PATH: 'package.json',
    KAFKA_CERTIFICATE: 'two\nlines',
    KAFKA_PRIVATE_KEY: 'a key',
    HOME: '/home/someone',
  };
  const { text, withheld } = buildEnvFile(readConfig({ ...defaults, ...given }), defaults, given);
  expect(withheld).toEqual(['DB_URL', 'KAFKA_PRIVATE_KEY']);
  expect({ ...parseEnv(text) }).toEqual({
    ...defaults,
    KAFKA_CA_PATH: resolve('package.json'),
    KAFKA_CERTIFICATE: 'two\nlines',
  });
});
