import type { IsoDate } from '../../dates';
import type { ActingCaseworker } from '../common/messages';
import { DAY_MS, type EpochMillis } from '../common/time';
import {
  type BehandlingStatus,
  isBehandlingEndStatus,
  type EXPENSE_CATEGORY_LABELS,
  SOKNAD_LINE_STATUSES,
  type MAINTENANCE_BENEFIT_TYPES,
  type SOKNAD_TEMA_LABELS,
  type SOKNAD_TYPE_LABELS,
} from './codes';
import { soknadAndBehandlingKeys } from './keys';

/** One child in one søknad. */
export interface SoknadLine {
  sak: string;
  /** Absent when the line names none. It then belongs to the message's søknad. */
  soknadsid?: number;
  /** A fødselsnummer, which is kept only while the line's sak needs an oppgave. */
  ident?: string;
  status: keyof typeof SOKNAD_LINE_STATUSES;
  type: keyof typeof SOKNAD_TYPE_LABELS;
  tema: keyof typeof SOKNAD_TEMA_LABELS;
  stoenadstype?: (typeof MAINTENANCE_BENEFIT_TYPES)[number];
  kategori?: keyof typeof EXPENSE_CATEGORY_LABELS;
  medInnkreving: boolean;
  soektAvBp: boolean;
  enhet: string;
  mottattDato: IsoDate;
}

export interface BehandlingEvent {
  kind: 'behandling';
  soknadsid: number;
  behandlingsid?: number;
  /** Its type is AVSLUTTET, which closes the oppgaver whatever the lines say. */
  avsluttet: boolean;
  status: BehandlingStatus;
  /** The producer's own time for the change, by which an older message is told from a newer. */
  endret: EpochMillis;
  sporing: ActingCaseworker;
  linjer: SoknadLine[];
}

export const lineNeedsOppgave = ({ status }: Pick<SoknadLine, 'status'>): boolean =>
  SOKNAD_LINE_STATUSES[status].trengerOppgave;

export const isClosedSoknadLine = ({ status }: SoknadLine): boolean => SOKNAD_LINE_STATUSES[status].lukket;

const allSoknader = ({ soknadsid, linjer }: BehandlingEvent): number[] => [
  ...new Set([soknadsid, ...linjer.map((linje) => linje.soknadsid ?? soknadsid)]),
];

/** Bisys, the old case system, sends one message for each søknad. Several belong together only through a behandling. */
export const hasSeveralSoknaderWithoutBehandling = ({
  behandlingsid,
  soknadsid,
  linjer,
}: BehandlingEvent): boolean =>
  !behandlingsid && new Set(linjer.map((linje) => linje.soknadsid ?? soknadsid)).size > 1;

/** The søknader that the message applies to. */
export const soknadIdsInEvent = (melding: BehandlingEvent): number[] =>
  hasSeveralSoknaderWithoutBehandling(melding) ? [] : allSoknader(melding);

export const soknadAndBehandlingKeysInEvent = (melding: BehandlingEvent): string[] =>
  soknadAndBehandlingKeys(
    melding.behandlingsid,
    hasSeveralSoknaderWithoutBehandling(melding) ? [melding.soknadsid] : allSoknader(melding),
  );

/** The producer's time for the change, unless that is far in the future. Every later message would then seem older. */
export const behandlingChangeTime = ({ endret }: BehandlingEvent, tid: EpochMillis): EpochMillis =>
  endret > tid + DAY_MS ? tid : endret;

export const reportsSoknadEnded = ({ avsluttet, status, linjer }: BehandlingEvent): boolean =>
  avsluttet ||
  isBehandlingEndStatus(status) ||
  (linjer.length > 0 && linjer.every((linje) => isClosedSoknadLine(linje) && !lineNeedsOppgave(linje)));

/** For a message that tells of an end: the søknader that have ended. Others in the same behandling may go on. */
export const soknaderEndedByEvent = (melding: BehandlingEvent): number[] =>
  soknadIdsInEvent(melding).filter(
    (id) =>
      melding.avsluttet ||
      id === melding.soknadsid ||
      !melding.linjer.some((linje) => linje.soknadsid === id && lineNeedsOppgave(linje)),
  );
