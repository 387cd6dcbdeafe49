// Every way in which a post's state changes.

import { FAGPOST } from '../shared/enhet';
import { foerEndring, foerOpprettelse, type History, medHendelse, medLesing } from '../shared/history';
import {
  isNewerRecord,
  isSameRecord,
  type JournalpostEvent,
  type OppgaveEvent,
  type PostFacts,
  type RecordStamp,
} from '../shared/messages';
import {
  isBidragTema,
  isOpen,
  isOpenJfr,
  type NewOppgave,
  type Oppgave,
  type Patch,
} from '../shared/oppgave';
import type { Instant } from '../shared/time';
import { isHeldOnFarskap } from './orders';
import {
  historyOf,
  isMottatt,
  isPostFinished,
  isReleasedByFagpost,
  type LostJfr,
  mayGetJfr,
  type PendingOrders,
  type Post,
} from './state';

const fieldsOf = (fakta: PostFacts): (keyof PostFacts)[] =>
  (Object.keys(fakta) as (keyof PostFacts)[]).filter((field) => fakta[field] !== undefined);

const pick = (fakta: PostFacts, fields: (keyof PostFacts)[]): PostFacts =>
  Object.fromEntries(fields.map((field) => [field, fakta[field]]));

const differs = (a: PostFacts, b: PostFacts, field: keyof PostFacts): boolean =>
  JSON.stringify(a[field]) !== JSON.stringify(b[field]);

const withHistory = (post: Post, oppgaveId: number, historikk: History): Post => ({
  ...post,
  historikk: { ...post.historikk, [oppgaveId]: historikk },
});

/** The post is wanted again after this time: it is said to be mottatt, or is transferred away from fagpost. */
function isWantedAfter({ gjenstaar: { mottatt = 0, nyEnhet = 0 }, enhet }: Post, tid: Instant): boolean {
  return mottatt > tid || (nyEnhet > tid && enhet !== FAGPOST);
}

const withoutFagpostStop = (post: Post): Post =>
  post.stoppet && post.stoppetAvFagpost ? { ...post, stoppet: false, sporet: isMottatt(post) } : post;

/** Takes in new facts, and notes the orders that they give. `bekreftet` when somebody expressly says mottatt. */
function withFacts(post: Post, fakta: PostFacts, tid: Instant, bekreftet: boolean): Post {
  const next = { ...post, ...fakta, gjenstaar: { ...post.gjenstaar } };
  const { gjenstaar } = next;
  if (fakta.enhet) {
    const endret = fakta.enhet !== post.enhet;
    gjenstaar.flytt = tid;
    if (endret) [gjenstaar.nyEnhet, next.forrigeEnhet] = [tid, post.enhet];
    if (isMottatt(post) && (endret || !isHeldOnFarskap(next))) next.overfoert = true;
  }
  if (fakta.gjelder) gjenstaar.gjelder = tid;
  if (next.tema !== post.tema && isBidragTema(post.tema) && !isPostFinished(post)) {
    gjenstaar.nyttTema = tid;
    gjenstaar.forrigeTema ??= post.tema;
  }

  if (isPostFinished(next)) return { ...next, sporet: false, stoppet: false, overfoert: false };
  if (isPostFinished(post)) next.varFerdig = true;
  if (isMottatt(next) && (bekreftet || !isMottatt(post))) {
    next.sporet = !next.stoppet;
    // When nobody has said so, it may have been mottatt for any time.
    gjenstaar.mottatt = bekreftet ? tid : (gjenstaar.mottatt ?? 0);
  }
  return isWantedAfter(next, next.stoppetTid ?? 0) ? withoutFagpostStop(next) : next;
}

