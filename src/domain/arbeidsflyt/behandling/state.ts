// What is stored of a behandling. Only the functions in merge.ts and transitions.ts change it.

import type { IsoDate } from '../../dates';
import { type OppgaveFieldChange, changesInOppgaveHistory, type OppgaveHistory } from '../common/history';
import type { KafkaRecordStamp, ActingCaseworker } from '../common/messages';
import type { EpochMillis } from '../common/time';
import { lineNeedsOppgave, type SoknadLine } from './event';
import { behandlingKey, soknadKey } from './keys';

export interface TrackedSoknadState {
  /** The producer's own time on the newest message about it, and that message's record. */
  endret?: EpochMillis;
  stempel?: KafkaRecordStamp;
  /** A message has told of its end. From then on it gets an oppgave only if bidrag-bbm shows it as open. */
  meldtSlutt?: boolean;
  /** If its newest message is AVSLUTTET, the time of that message. */
  lukkesFra?: EpochMillis;
  /** bidrag-bbm has said that it has ended. Only drift's `synkroniser` undoes that. */
  avsluttet?: boolean;
  /** When we last asked bidrag-bbm about it and got an answer. */
  bbmAnsweredAt?: EpochMillis;
  behandling?: { id: number };
  /** Its status is ÅPEN, which means that nobody has begun to work on it. */
  venter?: boolean;
  /** The day on which somebody began to work on it. */
  normDato?: IsoDate;
  /** Drift has stopped it. */
  stoppet?: boolean;
}

/** A søknad may concern several saker. A part is one søknad in one sak, and each part has one open oppgave. */
export interface SoknadPartInSak {
  soknadsid: number;
  sak: string;
  /** Its lines in the newest message that had any. It has none if we know of it only from an oppgave. */
  linjer: SoknadLine[];
  /** That message's record, its time, and who acted. */
  stempel?: KafkaRecordStamp;
  tid: EpochMillis;
  sporing?: ActingCaseworker;
  /** When it lost an oppgave that did not come back. A message from before that gives it no new one. */
  sluppet?: EpochMillis;
  /** The id of the oppgave that we last made for it. */
  sistLaget?: number;
  /** The time of the message for which we last made it an oppgave that was no copy. */
  madeFor?: EpochMillis;
  /** We have asked for an oppgave without an answer. `leaveOpen` becomes that oppgave's `beholdes`. */
  intended?: { leaveOpen?: boolean };
}

/** A søknadsoppgave, open or not. Until it has been read, it has only the history that its events give. */
export interface SoknadsoppgaveState {
  historikk: OppgaveHistory;
  /** The key of its part. It has none if it is in the behandling but for a søknad that no message has told of. */
  del?: string;
  enhet?: string;
  aapen?: boolean;
  /** It is closed, and that needs nothing more: we closed it, or it has been replaced, or it is to stay closed. */
  avgjort?: boolean;
  /** The id of the copy that replaced it. */
  kopi?: number;
  /** Drift brought it back after its søknad had ended, so it is left for a person to close. */
  beholdes?: boolean;
}

/** The messages that order a hand-over, in case the behandling turns out to be a forholdsmessig fordeling. */
export interface HandOverOrder {
  /** The times of the first and the last of them. */
  foerst: EpochMillis;
  sist: EpochMillis;
  /** The time of the first one that bears a sign of a fordeling. */
  firstSign?: EpochMillis;
  /** One of them is from before the service's first start. */
  gammel?: boolean;
}

/**
 * The oppgaver of one behandling move together, in a transfer or a hand-over. This records which of those moves are
 * pending and which are done.
 */
export interface BehandlingMoveState {
  /** The time of the last transfer or hand-over that they have followed. */
  fulgt?: EpochMillis;
  /** The time of the newest message that ordered a hand-over. */
  meldt?: EpochMillis;
  ordre?: HandOverOrder;
  /**
   * The time at which the hand-over counts as ordered. It is fixed when the hand-over begins, so that a retry uses
   * the same time even if newer messages have come.
   */
  overleveresFra?: EpochMillis;
  /** The hand-over is done, and is never made again. */
  overlevert?: boolean;
}

/** One recipient's state. It has several behandlingsider only if they have shared a søknad. */
export interface BehandlingState {
  soknader: Record<number, TrackedSoknadState>;
  /** The parts, by `soknadPartKey`. */
  deler: Record<string, SoknadPartInSak>;
  oppgaver: Record<number, SoknadsoppgaveState>;
  /** By behandlingsid. */
  felles: Record<number, BehandlingMoveState>;
  /** The oppgaver that Oppgave has refused to move. The moves are given up when their dead letter is deleted. */
  avviste: number[];
}

export const EMPTY_BEHANDLING_STATE: BehandlingState = {
  soknader: {},
  deler: {},
  oppgaver: {},
  felles: {},
  avviste: [],
};

