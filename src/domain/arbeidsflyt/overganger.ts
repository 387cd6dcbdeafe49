// Every way in which a post's state changes. docs/arbeidsflyt.md has them as a table.

import { FAGPOST } from './enhet';
import { erNyere, erSamme, type Fakta, type JournalpostMelding, type Stempel } from './melding';
import { erAapen, erAapenJfr, erLukket, type Oppgave } from './oppgave';
import { erBidrag, erFerdig, erMottatt, type Gjenstaar, kanFaaJfr, type Post } from './post';

const fieldsOf = (fakta: Fakta): (keyof Fakta)[] =>
  (Object.keys(fakta) as (keyof Fakta)[]).filter((field) => fakta[field] !== undefined);

const pick = (fakta: Fakta, fields: (keyof Fakta)[]): Fakta =>
  Object.fromEntries(fields.map((field) => [field, fakta[field]]));

const differs = (a: Fakta, b: Fakta, field: keyof Fakta): boolean =>
  JSON.stringify(a[field]) !== JSON.stringify(b[field]);

/** The post's enhet has changed. The first one seen counts too, so that a cut-over misses no transfer. */
function overfoer(post: Post, enhet: string): Post {
  const tilbakeFraFagpost = post.stoppet && post.stoppetAvFagpost && enhet !== FAGPOST;
  return {
    ...post,
    ...(tilbakeFraFagpost && { stoppet: false, sporet: erMottatt(post) }),
    overfoert: erMottatt(post),
    gjenstaar: { ...post.gjenstaar, flytt: true },
    tapt: post.tapt && { ...post.tapt, enhet: post.tapt.enhet === enhet ? enhet : undefined },
  };
}

/** Takes in new facts, and notes the work that they call for. `bekreftet` when somebody expressly says mottatt. */
function medFakta(post: Post, fakta: Fakta, bekreftet: boolean): Post {
  const moved = fakta.enhet && fakta.enhet !== post.enhet ? overfoer(post, fakta.enhet) : post;
  const next = { ...moved, ...fakta, gjenstaar: { ...moved.gjenstaar } };
  if (fakta.gjelder) next.gjenstaar.gjelder = true;
  if (next.tema !== post.tema && erBidrag(post.tema) && !erFerdig(post))
    next.gjenstaar.forrigeTema ??= post.tema;

  if (erFerdig(next)) return { ...next, sporet: false, stoppet: false, overfoert: false };
  if (erMottatt(next) && (bekreftet || !erMottatt(post))) {
    next.sporet = !next.stoppet;
    next.gjenstaar.mottatt = true;
  }
  return next;
}

/** An event is merged field by field. An older one overwrites nothing, and the same one only what was corrected. */
export function flett(post: Post, { fakta, sporing }: JournalpostMelding, stempel: Stempel): Post {
  const fields = fieldsOf(fakta).filter((field) => {
    const known = post.stempler[field];
    if (!known || erNyere(stempel, known)) return true;
    return erSamme(stempel, known) && differs(fakta, post, field);
  });
  if (fields.length === 0) return post;

  const news = pick(fakta, fields);
  const merged = medFakta(post, news, news.status === 'MOTTATT');
  return {
    ...merged,
    stempler: { ...post.stempler, ...Object.fromEntries(fields.map((field) => [field, stempel])) },
    gjenstaar: { ...merged.gjenstaar, aktoer: { sporing } },
  };
}

/** An event from long before the service tells what the post is, but is no reason to undo what caseworkers have done since. */
export function flettHistorikk(post: Post, melding: JournalpostMelding, stempel: Stempel): Post {
  const merged = flett(post, melding, stempel);
  const { mottatt } = merged.gjenstaar;
  return { ...merged, gjenstaar: { ...post.gjenstaar, ...(mottatt && { mottatt }) } };
}

/** What bidrag-dokument says makes good an event that was missed. */
export function rett(post: Post, kilde: Fakta, bekreftet: boolean): Post {
  const fields = fieldsOf(kilde).filter((field) => differs(kilde, post, field));
  const stempler = { ...post.stempler };
  for (const field of fields) {
    // Half a step after the event that it corrects, so that a replay of that event cannot undo it.
    const known = stempler[field];
    if (known) stempler[field] = { ...known, offset: Math.floor(known.offset) + 0.5 };
  }
  // Of a post that no event has told of, the first enhet is no sign of a transfer.
  const enhet = post.enhet ?? (post.stempler.status ? undefined : kilde.enhet);
  const news = { ...pick(kilde, fields), ...(kilde.gjelder && { gjelder: kilde.gjelder }) };
  return medFakta({ ...post, enhet, stempler }, news, bekreftet);
}

export function stopp(post: Post, av: 'drift' | 'fagpost'): Post {
  return { ...post, sporet: false, stoppet: true, stoppetAvFagpost: av === 'fagpost', tapt: undefined };
}

/** Drift lifts a stop. The pass that follows takes up tracking. */
export const opphevStopp = (post: Post): Post => ({ ...post, stoppet: false });

