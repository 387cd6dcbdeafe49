// The one way to write to Oppgave. For each write the outlet notes the intention in the recipient's state, makes the
// call, and adopts the answer. So an oppgave becomes ours only here, when Oppgave has answered that it is.

import { type BidragHttpClients, isEnhetClosedNow } from '../../../clients/arbeidsflyt/bidrag';
import type { OppgaveWriter } from '../../../clients/arbeidsflyt/oppgave';
import type { Oppgave } from '../../../domain/arbeidsflyt/common/oppgave';
import {
  type RecipientTimelineEntry,
  timelineEntryForShadowWrite,
  timelineEntryForWrite,
} from '../../../domain/arbeidsflyt/common/timeline';
import type {
  OppgaveWriteRecorder,
  OppgaveWrite,
  OppgaveWriteResult,
} from '../../../domain/arbeidsflyt/common/writes';
import { Failure, NonRetryableFailure } from '../../../runtime/failure';
import { runAndRecordOwnWrite } from '../../../store/arbeidsflyt/echoes';
import { recordRefusalTextInInbox } from '../../../store/arbeidsflyt/inbox';
import type { StoredRecipientState } from '../../../store/arbeidsflyt/stored';
import type { Database } from '../../../store/database';
import { beginOppgaveWriteIfAllowed } from '../../../store/flow-state';
import { log } from '../../../telemetry/log';
import { metrics } from '../../../telemetry/metrics';
import { currentWorkContext } from '../../../telemetry/work';

/** A recipient's stored state, and how writes are recorded in it. */
export interface StateWithWriteRecorder<State, W extends OppgaveWrite> {
  stored: StoredRecipientState<State>;
  ledger: OppgaveWriteRecorder<State, W>;
}

export interface RefusedOppgaveWrite {
  /** Absent when it was a new oppgave that Oppgave refused. */
  oppgaveId?: number;
  error: NonRetryableFailure;
}

export const refusedOppgaveIds = (refusals: RefusedOppgaveWrite[]): number[] =>
  refusals.flatMap(({ oppgaveId }) => oppgaveId ?? []);

export interface OutletWriteReport {
  /**
   * Why the remaining writes were not made. After a `conflict` the plan no longer fits what is in Oppgave, so the
   * recipient reads again. After `unfinished` the next pass goes on.
   */
  stop?: 'conflict' | 'unfinished';
  /** Every write was made. In a pause or a shadow none is, and the work then remains to be done. */
  isComplete: boolean;
  /** The oppgaver that were written, as they became. */
  oppgaver: Oppgave[];
  refusals: RefusedOppgaveWrite[];
}

/** `withheld` in a pause or a shadow, and `conflict` when somebody changed the oppgave first or its enhet has been closed. */
type Answer = OppgaveWriteResult | NonRetryableFailure | 'withheld' | 'conflict';

/** After this long a pass leaves its other writes to the next, which reads Oppgave anew. */
const MAX_WRITING_MS = 120_000;
/** One call, and time to store its result. */
const ONE_STEP_MS = 20_000;

const UNASSIGNED = 'Oppgave refused it with its assignee, so it is left unassigned';

/** The same write without its assignee, if it has one. */
function withoutAssignee<W extends OppgaveWrite>(write: W): W | undefined {
  const reason = `${write.reason ?? ''}. ${UNASSIGNED}`;
  if ('patch' in write)
    return write.unassigned && { ...write, patch: write.unassigned, unassigned: undefined, reason };
  const { tilordnetRessurs, ...oppgave } = write.oppgave;
  return tilordnetRessurs ? { ...write, oppgave, reason } : undefined;
}

async function call(writer: OppgaveWriter, write: OppgaveWrite): Promise<Answer> {
  if ('patch' in write) {
    const changed = await writer.patch(write.patch);
    if (!changed) return 'conflict';
    return changed instanceof NonRetryableFailure ? changed : { oppgave: changed, isFromEarlierCall: false };
  }
  const created = await writer.create(write.oppgave, write.uuid);
  return created instanceof NonRetryableFailure
    ? created
    : { oppgave: created.oppgave, isFromEarlierCall: !created.ny };
}

const isWritten = (answer: Answer): answer is OppgaveWriteResult =>
  typeof answer === 'object' && 'oppgave' in answer;

/** Each write raises the version by one. An answer with any other version may show somebody else's change. */
function versionMadeBy(write: OppgaveWrite, answer: Answer): Oppgave | undefined {
  if (!isWritten(answer) || answer.isFromEarlierCall) return undefined;
  const before = 'patch' in write ? write.patch.versjon : 0;
  return answer.oppgave.versjon === before + 1 ? answer.oppgave : undefined;
}

/** The outlet of one pass. Without a writer it is a shadow's, and only lists what it would have written. */
export class OppgaveOutlet {
  readonly wouldHaveWritten: RecipientTimelineEntry[] = [];
  paused = false;
  private firstWriteAt?: number;
  private readonly recheckedEnheter = new Set<string>();

