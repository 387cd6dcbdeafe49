// The inbox, where each message waits until a pass of its recipient has handled it.

import type { InboxMessage } from '../../domain/arbeidsflyt/fate';
import { type InboxMessageBody, recipientIdForOppgave } from '../../domain/arbeidsflyt/recipients';
import type { OppgaveChangeMessage } from '../../domain/arbeidsflyt/common/messages';
import type { RecipientTimelineEntry } from '../../domain/arbeidsflyt/common/timeline';
import type { KafkaRecord } from '../../kafka/types';
import { Failure } from '../../runtime/failure';
import { onlyRow, type Sql } from '../database';

/** The topic of a message that drift or the service itself made. */
export const INTERNAL_MESSAGE_TOPIC = '(internal)';

/** Somebody else saved the recipient's state first, so the pass begins again. */
export class ConcurrentSaveFailure extends Failure {
  constructor() {
    super('OVERTAKEN');
  }
}

export interface AddressedInboxMessage {
  mottaker: string;
  melding: InboxMessageBody;
  /** Absent for what does not come from Kafka. */
  record?: KafkaRecord;
  /** The message gives way to new work. It is from before the first start, or from the nightly check. */
  isBackground?: boolean;
}

/** A message with its rows: one in the inbox unless it is `parked`, and a dead letter unless it is `live`. */
export interface TakenInboxMessage extends Omit<InboxMessage, 'melding'> {
  /** Null for a dead letter, whose payload must be read. */
  melding: InboxMessageBody | null;
  /** Why a dead letter was parked. */
  aarsak: string | null;
  inboxId: number | null;
  deadLetterId: number | null;
  /** Its record without the payload, which `loadKafkaRecordOfMessage` fetches. A pass could not hold all of those. */
  place: Omit<KafkaRecord, 'value'>;
  /** What a service last said when it refused the message's work. */
  avslag: string | null;
  /** When it came to the inbox. */
  mottatt: Date | null;
}

/** Stores the messages that are new, in order. Returns who has one of them waiting, also when it came as a duplicate. */
export async function enqueueInboxMessages(
  sql: Sql,
  messages: AddressedInboxMessage[],
  now: Date,
): Promise<string[]> {
  if (messages.length === 0) return [];
  const rows = await sql<{ mottaker: string }>(
    `INSERT INTO innboks (mottaker, melding, payload, topic_name, kafka_partition, kafka_offset, kafka_timestamp,
       background, mottatt)
     SELECT *, $9::timestamptz FROM unnest(
       $1::text[], $2::jsonb[], $3::bytea[], $4::text[], $5::int[], $6::bigint[], $7::timestamptz[], $8::boolean[])
     ON CONFLICT (topic_name, kafka_partition, kafka_offset, kafka_timestamp)
       DO UPDATE SET status = innboks.status WHERE innboks.status <> 'FERDIG'
     RETURNING mottaker`,
    [
      messages.map(({ mottaker }) => mottaker),
      messages.map(({ melding }) => JSON.stringify(melding)),
      ...(['value', 'topic', 'partition', 'offset', 'timestamp'] as const).map((field) =>
        messages.map(({ record }) => record?.[field]),
      ),
      messages.map(({ isBackground = false }) => isBackground),
      now,
    ],
  );
  return [...new Set(rows.map(({ mottaker }) => mottaker))];
}

/** Puts a dead letter in line. False if it is in line already, since a new signal would restart the retries. */
export async function enqueueDeadLetterReplay(
  sql: Sql,
  id: number,
  { mottaker, melding }: AddressedInboxMessage,
  now: Date,
): Promise<boolean> {
  const queued = await sql(
    `WITH queued AS (
       INSERT INTO innboks (dead_letter_id, mottaker, melding, mottatt)
       SELECT id, $2, $3, $4 FROM dead_letter_kafka WHERE id = $1 ON CONFLICT DO NOTHING RETURNING dead_letter_id)
     UPDATE dead_letter_kafka SET message_key = $2 FROM queued WHERE id = dead_letter_id RETURNING 1`,
    [id, mottaker, JSON.stringify(melding), now],
  );
  return queued.length > 0;
}

/** A message is `NY` until a pass takes it, and `TATT` in one. One that is `PAUSET` or `AVVIK` has been merged, and set aside. */
const UNMERGED = "status IN ('NY', 'TATT')";
const WAITING = "mottaker = $1 AND status <> 'FERDIG' AND melding->>'kind' = ANY($2)";

/** Whose messages, and of which kinds. */
export interface InboxSelector {
  mottaker: string;
  kinds: string[];
}

