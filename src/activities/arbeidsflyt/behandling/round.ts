// One round of a behandling's pass: it reads Oppgave, makes and closes oppgaver, and then moves those that are open.

import {
  isBehandleDokument,
  planBehandleDokument,
} from '../../../domain/arbeidsflyt/behandling/behandle-dokument';
import { planFollowing } from '../../../domain/arbeidsflyt/behandling/following';
import { planHandOver } from '../../../domain/arbeidsflyt/behandling/hand-over';
import type { SoknadContext } from '../../../domain/arbeidsflyt/behandling/look-ups';
import { hasMessageInPass, type Occasion } from '../../../domain/arbeidsflyt/behandling/part';
import { reconcileParts } from '../../../domain/arbeidsflyt/behandling/reconcile';
import { type Behandling, isBehandlingStopped } from '../../../domain/arbeidsflyt/behandling/state';
import { readingEntries } from '../../../domain/arbeidsflyt/behandling/timeline';
import { BEHANDLING_LEDGER, type BehandlingWrite } from '../../../domain/arbeidsflyt/behandling/transitions';
import type { Message } from '../../../domain/arbeidsflyt/fate';
import { documentNotes } from '../../../domain/arbeidsflyt/shared/beskrivelse';
import type { Oppgave } from '../../../domain/arbeidsflyt/shared/oppgave';
import { remarkEntries } from '../../../domain/arbeidsflyt/shared/timeline';
import { enteredDocuments } from '../../../store/arbeidsflyt/journalpost/stored';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import { passOnUnlessOwned } from '../changed-hands';
import type { Dependencies } from '../dependencies';
import type { Refusal, WriteReport } from '../engine/outlet';
import { mayBeHandled, type Pass } from '../engine/recipient';
import { inBatches, read } from './read';

function occasionOf(messages: readonly Message[]): Occasion {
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

export class Round {
  /** Why the round ended early, if it did. */
  stop: WriteReport['stop'];
  readonly refusals: Refusal[] = [];
  bbmFailure?: Error;
  private oppgaver: Oppgave[] = [];
  private readonly occasion: Occasion;

  constructor(
    private readonly dependencies: Dependencies,
    private readonly stored: Stored<Behandling>,
    private readonly pass: Pass,
    private readonly context: SoknadContext,
  ) {
    this.occasion = occasionOf(pass.messages);
  }

  async run(): Promise<void> {
    const { messages } = this.pass;
    const { unknownUntil } = this.context;
    const { behandling, oppgaver } = await read(this.dependencies, this.stored.state, {
      occasion: this.occasion,
      unknownUntil,
      named: messages.flatMap(({ melding }) => ('oppgaveId' in melding ? melding.oppgaveId : [])),
      mayBeHandled: messages.some((message) => mayBeHandled(message, { unknownUntil })),
    });
    this.oppgaver = oppgaver;
    await passOnUnlessOwned(this.dependencies, this.stored.id, messages, oppgaver);
    await this.stored.saveIfChanged(behandling, readingEntries(this.stored.state, behandling, oppgaver));

    const allMade = await this.makeAndClose();
    await this.closeBehandleDokument();
    // A move is not done while an oppgave may yet be made, or that oppgave would miss it.
    const allExist = allMade && this.context.failures.length === 0 && !this.pass.more;
    if (!isBehandlingStopped(this.stored.state)) await this.move(allExist);
  }

  /** Each batch of parts is looked up and written before the next, so that a later failure loses none of it. */
  private async makeAndClose(): Promise<boolean> {
    let allMade = true;
    for (const parts of inBatches(Object.values(this.stored.state.deler))) {
      if (this.stop) break;
      const plan = await reconcileParts(this.stored.state, parts, this.oppgaver, this.occasion, this.context);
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
      .flatMap(({ beskrivelse }) => documentNotes(beskrivelse))
      .flatMap(({ post }) => post ?? []);
    const entered = await enteredDocuments(this.dependencies.db.sql, posts);
    await this.carryOut(state, planBehandleDokument(parts, oppgaver, entered));
  }

  private async move(allExist: boolean): Promise<void> {
    const { stored } = this;
    // A move that Oppgave has refused is given up once its dead letter has been deleted.
    const givenUp = this.pass.messages.every(({ role }) => role === 'live') ? stored.state.avviste : [];
    for (const rule of [planFollowing, planHandOver]) {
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
  private async carryOut(behandling: Behandling, writes: BehandlingWrite[]): Promise<boolean> {
    const { stored, context } = this;
    await stored.saveIfChanged(behandling, remarkEntries(context.remarks));
    context.remarks.clear();
    const report = await this.pass.outlet.write(writes, { stored, ledger: BEHANDLING_LEDGER });
    const untouched = this.oppgaver.filter(({ id }) => !report.oppgaver.some((written) => written.id === id));
    this.oppgaver = [...untouched, ...report.oppgaver];
    this.refusals.push(...report.refusals);
    this.stop = report.stop;
    return report.isComplete;
  }
}
