import { abonnentSettingsSchema } from '../../src/config/abonnent';
import { enqueueInboxMessages } from '../../src/store/arbeidsflyt/inbox';
import { allSpansSoFar, type Collector, startCollector } from '../support/collector';
import { AKTOER, journalpostEvent, openJfr, oppgaverOf, SPORING } from '../support/journalposter';
import { kcat } from '../support/kcat';
import { callsTo } from '../support/personhendelser';
import { sharedStack } from '../support/stack';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
let collector: Collector;
beforeAll(async () => {
  collector = await startCollector();
  const noAbonnentSettings = Object.fromEntries(
    Object.keys(abonnentSettingsSchema.shape).map((name) => [name, undefined]),
  );
  world = await startWorld({
    env: {
      ...noAbonnentSettings,
      ...collector.env,
      FLOWS: 'arbeidsflyt',
      KAFKA_MAX_RETRY: '2',
      SCHEDULER_MAX_RETRY: '1',
      SCHEDULER_INTERVAL: 'PT1S',
      SWEEP_INTERVAL: 'PT1S',
    },
  });
});
afterAll(() => world.stop().finally(collector.stop));

let n = 25_000_000;
let id: string;
beforeEach(() => void (id = `BID-${++n}`));
afterEach(() => world.sim.faults.clear());

const send = (post: string, fields = {}) =>
  world.sim.producer.send(world.settings.TOPIC_JOURNALPOST!, [
    { key: post, value: JSON.stringify(journalpostEvent(world.sim, post, fields)) },
  ]);
const atRest = () =>
  until(async () => {
    const { uferdige, lag } = (await world.drift('/oversikt')).body.arbeidsflyt;
    return uferdige === 0 && lag.length > 0 && lag.every((partition) => partition.lag === 0);
  });
const jfrOf = (post: string) => until(() => openJfr(world.sim, post)[0]);
const details = async (post = id) => (await world.drift(`/journalposter/${post}`)).body;
const letter = async () =>
  (await world.sql('SELECT * FROM dead_letter_kafka WHERE message_key = $1', [id]))[0];
/** Closes the JFR as a caseworker, and waits until the service has dealt with that. */
async function close(oppgaveId: number) {
  await world.sim.oppgaver.change(oppgaveId, { status: 'FERDIGSTILT' });
  await until(
    async () => (await world.sql('SELECT FROM oppgave WHERE oppgave_id = $1', [oppgaveId])).length === 0,
  );
}

test('a post gets a JFR, which follows it, comes back when closed too early, and is closed with it', async () => {
  const event = JSON.stringify(
    journalpostEvent(world.sim, id, { aktorId: undefined, fnr: '15812650189', enhet: '4806' }),
  );
  await kcat(sharedStack().kafka, world.settings.TOPIC_JOURNALPOST!, `another-key:\uFEFF${event}\n\n`, '-K:');
  const first = await jfrOf(id);
  expect(first).toMatchObject({ aktoerId: AKTOER, tildeltEnhetsnr: '4806' });

  await send(id, { enhet: '4812' });
  await until(() => openJfr(world.sim, id)[0].tildeltEnhetsnr === '4812');
  await close(first.id);
  const second = await jfrOf(id);
  await until(async () => (await details()).gjenopprettinger === 1);
  expect(await details(`journalpost-${id.toLowerCase()}`)).toMatchObject({
    journalpostId: id,
    status: 'MOTTATT',
    sporet: true,
    oppgaver: [{ oppgaveId: second.id, enhet: '4812' }],
  });
  expect((await world.drift(`/journalposter?oppgaveId=${first.id}`)).body).toMatchObject({
    total: 1,
    items: [{ journalpostId: id }],
  });

  await send(id, { status: 'JOURNALFØRT' });
  await until(async () => (await details()).tidslinje.at(-1).hva === 'LUKKET');
  await atRest();
  expect((await details()).tidslinje.map(({ hva }) => hva)).toEqual([
    'MELDING',
    'OPPRETTET',
    'MELDING',
    'ENDRET',
    'GJENOPPRETTET',
    'MELDING',
    'LUKKET',
  ]);
  expect(oppgaverOf(world.sim, id).map(({ status }) => status)).toEqual(['FERDIGSTILT', 'FERDIGSTILT']);
  expect(await world.temporal.workflow.getHandle(`journalpost-${id}`).result()).toBe('FERDIG');
  expect(world.logs()).toContain(`"callId":"${id}","correlationId":"c-1"`);
});