/**
 * Takes up to `limit` of the messages that wait, the unmerged before the others, and as many dead letters.
 * They come oldest first.
 */
export async function takeInboxMessages(
  sql: Sql,
  { mottaker, kinds }: InboxSelector,
  limit: number,
  status?: 'TATT',
): Promise<TakenInboxMessage[]> {
  const rows = await sql<Omit<TakenInboxMessage, 'place' | 'stempel' | 'tid'> & TakenInboxMessage['place']>(
    `WITH waiting AS (
       SELECT * FROM innboks WHERE ${WAITING} AND status = coalesce($5, status)
       ORDER BY ${UNMERGED} DESC, status = 'AVVIK', id LIMIT $4),
     letters AS (
       SELECT * FROM dead_letter_kafka WHERE message_key = $1 AND id = ANY(ARRAY(
         SELECT dead_letter_id FROM waiting
         UNION (SELECT id FROM dead_letter_kafka WHERE message_key = $1 ORDER BY id LIMIT $4)))),
     marked AS (UPDATE innboks SET status = 'TATT' WHERE id IN (SELECT id FROM waiting) AND status <> 'FERDIG')
     SELECT i.id AS "inboxId", d.id AS "deadLetterId", i.mottatt, i.avslag, d.aarsak, d.id IS NULL AND i.status = 'NY' AS fresh,
       CASE WHEN d.id IS NULL THEN 'live' WHEN i.id IS NULL THEN 'parked' ELSE 'replay' END AS role,
       CASE WHEN d.id IS NULL THEN i.melding END AS melding,
       -- What did not come from Kafka gets a place, so that it can be parked like any other.
       coalesce(d.topic_name, i.topic_name, $3) AS topic,
       coalesce(d.kafka_partition, i.kafka_partition, 0) AS partition,
       coalesce(d.kafka_offset, i.kafka_offset, i.id) AS offset,
       coalesce(d.kafka_timestamp, i.kafka_timestamp, i.mottatt) AS timestamp
     FROM waiting i FULL JOIN letters d ON d.id = i.dead_letter_id
     ORDER BY d.id, i.id`,
    [mottaker, kinds, INTERNAL_MESSAGE_TOPIC, limit, status],
  );
  return rows.map(({ topic, partition, offset, timestamp, ...row }) => ({
    ...row,
    place: { topic, partition, offset, timestamp },
    tid: effectiveMessageTime(timestamp, row.mottatt),
    stempel: {
      partisjon: `${topic}/${partition}`,
      offset,
      tid: timestamp.getTime(),
      // In our own order, a dead letter comes before all that waits.
      nummer: row.deadLetterId ? 0 : (row.inboxId ?? 0),
    },
  }));
}

/** Undefined if the message has been finished or deleted since it was taken. */
export async function loadKafkaRecordOfMessage(
  sql: Sql,
  { place, deadLetterId, inboxId }: TakenInboxMessage,
): Promise<KafkaRecord | undefined> {
  const [row] = await sql<{ value: Buffer }>(
    deadLetterId
      ? 'SELECT payload AS value FROM dead_letter_kafka WHERE id = $1'
      : "SELECT coalesce(payload, convert_to(melding::text, 'UTF8')) AS value FROM innboks WHERE id = $1 AND status <> 'FERDIG'",
    [deadLetterId ?? inboxId],
  );
  return row && { ...place, ...row };
}

/** A record without a time, or with one from the future, counts from when it came. */
export function effectiveMessageTime(timestamp: Date, mottatt: Date | null): number {
  const [sent, came] = [timestamp.getTime(), (mottatt ?? timestamp).getTime()];
  return sent > 0 ? Math.min(sent, came) : came;
}

/** What waits for a recipient besides the messages that a pass has. */
export interface RemainingInboxSummary {
  some: boolean;
  unmerged: boolean;
  /** Some are not an open difference, and so have never been acted on. */
  untried: boolean;
  /** When the last one came from Kafka. */
  newest: Date | null;
}

export async function summariseRemainingInbox(
  sql: Sql,
  { mottaker, kinds }: InboxSelector,
  taken: TakenInboxMessage[],
): Promise<RemainingInboxSummary> {
  const query = `SELECT count(*) > 0 AS some, bool_or(${UNMERGED}) IS TRUE AS unmerged,
      bool_or(status <> 'AVVIK') IS TRUE AS untried, max(mottatt) FILTER (WHERE topic_name IS NOT NULL) AS newest
    FROM innboks WHERE ${WAITING} AND id <> ALL($3)`;
  return onlyRow(
    await sql<RemainingInboxSummary>(query, [mottaker, kinds, taken.flatMap(({ inboxId }) => inboxId ?? [])]),
  );
}

