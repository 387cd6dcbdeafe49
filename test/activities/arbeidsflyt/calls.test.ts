// What the flow costs its neighbours and Temporal, counted in calls and in recipients that are woken.

import { arbeidsflytActivities } from '../../../src/activities/arbeidsflyt';
import { withReferenceDataCache } from '../../../src/clients/arbeidsflyt/reference-data';
import { OppgaveWriter } from '../../../src/clients/arbeidsflyt/oppgave';
import { rateLimitedHttp } from '../../../src/flows/rate-limit';
import { areOwnOppgaveWrites, purgeOwnWriteRecords } from '../../../src/store/arbeidsflyt/echoes';
import { countSilentlyStuckRecipients } from '../../../src/store/arbeidsflyt/figures';
import { findRecipientsOfForwardedEvents } from '../../../src/store/arbeidsflyt/inbox';
import { countInboxBacklog } from '../../../src/store/arbeidsflyt/inbox-upkeep';
import type { Sql } from '../../../src/store/database';
import { reserveRateLimitSlot } from '../../../src/store/rate-limit';
import { behandlingEvent, ENDED, openFor } from '../../support/behandlinger';
import { journalfoering, journalpostEvent, openJfr } from '../../support/journalposter';
import { type Passes, usePasses } from '../../support/passes';
import { callsTo } from '../../support/personhendelser';
import { httpTo } from '../../support/steps';
import { until } from '../../support/until';

const current = usePasses();
let p: Passes, id: string, n: number;
beforeEach(() => void ({ p, id, n } = current));

const postEvent = (fields = {}) => p.record('journalpost', journalpostEvent(p.sim, id, fields));
const soknadEvent = (fields = {}) => p.record('behandling', behandlingEvent(p.sim, n, fields));

/** Delivers Oppgave's events, and gives those whom they wake. */
async function wokenByEvents() {
  expect(p.echoes).not.toEqual([]);
  await p.receive(...p.echoes.splice(0));
  return [...p.woken];
}

describe('the rate limit', () => {
  const HOUR = 3_600_000;

  test('gives each call a turn of its own, and each service a line of its own', async () => {
    const waits = await Promise.all(
      ['A', 'A', 'A', 'A', 'B'].map((name) => reserveRateLimitSlot(p.db.sql, name, HOUR)),
    );
    expect(waits.map((ms) => Math.abs(Math.round(ms / HOUR))).sort()).toEqual([0, 0, 1, 2, 3]);
  });

  test('lets a longer turn begin as usual, and puts off the next', async () => {
    const waits = [];
    for (const extra of [2, 0, 3, 0])
      waits.push(await reserveRateLimitSlot(p.db.sql, 'C', HOUR, extra * HOUR));
    expect(waits.map((ms) => Math.abs(Math.round(ms / HOUR)))).toEqual([0, 3, 4, 8]);
  });

  test('lets no write out if a pause begins while it waits for its turn', async () => {
    const oppgave = rateLimitedHttp(httpTo(p.sim, 'oppgave', '/oppgave'), p.db.sql, 'OPPGAVE', 1);
    const activities = arbeidsflytActivities({ ...p.dependencies, writer: new OppgaveWriter(oppgave) });
    const lastTurn = async () =>
      Number((await p.sql("SELECT last_turn FROM rate_limit WHERE service = 'OPPGAVE'"))[0].last_turn);
    await p.receive(postEvent());
    await reserveRateLimitSlot(p.db.sql, 'OPPGAVE', 0);
    await reserveRateLimitSlot(p.db.sql, 'OPPGAVE', 1000);
    const before = await lastTurn();

    const pass = activities.avstemJournalpost(id);
    await until(async () => (await lastTurn()) > before);
    await p.flow.pause();
    expect([await pass, p.writes()]).toEqual(['PAUSE', []]);
    await p.fortsett();
    expect(openJfr(p.sim, id)).toHaveLength(1);
  });
});

