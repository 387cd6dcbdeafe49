import { addMilliseconds } from '../../src/domain/abonnent/waiting';
import { purgeHendelser } from '../../src/store/abonnent/retention';
import { discardEvents, requestResend } from '../../src/store/abonnent/drift-transitions';
import { recordFailedAttempt } from '../../src/store/abonnent/step-transitions';
import {
  stopBehandlingIntervention,
  stopJournalpostIntervention,
} from '../../src/store/arbeidsflyt/interventions';
import { insertAuditEntries } from '../../src/store/audit';
import { Database } from '../../src/store/database';
import { insertPlan } from '../../src/store/plans';
import { behandlingEvent, ENDED, linje } from '../support/behandlinger';
import { createDatabase } from '../support/database';
import { DAY, HOUR, MONDAY } from '../support/hendelse';
import { journalfoering, journalpostEvent, openJfr } from '../support/journalposter';
import { type Passes, startPasses } from '../support/passes';
import { birth, change, death } from '../support/personhendelser';
import { sharedStack } from '../support/stack';
import { startSteps, type Steps } from '../support/steps';

const DATE = '2026-01-15';

async function fillAbonnent(steps: Steps) {
  const { sim, db, time } = steps;
  const died = (facts = {}) => {
    const { event, person } = death(sim, DATE);
    Object.assign(person, facts);
    return event;
  };
  const [sent, annulled, corrected, discarded, failing, sorting, sending, paused] = [
    birth(sim, DATE).event,
    died(),
    died(),
    died(),
    died(),
    died(),
    died(),
    died(),
  ];
  const finished = [
    ...[
      sent,
      change(sent, 'KORRIGERT', DATE),
      annulled,
      change(annulled, 'ANNULLERT'),
      died({ harSak: false }),
    ],
    ...[
      { ...died({ doedsfall: [] }), opprettet: 0 },
      { ...died(), personidenter: [] },
      died({ doedsfall: [] }),
    ],
  ];
  // The birth is sent before its correction arrives.
  await steps.receive(sent);
  time.now = addMilliseconds(time.now, HOUR);
  await steps.run(sent.hendelseId);
  for (const event of [...finished, corrected, discarded, failing, sorting, sending, paused, died()])
    await steps.receive(event);
  time.now = addMilliseconds(time.now, HOUR);

  for (const { hendelseId } of finished) await steps.run(hendelseId);
  // One event waits for its correction, and another takes its correction along when it is discarded.
  for (const event of [corrected, discarded]) await steps.receive(change(event, 'KORRIGERT', '2026-01-14'));
  await steps.run(corrected.hendelseId);
  await discardEvents(db.sql, [discarded.hendelseId], time.now, {
    utfoertAv: 'Z990001',
    begrunnelse: 'Feil i registeret',
  });
  await recordFailedAttempt(db.sql, failing.hendelseId, time.now, {
    cause: 'PDL_HTTP_503',
    answer: 'Nede',
    retryInMs: 2000,
  });
  await steps.run(sorting.hendelseId, ['vurder']);
  await steps.run(sending.hendelseId, ['vurder', 'sorter']);
  const [guessed, dropped, resent] = [
    await steps.receive(died()),
    await steps.receive(died()),
    await steps.receive(died()),
  ];
  time.now = addMilliseconds(time.now, HOUR);
  await steps.run(resent);
  await steps.flow.start({ shadow: true });
  for (const id of [guessed, dropped]) {
    await steps.run(id, ['vurder', 'sorter']);
    await steps.withoutTokens({ shadow: true }).send(id);
  }
  // Such a row outlives the code that imports it.
  await db.sql(
    `WITH line AS (INSERT INTO hendelse_tidslinje (hendelse_id, tidspunkt, hva, utfall, tekst)
       VALUES ($1, $2, 'IMPORTERT', 'IKKE_SENDT', 'Imported'))
     UPDATE inngaaende_hendelse SET utfall = 'IKKE_SENDT', importert = $2, importert_som = 'UTEN_SAK' WHERE hendelse_id = $1`,
    [dropped, time.now],
  );
  await requestResend(db.sql, [resent], time.now, { utfoertAv: 'Z990001' }, 'NY_ID');
  await steps.flow.start();
  await steps.flow.apply({ kind: 'finishImport', knownFrom: time.now });
  await steps.flow.pause();
  await steps.run(paused.hendelseId);
  await purgeHendelser(db.sql, addMilliseconds(MONDAY, 8 * DAY), 100);
}

