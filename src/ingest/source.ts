import type { KafkaRecord, RejectedKafkaRecord, KafkaRecordReceiver } from '../kafka/types';
import { deleteDeadLetter, findDeadLetter, recordFailedDeadLetterReplay } from '../store/dead-letters';
import type { Sql } from '../store/database';
import { DatabaseFailure } from '../store/database-failure';
import { safeErrorMessage, errorLogFields, NonRetryableFailure } from '../runtime/failure';
import { log } from '../telemetry/log';

/** Kafka's own default limit. Real messages are a few hundred bytes. */
export const MAX_MESSAGE_BYTES = 1024 * 1024;

/**
 * Gives the message in a record, or null for one that the flow has no use for.
 * A FinalFailure parks the record. Any other error is an outage, and the record is read again.
 */
export interface KafkaRecordReader<Message> {
  (record: KafkaRecord): Message | null;
  /** Fetches what it needs to read these. Waiting for each record instead would halve the speed of a flood. */
  prepare?: (records: KafkaRecord[]) => Promise<void>;
}

/** Parks a record that may become readable, so that it is replayed by itself. */
export class RecordNotYetReadable extends NonRetryableFailure {}

/** By topic: its reader, and the setting that names it. */
export type ReadersByTopic<Message> = Map<string, { setting: string; read: KafkaRecordReader<Message> }>;

/** Gives each setting's reader to the topics that it names, which may be none. */
export function assignReadersToTopics<Setting extends `TOPIC_${string}`, Message>(
  settings: Partial<Record<NoInfer<Setting>, string | string[]>>,
  bySetting: Record<Setting, KafkaRecordReader<Message>>,
): ReadersByTopic<Message> {
  const readers: ReadersByTopic<Message> = new Map();
  for (const setting of Object.keys(bySetting) as Setting[]) {
    const topics: string | string[] = settings[setting] ?? [];
    for (const topic of [topics].flat()) readers.set(topic, { setting, read: bySetting[setting] });
  }
  return readers;
}

/** What became of some records. */
export interface DecodedKafkaBatch<Message> {
  messages: { message: Message; record: KafkaRecord }[];
  ignored: number;
  rejections: RejectedKafkaRecord[];
}

/** Reads records of one topic. The messages keep their order. */
export async function decodeKafkaBatch<Message>(
  readers: ReadersByTopic<Message>,
  records: KafkaRecord[],
): Promise<DecodedKafkaBatch<Message>> {
  await readers.get(records[0]?.topic ?? '')?.read.prepare?.(records);
  const reading: DecodedKafkaBatch<Message> = { messages: [], ignored: 0, rejections: [] };
  for (const record of records) {
    try {
      const read = readers.get(record.topic)?.read;
      // During a rollout, the next replica may have a reader.
      if (!read) throw new RecordNotYetReadable('UNKNOWN_TOPIC', 'no setting names it now');
      if (record.value.length > MAX_MESSAGE_BYTES)
        throw new NonRetryableFailure('TOO_LARGE', `over ${MAX_MESSAGE_BYTES} bytes`);
      const message = read(record);
      if (message === null) reading.ignored++;
      else reading.messages.push({ message, record });
    } catch (error) {
      if (!(error instanceof NonRetryableFailure)) throw error;
      reading.rejections.push({
        record,
        aarsak: safeErrorMessage(error),
        retry: error instanceof RecordNotYetReadable,
      });
    }
  }
  return reading;
}

export interface FlowKafkaIntake extends KafkaRecordReceiver {
  readers: ReadersByTopic<unknown>;
}

/** Feeds one intake from all the readers. It is given one topic's records at a time, with that topic's setting. */
export function createKafkaIntake<Message>(
  readers: ReadersByTopic<Message>,
  intake: (reading: DecodedKafkaBatch<Message>, setting: string) => Promise<void>,
): FlowKafkaIntake {
  return {
    readers,
    async receive(records) {
      const reading = await decodeKafkaBatch(readers, records);
      const setting = readers.get(records[0]?.topic ?? '')?.setting;
      if (!setting) return reading.rejections;
      return [
        ...reading.rejections,
        ...(await storeAllButRefusedMessages(reading, (part) => intake(part, setting))),
      ];
    },
  };
}

/**
 * Takes in all but the messages that PostgreSQL refuses as data, and gives those. It finds them by taking the
 * messages in one at a time, which does no harm, since intake knows a duplicate.
 */
export async function storeAllButRefusedMessages<Message>(
  reading: DecodedKafkaBatch<Message>,
  intake: (reading: DecodedKafkaBatch<Message>) => Promise<void>,
): Promise<RejectedKafkaRecord[]> {
  try {
    await intake(reading);
    return [];
  } catch (error) {
    const [first, second] = reading.messages;
    if (!(error instanceof DatabaseFailure && error.refusesData && first)) throw error;
    if (!second) {
      log.warn(errorLogFields(error), 'PostgreSQL refused a record');
      const aarsak = `UNSTORABLE: it has a value that PostgreSQL cannot hold (${error.code})`;
      return [{ record: first.record, aarsak, retry: false }];
    }
  }
  const refused: RejectedKafkaRecord[] = [];
  for (const one of reading.messages)
    refused.push(
      ...(await storeAllButRefusedMessages({ messages: [one], ignored: 0, rejections: [] }, intake)),
    );
  return refused;
}

/** Gives a dead letter to its source again. An outage is no fault of the message, and costs it no replay. */
export async function replayDeadLetterThroughIntake(
  source: KafkaRecordReceiver,
  sql: Sql,
  id: number,
  maxRetry: number,
): Promise<void> {
  const letter = await findDeadLetter(sql, id);
  if (!letter) return;
  const [rejection] = await source.receive([letter]);
  await (rejection ? recordFailedDeadLetterReplay(sql, id, rejection, maxRetry) : deleteDeadLetter(sql, id));
}
