import { avstem, type Plan } from '../../domain/arbeidsflyt/avstem';
import { emptyOutcome } from '../../domain/arbeidsflyt/fate';
import type { JournalpostId } from '../../domain/arbeidsflyt/journalpost-id';
import { attempt } from '../../domain/arbeidsflyt/look-ups';
import type { JournalpostMelding } from '../../domain/arbeidsflyt/melding';
import { erAapenJfr, type Oppgave } from '../../domain/arbeidsflyt/oppgave';
import { avslutt, flett, giOppAvviste } from '../../domain/arbeidsflyt/overganger';
import type { Linje } from '../../domain/arbeidsflyt/post';
import { StoredPost } from '../../store/arbeidsflyt/poster';
import { currentWork } from '../../telemetry/work';
import { meldTilSaker } from './beh-sak';
import type { PassResult } from './contract';
import { type Dependencies, isPaused, newContext, type Pass } from './dependencies';
import { settle, takeMessages } from './messages';
import { read } from './read';
import { untilNoConflict, write } from './write';

/** One pass over a journalpost: from the messages that wait for it, to oppgaver that are in step with it. */
export async function avstemJournalpost(dependencies: Dependencies, id: JournalpostId): Promise<PassResult> {
  // Loaded first, so that the version shows if another pass settles these messages meanwhile.
  const stored = await StoredPost.load(dependencies.db.sql, id, dependencies.clock);
  const outcome = emptyOutcome();
  const messages = await takeMessages(dependencies, id, outcome);
  if (messages.length === 0) return 'FERDIG';
  const pass: Pass = { ...dependencies, stored, messages, outcome };

  await merge(pass);
  const written = await attempt(
    untilNoConflict(async () => {
      if (await isPaused(pass)) return 'PAUSE';
      const oppgaver = await read(pass);
      const plan = await decide(pass, oppgaver);
      return write(pass, plan);
    }),
    outcome.failures,
  );
  const told = written === 'FERDIG' ? await meldTilSaker(pass) : written;
  if (told === 'PAUSE' || told === 'UFERDIG') return told;

  const avviste = [...outcome.refusals.keys()];
  return settle(pass, id, (sql) => stored.save(avslutt(stored.post, avviste), {}, sql));
}

/** Saved before any call, so that what a message told stands even if the pass fails. */
async function merge({ stored, messages }: Pass): Promise<void> {
  let post = messages.every(({ role }) => role === 'live') ? giOppAvviste(stored.post) : stored.post;
  const linjer: Linje[] = [];
  const work = currentWork.getStore();
  for (const { melding, stempel, fresh } of messages) {
    if (melding?.kind !== 'journalpost') continue;
    post = flett(post, melding, stempel);
    if (fresh) linjer.push(linjeFor(melding));
    if (work) work.correlationId = melding.sporing?.correlationId;
  }
  await stored.save(post, { linjer });
}

function linjeFor({ fakta: { status, tema, enhet } }: JournalpostMelding): Linje {
  const told = Object.entries({ status, tema, enhet }).flatMap(([name, value]) =>
    value ? `${name} ${value}` : [],
  );
  return { hva: 'MELDING', tekst: `An event says ${told.join(', ') || 'nothing of status, tema or enhet'}` };
}

/** Lets the rules make a plan, and saves the state that it starts from. */
async function decide(pass: Pass, oppgaver: Oppgave[]): Promise<Plan> {
  const { stored, messages, outcome } = pass;
  const meldinger = messages.flatMap(({ melding }) => melding ?? []);
  const avviste = [...outcome.refusals.keys()];
  const context = newContext(pass);
  const plan = await avstem({ post: stored.post, oppgaver, meldinger, avviste }, context);

  outcome.failures.splice(0, Infinity, ...plan.failures);
  const [failedKontroll] = plan.kontrollFailures;
  for (const message of messages) {
    const kind = message.melding?.kind;
    if (failedKontroll && (kind === 'kontroller' || kind === 'synkroniser'))
      outcome.own.set(message, failedKontroll);
  }
  const merknad = [...context.lookUps.merknader, ...plan.merknader].join('. ');
  const linjer = merknad ? [...plan.linjer, { hva: 'MERKNAD', tekst: merknad }] : plan.linjer;
  await stored.save(plan.post, { linjer, jfr: oppgaver.filter(erAapenJfr) });
  return plan;
}
