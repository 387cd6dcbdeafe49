import { exec } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { isPortFree } from '../../src/local/ports';
import { devPlace } from '../support/dev';
import { kcat } from '../support/kcat';
import { until } from '../support/until';

let place: Awaited<ReturnType<typeof devPlace>>;
beforeAll(async () => void (place = await devPlace()));
afterAll(() => place.remove());

const count = (text: string, pattern: RegExp) => text.match(new RegExp(pattern, 'g'))?.length ?? 0;
const produce = (topic: string, message: object) =>
  kcat(`127.0.0.1:${place.env.DEV_KAFKA_PORT}`, topic, JSON.stringify(message));
const oppgaver = async () => JSON.parse(await (await fetch(`${place.simulator}/simulator/oppgaver`)).text());
const statusesOf = async (id: string) =>
  (await oppgaver()).filter(({ journalpostId }) => journalpostId === id).map(({ status }) => status);
const inFpSak = async () =>
  JSON.parse(await (await fetch(`${place.simulator}/simulator/fpsak`)).text()).map((event) => event['@type']);

/** Every port that the guide names is free only when all its servers have ended. */
async function nothingIsLeft(output: string) {
  const ports = [...output.matchAll(/^ {2}(?:Temporal|Drift API|Simulator|Kafka|PostgreSQL).*:(\d+)/gm)].map(
    (match) => +match[1],
  );
  expect(ports).toHaveLength(6);
  return (await Promise.all(ports.filter((port) => port !== 7233).map(isPortFree))).every(Boolean);
}

test('a taken port is named, with the setting that moves it', async () => {
  const squatter = createServer().listen(+place.env.DEV_UI_PORT, '127.0.0.1');
  const run = place.spawn();
  expect(await run.exited.finally(() => once(squatter.close(), 'close'))).toBe(1);
  expect(run.output).toContain(`Port ${place.env.DEV_UI_PORT} is taken. Choose another with DEV_UI_PORT`);
});

test('it tells three true stories one at a time, every command that it prints works, and Ctrl-C leaves nothing', async () => {
  const run = await place.start();
  const [, birth, death, letter] = run.output.split('Ready.')[0].split(/^\d\. /m);
  const subjects = (story: string) => [...new Set(story.match(/(?<=^ {2}[\d:]{8} {2})\S+/gm))];
  expect([birth, death, letter].map(subjects)).toEqual([
    ['birth'],
    ['death', 'annulment'],
    ['JOARK-900000000', 'a'],
  ]);
  expect(birth).toMatch(/held[^]*Verified in PDL[^]*FP-Sak registered FØDSEL_[^]*now knows of the birth/);
  expect(death).toContain('FP-Sak never heard of the death');
  expect(letter).toContain('The letter is in a queue again');
  expect(await inFpSak()).toEqual(['FØDSEL']);
  expect(await statusesOf('900000000')).toEqual(['FERDIGSTILT', 'OPPRETTET']);
  expect(run.output).not.toContain(run.token);

  const commands = run.output.match(/^ {2}(export|curl|echo|\S*temporal) .*/gm)!;
  const { stdout } = await promisify(exec)(commands.join(' && '));
  expect(stdout).toContain('HendelseWorkflow');
  expect(stdout).toContain('PERSON_REFUSED');
  await until(
    () =>
      count(run.output, /death \w+ +FP-Sak registered DØD_/) === 2 &&
      count(run.output, /JOARK-800000001 +.* 4806/) === 2,
  );

  await produce('bidrag.journalpost-feature', {
    journalpostId: 'BID-30000001',
    fagomrade: 'BID',
    journalstatus: 'M',
    enhet: '4806',
  });
  await produce('bidrag-opprettet', {
    id: 42,
    versjon: 1,
    tema: 'BID',
    oppgavetype: 'VUR',
    status: 'OPPRETTET',
    tildeltEnhetsnr: '4806',
  });
  await until(
    async () =>
      (await statusesOf('BID-30000001')).length === 1 && (await oppgaver())[0].oppgavetype === 'VURD_HENV',
  );

  expect(await run.stop('SIGINT')).toBe(0);
  expect(await nothingIsLeft(run.output)).toBe(true);
});

test('a second start keeps the data, takes updates though the topics begin again, and even kill -9 leaves nothing', async () => {
  const run = await place.start();
  const response = await fetch(`${place.api}/api/drift/oversikt`, {
    headers: { Authorization: `Bearer ${run.token}` },
  });
  expect(JSON.parse(await response.text()).abonnent.utfall.SENDT).toBe(4);
  await produce('bidrag.journalpost-feature', { journalpostId: 'BID-30000001', journalstatus: 'J' });
  await until(async () => (await statusesOf('BID-30000001')).join() === 'FERDIGSTILT');

  await run.stop('SIGKILL');
  await until(() => nothingIsLeft(run.output));
});