/** An event is merged field by field. An older one overwrites nothing, and the same one only what was corrected. */
export function mergeJournalpostEvent(
  post: Post,
  { fakta, sporing }: JournalpostEvent,
  stempel: RecordStamp,
  tid: Instant,
): Post {
  const fields = fieldsOf(fakta).filter((field) => {
    const known = post.stempler[field];
    if (!known || isNewerRecord(stempel, known)) return true;
    return isSameRecord(stempel, known) && differs(fakta, post, field);
  });
  if (fields.length === 0) return post;

  const news = pick(fakta, fields);
  const merged = withFacts(post, news, tid, news.status === 'MOTTATT');
  return {
    ...merged,
    stempler: { ...post.stempler, ...Object.fromEntries(fields.map((field) => [field, stempel])) },
    gjenstaar: { ...merged.gjenstaar, aktoer: { sporing } },
  };
}

/** What bidrag-dokument says makes good an event that was missed. Only what has changed gives an order. */
export function correctFacts(post: Post, kilde: PostFacts, tid: Instant, bekreftet: boolean): Post {
  const fields = fieldsOf(kilde).filter((field) => differs(kilde, post, field));
  const stempler = { ...post.stempler };
  for (const field of fields) {
    // Half a step after the event that it corrects, so that a replay of that event cannot undo it.
    const known = stempler[field];
    if (known) stempler[field] = { ...known, offset: Math.floor(known.offset) + 0.5 };
  }
  // Of a post that no event has told of, the first enhet and gjelder are no sign of a change.
  const { enhet = kilde.enhet, gjelder = kilde.gjelder } = post;
  const before = { ...post, stempler, ...(!post.stempler.status && { enhet, gjelder }) };
  const news = fields.filter((field) => differs(kilde, before, field));
  return withFacts(
    before,
    pick(kilde, bekreftet && kilde.gjelder ? [...news, 'gjelder'] : news),
    tid,
    bekreftet,
  );
}

export const noteOppgaveEvent = (post: Post, { oppgaveId, sett }: OppgaveEvent): Post =>
  sett ? withHistory(post, oppgaveId, medHendelse(historyOf(post, oppgaveId), sett)) : post;

/** A JFR that turns up is taken for the one whose reply was lost. */
export function noteReading(before: Post, oppgaver: Oppgave[], now: Date): Post {
  const funnet = before.opprettelse && oppgaver.find((o) => isOpenJfr(o) && !before.jfr.includes(o.id));
  return oppgaver.reduce(
    (post, oppgave) => withHistory(post, oppgave.id, medLesing(historyOf(post, oppgave.id), oppgave, now)),
    funnet ? asOurs(before, funnet.id) : before,
  );
}

function asOurs(post: Post, id: number, start = post.nyHistorikk ?? []): Post {
  const historikk = [...start, ...historyOf(post, id).filter(({ versjon }) => versjon > 0)];
  return { ...withHistory(post, id, historikk), opprettelse: undefined, nyHistorikk: undefined };
}

export const stopByDrift = (post: Post): Post => ({
  ...post,
  sporet: false,
  stoppet: true,
  stoppetAvFagpost: false,
  tapt: undefined,
});

export const stopByFagpost = (post: Post, stoppetTid: Instant): Post => ({
  ...stopByDrift(post),
  stoppetAvFagpost: true,
  stoppetTid,
});

/** Drift lifts a stop. The pass that follows takes up tracking. */
export const liftStop = (post: Post): Post => ({ ...post, stoppet: false });

/** A lost JFR is remembered until the post has another. Fagpost's is forgotten once the post is wanted again. */
export function noteLostJfr(before: Post, tapt: LostJfr | undefined): Post {
  const post = { ...before, tapt };
  return tapt && isReleasedByFagpost(post) && isWantedAfter(post, tapt.tid)
    ? { ...post, tapt: undefined }
    : post;
}

/**
 * The post's oppgaver have been read. Each open one gets its own copy of the orders, which it keeps until they are
 * carried out or spent. They also wait for a JFR that is yet to be made.
 */
