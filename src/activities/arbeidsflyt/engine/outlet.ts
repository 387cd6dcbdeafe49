import type { OppgaveWriter } from '../../../clients/arbeidsflyt/oppgave';
import type { Creation, Oppgave, Update } from '../../../domain/arbeidsflyt/shared/oppgave';
import {
  createdEntry,
  patchedEntry,
  type TimelineEntry,
  wouldCreateEntry,
  wouldPatchEntry,
} from '../../../domain/arbeidsflyt/shared/timeline';
import { Failure, FinalFailure } from '../../../runtime/failure';
import { noteOwnWrite } from '../../../store/arbeidsflyt/echoes';
import { noteRefusal } from '../../../store/arbeidsflyt/inbox';
import type { Database } from '../../../store/database';
import { beginWrite } from '../../../store/flyt';
import { log } from '../../../telemetry/log';
import { metrics } from '../../../telemetry/metrics';

/**
 * `written` has the oppgave as it became, and a line for the timeline. It is `earlier` if a call before this one made it.
 * `noted` and `paused` are the same to a recipient: nothing was written, so the work remains and it goes on.
 * `conflict` means that somebody changed the oppgave first.
 */
export type Answer =
  | { is: 'written'; oppgave: Oppgave; linje: TimelineEntry; earlier?: boolean }
  | { is: 'noted' | 'paused' | 'conflict' }
  | { is: 'refused'; error: FinalFailure };

/** Runs only if the write is really sent, and right before. It stores what a lost reply must not lose. */
type Before = () => Promise<void>;

/** The one way to write to Oppgave. */
export interface Outlet {
  /** Safe to repeat with the same uuid. */
  opprett(ny: Creation, uuid: string, before?: Before): Promise<Answer>;
  endre(endring: Update, before?: Before): Promise<Answer>;
}

const UNASSIGNED = 'It is unassigned, since Oppgave refused it with its assignee';

/** The outlet of one pass. Without a writer it is a shadow's, and notes what it would have written. */
export class PassOutlet implements Outlet {
  readonly noted: TimelineEntry[] = [];
  paused = false;

  constructor(
    private readonly db: Database,
    private readonly mottaker: string,
    private readonly writer: OppgaveWriter | null,
  ) {}

  async opprett(ny: Creation, uuid: string, before?: Before): Promise<Answer> {
    const answer = await this.send(wouldCreateEntry(ny), before, async (writer) => {
      const created = await writer.opprett(ny.oppgave, uuid);
      if (created instanceof FinalFailure) return { is: 'refused', error: created };
      const linje = createdEntry(
        created.oppgave,
        created.ny ? ny.grunn : 'an earlier call chose it',
        ny.erstatter,
      );
      return { is: 'written', oppgave: created.oppgave, linje, earlier: !created.ny };
    });
    // Oppgave refuses an assignee who lacks access to the enhet, in words that cannot be relied on.
    const { tilordnetRessurs, ...oppgave } = ny.oppgave;
    if (answer.is !== 'refused' || !tilordnetRessurs) return answer;
    return this.opprett({ ...ny, oppgave, grunn: `${ny.grunn}. ${UNASSIGNED}` }, uuid);
  }

  endre(endring: Update, before?: Before): Promise<Answer> {
    return this.send(wouldPatchEntry(endring), before, async (writer) => {
      const changed = await writer.endre(endring.patch);
      if (!changed) return { is: 'conflict' };
      if (changed instanceof FinalFailure) return { is: 'refused', error: changed };
      return { is: 'written', oppgave: changed, linje: patchedEntry(endring) };
    });
  }

  private async send(
    instead: TimelineEntry,
    before: Before | undefined,
    write: (writer: OppgaveWriter) => Promise<Answer>,
  ): Promise<Answer> {
    if (!this.writer) {
      this.noted.push(instead);
      return { is: 'noted' };
    }
    // The wait for the rate limit comes first, so that no time passes between the check for a pause and the write.
    const writer = this.paused ? this.writer : await this.writer.ready();
    // A pause can begin in the middle of a pass. It then holds for the rest of it, so that no write is skipped.
    this.paused ||= !(await beginWrite(this.db, 'arbeidsflyt'));
    if (this.paused) return { is: 'paused' };

    await before?.();
    const answer = await noteOwnWrite(
      this.db.sql,
      () => write(writer),
      (result) => (result.is === 'written' && !result.earlier ? result.oppgave : undefined),
    );
    if (answer.is === 'refused')
      await noteRefusal(this.db.sql, this.mottaker, Failure.answerOf(answer.error));
    if (answer.is === 'written') {
      metrics.oppgaveWrites.inc({ write: answer.linje.hva });
      log.info(answer.linje.tekst);
    }
    return answer;
  }
}

const MAX_READINGS = 6;

/** Reads, decides and writes until that gets through without meeting somebody else's change. */
export async function untilNoConflict<T>(readAndWrite: () => Promise<T | 'conflict'>): Promise<T> {
  for (let readings = 0; readings < MAX_READINGS; readings++) {
    const result = await readAndWrite();
    if (result !== 'conflict') return result;
  }
  throw new Failure('OPPGAVE_HTTP_409', `still in conflict after ${MAX_READINGS} readings`);
}
