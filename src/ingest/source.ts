import type { KafkaRecord, Rejection, Source } from '../kafka/types';
import { deleteDeadLetter, findDeadLetter, replayFailed } from '../store/dead-letters';
import type { Sql } from '../store/database';
import { causeOf, FinalFailure } from '../runtime/failure';

/** Kafka's own default limit. Real messages are a few hundred bytes. */
export const MAX_MESSAGE_BYTES = 1024 * 1024;

/** Reads a record with `read`. One that is too large, or that meets a FinalFailure, goes to `rejections`. */
export function readOrReject<T>(record: KafkaRecord, rejections: Rejection[], read: () => T): T | undefined {
  try {
    if (record.value.length > MAX_MESSAGE_BYTES)
      throw new FinalFailure('TOO_LARGE', `over ${MAX_MESSAGE_BYTES} bytes`);
    return read();
  } catch (error) {
    if (!(error instanceof FinalFailure)) throw error;
    rejections.push({ record, aarsak: causeOf(error), retry: false });
    return undefined;
  }
}

/** Gives a dead letter to its source again. An outage is no fault of the message, and costs it no replay. */
export async function replayThrough(source: Source, sql: Sql, id: number, maxRetry: number): Promise<void> {
  const letter = await findDeadLetter(sql, id);
  if (!letter) return;
  const [rejection] = await source.receive([letter]);
  await (rejection ? replayFailed(sql, id, rejection, maxRetry) : deleteDeadLetter(sql, id));
}
