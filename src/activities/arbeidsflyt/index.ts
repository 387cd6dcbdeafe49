// This folder has arbeidsflyt's activities. The main ones make one pass for one recipient. engine/ takes the messages
// and makes the writes, while journalpost/, behandling/ and oppgave.ts read what the rules in src/domain need.

import { RECIPIENT_KINDS } from '../../domain/arbeidsflyt/recipients';
import { ownersOfKeys } from '../../store/arbeidsflyt/behandling/owners';
import { enqueue, forwardedTo } from '../../store/arbeidsflyt/inbox';
import { dueForCheck } from '../../store/arbeidsflyt/list';
import { reviveRetryable } from '../../store/dead-letters';
import { behandlinger } from './behandling';
import type { ArbeidsflytActivities } from './contract';
import type { Dependencies } from './dependencies';
import { Engine, type EngineDependencies } from './engine';
import { journalposter } from './journalpost';
import { oppgaveIdOf, oppgaverWithoutOwner } from './oppgave';

const CHECK_BATCH = 50;

export function arbeidsflytActivities(
  dependencies: Dependencies & EngineDependencies,
): ArbeidsflytActivities {
  const { db, wake, clock, soknader } = dependencies;
  const engine = new Engine(dependencies, {
    journalpost: journalposter(dependencies),
    oppgave: oppgaverWithoutOwner(dependencies),
    behandling: soknader && behandlinger(dependencies, soknader),
  });

  return {
    avstemJournalpost: (id) => engine.pass(id),

    async avstemBehandling(mottaker) {
      const result = await engine.pass(mottaker);
      // If it has been joined with another, that one now has its messages.
      const owners = await ownersOfKeys(db.sql, [mottaker]);
      await wake([...owners.values()].filter((owner) => owner !== mottaker));
      return result;
    },

    async finnJournalpost(mottaker) {
      const result = await engine.pass(mottaker);
      // Read back from the inbox, so that a retry wakes the posts that an earlier attempt did not get to.
      await wake(await forwardedTo(db.sql, oppgaveIdOf(mottaker)));
      return result;
    },

    parker: (mottaker, aarsak) => engine.park(mottaker, aarsak),

    gjenopplivAvbrudd: () => reviveRetryable(db.sql, 'arbeidsflyt'),

    async bestillKontroll(after) {
      const kinds = [RECIPIENT_KINDS.journalpost.id, ...(soknader ? [RECIPIENT_KINDS.behandling.id] : [])];
      const ids = await dueForCheck(db.sql, kinds, { after, limit: CHECK_BATCH });
      const orders = ids.map((mottaker) => ({
        mottaker,
        melding: { kind: 'kontroller' } as const,
        isBackground: true,
      }));
      await wake(await enqueue(db.sql, orders, clock()), 'background');
      return ids.at(-1) ?? null;
    },
  };
}
