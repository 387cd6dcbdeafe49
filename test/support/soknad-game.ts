import fc from 'fast-check';
import { simulateOldBehandlingHandler } from '../../src/local/simulator/bidrag-arbeidsflyt';
import type { SimOppgave } from '../../src/local/simulator/oppgave';
import type { KafkaRecord } from '../../src/kafka/types';
import { behandlingEvent, FORDELING, linje, openFor } from './behandlinger';
import type { Passes } from './passes';

export type Actor = 'service' | 'person' | 'old';

const which = fc.nat(1);

/** `joins` makes the two søknader one behandling, and `missed` is by the old application. */
export const soknadStep = fc.oneof(
  fc.record({
    do: fc.constant('soknad' as const),
    which,
    status: fc.constantFrom(...Array(16).fill('UNDER_BEHANDLING'), 'VEDTAK_FATTET', 'TRUKKET'),
    joins: fc.boolean(),
    fordeling: fc.constantFrom(false, false, false, true),
    missed: fc.boolean(),
  }),
  fc.record({ do: fc.constant('soknadsoppgaveByHand' as const), which }),
  fc.record({
    do: fc.constant('soknadsoppgave' as const),
    which,
    change: fc.constantFrom<object>(
      { status: 'FERDIGSTILT' },
      { status: 'FERDIGSTILT', tildeltEnhetsnr: '2103' },
      { tildeltEnhetsnr: '4817' },
      { tildeltEnhetsnr: '4833' },
      { tilordnetRessurs: 'Z990002' },
      { beskrivelse: 'Ringt' },
    ),
  }),
);

export type SoknadStep = typeof soknadStep extends fc.Arbitrary<infer Step> ? Step : never;

const FIELDS = ['tildeltEnhetsnr', 'tilordnetRessurs'] as const;

/** Two søknader that may become one behandling, and what has really happened to them, kept apart from the service. */
export class SoknadGame {
  readonly faults: string[] = [];
  /** When the newest message that the service has been given was sent. */
  told = 0;
  private joined = false;
  private readonly soknader;

  constructor(
    private readonly p: Passes,
    private readonly first: number,
    private readonly seen: Record<string, number>,
  ) {
    this.soknader = [first, first + 1].map((id) => ({
      id,
      status: undefined as string | undefined,
      oppgave: undefined as SimOppgave | undefined,
      /** When a person last set each field, and last moved it. */
      set: { tildeltEnhetsnr: 0, tilordnetRessurs: 0 },
      moved: 0,
      enheter: new Set<unknown>(),
    }));
  }

  /** A write of the service's may change what a person has set only for a later message, or the other's later transfer. */
  watch(oppgave: SimOppgave, actor: Actor) {
    const soknad = this.soknader.find(({ id }) => String(id) === oppgave.metadata?.SOKNAD_ID);
    if (!soknad) return;
    const other = this.soknader.find((one) => one !== soknad)!;
    const now = this.p.time.now.getTime();
    if (openFor(this.p.sim, soknad.id).length > 1) this.faults.push(`${soknad.id} was doubled`);
    const moved = oppgave.tildeltEnhetsnr !== soknad.oppgave?.tildeltEnhetsnr;
    if (actor === 'service' && soknad.oppgave && oppgave.versjon === 1) this.seen.broughtBack++;
    if (actor === 'service' && oppgave.versjon > 1 && moved)
      this.seen[oppgave.tilordnetRessurs ? 'handedOver' : 'followed']++;
    if (actor === 'person' && moved && oppgave.versjon > 1) soknad.moved = now;
    for (const field of FIELDS.filter((field) => oppgave[field] !== soknad.oppgave?.[field])) {
      if (actor === 'service' && soknad.set[field] > Math.max(this.told, other.moved))
        this.faults.push(`${soknad.id}: ${field} was undone`);
      soknad.set[field] = actor === 'person' ? now : 0;
    }
    soknad.oppgave = oppgave;
    soknad.enheter.add(oppgave.tildeltEnhetsnr);
  }

  /** A søknad that has ended stays so. */
  message({ which, status, joins, fordeling }: Extract<SoknadStep, { do: 'soknad' }>): KafkaRecord {
    const soknad = this.soknader[which];
    if ((soknad.status ?? 'UNDER_BEHANDLING') === 'UNDER_BEHANDLING') soknad.status = status;
    this.joined ||= joins;
    if (this.joined && fordeling) this.p.sim.state.soknader.behandlinger[this.first] = FORDELING;
    const barn = (this.joined ? this.soknader : [soknad]).map((one) =>
      linje(one.id, { status: (one.status ??= 'UNDER_BEHANDLING') }),
    );
    const fields = { behandlingsid: this.joined ? this.first : null, barn };
    return this.p.record('behandling', behandlingEvent(this.p.sim, soknad.id, fields));
  }

  old = (record: KafkaRecord) =>
    simulateOldBehandlingHandler(record.value, this.p.sim.oppgaver, this.p.sim.state);

  async caseworker({ which, change }: Extract<SoknadStep, { do: 'soknadsoppgave' }>) {
    const { p } = this;
    const soknad = this.soknader[which];
    // No reading shows a move back to an earlier enhet, so the events of such a move do not lag here.
    const onlyEventsShow = 'tildeltEnhetsnr' in change && soknad.enheter.has(change.tildeltEnhetsnr);
    for (const { id } of openFor(p.sim, soknad.id)) await p.sim.oppgaver.change(id, change);
    if (onlyEventsShow) await p.receive(...p.echoes.splice(0));
  }

  /** A caseworker makes the oppgave that an open søknad lacks. */
  async makeByHand({ which }: { which: number }) {
    const { id, status, oppgave } = this.soknader[which];
    if (status !== 'UNDER_BEHANDLING' || oppgave) return;
    this.seen.soknadsoppgaveByHand++;
    await this.p.sim.oppgaver.create({
      oppgavetype: 'BEH_SAK',
      saksreferanse: String(id),
      tildeltEnhetsnr: '2103',
      tilordnetRessurs: 'Z990004',
      opprettetAv: 'Z990004',
      metadata: { SOKNAD_ID: String(id), BEHANDLING_ID: this.joined ? String(this.first) : undefined },
    });
  }

  expectInStep() {
    const open = this.soknader.map(({ id }) => [id, openFor(this.p.sim, id).length]);
    expect([this.faults, open]).toEqual([
      [],
      this.soknader.map(({ id, status }) => [id, Number(status === 'UNDER_BEHANDLING')]),
    ]);
    for (const { status } of this.soknader)
      this.seen[status === 'UNDER_BEHANDLING' ? 'soknadOpen' : 'soknadEnded']++;
  }
}
