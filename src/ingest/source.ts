import type { KafkaRecord, Rejection, Source } from '../kafka/types';
import { deleteDeadLetter, findDeadLetter, replayFailed } from '../store/dead-letters';
import type { Sql } from '../store/database';
import { DatabaseFailure } from '../store/database-failure';
import { causeOf, explain, FinalFailure } from '../runtime/failure';
import { log } from '../telemetry/log';

/** Kafka's own default limit. Real messages are a few hundred bytes. */
export const MAX_MESSAGE_BYTES = 1024 * 1024;

/**
 * Gives the message in a record, or null for one that the flow has no use for.
 * A FinalFailure parks the record. Any other error is an outage, and the record is read again.
 */
export interface Reader<Message> {
  (record: KafkaRecord): Message | null;
  /** Fetches what it needs to read these. Waiting for each record instead would halve the speed of a flood. */
  prepare?: (records: KafkaRecord[]) => Promise<void>;
}

/** Parks a record that may become readable, so that it is replayed by itself. */
export class NotYetReadable extends FinalFailure {}

/** By topic: its reader, and the setting that names it. */
export type Readers<Message> = Map<string, { setting: string; read: Reader<Message> }>;

/** Gives each setting's reader to the topics that it names, which may be none. */
export function readersOf<Setting extends `TOPIC_${string}`, Message>(
  settings: Partial<Record<NoInfer<Setting>, string | string[]>>,
  bySetting: Record<Setting, Reader<Message>>,
): Readers<Message> {
  const readers: Readers<Message> = new Map();
  for (const setting of Object.keys(bySetting) as Setting[]) {
    const topics: string | string[] = settings[setting] ?? [];
    for (const topic of [topics].flat()) readers.set(topic, { setting, read: bySetting[setting] });
  }
  return readers;
}

/** What became of some records. */
export interface Reading<Message> {
  messages: { message: Message; record: KafkaRecord }[];
  ignored: number;
  rejections: Rejection[];
}

/** Reads records of one topic. The messages keep their order. */
export async function readAll<Message>(
  readers: Readers<Message>,
  records: KafkaRecord[],
): Promise<Reading<Message>> {
  await readers.get(records[0]?.topic ?? '')?.read.prepare?.(records);
  const reading: Reading<Message> = { messages: [], ignored: 0, rejections: [] };
  for (const record of records) {
    try {
      const read = readers.get(record.topic)?.read;
      // During a rollout, the next replica may have a reader.
      if (!read) throw new NotYetReadable('UNKNOWN_TOPIC', 'no setting names it now');
      if (record.value.length > MAX_MESSAGE_BYTES)
        throw new FinalFailure('TOO_LARGE', `over ${MAX_MESSAGE_BYTES} bytes`);
      const message = read(record);
      if (message === null) reading.ignored++;
      else reading.messages.push({ message, record });
    } catch (error) {
      if (!(error instanceof FinalFailure)) throw error;
      reading.rejections.push({ record, aarsak: causeOf(error), retry: error instanceof NotYetReadable });
    }
  }
  return reading;
}

export interface FlowSource extends Source {
  readers: Readers<unknown>;
}

/** Feeds one intake from all the readers. It is given one topic's records at a time, with that topic's setting. */
export function sourceOf<Message>(
  readers: Readers<Message>,
  intake: (reading: Reading<Message>, setting: string) => Promise<void>,
): FlowSource {
  return {
    readers,
    async receive(records) {
      const reading = await readAll(readers, records);
      const setting = readers.get(records[0]?.topic ?? '')?.setting;
      if (!setting) return reading.rejections;
      return [...reading.rejections, ...(await unlessRefused(reading, (part) => intake(part, setting)))];
    },
  };
}

/**
 * Takes in all but the messages that PostgreSQL refuses as data, and gives those. It finds them by taking the
 * messages in one at a time, which does no harm, since intake knows a duplicate.
 */
export async function unlessRefused<Message>(
  reading: Reading<Message>,
  intake: (reading: Reading<Message>) => Promise<void>,
): Promise<Rejection[]> {
  try {
    await intake(reading);
    return [];
  } catch (error) {
    const [first, second] = reading.messages;
    if (!(error instanceof DatabaseFailure && error.refusesData && first)) throw error;
    if (!second) {
      log.warn(explain(error), 'PostgreSQL refused a record');
      const aarsak = `UNSTORABLE: it has a value that PostgreSQL cannot hold (${error.code})`;
      return [{ record: first.record, aarsak, retry: false }];
    }
  }
  const refused: Rejection[] = [];
  for (const one of reading.messages)
    refused.push(...(await unlessRefused({ messages: [one], ignored: 0, rejections: [] }, intake)));
  return refused;
}

/** Gives a dead letter to its source again. An outage is no fault of the message, and costs it no replay. */
export async function replayThrough(source: Source, sql: Sql, id: number, maxRetry: number): Promise<void> {
  const letter = await findDeadLetter(sql, id);
  if (!letter) return;
  const [rejection] = await source.receive([letter]);
  await (rejection ? replayFailed(sql, id, rejection, maxRetry) : deleteDeadLetter(sql, id));
}
