import type { Bidrag } from '../../clients/arbeidsflyt/bidrag';
import type { OppgaveApi } from '../../clients/arbeidsflyt/oppgave';
import type { Regel } from '../../domain/arbeidsflyt/oppslag';
import type { Clock } from '../../domain/flyt';
import type { Database } from '../../store/database';
import { erPauset } from '../../store/flyt';
import { Failure } from '../../runtime/failure';

export interface ArbeidsflytDependencies {
  db: Database;
  oppgaver: OppgaveApi;
  bidrag: Bidrag;
  /** Tells these recipients' workflows that something waits for them. */
  wake: (mottakere: string[]) => Promise<void>;
  unntatteEnheter: readonly string[];
  schedulerMaxRetry: number;
  clock: Clock;
}

/** Ends a pass without counting as a failure. */
export class Paused extends Error {}

export async function unlessPaused({ db }: ArbeidsflytDependencies): Promise<void> {
  if (await erPauset(db.sql, 'arbeidsflyt')) throw new Paused();
}

/** Runs a rule to its end, asking each of its questions once. */
export async function decide<Result>(regel: Regel<Result>, bidrag: Bidrag): Promise<Result> {
  const answers = new Map<string, unknown>();
  let step = regel.next();
  while (!step.done) {
    const [name, ...args] = step.value;
    const key = JSON.stringify(step.value);
    if (!answers.has(key))
      answers.set(key, await (bidrag[name] as (...args: unknown[]) => Promise<unknown>)(...args));
    step = regel.next(answers.get(key));
  }
  return step.value;
}

const MAX_ROUNDS = 6;

/** Reads, decides and writes until a round gets through without meeting somebody else's change. */
export async function untilSettled(round: () => Promise<boolean>): Promise<void> {
  for (let rounds = 0; rounds < MAX_ROUNDS; rounds++) if (await round()) return;
  throw new Failure('OPPGAVE_HTTP_409', `still in conflict after ${MAX_ROUNDS} readings`);
}
