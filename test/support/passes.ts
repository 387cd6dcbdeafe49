import { arbeidsflytActivities } from '../../src/activities/arbeidsflyt';
import { OppgaveReader, OppgaveWriter } from '../../src/clients/arbeidsflyt/oppgave';
import { recipientKindOf } from '../../src/domain/arbeidsflyt/recipients';
import type { KafkaRecord } from '../../src/kafka/types';
import { arbeidsflytTopicReaders, arbeidsflytKafkaIntake } from '../../src/ingest/arbeidsflyt/source';
import type { SimOppgave } from '../../src/local/simulator/oppgave';
import { toNestedOppgaveEvent } from '../../src/local/simulator/oppgave-topics';
import { loadBehandling } from '../../src/store/arbeidsflyt/behandling/stored';
import { enqueueInboxMessages } from '../../src/store/arbeidsflyt/inbox';
import { findOverdueRecipients } from '../../src/store/arbeidsflyt/inbox-upkeep';
import { applyDriftIntervention, type DriftIntervention } from '../../src/store/arbeidsflyt/interventions';
import { loadJournalpost } from '../../src/store/arbeidsflyt/journalpost/stored';
import { lockRecipientState } from '../../src/store/arbeidsflyt/stored';
import { loadRecipientTimeline } from '../../src/store/arbeidsflyt/timeline';
import { parkDeadLetters } from '../../src/store/dead-letters';
import { safeErrorMessage } from '../../src/runtime/failure';
import { createDatabase } from './database';
import { flowIn } from './flow-state';
import { MINUTE, MONDAY } from './hendelse';
import { journalpostEvent } from './journalposter';
import { sharedStack } from './stack';
import { httpTo, startQuietSimulator } from './steps';

const readers = arbeidsflytTopicReaders({
  TOPIC_JOURNALPOST: ['journalpost'],
  TOPIC_BEHANDLING: ['behandling'],
  TOPIC_OPPGAVE_HENDELSE: ['hendelse'],
  TOPIC_OPPGAVE_OPPRETTET: ['opprettet'],
  TOPIC_OPPGAVE_ENDRET: ['endret'],
});

const TABLES = [
  'dead_letter_kafka',
  'innboks',
  'journalpost_tilstand',
  'journalpost_tidslinje',
  'journalpost',
  'oppgave',
  'behandling',
  'behandling_noekkel',
  'behandling_tidslinje',
  'own_write',
];