export function handOutOrders(before: Post, oppgaver: Oppgave[]): Post {
  const aapne = oppgaver.filter(isOpen);
  const aapneJfr = aapne.filter(isOpenJfr);
  // When somebody has given it a JFR away from fagpost, it is no longer fagpost's.
  const post = aapneJfr.some((o) => o.tildeltEnhetsnr !== FAGPOST) ? withoutFagpostStop(before) : before;
  const jfr = aapneJfr.map(({ id }) => id);
  const manglerJfr = jfr.length === 0 && mayGetJfr(post);
  const tapt = manglerJfr ? post.tapt : undefined;
  const ordrerFor = (id = 0): PendingOrders => ({
    ...post.gjenstaarFor[id],
    ...post.gjenstaar,
    avvist: undefined,
  });
  return {
    ...post,
    gjenstaar: manglerJfr ? ordrerFor(tapt?.id) : {},
    gjenstaarFor: Object.fromEntries(aapne.map(({ id }) => [id, ordrerFor(id)])),
    historikk: Object.fromEntries(
      [...aapne, ...(tapt ? [tapt] : [])].map(({ id }) => [id, post.historikk[id]]),
    ),
    jfr,
    varFerdig: post.varFerdig && jfr.length === 0,
    // An event that brings a finished post back may be on its way, and be older than fagpost's close.
    tapt: isPostFinished(post) && jfr.length === 0 && isReleasedByFagpost(post) ? post.tapt : tapt,
  };
}

/** bidrag-dokument says that the post is finished, so no JFR is owed to it. */
export const forgoJfr = (post: Post): Post => ({ ...post, gjenstaar: {}, tapt: undefined });

const startFor = (post: Post, jfr: NewOppgave, tilOgMed: Instant): History =>
  foerOpprettelse(jfr, tilOgMed, post.tapt && historyOf(post, post.tapt.id));

/** Stored before the call, so that a lost reply makes no second JFR, and the first is known as ours. */
export function beginCreation(post: Post, jfr: NewOppgave, uuid: string): Post {
  const { flytt = 0, gjelder = 0, nyttTema = 0 } = post.gjenstaar;
  const nyHistorikk = post.nyHistorikk ?? startFor(post, jfr, Math.max(flytt, gjelder, nyttTema));
  return { ...post, opprettelse: uuid, nyHistorikk };
}

/** A JFR that this call made `fra` the post as it is now has no orders left. One from an earlier call may have. */
export const finishCreation = (post: Post, { id }: Oppgave, fra?: NewOppgave): Post => ({
  ...asOurs(post, id, fra && startFor(post, fra, 0)),
  gjenstaar: fra ? {} : post.gjenstaar,
  jfr: [id],
  varFerdig: false,
  tapt: undefined,
  gjenopprettinger: post.gjenopprettinger + Number(post.tapt !== undefined && post.tapt.id !== id),
});

export const beginPatch = (post: Post, patch: Patch): Post =>
  withHistory(post, patch.id, foerEndring(historyOf(post, patch.id), patch));

/** An oppgave is as it should be, but for the `rest` that a failed look-up holds up. */
export function finishPatch(post: Post, oppgave: Oppgave, rest?: PendingOrders): Post {
  const andre = post.jfr.filter((id) => id !== oppgave.id);
  return {
    ...post,
    gjenstaarFor: { ...post.gjenstaarFor, [oppgave.id]: rest },
    jfr: isOpenJfr(oppgave) ? [...andre, oppgave.id] : andre,
  };
}

export const noteSakTold = (post: Post, uuid: string, avslag: string | null): Post => ({
  ...post,
  meldteSaker: { ...post.meldteSaker, [uuid]: avslag },
});

/** The pass is over. What Oppgave refused now lies as a dead letter, whose replay tries it again. */
export function endPass(post: Post, avviste: number[]): Post {
  const gjenstaarFor = { ...post.gjenstaarFor };
  for (const id of avviste) gjenstaarFor[id] = { ...gjenstaarFor[id], avvist: true };
  const meldte = Object.entries(post.meldteSaker).filter(([, avslag]) => !avslag);
  return { ...post, gjenstaarFor, meldteSaker: Object.fromEntries(meldte) };
}

/** The post's dead letters have been deleted, and with them the patches that they stood for. */
export function giveUpRefused(post: Post): Post {
  const kept = Object.entries(post.gjenstaarFor).filter(([, gjenstaar]) => !gjenstaar?.avvist);
  return { ...post, gjenstaarFor: Object.fromEntries(kept) };
}
