import { randomUUID } from 'node:crypto';
import type { Plan } from '../../domain/arbeidsflyt/avstem';
import { erAapenJfr, type Patch } from '../../domain/arbeidsflyt/oppgave';
import type { NyJfr } from '../../domain/arbeidsflyt/opprettelse';
import { begynnOpprettelse, fullfoerEndring, fullfoerOpprettelse } from '../../domain/arbeidsflyt/overganger';
import type { Linje } from '../../domain/arbeidsflyt/post';
import { Failure, FinalFailure } from '../../runtime/failure';
import { log } from '../../telemetry/log';
import { metrics } from '../../telemetry/metrics';
import { isPaused, type Pass } from './dependencies';

/** `CONFLICT` when Oppgave no longer looks as it did when the writes were decided. */
export type Written = 'FERDIG' | 'PAUSE' | 'CONFLICT';

const MAX_READINGS = 6;

/** Reads, decides and writes until that gets through without meeting somebody else's change. */
export async function untilNoConflict(readAndWrite: () => Promise<Written>): Promise<'FERDIG' | 'PAUSE'> {
  for (let readings = 0; readings < MAX_READINGS; readings++) {
    const written = await readAndWrite();
    if (written !== 'CONFLICT') return written;
  }
  throw new Failure('OPPGAVE_HTTP_409', `still in conflict after ${MAX_READINGS} readings`);
}

/** Makes a plan's writes, and saves the post after each. */
export async function write(pass: Pass, { opprett, endringer }: Plan): Promise<Written> {
  const { oppgaver, stored, outcome } = pass;
  const created = opprett ? await createJfr(pass, opprett) : 'FERDIG';
  if (created !== 'FERDIG') return created;

  for (const { patch, grunn, rest } of endringer) {
    if (await isPaused(pass)) return 'PAUSE';
    const changed = await oppgaver.endre(patch);
    if (!changed) return 'CONFLICT';
    if (changed instanceof FinalFailure) {
      outcome.refusals.set(patch.id, changed);
      // The plan counted on this oppgave as the post's JFR.
      if (patch.oppgavetype) return 'CONFLICT';
      continue;
    }
    const linjer = [reportPatch(patch, grunn)];
    await stored.save(fullfoerEndring(stored.post, changed, rest), {
      linjer,
      jfr: [changed].filter(erAapenJfr),
    });
  }
  return 'FERDIG';
}

async function createJfr(pass: Pass, opprett: NyJfr): Promise<Written> {
  const { oppgaver, stored } = pass;
  const { opprettelse: uuid = randomUUID(), tapt } = stored.post;
  await stored.save(begynnOpprettelse(stored.post, uuid));
  if (await isPaused(pass)) return 'PAUSE';
  const { oppgave, ny } = await oppgaver.opprett(opprett.oppgave, uuid);

  // A uuid whose oppgave we already know as lost has done its work earlier.
  const erstatter = tapt && tapt.id !== oppgave.id ? `, in place of ${tapt.id}` : '';
  const linje = report({
    hva: erstatter ? 'GJENOPPRETTET' : 'OPPRETTET',
    tekst: `JFR ${oppgave.id} ${ny ? 'was' : 'had been'} created on ${oppgave.tildeltEnhetsnr ?? 'no enhet'}${erstatter}${ny ? `: ${opprett.grunn}` : ''}`,
    oppgaveId: oppgave.id,
  });
  await stored.save(fullfoerOpprettelse(stored.post, oppgave, ny), {
    linjer: [linje],
    jfr: [{ ...oppgave, egen: ny }],
  });
  return ny ? 'FERDIG' : 'CONFLICT';
}

/** Counts and logs a write, and gives back its line for the timeline. */
export function report(linje: Linje): Linje {
  metrics.oppgaveWrites.inc({ write: linje.hva });
  log.info(linje.tekst);
  return linje;
}

/** Leaves out the person and the text, since it goes in the log. */
export function reportPatch(patch: Patch, grunn?: string): Linje {
  const { id, status, oppgavetype, tildeltEnhetsnr, tilordnetRessurs, aktoerId, personident } = patch;
  const changes = [
    status && 'closed',
    oppgavetype && `made a ${oppgavetype}`,
    tildeltEnhetsnr && `moved to ${tildeltEnhetsnr} (${grunn ?? ''})`,
    tilordnetRessurs === '' && 'unassigned',
    (aktoerId ?? personident) && 'given its gjelder',
  ].filter(Boolean);
  const tekst = `Oppgave ${id} was ${changes.join(', ') || 'given a note'}`;
  return report({ hva: status ? 'LUKKET' : 'ENDRET', tekst, oppgaveId: id });
}
