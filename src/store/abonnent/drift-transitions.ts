import { hendelseIdsOf, type ResendMode } from '../../domain/abonnent/hendelse';
import { addMilliseconds, RUN_NOW_DURATION_MS } from '../../domain/abonnent/waiting';
import type { Sql } from '../database';
import { correctionsToDiscard, findSuccessorsReopenedAlong } from './discards';
import {
  type ChangeAuthorAndReason,
  endWithUtfallSql,
  updateEventsWithTimeline,
  updateEventWithTimeline,
  type ChangedEvent,
  lockEventsInIdOrder,
  RESET_FOR_NEW_STATUS_SQL,
  EVENT_IS_UNFINISHED_SQL,
} from './change';
import { loadChains } from './situation';

// The changes that operators (drift) can make to events: run now, discard, reopen and send again.

/**
 * An annulment that ended because its event was never sent was not checked in PDL, so an operator may overrule it.
 */
const OVERRULABLE_ANNULMENT_SQL =
  "endringstype = 'ANNULLERT' AND utfall IN ('ANNULLERT_FOER_SENDING', 'IKKE_SENDT') AND payload IS NOT NULL";
export const DISCARDABLE_EVENT_SQL = `(${EVENT_IS_UNFINISHED_SQL} OR ${OVERRULABLE_ANNULMENT_SQL})`;
export const REOPENABLE_EVENT_SQL = "status = 'HAANDTERT' AND utfall <> 'SENDT' AND payload IS NOT NULL";
export const RESENDABLE_EVENT_SQL = "utfall = 'SENDT' AND payload IS NOT NULL";
/** FP-Sak accepts ids of up to 100 characters, and a new id needs room for both our prefix and a number. */
export const RESENDABLE_WITH_NEW_ID_SQL = `${RESENDABLE_EVENT_SQL} AND length(hendelse_id) <= 84`;

const DUE_NOW = 'neste_kjoering = least(neste_kjoering, $1)';

export const requestRunNow = (
  sql: Sql,
  ids: string[],
  now: Date,
  requester: ChangeAuthorAndReason,
): Promise<ChangedEvent[]> =>
  updateEventsWithTimeline(sql, ids, now, {
    where: EVENT_IS_UNFINISHED_SQL,
    set: `${DUE_NOW}, tvunget_til = $2`,
    values: [addMilliseconds(now, RUN_NOW_DURATION_MS)],
    line: { hva: 'KJOER_NAA', tekst: 'Drift chose "Run now"', ...requester },
  });

/**
 * Records that the workflow received "Run now". If the request came through the drift API, its five minutes count
 * from the request. If the signal was sent straight to Temporal, they count from the signal.
 */
export const recordRunNow = (sql: Sql, hendelseId: string, now: Date, signalled: Date): Promise<boolean> =>
  updateEventWithTimeline(sql, hendelseId, now, {
    where: 'true',
    set: `${DUE_NOW}, tvunget_til = CASE WHEN (
      SELECT utfoert_av FROM hendelse_tidslinje t
      WHERE t.hendelse_id = h.hendelse_id AND hva = 'KJOER_NAA' ORDER BY id DESC LIMIT 1
    ) IS NULL THEN $2 ELSE tvunget_til END`,
    values: [addMilliseconds(signalled, RUN_NOW_DURATION_MS)],
    line: { hva: 'KJOER_NAA', tekst: 'The workflow received "Run now"' },
  });

