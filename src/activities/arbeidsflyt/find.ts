import { endringUtenPost } from '../../domain/arbeidsflyt/endring';
import { kandidater, lesId, postForOppgave } from '../../domain/arbeidsflyt/journalpost-id';
import { attempt } from '../../domain/arbeidsflyt/look-ups';
import { erAapen } from '../../domain/arbeidsflyt/oppgave';
import { erBidrag } from '../../domain/arbeidsflyt/post';
import { patchLinje } from '../../domain/arbeidsflyt/tidslinje';
import { FinalFailure } from '../../runtime/failure';
import { enqueue, forward, oppgaveMottaker } from '../../store/arbeidsflyt/inbox';
import { knownPoster, ownersOf } from '../../store/arbeidsflyt/poster';
import type { PassResult, Postponed } from './contract';
import { type Dependencies, mayWrite, newContext, type Pass } from './dependencies';
import { begin, oppgaveMeldinger, settle } from './messages';
import { noSuchOppgave } from './read';
import { noteInstead, postponed } from './shadow';
import { report, untilNoConflict, type Written } from './write';

/** One pass over the events about an oppgave: they go on to its journalpost, or are dealt with here if it has none. */
export async function finnJournalpost(
  dependencies: Dependencies,
  oppgaveId: number,
): Promise<PassResult | Postponed> {
  const pass = await begin(dependencies, oppgaveMottaker(oppgaveId));
  if (pass.messages.length === 0) return 'FERDIG';
  const wait = postponed(pass);
  if (wait) return wait;
  const written = untilNoConflict(() => forwardOrWrite(pass, oppgaveId));
  if ((await attempt(written, pass)) === 'PAUSE') return 'PAUSE';
  return pass.messages.length > 0 ? settle(pass) : 'FERDIG';
}

async function forwardOrWrite(pass: Pass, oppgaveId: number): Promise<Written> {
  const { db, oppgaver, writer, clock } = pass;
  const meldinger = oppgaveMeldinger(pass);
  const oppgave = await oppgaver.hent(oppgaveId);
  if (!oppgave) throw noSuchOppgave(oppgaveId);

  const owner = (await ownersOf(db.sql, [oppgaveId])).get(oppgaveId)?.post;
  const named = erBidrag(oppgave.tema) || owner ? lesId(oppgave.journalpostId ?? '') : null;
  const post = named && postForOppgave(named, await knownPoster(db.sql, kandidater(named)), owner);
  if (owner && owner !== post) {
    // The post that has lost its JFR must hear of it too.
    const copies = meldinger.map((melding) => ({ mottaker: owner, melding }));
    await enqueue(db.sql, copies, clock());
  }
  if (post) {
    await forward(db.sql, pass.messages, post);
    pass.messages = [];
  }
  if (post || !erAapen(oppgave)) return 'FERDIG';

  const { patch, grunn } = await endringUtenPost({ oppgave, meldinger, gjenstaar: {} }, newContext(pass));
  if (!patch) return 'FERDIG';
  if (!writer) return noteInstead(pass, undefined, [{ patch, grunn }]);
  if (!(await mayWrite(pass))) return 'PAUSE';
  const changed = await writer.endre(patch);
  if (!changed) return 'CONFLICT';
  if (changed instanceof FinalFailure) throw changed;
  report(patchLinje(patch, grunn));
  return 'FERDIG';
}
