// One round of a behandling's pass: it reads Oppgave, makes and closes oppgaver, and then moves those that are open.

import {
  isBehandleDokument,
  decideBehandleDokumentCloses,
} from '../../../domain/arbeidsflyt/behandling/behandle-dokument';
import { decideMovesAfterTransfer } from '../../../domain/arbeidsflyt/behandling/following';
import { decideHandOverMoves } from '../../../domain/arbeidsflyt/behandling/hand-over';
import type { SoknadDecisionContext } from '../../../domain/arbeidsflyt/behandling/look-ups';
import { hasMessageInPass, type BehandlingPassTrigger } from '../../../domain/arbeidsflyt/behandling/part';
import { reconcileSoknadParts } from '../../../domain/arbeidsflyt/behandling/reconcile';
import { type BehandlingState, isBehandlingStopped } from '../../../domain/arbeidsflyt/behandling/state';
import { timelineEntriesForReadOppgaver } from '../../../domain/arbeidsflyt/behandling/timeline';
import {
  BEHANDLING_WRITE_RECORDER,
  type SoknadsoppgaveWrite,
} from '../../../domain/arbeidsflyt/behandling/transitions';
import type { InboxMessage } from '../../../domain/arbeidsflyt/fate';
import { parseFiledDocumentNotes } from '../../../domain/arbeidsflyt/common/beskrivelse';
import type { Oppgave } from '../../../domain/arbeidsflyt/common/oppgave';
import { remarkTimelineEntries } from '../../../domain/arbeidsflyt/common/timeline';
import { loadNotedDocumentFilingTimes } from '../../../store/arbeidsflyt/journalpost/stored';
import type { StoredRecipientState } from '../../../store/arbeidsflyt/stored';
import { rerouteUnownedOppgaveEvents } from '../changed-hands';
import type { RecipientDependencies } from '../dependencies';
import type { RefusedOppgaveWrite, OutletWriteReport } from '../engine/outlet';
import { mayAlreadyBeHandled, type RecipientPassInput } from '../engine/recipient';
import { splitIntoBatches, readBehandlingOppgaver } from './read';

function occasionOf(messages: readonly InboxMessage[]): BehandlingPassTrigger {
  const has = (kind: string): boolean => messages.some(({ melding }) => melding.kind === kind);
  return {
    stamps: messages.flatMap(({ melding, stempel }) => (melding.kind === 'behandling' ? stempel : [])),
    isCheck: has('kontroller') || has('synkroniser'),
    synkroniser: has('synkroniser'),
    copiesWanted: messages.flatMap(({ melding }) =>
      melding.kind === 'gjenopprett' ? melding.oppgaveId : [],
    ),
    newestAt: Math.max(...messages.map(({ tid }) => tid)),
  };
}

export class BehandlingSyncRound {
  /** Why the round ended early, if it did. */
  stop: OutletWriteReport['stop'];
  readonly refusals: RefusedOppgaveWrite[] = [];
  bbmFailure?: Error;
  private oppgaver: Oppgave[] = [];
  private readonly occasion: BehandlingPassTrigger;

  constructor(
    private readonly dependencies: RecipientDependencies,
    private readonly stored: StoredRecipientState<BehandlingState>,
    private readonly pass: RecipientPassInput,
    private readonly context: SoknadDecisionContext,
  ) {
    this.occasion = occasionOf(pass.messages);
  }

  async run(): Promise<void> {
    const { messages } = this.pass;
    const { unknownUntil } = this.context;
    const { behandling, oppgaver } = await readBehandlingOppgaver(this.dependencies, this.stored.state, {
      occasion: this.occasion,
      unknownUntil,
      named: messages.flatMap(({ melding }) => ('oppgaveId' in melding ? melding.oppgaveId : [])),
      mayBeHandled: messages.some((message) => mayAlreadyBeHandled(message, { unknownUntil })),
    });
    this.oppgaver = oppgaver;
    await rerouteUnownedOppgaveEvents(this.dependencies, this.stored.id, messages, oppgaver);
    await this.stored.saveIfChanged(
      behandling,
      timelineEntriesForReadOppgaver(this.stored.state, behandling, oppgaver),
    );

    const allMade = await this.makeAndClose();
    await this.closeBehandleDokument();
    // A move is not done while an oppgave may yet be made, or that oppgave would miss it.
    const allExist = allMade && this.context.failures.length === 0 && !this.pass.more;
    if (!isBehandlingStopped(this.stored.state)) await this.move(allExist);
  }

  /** Each batch of parts is looked up and written before the next, so that a later failure loses none of it. */
  private async makeAndClose(): Promise<boolean> {
    let allMade = true;
    for (const parts of splitIntoBatches(Object.values(this.stored.state.deler))) {
      if (this.stop) break;
      const plan = await reconcileSoknadParts(
        this.stored.state,
        parts,
        this.oppgaver,
        this.occasion,
        this.context,
      );
      this.bbmFailure ??= plan.bbmFailure;
      allMade = (await this.carryOut(plan.behandling, plan.writes)) && allMade;
    }
    return allMade;
  }

  private async closeBehandleDokument(): Promise<void> {
    const { state } = this.stored;
    const parts = Object.values(state.deler).filter((part) => hasMessageInPass(part, this.occasion));
    const oppgaver = this.oppgaver.filter(isBehandleDokument);
    if (this.stop || parts.length === 0 || oppgaver.length === 0) return;
    const posts = oppgaver
      .flatMap(({ beskrivelse }) => parseFiledDocumentNotes(beskrivelse))
      .flatMap(({ post }) => post ?? []);
    const entered = await loadNotedDocumentFilingTimes(this.dependencies.db.sql, posts);
    await this.carryOut(state, decideBehandleDokumentCloses(parts, oppgaver, entered));
  }

  private async move(allExist: boolean): Promise<void> {
    const { stored } = this;
    // A move that Oppgave has refused is given up once its dead letter has been deleted.
    const givenUp = this.pass.messages.every(({ role }) => role === 'live') ? stored.state.avviste : [];
    for (const rule of [decideMovesAfterTransfer, decideHandOverMoves]) {
      if (this.stop) return;
      const { behandling, updates, whenDone } = await rule(stored.state, this.oppgaver, this.context);
      const allMoved = await this.carryOut(
        behandling,
        updates.filter(({ patch }) => !givenUp.includes(patch.id)),
      );
      if (allMoved && allExist) await stored.saveIfChanged(whenDone(stored.state));
    }
  }

  /** Saves what a plan starts from, and makes its writes. Returns whether all of them were made. */
  private async carryOut(behandling: BehandlingState, writes: SoknadsoppgaveWrite[]): Promise<boolean> {
    const { stored, context } = this;
    await stored.saveIfChanged(behandling, remarkTimelineEntries(context.remarks));
    context.remarks.clear();
    const report = await this.pass.outlet.write(writes, { stored, ledger: BEHANDLING_WRITE_RECORDER });
    const untouched = this.oppgaver.filter(({ id }) => !report.oppgaver.some((written) => written.id === id));
    this.oppgaver = [...untouched, ...report.oppgaver];
    this.refusals.push(...report.refusals);
    this.stop = report.stop;
    return report.isComplete;
  }
}