/** Discards the events, and the unfinished corrections of each new event among them. Gives all that it changed. */
export async function discardEvents(
  transaction: Sql,
  ids: string[],
  now: Date,
  requester: ChangeAuthorAndReason,
  tekst = 'Discarded by drift',
): Promise<ChangedEvent[]> {
  const discard = (those: string[], why: string): Promise<ChangedEvent[]> =>
    updateEventsWithTimeline(transaction, those, now, {
      where: DISCARDABLE_EVENT_SQL,
      set: `${endWithUtfallSql("'FORKASTET'")}, discarded_with = NULL`,
      line: { hva: 'HAANDTERT', utfall: 'FORKASTET', tekst: why, ...requester },
    });
  const named = await discard(ids, tekst);
  const corrections = await correctionsToDiscard(transaction, new Set(hendelseIdsOf(named)));
  if (corrections.size === 0) return named;

  const along = await discard([...corrections.keys()], 'Discarded along with the event that it corrects');
  await transaction(
    `UPDATE inngaaende_hendelse SET discarded_with = original
     FROM unnest($1::text[], $2::text[]) AS along (id, original) WHERE hendelse_id = id`,
    [[...corrections.keys()], [...corrections.values()]],
  );
  return [...named, ...along];
}

/** Reopens the events, and the later events that had ended along with them. Gives all that it changed. */
export async function reopenEvents(
  transaction: Sql,
  ids: string[],
  now: Date,
  requester: ChangeAuthorAndReason,
): Promise<ChangedEvent[]> {
  const reopen = (those: string[], tekst: string): Promise<ChangedEvent[]> =>
    updateEventsWithTimeline(transaction, those, now, {
      where: REOPENABLE_EVENT_SQL,
      set: `status = 'MOTTATT', status_siden = $1, utfall = NULL, tvunget_til = NULL,
        neste_kjoering = greatest(neste_kjoering, $1), venter_paa = CASE WHEN neste_kjoering > $1 THEN 'FORSINKELSE' END`,
      line: { hva: 'GJENOPPTATT', tekst, ...requester },
    });
  const named = await reopen(ids, 'Reopened by drift');
  // A correction may be ending just now because its event was discarded. The lock waits for that, so that the
  // correction is reopened with the others.
  const chains = await loadChains(transaction, hendelseIdsOf(named));
  await lockEventsInIdOrder(transaction, hendelseIdsOf(chains));
  const later = await findSuccessorsReopenedAlong(transaction, hendelseIdsOf(named));
  const along = await reopen(hendelseIdsOf(later), 'Reopened along with an earlier event of its chain');
  await transaction(
    'UPDATE inngaaende_hendelse SET discarded_with = NULL WHERE hendelse_id = ANY($1) AND discarded_with = ANY($2)',
    [hendelseIdsOf(chains), hendelseIdsOf(named)],
  );
  return [...named, ...along];
}

const RESEND_WORDS: Record<ResendMode, string> = {
  SAMME_ID: 'under the same id',
  NY_ID: 'under a new id',
  BARE_NYE: 'under a new id, for aktører who were not told',
};

/** The line in the timeline. The guard against a second resend within a day searches for these exact words. */
export const resendTimelineText = (som: ResendMode): string =>
  `Drift asked to send it again, ${RESEND_WORDS[som]}`;

/**
 * A new id gets the number after the last one that was tried. The same id means the last that FP-Sak answered for.
 */
export const requestResend = (
  sql: Sql,
  ids: string[],
  now: Date,
  requester: ChangeAuthorAndReason,
  som: ResendMode,
): Promise<ChangedEvent[]> =>
  updateEventsWithTimeline(sql, ids, now, {
    where: som === 'SAMME_ID' ? RESENDABLE_EVENT_SQL : RESENDABLE_WITH_NEW_ID_SQL,
    set: `status = 'MOTTATT', ${RESET_FOR_NEW_STATUS_SQL}, utfall = NULL, neste_kjoering = $1, tvunget_til = NULL, sendes_igjen = $2,
      levering = (SELECT CASE WHEN $2 = 'SAMME_ID' THEN coalesce(max(nummer) FILTER (WHERE svar IS NOT NULL), 1)
        ELSE coalesce(max(nummer), 1) + 1 END FROM hendelse_levering WHERE hendelse_id = h.hendelse_id)`,
    values: [som],
    line: { hva: 'SEND_IGJEN', tekst: resendTimelineText(som), ...requester },
  });
