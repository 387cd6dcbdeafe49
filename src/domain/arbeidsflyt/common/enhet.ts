// Which enhet (office) an oppgave goes to.

import { aktoerIdOfGjelder, type OppgaveDecisionContext } from './look-ups';
import type { GjelderIdent, JournalpostFacts } from './messages';

/** The enhet for paternity cases. */
export const FARSKAP_ENHET = '4860';
/** The enhet that scans letters. */
export const FAGPOST_ENHET = '2950';
/** The enhet for cases abroad. */
export const ABROAD_ENHET = '4865';
/** The enhet that is named as an oppgave's creator when no caseworker is. */
export const AUTOMATIC_CREATOR_ENHET = '9999';
const FALLBACK_ENHET = '4833';

export const POST_BELONGS_AT_ENHET_REASON = 'the journalpost belongs there';

/** An enhet, and why it was chosen. The timeline gives the reason after "since". */
export interface EnhetWithReason {
  enhet: string;
  reason: string;
}

/** Undefined for anything but four digits. 2101 is an old number for 4865. */
export function parseEnhet(text: string | undefined): string | undefined {
  if (text === '2101') return ABROAD_ENHET;
  return text && /^\d{4}$/.test(text) ? text : undefined;
}

const isJournalfoerende = async (enhet: string, context: OppgaveDecisionContext): Promise<boolean> =>
  (await context.journalfoerendeEnheter()).includes(enhet);

/** If the look-up fails, the enhet counts as active. Few have been closed down, and an oppgave must not wait for the answer. */
export const isEnhetProbablyActive = (enhet: string, context: OppgaveDecisionContext): Promise<boolean> =>
  context.isEnhetActive(enhet).catch(() => true);

/**
 * Whether a JFR (a task to file a post) may stay at this enhet. It may at any enhet that files posts. It may also at
 * the enheter for paternity and for cases abroad, and at those in `exemptEnheter`, since caseworkers send JFRs there
 * on purpose.
 */
export async function jfrMayStayAtEnhet(
  enhet: string | undefined,
  context: OppgaveDecisionContext,
): Promise<boolean> {
  if (!enhet) return false;
  return (
    [FARSKAP_ENHET, ABROAD_ENHET, ...context.exemptEnheter].includes(enhet) ||
    isJournalfoerende(enhet, context)
  );
}

/**
 * Whether a JFR may be moved to this enhet. The enhet must also be active, since Oppgave refuses one that has been
 * closed down. FARSKAP, UTLAND and FAGPOST are taken to be active without asking.
 */
export async function jfrMayMoveToEnhet(enhet: string, context: OppgaveDecisionContext): Promise<boolean> {
  if (!(await jfrMayStayAtEnhet(enhet, context))) return false;
  return (
    [FARSKAP_ENHET, ABROAD_ENHET, FAGPOST_ENHET].includes(enhet) || isEnhetProbablyActive(enhet, context)
  );
}

/** The post's enhet if that enhet files posts, or else the enhet that handles the person's cases. */
export async function defaultEnhetForJournalpost(
  { enhet, gjelder, behandlingstema }: JournalpostFacts,
  context: OppgaveDecisionContext,
): Promise<EnhetWithReason> {
  if (enhet && (await isJournalfoerende(enhet, context)) && (await isEnhetProbablyActive(enhet, context)))
    return { enhet, reason: POST_BELONGS_AT_ENHET_REASON };
  const aktoerId = await aktoerIdOfGjelder(gjelder, context);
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
  choice: Partial<EnhetWithReason>[],
  gjelder: GjelderIdent | undefined,
  context: OppgaveDecisionContext,
): Promise<EnhetWithReason> {
  for (const { enhet, reason = '' } of choice)
    if (enhet && (await isEnhetProbablyActive(enhet, context))) return { enhet, reason };
  return defaultEnhetForJournalpost({ gjelder }, context);
}

export const enhetForFirstJfr = async (
  post: JournalpostFacts,
  context: OppgaveDecisionContext,
): Promise<EnhetWithReason> =>
  post.tema === 'FAR'
    ? { enhet: FARSKAP_ENHET, reason: 'the tema is FAR (paternity)' }
    : defaultEnhetForJournalpost(post, context);

/** An oppgave follows its post to any enhet where a JFR may lie. That is how fagpost gets a request to scan a letter again. */
export async function enhetAfterJournalpostMove(
  post: JournalpostFacts,
  context: OppgaveDecisionContext,
): Promise<EnhetWithReason> {
  const { enhet } = post;
  if (enhet && (await jfrMayMoveToEnhet(enhet, context)))
    return { enhet, reason: POST_BELONGS_AT_ENHET_REASON };
  return enhetForFirstJfr(post, context);
}
