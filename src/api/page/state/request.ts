// A request that the user makes, whose outcome stays with the view.

import { currentPageLocation, useStateAcrossNavigation } from './place';

interface Outcome<Answer> {
  pending?: true;
  answer?: Answer;
  at?: number;
  error?: unknown;
}

export interface RequestAcrossNavigation<Answer> extends Outcome<Answer> {
  /** Gives the answer, unless it failed or was overtaken. */
  run: (ask: () => Promise<Answer>) => Promise<Answer | undefined>;
  /** Forgets the outcome, also one that has not come yet. */
  forget: () => void;
}

export function useRequestAcrossNavigation<Answer>(name: string): RequestAcrossNavigation<Answer> {
  const { memory } = currentPageLocation();
  const [outcome, keep] = useStateAcrossNavigation<Outcome<Answer>>(name, {});

  async function run(ask: () => Promise<Answer>): Promise<Answer | undefined> {
    const mine = { pending: true } as const;
    keep(mine);
    let result: Outcome<Answer>;
    try {
      result = { answer: await ask(), at: Date.now() };
    } catch (error) {
      result = { error };
    }
    if (memory.get(name) !== mine) return undefined;
    keep(result);
    return result.answer;
  }

  return { ...outcome, run, forget: () => keep({}) };
}
