// This folder turns records from Bidrag's and Oppgave's topics into messages in the inbox. Each kind of record has a
// reader of its own. This file finds each message's recipient, stores the message and wakes the recipient's workflow.

import { z } from 'zod';
import {
  changedAt,
  keysInEvent,
  soknaderEndedBy,
  tellsOfEnd,
} from '../../domain/arbeidsflyt/behandling/event';
import { soknadKey } from '../../domain/arbeidsflyt/behandling/keys';
import { type MessageBody, oppgaveRecipient } from '../../domain/arbeidsflyt/recipients';
import {
  candidatePosts,
  postForOppgave,
  resolveJournalpostId,
} from '../../domain/arbeidsflyt/shared/journalpost-id';
import { type Instant, isLongBeforeFirstStart } from '../../domain/arbeidsflyt/shared/time';
import type { KafkaRecord } from '../../kafka/types';
import { claim, rememberEnds, type OwnerDependencies } from '../../store/arbeidsflyt/behandling/owners';
import { behandlingerWith } from '../../store/arbeidsflyt/behandling/queries';
import { areOwnWrites } from '../../store/arbeidsflyt/echoes';
import {
  type Addressed,
  enqueue,
  enqueueReplay,
  INTERNAL_TOPIC,
  timeOf,
} from '../../store/arbeidsflyt/inbox';
import { knownPosts, ownersOf } from '../../store/arbeidsflyt/journalpost/owners';
import type { Sql } from '../../store/database';
import { deleteDeadLetter, findDeadLetter, replayFailed } from '../../store/dead-letters';
import { firstStartWithSoknader } from '../../store/flow-state';
import { metrics } from '../../telemetry/metrics';
import { jsonReader, readFields } from '../json';
import {
  type FlowSource,
  readAll,
  type Readers,
  readersOf,
  type Reading,
  sourceOf,
  unlessRefused,
} from '../source';
import { readBehandlingHendelse } from './behandling-hendelse';
import { readJournalpostHendelse } from './journalpost-hendelse';
import { type OppgaveHendelse, readFlatHendelse, readNestedHendelse } from './oppgave-hendelse';

export interface ArbeidsflytSourceDependencies extends OwnerDependencies {
  schedulerMaxRetry: number;
}

type AboutPost = ReturnType<typeof readJournalpostHendelse> | OppgaveHendelse;
type AboutBehandling = ReturnType<typeof readBehandlingHendelse>;
type Parsed = AboutPost | AboutBehandling;
type Recorded<T> = T & { record: KafkaRecord };

export const arbeidsflytReaders = (
  settings: Record<`TOPIC_${string}`, string | string[] | undefined>,
): Readers<Parsed> =>
  readersOf(settings, {
    TOPIC_BEHANDLING: jsonReader(readBehandlingHendelse),
    TOPIC_JOURNALPOST: jsonReader<Parsed>(readJournalpostHendelse),
    TOPIC_OPPGAVE_HENDELSE: jsonReader(readNestedHendelse),
    TOPIC_OPPGAVE_OPPRETTET: jsonReader((json, timestamp) => readFlatHendelse(json, true, timestamp)),
    TOPIC_OPPGAVE_ENDRET: jsonReader((json, timestamp) => readFlatHendelse(json, false, timestamp)),
  });

/** The messages that drift and the service itself make. */
const internal = z.union([
  z.object({ kind: z.enum(['kontroller', 'synkroniser']) }),
  z.object({ kind: z.literal('gjenopprett'), oppgaveId: z.int() }),
  z.object({ kind: z.literal('oppgave'), oppgaveId: z.int(), opprettet: z.boolean(), varJfr: z.boolean() }),
]);
const INTERNAL_READERS: Readers<MessageBody> = new Map([
  [INTERNAL_TOPIC, { setting: '', read: jsonReader((json) => readFields(internal, json)) }],
]);

/** Gives each message its recipient, from our own tables and without a call to anyone. Some have none. */
async function address(
  dependencies: OwnerDependencies & { withSoknader: boolean },
  { messages }: Reading<Parsed>,
): Promise<Addressed[]> {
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
  dependencies: OwnerDependencies,
  parsed: Recorded<AboutBehandling>[],
): Promise<Addressed[]> {
  if (parsed.length === 0) return [];
  const { db, clock } = dependencies;
  const start = await firstStartWithSoknader(db.sql);
  const kept: typeof parsed = [];
  const ends: [string, Instant][] = [];
  for (const one of parsed) {
    const { melding, record } = one;
    const tid = timeOf(record.timestamp, clock());
    if (!tellsOfEnd(melding) || !isLongBeforeFirstStart(tid, start)) kept.push(one);
    else for (const id of soknaderEndedBy(melding)) ends.push([soknadKey(id), changedAt(melding, tid)]);
  }
  await rememberEnds(db.sql, ends);
  const owners = await claim(
    dependencies,
    kept.map(({ melding }) => keysInEvent(melding)),
  );
  return kept.map((one, i) => ({
    ...one,
    mottaker: owners[i] as string,
    isBackground: timeOf(one.record.timestamp, clock()) < start,
  }));
}

