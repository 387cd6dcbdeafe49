import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** Every label takes its values from a fixed set or from the settings, never from a message. */
export const metricsRegistry = new Registry();

interface Definition<L extends string> {
  name: string;
  help: string;
  labelNames: L[];
  registers: Registry[];
}

function define<L extends string>(name: string, help: string, labelNames: L[]): Definition<L> {
  return { name: `hendelsesflyt_${name}`, help, labelNames, registers: [metricsRegistry] };
}

export const metrics = {
  records: new Counter(
    define('kafka_records_total', 'Records read: handled, parked or tombstone', ['flyt', 'topic', 'result']),
  ),
  consumerUp: new Gauge(define('kafka_consumer_up', '1 while the consumer is in its group', ['flyt'])),
  workerUp: new Gauge(define('worker_up', '1 while the worker polls its task queue', ['flyt', 'queue'])),
  outgoing: new Histogram({
    ...define('outgoing_call_seconds', 'Calls to other services', ['service', 'operation', 'result']),
    buckets: [0.025, 0.1, 0.25, 1, 2.5, 10],
  }),
  activityFailures: new Counter(define('activity_failures_total', 'Failed attempts', ['flyt', 'activity'])),
  healed: new Counter(define('sweep_healed_total', 'Workflows that the sweep replaced', ['flyt'])),
  lastSweep: new Gauge(
    define('sweep_last_success_timestamp_seconds', 'End of the last whole sweep', ['flyt']),
  ),
  lastScheduled: new Gauge(
    define('schedule_last_success_timestamp_seconds', 'End of the last whole run', ['flyt', 'schedule']),
  ),

  intake: new Counter(define('intake_total', 'Events by what intake did with them', ['type', 'result'])),
  utfall: new Counter(define('utfall_total', 'Finished person events, by outcome', ['type', 'utfall'])),
  dueToSent: new Histogram({
    ...define('due_to_sent_seconds', 'From when an event is due until FP-Sak has it', []),
    buckets: [0.5, 2, 10, 60, 300, 1800, 7200, 28_800],
  }),
  receivedToSent: new Histogram({
    ...define(
      'received_to_sent_seconds',
      'From when an event is read from Kafka until FP-Sak first has it',
      [],
    ),
    // Most events go right after their hold of an hour or a day, so a narrow bucket follows each of those two.
    // The others wait for a night, a weekend or a holiday to end, or up to a week for PDL.
    buckets: [
      ...[1, 10, 60, 65].map((minutes) => minutes * 60),
      ...[2, 4, 8, 16, 24, 24.25, 28, 32, 48, 60, 72, 84, 96].map((hours) => hours * 3600),
      ...[6, 8, 14].map((days) => days * 86_400),
    ],
  }),

  oppgaveWrites: new Counter(define('oppgave_writes_total', 'Writes to Oppgave', ['write'])),
  bidragAnswers: new Counter(
    define('bidrag_answers_total', 'Answers to look-ups: found, or refused with a 404 or 403', [
      'service',
      'result',
    ]),
  ),
};

/** Set anew at each scrape, so that a figure which cannot be read is absent and not stale. */
export const scrapeTimeGauges = {
  lag: new Gauge(define('kafka_lag', 'Records not yet read', ['flyt', 'topic', 'partition'])),
  lost: new Gauge(define('records_lost', 'Records dropped unread, and not acknowledged', ['flyt'])),
  unfinished: new Gauge(define('unfinished', 'Work that is not finished', ['flyt'])),
  overdue: new Gauge(define('overdue', 'Work due more than SWEEP_INTERVAL ago', ['flyt'])),
  failing: new Gauge(define('failing', 'Work whose last call failed', ['flyt'])),
  failingByCause: new Gauge(
    define('failing_by_cause', 'Work that is being retried, by the code of its last failure', [
      'flyt',
      'cause',
    ]),
  ),
  deadLetters: new Gauge(define('dead_letters', 'Rows in dead_letter_kafka', ['flyt'])),
  duplicateJfr: new Gauge(define('duplicate_jfr', 'Journalposter with more than one open JFR', ['flyt'])),
  withoutJfr: new Gauge(define('without_jfr', 'Tracked journalposter without an open JFR', ['flyt'])),
  behandlinger: new Gauge(
    define(
      'behandlinger',
      'Behandlinger that are open (aapne), stopped (stoppet), failing (feiler) or deviating (avvik)',
      ['flyt', 'state'],
    ),
  ),
  quietDays: new Gauge(
    define('quiet_working_days', 'Whole working days since anything came in or went out', [
      'flyt',
      'direction',
    ]),
  ),
  rewound: new Gauge(
    define('rewound_timestamp_seconds', 'When the database was last found behind Kafka, or 0', ['flyt']),
  ),
  shadow: new Gauge(define('shadow', '1 while the flow is a shadow, which writes nothing', ['flyt'])),
  paused: new Gauge(define('paused', '1 while the flow is paused', ['flyt'])),
};
