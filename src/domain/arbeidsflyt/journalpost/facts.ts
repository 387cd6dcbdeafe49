// What events and bidrag-dokument say of a post: the orders that their facts give, and the state that they lead to.

import { FAGPOST_ENHET } from '../common/enhet';
import {
  isNewerKafkaRecord,
  isSameKafkaRecord,
  type JournalpostEvent,
  type JournalpostFacts,
  type KafkaRecordStamp,
} from '../common/messages';
import { isBidragTema } from '../common/oppgave';
import { type EpochMillis, UNKNOWN_EARLY_TIME } from '../common/time';
import { belongsAtFarskapEnhet } from './orders';
import {
  isJournalpostMottatt,
  isJournalpostFinished,
  type JournalpostState,
  type JournalpostTrackingStatus,
} from './state';

type Fact = keyof JournalpostFacts;

const factsIn = (facts: JournalpostFacts): Fact[] =>
  (Object.keys(facts) as Fact[]).filter((fact) => facts[fact] !== undefined);

const pick = (facts: JournalpostFacts, wanted: Fact[]): JournalpostFacts =>
  Object.fromEntries(wanted.map((fact) => [fact, facts[fact]]));

const differs = (a: JournalpostFacts, b: JournalpostFacts, fact: Fact): boolean =>
  JSON.stringify(a[fact]) !== JSON.stringify(b[fact]);

/**
 * Whether the post was given a new reason to have a JFR after the given time. Either it was reported as mottatt
 * (waiting to be filed), or it was transferred to an enhet other than fagpost, the office that scans letters.
 */
export function isJfrRequestedAfter(
  { gjenstaar: { mottatt = 0, nyEnhet = 0 }, enhet }: JournalpostState,
  time: EpochMillis,
): boolean {
  return mottatt > time || (nyEnhet > time && enhet !== FAGPOST_ENHET);
}

export const postStateWhenFagpostStopEnds = (post: JournalpostState): JournalpostTrackingStatus => ({
  is: isJournalpostMottatt(post) ? 'tracked' : 'unknown',
});

/** The state that a post goes to once it has its new facts and orders. */
function nextState(post: JournalpostState, becameMottatt: boolean): JournalpostTrackingStatus {
  const { state } = post;
  if (isJournalpostFinished(post)) return { is: 'finished' };
  switch (state.is) {
    case 'finished':
      return { is: isJournalpostMottatt(post) ? 'returned' : 'unknown' };
    case 'unknown':
    case 'untracked':
      return becameMottatt ? { is: 'tracked' } : state;
    case 'stoppedByFagpost':
      return isJfrRequestedAfter(post, state.since) ? postStateWhenFagpostStopEnds(post) : state;
    default:
      return state;
  }
}

/**
 * Takes in new facts, and notes the orders that they give. `saysMottatt` is true when an event or drift says that the
 * post is mottatt, and false when a check only finds it so.
 */
function withFacts(
  before: JournalpostState,
  facts: JournalpostFacts,
  givenAt: EpochMillis,
  saysMottatt: boolean,
): JournalpostState {
  const orders = { ...before.gjenstaar };
  const post = { ...before, ...facts, gjenstaar: orders };
  if (facts.enhet) {
    const isNewEnhet = facts.enhet !== before.enhet;
    orders.flytt = givenAt;
    if (isNewEnhet) [orders.nyEnhet, post.forrigeEnhet] = [givenAt, before.enhet];
    if (isJournalpostMottatt(before) && (isNewEnhet || !belongsAtFarskapEnhet(post))) post.overfoert = true;
  }
  if (facts.gjelder) orders.gjelder = givenAt;
  if (post.tema !== before.tema && isBidragTema(before.tema) && !isJournalpostFinished(before)) {
    orders.nyttTema = givenAt;
    orders.forrigeTema ??= before.tema;
  }
  const becameMottatt = isJournalpostMottatt(post) && (saysMottatt || !isJournalpostMottatt(before));
  // When a check finds the post mottatt, it may have been so for any length of time.
  if (becameMottatt) orders.mottatt = saysMottatt ? givenAt : (orders.mottatt ?? UNKNOWN_EARLY_TIME);
  // A post that comes back after being finished begins anew.
  if (isJournalpostFinished(post)) [post.overfoert, post.replacedJfrs] = [false, []];
  return { ...post, state: nextState(post, becameMottatt) };
}

/**
 * An event is merged fact by fact, and never overwrites what a newer one said. The same record may come again as a
 * dead letter that drift has edited, and then only the edits count.
 */
export function mergeJournalpostEvent(
  post: JournalpostState,
  { fakta: facts, sporing }: JournalpostEvent,
  stamp: KafkaRecordStamp,
  givenAt: EpochMillis,
): JournalpostState {
  const fresh = factsIn(facts).filter((fact) => {
    const known = post.stempler[fact];
    if (!known || isNewerKafkaRecord(stamp, known)) return true;
    return isSameKafkaRecord(stamp, known) && !known.corrected && differs(facts, post, fact);
  });
  if (fresh.length === 0) return post;

  const news = pick(facts, fresh);
  const merged = withFacts(post, news, givenAt, news.status === 'MOTTATT');
  return {
    ...merged,
    stempler: { ...post.stempler, ...Object.fromEntries(fresh.map((fact) => [fact, stamp])) },
    gjenstaar: { ...merged.gjenstaar, aktoer: { sporing } },
  };
}

/** What bidrag-dokument says makes up for an event that was missed. Only a fact that has changed gives an order. */
export function correctPostFactsFromArchive(
  post: JournalpostState,
  archive: JournalpostFacts,
  givenAt: EpochMillis,
  saysMottatt: boolean,
): JournalpostState {
  const corrected = factsIn(archive).filter((fact) => differs(archive, post, fact));
  const stempler = { ...post.stempler };
  for (const fact of corrected) stempler[fact] &&= { ...stempler[fact], corrected: true };
  // If no event has told of the post, its first enhet and person are no sign of a change.
  const { enhet = archive.enhet, gjelder = archive.gjelder } = post;
  const before = { ...post, stempler, ...(!post.stempler.status && { enhet, gjelder }) };
  const news = corrected.filter((fact) => differs(archive, before, fact));
  if (saysMottatt && archive.gjelder) news.push('gjelder');
  return withFacts(before, pick(archive, news), givenAt, saysMottatt);
}
