import pMap from 'p-map';
import type { Personhendelse } from '../../domain/abonnent/hendelse';
import { intakeVerdict } from '../../domain/abonnent/verification';
import { initialHold, type EventTimingSettings } from '../../domain/abonnent/waiting';
import { dateInOslo, osloTimestamp } from '../../domain/dates';
import type { Clock } from '../../domain/flow-names';
import { usableIdenter } from '../../domain/ident';
import type { IdentHasher } from '../../store/abonnent/ident-hash';
import { insertHendelser, type EventToStore, loadStoredEventTypes } from '../../store/abonnent/intake';
import type { Sql } from '../../store/database';
import { metrics } from '../../telemetry/metrics';
import type { HendelseWorkflowClient } from '../../temporal/abonnent';
import { MAX_CONCURRENT_TEMPORAL_CALLS } from '../../temporal/temporal';
import {
  type FlowKafkaIntake,
  type KafkaRecordReader,
  type ReadersByTopic,
  type DecodedKafkaBatch,
  createKafkaIntake,
} from '../source';
import { type UnvalidatedPersonhendelse, toPersonhendelse } from './personhendelse';

export interface AbonnentIntakeDependencies {
  sql: Sql;
  workflows: Pick<HendelseWorkflowClient, 'start'>;
  hash: IdentHasher;
  timing: EventTimingSettings;
  clock: Clock;
}

/**
 * Two topics may use the same id for different events, which both we and FP-Sak would take for a duplicate. So the
 * ids from the topic in the setting `TOPIC_X` get the prefix `x-`.
 */
const idPrefixOf = (setting: string): string =>
  setting === 'TOPIC_LEESAH' ? '' : `${setting.replace('TOPIC_', '').toLowerCase()}-`;

function checked(readers: ReadersByTopic<UnvalidatedPersonhendelse>): ReadersByTopic<Personhendelse> {
  const checkedReaders: ReadersByTopic<Personhendelse> = new Map();
  for (const [topic, { setting, read }] of readers) {
    const idPrefix = idPrefixOf(setting);
    const readChecked: KafkaRecordReader<Personhendelse> = (record) => {
      const incoming = read(record);
      return incoming && toPersonhendelse(incoming, idPrefix);
    };
    readChecked.prepare = read.prepare;
    checkedReaders.set(topic, { setting, read: readChecked });
  }
  return checkedReaders;
}

/**
 * This folder reads person events from Kafka. A reader, such as the one in leesah.ts, decodes each record. This
 * function then stores the events that FP-Sak can use, and starts a workflow for each.
 */
export function abonnentKafkaIntake(
  readers: ReadersByTopic<UnvalidatedPersonhendelse>,
  { sql, workflows, hash, timing, clock }: AbonnentIntakeDependencies,
): FlowKafkaIntake {
  async function select(
    received: DecodedKafkaBatch<Personhendelse>['messages'],
    now: Date,
  ): Promise<EventToStore[]> {
    const today = dateInOslo(now);
    const doubtful = received.filter(({ message }) => intakeVerdict(message, today, false) !== 'kept');
    const stored = await loadStoredEventTypes(
      sql,
      doubtful.flatMap(({ message }) => message.tidligereHendelseId ?? []),
    );
    return received.flatMap(({ message: hendelse, record: { offset } }) => {
      const verdict = intakeVerdict(
        hendelse,
        today,
        stored.get(hendelse.tidligereHendelseId ?? '') === hendelse.type,
      );
      if (verdict === 'too_old' || verdict === 'ignored') {
        metrics.intake.inc({ type: hendelse.type, result: verdict });
        return [];
      }
      stored.set(hendelse.hendelseId, hendelse.type);
      const isOnlyLink = verdict === 'link';
      const { aarsak, til } = initialHold(hendelse.hendelseId, now, timing);
      return {
        hendelse,
        offset,
        personHashes: hash(usableIdenter(hendelse.personidenter)),
        isOnlyLink,
        nesteKjoering: til,
        venterPaa: til > now && !isOnlyLink ? aarsak : null,
        tekst: isOnlyLink
          ? 'FP-Sak has no use for this change. Kept as a link in its chain'
          : `Received. Due ${osloTimestamp(til)}`,
      };
    });
  }

  async function intake({ messages, ignored }: DecodedKafkaBatch<Personhendelse>): Promise<void> {
    metrics.intake.inc({ type: 'ANNEN', result: 'ignored' }, ignored);
    if (messages.length === 0) return;

    const now = clock();
    const newEvents = await select(messages, now);
    const rows = await insertHendelser(sql, newEvents, now);
    const fresh = new Set(rows.filter(({ ny }) => ny).map(({ hendelseId }) => hendelseId));
    for (const { hendelse, isOnlyLink } of newEvents) {
      const result = fresh.delete(hendelse.hendelseId) ? (isOnlyLink ? 'link' : 'kept') : 'duplicate';
      metrics.intake.inc({ type: hendelse.type, result });
    }
    const unfinished = rows.filter(({ isOnlyLink }) => !isOnlyLink);
    await pMap(unfinished, workflows.start, { concurrency: MAX_CONCURRENT_TEMPORAL_CALLS });
  }

  return createKafkaIntake(checked(readers), intake);
}