describe.each(['nested', 'flat'] as const)('a %s event', (shape) => {
  beforeEach(() => void (p.echoAs = p[shape]));

  test('about any write of our own wakes nobody', async () => {
    for (const record of [
      () => postEvent(),
      () => postEvent({ enhet: '4806' }),
      () => postEvent(journalfoering([String(n + 1_000_000)])),
      () => soknadEvent(),
      () => soknadEvent(ENDED),
    ]) {
      await p.receive(record());
      await p.work();
      expect(await wokenByEvents()).toEqual([]);
    }
  });

  test("about our own write wakes nobody, also if it comes before the write's answer", async () => {
    const { echo } = p.sim.oppgaver;
    let received: Promise<void> | undefined;
    // Oppgave holds its answer until intake has looked for the write in vain.
    p.sim.oppgaver.echo = async (oppgave) => {
      // However slow the machine is, the write must stay young enough for intake to wait for it.
      await p.sql("UPDATE own_write SET began = now() + interval '1 hour' WHERE oppgave_id IS NULL");
      const { sql } = p.db;
      let hasLooked = false;
      const watched: Sql = (text, values) =>
        sql<never>(text, values).finally(() => (hasLooked ||= text.includes('FROM own_write')));
      Object.assign(p.db, { sql: watched });
      received = p.receive(p.echoAs(oppgave));
      await until(() => hasLooked).finally(() => Object.assign(p.db, { sql }));
    };
    await p.receive(postEvent());
    await p.attempt(id).finally(() => (p.sim.oppgaver.echo = echo));
    await received;
    expect([openJfr(p.sim, id).length, p.woken.size]).toEqual([1, 0]);
  });

  test("about a caseworker's change goes straight to the oppgave's post or behandling, and no further", async () => {
    await p.receive(postEvent(), soknadEvent());
    await p.settle();
    for (const oppgave of [openJfr(p.sim, id)[0], openFor(p.sim, n)[0]])
      await p.sim.oppgaver.change(oppgave.id, { tilordnetRessurs: 'Z990002' });
    p.writes();
    const owners = await wokenByEvents();
    expect(owners.toSorted()).toEqual([id, `behandling-${n}`]);
    for (const owner of owners) await p.attempt(owner);
    expect([p.woken.size, callsTo(p.sim, 'oppgave').length]).toEqual([0, 2]);
  });

  test('about a JFR that is given to another post reaches both posts', async () => {
    const other = `JOARK-5${n}`;
    await p.send(id);
    await p.send(other);
    const [jfr] = openJfr(p.sim, id);
    await p.sim.oppgaver.change(jfr.id, { journalpostId: `5${n}` });
    await p.settle();
    expect(openJfr(p.sim, id)).toHaveLength(1);
    expect(await p.timeline(other, 'DOBBEL')).toEqual([expect.stringContaining(String(jfr.id))]);
  });

  test('about an oppgave that is given to another søknad reaches that one', async () => {
    const other = n + 5_000_000;
    await p.receive(soknadEvent(), p.record('behandling', behandlingEvent(p.sim, other)));
    await p.settle();
    const [oppgave] = openFor(p.sim, n);
    const { metadata, saksreferanse } = openFor(p.sim, other)[0];
    await p.sim.oppgaver.change(oppgave.id, { metadata, saksreferanse });
    await p.settle();
    expect(await p.timeline(`behandling-${other}`, 'FUNNET')).toEqual([
      expect.stringContaining(String(oppgave.id)),
    ]);
  });

  test('about a change that got in ahead of ours is handled', async () => {
    await p.send(id);
    const [jfr] = openJfr(p.sim, id);
    await p.receive(postEvent({ enhet: '4806' }));
    p.sim.faults.set('oppgave', { status: 409, only: 'PATCH' });
    await p.attempt(id);
    await p.sim.oppgaver.change(jfr.id, { tilordnetRessurs: 'Z990002' });
    expect(await wokenByEvents()).toHaveLength(1);
  });
});

test("a caseworker's event is handled also if Oppgave's answer to our patch already shows that change", async () => {
  await p.send(id);
  const [jfr] = openJfr(p.sim, id);
  await p.receive(postEvent({ enhet: '4806' }));
  const patch = p.dependencies.writer.patch.bind(p.dependencies.writer);
  jest.spyOn(OppgaveWriter.prototype, 'patch').mockImplementationOnce(async (change) => {
    await patch(change);
    p.echoes.length = 0;
    await p.sim.oppgaver.change(jfr.id, { tilordnetRessurs: 'Z990002' });
    return p.dependencies.oppgaver.get(jfr.id);
  });
  await p.attempt(id);
  expect(await wokenByEvents()).toEqual([id]);
});