test('stopp closes nothing and lets the JFR be closed, until synkroniser', async () => {
  await send(id);
  const jfr = await jfrOf(id);
  expect((await world.drift(`/journalposter/${id}/stopp`, {})).status).toBe(400);
  expect(
    (await world.drift(`/journalposter/${id}/stopp`, { begrunnelse: 'Skal ikke journalføres' })).body,
  ).toMatchObject({ sporet: false, stoppet: true });
  await send(id, { enhet: '4806' });
  await until(() => openJfr(world.sim, id)[0].tildeltEnhetsnr === '4806');
  await close(jfr.id);
  expect([openJfr(world.sim, id), (await world.drift('/oversikt')).body.arbeidsflyt.status.STOPPET]).toEqual([
    [],
    1,
  ]);

  expect((await world.drift(`/journalposter/${id}/synkroniser`, {})).status).toBe(202);
  await jfrOf(id);
  expect(
    await world.sql("SELECT DISTINCT ident FROM audit WHERE objekt = $1 AND handling = 'update'", [id]),
  ).toEqual([{ ident: AKTOER }]);
});

test('synkroniser takes up a post that the service has never heard of', async () => {
  expect((await world.drift(`/journalposter/${id}`)).status).toBe(404);
  expect((await world.drift('/journalposter/15812650189x')).body.detail).toBe('id: must be BID-n or JOARK-n');
  world.sim.state.bidrag.journalposter[id] = {
    status: 'M',
    fagomrade: 'BID',
    journalforendeEnhet: '4817',
    gjelderAktor: { ident: '15812650189' },
  };
  await world.drift(`/journalposter/${id}/synkroniser`, {});
  expect(await jfrOf(id)).toMatchObject({ tildeltEnhetsnr: '4817', aktoerId: AKTOER });
});

test("a person's ident is refused as an id, and starts no workflow", async () => {
  for (const ident of ['15812650189', `journalpost-${AKTOER}`]) {
    const { status, body } = await world.drift(`/journalposter/${ident}/synkroniser`, {});
    expect([status, body.detail]).toEqual([400, 'id: must be BID-n or JOARK-n']);
  }
});

test('when bidrag-dokument answers 404 to everything, the posts without a JFR are counted, listed and explained', async () => {
  await send(id);
  const jfr = await jfrOf(id);
  world.sim.faults.set('bidrag-dokument', { status: 404 });
  await close(jfr.id);
  await atRest();
  expect((await world.drift('/oversikt')).body.arbeidsflyt.utenJfr).toBe(1);
  expect((await world.drift('/journalposter?utenJfr=true')).body.items).toMatchObject([
    { journalpostId: id },
  ]);
  expect(await world.metric('without_jfr')).toBe(1);
  expect(
    await world.metric('bidrag_answers_total{service="BIDRAG_DOKUMENT",result="refused"}'),
  ).toBeGreaterThan(0);
  expect((await details()).tidslinje.at(-1).tekst).toMatch(/^bidrag-dokument answered 404.*No JFR is made/);

  world.sim.faults.clear();
  await world.drift(`/journalposter/${id}/synkroniser`, {});
  await jfrOf(id);
  await until(async () => (await world.metric('without_jfr')) === 0);
});