/** The newest events about these oppgaver that have not been handed on to a recipient yet. */
export async function findUnroutedOppgaveEvents(
  sql: Sql,
  oppgaveIds: number[],
): Promise<OppgaveChangeMessage[]> {
  if (oppgaveIds.length === 0) return [];
  const query = `SELECT melding FROM innboks
    WHERE mottaker = ANY($1) AND status <> 'FERDIG' AND melding->>'kind' = 'oppgave' ORDER BY id DESC LIMIT 1000`;
  const rows = await sql<{ melding: OppgaveChangeMessage }>(query, [oppgaveIds.map(recipientIdForOppgave)]);
  return rows.map(({ melding }) => melding).reverse();
}

/** Leaves only a receipt of each message, by which a redelivery is recognised. */
export async function markInboxMessagesFinished(
  sql: Sql,
  messages: TakenInboxMessage[],
  { enig }: { enig: boolean },
): Promise<void> {
  await sql(
    `UPDATE innboks SET status = 'FERDIG', payload = NULL, melding = NULL, siste_feil = NULL, dead_letter_id = NULL,
       avslag = NULL, skrivinger = NULL, enig = $2, finished = now()
     WHERE id = ANY($1)`,
    [messages.map(({ inboxId }) => inboxId), enig],
  );
}

/** Keeps a shadow's messages for the next pass, with what it would have written. Returns whether that is news. */
export async function keepMessagesAsShadowDifference(
  sql: Sql,
  messages: TakenInboxMessage[],
  skrivinger: RecipientTimelineEntry[],
): Promise<boolean> {
  if (messages.length === 0) return false;
  const known = await sql(
    `WITH kept AS (UPDATE innboks SET status = 'AVVIK', siste_feil = NULL, skrivinger = $2 WHERE id = ANY($1) AND status <> 'FERDIG')
     SELECT FROM innboks WHERE id = ANY($1) AND skrivinger = $2`,
    [messages.map(({ inboxId }) => inboxId), JSON.stringify(skrivinger)],
  );
  return known.length === 0;
}

/** The messages are merged, and a later pass is to act on them. */
export async function deferMessagesToLaterPass(sql: Sql, messages: TakenInboxMessage[]): Promise<void> {
  const ids = messages.map(({ inboxId }) => inboxId);
  await sql("UPDATE innboks SET status = 'PAUSET' WHERE id = ANY($1) AND status = 'TATT'", [ids]);
}

/** Returns whether the cause is new. */
export async function recordInboxFailureCause(
  sql: Sql,
  mottaker: string,
  cause: string,
  now: Date,
): Promise<boolean> {
  const query = `WITH noted AS (UPDATE innboks SET siste_feil = $2, last_failed = $3 WHERE mottaker = $1 AND status = 'TATT')
    SELECT FROM innboks WHERE mottaker = $1 AND status = 'TATT' AND siste_feil IS DISTINCT FROM $2`;
  return (await sql(query, [mottaker, cause, now])).length > 0;
}

/** Keeps a refusal's text with the messages under way, for the dead letter that they may become. */
export async function recordRefusalTextInInbox(
  sql: Sql,
  mottaker: string,
  text: string | undefined,
): Promise<void> {
  if (text)
    await sql("UPDATE innboks SET avslag = $2 WHERE mottaker = $1 AND status = 'TATT'", [mottaker, text]);
}

/** Hands messages on to another recipient. */
export async function forwardMessagesToRecipient(
  sql: Sql,
  messages: TakenInboxMessage[],
  mottaker: string,
): Promise<void> {
  await sql(
    `WITH letters AS (UPDATE dead_letter_kafka SET message_key = $3 WHERE id = ANY($2))
     UPDATE innboks SET mottaker = $3, siste_feil = NULL, status = 'NY' WHERE id = ANY($1) AND status <> 'FERDIG'`,
    [messages.map(({ inboxId }) => inboxId), messages.map(({ deadLetterId }) => deadLetterId), mottaker],
  );
}

/** The recipients that have been handed a message about this oppgave, and have not taken it yet. */
export async function findRecipientsOfForwardedEvents(sql: Sql, oppgaveId: number): Promise<string[]> {
  const rows = await sql<{ mottaker: string }>(
    `SELECT DISTINCT mottaker FROM innboks WHERE status = 'NY' AND melding->>'oppgaveId' = $1 AND mottaker <> $2`,
    [String(oppgaveId), recipientIdForOppgave(oppgaveId)],
  );
  return rows.map(({ mottaker }) => mottaker);
}
