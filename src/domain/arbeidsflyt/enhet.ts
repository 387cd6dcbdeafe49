import { aktoerIdFor, type Context } from './look-ups';
import type { Fakta } from './melding';

export const FARSKAP = '4860';
export const FAGPOST = '2950';
const UTLAND = '4865';
const RESERVE = '4833';

/** Undefined for anything but four digits. 2101 is an old number for 4865. */
export function lesEnhet(text: string | undefined): string | undefined {
  if (text === '2101') return UTLAND;
  return text && /^\d{4}$/.test(text) ? text : undefined;
}

const erJournalfoerende = async (enhet: string, { lookUps }: Context): Promise<boolean> =>
  (await lookUps.journalfoerendeEnheter()).includes(enhet);

/** Whether a JFR may lie on this enhet. Caseworkers send some to the exempt ones on purpose. */
export async function kanLiggePaa(enhet: string | undefined, context: Context): Promise<boolean> {
  if (!enhet) return false;
  return [FARSKAP, UTLAND, ...context.unntatteEnheter].includes(enhet) || erJournalfoerende(enhet, context);
}

export async function enhetFor(
  { tema, enhet, gjelder, behandlingstema }: Fakta,
  context: Context,
): Promise<string> {
  if (tema === 'FAR') return FARSKAP;
  if (enhet && (await erJournalfoerende(enhet, context)) && (await context.lookUps.enhetErAktiv(enhet)))
    return enhet;
  const aktoerId = await aktoerIdFor(gjelder, context);
  return (aktoerId && (await context.lookUps.arbeidsfordeling(aktoerId, behandlingstema ?? null))) ?? RESERVE;
}
