// What a søknadsoppgave is, and what a new one looks like.

import { iDag, pluss } from '../../dato';
import { norwegianDate, noteHeader, signatureOf } from '../shared/beskrivelse';
import { type EnhetChoice, firstActiveEnhet, MACHINE_ENHET, UTLAND } from '../shared/enhet';
import { asNavIdent, type Creation, type Oppgave } from '../shared/oppgave';
import { withName } from '../shared/patch';
import { KATEGORI_LABELS, KLAGE_LABELS, TEMA_LABELS, TYPE_LABELS } from './codes';
import { isClosedLine, type SoknadLine } from './event';
import { keysFor, parseIdNumber, type SoknadIds } from './keys';
import type { SoknadContext, SoknadInBbm } from './look-ups';
import type { Soknad, SoknadPart } from './state';

/** BII is for motregning. */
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
  const [uten, med = uten]: [string, string?] = TEMA_LABELS[tema];
  const hva = tema === 'SÆRBIDRAG' && kategori ? `, ${KATEGORI_LABELS[kategori]}` : '';
  return `${TYPE_LABELS[type]} - ${medInnkreving ? med : uten}${hva}`;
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
  const erBpsKrav = linje.soektAvBp && (linje.tema === 'SAKSOMKOSTNINGER' || linje.tema === 'ERSTATNING');
  return erBpsKrav ? bp : (bm ?? linje.ident);
}

export const enhetCandidates = (
  linje: SoknadLine | undefined,
  svar?: SoknadInBbm | null,
): Partial<EnhetChoice>[] => [
  { enhet: svar?.enhet, grunn: "it is the søknad's enhet in bidrag-bbm" },
  { enhet: linje?.enhet, grunn: "it is the line's enhet" },
];

export interface SoknadFacts {
  soknad: Soknad;
  del: SoknadPart;
  /** Null if bidrag-bbm has no such søknad, and undefined if it did not answer. */
  svar: SoknadInBbm | null | undefined;
}

/** The søknad's first oppgave in a sak, made from its leading line. */
export async function newSoknadsoppgave(
  { soknad, del, svar }: SoknadFacts,
  linje: SoknadLine,
  context: SoknadContext,
): Promise<Creation> {
  const { sporing } = del;
  const personident = await personFor(linje, context);
  const gjelder = personident ? { fnr: personident } : undefined;
  const { enhet, grunn } = await firstActiveEnhet(
    enhetCandidates(linje, linje.soknadsid ? svar : null),
    gjelder,
    context,
  );
  // bidrag-bbm never says ÅPEN, and its word counts before the messages'.
  const fra = (svar ? undefined : soknad.normDato) ?? linje.mottattDato;
  const frist = pluss(fra, { days: daysToFrist(linje) });
  const behandlingsid = soknad.behandling?.id;
  // Without either id it would be no søknadsoppgave.
  const soknadsid = behandlingsid ? linje.soknadsid : del.soknadsid;
  return {
    grunn: `søknad ${del.soknadsid} needs one in sak ${del.sak}, and ${grunn}`,
    oppgave: {
      tema: linje.stoenadstype === 'MOTREGNING' ? 'BII' : 'BID',
      oppgavetype: OPPGAVETYPE_BY_TEMA[linje.tema] ?? 'BEH_SAK',
      behandlingstype: enhet === UTLAND ? 'ae0106' : 'ae0118',
      prioritet: 'LAV',
      aktivDato: iDag(context.now),
      fristFerdigstillelse: frist,
      saksreferanse: del.sak,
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
