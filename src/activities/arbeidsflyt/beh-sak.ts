import { createHash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { behSak, type BehSakOppdrag } from '../../domain/arbeidsflyt/beh-sak';
import type { JournalpostMelding, Stempel } from '../../domain/arbeidsflyt/melding';
import { meldSak } from '../../domain/arbeidsflyt/overganger';
import { erEksternt } from '../../domain/arbeidsflyt/post';
import { FinalFailure } from '../../runtime/failure';
import type { Taken } from '../../store/arbeidsflyt/inbox';
import { leaseSak, releaseSak } from '../../store/arbeidsflyt/sak-lease';
import { currentWork } from '../../telemetry/work';
import type { PassResult } from './contract';
import { isPaused, newContext, type Pass } from './dependencies';
import { report, reportPatch, untilNoConflict, type Written } from './write';

/** With less than this left of the activity's time, the other saker are left to the next pass. */
const TIME_FOR_A_SAK_MS = 20_000;
const LEASE_POLL_MS = 200;

const outOfTime = (): boolean =>
  Date.now() + TIME_FOR_A_SAK_MS > (currentWork.getStore()?.deadline ?? Infinity);

/** Tells the saker of each journalføring among the messages. A failure concerns only its own message. */
export async function meldTilSaker(pass: Pass): Promise<PassResult> {
  for (const message of pass.messages) {
    const { melding, role } = message;
    if (role === 'parked' || melding?.kind !== 'journalpost') continue;
    if (erEksternt(melding.fakta.tema ?? pass.stored.post.tema)) continue;
    try {
      const result = await meldJournalfoering(pass, message, melding);
      if (result !== 'FERDIG') return result;
    } catch (error) {
      pass.outcome.own.set(message, error as Error);
    }
  }
  return 'FERDIG';
}

/** Each sak is noted in the post once it is told or refused, so a later pass goes on where this one ends. */
async function meldJournalfoering(
  pass: Pass,
  message: Taken,
  { journalfoering, sporing }: JournalpostMelding,
): Promise<PassResult> {
  const { db, stored, outcome } = pass;
  const { saker = [], ...dokument } = journalfoering ?? {};
  const { id } = stored.post;
  const uuids = saker.map((sak) => uuidFor(id, sak, message.stempel));

  for (const sak of saker) {
    const uuid = uuidFor(id, sak, message.stempel);
    if (stored.post.meldteSaker.some((meldt) => meldt.uuid === uuid)) continue;
    // Several posts can be journalført on one sak at once, and only one of them may create its BEH_SAK.
    while (!(await leaseSak(db.sql, sak, id))) {
      if (outOfTime()) return 'UFERDIG';
      await setTimeout(LEASE_POLL_MS);
    }
    try {
      const oppdrag = { ...dokument, post: stored.post, sak, sporing };
      if ((await untilNoConflict(() => meldTilSak(pass, oppdrag, uuid))) === 'PAUSE') return 'PAUSE';
      await stored.save(meldSak(stored.post, uuid));
    } catch (error) {
      if (!(error instanceof FinalFailure)) throw error;
      await stored.save(meldSak(stored.post, uuid, error.message));
    } finally {
      await releaseSak(db.sql, sak, id);
    }
    if (outOfTime()) return 'UFERDIG';
  }
  const refused = stored.post.meldteSaker.find(({ uuid, avslag }) => avslag && uuids.includes(uuid));
  if (refused?.avslag) outcome.own.set(message, new FinalFailure(refused.avslag));
  return 'FERDIG';
}

async function meldTilSak(pass: Pass, oppdrag: BehSakOppdrag, uuid: string): Promise<Written> {
  const { oppgaver, stored } = pass;
  const aapne = await oppgaver.soek({
    tema: ['BID'],
    oppgavetype: ['BEH_SAK'],
    saksreferanse: [oppdrag.sak],
  });
  const context = newContext(pass);
  const plan = await behSak(oppdrag, aapne, context);
  if ('mangler' in plan)
    throw new FinalFailure('INVALID_FIELD', `a BEH_SAK needs ${plan.mangler.join(' and ')}`);
  if (await isPaused(pass)) return 'PAUSE';

  if (plan.opprett) {
    const { id } = (await oppgaver.opprett(plan.opprett, uuid)).oppgave;
    const made = `BEH_SAK ${id} was created on ${plan.opprett.tildeltEnhetsnr}: ${plan.grunn ?? ''}`;
    const tekst = [made, ...context.lookUps.merknader].join('. ');
    await stored.addLinje(report({ hva: 'BEH_SAK', tekst, oppgaveId: id }));
  }
  for (const patch of plan.patcher) {
    const changed = await oppgaver.endre(patch);
    if (!changed) return 'CONFLICT';
    if (changed instanceof FinalFailure) throw changed;
    await stored.addLinje(reportPatch(patch));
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
