import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { SimFpMottakSettings } from '../../fp-mottak/stand-in';
import type { SimBidragState } from './bidrag';
import type { SimPerson } from './folk';
import type { SimFpSakReceivedEvents } from './fpsak';
import type { SimOppgaveState } from './oppgave';
import type { SimSoknadServicesState } from './soknader';

/** All that the simulated services remember. */
export interface SimulatorState {
  personer: Record<string, SimPerson>;
  fpsak: SimFpSakReceivedEvents;
  oppgave: SimOppgaveState;
  bidrag: SimBidragState;
  fpMottakSettings?: SimFpMottakSettings;
  soknader: SimSoknadServicesState;
  /** `overleverte` are the behandlinger that it has handed over. */
  bidragArbeidsflyt: { running: boolean; overleverte?: number[] };
}

export function loadSimulatorState(file?: string): SimulatorState {
  const saved =
    file && existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as Partial<SimulatorState>) : {};
  return {
    personer: {},
    fpsak: {},
    oppgave: { oppgaver: {}, uuider: {}, sisteId: 700_000 },
    bidrag: {
      journalposter: {},
      ukjentePersoner: [],
      arbeidsfordeling: {},
      nedlagteEnheter: [],
      utenFarskap: [],
    },
    soknader: { soknader: {}, saker: {}, behandlinger: {} },
    bidragArbeidsflyt: { running: false },
    ...saved,
  };
}

export function saveSimulatorState(file: string, state: SimulatorState): void {
  writeFileSync(`${file}.new`, JSON.stringify(state));
  renameSync(`${file}.new`, file);
}
