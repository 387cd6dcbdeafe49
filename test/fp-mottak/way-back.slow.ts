import { HOUR } from '../support/hendelse';
import { birth, change, daysAgo, death, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';
import { fpMottakOf, type Old } from './old';

let world: World;
let old: Old;
beforeEach(async () => {
  world = await startWorld({ replicas: 0, env: { FORSINKELSE: 'P7D' } });
  old = await fpMottakOf(world);
});
afterEach(() => world.stop());

type Event = ReturnType<typeof change>;
const begrunnelse = 'Test';
const [FIRST, SECOND, THIRD] = [daysAgo(40), daysAgo(39), daysAgo(38)];

/** The events by the names that a test has given them. */
const names = new Map<string, string>();
async function publish(name: string, event: Event) {
  names.set(event.hendelseId, name);
  await world.sim.leesah.publish(event);
  if (world.replicas.some((replica) => replica.isRunning())) await rowWhere(world, event.hendelseId);
  return event;
}
const died = (name: string, dato: string | null = FIRST) => publish(name, death(world.sim, dato).event);
const inFpSak = () =>
  Object.keys(world.sim.state.fpsak)
    .map((id) => names.get(id.split('_')[1]))
    .sort();
const act = ({ hendelseId }: Event, action: string, body = {}) =>
  world
    .drift(`/hendelser/${hendelseId}/${action}`, body)
    .then(({ status }) => expect(status).toBeLessThan(300));
const runNow = (event: Event) => act(event, 'kjoer-naa').then(() => utfallOf(world, event.hendelseId));
const showInPdl = ({ personidenter }: Event, ...dates: string[]) =>
  (world.sim.folk.find(personidenter[0])!.doedsfall = dates.map((doedsdato) => ({ doedsdato })));

async function takeOver() {
  await old.suspend();
  await old.consumer(false);
  expect((await world.command(['import', '--apply'], await old.export())).code).toBe(0);
  await world.startReplica();
  await until(async () => (await world.drift('/flyter/abonnent/fortsett', {})).status === 200);
}

/** The steps up to where this service is stopped. */
async function handBack() {
  await world.drift('/flyter/abonnent/pause', {});
  const run = await world.command(['hand-back']);
  expect(run.code).toBe(0);
  const rewinds = (await old.sql(run.stdout)).split('COMMIT\n')[1].trim().split('\n');
  await Promise.all(world.replicas.map((replica) => replica.stop()));
  for (const line of rewinds) await old.rewind(line);
  return { script: run.stdout, report: run.output.slice(run.output.indexOf('For fp-mottak')) };
}

async function letFpMottakWork() {
  await old.consumer(true, HOUR);
  await old.release();
  await old.finishTasks();
}

test('the stand-in makes the mistakes that fp-mottak makes when it is given too little', async () => {
  await old.consumer(true, HOUR);
  const [sent, blocking, stale] = [await died('sent'), await died('blocking'), await died('stale')];
  await old.consumer(false);
  await old.suspend();
  await old.sql(`DELETE FROM prosess_task WHERE task_parametere NOT LIKE '%${stale.hendelseId}%';
    UPDATE inngaaende_hendelse SET haandtert_status = 'HÅNDTERT', payload = NULL WHERE hendelse_id = '${sent.hendelseId}'`);
  await old.night();
  await publish('same date', change(sent, 'KORRIGERT', FIRST));
  const blocked = await publish('blocked', change(blocking, 'ANNULLERT'));
  await publish('false annulment', change(death(world.sim).event, 'ANNULLERT'));
  await publish('too late', change(stale, 'ANNULLERT'));

  // Its tasks are released before its consumer has read anything.
  await old.release();
  await old.finishTasks();
  await old.consumer(true);
  await until(() => (expect(inFpSak()).toEqual(['false annulment', 'same date', 'stale', 'too late']), true));
  const status = `SELECT haandtert_status FROM inngaaende_hendelse WHERE hendelse_id = '${blocked.hendelseId}'`;
  expect(await old.sql(status)).toBe('MOTTATT\n');
  await expect(
    old.rewind(`--group fpmottak --topic ${world.sim.leesah.topic}:0 --to-offset 0`),
  ).rejects.toThrow('inactive');
});

test('after one hand-over, fp-mottak loses nothing, repeats nothing, and sends nothing that was replaced', async () => {
  await old.consumer(true, HOUR);
  const [inherited, annulledHere] = [await died('inherited'), await died('annulled here')];
  await died('held all along');
  await takeOver();
  expect(await runNow(inherited)).toBe('SENDT');
  await publish('annulment in the hold', change(annulledHere, 'ANNULLERT'));

  const [sent, erased, corrected] = [await died('sent'), await died('erased'), await died('corrected')];
  for (const event of [sent, erased, corrected]) expect(await runNow(event)).toBe('SENDT');
  await world.sql('UPDATE inngaaende_hendelse SET payload = NULL WHERE hendelse_id = $1', [
    erased.hendelseId,
  ]);
  await publish('same date, held', change(sent, 'KORRIGERT', FIRST));
  // The second correction has ended, so fp-mottak could not see that the first is replaced.
  const wrong = await publish('wrong date', change(corrected, 'KORRIGERT', SECOND));
  showInPdl(corrected, THIRD);
  const right = await publish('right date', change(wrong, 'KORRIGERT', THIRD));
  expect(await runNow(right)).toBe('SENDT');

  await publish('correction of a held one', change(await died('held and corrected'), 'KORRIGERT', SECOND));
  await act(await died('discarded'), 'forkast', { begrunnelse });
  const [annulledLater, born] = [await died('annulled later'), birth(world.sim)];
  await publish('birth', born.event);
  // FP-Sak gets this birth, but its answer is lost.
  const unconfirmed = await publish('unconfirmed', birth(world.sim).event);
  world.sim.faults.set('fpsak', { cut: 'after', only: 'motta' });
  await act(unconfirmed, 'kjoer-naa');
  await until(() => inFpSak().includes('unconfirmed'));
  const before = inFpSak();

  const { script, report } = await handBack();
  expect(Object.keys(world.sim.state.personer).filter((ident) => report.includes(ident))).toEqual([]);
  expect(report).toContain('Nothing needs to be finished here');
  // Twice is as once.
  await old.sql(script);
  await old.night();

  // These come between the hand-over and fp-mottak's start.
  await publish('annulment of a held one', change(annulledLater, 'ANNULLERT'));
  await publish('annulment of the inherited', change(inherited, 'ANNULLERT'));
  await publish('annulment of the unconfirmed', change(unconfirmed, 'ANNULLERT'));
  await publish('same date as the erased', change(erased, 'KORRIGERT', FIRST));
  await publish('same date as the correction', change(right, 'KORRIGERT', THIRD));
  await died('new');
  await letFpMottakWork();

  expect(inFpSak().filter((name) => !before.includes(name))).toEqual([
    'annulment of the inherited',
    'annulment of the unconfirmed',
    'birth',
    'correction of a held one',
    'held all along',
    'new',
  ]);
  expect(world.sim.state.fpsak[`FØDSEL_${born.id}`]).toMatchObject({
    aktørIdForeldre: [{ aktørId: born.mor.aktoerId }, { aktørId: born.far.aktoerId }],
    fødselsdato: FIRST,
  });
  expect(
    await old.sql("SELECT hendelse_id FROM inngaaende_hendelse WHERE haandtert_status <> 'HÅNDTERT'"),
  ).toBe('');

  // Once fp-mottak has worked, the old script would undo that work.
  await expect(old.sql(script)).rejects.toThrow('fp-mottak has worked since the last import');
  // What it was handed can be exported and taken over again.
  expect((await world.command(['import'], await old.export())).code).toBe(0);
});

test('an annulment that is due is sent at once, and a held event keeps its hold', async () => {
  await old.consumer(true, HOUR);
  const sent = await died('sent');
  await takeOver();
  await runNow(sent);
  const held = await died('held');
  showInPdl(sent);
  await world.drift('/flyter/abonnent/pause', {});
  const annulment = await publish('annulment', change(sent, 'ANNULLERT'));
  await act(annulment, 'kjoer-naa');
  await rowWhere(world, annulment.hendelseId, "venter_paa = 'PAUSE'");

  await handBack();
  await old.consumer(true, HOUR);
  await old.release();
  await until(() => inFpSak().includes('annulment'));
  const due = await old.sql(`SELECT extract(epoch FROM neste_kjoering_etter AT TIME ZONE 'Europe/Oslo') * 1000
    FROM prosess_task WHERE status = 'KLAR' AND task_parametere LIKE '%${held.hendelseId}%'`);
  // The hour that comes twice each autumn cannot be told apart without a zone.
  expect([0, HOUR]).toContain(Number(due) - +(await rowWhere(world, held.hendelseId)).neste_kjoering);
});

test('hand-back lists what must be finished here, and refuses while anything could still be sent', async () => {
  await old.consumer(true, HOUR);
  const resent = await died('resent');
  await takeOver();
  await runNow(resent);
  const [undated, unshown] = [await died('undated', null), await died('unshown')];
  showInPdl(unshown);
  await act(unshown, 'kjoer-naa');
  await rowWhere(world, unshown.hendelseId, "venter_paa = 'PDL'");
  await world.sim.producer.send(world.sim.leesah.topic, [{ value: 'not Avro' }]);
  await until(async () => (await world.sql('SELECT FROM dead_letter_kafka')).length === 1);

  expect(await world.command(['hand-back'])).toMatchObject({
    code: 2,
    stdout: '',
    output: expect.stringContaining('pause abonnent first'),
  });
  await world.drift('/flyter/abonnent/pause', {});
  await act(resent, 'send-igjen', { som: 'NY_ID', begrunnelse });
  const { code, stdout } = await world.command(['hand-back', '--dry-run']);
  expect([code, ...stdout.trim().split('\n').sort()]).toEqual([
    0,
    ...[
      'For fp-mottak: 1 to finish, 1 sent, and 1 ended without sending.',
      'Finish or discard these here first:',
      `${resent.hendelseId}  DOED OPPRETTET  Only this service can send it: drift has asked to send it again`,
      `${undated.hendelseId}  DOED OPPRETTET  Only this service can send it: it has no date`,
      `${unshown.hendelseId}  DOED OPPRETTET  PDL does not show it, and fp-mottak sends it anyway`,
      'Dead letters, which fp-mottak will not read: 1',
    ].sort(),
  ]);

  // A pipe that breaks leaves fp-mottak's tables as they were.
  const before = await old.export();
  const script = (await world.command(['hand-back'])).stdout;
  await old.sql(script.slice(0, script.indexOf('COMMIT;')));
  expect(await old.export()).toBe(before);

  // A restored database has forgotten deliveries, and fp-mottak would drop their annulments.
  await world.sql("UPDATE flyt_pause SET cause = 'RESTORE' WHERE flyt = 'abonnent'");
  expect(await world.command(['hand-back'])).toMatchObject({
    code: 2,
    stdout: '',
    output: expect.stringContaining('Finish the restore first'),
  });
});

test('a shadow has nothing to hand back', async () => {
  await world.startReplica({ SHADOW: 'true' });
  expect(await world.command(['hand-back'])).toMatchObject({
    code: 2,
    stdout: '',
    output: expect.stringContaining('has not taken over'),
  });
});
