import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { postgresProgram } from '../../src/local/programs';
import { createDatabase } from '../support/database';
import { HOUR } from '../support/hendelse';
import { change, death, rowWhere, utfallOf } from '../support/personhendelser';
import { sharedStack } from '../support/stack';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
beforeEach(async () => void (world = await startWorld({ replicas: 0, env: { FORSINKELSE: 'P7D' } })));
afterEach(() => world.stop());

const begrunnelse = 'Test';
const has = (id: string) => `DØD_${id}` in world.sim.state.fpsak;
const old = (path: string, method: string, body: string) =>
  fetch(`${world.sim.url}/simulator/fp-mottak${path}`, { method, body }).then(({ status }) =>
    expect(status).toBe(204),
  );
const switchOld = (body: object) => old('', 'PUT', JSON.stringify(body));
const oldRow = (id: string) => world.sim.state.fpMottak.rows.find((row) => row.id === id);

async function died(hoursAgo = 0) {
  const made = death(world.sim);
  await world.sim.leesah.publish({ ...made.event, opprettet: Date.now() - hoursAgo * HOUR });
  return made;
}
async function annul({ event, person }: ReturnType<typeof death>) {
  person.doedsfall = [];
  return (await world.sim.leesah.publish(change(event, 'ANNULLERT')))[0];
}
async function runNow(id: string) {
  await rowWhere(world, id);
  await world.drift(`/hendelser/${id}/kjoer-naa`, {});
  return utfallOf(world, id);
}

/** Gives deaths that fp-mottak was still holding when it was stopped. */
async function stopOldWhileHolding(...hoursAgo: number[]) {
  Object.assign(world.sim.state.fpMottak, { running: true, holdMs: HOUR });
  const held: ReturnType<typeof death>[] = [];
  for (const hours of hoursAgo) held.push(await died(hours));
  await switchOld({ running: false });
  world.sim.state.fpMottak.holdMs = 0;
  return held;
}

test('with its offsets merely moved, the stand-in loses one annulment and sends a false one, as fp-mottak does', async () => {
  const [left] = await stopOldWhileHolding(3);
  const neverSent = await died(2);
  const [blocked, wrong] = [await annul(left), await annul(neverSent)];
  await switchOld({ running: true, fra: new Date(Date.now() - HOUR).toISOString() });
  await until(() => oldRow(wrong)?.sendt);
  expect([has(neverSent.id), has(wrong), oldRow(blocked)?.status]).toEqual([false, true, 'MOTTATT']);
});

test('the way back loses nothing, and sends nothing that was discarded, dropped or never true', async () => {
  const [sentHere, droppedHere, stillHeld] = await stopOldWhileHolding(9, 8, 3);
  expect((await world.command(['import', '--apply'], world.sim.old.fpMottak.export())).code).toBe(0);
  await world.startReplica();
  await until(async () => (await world.drift('/flyter/abonnent/fortsett', {})).status === 200);
  expect(await runNow(sentHere.id)).toBe('SENDT');
  const dropped = await annul(droppedHere);
  expect([await runNow(dropped), await runNow(droppedHere.id)]).toEqual([
    'ANNULLERT_FOER_SENDING',
    'ERSTATTET',
  ]);

  // Its O is finished, and older than all that is not.
  const split = await died(5);
  const heldAnnulment = await annul(split);
  await rowWhere(world, heldAnnulment);
  expect(await runNow(split.id)).toBe('ERSTATTET');
  const discarded = await died(1);
  await rowWhere(world, discarded.id);
  await world.drift(`/hendelser/${discarded.id}/forkast`, { begrunnelse });

  const { code, stdout: script } = await world.command(['hand-back']);
  expect(code).toBe(0);
  expect(Object.keys(world.sim.state.personer).filter((ident) => script.includes(ident))).toEqual([]);
  await old('/sql', 'POST', script);
  await switchOld({ running: true, fra: /offsets to (\S+Z)/.exec(script)![1] });
  const [annulment, later] = [await annul(sentHere), await died()];

  await until(() => world.sim.state.fpMottak.rows.every(({ status }) => status === 'HÅNDTERT'));
  expect(Object.keys(world.sim.state.fpsak).sort()).toEqual(
    [sentHere.id, annulment, stillHeld.id, later.id].map((id) => `DØD_${id}`).sort(),
  );
});

test("the documented export and hand-back's script run on a table like fp-mottak's", async () => {
  const { url, db } = await createDatabase(sharedStack().postgres);
  const psql = (input: string) =>
    execFileSync(postgresProgram('psql'), ['-XAt', '-v', 'ON_ERROR_STOP=1', url], {
      input,
      encoding: 'utf8',
    });
  const query = /old_export\(\) \{ old_sql <<< '(.*)'; \}/.exec(readFileSync('docs/cut-over.md', 'utf8'))![1];
  try {
    await db.sql(`CREATE TABLE inngaaende_hendelse (hendelse_id varchar(100) PRIMARY KEY, type varchar(100) NOT NULL,
      tidligere_hendelse_id varchar(100), payload text, opprettet_tid timestamp(3) DEFAULT now(), endret_tid timestamp(3),
      haandteres_etter timestamp(3), haandtert_status varchar(100) NOT NULL, sendt_tid timestamp(3))`);
    const [first, second] = await stopOldWhileHolding(3, 3);
    const rows = `[${world.sim.old.fpMottak.export().trim().split('\n').join()}]`;
    await db.sql(
      'INSERT INTO inngaaende_hendelse SELECT * FROM json_populate_recordset(NULL::inngaaende_hendelse, $1)',
      [rows],
    );

    const exported = psql(query);
    expect((await world.command(['import', '--apply'], exported.split('\n')[0])).code).toBe(2);
    expect((await world.command(['import', '--apply'], exported)).code).toBe(0);
    await world.startReplica();
    await world.drift(`/hendelser/${first.id}/forkast`, { begrunnelse });

    const { stdout: script } = await world.command(['hand-back']);
    for (let times = 0; times < 2; times++) expect(psql(script)).toMatch(/Move the offsets to \S+Z\n$/);
    expect(await db.sql('SELECT hendelse_id, type, haandtert_status FROM inngaaende_hendelse')).toEqual([
      { hendelse_id: first.id, type: 'PDL_DOED_OPPRETTET', haandtert_status: 'HÅNDTERT' },
    ]);
    expect(script).not.toContain(second.id);
  } finally {
    await db.close();
  }
});
