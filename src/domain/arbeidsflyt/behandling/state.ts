// What is stored of a behandling. Only the functions in merge.ts and transitions.ts change it.

import type { IsoDate } from '../../dates';
import { type Change, changesIn, type History } from '../shared/history';
import type { RecordStamp, Sporing } from '../shared/messages';
import type { Instant } from '../shared/time';
import { needsOppgave, type SoknadLine } from './event';
import { behandlingKey, soknadKey } from './keys';

export interface Soknad {
  /** The producer's own time on the newest message about it, and that message's record. */
  endret?: Instant;
  stempel?: RecordStamp;
  /** A message has told of its end. From then on it gets an oppgave only if bidrag-bbm shows it as open. */
  meldtSlutt?: boolean;
  /** If its newest message is AVSLUTTET, the time of that message. */
  lukkesFra?: Instant;
  /** bidrag-bbm has said that it has ended. Only drift's `synkroniser` undoes that. */
  avsluttet?: boolean;
  /** When we last asked bidrag-bbm about it and got an answer. */
  bbmAnsweredAt?: Instant;
  behandling?: { id: number };
  /** Its status is ÅPEN, which means that nobody has begun to work on it. */
  venter?: boolean;
  /** The day on which somebody began to work on it. */
  normDato?: IsoDate;
  /** Drift has stopped it. */
  stoppet?: boolean;
}

/** A søknad may concern several saker. A part is one søknad in one sak, and each part has one open oppgave. */
export interface SoknadPart {
  soknadsid: number;
  sak: string;
  /** Its lines in the newest message that had any. It has none if we know of it only from an oppgave. */
  linjer: SoknadLine[];
  /** That message's record, its time, and who acted. */
  stempel?: RecordStamp;
  tid: Instant;
  sporing?: Sporing;
  /** When it lost an oppgave that did not come back. A message from before that gives it no new one. */
  sluppet?: Instant;
  /** The id of the oppgave that we last made for it. */
  sistLaget?: number;
  /** The time of the message for which we last made it an oppgave that was no copy. */
  madeFor?: Instant;
  /** We have asked for an oppgave without an answer. `leaveOpen` becomes that oppgave's `beholdes`. */
  intended?: { leaveOpen?: boolean };
}

/** A søknadsoppgave, open or not. Until it has been read, it has only the history that its events give. */
export interface KnownOppgave {
  historikk: History;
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
  foerst: Instant;
  sist: Instant;
  /** The time of the first one that bears a sign of a fordeling. */
  firstSign?: Instant;
  /** One of them is from before the service's first start. */
  gammel?: boolean;
}

/**
 * The oppgaver of one behandling move together, in a transfer or a hand-over. This records which of those moves are
 * pending and which are done.
 */
export interface MoveState {
  /** The time of the last transfer or hand-over that they have followed. */
  fulgt?: Instant;
  /** The time of the newest message that ordered a hand-over. */
  meldt?: Instant;
  ordre?: HandOverOrder;
  /**
   * The time at which the hand-over counts as ordered. It is fixed when the hand-over begins, so that a retry uses
   * the same time even if newer messages have come.
   */
  overleveresFra?: Instant;
  /** The hand-over is done, and is never made again. */
  overlevert?: boolean;
}

/** One recipient's state. It has several behandlingsider only if they have shared a søknad. */
export interface Behandling {
  soknader: Record<number, Soknad>;
  /** The parts, by `partKey`. */
  deler: Record<string, SoknadPart>;
  oppgaver: Record<number, KnownOppgave>;
  /** By behandlingsid. */
  felles: Record<number, MoveState>;
  /** The oppgaver that Oppgave has refused to move. The moves are given up when their dead letter is deleted. */
  avviste: number[];
}

export const EMPTY_BEHANDLING: Behandling = {
  soknader: {},
  deler: {},
  oppgaver: {},
  felles: {},
  avviste: [],
};

/** What is kept for ever under a key, so that no old message reopens a søknad or hands a behandling over again. */
export type KeyMemory = Pick<Soknad, 'endret' | 'meldtSlutt' | 'lukkesFra' | 'avsluttet'> &
  Pick<MoveState, 'overlevert'>;

