import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { BidragState } from './bidrag';
import type { SimPerson } from './folk';
import type { FpMottakState } from './fp-mottak';
import type { Registrerte } from './fpsak';
import type { OppgaveState } from './oppgave';

/** All that the simulated services remember. */
export interface State {
  personer: Record<string, SimPerson>;
  fpsak: Registrerte;
  oppgave: OppgaveState;
  bidrag: BidragState;
  fpMottak: FpMottakState;
  bidragArbeidsflyt: { running: boolean };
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
    fpMottak: { running: false, holdMs: 5000, rows: [] },
    bidragArbeidsflyt: { running: false },
    ...saved,
  };
}

export function saveState(file: string, state: State): void {
  writeFileSync(`${file}.new`, JSON.stringify(state));
  renameSync(`${file}.new`, file);
}
