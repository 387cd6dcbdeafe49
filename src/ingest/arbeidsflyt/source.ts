import { bestemId, kandidater } from '../../domain/arbeidsflyt/journalpost-id';
import type { Clock } from '../../domain/flyt';
import type { KafkaRecord, Rejection, Source } from '../../kafka/types';
import { type Brev, legg, oppgaveMottaker, spillOm } from '../../store/arbeidsflyt/innboks';
import { eiere, kjentePoster } from '../../store/arbeidsflyt/poster';
import type { Sql } from '../../store/database';
import { deleteDeadLetter, findDeadLetter, replayFailed } from '../../store/dead-letters';
import { FinalFailure } from '../../runtime/failure';
import { metrics } from '../../telemetry/metrics';
import { readOrReject } from '../source';
import { readJournalpostHendelse } from './journalpost-hendelse';
import { readJson } from './json';
import { type OppgaveHendelse, readFlatHendelse, readNestedHendelse } from './oppgave-hendelse';

export type Topics = Record<'journalpost' | 'hendelse' | 'opprettet' | 'endret', string[]>;

export interface ArbeidsflytSourceDependencies {
  topics: Topics;
  sql: Sql;
  wake: (mottakere: string[]) => Promise<void>;
  schedulerMaxRetry: number;
  clock: Clock;
}

type Lest = (ReturnType<typeof readJournalpostHendelse> | OppgaveHendelse) & { record: KafkaRecord };

function read(record: KafkaRecord, topics: Topics): Lest | null {
  const { topic, value } = record;
  const json = readJson(value);
  if (json === undefined) return null;
  if (topics.journalpost.includes(topic)) return { ...readJournalpostHendelse(json), record };
  if (!Object.values(topics).flat().includes(topic))
    throw new FinalFailure('UNKNOWN_TOPIC', 'no setting names it now');
  const hendelse = topics.hendelse.includes(topic)
    ? readNestedHendelse(json)
    : readFlatHendelse(json, topics.opprettet.includes(topic));
  return hendelse && { ...hendelse, record };
}

/** Gives each message its recipient, from our own tables and without a call to anyone. Some have none. */
async function address(sql: Sql, leste: Lest[]): Promise<Brev[]> {
  const owners = await eiere(
    sql,
    leste.flatMap(({ melding }) => (melding.kind === 'oppgave' ? melding.oppgaveId : [])),
  );
  const ours = leste.filter(
    (lest) => !('bidrag' in lest) || lest.bidrag || owners.has(lest.melding.oppgaveId),
  );
  const kjente = await kjentePoster(
    sql,
    ours.flatMap(({ id }) => (id && !id.prefiks ? kandidater(id) : [])),
  );

  return ours.flatMap(({ id, melding, record }): Brev[] => {
    if (melding.kind === 'journalpost') {
      const mottaker = id && bestemId(id, kjente, 'journalpost');
      if (mottaker) kjente.add(mottaker);
      return mottaker ? [{ mottaker, melding, record }] : [];
    }
    const { post: owner, egen } = owners.get(melding.oppgaveId) ?? {};
    // The echo of our own creation would cost two workflows, and change nothing.
    if (egen && melding.opprettet) return [];
    const named = id && (owner && kandidater(id).includes(owner) ? owner : bestemId(id, kjente, 'oppgave'));
    // If the oppgave seems to have changed hands, Oppgave is asked, so that both posts hear of it.
    const mottaker = named && (owner ?? named) === named ? named : oppgaveMottaker(melding.oppgaveId);
    return [{ mottaker, melding, record }];
  });
}

/** The journalpost topic and the oppgave topics. Messages go to the inbox, and their workflows are woken. */
export function arbeidsflytSource(
  dependencies: ArbeidsflytSourceDependencies,
): Source & { replay(id: number): Promise<void> } {
  const { topics, sql, wake, schedulerMaxRetry, clock } = dependencies;

  function brevFor(records: KafkaRecord[], rejections: Rejection[]): Promise<Brev[]> {
    return address(
      sql,
      records.flatMap((record) => readOrReject(record, rejections, () => read(record, topics)) ?? []),
    );
  }

  return {
    topics: Object.values(topics).flat(),

    async receive(records) {
      const rejections: Rejection[] = [];
      const brev = await brevFor(records, rejections);
      await wake(await legg(sql, brev, clock()));

      const type = topics.journalpost.includes(records[0]?.topic ?? '') ? 'JOURNALPOST' : 'OPPGAVE';
      metrics.intake.inc({ type, result: 'kept' }, brev.length);
      metrics.intake.inc({ type, result: 'ignored' }, records.length - brev.length - rejections.length);
      return rejections;
    },

    /** Goes through the same single writer as live messages. The pass deletes the dead letter, or counts a failure. */
    async replay(id) {
      const mottaker = await spillOm(sql, id, clock());
      if (mottaker !== undefined) return wake(mottaker ? [mottaker] : []);

      const letter = await findDeadLetter(sql, id);
      if (!letter) return;
      const rejections: Rejection[] = [];
      const brev = await brevFor([letter], rejections);
      if (rejections[0]) await replayFailed(sql, id, rejections[0], schedulerMaxRetry);
      else if (brev.length === 0) await deleteDeadLetter(sql, id);
      else await wake(await legg(sql, brev, clock(), true));
    },
  };
}
