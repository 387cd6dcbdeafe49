import fc from 'fast-check';
import { hendelseIdsOf } from '../../../src/domain/abonnent/hendelse';
import { aktoerIderConfirmedByFpSak } from '../../../src/domain/abonnent/deliveries';
import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { findObstaclesToReopening, findObstaclesToResending } from '../../../src/store/abonnent/bulk';
import { discardEvents, reopenEvents, requestResend } from '../../../src/store/abonnent/drift-transitions';
import { loadEventSituation } from '../../../src/store/abonnent/situation';
import { fpMottakAct, importFromFpMottak } from '../../fp-mottak/aim';
import { DAY, HOUR, MINUTE } from '../../support/hendelse';
import { birth, change, death, stillbirth } from '../../support/personhendelser';
import { seeded } from '../../support/property';
import { startSteps, type Steps } from '../../support/steps';

let steps: Steps;
beforeAll(async () => void (steps = await startSteps()));
afterAll(() => steps.stop());

const DATES = ['2026-01-15', '2026-01-20'];
const STEPS = { MOTTATT: 'vurder', SENDT_TIL_SORTERING: 'sorter', GROVSORTERT: 'send' };
const KINDS = {
  death: { type: 'DOED', make: death, field: 'doedsfall', key: 'doedsdato' },
  birth: { type: 'FOEDSEL', make: birth, field: 'foedselsdato', key: 'foedselsdato' },
  stillbirth: { type: 'DOEDFOEDSEL', make: stillbirth, field: 'doedfoedtBarn', key: 'dato' },
};

type Event = ReturnType<typeof change>;

/** One fact in the register: its events, and the date that PDL shows for it until it is annulled. */
interface Chain {
  events: Event[];
  shown: string | null;
  firstDate: string;
}

/** The rarer acts that have really taken place. */
const drawn = new Set<string>();

const isAnnulment = (event: object) => event['endringstype'] === 'ANNULLERT';
const drift = { utfoertAv: 'Z990001' };
const pick = fc.nat(20);
const dato = fc.constantFrom(...DATES);
const act = fc.oneof(
  { weight: 1, arbitrary: fc.record({ do: fc.constant('register'), dato }) },
  {
    weight: 2,
    arbitrary: fc.record({ do: fc.constant('correct'), pick, dato, inPdl: fc.boolean(), fork: fc.boolean() }),
  },
  {
    weight: 2,
    arbitrary: fc.record({
      do: fc.constant('annul'),
      pick,
      stampedEarlier: fc.boolean(),
      inPdl: fc.boolean(),
    }),
  },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('registerFalselyAgain'), pick, dato }) },
  {
    weight: 2,
    arbitrary: fc.record({
      do: fc.constant('resend'),
      pick,
      som: fc.constantFrom('SAMME_ID', 'NY_ID', 'BARE_NYE'),
      withoutSak: fc.boolean(),
    }),
  },
  { weight: 1, arbitrary: fpMottakAct },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('restore') }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('backUp') }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('father') }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant('discard'), pick }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('reopen'), pick }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('pause'), on: fc.boolean() }) },
  {
    weight: 2,
    arbitrary: fc.record({ do: fc.constant('wait'), ms: fc.constantFrom(40 * MINUTE, 5 * HOUR) }),
  },
  {
    weight: 6,
    arbitrary: fc.record({
      do: fc.constant('work'),
      pick,
      count: fc.integer({ min: 1, max: 3 }),
      fault: fc.constantFrom(undefined, undefined, { status: 503 }, { cut: 'after' as const }),
    }),
  },
);

/**
 * One person's story with the register, drift, backups and FP-Sak. Each call to FP-Sak is checked as it is
 * made, and what the service believes of FP-Sak after each act.
 */
class Story {
  readonly chains: Chain[] = [];
  /** The events that FP-Sak may have heard of. */
  private readonly called = new Set<string>();
  /** Those that a restore has left the service unable to tell of. */
  private readonly fromBeforeRestore = new Set<string>();
  private readonly sent = new Set<string>();
  private readonly reopenedByName = new Set<string>();
  private readonly first: { event: Event; person: object; mor?: object; far?: object };
  private readonly lateFather?: object;
  private restore!: () => Promise<void>;

  constructor(private readonly kind: keyof typeof KINDS) {
    this.first = KINDS[kind].make(steps.sim, DATES[0]);
    this.lateFather = kind === 'birth' ? this.first.person['forelderBarnRelasjon'].pop() : undefined;
  }

