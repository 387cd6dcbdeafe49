import fc from 'fast-check';
import { isOpenJfr } from '../../src/domain/arbeidsflyt/common/oppgave';
import { addMilliseconds } from '../../src/domain/abonnent/waiting';
import type { KafkaRecord } from '../../src/kafka/types';
import { simulateOldJournalpostHandler } from '../../src/local/simulator/bidrag-arbeidsflyt';
import type { InjectedFault } from '../../src/local/simulator/faults';
import type { SimOppgave } from '../../src/local/simulator/oppgave';
import { MINUTE } from '../support/hendelse';
import { behSaker, journalfoering, journalpostEvent, openJfr } from '../support/journalposter';
import { type Passes, usePasses } from '../support/passes';
import { seeded } from '../support/property';
import { type Actor, SoknadGame, soknadStep } from '../support/soknad-game';

const current = usePasses();

const FAGPOST = '2950';
const CLOSED = { status: 'FERDIGSTILT' };
const FIELDS = ['tildeltEnhetsnr', 'aktoerId'] as const;
const ENHETER = ['4806', '4812', '2103', '4833', FAGPOST];
const PERSONS = ['9915812650189', '9910859050064', '9915412650015'];

const post = fc.nat(2);
const event = fc.record({
  status: fc.constantFrom(...Array(6).fill('MOTTATT'), 'JOURNALFØRT'),
  tema: fc.constantFrom('BID', 'BID', 'BID', 'FAR'),
  enhet: fc.constantFrom(...ENHETER),
  aktorId: fc.constantFrom(...PERSONS),
});
const change = fc.oneof(
  fc.record({ tildeltEnhetsnr: fc.constantFrom(...ENHETER) }),
  fc.record({ aktoerId: fc.constantFrom(...PERSONS) }),
  fc.constantFrom<object>(
    { beskrivelse: 'Ringt' },
    { tilordnetRessurs: 'Z990002' },
    CLOSED,
    { ...CLOSED, tildeltEnhetsnr: FAGPOST },
    { oppgavetype: 'RETUR', tildeltEnhetsnr: FAGPOST },
    { tema: 'GEN' },
  ),
);
/** How Oppgave fails every create during one round of work. */
const creates = fc.constantFrom<InjectedFault | undefined>(
  undefined,
  undefined,
  undefined,
  { status: 400 },
  { status: 503 },
  { cut: 'after' },
);
/** `missed` is by the old application. */
const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ do: fc.constant('event'), post, event, missed: fc.boolean() }) },
  { weight: 5, arbitrary: fc.record({ do: fc.constant('caseworker'), post, change, missed: fc.boolean() }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('closeBehSak'), post }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant('jfrByHand'), post, event }) },
  { weight: 9, arbitrary: soknadStep },
  {
    weight: 4,
    arbitrary: fc.record({ do: fc.constant('work'), echoes: fc.boolean(), behind: fc.nat(2), creates }),
  },
);
const phase = fc.array(step, { minLength: 14, maxLength: 30 });

/** What has really happened to one post, kept apart from the service. */
class Truth {
  /** When the newest event that the service has been given was sent. */
  told = 0;
  sent = 0;
  mottatt = false;
  journalfoert = false;
  /** Its newest JFR as it last was, and when fagpost let that go. */
  jfr?: SimOppgave;
  letGo = 0;
  /** When a person last set each field of that JFR, or of one that it replaces. */
  set = { tildeltEnhetsnr: 0, aktoerId: 0 };
  /** Every enhet and person that the post or its JFRs have had. */
  had = new Set<unknown>();
  constructor(readonly id: string) {}
}

class Game {
  readonly faults: string[] = [];
  private readonly topic: [{ told: number }, KafkaRecord][] = [];
  private actor: Actor = 'service';
  oldRuns = true;

  constructor(
    private readonly p: Passes,
    readonly posts: Truth[],
    readonly soknader: SoknadGame,
    private readonly seen: Record<string, number>,
  ) {
    p.sim.oppgaver.echo = async (oppgave) => {
      this.watch(oppgave);
      soknader.watch(oppgave, this.actor);
      p.echoes.push(p.echoAs(oppgave));
    };
  }

