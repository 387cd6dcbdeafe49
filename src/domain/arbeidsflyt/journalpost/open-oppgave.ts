// The rules for one open oppgave. Together they give at most one patch.

import { lastTemaInBeskrivelse } from '../common/beskrivelse';
import {
  type EnhetWithReason,
  enhetAfterJournalpostMove,
  FARSKAP_ENHET,
  jfrMayStayAtEnhet,
  POST_BELONGS_AT_ENHET_REASON,
  defaultEnhetForJournalpost,
} from '../common/enhet';
import { changesInOppgaveHistory, type TrackedOppgaveField, isOrderOutdated } from '../common/history';
import { aktoerIdOfGjelder, catchIntoFailureList, type OppgaveDecisionContext } from '../common/look-ups';
import type { GjelderIdent, OppgaveChangeMessage } from '../common/messages';
import type { Oppgave, WantedOppgaveChanges } from '../common/oppgave';
import { changesToAssignOppgave, changesToMoveOppgave, buildOppgaveUpdate } from '../common/patch';
import { UNKNOWN_EARLY_TIME } from '../common/time';
import type { OppgaveUpdate } from '../common/writes';
import {
  type OppgaveWithPendingOrders,
  shouldMoveToJournalpostEnhet,
  shouldUpdateOppgavePerson,
} from './orders';
import { isJournalpostMottatt, type PendingOrders, type JournalpostState } from './state';

/** An open oppgave, and the reasons to look at it. */
export interface OpenOppgaveSituation extends OppgaveWithPendingOrders {
  oppgave: Oppgave;
  /** Absent for an oppgave that belongs to no journalpost. */
  post?: JournalpostState;
  /** The events about this oppgave that are in the pass. */
  events: OppgaveChangeMessage[];
}

export interface OppgaveUpdateDecision {
  /** Absent when the oppgave is as it should be. */
  update?: OppgaveUpdate;
  /** The orders that a failed look-up holds up. */
  heldUp?: PendingOrders;
}

/** Gives the changes that the rule wants. It is also told what the rules before it want. */
type OppgaveRule = (
  situation: OpenOppgaveSituation,
  context: OppgaveDecisionContext,
  soFar: WantedOppgaveChanges,
) => Promise<WantedOppgaveChanges> | WantedOppgaveChanges;

/** An event says that the oppgave is new, and nobody else has ever changed this field. */
const isNewAndUntouched = (
  { events, histories }: OpenOppgaveSituation,
  field: TrackedOppgaveField,
): boolean =>
  events.some(({ opprettet }) => opprettet) &&
  !isOrderOutdated(
    { givenAt: UNKNOWN_EARLY_TIME, yieldsTo: [field] },
    histories.flatMap(changesInOppgaveHistory),
  );

/** Only these two types must stay at an enhet where a JFR may lie. */
export const isJfrOrVur = ({ oppgavetype }: Oppgave): boolean =>
  oppgavetype === 'JFR' || oppgavetype === 'VUR';

const personOn = ({ aktoerId }: Oppgave): GjelderIdent | undefined => (aktoerId ? { aktoerId } : undefined);

async function enhetWhenFollowing(
  oppgave: Oppgave,
  post: JournalpostState,
  context: OppgaveDecisionContext,
): Promise<EnhetWithReason | undefined> {
  const { enhet, gjelder = personOn(oppgave) } = post;
  if (isJfrOrVur(oppgave)) return enhetAfterJournalpostMove({ ...post, gjelder }, context);
  if (enhet && (await context.isEnhetActive(enhet))) return { enhet, reason: POST_BELONGS_AT_ENHET_REASON };
  context.remarks.add(
    `Oppgave ${oppgave.id} does not follow the journalpost, whose enhet has been closed down`,
  );
  return undefined;
}

/** Where the oppgave is to go, or undefined if nothing calls for a move. */
async function rightEnhet(
  situation: OpenOppgaveSituation,
  context: OppgaveDecisionContext,
): Promise<EnhetWithReason | undefined> {
  const { oppgave, post, events } = situation;
  const { oppgavetype, tildeltEnhetsnr, journalpostId } = oppgave;
  if (post && shouldMoveToJournalpostEnhet(situation, post, context))
    return enhetWhenFollowing(oppgave, post, context);

  const isNew = isNewAndUntouched(situation, 'enhet');
  if (post && isNew && oppgavetype === 'RETUR' && tildeltEnhetsnr !== FARSKAP_ENHET) {
    const { tema } = (await context.journalpost(post.id)) ?? post;
    if (tema === 'FAR')
      return { enhet: FARSKAP_ENHET, reason: 'it is about a returned letter under the tema FAR (paternity)' };
  }
  const isReported = isNew || (events.length > 0 && journalpostId !== undefined);
  if (isReported && isJfrOrVur(oppgave) && !(await jfrMayStayAtEnhet(tildeltEnhetsnr, context)))
    return defaultEnhetForJournalpost(
      { behandlingstema: post?.behandlingstema, gjelder: personOn(oppgave) },
      context,
    );
  return undefined;
}

const moveRule: OppgaveRule = async (situation, context) =>
  changesToMoveOppgave(situation.oppgave, await rightEnhet(situation, context));

