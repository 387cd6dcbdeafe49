import { dependencies } from '../../package.json';

test.each([
  ['Temporal, whose worker refuses a bundle from another version', /^@temporalio\//],
  ['avsc and kafkajs, whose private parts are overridden', /^(avsc|kafkajs)$/],
])('an installation gets the very versions that were tested of %s', (_, names) => {
  const versions = Object.entries(dependencies).filter(([name]) => names.test(name));
  expect(versions.length).toBeGreaterThan(1);
  expect(versions.filter(([, version]) => !/^\d+\.\d+\.\d+$/.test(version))).toEqual([]);
});
