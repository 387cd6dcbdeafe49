import { createHash } from 'node:crypto';
import { behSak, type BehSakOppdrag } from '../../domain/arbeidsflyt/beh-sak';
import type { JournalpostMelding, Stempel } from '../../domain/arbeidsflyt/melding';
import type { Post } from '../../domain/arbeidsflyt/post';
import { addLinje } from '../../store/arbeidsflyt/poster';
import { FinalFailure } from '../../runtime/failure';
import { metrics } from '../../telemetry/metrics';
import { skriv } from './skriv';
import { type ArbeidsflytDependencies, decide, unlessPaused, untilSettled } from './verktoey';

/** The same for every attempt at one message and sak, so it needs no storing. */
function uuidFor({ post, sak }: BehSakOppdrag, { partisjon, offset, tid }: Stempel): string {
  const hex = createHash('sha256')
    .update(JSON.stringify([post.id, sak, partisjon, offset, tid]))
    .digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** Several journalposter can be journalført on one sak at once, so the search and the write hold a lock on it. */
function meldTilSak(
  dependencies: ArbeidsflytDependencies,
  oppdrag: BehSakOppdrag,
  stempel: Stempel,
): Promise<void> {
  const { db, oppgaver, bidrag, clock } = dependencies;
  const { post, sak } = oppdrag;

  async function round(): Promise<boolean> {
    const aapne = await oppgaver.soek({ tema: ['BID'], oppgavetype: ['BEH_SAK'], saksreferanse: [sak] });
    const plan = await decide(behSak(oppdrag, aapne, clock()), bidrag);
    if ('mangler' in plan)
      throw new FinalFailure('INVALID_FIELD', `a BEH_SAK needs ${plan.mangler.join(' and ')}`);
    if (plan.opprett) {
      await unlessPaused(dependencies);
      const { oppgave } = await oppgaver.opprett(plan.opprett, uuidFor(oppdrag, stempel));
      metrics.oppgaveWrites.inc({ write: 'BEH_SAK' });
      const tekst = `BEH_SAK ${oppgave.id} was created`;
      await addLinje(db.sql, post.id, clock(), { hva: 'BEH_SAK', tekst, oppgaveId: oppgave.id });
    }
    for (const patch of plan.patcher) if (!(await skriv(dependencies, patch, post.id))) return false;
    return true;
  }

  return db.exclusively(`sak ${sak}`, () => untilSettled(round));
}

/** Tells each sak of a journalføring. A refusal for one is returned once the others have been told. */
export async function meldTilSaker(
  dependencies: ArbeidsflytDependencies,
  post: Post,
  { journalfoering, sporing }: JournalpostMelding,
  stempel: Stempel,
): Promise<FinalFailure | undefined> {
  const { saker = [], ...dokument } = journalfoering ?? {};
  let refusal: FinalFailure | undefined;
  for (const sak of saker) {
    await meldTilSak(dependencies, { ...dokument, post, sak, sporing }, stempel).catch((error: unknown) => {
      if (!(error instanceof FinalFailure)) throw error;
      refusal ??= error;
    });
  }
  return refusal;
}
