// The API's codes in plain words. Each table must have every code, and one from a later release is shown as it is.

import type {
  Endringstype,
  HendelseType,
  ResendMode,
  HendelseStatus,
  Utfall,
  WaitReason,
} from '../../domain/abonnent/hendelse';
import type { FlowName } from '../../domain/flow-names';
import type { HendelseActionNameJson } from './api';
import type { HendelseSummaryJson } from './types';

/** Green is only for what went as it should, to the end. */
export type StatusColour = 'good' | 'bad' | 'held' | 'plain';

export const labelForCode = (words: Record<string, string>, code: string): string =>
  Object.hasOwn(words, code) ? (words[code] ?? code) : code;

export const formatNumber = (number: number): string => number.toLocaleString('en');

export const countWithNoun = (number: number, one: string, many = `${one}s`): string =>
  `${formatNumber(number)} ${number === 1 ? one : many}`;

export const FLOW_DESCRIPTIONS: Record<FlowName, string> = {
  abonnent: 'Tells FP-Sak, the parental benefit system, of births, deaths, stillbirths and emigrations.',
  arbeidsflyt:
    'Keeps a caseworker’s task (oppgave) open for each letter and application about child maintenance.',
};

export const HENDELSE_TYPE_LABELS: Record<HendelseType, string> = {
  FOEDSEL: 'Birth',
  DOED: 'Death',
  DOEDFOEDSEL: 'Stillbirth',
  UTFLYTTING: 'Emigration',
};

export const ENDRINGSTYPE_LABELS: Record<Endringstype, string> = {
  OPPRETTET: 'new',
  KORRIGERT: 'corrected',
  ANNULLERT: 'annulled',
  OPPHOERT: 'ended',
};

export const UTFALL_LABELS: Record<Utfall, string> = {
  SENDT: 'Sent to FP-Sak',
  INGEN_SAK: 'Not sent: nobody had a sak',
  ERSTATTET: 'Replaced by a later event',
  ANNULLERT_FOER_SENDING: 'Not sent: it annuls an event that was never sent',
  UENDRET: 'Not sent: FP-Sak has this date already',
  IKKE_I_PDL: 'Not sent: PDL never showed it',
  IKKE_RELEVANT: 'Not sent: of no use to FP-Sak',
  FORKASTET: 'Discarded by drift',
  VILLE_SENDT: 'Not sent: a shadow would have sent it',
  IKKE_SENDT: 'Not sent: fp-mottak ended it without sending',
};

export const WAIT_REASON_LABELS: Record<WaitReason, string> = {
  FORSINKELSE: 'Held in case it is corrected',
  AAPNINGSTID: 'Waiting for opening hours',
  PDL: 'Waiting for PDL to show it',
  ANNEN_HENDELSE: "Waiting for the person's other event",
  ETTERFOELGER: 'Waiting to see whether a later event replaces it',
  PAUSE: 'Waiting for the pause to end',
};

export const HENDELSE_STATUS_LABELS: Record<HendelseStatus, string> = {
  MOTTATT: 'Being verified in PDL',
  SENDT_TIL_SORTERING: 'Asking FP-Sak for a sak',
  GROVSORTERT: 'Being delivered to FP-Sak',
  HAANDTERT: 'Finished',
};

export const RESEND_MODE_TEXTS: Record<ResendMode, { name: string; when: string; warning?: string }> = {
  SAMME_ID: {
    name: 'Under the same id',
    when: 'FP-Sak was restored, and has forgotten the id. If it has the id, it ignores the repeat.',
  },
  NY_ID: {
    name: 'Under a new id',
    when: 'FP-Sak has the id, but has lost the event.',
    warning:
      'FP-Sak takes a new id as a new event. Each one that it did get can make it reassess a sak for no reason.',
  },
  BARE_NYE: {
    name: 'Only for those who were not told',
    when: 'Such as a father who was registered after the birth was sent.',
  },
};

export const HENDELSE_ACTION_TEXTS: Record<
  HendelseActionNameJson,
  { name: string; does: string; did: string }
> = {
  forkast: {
    name: 'Discard',
    does: 'A discarded event is not sent, and nor is its annulment unless FP-Sak may have it. A new event takes its corrections along, also those that come later. It can be reopened.',
    did: 'discarded',
  },
  gjenoppta: {
    name: 'Reopen',
    does: 'A reopened event meets the same rules again, once its hold is over. Later events that ended along with it are reopened too.',
    did: 'reopened',
  },
  'kjoer-naa': {
    name: 'Run now',
    does: 'Ends any wait, lifts the hold, and ignores the opening hours for five minutes. It does not lift a pause.',
    did: 'queued to run now',
  },
  'send-igjen': {
    name: 'Send again',
    does: 'A sent event is verified in PDL and sorted afresh, and then sent within opening hours.',
    did: 'queued to be sent again',
  },
};

const SKIPPED: Record<string, string> = {
  ...UTFALL_LABELS,
  SENDT: 'Already sent to FP-Sak',
  FORKASTET: 'Already discarded',
  UFERDIG: 'Not finished yet',
  UFERDIG_ETTERFOELGER: 'A later event may replace it, and has not ended yet',
  OPPRINNELIG_FORKASTET: 'It corrects a discarded event, so reopen that one',
  NYLIG_SENDT_IGJEN:
    'Already asked to be sent again in this way within the last day. To repeat that, open the event itself',
  ENDRET_ETTER_PLANEN: 'Discarded, reopened or sent again since, by a decision of its own',
  FOR_LANG_ID: 'Its id is too long to be given a new one, so it can be sent only under the same id',
  ENDRET_IMENS: 'Changed after the dry run',
};

/** Why an action left something alone. */
export function describeSkipReason(reason: string): string {
  const state = reason.replace(/_UTEN_INNHOLD$/, '');
  return labelForCode(SKIPPED, state) + (state === reason ? '' : ', and its content is no longer stored');
}

export const describeHendelseKind = ({
  type,
  endringstype,
}: Pick<HendelseSummaryJson, 'type' | 'endringstype'>): string =>
  `${labelForCode(HENDELSE_TYPE_LABELS, type)}, ${labelForCode(ENDRINGSTYPE_LABELS, endringstype)}`;

export const FP_SAK_IGNORED_REPEAT_TEXT = 'FP-Sak already had the id, and ignored the repeat';

export function hendelseBadge(event: HendelseSummaryJson): [StatusColour, string] {
  const { utfall, sisteUtfall, haddeId, muligSendt, venterPaa, sisteFeil, status } = event;
  if (haddeId) return ['plain', FP_SAK_IGNORED_REPEAT_TEXT];
  if (utfall === 'SENDT' && sisteUtfall && sisteUtfall !== utfall)
    return [
      'plain',
      `Sent earlier. The last attempt to send it again: ${labelForCode(UTFALL_LABELS, sisteUtfall)}`,
    ];
  if (utfall === 'SENDT') return ['good', UTFALL_LABELS.SENDT];
  if (utfall)
    return [
      'plain',
      labelForCode(UTFALL_LABELS, utfall) + (muligSendt ? '. FP-Sak may have it all the same' : ''),
    ];
  const doing = venterPaa
    ? labelForCode(WAIT_REASON_LABELS, venterPaa)
    : labelForCode(HENDELSE_STATUS_LABELS, status);
  return sisteFeil ? ['bad', `${doing}, and failing with ${sisteFeil}`] : ['held', doing];
}