async function fillArbeidsflyt(p: Passes) {
  const receive = (id: string, fields = {}) =>
    p.receive(p.record('journalpost', journalpostEvent(p.sim, id, fields)));
  for (const id of ['BID-30000001', 'BID-30000002', 'BID-30000003']) await p.send(id);
  await p.send('BID-30000002', { status: 'JOURNALFØRT' });
  await p.sim.oppgaver.change(openJfr(p.sim, 'BID-30000003')[0].id, {
    status: 'FERDIGSTILT',
    tildeltEnhetsnr: '2950',
  });
  await p.settle();

  // Behandlinger: one with two søknader, one that has ended, and one that drift has stopped.
  const soknad = (n: number, fields = {}) =>
    p.receive(p.record('behandling', behandlingEvent(p.sim, n, fields)));
  await soknad(2600011, { barn: [linje(2600011), linje(2600012)] });
  for (const n of [2600013, 2600014]) await soknad(n);
  await p.settle();
  await soknad(2600013, ENDED);
  await p.settle();
  await p.drift(stopBehandlingIntervention, 'behandling-2600014');

  // A refused move, a lost JFR that cannot be made again, drift's stop, and a sak that has been told.
  for (const id of ['BID-30000004', 'BID-30000005', 'BID-30000006']) await p.send(id);
  p.sim.faults.set('oppgave', { status: 400, only: 'PATCH', times: 1 });
  await p.send('BID-30000004', { enhet: '4806' });
  delete p.sim.state.bidrag.journalposter['BID-30000005'];
  await p.sim.oppgaver.change(openJfr(p.sim, 'BID-30000005')[0].id, { status: 'FERDIGSTILT' });
  await p.drift(stopJournalpostIntervention, 'BID-30000006');
  await p.send('BID-30000007', journalfoering(['2600001']));

  p.sim.faults.set('oppgave', { status: 503, only: 'POST' });
  await p.send('JOARK-500000001');
  await p.send('JOARK-500000005');
  await p.source.replay((await p.sql('SELECT max(id) AS id FROM dead_letter_kafka'))[0].id);
  await p.receive(p.record('journalpost', 'not JSON'));
  await receive('JOARK-500000002');
  await p.attempt('JOARK-500000002');
  await p.flow.pause();
  await receive('JOARK-500000003', { aktorId: null, fnr: '15812650189' });
  await p.attempt('JOARK-500000003');
  await receive('JOARK-500000004');
  await soknad(2600015);
}

/** A database with synthetic rows in every state, made by the service's own code. Gives its address. */
export async function fillDatabase() {
  const { url, db } = await createDatabase(sharedStack().postgres);
  const steps = await startSteps(Promise.resolve({ url, db }));
  const passes = await startPasses(Promise.resolve({ url, db: new Database({ url }) }));
  try {
    await fillAbonnent(steps);
    await fillArbeidsflyt(passes);
    const entry = {
      utfoertAv: 'Z990001',
      request: 'POST /api/drift/hendelser/soek',
      objekt: null,
      begrunnelse: null,
    };
    await insertAuditEntries(db.sql, [
      { ...entry, tidspunkt: MONDAY, handling: 'search', ident: '15812650189', venterPaaCef: true },
    ]);
    await insertPlan(db.sql, {
      handling: 'DELETE /dead-letters',
      som: null,
      utloeper: addMilliseconds(MONDAY, HOUR),
      valgt: [{ id: '1', versjon: 0 }],
      tall: { gjenstaar: 0, grunner: {} },
    });
    return url;
  } finally {
    await Promise.all([steps.stop(), passes.stop()]);
  }
}
