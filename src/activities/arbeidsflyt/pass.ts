import { avstem, type Plan } from '../../domain/arbeidsflyt/avstem';
import { erForGammel } from '../../domain/arbeidsflyt/beh-sak';
import type { JournalpostId } from '../../domain/arbeidsflyt/journalpost-id';
import { kontroll } from '../../domain/arbeidsflyt/kontroll';
import { attempt } from '../../domain/arbeidsflyt/look-ups';
import { erAapenJfr, type Oppgave } from '../../domain/arbeidsflyt/oppgave';
import { avslutt, flett, flettHistorikk, giOppAvviste } from '../../domain/arbeidsflyt/overganger';
import { type Linje, meldingLinje, planLinjer } from '../../domain/arbeidsflyt/tidslinje';
import { StoredPost } from '../../store/arbeidsflyt/poster';
import { currentWork } from '../../telemetry/work';
import { meldTilSaker } from './beh-sak';
import type { PassResult, Postponed } from './contract';
import { type Dependencies, isPaused, newContext, type PostPass } from './dependencies';
import { begin, oppgaveMeldinger, settle } from './messages';
import { read } from './read';
import { postponed } from './shadow';
import { untilNoConflict, write } from './write';

/** One pass over a journalpost: from the messages that wait for it, to oppgaver that are in step with it. */
export async function avstemJournalpost(
  dependencies: Dependencies,
  id: JournalpostId,
): Promise<PassResult | Postponed> {
  // Loaded before the messages are taken, so that its version shows if another pass settles them meanwhile.
  const stored = await StoredPost.load(dependencies.db.sql, id, dependencies.clock);
  const pass = { ...(await begin(dependencies, id)), stored };
  if (pass.messages.length === 0) return 'FERDIG';

  await merge(pass);
  if (isPaused(pass)) return 'PAUSE';
  const wait = postponed(pass);
  if (wait) return wait;

  const writing = untilNoConflict(async () => {
    const oppgaver = await read(pass);
    const plan = await decide(pass, oppgaver);
    return write(pass, plan);
  });
  // A failure is set aside, so that `settle` can park the messages or have the pass retried.
  const written = (await attempt(writing, pass)) ?? 'FAILED';
  if (written === 'PAUSE') return written;

  const told = written === 'FERDIG' ? await meldTilSaker(pass) : 'FERDIG';
  if (told !== 'FERDIG') return told;

  return settle(pass, (sql) => stored.save(avslutt(stored.post, [...pass.refusals.keys()]), [], [], sql));
}

/** Saved before any call, so that what a message told stands even if the pass fails. */
async function merge({ stored, messages, flyt }: PostPass): Promise<void> {
  let post = messages.every(({ role }) => role === 'live') ? giOppAvviste(stored.post) : stored.post;
  const linjer: Linje[] = [];
  const work = currentWork.getStore();
  for (const { melding, stempel, fresh } of messages) {
    if (melding?.kind !== 'journalpost') continue;
    post = (erForGammel(stempel, flyt.foerstStartet) ? flettHistorikk : flett)(post, melding, stempel);
    if (fresh) linjer.push(meldingLinje(melding.fakta));
    if (work) work.correlationId = melding.sporing?.correlationId;
  }
  await stored.save(post, linjer);
}

/** Lets the rules make a plan, and saves the state that it starts from. */
async function decide(pass: PostPass, oppgaver: Oppgave[]): Promise<Plan> {
  const { stored, messages } = pass;
  const context = newContext(pass);
  let { post } = stored;
  for (const message of messages) {
    const kind = message.melding?.kind;
    if (kind !== 'kontroller' && kind !== 'synkroniser') continue;
    post = (await attempt(kontroll(post, kind, context), context)) ?? post;
    // A check that fails concerns only the message that asked for it, so the failure is moved there.
    message.failure = context.failures.splice(0)[0];
  }
  const avviste = [...pass.refusals.keys()];
  const synkroniser = messages.some(({ melding, failure }) => melding?.kind === 'synkroniser' && !failure);
  const plan = await avstem(
    { post, oppgaver, meldinger: oppgaveMeldinger(pass), avviste, synkroniser },
    context,
  );
  pass.failures = context.failures;
  await stored.save(plan.post, planLinjer(post, plan, context.merknader), oppgaver.filter(erAapenJfr));
  return plan;
}