/** A new type or enhet takes the assignee off. */
const unassignRule: OppgaveRule = ({ oppgave }, _, { oppgavetype, tildeltEnhetsnr }) =>
  (oppgavetype ?? tildeltEnhetsnr) ? changesToAssignOppgave(oppgave, undefined) : {};

/** The tema of a mottatt post, if this oppgave is its JFR. */
const temaOfJfr = ({ oppgave, post }: OpenOppgaveSituation): string | undefined =>
  oppgave.oppgavetype === 'JFR' && post && isJournalpostMottatt(post) ? post.tema : undefined;

function temaNote({ oppgave, orders }: OpenOppgaveSituation, to: string): WantedOppgaveChanges {
  const from = lastTemaInBeskrivelse(oppgave.beskrivelse) ?? orders.forrigeTema;
  return from === to ? {} : { tema: { from, to } };
}

/** A move between BID and FAR is noted on a JFR that existed at the time. */
const temaChangeRule: OppgaveRule = (situation) => {
  const [tema, givenAt] = [temaOfJfr(situation), situation.orders.nyttTema];
  if (!tema || givenAt === undefined) return {};
  const isNewer = isOrderOutdated(
    { givenAt, yieldsTo: ['created'] },
    situation.histories.flatMap(changesInOppgaveHistory),
  );
  return isNewer ? {} : temaNote(situation, tema);
};

/** An assignee who may not see the post's tema loses the JFR. One who is losing it anyway needs no check. */
const accessRule: OppgaveRule = async (situation, context, soFar) => {
  const { oppgave, orders } = situation;
  const tema = temaOfJfr(situation);
  const isOrdered = (orders.mottatt ?? orders.nyttTema) !== undefined;
  if (!tema || !isOrdered || !oppgave.tilordnetRessurs || soFar.tilordnetRessurs === '') return {};
  if (await context.hasAccess(oppgave.tilordnetRessurs, tema)) return {};
  return { ...changesToAssignOppgave(oppgave, undefined), ...temaNote(situation, tema) };
};

const gjelderRule: OppgaveRule = async (situation, context) => {
  const { oppgave, post, orders } = situation;
  const aktoerId = orders.gjelder !== undefined && (await aktoerIdOfGjelder(post?.gjelder, context));
  if (!aktoerId || aktoerId === oppgave.aktoerId || !(await shouldUpdateOppgavePerson(situation, context)))
    return {};
  // Oppgave replaces an organisation's number with a person only if the person is sent as `personident`.
  return oppgave.orgnr ? { personident: aktoerId } : { aktoerId };
};

/** The rules in order, each with the orders that it carries out. Those remain if the rule's look-up fails. */
const RULES: [OppgaveRule, (keyof PendingOrders)[]][] = [
  [moveRule, ['flytt', 'nyEnhet']],
  [unassignRule, []],
  [temaChangeRule, ['nyttTema', 'forrigeTema']],
  [accessRule, ['mottatt', 'nyttTema', 'forrigeTema']],
  [gjelderRule, ['gjelder']],
];

const updateFor = (
  { oppgave, post, orders }: OpenOppgaveSituation,
  wanted: WantedOppgaveChanges,
  now: Date,
): OppgaveUpdate | undefined =>
  buildOppgaveUpdate(oppgave, wanted, orders.aktoer && { ...orders.aktoer, enhet: post?.enhet }, now);

export const decideToCloseOppgave = (
  situation: OpenOppgaveSituation,
  reason: string,
  { now }: OppgaveDecisionContext,
): OppgaveUpdateDecision => ({
  update: updateFor(situation, { status: 'FERDIGSTILT', reason }, now),
});

/** Runs every rule. One whose look-up fails holds up no other. */
export async function decideOppgaveUpdate(
  situation: OpenOppgaveSituation,
  context: OppgaveDecisionContext,
  newType?: string,
): Promise<OppgaveUpdateDecision> {
  const { orders } = situation;
  let wanted: WantedOppgaveChanges = newType ? { oppgavetype: newType } : {};
  let heldUp: PendingOrders | undefined;
  for (const [rule, itsOrders] of RULES) {
    const more = await catchIntoFailureList(Promise.resolve(rule(situation, context, wanted)), context);
    const pending = Object.fromEntries(itsOrders.map((order) => [order, orders[order]]));
    if (!more) heldUp = { ...heldUp, ...pending, aktoer: orders.aktoer };
    wanted = { ...wanted, ...more };
  }
  return { update: updateFor(situation, wanted, context.now), heldUp };
}

/** For an oppgave that belongs to no journalpost. A new VUR without a document becomes a VURD_HENV. */
export async function decideUpdateForOppgaveWithoutPost(
  situation: OpenOppgaveSituation,
  context: OppgaveDecisionContext,
): Promise<OppgaveUpdate | undefined> {
  const { oppgavetype, journalpostId } = situation.oppgave;
  const isHenvendelse = oppgavetype === 'VUR' && !journalpostId && isNewAndUntouched(situation, 'type');
  const { update } = await decideOppgaveUpdate(situation, context, isHenvendelse ? 'VURD_HENV' : undefined);
  // If a look-up failed, the oppgave may still need a move. It must stay a VUR until then, since no rule moves a VURD_HENV.
  if (context.failures[0]) throw context.failures[0];
  return update;
}