/** Intake and the arbeidsflyt activities in this process, on a real database. The test decides what runs when. */
export async function startPasses(database = createDatabase(sharedStack().postgres)) {
  const [sim, { db }] = await Promise.all([startQuietSimulator(), database]);
  await db.migrate();
  const time = {
    now: MONDAY,
    /** Each Kafka record and each write in Oppgave takes a millisecond, so that no two have the same time. */
    tick: () => (time.now = new Date(time.now.getTime() + 1)),
  };
  const flow = flowIn(db, 'arbeidsflyt', () => time.now);
  await flow.start({}, new Date(0));
  sim.oppgaver.clock = () => time.tick();
  const woken = new Set<string>();
  const shared = {
    db,
    clock: () => time.now,
    schedulerMaxRetry: 20,
    wake: async (aktoererToTell: string[]) => aktoererToTell.forEach((mottaker) => woken.add(mottaker)),
  };
  const source = arbeidsflytKafkaIntake(readers, shared);
  const service = (name: string) => httpTo(sim, name, `/${name}`);
  const bidrag = {
    person: service('bidrag-person'),
    organisasjon: service('bidrag-organisasjon'),
    dokument: service('bidrag-dokument'),
    tilgang: service('bidrag-tilgangskontroll'),
  };
  const dependencies = {
    ...shared,
    exemptEnheter: ['2950', '2990', '2830', '4254'],
    oppgaver: new OppgaveReader(service('oppgave')),
    writer: new OppgaveWriter(service('oppgave')),
    shadowDelayMs: 2 * MINUTE,
    bidrag,
    soknader: {
      bbm: service('bidrag-bbm'),
      sak: service('bidrag-sak'),
      behandling: service('bidrag-behandling'),
    },
    reread: source.reread,
  };
  const activities = arbeidsflytActivities(dependencies);

  let offset = 0;
  const record = (topic: string, value: unknown): KafkaRecord => ({
    topic,
    partition: 0,
    offset: ++offset,
    timestamp: time.tick(),
    value: Buffer.from(typeof value === 'string' ? value : JSON.stringify(value)),
  });
  const echoes: KafkaRecord[] = [];
  const received: KafkaRecord[] = [];
  const nested = (oppgave: SimOppgave) => record('hendelse', toNestedOppgaveEvent(oppgave));
  const flat = (oppgave: SimOppgave) => record(oppgave.versjon === 1 ? 'opprettet' : 'endret', oppgave);
  sim.oppgaver.echo = async (oppgave) => void echoes.push(passes.echoAs(oppgave));

  const passes = {
    sim,
    db,
    /* eslint-disable-next-line @typescript-eslint/no-explicit-any */
    sql: db.sql<any>,
    time,
    flow,
    dependencies,
    activities,
    source,
    woken,
    /** Oppgave's events that have not been delivered yet. */
    echoes,
    record,
    nested,
    flat,
    echoAs: nested,

    async receive(...records: KafkaRecord[]) {
      received.push(...records);
      await parkDeadLetters(db.sql, 'arbeidsflyt', await source.receive(records));
    },

    /** One attempt for one recipient. Gives the cause if it failed. */
    async attempt(mottaker: string) {
      woken.delete(mottaker);
      const pass = {
        journalpost: activities.avstemJournalpost,
        oppgave: activities.finnJournalpost,
        behandling: activities.avstemBehandling,
      }[recipientKindOf(mottaker) ?? 'journalpost'];
      return pass(mottaker).then(
        (result) => void (result === 'UFERDIG' && woken.add(mottaker)),
        safeErrorMessage,
      );
    },

    /** Runs what has been woken, as the workflows do with KAFKA_MAX_RETRY=0. */
    async work() {
      for (const mottaker of woken) {
        const cause = await passes.attempt(mottaker);
        if (cause) await activities.parker(mottaker, cause);
      }
    },

    /** Works and delivers echoes until nothing is left. */
    async settle() {
      for (let rounds = 0; woken.size > 0 || echoes.length > 0; rounds++) {
        if (rounds > 20) throw new Error('The writes never come to rest');
        await passes.receive(...echoes.splice(0));
        await passes.work();
      }
    },

    async send(id: string, fields?: Record<string, unknown>) {
      await passes.receive(record('journalpost', journalpostEvent(sim, id, fields)));
      await passes.settle();
    },

    async order(mottaker: string, kind: 'kontroller' | 'synkroniser') {
      await shared.wake(await enqueueInboxMessages(db.sql, [{ mottaker, melding: { kind } }], time.now));
      await passes.settle();
    },

    async replayAll() {
      for (const letter of await passes.sql('SELECT id FROM dead_letter_kafka ORDER BY id'))
        await source.replay(letter.id);
      await passes.settle();
    },

    /** A live start and drift's `fortsett`, after a shadow or a pause. Oppgave's events are left to lag. */
    async fortsett() {
      await flow.start();
      await flow.continue();
      for (const mottaker of await findOverdueRecipients(db.sql, new Date(0), '', 100)) woken.add(mottaker);
      await passes.work();
    },

    async forgetAll() {
      for (const table of TABLES.toReversed()) await db.sql(`DELETE FROM ${table}`);
    },

    /** Gives a function that restores the flow's tables as they are now, and pauses it. Kafka then sends again what came since. */
    async backup() {
      const since = received.length;
      const copies = await Promise.all(
        TABLES.map((table) =>
          db.sql<{ rows: string }>(`SELECT coalesce(json_agg(t), '[]')::text AS rows FROM ${table} t`),
        ),
      );
      return async function restore() {
        await passes.forgetAll();
        for (const [i, table] of TABLES.entries()) {
          const rows = `json_populate_recordset(NULL::${table}, $1)`;
          await db.sql(`INSERT INTO ${table} OVERRIDING SYSTEM VALUE SELECT * FROM ${rows}`, [
            copies[i][0].rows,
          ]);
        }
        await flow.restore();
        for (const mottaker of await findOverdueRecipients(db.sql, time.tick(), '', 100)) woken.add(mottaker);
        await passes.receive(...received.splice(since));
        await passes.work();
      };
    },

    /** The texts of a recipient's lines of one kind. */
    async timeline(id: string, hva: string) {
      const linjer = await loadRecipientTimeline(db.sql, id);
      return linjer.filter((linje) => linje.hva === hva).map(({ tekst }) => tekst);
    },

    drift: <State>(intervention: DriftIntervention<State>, id: string) =>
      db.transaction(async (sql) => {
        await lockRecipientState(sql, id);
        const stored = await (recipientKindOf(id) === 'behandling' ? loadBehandling : loadJournalpost)(
          sql,
          id,
          shared.clock,
        );
        return applyDriftIntervention(sql, stored as never, intervention, { utfoertAv: 'Z990001' });
      }),

    /** The bodies of the writes to Oppgave since this was last asked. */
    writes: () =>
      sim.faults.calls
        .splice(0)
        .filter(({ service, method }) => service === 'oppgave' && method !== 'GET')
        .map(({ body }) => body as Record<string, string>),

    stop: () => Promise.all([sim.stop(), db.close()]),
  };
  return passes;
}

export type Passes = Awaited<ReturnType<typeof startPasses>>;

/** Gives a test file its passes, and each test a post number of its own and a simulator without faults. */
export function usePasses() {
  const current = { p: undefined as unknown as Passes, n: 20_000_000, id: '' };
  beforeAll(async () => void (current.p = await startPasses()));
  afterAll(() => current.p.stop());
  beforeEach(async () => {
    const { p } = current;
    current.id = `BID-${++current.n}`;
    p.sim.faults.clear();
    Object.assign(p.sim.state.bidrag, {
      ukjentePersoner: [],
      arbeidsfordeling: {},
      nedlagteEnheter: [],
      utenFarskap: [],
      sluttet: [],
      utenEnhetstilgang: [],
    });
    p.time.now = MONDAY;
    p.echoAs = p.nested;
    p.echoes.length = 0;
    p.woken.clear();
    p.writes();
    await p.sql('DELETE FROM dead_letter_kafka');
  });
  return current;
}
