// This folder turns records from Bidrag's and Oppgave's topics into messages in the inbox. Each kind of record has a
// reader of its own. This file finds each message's recipient, stores the message and wakes the recipient's workflow.

import { z } from 'zod';
import {
  behandlingChangeTime,
  soknadAndBehandlingKeysInEvent,
  soknaderEndedByEvent,
  reportsSoknadEnded,
} from '../../domain/arbeidsflyt/behandling/event';
import { soknadKey } from '../../domain/arbeidsflyt/behandling/keys';
import { type InboxMessageBody, recipientIdForOppgave } from '../../domain/arbeidsflyt/recipients';
import {
  candidateJournalpostIds,
  journalpostIdForOppgave,
  resolveJournalpostId,
} from '../../domain/arbeidsflyt/common/journalpost-id';
import { type EpochMillis, isLongBeforeFirstStart } from '../../domain/arbeidsflyt/common/time';
import type { KafkaRecord } from '../../kafka/types';
import {
  assignSoknadKeysToRecipients,
  rememberEndedSoknader,
  type RecipientRoutingDependencies,
} from '../../store/arbeidsflyt/behandling/owners';
import { findBehandlingerByOppgaveIds } from '../../store/arbeidsflyt/behandling/queries';
import { areOwnOppgaveWrites } from '../../store/arbeidsflyt/echoes';
import {
  type AddressedInboxMessage,
  enqueueInboxMessages,
  enqueueDeadLetterReplay,
  INTERNAL_MESSAGE_TOPIC,
  effectiveMessageTime,
} from '../../store/arbeidsflyt/inbox';
import {
  findKnownJournalpostIds,
  findJournalposterByJfrIds,
} from '../../store/arbeidsflyt/journalpost/owners';
import type { Sql } from '../../store/database';
import { deleteDeadLetter, findDeadLetter, recordFailedDeadLetterReplay } from '../../store/dead-letters';
import { firstStartWithSoknader } from '../../store/flow-state';
import { metrics } from '../../telemetry/metrics';
import { jsonTopicReader, validateMessageFields } from '../json';
import {
  type FlowKafkaIntake,
  decodeKafkaBatch,
  type ReadersByTopic,
  assignReadersToTopics,
  type DecodedKafkaBatch,
  createKafkaIntake,
  storeAllButRefusedMessages,
} from '../source';
import { parseBehandlingHendelse } from './behandling-hendelse';
import { parseJournalpostHendelse } from './journalpost-hendelse';
import {
  type ParsedOppgaveHendelse,
  parseFlatOppgaveHendelse,
  parseNestedOppgaveHendelse,
} from './oppgave-hendelse';

export interface ArbeidsflytIntakeDependencies extends RecipientRoutingDependencies {
  schedulerMaxRetry: number;
}

type AboutPost = ReturnType<typeof parseJournalpostHendelse> | ParsedOppgaveHendelse;
type AboutBehandling = ReturnType<typeof parseBehandlingHendelse>;
type Parsed = AboutPost | AboutBehandling;
type Recorded<T> = T & { record: KafkaRecord };

export const arbeidsflytTopicReaders = (
  settings: Record<`TOPIC_${string}`, string | string[] | undefined>,
): ReadersByTopic<Parsed> =>
  assignReadersToTopics(settings, {
    TOPIC_BEHANDLING: jsonTopicReader(parseBehandlingHendelse),
    TOPIC_JOURNALPOST: jsonTopicReader<Parsed>(parseJournalpostHendelse),
    TOPIC_OPPGAVE_HENDELSE: jsonTopicReader(parseNestedOppgaveHendelse),
    TOPIC_OPPGAVE_OPPRETTET: jsonTopicReader((json, timestamp) =>
      parseFlatOppgaveHendelse(json, true, timestamp),
    ),
    TOPIC_OPPGAVE_ENDRET: jsonTopicReader((json, timestamp) =>
      parseFlatOppgaveHendelse(json, false, timestamp),
    ),
  });

/** The messages that drift and the service itself make. */
const internal = z.union([
  z.object({ kind: z.enum(['kontroller', 'synkroniser']) }),
  z.object({ kind: z.literal('gjenopprett'), oppgaveId: z.int() }),
  z.object({ kind: z.literal('oppgave'), oppgaveId: z.int(), opprettet: z.boolean(), varJfr: z.boolean() }),
]);
const INTERNAL_READERS: ReadersByTopic<InboxMessageBody> = new Map([
  [
    INTERNAL_MESSAGE_TOPIC,
    { setting: '', read: jsonTopicReader((json) => validateMessageFields(internal, json)) },
  ],
]);