export const keyMemoriesOf = ({ soknader, felles }: Behandling): [key: string, KeyMemory][] => [
  ...entriesById(soknader).map(([id, { endret, meldtSlutt, lukkesFra, avsluttet }]): [string, KeyMemory] => [
    soknadKey(id),
    { endret, meldtSlutt, lukkesFra, avsluttet },
  ]),
  ...entriesById(felles).map(([id, { overlevert }]): [string, KeyMemory] => [
    behandlingKey(id),
    { overlevert },
  ]),
];

export const partKey = ({ soknadsid, sak }: Pick<SoknadPart, 'soknadsid' | 'sak'>): string =>
  `${soknadsid}/${sak}`;

export const soknadFor = (behandling: Behandling, id: number): Soknad => behandling.soknader[id] ?? {};

export const knownOppgave = (behandling: Behandling, id: number): KnownOppgave =>
  behandling.oppgaver[id] ?? { historikk: [] };

export const partOfOppgave = (behandling: Behandling, oppgaveId: number): SoknadPart | undefined =>
  behandling.deler[knownOppgave(behandling, oppgaveId).del ?? ''];

/** What has been done to an oppgave, and before that to the closed oppgaver of its part, which it replaces. */
export function changesBehind(behandling: Behandling, oppgaveId: number): Change[] {
  const { del, historikk } = knownOppgave(behandling, oppgaveId);
  const replaced = entriesById(behandling.oppgaver).flatMap(([id, other]) =>
    del && other.del === del && !other.aapen && id < oppgaveId ? [other.historikk] : [],
  );
  return [...replaced, historikk].flatMap(changesIn);
}

/** The entries of a record whose keys are ids. */
export const entriesById = <T>(record: Record<number, T>): [number, T][] =>
  Object.entries(record).map(([id, value]) => [Number(id), value]);

export const sakerIn = ({ deler: parts }: Behandling): string[] => [
  ...new Set(Object.values(parts).map(({ sak }) => sak)),
];

export const identsIn = ({ deler: parts }: Behandling): string[] => [
  ...new Set(Object.values(parts).flatMap(({ linjer }) => linjer.flatMap(({ ident }) => ident ?? []))),
];

/** Its messages say that it needs an oppgave, or none has said otherwise. */
export const messagesSayInProgress = (behandling: Behandling, { soknadsid, linjer }: SoknadPart): boolean =>
  soknadFor(behandling, soknadsid).lukkesFra === undefined &&
  (linjer.length === 0 || linjer.some(needsOppgave));

export const isInProgress = (behandling: Behandling, part: SoknadPart): boolean =>
  messagesSayInProgress(behandling, part) && !soknadFor(behandling, part.soknadsid).avsluttet;

export const hasOpenOppgave = ({ oppgaver }: Behandling, part: SoknadPart): boolean =>
  Object.values(oppgaver).some(({ del, aapen }) => aapen && del === partKey(part));

export const isBehandlingStopped = (behandling: Behandling): boolean =>
  Object.values(behandling.deler).some(
    (part) => soknadFor(behandling, part.soknadsid).stoppet && isInProgress(behandling, part),
  );

/** The oppgave belongs to a part, and is either open or has been closed without our having looked into why. */
export const needsWatching = ({ del: part, aapen, avgjort }: KnownOppgave): boolean =>
  part !== undefined && (aapen === true || !avgjort);

/** Nothing more is to be done or remembered for it, unless a message comes. */
export const isBehandlingFinished = (behandling: Behandling): boolean =>
  !isBehandlingStopped(behandling) && !Object.values(behandling.oppgaver).some(needsWatching);

/** The parts whose søknad is in this behandling. */
export const partsIn = (behandling: Behandling, behandlingsid: number | undefined): SoknadPart[] =>
  Object.values(behandling.deler).filter(
    ({ soknadsid }) => soknadFor(behandling, soknadsid).behandling?.id === behandlingsid,
  );
