// What is stored of a behandling. Only the transitions in overganger.ts change it.

import type { Dato } from '../../dato';
import type { History } from '../shared/history';
import type { RecordStamp, Sporing } from '../shared/messages';
import type { Instant } from '../shared/time';
import { needsOppgave, type SoknadLine } from './event';
import { behandlingKey, soknadKey } from './keys';

export interface Soknad {
  /** The `endret` of its newest message, and where that stood. */
  endret?: Instant;
  stempel?: RecordStamp;
  /** A message has told of its end. From then on it gets an oppgave only if bidrag-bbm shows it as open. */
  meldtSlutt?: boolean;
  /** The time of its newest message, if that is AVSLUTTET. */
  lukkesFra?: Instant;
  /** bidrag-bbm has said that it has ended. Only drift's `synkroniser` undoes that. */
  avsluttet?: boolean;
  /** Its behandling, and when a message first said so. */
  behandling?: { id: number; fra: Instant };
  /** It is ÅPEN, which is to say not yet taken up; and the day on which it was taken up. */
  venter?: boolean;
  normDato?: Dato;
  /** Drift has said that it is to get no oppgave. */
  stoppet?: boolean;
}

/** A søknad in one of its saker, which is what has one open oppgave. */
export interface SoknadPart {
  soknadsid: number;
  sak: string;
  /** From the newest message that had any. None if we know it only from an oppgave. */
  linjer: SoknadLine[];
  stempel?: RecordStamp;
  tid: Instant;
  sporing?: Sporing;
  /** When it lost an oppgave that did not come back. That spends the messages before it. */
  sluppet?: Instant;
  /** The oppgave that was last made for it. */
  sistLaget?: number;
  /** What we are to know of an oppgave that we have asked for, and not learnt the id of. */
  underveis?: KnownOppgave;
}

/** A søknadsoppgave, open or not. It has only its history until it has been read. */
export interface KnownOppgave {
  historikk: History;
  /** The key of its `Del`. It has none if it only shares the behandling. */
  del?: string;
  enhet?: string;
  aapen?: boolean;
  /** This service made it. */
  egen?: boolean;
  /** Its close needs nothing more: it was ours, or has been made good, or was in order. */
  avgjort?: boolean;
  /** The oppgave that came instead of it. */
  kopi?: number;
  /** Drift brought it back after its søknad had ended, so it is left for a person to close. */
  beholdes?: boolean;
}

/** What the oppgaver of one behandlingsid have in common. */
export interface MoveState {
  /** The time of the last transfer that they have followed. */
  fulgt?: Instant;
  /** The newest message that could have had them handed over. */
  meldt?: Instant;
  /** The first and last order to hand them over, if it is a fordeling. `gammel` if one is from before the first start. */
  ordre?: { foerst: Instant; sist: Instant; gammel?: boolean };
  /** It is a fordeling, and the hand-over keeps this time however long it takes. */
  overleveresFra?: Instant;
  overlevert?: boolean;
}

/** One recipient's state. It has several behandlingsider only if they have shared a søknad. */
export interface Behandling {
  soknader: Record<number, Soknad>;
  deler: Record<string, SoknadPart>;
  oppgaver: Record<number, KnownOppgave>;
  felles: Record<number, MoveState>;
  /** The oppgaver that Oppgave has refused to move. A dead letter stands for them. */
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

export const keyMemoriesOf = ({ soknader, felles }: Behandling): [noekkel: string, KeyMemory][] => [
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

/** The entries of a record whose keys are ids. */
export const entriesById = <T>(record: Record<number, T>): [number, T][] =>
  Object.entries(record).map(([id, value]) => [Number(id), value]);

export const sakerIn = ({ deler }: Behandling): string[] => [
  ...new Set(Object.values(deler).map(({ sak }) => sak)),
];

export const identsIn = ({ deler }: Behandling): string[] => [
  ...new Set(Object.values(deler).flatMap(({ linjer }) => linjer.flatMap(({ ident }) => ident ?? []))),
];

/** Its messages say that it needs an oppgave, or none has said otherwise. */
export const messagesSayInProgress = (behandling: Behandling, { soknadsid, linjer }: SoknadPart): boolean =>
  soknadFor(behandling, soknadsid).lukkesFra === undefined &&
  (linjer.length === 0 || linjer.some(needsOppgave));

export const isInProgress = (behandling: Behandling, del: SoknadPart): boolean =>
  messagesSayInProgress(behandling, del) && !soknadFor(behandling, del.soknadsid).avsluttet;

export const hasOpenOppgave = ({ oppgaver }: Behandling, til: SoknadPart): boolean =>
  Object.values(oppgaver).some(({ del, aapen }) => aapen && del === partKey(til));

export const isBehandlingStopped = (behandling: Behandling): boolean =>
  Object.values(behandling.deler).some(
    (del) => soknadFor(behandling, del.soknadsid).stoppet && isInProgress(behandling, del),
  );

/** It is a søknad's, and is open or has been closed without our having looked into that. */
export const needsWatching = ({ del, aapen, avgjort }: KnownOppgave): boolean =>
  del !== undefined && (aapen === true || !avgjort);

/** Nothing more is to be done or remembered for it, unless a message comes. */
export const isBehandlingFinished = (behandling: Behandling): boolean =>
  !isBehandlingStopped(behandling) && !Object.values(behandling.oppgaver).some(needsWatching);