/** Gives each message its recipient, from our own tables and without a call to anyone. Some have none. */
async function address(
  dependencies: RecipientRoutingDependencies & { withSoknader: boolean },
  { messages }: DecodedKafkaBatch<Parsed>,
): Promise<AddressedInboxMessage[]> {
  const parsed = messages.map(({ message, record }) => ({ ...message, record }));
  return [
    ...(await toPosts(
      dependencies.db.sql,
      parsed.filter((one) => 'id' in one),
      dependencies.withSoknader,
    )),
    ...(await toBehandlinger(
      dependencies,
      parsed.flatMap((one) => ('id' in one ? [] : one)),
    )),
  ];
}

/**
 * Addresses the events about behandlinger. Their topic is kept for ever, and a first start reads all of it. An event that
 * ended a søknad long before that start starts no work, and only the end is remembered.
 */
async function toBehandlinger(
  dependencies: RecipientRoutingDependencies,
  parsed: Recorded<AboutBehandling>[],
): Promise<AddressedInboxMessage[]> {
  if (parsed.length === 0) return [];
  const { db, clock } = dependencies;
  const start = await firstStartWithSoknader(db.sql);
  const kept: typeof parsed = [];
  const ends: [string, EpochMillis][] = [];
  for (const one of parsed) {
    const { melding, record } = one;
    const tid = effectiveMessageTime(record.timestamp, clock());
    if (!reportsSoknadEnded(melding) || !isLongBeforeFirstStart(tid, start)) kept.push(one);
    else
      for (const id of soknaderEndedByEvent(melding))
        ends.push([soknadKey(id), behandlingChangeTime(melding, tid)]);
  }
  await rememberEndedSoknader(db.sql, ends);
  const owners = await assignSoknadKeysToRecipients(
    dependencies,
    kept.map(({ melding }) => soknadAndBehandlingKeysInEvent(melding)),
  );
  return kept.map((one, i) => ({
    ...one,
    mottaker: owners[i] as string,
    isBackground: effectiveMessageTime(one.record.timestamp, clock()) < start,
  }));
}

/** Leaves out the events that only tell of this service's own writes. */
async function withoutEchoes<T extends AboutPost>(sql: Sql, parsed: T[]): Promise<T[]> {
  const events = parsed.filter((one): one is T & ParsedOppgaveHendelse => 'version' in one);
  const own = await areOwnOppgaveWrites(
    sql,
    events.map(({ version }) => version),
  );
  const echoes = new Set<T>(events.filter((_, i) => own[i]));
  return parsed.filter((one) => !echoes.has(one));
}

/** Addresses the events about journalposter and oppgaver. */
async function toPosts(
  sql: Sql,
  parsed: Recorded<AboutPost>[],
  withSoknader: boolean,
): Promise<AddressedInboxMessage[]> {
  const oppgaveIds = parsed.flatMap(({ melding }) => (melding.kind === 'oppgave' ? melding.oppgaveId : []));
  const owners = await findJournalposterByJfrIds(sql, oppgaveIds);
  const ours = parsed.filter((one) => !('bidrag' in one) || one.bidrag || owners.has(one.melding.oppgaveId));
  const news = await withoutEchoes(sql, ours);
  const candidates = news.flatMap(({ id }) => (id && !id.prefiks ? candidateJournalpostIds(id) : []));
  const known = await findKnownJournalpostIds(sql, candidates);
  // The event about a new oppgave goes to the oppgave's own workflow, which has rules for new oppgaver.
  const changed = news.flatMap(({ id, melding }) =>
    melding.kind === 'oppgave' && !id && !melding.opprettet && !owners.has(melding.oppgaveId)
      ? melding.oppgaveId
      : [],
  );
  const behandlinger = await findBehandlingerByOppgaveIds(sql, withSoknader ? changed : []);

  return news.flatMap(({ id, melding, record }): AddressedInboxMessage[] => {
    if (melding.kind === 'journalpost') {
      const mottaker = id && resolveJournalpostId(id, known, 'journalpost');
      if (mottaker) known.add(mottaker);
      return mottaker ? [{ mottaker, melding, record }] : [];
    }
    const owner = owners.get(melding.oppgaveId);
    const named = id && journalpostIdForOppgave(id, known, owner);
    if (named && (owner ?? named) === named) return [{ mottaker: named, melding, record }];
    // If the event names another post than the owner, Oppgave is asked first, so that both posts hear of it.
    const knownOwner = id ? undefined : (owner ?? behandlinger.get(melding.oppgaveId));
    return [{ mottaker: knownOwner ?? recipientIdForOppgave(melding.oppgaveId), melding, record }];
  });
}