  async begin() {
    this.restore = await steps.backUp();
    await this.register(DATES[0]);
  }

  events = () => this.chains.flatMap(({ events }) => events);

  /** A mother can have several stillborn children. One is born or dies once, unless that is annulled. */
  async register(dato: string) {
    if (this.kind !== 'stillbirth' && this.standing().length > 0) return;
    this.chains.push({ events: [], shown: dato, firstDate: dato });
    await this.publish(this.chains.at(-1)!, {
      ...change(this.first.event, 'OPPRETTET', dato),
      tidligereHendelseId: null,
    });
  }

  standing = () => this.chains.filter(({ shown }) => shown);

  async publish(chain: Chain, event: Event) {
    const { field, key } = KINDS[this.kind];
    this.first.person[field] = this.standing().map(({ shown }) => ({ [key]: shown }));
    chain.events.push({ opprettet: +steps.time.now, ...event });
    await steps.receive(chain.events.at(-1)!);
  }

  unfinished = () =>
    steps.sql(
      'SELECT hendelse_id AS id, status, neste_kjoering FROM inngaaende_hendelse WHERE utfall IS NULL ORDER BY kafka_offset',
    );

  async endedAs(...utfall: string[]): Promise<string[]> {
    const query = 'SELECT hendelse_id FROM inngaaende_hendelse WHERE utfall = ANY($1) ORDER BY kafka_offset';
    return (await steps.sql(query, [utfall])).map((row) => row.hendelse_id);
  }

  chainOf = (id: string) =>
    this.chains.find(({ events }) => events.some(({ hendelseId }) => hendelseId === id))!;

  async step(id: string, fault?: object) {
    const row = (await this.unfinished()).find((found) => found.id === id);
    if (!row) return;
    steps.sim.faults.calls.length = 0;
    if (fault) steps.sim.faults.set('fpsak', { ...fault, only: 'motta' });
    await steps.activities[STEPS[row.status]](id).catch((error) => expect(error.code).toMatch(/^FPSAK_/));
    steps.sim.faults.clear();
    if (steps.sim.faults.calls.some(({ url }) => url.endsWith('/motta'))) await this.checkCall(id);
  }

  private async checkCall(id: string) {
    const { events } = this.chainOf(id);
    const byId = (wanted) => events.find(({ hendelseId }) => hendelseId === wanted);
    const goesBackTo = (event) =>
      event && (event.tidligereHendelseId === id || goesBackTo(byId(event.tidligereHendelseId)));
    const fallen = await this.endedAs('FORKASTET', 'IKKE_I_PDL');
    const annulments = events.filter(
      (event) =>
        event.endringstype === 'ANNULLERT' && goesBackTo(event) && !fallen.includes(event.hendelseId),
    );
    const correctsFirst = (event) =>
      event === events[0] ||
      (event.endringstype !== 'OPPRETTET' && correctsFirst(byId(event.tidligereHendelseId)));
    const isAskedFor = this.sent.has(id) || this.reopenedByName.has(id);
    if (byId(id)!.endringstype === 'KORRIGERT' && correctsFirst(byId(id)) && !isAskedFor)
      expect(await this.endedAs('FORKASTET')).not.toContain(events[0].hendelseId);
    expect({ sentThoughAnnulledBy: annulments }).toEqual({ sentThoughAnnulledBy: [] });
    if (byId(id)!.endringstype === 'ANNULLERT') {
      const mayHaveHeard = ({ hendelseId }) =>
        this.called.has(hendelseId) || this.fromBeforeRestore.has(hendelseId);
      expect({ mayHaveHeardOf: events.some(mayHaveHeard) }).toEqual({
        mayHaveHeardOf: true,
      });
    }
    expect(await steps.sql('SELECT FROM flyt_state WHERE paused')).toEqual([]);
    this.called.add(id);
  }

