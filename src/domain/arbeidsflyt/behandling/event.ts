import type { IsoDate } from '../../dates';
import type { Sporing } from '../shared/messages';
import { DAY_MS, type Instant } from '../shared/time';
import {
  type BehandlingStatus,
  isEndStatus,
  type KATEGORI_LABELS,
  LINE_STATUSES,
  type STOENADSTYPER,
  type TEMA_LABELS,
  type TYPE_LABELS,
} from './codes';
import { keysFor } from './keys';

/** One child in one søknad. */
export interface SoknadLine {
  sak: string;
  /** Absent when the line names none. It then belongs to the message's søknad. */
  soknadsid?: number;
  /** A fødselsnummer, which is kept only while the line's sak needs an oppgave. */
  ident?: string;
  status: keyof typeof LINE_STATUSES;
  type: keyof typeof TYPE_LABELS;
  tema: keyof typeof TEMA_LABELS;
  stoenadstype?: (typeof STOENADSTYPER)[number];
  kategori?: keyof typeof KATEGORI_LABELS;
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
  endret: Instant;
  sporing: Sporing;
  linjer: SoknadLine[];
}

export const needsOppgave = ({ status }: Pick<SoknadLine, 'status'>): boolean =>
  LINE_STATUSES[status].trengerOppgave;

export const isClosedLine = ({ status }: SoknadLine): boolean => LINE_STATUSES[status].lukket;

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
export const soknaderIn = (melding: BehandlingEvent): number[] =>
  hasSeveralSoknaderWithoutBehandling(melding) ? [] : allSoknader(melding);

export const keysInEvent = (melding: BehandlingEvent): string[] =>
  keysFor(
    melding.behandlingsid,
    hasSeveralSoknaderWithoutBehandling(melding) ? [melding.soknadsid] : allSoknader(melding),
  );

/** The producer's time for the change, unless that is far in the future. Every later message would then seem older. */
export const changedAt = ({ endret }: BehandlingEvent, tid: Instant): Instant =>
  endret > tid + DAY_MS ? tid : endret;

export const tellsOfEnd = ({ avsluttet, status, linjer }: BehandlingEvent): boolean =>
  avsluttet ||
  isEndStatus(status) ||
  (linjer.length > 0 && linjer.every((linje) => isClosedLine(linje) && !needsOppgave(linje)));

/** For a message that tells of an end: the søknader that have ended. Others in the same behandling may go on. */
export const soknaderEndedBy = (melding: BehandlingEvent): number[] =>
  soknaderIn(melding).filter(
    (id) =>
      melding.avsluttet ||
      id === melding.soknadsid ||
      !melding.linjer.some((linje) => linje.soknadsid === id && needsOppgave(linje)),
  );