export interface ArbeidsflytKafkaIntake extends FlowKafkaIntake {
  /** Puts a dead letter in its recipient's inbox, like a live message. The pass deletes the dead letter, or counts a failure. */
  replay: (id: number) => Promise<void>;
  /** Reads a dead letter's payload. Null unless it is a message for this recipient. */
  reread: (record: KafkaRecord, mottaker: string) => Promise<InboxMessageBody | null>;
}

/** Messages go to the inbox, and their workflows are woken. */
export function arbeidsflytKafkaIntake(
  readers: ReadersByTopic<Parsed>,
  dependencies: ArbeidsflytIntakeDependencies,
): ArbeidsflytKafkaIntake {
  const { db, wake, schedulerMaxRetry, clock } = dependencies;
  const { sql } = db;
  const behandlingTopics = [...readers].flatMap(([topic, { setting }]) =>
    setting === 'TOPIC_BEHANDLING' ? topic : [],
  );
  const withSoknader = behandlingTopics.length > 0;

  async function reread(record: KafkaRecord, mottaker: string): Promise<InboxMessageBody | null> {
    if (record.topic === INTERNAL_MESSAGE_TOPIC)
      return (await decodeKafkaBatch(INTERNAL_READERS, [record])).messages[0]?.message ?? null;
    const [parsed] = (await decodeKafkaBatch(readers, [record])).messages;
    if (!parsed) return null;
    // A behandling knows its own keys, and checks the message against those.
    if (!('id' in parsed.message)) return parsed.message.melding;
    const { id, melding } = parsed.message;
    if (melding.kind === 'journalpost')
      return id && candidateJournalpostIds(id).some((post) => post === mottaker) ? melding : null;
    const other = mottaker.startsWith('oppgave-') && mottaker !== recipientIdForOppgave(melding.oppgaveId);
    return other ? null : melding;
  }

  async function intake(reading: DecodedKafkaBatch<Parsed>, setting: string): Promise<void> {
    const kept = await address({ ...dependencies, withSoknader }, reading);
    const waiting = await enqueueInboxMessages(sql, kept, clock());
    const withNews = new Set(kept.flatMap(({ mottaker, isBackground }) => (isBackground ? [] : mottaker)));
    await wake(waiting.filter((recipient) => withNews.has(recipient)));
    await wake(
      waiting.filter((recipient) => !withNews.has(recipient)),
      'background',
    );

    // The three oppgave topics are counted together.
    const [, type] = setting.split('_');
    metrics.intake.inc({ type, result: 'kept' }, kept.length);
    metrics.intake.inc({ type, result: 'ignored' }, reading.ignored + reading.messages.length - kept.length);
  }

  return {
    ...createKafkaIntake(readers, intake),
    fromBeginning: behandlingTopics,
    reread,

    async replay(id) {
      const letter = await findDeadLetter(sql, id);
      if (!letter) return;
      const sendTo = async (message: Pick<AddressedInboxMessage, 'mottaker' | 'melding'>): Promise<void> => {
        if (await enqueueDeadLetterReplay(sql, id, message, clock())) await wake([message.mottaker]);
      };
      // A dead letter goes back to its recipient, unless it has none or its corrected payload may name another.
      const mottaker = letter.messageKey;
      const melding = mottaker && (await reread(letter, mottaker));
      if (melding && melding.kind !== 'behandling') return sendTo({ mottaker, melding });

      const reading = await decodeKafkaBatch(readers, [letter]);
      const sendOn = async (): Promise<void> => {
        const [message] = await address({ ...dependencies, withSoknader }, reading);
        await (message ? sendTo(message) : deleteDeadLetter(sql, id));
      };
      const [rejection] =
        reading.rejections.length > 0
          ? reading.rejections
          : await storeAllButRefusedMessages(reading, sendOn);
      if (rejection) await recordFailedDeadLetterReplay(sql, id, rejection, schedulerMaxRetry);
    },
  };
}
