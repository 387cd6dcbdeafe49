import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { FpMottakSettings } from '../../fp-mottak/stand-in';
import type { BidragState } from './bidrag';
import type { SimPerson } from './folk';
import type { Registrerte } from './fpsak';
import type { OppgaveState } from './oppgave';
import type { SoknadState } from './soknader';

/** All that the simulated services remember. */
export interface State {
  personer: Record<string, SimPerson>;
  fpsak: Registrerte;
  oppgave: OppgaveState;
  bidrag: BidragState;
  fpMottakSettings?: FpMottakSettings;
  soknader: SoknadState;
  /** `overleverte` are the behandlinger that it has handed over. */
  bidragArbeidsflyt: { running: boolean; overleverte?: number[] };
}

export function loadState(file?: string): State {
  const saved = file && existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as Partial<State>) : {};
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

export function saveState(file: string, state: State): void {
  writeFileSync(`${file}.new`, JSON.stringify(state));
  renameSync(`${file}.new`, file);
}