  async perform(action) {
    const chain = this.standing()[action.pick % this.standing().length];
    const rows = await this.unfinished();
    const row = rows[action.pick % rows.length];
    if (action.do === 'register') await this.register(action.dato);
    if (action.do === 'wait') steps.time.now = addMilliseconds(steps.time.now, action.ms);
    if (action.do === 'pause') await steps.flow[action.on ? 'pause' : 'continue']();
    if (action.do === 'correct' && chain) {
      if (action.inPdl) chain.shown = action.dato;
      await this.publish(chain, change(chain.events.at(action.fork ? 0 : -1), 'KORRIGERT', action.dato));
    }
    if (action.do === 'annul' && chain) {
      // Only the annulment of a death is checked against what PDL shows.
      if (action.inPdl || this.kind !== 'death') chain.shown = null;
      const annulled = chain.events.at(-1)!;
      const stamp = action.stampedEarlier && { opprettet: annulled.opprettet! - 1000 };
      await this.publish(chain, { ...change(annulled, 'ANNULLERT'), ...stamp });
    }
    const annulled = this.chains.find(
      ({ shown, events }) => !shown && events.at(-1)!.endringstype === 'ANNULLERT',
    );
    if (action.do === 'registerFalselyAgain' && annulled)
      await this.publish(annulled, change(annulled.events.at(-1)!, 'OPPRETTET', action.dato));
    if (action.do === 'father' && this.lateFather)
      this.first.person['forelderBarnRelasjon'][1] = this.lateFather;
    if (action.do === 'resend') await this.resend(action);
    if (action.do === 'fp-mottak' && row) await importFromFpMottak(steps, this, row.id, action.as, drawn);
    if (action.do === 'backUp') this.restore = await steps.backUp();
    if (action.do === 'restore') await this.restoreAndReadAgain();
    if (action.do === 'discard' && row && (await this.discard(row.id)).length > 1)
      drawn.add('discard with a correction');
    if (action.do === 'reopen')
      await this.reopen((await this.endedAs('FORKASTET')).slice(action.pick % 2).slice(0, 1));
    if (action.do === 'work' && row) {
      if (row.neste_kjoering > steps.time.now) steps.time.now = row.neste_kjoering;
      for (let i = 0; i < action.count; i++) await this.step(row.id, action.fault);
    }
    await this.checkBeliefs();
  }

  private discard = (...ids: string[]) =>
    steps.db.transaction((sql) => discardEvents(sql, ids, steps.time.now, drift));

  private async reopen(ids: string[]) {
    const refused = await findObstaclesToReopening(steps.db.sql, {
      onlyIds: ids,
      overdueBefore: steps.time.now,
    });
    const allowed = ids.filter((id) => !refused.has(id));
    for (const id of allowed) this.reopenedByName.add(id);
    await steps.db.transaction((sql) => reopenEvents(sql, allowed, steps.time.now, drift));
  }

  /** Drift discards the false annulments that stood unchecked, and reopens every true fact's first event that it can. */
  async overrule() {
    for (const { events } of this.standing()) {
      const annulments = hendelseIdsOf(events.filter(isAnnulment));
      if ((await this.discard(...annulments)).length > 0) drawn.add('overruling');
      const stopped = await this.endedAs('FORKASTET', 'ERSTATTET');
      await this.reopen(stopped.filter((id) => id === events[0].hendelseId));
      // If the first event is replaced for good, the corrections that were discarded with it are reopened alone.
      const discarded = await this.endedAs('FORKASTET');
      if (discarded.includes(events[0].hendelseId))
        await this.reopen(hendelseIdsOf(events).filter((id) => discarded.includes(id)));
      // An annulment that a later one had replaced has come back too.
      await this.discard(...annulments);
    }
  }

  /** As drift does it. While the attempt lasts, the sak may be gone. */
  private async resend({ pick, som, withoutSak }) {
    const id = [...this.sent][pick % this.sent.size];
    const replaced = await findObstaclesToResending(steps.db.sql, { overdueBefore: steps.time.now });
    if (!id || replaced.has(id)) return;
    const [again] = await requestResend(steps.db.sql, [id], steps.time.now, drift, som);
    if (!again) return;
    drawn.add(som);
    const { person, mor, far } = this.first;
    const setSak = (harSak: boolean) => [person, mor, far].forEach((one) => one && (one['harSak'] = harSak));
    setSak(!withoutSak);
    for (let i = 0; i < 2; i++) await this.step(id);
    setSak(true);
  }

  private async restoreAndReadAgain() {
    await this.restore();
    this.sent.clear();
    for (const event of this.events()) {
      this.fromBeforeRestore.add(event.hendelseId);
      await steps.receive(event);
    }
    if (this.called.size > 0) drawn.add('restore after a call');
  }

  /** What was sent stays so, and nobody counts as told whom FP-Sak has not got. */
  async checkBeliefs() {
    for (const { id, utfall } of await steps.sql(
      'SELECT hendelse_id AS id, utfall FROM inngaaende_hendelse',
    )) {
      if (this.sent.has(id)) expect(['SENDT', null]).toContain(utfall);
      if (utfall !== 'SENDT') continue;
      this.sent.add(id);
      const registered = Object.entries(steps.sim.state.fpsak).filter(([fpsakId]) => fpsakId.includes(id));
      const { hendelse } = (await loadEventSituation(steps.db.sql, id))!;
      expect(registered).not.toEqual([]);
      for (const aktoerId of aktoerIderConfirmedByFpSak(hendelse))
        expect(JSON.stringify(registered)).toContain(aktoerId);
    }
  }

