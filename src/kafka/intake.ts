import type { FlowName } from '../domain/flow-names';
import { log } from '../telemetry/log';
import { metrics } from '../telemetry/metrics';
import type { PartitionEntry } from './entries';
import type { KafkaRecord, KafkaPartition, RejectedKafkaRecord, KafkaRecordReceiver } from './types';

const LAST_TIMESTAMP_MS = Date.parse('9999-12-31T00:00:00Z');
const OVERSIZED = 'BATCH_TOO_LARGE: the payload is the whole batch that ends at this offset, still packed';

export interface FlowIntake {
  flyt: FlowName;
  source: KafkaRecordReceiver;
  park: (rejections: RejectedKafkaRecord[]) => Promise<void>;
}

/** Resolves once each of the entries is stored, parked or deliberately ignored. */
export async function storeOrParkEntries(
  { flyt, source, park }: FlowIntake,
  { topic, partition }: KafkaPartition,
  entries: PartitionEntry[],
): Promise<void> {
  const records: KafkaRecord[] = [];
  const oversized: RejectedKafkaRecord[] = [];
  let tombstones = 0;
  for (const { offset, timestamp, value, standsFor } of entries) {
    if (!value) {
      if (!standsFor) tombstones++;
      continue;
    }
    // A producer may write any number as the timestamp.
    const ms = Math.min(Math.max(timestamp || 0, 0), LAST_TIMESTAMP_MS);
    const record = { topic, partition, offset, timestamp: new Date(ms), value };
    if (standsFor) oversized.push({ record, aarsak: OVERSIZED, retry: false });
    else records.push(record);
  }
  const refused = await source.receive(records);
  const rejections = [...oversized, ...refused];
  await park(rejections);

  for (const { record, aarsak } of rejections) {
    log.error({ topic, partition, offset: record.offset, cause: aarsak }, 'A record was parked');
  }
  metrics.records.inc({ flyt, topic, result: 'handled' }, records.length - refused.length);
  metrics.records.inc({ flyt, topic, result: 'parked' }, rejections.length);
  metrics.records.inc({ flyt, topic, result: 'tombstone' }, tombstones);
}
