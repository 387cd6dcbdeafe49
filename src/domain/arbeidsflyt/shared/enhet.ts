import { aktoerIdFor, type Context } from './look-ups';
import type { Gjelder, PostFacts } from './messages';

export const FARSKAP = '4860';
export const FAGPOST = '2950';
export const UTLAND = '4865';
/** Stands for the service itself. */
export const MACHINE_ENHET = '9999';
const FALLBACK_ENHET = '4833';

/** An enhet, and why it was chosen. */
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

/** Few enheter are nedlagt, and an oppgave must not wait for this answer. */
export const isProbablyActive = (enhet: string, context: Context): Promise<boolean> =>
  context.isEnhetActive(enhet).catch(() => true);

/** Whether a JFR may lie on this enhet. Caseworkers send some to the exempt ones on purpose. */
export async function jfrMayLieOn(enhet: string | undefined, context: Context): Promise<boolean> {
  if (!enhet) return false;
  return [FARSKAP, UTLAND, ...context.exemptEnheter].includes(enhet) || isJournalfoerende(enhet, context);
}

/** Whether a JFR may be sent there. Oppgave refuses a nedlagt enhet, which those that the rules name never are. */
export async function jfrMayBeSentTo(enhet: string, context: Context): Promise<boolean> {
  if (!(await jfrMayLieOn(enhet, context))) return false;
  return [FARSKAP, UTLAND, FAGPOST].includes(enhet) || isProbablyActive(enhet, context);
}

/** The post's enhet if it does journalføring, or else that of the person. */
export async function usualEnhet(
  { enhet, gjelder, behandlingstema }: PostFacts,
  context: Context,
): Promise<EnhetChoice> {
  if (enhet && (await isJournalfoerende(enhet, context)) && (await isProbablyActive(enhet, context)))
    return { enhet, reason: "it is the post's enhet" };
  const aktoerId = await aktoerIdFor(gjelder, context);
  const assigned = aktoerId && (await context.arbeidsfordeling(aktoerId, behandlingstema ?? null));
  const unusable = enhet ? `${enhet} does no journalføring, and ` : '';
  if (assigned) return { enhet: assigned, reason: `${unusable}arbeidsfordeling gives it for the gjelder` };
  return {
    enhet: FALLBACK_ENHET,
    reason: `${unusable}there is no ${aktoerId ? 'arbeidsfordeling' : 'gjelder'} to go by`,
  };
}

/** The first of these that is named and not nedlagt, or else the person's. */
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
  post.tema === 'FAR' ? { enhet: FARSKAP, reason: 'the tema is FAR' } : usualEnhet(post, context);

/** An oppgave follows its post to any enhet where a JFR may lie. That is how fagpost gets an order to reskanne. */
export async function enhetFollowingPost(post: PostFacts, context: Context): Promise<EnhetChoice> {
  const { enhet } = post;
  if (enhet && (await jfrMayBeSentTo(enhet, context))) return { enhet, reason: "it is the post's enhet" };
  return enhetForFirstJfr(post, context);
}