  constructor(
    private readonly db: Database,
    private readonly recipientId: string,
    private readonly writer: OppgaveWriter | null,
    private readonly bidrag: BidragHttpClients,
  ) {}

  /** The pass should begin on no more work, and leave the rest to the next pass. */
  isOutOfTime(): boolean {
    const { deadline = Infinity } = currentWorkContext.getStore() ?? {};
    return Date.now() > Math.min((this.firstWriteAt ?? Infinity) + MAX_WRITING_MS, deadline - ONE_STEP_MS);
  }

  /** Makes the writes in order, and saves the state after each. One that is refused holds up no other. */
  async write<State, W extends OppgaveWrite>(
    writes: W[],
    books?: StateWithWriteRecorder<State, W>,
  ): Promise<OutletWriteReport> {
    const report: OutletWriteReport = { isComplete: true, oppgaver: [], refusals: [] };
    const stopped = (stop: OutletWriteReport['stop']): OutletWriteReport => ({
      ...report,
      isComplete: false,
      stop,
    });
    for (const write of writes) {
      // Every pass makes at least one write, so that the work always gets further.
      if (this.firstWriteAt !== undefined && this.isOutOfTime()) return stopped('unfinished');
      const answer = await this.send(write, books);
      report.isComplete &&= isWritten(answer);
      if (answer === 'conflict') return stopped('conflict');
      if (answer instanceof NonRetryableFailure) {
        report.refusals.push({ oppgaveId: 'patch' in write ? write.patch.id : undefined, error: answer });
        if (write.othersDependOnIt) return stopped('conflict');
      }
      if (!isWritten(answer)) continue;
      report.oppgaver.push(answer.oppgave);
      // What an earlier call made may have been changed or closed since.
      if (answer.isFromEarlierCall) return stopped('conflict');
    }
    return report;
  }

  private async send<State, W extends OppgaveWrite>(
    write: W,
    books?: StateWithWriteRecorder<State, W>,
  ): Promise<Answer> {
    if (!this.writer) {
      this.wouldHaveWritten.push(timelineEntryForShadowWrite(write));
      return 'withheld';
    }
    // The wait for the rate limit comes first, so that no time passes between the check for a pause and the write.
    const writer = this.paused ? this.writer : await this.writer.ready();
    // A pause can begin in the middle of a pass. It then holds for the rest of it, so that no write is skipped.
    this.paused ||= !(await beginOppgaveWriteIfAllowed(this.db, 'arbeidsflyt'));
    if (this.paused) return 'withheld';

    await books?.stored.saveIfChanged(books.ledger.intend(books.stored.state, write));
    const answer = await runAndRecordOwnWrite(
      this.db.sql,
      () => call(writer, write),
      (result) => versionMadeBy(write, result),
    );
    if (isWritten(answer)) await this.adopt(write, answer, books);
    if (!(answer instanceof NonRetryableFailure)) return answer;

    await recordRefusalTextInInbox(this.db.sql, this.recipientId, Failure.answerOf(answer));
    if (await this.wentToClosedEnhet(write)) return 'conflict';
    // Oppgave refuses an assignee who lacks access to the enhet, in words that cannot be relied on.
    const unassigned = withoutAssignee(write);
    return unassigned ? this.send(unassigned, books) : answer;
  }

  /** An enhet's status is kept for some minutes, so the rules may not have known. They get one more try in each pass. */
  private async wentToClosedEnhet(write: OppgaveWrite): Promise<boolean> {
    const enhet = ('patch' in write ? write.patch : write.oppgave).tildeltEnhetsnr;
    if (!enhet || this.recheckedEnheter.has(enhet)) return false;
    this.recheckedEnheter.add(enhet);
    return isEnhetClosedNow(this.bidrag, enhet);
  }

  private async adopt<State, W extends OppgaveWrite>(
    write: W,
    written: OppgaveWriteResult,
    books?: StateWithWriteRecorder<State, W>,
  ): Promise<void> {
    this.firstWriteAt ??= Date.now();
    const entry = timelineEntryForWrite(write, written);
    metrics.oppgaveWrites.inc({ write: entry.hva });
    log.info(entry.tekst);
    if (!books) return;
    const { stored, ledger } = books;
    await stored.save(ledger.adopt(stored.state, write, written, stored.clock()), {
      lines: [entry],
      oppgaver: [written.oppgave],
    });
  }
}

const MAX_READINGS = 6;

/** Reads, decides and writes until that gets through without meeting somebody else's change. */
export async function retryOnOppgaveConflict<T>(readAndWrite: () => Promise<T | 'conflict'>): Promise<T> {
  for (let readings = 0; readings < MAX_READINGS; readings++) {
    const result = await readAndWrite();
    if (result !== 'conflict') return result;
  }
  throw new Failure('OPPGAVE_HTTP_409', `still in conflict after ${MAX_READINGS} readings`);
}
