import type { ServiceConfig } from '../config';
import { kafkaConnectionFromSettings } from '../config/core';
import { createSharedServices } from '../flows/core';
import { arbeidsflytTopicReaders } from '../ingest/arbeidsflyt/source';
import { topicPartitionKey } from '../kafka/offsets';
import type { KafkaConnectionSettings } from '../kafka/types';
import { Failure } from '../runtime/failure';
import {
  findWayBackPositions,
  findRecipientsWithNonKafkaWork,
  type WayBackPosition,
} from '../store/arbeidsflyt/hand-back';
import { findFlowState } from '../store/flow-state';
import { printToStdout } from './command';
import { requireReadyForHandBack } from './standstill';

export interface ArbeidsflytHandBackOptions {
  /** bidrag-arbeidsflyt's consumer group. */
  group: string;
  /** Print the command although bidrag-arbeidsflyt will handle some records again. */
  repeat?: boolean;
}

function describeRepeats(handOver: WayBackPosition): string {
  const { offset, deadLetterId, repeated } = handOver;
  const why = deadLetterId ? `waits for dead letter ${deadLetterId}` : 'waits in the inbox';
  return `  ${topicPartitionKey(handOver)}: offset ${offset} ${why}, and ${repeated} from there on ${repeated === 1 ? 'has' : 'have'} been handled`;
}

/**
 * Kafka's tool cannot read offsets from a pipe, so they go in a file. The tool exits with 0 also when it refuses, so awk
 * looks for a line that tells of a new offset.
 */
function offsetCommand(
  { brokers, tls }: KafkaConnectionSettings,
  group: string,
  handOvers: WayBackPosition[],
): string {
  return [
    "cat > offsets.csv <<'OFFSETS'",
    ...handOvers.map(({ topic, partition, offset }) => `${topic},${partition},${offset}`),
    'OFFSETS',
    `kafka-consumer-groups.sh --bootstrap-server '${brokers.join()}'${tls ? ' --command-config kafka.properties' : ''} \\`,
    `  --group ${group} --reset-offsets --execute --from-file offsets.csv |`,
    `  awk '{ print } $1 == "${group}" { moved = 1 } END { exit !moved }'`,
  ].join('\n');
}

/** `hendelsesflyt hand-back-arbeidsflyt`: prints the command that moves bidrag-arbeidsflyt's offsets. It changes nothing. */
export async function runHandBackArbeidsflyt(
  config: ServiceConfig,
  { group, repeat }: ArbeidsflytHandBackOptions,
): Promise<number> {
  if (!config.arbeidsflyt) throw new Failure('WRONG_FLOW', 'FLOWS does not have arbeidsflyt');
  // The name goes into a shell command.
  if (!/^\w[\w.-]*$/.test(group))
    throw new Failure('BAD_GROUP', '--group takes letters, digits, ".", "_" and "-"');
  const { db, settings } = createSharedServices(config);
  const state = await findFlowState(db.sql, 'arbeidsflyt');
  if (state?.mode !== 'LIVE')
    throw new Failure(
      'NOT_TAKEN_OVER',
      'arbeidsflyt has not taken over, so bidrag-arbeidsflyt goes on from its own offsets',
    );
  requireReadyForHandBack(state);

  const topics = [...arbeidsflytTopicReaders(config.arbeidsflyt).keys()];
  const handOvers = await db.longTransaction((sql) =>
    findWayBackPositions(sql, `${settings.KAFKA_GROUP_ID}-arbeidsflyt`, topics),
  );
  const unread = topics.filter((topic) => !handOvers.some((handOver) => handOver.topic === topic));
  if (unread.length > 0)
    throw new Failure('NO_POSITION', `${unread.join(', ')} has not been read under this KAFKA_GROUP_ID`);

  const repeats = handOvers.filter(({ repeated }) => repeated > 0).map(describeRepeats);
  if (repeats.length > 0) {
    console.error(
      [
        'bidrag-arbeidsflyt would handle some records again, and may undo what caseworkers have done since:',
        ...repeats,
      ].join('\n'),
    );
    if (!repeat) {
      console.error(
        'Continue the flow, let those finish or delete the dead letters, and pause again. Or accept it with --repeat.',
      );
      return 1;
    }
  }
  const left = await findRecipientsWithNonKafkaWork(db.sql);
  if (left.length > 0)
    console.error(`These have work that is in no Kafka record. Look at them in Oppgave: ${left.join(' ')}`);
  await printToStdout(offsetCommand(kafkaConnectionFromSettings(settings), group, handOvers));
  return 0;
}
