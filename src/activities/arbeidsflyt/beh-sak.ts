import { createHash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { behSak, type BehSakOppdrag, erForGammel, nevner } from '../../domain/arbeidsflyt/beh-sak';
import type { Stempel } from '../../domain/arbeidsflyt/melding';
import { meldSak } from '../../domain/arbeidsflyt/overganger';
import { erEksternt } from '../../domain/arbeidsflyt/post';
import { opprettetLinje, patchLinje } from '../../domain/arbeidsflyt/tidslinje';
import { Failure, FinalFailure } from '../../runtime/failure';
import { noteRefusal } from '../../store/arbeidsflyt/inbox';
import { leaseSak, releaseSak } from '../../store/arbeidsflyt/sak-lease';
import { currentWork } from '../../telemetry/work';
import type { PassResult } from './contract';
import { mayWrite, newContext, type PostPass } from './dependencies';
import { noteInstead } from './shadow';
import { report, untilNoConflict, type Written } from './write';

/** With less than this left of the activity's time, the other saker are left to the next pass. */
const TIME_FOR_A_SAK_MS = 20_000;
const LEASE_POLL_MS = 200;

const outOfTime = (): boolean =>
  Date.now() + TIME_FOR_A_SAK_MS > (currentWork.getStore()?.deadline ?? Infinity);

/**
 * Tells the saker of each journalføring among the messages. Each sak is noted in the post once it is told or
 * refused, so a later pass goes on where this one ends. A failure concerns only its own message.
 */
export async function meldTilSaker(pass: PostPass): Promise<PassResult> {
  const { stored } = pass;
  for (const message of pass.messages) {
    const { melding, stempel, role } = message;
    if (role === 'parked' || melding?.kind !== 'journalpost' || !melding.journalfoering) continue;
    if (erEksternt(melding.fakta.tema ?? stored.post.tema)) continue;
    if (erForGammel(stempel, pass.flyt.foerstStartet)) {
      await stored.addLinje({
        hva: 'MERKNAD',
        tekst: 'No BEH_SAK, since the journalføring is from long before this service',
      });
      continue;
    }
    try {
      for (const sak of melding.journalfoering.saker) {
        const uuid = uuidFor(stored.post.id, sak, stempel);
        const oppdrag = {
          ...melding.journalfoering,
          post: stored.post,
          sak,
          sporing: melding.sporing,
        };
        const result = uuid in stored.post.meldteSaker ? 'FERDIG' : await meldUnderLease(pass, oppdrag, uuid);
        // A shadow saves no progress on what differs, and would begin at the same sak for ever.
        if (result === 'UFERDIG' && pass.skrivinger.length > 0) return 'FERDIG';
        if (result !== 'FERDIG') return result;
        const avslag = stored.post.meldteSaker[uuid];
        if (avslag) message.failure ??= new FinalFailure(avslag);
      }
    } catch (error) {
      message.failure = error as Error;
    }
  }
  return 'FERDIG';
}

/** Several posts can be journalført on one sak at once, and only one of them may create its BEH_SAK. */
async function meldUnderLease(pass: PostPass, oppdrag: BehSakOppdrag, uuid: string): Promise<PassResult> {
  const { db, stored, mottaker } = pass;
  while (!(await leaseSak(db.sql, oppdrag.sak, mottaker))) {
    if (outOfTime()) return 'UFERDIG';
    await setTimeout(LEASE_POLL_MS);
  }
  try {
    const noted = pass.skrivinger.length;
    if ((await untilNoConflict(() => meldTilSak(pass, oppdrag, uuid))) === 'PAUSE') return 'PAUSE';
    if (pass.skrivinger.length === noted) await stored.save(meldSak(stored.post, uuid, null));
  } catch (error) {
    if (!(error instanceof FinalFailure)) throw error;
    // The message is parked when all its saker have been tried, which may be in a later pass.
    const text = Failure.answerOf(error);
    await noteRefusal(db.sql, mottaker, text);
    for (const message of pass.messages) message.avslag = text ?? message.avslag;
    await stored.save(meldSak(stored.post, uuid, error.message));
  } finally {
    await releaseSak(db.sql, oppdrag.sak, mottaker);
  }
  return outOfTime() ? 'UFERDIG' : 'FERDIG';
}

async function meldTilSak(pass: PostPass, oppdrag: BehSakOppdrag, uuid: string): Promise<Written> {
  const { oppgaver, writer, stored } = pass;
  const soek = { tema: ['BID'], oppgavetype: ['BEH_SAK'], saksreferanse: [oppdrag.sak] };
  const context = newContext(pass);
  const aapne = await oppgaver.soek(soek);
  const lukkede = context.kanskjeGjort ? await oppgaver.soek(soek, 'AVSLUTTET') : [];
  if (lukkede.some((oppgave) => nevner(oppgave, stored.post))) return 'FERDIG';

  const plan = await behSak(oppdrag, aapne, context);
  if ('mangler' in plan)
    throw new FinalFailure('INVALID_FIELD', `a BEH_SAK needs ${plan.mangler.join(' and ')}`);
  if (!plan.opprett && plan.patcher.length === 0) return 'FERDIG';
  if (!writer)
    return noteInstead(
      pass,
      plan.opprett,
      plan.patcher.map((patch) => ({ patch })),
    );
  if (!(await mayWrite(pass))) return 'PAUSE';

  if (plan.opprett) {
    const created = await writer.opprett(plan.opprett.oppgave, uuid);
    if (created instanceof FinalFailure) throw created;
    const grunn = [plan.opprett.grunn, ...context.merknader].join('. ');
    await stored.addLinje(report(opprettetLinje('BEH_SAK', created.oppgave, grunn)));
  }
  for (const patch of plan.patcher) {
    const changed = await writer.endre(patch);
    if (!changed) return 'CONFLICT';
    if (changed instanceof FinalFailure) throw changed;
    await stored.addLinje(report(patchLinje(patch)));
  }
  return 'FERDIG';
}

/** The same for every attempt at one message and sak, so that a lost reply makes no second BEH_SAK. */
function uuidFor(journalpostId: string, sak: string, { partisjon, offset, tid }: Stempel): string {
  const hex = createHash('sha256')
    .update(JSON.stringify([journalpostId, sak, partisjon, offset, tid]))
    .digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