test('a failing post is retried, parked, replayed and given up, holds up no other, and is revived by SQL', async () => {
  world.sim.faults.set('bidrag-dokument', { status: 500, only: id });
  await send(id);
  await send(`JOARK-5${n}`);
  await jfrOf(`JOARK-5${n}`);

  await until(async () => (await letter()).retry === false);
  expect(await letter()).toMatchObject({ retry_count: 2, aarsak: 'BIDRAG_DOKUMENT_HTTP_500' });
  expect(JSON.parse((await letter()).payload).journalpostId).toBe(id);
  // The first attempt, its two retries, and two replays.
  expect(callsTo(world.sim, 'bidrag-dokument', id)).toHaveLength(5);
  expect((await world.drift('/journalposter?feiler=true')).body.items).toMatchObject([
    { journalpostId: id, sisteFeil: 'BIDRAG_DOKUMENT_HTTP_500' },
  ]);

  world.sim.faults.clear();
  await world.sql('UPDATE dead_letter_kafka SET retry = true, retry_count = 0');
  await jfrOf(id);
  await until(async () => !(await letter()));
});

test('a failing oppgave event with a binary key is parked under the id in its value', async () => {
  world.sim.faults.set('oppgave', { status: 500 });
  const vur = await world.sim.oppgaver.create({ oppgavetype: 'VUR', tildeltEnhetsnr: '4806' });
  await until(
    async () => (await world.drift('/dead-letters')).body.items[0].messageKey === `oppgave-${vur.id}`,
  );
  world.sim.faults.clear();
  await world.drift('/dead-letters/proev-igjen', { filter: { flyt: 'arbeidsflyt' }, dryRun: false });
  await until(
    async () =>
      world.sim.oppgaver.get(vur.id)!.oppgavetype === 'VURD_HENV' &&
      (await world.metric('dead_letters')) === 0,
  );
});

test('a dead letter that cannot be stored holds the offset', async () => {
  await world.sql('ALTER TABLE dead_letter_kafka ADD CONSTRAINT refuses_all CHECK (false)');
  await world.sim.producer.send(world.settings.TOPIC_JOURNALPOST!, [{ value: 'not JSON' }]);
  await until(() => world.logs().includes('DATABASE_23514'));
  await world.sql('ALTER TABLE dead_letter_kafka DROP CONSTRAINT refuses_all');
  const deleted = await until(
    async () => (await world.sql('DELETE FROM dead_letter_kafka RETURNING aarsak'))[0],
  );
  expect(deleted.aarsak).toMatch(/^JSON_UNREADABLE/);
  await atRest();
});

test('a pause holds all writes while intake goes on, and a terminated workflow loses nothing', async () => {
  await world.drift('/flyter/arbeidsflyt/pause', {});
  await send(id);
  await until(async () => (await details()).workflow.venterPaa === 'PAUSE');
  await world.temporal.workflow.getHandle(`journalpost-${id}`).terminate();
  expect([(await details()).sporet, oppgaverOf(world.sim, id)]).toEqual([true, []]);
  await world.drift('/flyter/arbeidsflyt/fortsett', {});
  await jfrOf(id);
});

test('the nightly Schedule heals a close that was never told, and reports a duplicate', async () => {
  const twin = `JOARK-5${n}`;
  await Promise.all([send(id), send(twin)]);
  const [jfr] = await Promise.all([jfrOf(id), jfrOf(twin)]);
  await atRest();
  world.sim.oppgaver.put({ ...jfr, status: 'FERDIGSTILT' });
  const extra = world.sim.oppgaver.put({ ...openJfr(world.sim, twin)[0], id: undefined });

  await world.temporal.schedule.getHandle('arbeidsflyt-kontroll').trigger();
  await jfrOf(id);
  await until(async () => (await world.metric('duplicate_jfr')) === 1);
  expect((await world.drift('/journalposter?doble=true')).body.items).toMatchObject([
    { journalpostId: twin },
  ]);
  await close(extra.id);
});

