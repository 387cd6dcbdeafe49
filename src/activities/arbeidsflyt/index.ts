import type { JournalpostId } from '../../domain/arbeidsflyt/journalpost-id';
import { Failure } from '../../runtime/failure';
import { enqueue, forwardedTo, holdForPause } from '../../store/arbeidsflyt/inbox';
import { Overtaken, posterTilKontroll } from '../../store/arbeidsflyt/poster';
import { reviveRetryable } from '../../store/dead-letters';
import type { ArbeidsflytActivities, PassResult, Postponed } from './contract';
import type { Dependencies } from './dependencies';
import { finnJournalpost } from './find';
import { begin, settle } from './messages';
import { avstemJournalpost } from './pass';

const KONTROLL_BATCH = 50;

export function arbeidsflytActivities(dependencies: Dependencies): ArbeidsflytActivities {
  const { db, wake, clock } = dependencies;

  async function resultOf(
    mottaker: string,
    pass: Promise<PassResult | Postponed>,
  ): Promise<PassResult | Postponed> {
    const result = await pass.catch((error: unknown) => {
      // Drift's `stopp` can come in the middle of a pass, and is no failure.
      if (error instanceof Overtaken) return 'UFERDIG' as const;
      throw error;
    });
    if (result === 'PAUSE' || typeof result === 'object') await holdForPause(db.sql, mottaker);
    return result;
  }

  return {
    avstemJournalpost: (id) => resultOf(id, avstemJournalpost(dependencies, id as JournalpostId)),

    async finnJournalpost(mottaker) {
      const oppgaveId = Number(mottaker.replace(/\D/g, ''));
      const result = await resultOf(mottaker, finnJournalpost(dependencies, oppgaveId));
      // Read back from the inbox, so that a retry wakes the posts that an earlier attempt did not get to.
      await wake(await forwardedTo(db.sql, oppgaveId));
      return result;
    },

    async parker(mottaker, aarsak) {
      const pass = await begin(dependencies, mottaker, ['TATT']);
      await settle({ ...pass, failures: [new Failure(aarsak)], lastAttempt: true });
    },

    gjenopplivAvbrudd: () => reviveRetryable(db.sql, 'arbeidsflyt'),

    async bestillKontroll(after) {
      const ids = await posterTilKontroll(db.sql, after, KONTROLL_BATCH);
      const orders = ids.map((mottaker) => ({ mottaker, melding: { kind: 'kontroller' } as const }));
      await wake(await enqueue(db.sql, orders, clock()));
      return ids.at(-1) ?? null;
    },
  };
}