  /** Judges each write of the service's by what people have done since the last event that it knows of. */
  private watch(oppgave: SimOppgave) {
    const truth = this.posts.find(({ id }) => id === oppgave.journalpostId);
    const isNew = oppgave.versjon === 1;
    if (!truth || (!isNew && oppgave.id !== truth.jfr?.id)) return;
    const now = this.p.time.now.getTime();
    for (const field of FIELDS) {
      truth.had.add(oppgave[field]);
      if (oppgave[field] === truth.jfr?.[field]) continue;
      if (this.actor === 'service' && truth.set[field] > truth.told)
        this.faults.push(`${truth.id}: ${field} was undone`);
      if (this.actor === 'service' && !isNew) this.seen[field]++;
      truth.set[field] = this.actor === 'person' ? now : 0;
    }
    if (isNew && this.actor === 'service' && truth.letGo > truth.told)
      this.faults.push(`${truth.id}: fagpost was undone`);
    if (isNew) truth.letGo = 0;
    if (this.actor === 'person' && !isOpenJfr(oppgave) && oppgave.tildeltEnhetsnr === FAGPOST)
      truth.letGo = now;
    // A JFR that is closed with its post has no successor. If the post comes back, it begins anew.
    if (this.actor !== 'person' && oppgave.status === CLOSED.status)
      truth.set = { tildeltEnhetsnr: 0, aktoerId: 0 };
    truth.jfr = oppgave;
  }

  private async as(actor: 'person' | 'old', act: () => Promise<unknown>) {
    this.actor = actor;
    await act();
    this.actor = 'service';
  }

  private async event(
    truth: Truth,
    fields: { status: string; enhet: string; aktorId: string },
    missed: boolean,
  ) {
    const { p } = this;
    const first = fields.status === 'JOURNALFØRT' && !truth.journalfoert;
    const record = p.record(
      'journalpost',
      journalpostEvent(p.sim, truth.id, { ...fields, ...(first && journalfoering([truth.id])) }),
    );
    truth.journalfoert ||= first;
    truth.mottatt = fields.status === 'MOTTATT';
    truth.sent = record.timestamp.getTime();
    truth.had.add(fields.enhet);
    this.topic.push([truth, record]);
    if (!this.oldRuns || missed) return;
    await this.as('old', async () => {
      await simulateOldJournalpostHandler(record.value, p.sim.oppgaver);
      for (const { id, aktoerId } of openJfr(p.sim, truth.id))
        if (aktoerId !== fields.aktorId) await p.sim.oppgaver.change(id, { aktoerId: fields.aktorId });
    });
  }

  private async caseworker(truth: Truth, change: Partial<SimOppgave>, missed: boolean) {
    const { p } = this;
    const [jfr] = openJfr(p.sim, truth.id);
    if (!jfr) return;
    // No reading shows a change back to an earlier value, or that an oppgave has been a JFR. Those events do not lag here.
    const onlyEventsShow =
      FIELDS.some((field) => truth.had.has(change[field])) || change.oppgavetype || change.tema;
    await this.as('person', () => p.sim.oppgaver.change(jfr.id, change));
    if (onlyEventsShow) await p.receive(...p.echoes.splice(0));
    const { status, tildeltEnhetsnr, aktoerId, journalpostId } = truth.jfr!;
    if (this.oldRuns && !missed && truth.mottatt && status === CLOSED.status && tildeltEnhetsnr !== FAGPOST)
      await this.as('old', () => p.sim.oppgaver.create({ tildeltEnhetsnr, aktoerId, journalpostId }));
  }

  /** A caseworker makes the JFR that a mottatt post lacks. */
  private async jfrByHand(truth: Truth, { enhet, aktorId }: { enhet: string; aktorId: string }) {
    const { sim } = this.p;
    if (!truth.mottatt || openJfr(sim, truth.id).length > 0) return;
    this.seen.jfrByHand++;
    const jfr = {
      journalpostId: truth.id,
      tildeltEnhetsnr: enhet,
      aktoerId: aktorId,
      tilordnetRessurs: 'Z990002',
    };
    await this.as('person', () => sim.oppgaver.create(jfr));
  }

