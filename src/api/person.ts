import { causeOf } from '../runtime/failure';
import { currentWork } from '../telemetry/work';

/** Someone is waiting for the answer. */
const PATIENCE_MS = 3000;

/** What a flow knows of a person. */
export interface PersonFound {
  identer: string[];
  /** The ids of their events or journalposter. */
  objekter: string[];
  advarsel: string | null;
}

export type FindPerson = (ident: string) => Promise<PersonFound>;

/** The ident, and the others that `service` has for the person. If it cannot be asked, the ident alone with a warning. */
export async function withOtherIdents(
  ident: string,
  service: string,
  ask: () => Promise<string[]>,
): Promise<Omit<PersonFound, 'objekter'>> {
  try {
    const others = await currentWork.run(
      { callId: crypto.randomUUID(), deadline: Date.now() + PATIENCE_MS },
      ask,
    );
    return { identer: [...new Set([ident, ...others])], advarsel: null };
  } catch (error) {
    const advarsel = `${service} could not be asked for the person's other idents (${causeOf(error)}), so only this one was searched for`;
    return { identer: [ident], advarsel };
  }
}