test('a newer message ends a long backoff', async () => {
  const workflowId = `journalpost-${id}`;
  const args = [{ mottaker: id, retryInitialDelayMs: 600_000, maxRetry: 15 }];
  world.sim.faults.set('oppgave', { status: 503, times: 1 });
  await enqueueInboxMessages(
    world.db.sql,
    [{ mottaker: id, melding: { kind: 'kontroller' } }],
    new Date(Date.now() + 600_000),
  );
  const handle = await world.temporal.workflow.start('JournalpostWorkflow', {
    workflowId,
    taskQueue: 'arbeidsflyt',
    args,
  });
  await until(async () => (await handle.describe()).raw.pendingActivities![0].attempt === 2);
  await send(id);
  expect([await handle.result(), openJfr(world.sim, id).length]).toEqual(['FERDIG', 1]);
});

test('two replicas and a kill -9 leave each tracked post one open JFR, and each finished post none', async () => {
  const second = await world.startReplica();
  await until(() => second.output.includes('Joined the consumer group'));
  const posts = Array.from({ length: 24 }, (_, i) => `JOARK-${600_000_000 + i}`);
  const finished = posts.filter((_, i) => i % 3 === 0);
  world.sim.faults.set('oppgave', { cut: 'after', only: 'POST', times: 2 });
  for (const post of posts) await send(post);
  await jfrOf(posts[0]);

  await world.replicas[0].stop('SIGKILL');
  for (const post of posts.slice(0, 12))
    for (const jfr of openJfr(world.sim, post))
      await world.sim.oppgaver.change(jfr.id, { status: 'FERDIGSTILT' });
  for (const post of finished) await send(post, { status: 'JOURNALFØRT' });

  const counts = () => posts.map((post) => openJfr(world.sim, post).length);
  const expected = posts.map((post) => (finished.includes(post) ? 0 : 1));
  await until(() => counts().join() === expected.join());
  await atRest();
  expect(counts()).toEqual(expected);

  const writes = () => callsTo(world.sim, 'oppgave').filter(({ method }) => method !== 'GET').length;
  const before = writes();
  for (const post of posts) await world.drift(`/journalposter/${post}/synkroniser`, {});
  await atRest();
  expect(writes()).toBe(before);
});

test('no person, name, title or begrunnelse reaches Temporal, a log, a span, a metric or a URL, even when errors quote them', async () => {
  const fields = {
    aktorId: undefined,
    fnr: '15812650189',
    tittel: 'Hemmelig tittel',
    dokumentDato: '2020-02-27',
  };
  for (const [i, service] of ['bidrag-person', 'oppgave'].entries()) {
    world.sim.faults.set(service, { status: i ? 400 : 500, only: 'POST', times: i + 1 });
    await send(`JOARK-7${i}${n}`, {
      ...fields,
      status: 'JOURNALFØRT',
      hendelseType: 'JOURNALFORING',
      sakstilknytninger: [`${i}`],
    });
    await until(() =>
      callsTo(world.sim, 'oppgave', `JOARK-7${i}${n}`).some(({ method }) => method === 'POST'),
    );
  }
  await until(async () => (await world.metric('dead_letters')) === 1);

  const urls = world.sim.faults.calls.map(({ url }) => url).join();
  const places = {
    temporal: await world.temporalContent(),
    logs: world.logs(),
    spans: await allSpansSoFar(world, collector),
    metrics: await world.metrics(),
    urls,
  };
  expect(places.temporal).toContain('BIDRAG_DOKUMENT_HTTP_500');
  expect(places.spans).toContain('BIDRAG_DOKUMENT_HTTP_500');
  expect(
    collector.spans().find(({ attributes }) => attributes['hendelsesflyt.id'] === `JOARK-70${n}`).name,
  ).toBe('avstemJournalpost');
  const secrets = [
    fields.fnr,
    fields.tittel,
    fields.dokumentDato,
    SPORING.saksbehandlersNavn,
    'Skal ikke journalføres',
    'Cannot handle',
  ];
  for (const [place, content] of Object.entries(places)) {
    expect({ place, found: secrets.filter((secret) => content.includes(secret)) }).toEqual({
      place,
      found: [],
    });
  }
});