  /** The service reads all but the last `behind` events, and acts. */
  async work({ echoes = true, behind = 0, creates = undefined as InjectedFault | undefined } = {}) {
    const { p } = this;
    for (const [truth, record] of this.topic.splice(0, this.topic.length - behind)) {
      truth.told = record.timestamp.getTime();
      await p.receive(record);
    }
    if (echoes) await p.receive(...p.echoes.splice(0));
    p.time.now = addMilliseconds(p.time.now, 2 * MINUTE);
    if (creates) p.sim.faults.set('oppgave', { ...creates, only: 'POST' });
    await p.work();
    p.sim.faults.clear();
    this.seen.failedCreates = p.sim.faults.met.oppgave ?? 0;
  }

  async play(steps: (typeof step extends fc.Arbitrary<infer Step> ? Step : never)[]) {
    const { p } = this;
    for (const step of steps) {
      if (step.do === 'work') await this.work(step);
      if (step.do === 'event') await this.event(this.posts[step.post], step.event, step.missed);
      if (step.do === 'caseworker') await this.caseworker(this.posts[step.post], step.change, step.missed);
      if (step.do === 'soknadsoppgave') await this.as('person', () => this.soknader.caseworker(step));
      if (step.do === 'jfrByHand') await this.jfrByHand(this.posts[step.post], step.event);
      if (step.do === 'soknadsoppgaveByHand') await this.as('person', () => this.soknader.makeByHand(step));
      if (step.do === 'soknad') {
        const record = this.soknader.message(step);
        this.topic.push([this.soknader, record]);
        if (this.oldRuns && !step.missed) await this.as('old', () => this.soknader.old(record));
      }
      if (step.do === 'closeBehSak')
        for (const { id, versjon } of behSaker(p.sim, this.posts[step.post].id))
          if (versjon === 1) await p.sim.oppgaver.change(id, CLOSED);
    }
  }
}

test("through a shadow, a take-over and a restore, no write undoes a person's later change, no mottatt post lacks its JFR, and each open søknad alone has its one oppgave", async () => {
  const { p } = current;
  let next = 30_000_000;
  const seen = {
    tildeltEnhetsnr: 0,
    aktoerId: 0,
    kept: 0,
    letGo: 0,
    withJfr: 0,
    journalfoert: 0,
    failedCreates: 0,
    jfrByHand: 0,
  };
  const seenOfSoknader = {
    soknadOpen: 0,
    soknadEnded: 0,
    broughtBack: 0,
    followed: 0,
    handedOver: 0,
    soknadsoppgaveByHand: 0,
  };

  await fc.assert(
    fc.asyncProperty(
      fc.tuple(phase, phase, phase, phase),
      fc.boolean(),
      async ([shadow, live, lost, after], flat) => {
        const game = new Game(
          p,
          [0, 1, 2].map(() => new Truth(`BID-${++next}`)),
          new SoknadGame(p, next, seenOfSoknader),
          seen,
        );
        p.echoAs = flat ? p.flat : p.nested;

        await p.flow.start({ shadow: true });
        await game.play(shadow);
        expect(p.writes()).toEqual([]);
        game.oldRuns = false;
        await p.fortsett();
        await game.play(live);
        const restore = await p.backup();
        await game.play(lost);
        await restore();
        await p.fortsett();
        await game.play(after);
        await game.work();
        await p.replayAll();
        game.soknader.expectInStep();
        for (const { id } of game.posts) await p.order(id, 'kontroller');

        expect([game.faults, await p.sql('SELECT aarsak FROM dead_letter_kafka')]).toEqual([[], []]);
        for (const { id, mottatt, journalfoert, letGo, sent, set } of game.posts) {
          const withJfr = mottatt && letGo < sent;
          expect([id, openJfr(p.sim, id).length, behSaker(p.sim, id).length]).toEqual([
            id,
            Number(withJfr),
            Number(journalfoert),
          ]);
          seen.withJfr += Number(withJfr);
          seen.letGo += Number(mottatt && !withJfr);
          seen.journalfoert += Number(journalfoert);
          seen.kept += Number(withJfr && FIELDS.some((field) => set[field] > sent));
        }
        p.writes();
      },
    ),
    { ...seeded(Number(process.env.RUNS ?? 40)), endOnFailure: true },
  );
  expect(Math.min(...Object.values({ ...seen, ...seenOfSoknader }))).toBeGreaterThan(5);
}, 600_000);