  /** Lets all that is left run to its end. A week's jump is from one opening to another, so it calls out. */
  async finish() {
    await steps.flow.continue();
    for (let round = 0; round < 40 && (await this.unfinished()).length > 0; round++) {
      const rows = await this.unfinished();
      steps.time.now = new Date(Math.max(+steps.time.now, ...rows.map((row) => +row.neste_kjoering)));
      if (round === 3) steps.time.now = addMilliseconds(steps.time.now, 7 * DAY);
      for (const { id } of rows) for (let i = 0; i < 3; i++) await this.step(id);
    }
    expect(await this.unfinished()).toEqual([]);
    await this.checkBeliefs();
  }

  /** What FP-Sak has registered of the chain, oldest first. */
  private heardOf = ({ events }: Chain) =>
    Object.values(steps.sim.state.fpsak).filter((told) =>
      events.some(({ hendelseId }) => told['id'].includes(hendelseId)),
    );

  /** The annulled facts that FP-Sak has been told of, and has had no annulment of since. */
  private stillHeld = () =>
    this.chains.filter((chain) => {
      const heard = this.heardOf(chain);
      return !chain.shown && heard.length > 0 && !isAnnulment(heard.at(-1)!);
    });

  /** The true facts that FP-Sak has not been told of. One that it still holds serves for a new one with its date. */
  untold() {
    const held = this.stillHeld().flatMap(this.heardOf).flatMap(Object.values);
    // PDL bears out the annulment of a date that it no longer shows, and that annulment stands.
    const isBorneOut = (chain: Chain) =>
      chain.shown !== chain.firstDate && this.heardOf(chain).some(isAnnulment);
    return this.standing()
      .filter((chain) => !isBorneOut(chain))
      .filter((chain) => this.heardOf(chain).every(isAnnulment) && !held.includes(chain.shown));
  }

  /** The facts that FP-Sak still holds, though an annulment was neither discarded nor refuted, nor followed by a sent event. */
  async notAnnulled() {
    const excused = await this.endedAs('FORKASTET', 'IKKE_I_PDL');
    return this.stillHeld().filter((chain) => {
      const last = chain.events.findLastIndex(isAnnulment);
      const heardSince = this.heardOf({ ...chain, events: chain.events.slice(last) });
      return !excused.includes(chain.events[last].hendelseId) && heardSince.length === 0;
    });
  }
}

test('FP-Sak is told all that is true, and nothing false', async () => {
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom('death', 'birth', 'stillbirth'),
      fc.array(act, { minLength: 3, maxLength: 18, size: 'max' }),
      async (kind, actions) => {
        await steps.reset();
        const story = new Story(kind);
        await story.begin();
        for (const action of actions) await story.perform(action);
        await story.finish();

        expect(await story.notAnnulled()).toEqual([]);
        for (const { utfall } of await steps.sql('SELECT utfall FROM inngaaende_hendelse')) seen.add(utfall);

        // Two things may keep a true fact from FP-Sak, until drift undoes them. A discarded successor is not one.
        const [discarded, unchecked] = [
          await story.endedAs('FORKASTET'),
          await story.endedAs('ANNULLERT_FOER_SENDING'),
        ];
        const awaitsDrift = ({ events }: Chain) =>
          discarded.includes(events[0].hendelseId) ||
          events.some(({ hendelseId }) => unchecked.includes(hendelseId));
        expect(story.untold().filter((chain) => !awaitsDrift(chain))).toEqual([]);
        await story.overrule();
        await story.finish();
        expect(story.untold()).toEqual([]);
      },
    ),
    seeded(Number(process.env.RUNS ?? 150)),
  );
  expect([...seen].sort()).toEqual([
    'ANNULLERT_FOER_SENDING',
    'ERSTATTET',
    'FORKASTET',
    'IKKE_I_PDL',
    'SENDT',
    'UENDRET',
  ]);
  expect([...drawn].sort()).toEqual([
    'BARE_NYE',
    'NY_ID',
    'SAMME_ID',
    'discard with a correction',
    'fp-mottak: GROVSORTERT',
    'fp-mottak: MOTTATT',
    'fp-mottak: SENDT',
    'overruling',
    'restore after a call',
  ]);
}, 280_000);
