// What a søknadsoppgave is, and what a new one looks like.

import { dateInOslo, addToDate } from '../../dates';
import { norwegianDate, noteHeader, signatureOf } from '../shared/beskrivelse';
import { type EnhetChoice, firstActiveEnhet, MACHINE_ENHET, UTLAND } from '../shared/enhet';
import { asNavIdent, type Oppgave } from '../shared/oppgave';
import { withName } from '../shared/patch';
import { type Creation, uuidFor } from '../shared/writes';
import { KATEGORI_LABELS, KLAGE_LABELS, TEMA_LABELS, TYPE_LABELS } from './codes';
import { isClosedLine, type SoknadLine } from './event';
import { keysFor, parseIdNumber, type SoknadIds } from './keys';
import type { SoknadContext, SoknadInBbm } from './look-ups';
import type { Soknad, SoknadPart } from './state';

/** BII is the tema for motregning, where one claim is set off against another. */
export const SOKNAD_TEMAER = ['BID', 'FAR', 'BII'];

export const idsInMetadata = ({ metadata }: Oppgave): SoknadIds => ({
  soknadsid: parseIdNumber(metadata?.SOKNAD_ID),
  behandlingsid: parseIdNumber(metadata?.BEHANDLING_ID),
});

export const isSoknadsoppgave = (oppgave: Oppgave): boolean =>
  SOKNAD_TEMAER.includes(oppgave.tema) && Object.values(idsInMetadata(oppgave)).some(Boolean);

export function keysOnOppgave(oppgave: Oppgave): string[] {
  const { behandlingsid, soknadsid } = idsInMetadata(oppgave);
  return keysFor(behandlingsid, [soknadsid]);
}

export const leadingLine = ({ linjer }: SoknadPart): SoknadLine | undefined =>
  linjer.find((linje) => !isClosedLine(linje)) ?? linjer[0];

export function labelFor({ type, tema, medInnkreving, kategori }: SoknadLine): string {
  const [without, withInnkreving = without]: [string, string?] = TEMA_LABELS[tema];
  const hva = tema === 'SÆRBIDRAG' && kategori ? `, ${KATEGORI_LABELS[kategori]}` : '';
  return `${TYPE_LABELS[type]} - ${medInnkreving ? withInnkreving : without}${hva}`;
}

function daysToFrist({ type, stoenadstype }: SoknadLine): number {
  if (type in KLAGE_LABELS) return 180;
  if (stoenadstype === 'FORSKUDD') return type === 'SØKNAD' || type === 'ENDRING' ? 23 : 30;
  if (stoenadstype === 'BIDRAG' || stoenadstype === 'BIDRAG18AAR') return type === 'SØKNAD' ? 85 : 100;
  return 90;
}

const OPPGAVETYPE_BY_TEMA: Partial<Record<SoknadLine['tema'], string>> = {
  MOTREGNING: 'IN',
  AVSKRIVNING: 'GEN',
};

async function personFor(linje: SoknadLine, context: SoknadContext): Promise<string | undefined> {
  const { bm, bp } = await context.roller(linje.sak);
  const isClaimByBp = linje.soektAvBp && (linje.tema === 'SAKSOMKOSTNINGER' || linje.tema === 'ERSTATNING');
  return isClaimByBp ? bp : (bm ?? linje.ident);
}

export const enhetCandidates = (
  linje: SoknadLine | undefined,
  answer?: SoknadInBbm | null,
): Partial<EnhetChoice>[] => [
  { enhet: answer?.enhet, reason: 'bidrag-bbm says that the søknad belongs there' },
  { enhet: linje?.enhet, reason: 'the message says that the søknad belongs there' },
];

export interface SoknadFacts {
  soknad: Soknad;
  part: SoknadPart;
  /** Null if bidrag-bbm has no such søknad, and undefined if it did not answer. */
  answer: SoknadInBbm | null | undefined;
}

/** The søknad's first oppgave in a sak, made from its leading line. */
export async function newSoknadsoppgave(
  { soknad, part, answer }: SoknadFacts,
  linje: SoknadLine,
  context: SoknadContext,
): Promise<Creation> {
  const { sporing } = part;
  const personident = await personFor(linje, context);
  const gjelder = personident ? { fnr: personident } : undefined;
  const { enhet, reason } = await firstActiveEnhet(
    enhetCandidates(linje, linje.soknadsid ? answer : null),
    gjelder,
    context,
  );
  // The deadline counts from the day when the søknad was received. Only when bidrag-bbm has given no answer does it
  // count from the day when a caseworker began on the søknad, if we know that day.
  const countsFrom = (answer ? undefined : soknad.normDato) ?? linje.mottattDato;
  const frist = addToDate(countsFrom, { days: daysToFrist(linje) });
  const behandlingsid = soknad.behandling?.id;
  // The metadata must have at least one id. So without a behandling, a line that names no søknad gets the message's.
  const soknadsid = behandlingsid ? linje.soknadsid : part.soknadsid;
  return {
    // The uuid stays the same until an oppgave has come of it, so that neither a lost answer nor a restore makes two.
    uuid: uuidFor('søknad', part.soknadsid, part.sak, part.sistLaget ?? 0),
    purpose: `for søknad ${part.soknadsid} in sak ${part.sak}`,
    reason,
    oppgave: {
      tema: linje.stoenadstype === 'MOTREGNING' ? 'BII' : 'BID',
      oppgavetype: OPPGAVETYPE_BY_TEMA[linje.tema] ?? 'BEH_SAK',
      behandlingstype: enhet === UTLAND ? 'ae0106' : 'ae0118',
      prioritet: 'LAV',
      aktivDato: dateInOslo(context.now),
      fristFerdigstillelse: frist,
      saksreferanse: part.sak,
      personident,
      tildeltEnhetsnr: enhet,
      opprettetAvEnhetsnr: sporing?.enhet ?? MACHINE_ENHET,
      tilordnetRessurs: (sporing?.enhet ?? enhet) === enhet ? asNavIdent(sporing?.brukerident) : undefined,
      beskrivelse: noteHeader(context.now, signatureOf(await withName(sporing, context))) + labelFor(linje),
      metadata: {
        SOKNAD_ID: soknadsid?.toString(),
        BEHANDLING_ID: behandlingsid?.toString(),
        NORM_DATO: norwegianDate(frist),
      },
    },
  };
}
