/** What each activity answers, call by call. The answer `'fails'` throws, so that Temporal retries. */
type Answers = Record<string, unknown[]>;

/** One way that a workflow can go. Each act but the first begins with a signal, or else with a cancellation. */
export interface Story {
  type: string;
  args: unknown[];
  /** What an activity answers in an act that does not name it. */
  usual: Record<string, unknown>;
  acts: { signal?: string; answers: Answers }[];
}

const AN_HOUR = 3_600_000;
const til = '2099-01-05T06:41:00.000+01:00';
const next = { utfall: null };
const waits = (aarsak: string) => ({ vent: { aarsak, til: aarsak === 'PAUSE' ? null : til } });

const story =
  (type: string, args: unknown[], usual: Story['usual'] = {}) =>
  (answers: Answers, ...acts: Story['acts']): Story => ({ type, args, usual, acts: [{ answers }, ...acts] });

/** A new step of HendelseWorkflow goes here. */
const USUAL_STEPS = { vurder: next, sorter: next, registrerKjoerNaa: undefined };
const input = {
  hendelseId: '00000000-0000-4000-8000-000000000001',
  hendelse: 'DOED OPPRETTET',
  retryInitialDelayMs: AN_HOUR / 4,
  viserTilstand: true,
};
const due = story('HendelseWorkflow', [{ ...input, vent: null }], USUAL_STEPS);
const held = story('HendelseWorkflow', [{ ...input, ...waits('FORSINKELSE') }], USUAL_STEPS);

const inbox = (type: string, mottaker: string, maxRetry = 15) =>
  story(type, [{ mottaker, retryInitialDelayMs: AN_HOUR / 4, maxRetry }]);
const journalpost = inbox('JournalpostWorkflow', 'BID-30000001');
const lastAttempt = inbox('JournalpostWorkflow', 'BID-30000001', 0);
const behandling = inbox('BehandlingWorkflow', 'behandling-7001');
const oppgave = inbox('OppgaveWorkflow', 'oppgave-700001');

/** Every state that a workflow can be waiting in when a new release arrives, and the ways out of them. */
export const STORIES: Record<string, Story> = {
  'hendelse-held': held({}),
  'hendelse-waiting-for-pdl': due({ vurder: [waits('PDL')] }),
  'hendelse-waiting-for-successor': due({ vurder: [waits('ETTERFOELGER')] }),
  'hendelse-waiting-for-another': due({ sorter: [waits('ANNEN_HENDELSE')] }),
  'hendelse-waiting-for-aapningstid': due({ send: [waits('AAPNINGSTID')] }),
  'hendelse-paused': due({ sorter: [waits('PAUSE')] }),
  'hendelse-retrying-vurder': due({ vurder: ['fails'] }),
  'hendelse-retrying-sorter': due({ sorter: ['fails'] }),
  'hendelse-retrying-send': due({ send: ['fails'] }),
  'hendelse-after-a-timer': due({
    vurder: [{ vent: { aarsak: 'PDL', til: '2020-01-06T06:30:00.000+01:00' } }, waits('PDL')],
  }),
  'hendelse-forced-from-hold': held({}, { signal: 'kjoerNaa', answers: { vurder: [waits('PDL')] } }),
  'hendelse-forced-from-backoff': due(
    { sorter: ['fails'] },
    { signal: 'kjoerNaa', answers: { send: [{ utfall: 'SENDT' }] } },
  ),
  'hendelse-woken-from-pause': due(
    { sorter: [waits('PAUSE')] },
    { signal: 'vekk', answers: { sorter: [{ utfall: 'INGEN_SAK' }] } },
  ),
  'hendelse-woken-from-backoff': due(
    { send: ['fails'] },
    { signal: 'vekk', answers: { send: [{ utfall: 'FORKASTET' }] } },
  ),
  'hendelse-reopened': due({ vurder: [next, waits('AAPNINGSTID')], send: [next] }),
  'hendelse-cancelled': held({}, { answers: { forkast: ['FORKASTET'] } }),
  'hendelse-discarding': due({ sorter: ['fails'] }, { answers: { forkast: ['fails'] } }),
  'hendelse-failing': due({ sorter: ['fails'] }, { signal: 'feiler', answers: {} }),
  'hendelse-failing-no-more': due(
    { vurder: ['fails'] },
    { signal: 'feiler', answers: {} },
    { signal: 'vekk', answers: { sorter: [waits('PAUSE')] } },
  ),
  'journalpost-retrying': journalpost({ avstemJournalpost: ['fails'] }),
  'journalpost-paused': journalpost({ avstemJournalpost: ['PAUSE'] }),
  'journalpost-woken-from-backoff': journalpost(
    { avstemJournalpost: ['fails'] },
    { signal: 'vekk', answers: { avstemJournalpost: ['PAUSE'] } },
    { signal: 'vekk', answers: { avstemJournalpost: ['FERDIG'] } },
  ),
  'journalpost-unfinished': journalpost({ avstemJournalpost: ['UFERDIG', 'fails'] }),
  'journalpost-postponed': journalpost({ avstemJournalpost: [{ waitMs: 1 }, { waitMs: AN_HOUR }] }),
  'journalpost-parking': lastAttempt({ avstemJournalpost: ['fails'], parker: ['fails'] }),
  'journalpost-parked': lastAttempt({ avstemJournalpost: ['fails', 'FERDIG'], parker: [undefined] }),
  'behandling-retrying': behandling({ avstemBehandling: ['UFERDIG', 'fails'] }),
  'behandling-paused': behandling({ avstemBehandling: [{ waitMs: 1 }, 'PAUSE'] }),
  'oppgave-retrying': oppgave({ finnJournalpost: ['fails'] }),
  'oppgave-paused': oppgave({ finnJournalpost: ['PAUSE'] }),
  'kontroll-between-batches': story(
    'KontrollWorkflow',
    [],
  )({
    gjenopplivAvbrudd: [undefined],
    bestillKontroll: ['BID-30000001'],
  }),
  retention: story('RetentionWorkflow', [])({ purgeBatch: [1000, 0] }),
  'dead-letters': story('DeadLetterWorkflow', [])({ replayBatch: [20, null] }),
};
