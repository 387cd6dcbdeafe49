// This folder has arbeidsflyt's activities. The main ones make one pass for one recipient. engine/ takes the messages
// and makes the writes, while journalpost/, behandling/ and oppgave.ts read what the rules in src/domain need.

import { RECIPIENT_KINDS } from '../../domain/arbeidsflyt/recipients';
import { findRecipientsBySoknadKeys } from '../../store/arbeidsflyt/behandling/owners';
import { enqueueInboxMessages, findRecipientsOfForwardedEvents } from '../../store/arbeidsflyt/inbox';
import { findRecipientsForNightlyCheck } from '../../store/arbeidsflyt/list';
import { resetRetriesAfterOutage } from '../../store/dead-letters';
import { behandlingRecipientLoader } from './behandling';
import type { ArbeidsflytActivities } from './contract';
import type { RecipientDependencies } from './dependencies';
import { PassEngine, type PassEngineDependencies } from './engine';
import { journalpostRecipientLoader } from './journalpost';
import { oppgaveIdOfRecipient, ownerlessOppgaveRecipientLoader } from './oppgave';

const CHECK_BATCH = 50;

export function arbeidsflytActivities(
  dependencies: RecipientDependencies & PassEngineDependencies,
): ArbeidsflytActivities {
  const { db, wake, clock, soknader } = dependencies;
  const engine = new PassEngine(dependencies, {
    journalpost: journalpostRecipientLoader(dependencies),
    oppgave: ownerlessOppgaveRecipientLoader(dependencies),
    behandling: soknader && behandlingRecipientLoader(dependencies, soknader),
  });

  return {
    avstemJournalpost: (id) => engine.pass(id),

    async avstemBehandling(mottaker) {
      const result = await engine.pass(mottaker);
      // If it has been joined with another, that one now has its messages.
      const owners = await findRecipientsBySoknadKeys(db.sql, [mottaker]);
      await wake([...owners.values()].filter((owner) => owner !== mottaker));
      return result;
    },

    async finnJournalpost(mottaker) {
      const result = await engine.pass(mottaker);
      // Read back from the inbox, so that a retry wakes the posts that an earlier attempt did not get to.
      await wake(await findRecipientsOfForwardedEvents(db.sql, oppgaveIdOfRecipient(mottaker)));
      return result;
    },

    parker: (mottaker, aarsak) => engine.park(mottaker, aarsak),

    gjenopplivAvbrudd: () => resetRetriesAfterOutage(db.sql, 'arbeidsflyt'),

    async bestillKontroll(after) {
      const kinds = [RECIPIENT_KINDS.journalpost.id, ...(soknader ? [RECIPIENT_KINDS.behandling.id] : [])];
      const ids = await findRecipientsForNightlyCheck(db.sql, kinds, { after, limit: CHECK_BATCH });
      const orders = ids.map((mottaker) => ({
        mottaker,
        melding: { kind: 'kontroller' } as const,
        isBackground: true,
      }));
      await wake(await enqueueInboxMessages(db.sql, orders, clock()), 'background');
      return ids.at(-1) ?? null;
    },
  };
}
