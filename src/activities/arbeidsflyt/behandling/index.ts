// The recipient for one behandling: from its messages, to one open oppgave for each søknad and sak that needs one.

import { soknadClients, type SoknadServices } from '../../../clients/arbeidsflyt/soknad';
import { keysInEvent } from '../../../domain/arbeidsflyt/behandling/event';
import type { SoknadContext } from '../../../domain/arbeidsflyt/behandling/look-ups';
import {
  mergeBehandlingEvent,
  orderPendingHandOvers,
  withNewKeys,
} from '../../../domain/arbeidsflyt/behandling/merge';
import { type Behandling, sakerIn } from '../../../domain/arbeidsflyt/behandling/state';
import { messageEntry } from '../../../domain/arbeidsflyt/behandling/timeline';
import { noteOppgaveEvent, withRefusedMoves } from '../../../domain/arbeidsflyt/behandling/transitions';
import type { Message, Setback } from '../../../domain/arbeidsflyt/fate';
import { isCheckRequest } from '../../../domain/arbeidsflyt/recipients';
import type { Instant } from '../../../domain/arbeidsflyt/shared/time';
import type { TimelineEntry } from '../../../domain/arbeidsflyt/shared/timeline';
import { Failure } from '../../../runtime/failure';
import { claim, keysOf } from '../../../store/arbeidsflyt/behandling/owners';
import { loadBehandling } from '../../../store/arbeidsflyt/behandling/stored';
import { Overtaken } from '../../../store/arbeidsflyt/inbox';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import { firstStartWithSoknader } from '../../../store/flow-state';
import { currentWork } from '../../../telemetry/work';
import { type Dependencies, newContext } from '../dependencies';
import { idsIn, type Refusal, untilNoConflict } from '../engine/outlet';
import { type Acted, type Pass, type Recipient, type RecipientKind } from '../engine/recipient';
import { underLease } from '../engine/sak-lease';
import { Round } from './round';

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
    const [owner] = await claim(dependencies, [[mottaker]]);
    if (owner === mottaker) throw new Overtaken();
    return owner;
  },
  act: () => Promise.resolve({}),
});

class BehandlingRecipient implements Recipient {
  private readonly failed = new Map<Message, Setback>();

  constructor(
    private readonly dependencies: Dependencies,
    private readonly services: SoknadServices,
    private readonly stored: Stored<Behandling>,
    private readonly firstStart: Instant,
  ) {}

  async merge(messages: readonly Message[]): Promise<undefined> {
    const keys = await keysOf(this.dependencies.db.sql, this.stored.id);
    let behandling = withNewKeys(this.stored.state, keys);
    const lines: TimelineEntry[] = [];
    const work = currentWork.getStore();
    for (const message of messages) {
      const { melding, stempel, tid, fresh } = message;
      if (melding.kind === 'oppgave') behandling = noteOppgaveEvent(behandling, melding);
      if (isCheckRequest(melding)) behandling = orderPendingHandOvers(behandling);
      if (melding.kind !== 'behandling') continue;
      // A dead letter's payload can be corrected. Its replay finds the right recipient.
      if (keysInEvent(melding).some((key) => !keys.has(key))) {
        this.failed.set(
          message,
          new Failure('PAYLOAD_CHANGED', 'it names a søknad or behandling that is not here'),
        );
        continue;
      }
      if (fresh) lines.push(messageEntry(behandling, { event: melding, stamp: stempel, at: tid }));
      behandling = mergeBehandlingEvent(
        behandling,
        { event: melding, stamp: stempel, at: tid },
        this.firstStart,
      );
      if (work) work.correlationId = melding.sporing.correlationId;
    }
    await this.stored.save(behandling, { lines });
    return undefined;
  }

  async act(pass: Pass): Promise<Acted> {
    const { dependencies, stored, failed } = this;
    const holder = { sql: dependencies.db.sql, recipientId: stored.id, outlet: pass.outlet };
    let refusals: Refusal[] = [];
    const makeRound = async (): Promise<Acted | 'conflict'> => {
      const context = this.newContext(pass);
      const round = new Round(dependencies, stored, pass, context);
      ({ refusals } = round);
      await round.run();
      if (round.stop) return round.stop === 'conflict' ? 'conflict' : { unfinished: true };
      for (const message of pass.messages)
        if (round.bbmFailure && isCheckRequest(message.melding)) failed.set(message, round.bbmFailure);
      return { failure: context.failures[0] };
    };
    // A journalføring must not make a "Behandle dokument" beside a søknadsoppgave that is just being made.
    const acted = await underLease(holder, sakerIn(stored.state), () => untilNoConflict(makeRound)).catch(
      (error: unknown): Acted => {
        if (error instanceof Overtaken) throw error;
        return { failure: error as Error };
      },
    );
    // After a failure the messages are tried again, so no dead letter stands for the refusals.
    const refusedIds = acted?.failure ? [] : idsIn(refusals);
    return {
      ...(acted ?? { unfinished: true }),
      failed,
      refusals: refusals.map(({ error }) => error),
      save: (sql) => stored.save(withRefusedMoves(stored.state, refusedIds), { sql }),
    };
  }

  private newContext(pass: Pass): SoknadContext {
    const context = newContext(this.dependencies);
    const { firstStart } = this;
    const unknownUntil = Math.max(pass.unknownUntil, firstStart);
    return { ...context, ...soknadClients(this.services, context.remarks), firstStart, unknownUntil };
  }
}
