// What a søknadsoppgave is, and what a new one looks like.

import { dateInOslo, addToDate } from '../../dates';
import { formatNorwegianDate, beskrivelseNoteHeader, caseworkerSignature } from '../common/beskrivelse';
import {
  type EnhetWithReason,
  firstActiveEnhet,
  AUTOMATIC_CREATOR_ENHET,
  ABROAD_ENHET,
} from '../common/enhet';
import { asNavIdent, type Oppgave } from '../common/oppgave';
import { withCaseworkerName } from '../common/patch';
import { type OppgaveCreation, deterministicUuid } from '../common/writes';
import { EXPENSE_CATEGORY_LABELS, KLAGE_LABELS, SOKNAD_TEMA_LABELS, SOKNAD_TYPE_LABELS } from './codes';
import { isClosedSoknadLine, type SoknadLine } from './event';
import { soknadAndBehandlingKeys, parseSoknadOrBehandlingId, type SoknadAndBehandlingIds } from './keys';
import type { SoknadDecisionContext, SoknadInBbm } from './look-ups';
import type { TrackedSoknadState, SoknadPartInSak } from './state';

/** BII is the tema for motregning, where one claim is set off against another. */
export const SOKNAD_TEMAER = ['BID', 'FAR', 'BII'];

export const idsInOppgaveMetadata = ({ metadata }: Oppgave): SoknadAndBehandlingIds => ({
  soknadsid: parseSoknadOrBehandlingId(metadata?.SOKNAD_ID),
  behandlingsid: parseSoknadOrBehandlingId(metadata?.BEHANDLING_ID),
});

export const isSoknadsoppgave = (oppgave: Oppgave): boolean =>
  SOKNAD_TEMAER.includes(oppgave.tema) && Object.values(idsInOppgaveMetadata(oppgave)).some(Boolean);

export function soknadAndBehandlingKeysOnOppgave(oppgave: Oppgave): string[] {
  const { behandlingsid, soknadsid } = idsInOppgaveMetadata(oppgave);
  return soknadAndBehandlingKeys(behandlingsid, [soknadsid]);
}

export const leadingSoknadLine = ({ linjer }: SoknadPartInSak): SoknadLine | undefined =>
  linjer.find((linje) => !isClosedSoknadLine(linje)) ?? linjer[0];

export function soknadLineLabel({ type, tema, medInnkreving, kategori }: SoknadLine): string {
  const [without, withInnkreving = without]: [string, string?] = SOKNAD_TEMA_LABELS[tema];
  const hva = tema === 'SÆRBIDRAG' && kategori ? `, ${EXPENSE_CATEGORY_LABELS[kategori]}` : '';
  return `${SOKNAD_TYPE_LABELS[type]} - ${medInnkreving ? withInnkreving : without}${hva}`;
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

async function personFor(linje: SoknadLine, context: SoknadDecisionContext): Promise<string | undefined> {
  const { bm, bp } = await context.roller(linje.sak);
  const isClaimByBp = linje.soektAvBp && (linje.tema === 'SAKSOMKOSTNINGER' || linje.tema === 'ERSTATNING');
  return isClaimByBp ? bp : (bm ?? linje.ident);
}

export const soknadEnhetCandidates = (
  linje: SoknadLine | undefined,
  answer?: SoknadInBbm | null,
): Partial<EnhetWithReason>[] => [
  { enhet: answer?.enhet, reason: 'bidrag-bbm says that the søknad belongs there' },
  { enhet: linje?.enhet, reason: 'the message says that the søknad belongs there' },
];

export interface SoknadPartWithBbmAnswer {
  soknad: TrackedSoknadState;
  part: SoknadPartInSak;
  /** Null if bidrag-bbm has no such søknad, and undefined if it did not answer. */
  answer: SoknadInBbm | null | undefined;
}

/** The søknad's first oppgave in a sak, made from its leading line. */
export async function newSoknadsoppgave(
  { soknad, part, answer }: SoknadPartWithBbmAnswer,
  linje: SoknadLine,
  context: SoknadDecisionContext,
): Promise<OppgaveCreation> {
  const { sporing } = part;
  const personident = await personFor(linje, context);
  const gjelder = personident ? { fnr: personident } : undefined;
  const { enhet, reason } = await firstActiveEnhet(
    soknadEnhetCandidates(linje, linje.soknadsid ? answer : null),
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
    uuid: deterministicUuid('søknad', part.soknadsid, part.sak, part.sistLaget ?? 0),
    purpose: `for søknad ${part.soknadsid} in sak ${part.sak}`,
    reason,
    oppgave: {
      tema: linje.stoenadstype === 'MOTREGNING' ? 'BII' : 'BID',
      oppgavetype: OPPGAVETYPE_BY_TEMA[linje.tema] ?? 'BEH_SAK',
      behandlingstype: enhet === ABROAD_ENHET ? 'ae0106' : 'ae0118',
      prioritet: 'LAV',
      aktivDato: dateInOslo(context.now),
      fristFerdigstillelse: frist,
      saksreferanse: part.sak,
      personident,
      tildeltEnhetsnr: enhet,
      opprettetAvEnhetsnr: sporing?.enhet ?? AUTOMATIC_CREATOR_ENHET,
      tilordnetRessurs: (sporing?.enhet ?? enhet) === enhet ? asNavIdent(sporing?.brukerident) : undefined,
      beskrivelse:
        beskrivelseNoteHeader(context.now, caseworkerSignature(await withCaseworkerName(sporing, context))) +
        soknadLineLabel(linje),
      metadata: {
        SOKNAD_ID: soknadsid?.toString(),
        BEHANDLING_ID: behandlingsid?.toString(),
        NORM_DATO: formatNorwegianDate(frist),
      },
    },
  };
}
