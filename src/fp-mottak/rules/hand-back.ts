import type { Hendelse, HendelseType, EventSituation } from '../../domain/abonnent/hendelse';
import { chainVerdict } from '../../domain/abonnent/chain';
import { isPossiblySent, isSent } from '../../domain/abonnent/deliveries';
import { EVENT_TYPE_RULES } from '../../domain/abonnent/verification';
import { toOsloDateTime } from '../../domain/dates';
import { isAktoerId, isPersonIdent } from '../../domain/ident';

// Going back to fp-mottak: what each of our events becomes in its tables, so that it can decide alone from then on.

export const FP_MOTTAK_HENDELSE_TYPES: HendelseType[] = ['FOEDSEL', 'DOED', 'DOEDFOEDSEL', 'UTFLYTTING'];

/** fp-mottak keeps Oslo's time without a zone. */
export const toZonelessOsloTime = (instant: Date): string =>
  toOsloDateTime(instant).toFormat("yyyy-MM-dd'T'HH:mm:ss.SSS");

/** The status that an event gets in fp-mottak's table, and the task that goes on from that status. */
export const FP_MOTTAK_TASK_BY_STATUS = {
  MOTTATT: 'hendelser.vurderSortering',
  GROVSORTERT: 'hendelser.sendHendelse',
  HÅNDTERT: null,
};

export interface EventHandBackDecision {
  status: keyof typeof FP_MOTTAK_TASK_BY_STATUS;
  /** Why the operators should finish the event here first. */
  warning?: string;
}

export const HAND_BACK_AS_FINISHED: EventHandBackDecision = { status: 'HÅNDTERT' };

function whyOnlyWeCanSend(hendelse: Hendelse): string | undefined {
  const { type, endringstype, dato, personidenter, aktoerIder } = hendelse;
  if (!FP_MOTTAK_HENDELSE_TYPES.includes(type)) return 'fp-mottak does not know this type';
  if (isSent(hendelse)) return 'drift has asked to send it again';
  if (dato === null && endringstype !== 'ANNULLERT' && type !== 'UTFLYTTING') return 'it has no date';
  if (type === 'FOEDSEL')
    return personidenter.some(isPersonIdent) ? undefined : 'the child has no fødselsnummer';
  return [...personidenter, ...aktoerIder].some(isAktoerId) ? undefined : 'it has no aktørId';
}

function whatFpMottakMayGetWrong({ type, endringstype, venterPaa }: Hendelse): string | undefined {
  if (type === 'FOEDSEL' && endringstype === 'ANNULLERT')
    return 'fp-mottak sends it only to the parents that PDL still shows';
  // fp-mottak waits for a child's parents as we do, and sends all other events without asking PDL.
  const waitsForParents = type === 'FOEDSEL' && endringstype === 'OPPRETTET';
  return venterPaa === 'PDL' && !waitsForParents
    ? 'PDL does not show it, and fp-mottak sends it anyway'
    : undefined;
}

/**
 * Decides how an unfinished event is handed over. fp-mottak gets only the last event of each chain to work on, for two
 * reasons. It would send an event that is replaced, if the successor had already ended. And it puts an event off until
 * the next day if the event's predecessor is overdue.
 */
export function decideEventHandBack(situation: EventSituation): EventHandBackDecision {
  const { hendelse } = situation;
  const verdict = chainVerdict(situation);
  const onlyWaitsForItsTurn = verdict === null || 'goesFirst' in verdict;
  if (!onlyWaitsForItsTurn) return HAND_BACK_AS_FINISHED;

  const obstacle = whyOnlyWeCanSend(hendelse);
  if (obstacle) return { ...HAND_BACK_AS_FINISHED, warning: `Only this service can send it: ${obstacle}` };
  // FP-Sak may have this event. With the status MOTTATT, fp-mottak would drop both the event and a later annulment.
  if (isPossiblySent(hendelse)) return { status: 'GROVSORTERT' };
  return { status: 'MOTTATT', warning: whatFpMottakMayGetWrong(hendelse) };
}

const typeOf = ({ type, endringstype }: Hendelse): string => `PDL_${type}_${endringstype}`;

/** The event as fp-mottak stores it. What has been delivered is given with the aktører and the date that went out. */
function payloadOf(hendelse: Hendelse): string {
  const { hendelseId, type, endringstype, tidligereHendelseId, personidenter, deliveries } = hendelse;
  const { aktoerIder, dato } =
    deliveries.findLast(({ svar }) => svar !== null) ?? deliveries.at(-1) ?? hendelse;
  const isBirth = type === 'FOEDSEL';
  return JSON.stringify({
    hendelseId,
    personidenter: [...new Set([...personidenter, ...(isBirth ? [] : aktoerIder)])],
    opprettet: toZonelessOsloTime(hendelse.opprettet),
    opplysningstype: EVENT_TYPE_RULES[type].leesah.opplysningstype,
    endringstype,
    tidligereHendelseId: tidligereHendelseId ?? undefined,
    hendelseType: typeOf(hendelse),
    [EVENT_TYPE_RULES[type].fpsak.dato]: dato ?? undefined,
    aktørIdForeldre: isBirth && aktoerIder.length > 0 ? aktoerIder : undefined,
  });
}

/** A row of fp-mottak's `inngaaende_hendelse`. */
export type FpMottakEventRow = Record<
  'hendelse_id' | 'type' | 'opprettet_tid' | 'haandteres_etter' | 'haandtert_status',
  string
> &
  Record<'tidligere_hendelse_id' | 'payload' | 'sendt_tid', string | null>;

/** fp-mottak drops a correction to the same date only if the event that was sent has both a payload and `sendt_tid`. */
export function toFpMottakEventRow(hendelse: Hendelse, { status }: EventHandBackDecision): FpMottakEventRow {
  const confirmed = hendelse.deliveries.findLast(({ svar }) => svar !== null);
  // A row without a payload is how fp-mottak, and a later import, know that there was no sak.
  const hadNoSak = hendelse.hadNoSak && status === 'HÅNDTERT' && !isPossiblySent(hendelse);
  return {
    hendelse_id: hendelse.hendelseId,
    type: typeOf(hendelse),
    tidligere_hendelse_id: hendelse.tidligereHendelseId,
    payload: hadNoSak ? null : payloadOf(hendelse),
    opprettet_tid: toZonelessOsloTime(hendelse.mottatt),
    haandteres_etter: toZonelessOsloTime(hendelse.nesteKjoering),
    haandtert_status: status,
    sendt_tid: confirmed ? toZonelessOsloTime(confirmed.begynt) : null,
  };
}
