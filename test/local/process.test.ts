import { startServerProcess } from '../../src/local/process';

const server = (script: string) =>
  startServerProcess({
    name: 'It',
    command: [process.execPath, '-e', script],
    stopSignal: 'TERM',
    isReady: (output) => output.includes('ready'),
  });
const NOISE = '"noise\\n".repeat(2000)';

test('a server that fails says why, however much it prints after the cause', async () => {
  await expect(
    server(`console.error("the port is taken\\n" + ${NOISE}); process.exitCode = 1`),
  ).rejects.toThrow('It did not start:\nthe port is taken\n');
});

test('a server is seen to be ready, however much it prints after saying so', async () => {
  const running = await server(`console.log("ready\\n" + ${NOISE}); setInterval(() => {}, 1000)`);
  await expect(running.stop()).resolves.toBeUndefined();
});
