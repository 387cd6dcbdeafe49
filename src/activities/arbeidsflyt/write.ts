import { randomUUID } from 'node:crypto';
import type { OppgaveWriter } from '../../clients/arbeidsflyt/oppgave';
import type { Plan } from '../../domain/arbeidsflyt/avstem';
import { erAapenJfr, type NyMedGrunn } from '../../domain/arbeidsflyt/oppgave';
import {
  begynnOpprettelse,
  fullfoerEndring,
  fullfoerOpprettelse,
  utsettEndring,
} from '../../domain/arbeidsflyt/overganger';
import { type Linje, opprettetLinje, patchLinje } from '../../domain/arbeidsflyt/tidslinje';
import { Failure, FinalFailure } from '../../runtime/failure';
import { log } from '../../telemetry/log';
import { metrics } from '../../telemetry/metrics';
import { mayWrite, type PostPass } from './dependencies';
import { noteInstead } from './shadow';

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
export async function write(pass: PostPass, { opprett, endringer }: Plan): Promise<Written> {
  const { writer, stored, refusals } = pass;
  if (!writer) {
    let { post } = stored;
    for (const { patch, uskrevet } of endringer) post = utsettEndring(post, patch.id, uskrevet);
    await stored.save(post);
    return noteInstead(pass, opprett, endringer);
  }
  const created = opprett ? await create(pass, writer, opprett) : 'FERDIG';
  if (created !== 'FERDIG' && created !== 'REFUSED') return created;

  for (const { patch, grunn, rest } of endringer) {
    // A VUR is closed only because the post gets a JFR.
    if (created === 'REFUSED' && patch.status) continue;
    if (!(await mayWrite(pass))) return 'PAUSE';
    const changed = await writer.endre(patch);
    if (!changed) return 'CONFLICT';
    if (changed instanceof FinalFailure) {
      refusals.set(patch.id, changed);
      // The plan counted on this oppgave as the post's JFR.
      if (patch.oppgavetype) return 'CONFLICT';
    } else {
      const linje = report(patchLinje(patch, grunn));
      await stored.save(fullfoerEndring(stored.post, changed, rest), [linje], [changed].filter(erAapenJfr));
    }
  }
  return 'FERDIG';
}

async function create(
  pass: PostPass,
  writer: OppgaveWriter,
  opprett: NyMedGrunn,
): Promise<Written | 'REFUSED'> {
  const { stored } = pass;
  const { opprettelse: uuid = randomUUID(), tapt } = stored.post;
  await stored.save(begynnOpprettelse(stored.post, uuid));
  if (!(await mayWrite(pass))) return 'PAUSE';
  const created = await writer.opprett(opprett.oppgave, uuid);
  if (created instanceof FinalFailure) {
    pass.failures.push(created);
    return 'REFUSED';
  }
  const { oppgave, ny } = created;
  const grunn = ny ? opprett.grunn : 'an earlier call chose it';
  const linje =
    tapt && tapt.id !== oppgave.id
      ? opprettetLinje('GJENOPPRETTET', oppgave, `${grunn}. It replaces ${tapt.id}`)
      : opprettetLinje('OPPRETTET', oppgave, grunn);
  await stored.save(
    fullfoerOpprettelse(stored.post, oppgave, ny),
    [report(linje)],
    [{ ...oppgave, egen: ny }],
  );
  return ny ? 'FERDIG' : 'CONFLICT';
}

/** Counts and logs a write, and gives back its line for the timeline. */
export function report(linje: Linje): Linje {
  metrics.oppgaveWrites.inc({ write: linje.hva });
  log.info(linje.tekst);
  return linje;
}