/** What is kept for ever under a key, so that no old message reopens a søknad or hands a behandling over again. */
export type PermanentSoknadFacts = Pick<
  TrackedSoknadState,
  'endret' | 'meldtSlutt' | 'lukkesFra' | 'avsluttet'
> &
  Pick<BehandlingMoveState, 'overlevert'>;

export const permanentSoknadFactsByKey = ({
  soknader,
  felles,
}: BehandlingState): [key: string, PermanentSoknadFacts][] => [
  ...entriesWithNumericKeys(soknader).map(
    ([id, { endret, meldtSlutt, lukkesFra, avsluttet }]): [string, PermanentSoknadFacts] => [
      soknadKey(id),
      { endret, meldtSlutt, lukkesFra, avsluttet },
    ],
  ),
  ...entriesWithNumericKeys(felles).map(([id, { overlevert }]): [string, PermanentSoknadFacts] => [
    behandlingKey(id),
    { overlevert },
  ]),
];

export const soknadPartKey = ({ soknadsid, sak }: Pick<SoknadPartInSak, 'soknadsid' | 'sak'>): string =>
  `${soknadsid}/${sak}`;

export const soknadStateOf = (behandling: BehandlingState, id: number): TrackedSoknadState =>
  behandling.soknader[id] ?? {};

export const soknadsoppgaveStateOf = (behandling: BehandlingState, id: number): SoknadsoppgaveState =>
  behandling.oppgaver[id] ?? { historikk: [] };

export const soknadPartOfOppgave = (
  behandling: BehandlingState,
  oppgaveId: number,
): SoknadPartInSak | undefined => behandling.deler[soknadsoppgaveStateOf(behandling, oppgaveId).del ?? ''];

/** What has been done to an oppgave, and before that to the closed oppgaver of its part, which it replaces. */
export function changesIncludingReplacedOppgaver(
  behandling: BehandlingState,
  oppgaveId: number,
): OppgaveFieldChange[] {
  const { del, historikk } = soknadsoppgaveStateOf(behandling, oppgaveId);
  const replaced = entriesWithNumericKeys(behandling.oppgaver).flatMap(([id, other]) =>
    del && other.del === del && !other.aapen && id < oppgaveId ? [other.historikk] : [],
  );
  return [...replaced, historikk].flatMap(changesInOppgaveHistory);
}

/** The entries of a record whose keys are ids. */
export const entriesWithNumericKeys = <T>(record: Record<number, T>): [number, T][] =>
  Object.entries(record).map(([id, value]) => [Number(id), value]);

export const sakerInBehandling = ({ deler: parts }: BehandlingState): string[] => [
  ...new Set(Object.values(parts).map(({ sak }) => sak)),
];

export const childIdentsInBehandling = ({ deler: parts }: BehandlingState): string[] => [
  ...new Set(Object.values(parts).flatMap(({ linjer }) => linjer.flatMap(({ ident }) => ident ?? []))),
];

/** Its messages say that it needs an oppgave, or none has said otherwise. */
export const messagesSayInProgress = (
  behandling: BehandlingState,
  { soknadsid, linjer }: SoknadPartInSak,
): boolean =>
  soknadStateOf(behandling, soknadsid).lukkesFra === undefined &&
  (linjer.length === 0 || linjer.some(lineNeedsOppgave));

export const isSoknadPartInProgress = (behandling: BehandlingState, part: SoknadPartInSak): boolean =>
  messagesSayInProgress(behandling, part) && !soknadStateOf(behandling, part.soknadsid).avsluttet;

export const soknadPartHasOpenOppgave = ({ oppgaver }: BehandlingState, part: SoknadPartInSak): boolean =>
  Object.values(oppgaver).some(({ del, aapen }) => aapen && del === soknadPartKey(part));

export const isBehandlingStopped = (behandling: BehandlingState): boolean =>
  Object.values(behandling.deler).some(
    (part) => soknadStateOf(behandling, part.soknadsid).stoppet && isSoknadPartInProgress(behandling, part),
  );

/** The oppgave belongs to a part, and is either open or has been closed without our having looked into why. */
export const isOppgaveOpenOrUnsettled = ({ del: part, aapen, avgjort }: SoknadsoppgaveState): boolean =>
  part !== undefined && (aapen === true || !avgjort);

/** Nothing more is to be done or remembered for it, unless a message comes. */
export const isBehandlingFinished = (behandling: BehandlingState): boolean =>
  !isBehandlingStopped(behandling) && !Object.values(behandling.oppgaver).some(isOppgaveOpenOrUnsettled);

/** The parts whose søknad is in this behandling. */
export const soknadPartsInBehandling = (
  behandling: BehandlingState,
  behandlingsid: number | undefined,
): SoknadPartInSak[] =>
  Object.values(behandling.deler).filter(
    ({ soknadsid }) => soknadStateOf(behandling, soknadsid).behandling?.id === behandlingsid,
  );
