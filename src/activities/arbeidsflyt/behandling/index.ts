// The recipient for one behandling: from its messages, to one open oppgave for each søknad and sak that needs one.

import { createSoknadLookUps, type SoknadHttpClients } from '../../../clients/arbeidsflyt/soknad';
import { soknadAndBehandlingKeysInEvent } from '../../../domain/arbeidsflyt/behandling/event';
import type { SoknadDecisionContext } from '../../../domain/arbeidsflyt/behandling/look-ups';
import {
  mergeBehandlingEvent,
  orderPendingHandOvers,
  withRememberedSoknadFacts,
} from '../../../domain/arbeidsflyt/behandling/merge';
import { type BehandlingState, sakerInBehandling } from '../../../domain/arbeidsflyt/behandling/state';
import { behandlingEventTimelineEntry } from '../../../domain/arbeidsflyt/behandling/timeline';
import {
  recordOppgaveEventInBehandling,
  withRefusedOppgaveMoves,
} from '../../../domain/arbeidsflyt/behandling/transitions';
import type { InboxMessage, PossiblyFinalError } from '../../../domain/arbeidsflyt/fate';
import { isCheckRequest } from '../../../domain/arbeidsflyt/recipients';
import type { EpochMillis } from '../../../domain/arbeidsflyt/common/time';
import type { RecipientTimelineEntry } from '../../../domain/arbeidsflyt/common/timeline';
import { Failure } from '../../../runtime/failure';
import {
  assignSoknadKeysToRecipients,
  loadPermanentSoknadFacts,
} from '../../../store/arbeidsflyt/behandling/owners';
import { loadBehandling } from '../../../store/arbeidsflyt/behandling/stored';
import { ConcurrentSaveFailure } from '../../../store/arbeidsflyt/inbox';
import type { StoredRecipientState } from '../../../store/arbeidsflyt/stored';
import { firstStartWithSoknader } from '../../../store/flow-state';
import { currentWorkContext } from '../../../telemetry/work';
import { type RecipientDependencies, newDecisionContext } from '../dependencies';
import { refusedOppgaveIds, type RefusedOppgaveWrite, retryOnOppgaveConflict } from '../engine/outlet';
import {
  type RecipientActionResult,
  type RecipientPassInput,
  type LoadedRecipient,
  type RecipientLoader,
} from '../engine/recipient';
import { runWithSakLeases } from '../engine/sak-lease';
import { BehandlingSyncRound } from './round';

export const behandlingRecipientLoader = (
  dependencies: RecipientDependencies,
  services: SoknadHttpClients,
): RecipientLoader => ({
  async load(mottaker) {
    const { db, clock } = dependencies;
    const stored = await loadBehandling(db.sql, mottaker, clock);
    if (!stored) return formerRecipient(dependencies, mottaker);
    return new BehandlingRecipient(dependencies, services, stored, await firstStartWithSoknader(db.sql));
  },
});

/** It was joined with another, or erased, while a message was on its way. That goes on to the present owner. */
const formerRecipient = (dependencies: RecipientDependencies, mottaker: string): LoadedRecipient => ({
  async merge() {
    const [owner] = await assignSoknadKeysToRecipients(dependencies, [[mottaker]]);
    if (owner === mottaker) throw new ConcurrentSaveFailure();
    return owner;
  },
  act: () => Promise.resolve({}),
});

class BehandlingRecipient implements LoadedRecipient {
  private readonly failed = new Map<InboxMessage, PossiblyFinalError>();

  constructor(
    private readonly dependencies: RecipientDependencies,
    private readonly services: SoknadHttpClients,
    private readonly stored: StoredRecipientState<BehandlingState>,
    private readonly firstStart: EpochMillis,
  ) {}

  async merge(messages: readonly InboxMessage[]): Promise<undefined> {
    const keys = await loadPermanentSoknadFacts(this.dependencies.db.sql, this.stored.id);
    let behandling = withRememberedSoknadFacts(this.stored.state, keys);
    const lines: RecipientTimelineEntry[] = [];
    const work = currentWorkContext.getStore();
    for (const message of messages) {
      const { melding, stempel, tid, fresh } = message;
      if (melding.kind === 'oppgave') behandling = recordOppgaveEventInBehandling(behandling, melding);
      if (isCheckRequest(melding)) behandling = orderPendingHandOvers(behandling);
      if (melding.kind !== 'behandling') continue;
      // A dead letter's payload can be corrected. Its replay finds the right recipient.
      if (soknadAndBehandlingKeysInEvent(melding).some((key) => !keys.has(key))) {
        this.failed.set(
          message,
          new Failure('PAYLOAD_CHANGED', 'it names a søknad or behandling that is not here'),
        );
        continue;
      }
      if (fresh)
        lines.push(behandlingEventTimelineEntry(behandling, { event: melding, stamp: stempel, at: tid }));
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

  async act(pass: RecipientPassInput): Promise<RecipientActionResult> {
    const { dependencies, stored, failed } = this;
    const holder = { sql: dependencies.db.sql, recipientId: stored.id, outlet: pass.outlet };
    let refusals: RefusedOppgaveWrite[] = [];
    const makeRound = async (): Promise<RecipientActionResult | 'conflict'> => {
      const context = this.newContext(pass);
      const round = new BehandlingSyncRound(dependencies, stored, pass, context);
      ({ refusals } = round);
      await round.run();
      if (round.stop) return round.stop === 'conflict' ? 'conflict' : { unfinished: true };
      for (const message of pass.messages)
        if (round.bbmFailure && isCheckRequest(message.melding)) failed.set(message, round.bbmFailure);
      return { failure: context.failures[0] };
    };
    // A journalføring must not make a "Behandle dokument" beside a søknadsoppgave that is just being made.
    const acted = await runWithSakLeases(holder, sakerInBehandling(stored.state), () =>
      retryOnOppgaveConflict(makeRound),
    ).catch((error: unknown): RecipientActionResult => {
      if (error instanceof ConcurrentSaveFailure) throw error;
      return { failure: error as Error };
    });
    // After a failure the messages are tried again, so no dead letter stands for the refusals.
    const refusedIds = acted?.failure ? [] : refusedOppgaveIds(refusals);
    return {
      ...(acted ?? { unfinished: true }),
      failed,
      refusals: refusals.map(({ error }) => error),
      save: (sql) => stored.save(withRefusedOppgaveMoves(stored.state, refusedIds), { sql }),
    };
  }

  private newContext(pass: RecipientPassInput): SoknadDecisionContext {
    const context = newDecisionContext(this.dependencies);
    const { firstStart } = this;
    const unknownUntil = Math.max(pass.unknownUntil, firstStart);
    return { ...context, ...createSoknadLookUps(this.services, context.remarks), firstStart, unknownUntil };
  }
}
