// Which enhet (office) an oppgave goes to.

import { aktoerIdFor, type Context } from './look-ups';
import type { Gjelder, PostFacts } from './messages';

/** The enhet for paternity cases. */
export const FARSKAP = '4860';
/** The enhet that scans letters. */
export const FAGPOST = '2950';
/** The enhet for cases abroad. */
export const UTLAND = '4865';
/** The enhet that is named as an oppgave's creator when no caseworker is. */
export const MACHINE_ENHET = '9999';
const FALLBACK_ENHET = '4833';

export const POST_BELONGS_THERE = 'the journalpost belongs there';

/** An enhet, and why it was chosen. The timeline gives the reason after "since". */
export interface EnhetChoice {
  enhet: string;
  reason: string;
}

/** Undefined for anything but four digits. 2101 is an old number for 4865. */
export function parseEnhet(text: string | undefined): string | undefined {
  if (text === '2101') return UTLAND;
  return text && /^\d{4}$/.test(text) ? text : undefined;
}

const isJournalfoerende = async (enhet: string, context: Context): Promise<boolean> =>
  (await context.journalfoerendeEnheter()).includes(enhet);

/** If the look-up fails, the enhet counts as active. Few have been closed down, and an oppgave must not wait for the answer. */
export const isProbablyActive = (enhet: string, context: Context): Promise<boolean> =>
  context.isEnhetActive(enhet).catch(() => true);

/**
 * Whether a JFR (a task to file a post) may stay at this enhet. It may at any enhet that files posts. It may also at
 * the enheter for paternity and for cases abroad, and at those in `exemptEnheter`, since caseworkers send JFRs there
 * on purpose.
 */
export async function jfrMayLieOn(enhet: string | undefined, context: Context): Promise<boolean> {
  if (!enhet) return false;
  return [FARSKAP, UTLAND, ...context.exemptEnheter].includes(enhet) || isJournalfoerende(enhet, context);
}

/**
 * Whether a JFR may be moved to this enhet. The enhet must also be active, since Oppgave refuses one that has been
 * closed down. FARSKAP, UTLAND and FAGPOST are taken to be active without asking.
 */
export async function jfrMayBeSentTo(enhet: string, context: Context): Promise<boolean> {
  if (!(await jfrMayLieOn(enhet, context))) return false;
  return [FARSKAP, UTLAND, FAGPOST].includes(enhet) || isProbablyActive(enhet, context);
}

/** The post's enhet if that enhet files posts, or else the enhet that handles the person's cases. */
export async function usualEnhet(
  { enhet, gjelder, behandlingstema }: PostFacts,
  context: Context,
): Promise<EnhetChoice> {
  if (enhet && (await isJournalfoerende(enhet, context)) && (await isProbablyActive(enhet, context)))
    return { enhet, reason: POST_BELONGS_THERE };
  const aktoerId = await aktoerIdFor(gjelder, context);
  const assigned = aktoerId && (await context.arbeidsfordeling(aktoerId, behandlingstema ?? null));
  const unusable = enhet ? `enhet ${enhet} does not file journalposter, and ` : '';
  if (assigned) return { enhet: assigned, reason: `${unusable}the person's cases are handled there` };
  return {
    enhet: FALLBACK_ENHET,
    reason: `${unusable}${aktoerId ? 'no enhet is known for the person' : 'there is no person to go by'}`,
  };
}

/** The first of these enheter that has not been closed down, or else the enhet that handles the person's cases. */
export async function firstActiveEnhet(
  choice: Partial<EnhetChoice>[],
  gjelder: Gjelder | undefined,
  context: Context,
): Promise<EnhetChoice> {
  for (const { enhet, reason = '' } of choice)
    if (enhet && (await isProbablyActive(enhet, context))) return { enhet, reason };
  return usualEnhet({ gjelder }, context);
}

export const enhetForFirstJfr = async (post: PostFacts, context: Context): Promise<EnhetChoice> =>
  post.tema === 'FAR' ? { enhet: FARSKAP, reason: 'the tema is FAR (paternity)' } : usualEnhet(post, context);

/** An oppgave follows its post to any enhet where a JFR may lie. That is how fagpost gets a request to scan a letter again. */
export async function enhetFollowingPost(post: PostFacts, context: Context): Promise<EnhetChoice> {
  const { enhet } = post;
  if (enhet && (await jfrMayBeSentTo(enhet, context))) return { enhet, reason: POST_BELONGS_THERE };
  return enhetForFirstJfr(post, context);
}