test('a JFR goes to another enhet if the one that was kept as open has just been closed', async () => {
  const { bidrag } = p.dependencies;
  const activities = arbeidsflytActivities({
    ...p.dependencies,
    bidrag: { ...bidrag, organisasjon: withReferenceDataCache(bidrag.organisasjon) },
  });
  async function enheterOf(post: string) {
    await p.receive(p.record('journalpost', journalpostEvent(p.sim, post, { enhet: '4812' })));
    expect(await activities.avstemJournalpost(post)).toBe('FERDIG');
    return openJfr(p.sim, post).map(({ tildeltEnhetsnr }) => tildeltEnhetsnr);
  }
  expect(await enheterOf(id)).toEqual(['4812']);
  p.sim.state.bidrag.nedlagteEnheter = ['4812'];
  expect(await enheterOf(`JOARK-6${n}`)).toEqual([expect.not.stringMatching('4812')]);
});

test('a new post is saved four times: merged, with its intended JFR, with the JFR, and settled', async () => {
  await p.send(id);
  const query = 'SELECT versjon FROM journalpost_tilstand WHERE journalpost_id = $1';
  expect(await p.sql(query, [id])).toEqual([{ versjon: 4 }]);
});

test('the messages about one oppgave are found without reading the whole inbox', async () => {
  const plan = await p.db.transaction(async (sql) => {
    await sql(`INSERT INTO innboks (mottaker, melding, mottatt)
      SELECT 'BID-' || i, jsonb_build_object('oppgaveId', i), now() FROM generate_series(1, 5000) i`);
    await sql('ANALYZE innboks');
    let explained: unknown;
    const explain: Sql = async (text, values) => ((explained = await sql(`EXPLAIN ${text}`, values)), []);
    await findRecipientsOfForwardedEvents(explain, 77);
    await sql('DELETE FROM innboks');
    return JSON.stringify(explained);
  });
  expect(plan).toMatch(/Index Cond: .*oppgaveId/);
});

test('a write whose replica died before the answer holds up no event', async () => {
  await p.sql("INSERT INTO own_write (began) VALUES (now() - interval '3 seconds')");
  expect(await areOwnOppgaveWrites(p.db.sql, [{ id: 1_000_000, versjon: 1 }])).toEqual([false]);
});

test("a first start's history is overdue only if it fails or stands still", async () => {
  await p.forgetAll();
  const history = [1, 2, 3].map((i) => p.record('behandling', behandlingEvent(p.sim, n + i * 1_000_000)));
  await p.flow.startAnew(p.time.tick());
  await p.receive(...history, soknadEvent());
  await p.flow.startAnew();
  await p.sql("UPDATE innboks SET mottatt = now() - interval '1 hour'");
  const overdue = async () => {
    const [{ since }] = await p.sql("SELECT now() - interval '5 minutes' AS since");
    return [
      (await countInboxBacklog(p.db.sql, since)).forfalt,
      (await countSilentlyStuckRecipients(p.db.sql, since)).forfalt,
    ];
  };
  expect(await overdue()).toEqual([4, 4]);

  await p.attempt(`behandling-${n + 1_000_000}`);
  expect(await overdue()).toEqual([1, 1]);
  await p.sql("UPDATE innboks SET siste_feil = 'OPPGAVE_HTTP_503' WHERE mottaker = $1", [
    `behandling-${n + 2_000_000}`,
  ]);
  expect(await overdue()).toEqual([2, 1]);

  // New work that gets done says nothing of the history.
  await p.sql("UPDATE innboks SET finished = finished - interval '6 minutes'");
  await p.attempt(`behandling-${n}`);
  expect(await overdue()).toEqual([2, 1]);
});

test('our writes are forgotten after a day', async () => {
  await p.send(id);
  await p.sql("UPDATE own_write SET began = began - interval '25 hours'");
  await p.send(id, { enhet: '4806' });
  await purgeOwnWriteRecords(p.db.sql, 1000);
  expect(await p.sql('SELECT versjon FROM own_write')).toEqual([{ versjon: 2 }]);
});
