// The recipient for one behandling: from its messages, to one open oppgave for each søknad and sak that needs one.

import { soknadClients, type SoknadServices } from '../../../clients/arbeidsflyt/soknad';
import { keysInEvent } from '../../../domain/arbeidsflyt/behandling/event';
import type { SoknadContext } from '../../../domain/arbeidsflyt/behandling/look-ups';
import { planFollowing, planHandOver } from '../../../domain/arbeidsflyt/behandling/moves';
import { type Occasion, reconcileBehandling } from '../../../domain/arbeidsflyt/behandling/reconcile';
import { type Behandling, sakerIn } from '../../../domain/arbeidsflyt/behandling/state';
import { messageEntry, readingEntries } from '../../../domain/arbeidsflyt/behandling/timeline';
import {
  mergeBehandlingEvent,
  noteOppgaveEvent,
  orderPendingHandOvers,
  withNewKeys,
  withRefusedMoves,
} from '../../../domain/arbeidsflyt/behandling/transitions';
import type { Message, Setback } from '../../../domain/arbeidsflyt/fate';
import type { Instant } from '../../../domain/arbeidsflyt/shared/time';
import { remarkEntries, type TimelineEntry } from '../../../domain/arbeidsflyt/shared/timeline';
import { Failure } from '../../../runtime/failure';
import { claim, keysOf } from '../../../store/arbeidsflyt/behandling/owners';
import { loadBehandling } from '../../../store/arbeidsflyt/behandling/stored';
import { Overtaken } from '../../../store/arbeidsflyt/inbox';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import { firstStartWithSoknader } from '../../../store/flyt';
import { currentWork } from '../../../telemetry/work';
import { type Dependencies, newContext } from '../dependencies';
import { untilNoConflict } from '../engine/outlet';
import { type Acted, mayBeHandled, type Pass, type Recipient, type RecipientKind } from '../engine/recipient';
import { underLease } from '../engine/sak-lease';
import { read } from './read';
import { write, type BehandlingWritten } from './write';

export const behandlinger = (dependencies: Dependencies, services: SoknadServices): RecipientKind => ({
  async load(mottaker) {
    const { db, clock } = dependencies;
    const stored = await loadBehandling(db.sql, mottaker, clock);
    if (!stored) return formerRecipient(dependencies, mottaker);
    return new BehandlingRecipient(dependencies, services, stored, await firstStartWithSoknader(db.sql));
  },
});

/** It was joined with another, or erased, while a message was on its way. That goes on to the present owner. */
const formerRecipient = (dependencies: Dependencies, mottaker: string): Recipient => ({
  async merge() {
    const [eier] = await claim(dependencies, [[mottaker]]);
    if (eier === mottaker) throw new Overtaken();
    return eier;
  },
  act: () => Promise.resolve({}),
});

function occasionOf(messages: readonly Message[]): Occasion {
  const has = (kind: string): boolean => messages.some(({ melding }) => melding.kind === kind);
  return {
    meldinger: messages.flatMap(({ melding, stempel }) => (melding.kind === 'behandling' ? stempel : [])),
    kontroll: has('kontroller') || has('synkroniser'),
    synkroniser: has('synkroniser'),
    gjenopprett: messages.flatMap(({ melding }) => (melding.kind === 'gjenopprett' ? melding.oppgaveId : [])),
  };
}

class BehandlingRecipient implements Recipient {
  private readonly failed = new Map<Message, Setback>();

  constructor(
    private readonly dependencies: Dependencies,
    private readonly services: SoknadServices,
    private readonly stored: Stored<Behandling>,
    private readonly foersteStart: Instant,
  ) {}

  async merge(messages: readonly Message[]): Promise<undefined> {
    const noekler = await keysOf(this.dependencies.db.sql, this.stored.id);
    let behandling = withNewKeys(this.stored.state, noekler);
    const linjer: TimelineEntry[] = [];
    const work = currentWork.getStore();
    for (const message of messages) {
      const { melding, stempel, tid, fresh } = message;
      if (melding.kind === 'oppgave') behandling = noteOppgaveEvent(behandling, melding);
      if (melding.kind === 'kontroller' || melding.kind === 'synkroniser')
        behandling = orderPendingHandOvers(behandling);
      if (melding.kind !== 'behandling') continue;
      // A dead letter's payload can be corrected. Its replay finds the right recipient.
      if (keysInEvent(melding).some((noekkel) => !noekler.has(noekkel))) {
        this.failed.set(
          message,
          new Failure('PAYLOAD_CHANGED', 'it names a søknad or behandling that is not here'),
        );
        continue;
      }
      if (fresh) linjer.push(messageEntry(behandling, { melding, stempel, tid }));
      behandling = mergeBehandlingEvent(behandling, { melding, stempel, tid }, this.foersteStart);
      if (work) work.correlationId = melding.sporing.correlationId;
    }
    await this.stored.save(behandling, { lines: linjer });
    return undefined;
  }