/** Leaves out the events that only tell of this service's own writes. */
async function withoutEchoes<T extends AboutPost>(sql: Sql, parsed: T[]): Promise<T[]> {
  const events = parsed.filter((one): one is T & OppgaveHendelse => 'version' in one);
  const own = await areOwnWrites(
    sql,
    events.map(({ version }) => version),
  );
  const echoes = new Set<T>(events.filter((_, i) => own[i]));
  return parsed.filter((one) => !echoes.has(one));
}

/** Addresses the events about journalposter and oppgaver. */
async function toPosts(sql: Sql, parsed: Recorded<AboutPost>[], withSoknader: boolean): Promise<Addressed[]> {
  const oppgaveIds = parsed.flatMap(({ melding }) => (melding.kind === 'oppgave' ? melding.oppgaveId : []));
  const owners = await ownersOf(sql, oppgaveIds);
  const ours = parsed.filter((one) => !('bidrag' in one) || one.bidrag || owners.has(one.melding.oppgaveId));
  const news = await withoutEchoes(sql, ours);
  const candidates = news.flatMap(({ id }) => (id && !id.prefiks ? candidatePosts(id) : []));
  const known = await knownPosts(sql, candidates);
  // The event about a new oppgave goes to the oppgave's own workflow, which has rules for new oppgaver.
  const changed = news.flatMap(({ id, melding }) =>
    melding.kind === 'oppgave' && !id && !melding.opprettet && !owners.has(melding.oppgaveId)
      ? melding.oppgaveId
      : [],
  );
  const behandlinger = await behandlingerWith(sql, withSoknader ? changed : []);

  return news.flatMap(({ id, melding, record }): Addressed[] => {
    if (melding.kind === 'journalpost') {
      const mottaker = id && resolveJournalpostId(id, known, 'journalpost');
      if (mottaker) known.add(mottaker);
      return mottaker ? [{ mottaker, melding, record }] : [];
    }
    const owner = owners.get(melding.oppgaveId);
    const named = id && postForOppgave(id, known, owner);
    if (named && (owner ?? named) === named) return [{ mottaker: named, melding, record }];
    // If the event names another post than the owner, Oppgave is asked first, so that both posts hear of it.
    const knownOwner = id ? undefined : (owner ?? behandlinger.get(melding.oppgaveId));
    return [{ mottaker: knownOwner ?? oppgaveRecipient(melding.oppgaveId), melding, record }];
  });
}

export interface ArbeidsflytSource extends FlowSource {
  /** Puts a dead letter in its recipient's inbox, like a live message. The pass deletes the dead letter, or counts a failure. */
  replay: (id: number) => Promise<void>;
  /** Reads a dead letter's payload. Null unless it is a message for this recipient. */
  reread: (record: KafkaRecord, mottaker: string) => Promise<MessageBody | null>;
}

/** Messages go to the inbox, and their workflows are woken. */
export function arbeidsflytSource(
  readers: Readers<Parsed>,
  dependencies: ArbeidsflytSourceDependencies,
): ArbeidsflytSource {
  const { db, wake, schedulerMaxRetry, clock } = dependencies;
  const { sql } = db;
  const behandlingTopics = [...readers].flatMap(([topic, { setting }]) =>
    setting === 'TOPIC_BEHANDLING' ? topic : [],
  );
  const withSoknader = behandlingTopics.length > 0;

  async function reread(record: KafkaRecord, mottaker: string): Promise<MessageBody | null> {
    if (record.topic === INTERNAL_TOPIC)
      return (await readAll(INTERNAL_READERS, [record])).messages[0]?.message ?? null;
    const [parsed] = (await readAll(readers, [record])).messages;
    if (!parsed) return null;
    // A behandling knows its own keys, and checks the message against those.
    if (!('id' in parsed.message)) return parsed.message.melding;
    const { id, melding } = parsed.message;
    if (melding.kind === 'journalpost')
      return id && candidatePosts(id).some((post) => post === mottaker) ? melding : null;
    const other = mottaker.startsWith('oppgave-') && mottaker !== oppgaveRecipient(melding.oppgaveId);
    return other ? null : melding;
  }

  async function intake(reading: Reading<Parsed>, setting: string): Promise<void> {
    const kept = await address({ ...dependencies, withSoknader }, reading);
    const waiting = await enqueue(sql, kept, clock());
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
    ...sourceOf(readers, intake),
    fromBeginning: behandlingTopics,
    reread,

    async replay(id) {
      const letter = await findDeadLetter(sql, id);
      if (!letter) return;
      const sendTo = async (message: Pick<Addressed, 'mottaker' | 'melding'>): Promise<void> => {
        if (await enqueueReplay(sql, id, message, clock())) await wake([message.mottaker]);
      };
      // A dead letter goes back to its recipient, unless it has none or its corrected payload may name another.
      const mottaker = letter.messageKey;
      const melding = mottaker && (await reread(letter, mottaker));
      if (melding && melding.kind !== 'behandling') return sendTo({ mottaker, melding });

      const reading = await readAll(readers, [letter]);
      const sendOn = async (): Promise<void> => {
        const [message] = await address({ ...dependencies, withSoknader }, reading);
        await (message ? sendTo(message) : deleteDeadLetter(sql, id));
      };
      const [rejection] =
        reading.rejections.length > 0 ? reading.rejections : await unlessRefused(reading, sendOn);
      if (rejection) await replayFailed(sql, id, rejection, schedulerMaxRetry);
    },
  };
}