/** A JFR is no longer open. It is remembered until the post has another. */
export function mistJfr(post: Post, jfr: Oppgave): Post {
  const { id, tildeltEnhetsnr, fristFerdigstillelse: frist, aktoerId } = jfr;
  const skulleFlyttes =
    (post.gjenstaar.flytt ?? post.gjenstaarFor[id]?.flytt) && tildeltEnhetsnr !== post.enhet;
  const enhet = skulleFlyttes ? undefined : tildeltEnhetsnr;
  return { ...post, tapt: { id, lukket: erLukket(jfr), enhet, frist, aktoerId } };
}

/**
 * The post's oppgaver have been read. Each open one gets its own copy of the work, so that work which is held
 * up for one of them is not done again for the others, where it could undo what a caseworker has done since.
 */
export function fordel(before: Post, oppgaver: Oppgave[]): Post {
  // Somebody has given it a JFR away from fagpost, so it is no longer fagpost's.
  const tattTilbake =
    before.stoppet &&
    before.stoppetAvFagpost &&
    oppgaver.some((o) => erAapenJfr(o) && o.tildeltEnhetsnr !== FAGPOST);
  const post = tattTilbake ? { ...before, stoppet: false, sporet: erMottatt(before) } : before;
  const jfr = oppgaver.filter(erAapenJfr).map(({ id }) => id);
  const copyFor = ({ id }: Oppgave): [number, Gjenstaar] => [
    id,
    { ...post.gjenstaarFor[id], ...post.gjenstaar, avvist: undefined },
  ];
  // A JFR that turns up is taken for the one whose reply was lost.
  const opprettelse = jfr.every((id) => post.jfr.includes(id)) ? post.opprettelse : undefined;
  const manglerJfr = jfr.length === 0 && kanFaaJfr(post);
  // A JFR that is yet to be made needs only the word that the post is mottatt. One that may yet land needs it all.
  const { mottatt } = post.gjenstaar;
  const forNyJfr = opprettelse ? post.gjenstaar : { ...(mottatt && { mottatt }) };
  return {
    ...post,
    gjenstaar: manglerJfr ? forNyJfr : {},
    gjenstaarFor: Object.fromEntries(oppgaver.filter(erAapen).map(copyFor)),
    jfr,
    lukkes: erFerdig(post) ? jfr : [],
    tapt: manglerJfr ? post.tapt : undefined,
    opprettelse,
    harHattJfr: post.harHattJfr || jfr.length > 0,
  };
}

/** bidrag-dokument says that the post is finished, so no JFR is owed to it. */
export const avstaaFraJfr = (post: Post): Post => ({ ...post, gjenstaar: {}, tapt: undefined });

/** Stored before the call, so that every retry sends the same uuid and none makes a second JFR. */
export const begynnOpprettelse = (post: Post, uuid: string): Post => ({ ...post, opprettelse: uuid });

/** A JFR that is `ny` was made from the post as it is now. One from an earlier call has work left. */
export const fullfoerOpprettelse = (post: Post, { id }: Oppgave, ny: boolean): Post => ({
  ...post,
  gjenstaar: ny ? {} : post.gjenstaar,
  jfr: [id],
  tapt: undefined,
  opprettelse: undefined,
  harHattJfr: true,
  gjenopprettinger: post.gjenopprettinger + Number(post.tapt !== undefined && post.tapt.id !== id),
});

/** An oppgave is as it should be, but for the `rest` that a failed look-up holds up. */
export function fullfoerEndring(post: Post, oppgave: Oppgave, rest?: Gjenstaar): Post {
  const andre = post.jfr.filter((id) => id !== oppgave.id);
  return {
    ...post,
    gjenstaarFor: { ...post.gjenstaarFor, [oppgave.id]: rest },
    jfr: erAapenJfr(oppgave) ? [...andre, oppgave.id] : andre,
    harHattJfr: post.harHattJfr || erAapenJfr(oppgave),
  };
}

/** A shadow leaves a patch unwritten. Only the work that it was for remains, so that the rest cannot come back. */
export const utsettEndring = (post: Post, oppgaveId: number, uskrevet?: Gjenstaar): Post => ({
  ...post,
  gjenstaarFor: { ...post.gjenstaarFor, [oppgaveId]: uskrevet },
});

export const meldSak = (post: Post, uuid: string, avslag: string | null): Post => ({
  ...post,
  meldteSaker: { ...post.meldteSaker, [uuid]: avslag },
});

/** The pass is over. What Oppgave refused now lies as a dead letter, whose replay tries it again. */
export function avslutt(post: Post, avviste: number[]): Post {
  const gjenstaarFor = { ...post.gjenstaarFor };
  for (const id of avviste) gjenstaarFor[id] = { ...gjenstaarFor[id], avvist: true };
  const meldte = Object.entries(post.meldteSaker).filter(([, avslag]) => !avslag);
  return { ...post, gjenstaarFor, meldteSaker: Object.fromEntries(meldte) };
}

/** The post's dead letters have been deleted, and with them the patches that they stood for. */
export function giOppAvviste(post: Post): Post {
  const kept = Object.entries(post.gjenstaarFor).filter(([, gjenstaar]) => !gjenstaar?.avvist);
  return { ...post, gjenstaarFor: Object.fromEntries(kept) };
}
