import pMap from 'p-map';
import { z } from 'zod';
import type { HttpClient } from './http';

/**
 * Up to this many idents are asked about one at a time. The bulk route is quicker, but it lets an employee's
 * enkelttilgang (a temporary access to one person) override the rules that protect that person.
 */
const MAX_ONE_BY_ONE = 20;
const MAX_PER_CALL = 1000;
const CONCURRENCY = 5;
/** When the check has failed on this many people and answered for nobody, it is down, and the rest are not tried. */
const MAX_FAILURES_WITHOUT_ANSWER = 50;

const bulkAnswer = z.object({ resultater: z.array(z.object({ brukerId: z.string(), status: z.int() })) });

/** 404 is a person whom PDL lacks, and who has no protection. Any other status is no verdict. */
const VERDICTS: Partial<Record<number, Verdict>> = { 204: 'allowed', 404: 'allowed', 403: 'refused' };

/** Any other 403 is about this application, and says nothing of the person. */
const refusal = z.object({ title: z.string().startsWith('AVVIST_') });

type Verdict = 'allowed' | 'refused';

export interface PersonAccessVerdicts {
  /** An ident that the check failed on has no verdict. */
  verdicts: Map<string, Verdict>;
  /** What went wrong, for each person that the check failed on. */
  failures: unknown[];
}

const chunks = (identer: string[], size: number): string[][] =>
  Array.from({ length: Math.ceil(identer.length / size) }, (_, i) => identer.slice(i * size, (i + 1) * size));

/** NAV's judge of who may see whom. Its kjerne rules protect addresses, NAV's own staff and the employee's family. */
export class TilgangsmaskinClient {
  constructor(private readonly http: HttpClient) {}

  /** Which of these people the employee may see. */
  async check(navIdent: string, identer: string[]): Promise<PersonAccessVerdicts> {
    const verdicts = new Map<string, Verdict>();
    const failures: unknown[] = [];
    const options = { concurrency: CONCURRENCY };

    const checkOne = (ident: string): Promise<unknown> =>
      this.askAboutOne(navIdent, ident).then(
        (verdict) => verdicts.set(ident, verdict),
        (error: unknown) => failures.push(error),
      );

    const checkGroup = async (group: string[]): Promise<unknown> => {
      if (verdicts.size === 0 && failures.length >= MAX_FAILURES_WITHOUT_ANSWER) return;
      if (group.length <= MAX_ONE_BY_ONE) return pMap(group, checkOne, options);
      for (const { brukerId, status } of await this.askAboutMany(navIdent, group).catch(() => []))
        if (VERDICTS[status]) verdicts.set(brukerId, VERDICTS[status]);
      // One person can fail a whole call, and two idents of one person may get one result between them.
      const unanswered = group.filter((ident) => !verdicts.has(ident));
      for (const half of chunks(unanswered, Math.ceil(group.length / 2))) await checkGroup(half);
    };

    await pMap(chunks(identer, MAX_PER_CALL), checkGroup, options);
    return { verdicts, failures };
  }

  /** An empty list is answered without a look at the employee, who need not exist. */
  async ping(): Promise<void> {
    await this.askAboutMany('Z990001', []);
  }

  private async askAboutMany(
    navIdent: string,
    identer: string[],
  ): Promise<z.infer<typeof bulkAnswer>['resultater']> {
    const path = `/api/v1/bulk/ccf/${encodeURIComponent(navIdent)}/KJERNE_REGELTYPE`;
    return (await this.http({ operation: 'bulk', path, json: identer })).read(bulkAnswer).resultater;
  }

  private async askAboutOne(navIdent: string, ident: string): Promise<Verdict> {
    const path = `/api/v1/ccf/kjerne/${encodeURIComponent(navIdent)}`;
    const reply = await this.http({ operation: 'kjerne', path, json: ident });
    if (reply.status === 403 && reply.peek(refusal)) return 'refused';
    reply.read(z.undefined());
    return 'allowed';
  }
}