  async act(pass: Pass): Promise<Acted> {
    const { dependencies, stored } = this;
    const refused: BehandlingWritten['refused'] = [];
    // A journalføring must not make a "Behandle dokument" beside a søknadsoppgave that is just being made.
    const acted = await underLease(dependencies.db.sql, sakerIn(stored.state), stored.id, () =>
      untilNoConflict(() => this.bringInStep(pass, refused)),
    ).catch((error: unknown): Acted => {
      if (error instanceof Overtaken) throw error;
      return { failure: error as Error };
    });
    // A failure keeps the messages from being parked for the refusals.
    const avviste = acted?.failure ? [] : refused.flatMap(({ id }) => id ?? []);
    return {
      ...(acted ?? { unfinished: true }),
      failed: this.failed,
      refusals: refused.map(({ error }) => error),
      save: (sql) => stored.save(withRefusedMoves(stored.state, avviste), { sql }),
    };
  }

  /** Makes and closes oppgaver, and then moves those that are open. `refused` is for this reading alone. */
  private async bringInStep(
    { messages, more, outlet, ...times }: Pass,
    refused: BehandlingWritten['refused'],
  ): Promise<Acted | 'conflict'> {
    const { stored } = this;
    const anledning = occasionOf(messages);
    const context = this.newContext(times.unknownUntil);
    const { ukjentTil } = context;
    const reading = await read(this.dependencies, stored.state, {
      anledning,
      ukjentTil,
      named: messages.flatMap(({ melding }) => ('oppgaveId' in melding ? melding.oppgaveId : [])),
      kanskjeGjort: messages.some((message) => mayBeHandled(message, { unknownUntil: ukjentTil })),
    });
    const takeMerknader = (): TimelineEntry[] => {
      const linjer = remarkEntries(context.merknader);
      context.merknader.clear();
      return linjer;
    };

    const plan = await reconcileBehandling(reading.behandling, reading.oppgaver, anledning, context);
    const funn = readingEntries(stored.state, reading.behandling, reading.oppgaver);
    await stored.save(plan.behandling, { lines: [...funn, ...takeMerknader()] });
    let written = await write(stored, outlet, reading.oppgaver, [...plan.opprett, ...plan.lukk]);
    refused.splice(0, Infinity, ...written.refused);
    // An oppgave that is yet to be made must not miss its move.
    const allExist = written.whole && context.failures.length === 0 && !more;

    // The moves that Oppgave has refused are given up when their dead letters have been deleted.
    const oppgitte = messages.every(({ role }) => role === 'live') ? stored.state.avviste : [];
    for (const regel of [planFollowing, planHandOver]) {
      if (written.stop) break;
      const { behandling, endringer, fullfoert } = await regel(stored.state, written.oppgaver, context);
      await stored.saveIfChanged(behandling, takeMerknader());
      const moves = endringer.filter(({ patch }) => !oppgitte.includes(patch.id));
      written = await write(stored, outlet, written.oppgaver, moves);
      refused.push(...written.refused);
      if (allExist && written.whole && !written.stop) await stored.saveIfChanged(fullfoert(stored.state));
    }
    if (written.stop) return written.stop === 'conflict' ? 'conflict' : { unfinished: true };

    const checks = messages.filter(
      ({ melding }) => melding.kind === 'kontroller' || melding.kind === 'synkroniser',
    );
    for (const check of checks) if (plan.ubesvart) this.failed.set(check, plan.ubesvart);
    return { failure: context.failures[0] };
  }

  private newContext(unknownUntil: Instant): SoknadContext {
    const context = newContext(this.dependencies);
    const { foersteStart } = this;
    const ukjentTil = Math.max(unknownUntil, foersteStart);
    return { ...context, ...soknadClients(this.services, context.merknader), foersteStart, ukjentTil };
  }
}
