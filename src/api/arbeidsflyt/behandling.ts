import { z } from 'zod';
import type { OppgaveApi } from '../../clients/arbeidsflyt/oppgave';
import { obstacleToCopy } from '../../domain/arbeidsflyt/behandling/copy';
import { behandlingKey, keysFor, soknadKey } from '../../domain/arbeidsflyt/behandling/keys';
import { type Behandling, identsIn } from '../../domain/arbeidsflyt/behandling/state';
import { RECIPIENT_KINDS, oppgaveRecipient } from '../../domain/arbeidsflyt/recipients';
import { ownersOfKeys } from '../../store/arbeidsflyt/behandling/owners';
import {
  behandlingSummary,
  type BehandlingSummary,
  listBehandlinger,
} from '../../store/arbeidsflyt/behandling/queries';
import { loadBehandling } from '../../store/arbeidsflyt/behandling/stored';
import { enqueue } from '../../store/arbeidsflyt/inbox';
import { stopBehandling, synchroniseBehandling } from '../../store/arbeidsflyt/interventions';
import type { Sql } from '../../store/database';
import * as field from '../fields';
import { followUp } from '../follow-up';
import type { PersonSearch } from '../person';
import { Problem } from '../problem';
import { type Route, route } from '../route';
import { type RecipientApi, recipientRoutes, type RouteDependencies, sharedFilters } from './recipient';

/** An id has at most ten digits, so that a person's ident, which has more, is refused. */
const idNumber = field.wholeNumber(9_999_999_999);

/** The keys that the id may mean, best first. */
const params = z.object({
  id: z
    .string()
    .meta({ description: 'behandling-n or soknad-n. A bare number is a behandlingsid, or else a søknadsid' })
    .transform((value, context) => {
      const [, kind, digits] =
        /^(?:(behandling|s[oø]knad)-)?([1-9]\d{0,9})$/.exec(value.trim().toLowerCase()) ?? [];
      if (!digits) context.addIssue('must be behandling-n, soknad-n or a number of up to 10 digits');
      const [behandling, soknad] = [behandlingKey(Number(digits)), soknadKey(Number(digits))];
      if (!kind) return [behandling, soknad];
      return [kind === 'behandling' ? behandling : soknad];
    }),
});

export const behandling = behandlingSummary.meta({ id: 'Behandling' });

export const filter = z.strictObject({
  id: field.optional(
    z.string().trim().regex(RECIPIENT_KINDS.behandling.id, 'must be behandling-n or soknad-n'),
  ),
  behandlingsid: field.optional(idNumber),
  soknadsid: field.optional(idNumber),
  sak: field.optional(
    z
      .string()
      .trim()
      .regex(/^\d{1,10}$/, 'must be a saksnummer of up to 10 digits'),
  ),
  ferdig: field.optional(field.flag),
  stoppet: field.optional(field.flag),
  ...sharedFilters,
});

export const behandlingSearch = (sql: Sql): PersonSearch => ({
  name: 'behandlinger',
  summary: 'The behandlinger with an open søknad about this child',
  item: behandling,
  list: ({ identer }) => listBehandlinger(sql, { identer }, { limit: field.MAX_PAGE }),
});

const BEHANDLINGER: RecipientApi<Behandling, BehandlingSummary, z.output<typeof filter>, string[]> = {
  path: '/behandlinger',
  summaries: {
    list: 'List the behandlinger that the service knows, without idents',
    details: "A behandling's søknader, their oppgaver, and its timeline. Audited",
    synchronise: 'Lift a stop, and reconcile it with bidrag-bbm and Oppgave now',
    stop: 'Make, move and hand over no oppgave for its present søknader until it is synchronised. Closes nothing',
  },
  problems: {
    notFound: 'id: no such behandling or søknad',
    finished: 'None of its søknader is being worked on',
  },
  params,
  filter,
  summary: behandling,
  async resolve(sql, keys) {
    const owners = await ownersOfKeys(sql, keys);
    return keys.flatMap((key) => owners.get(key) ?? [])[0];
  },
  list(sql, { id, behandlingsid, soknadsid, ...rest }, paging) {
    const keys = [...new Set([...(id ? [id] : []), ...keysFor(behandlingsid, [soknadsid])])];
    return listBehandlinger(sql, { ...rest, keys: keys.length > 0 ? keys : undefined }, paging);
  },
  filterFor: (id) => ({ id }),
  idOf: ({ id }) => id,
  load: loadBehandling,
  peopleIn(state) {
    const [ident = null, ...andreIdenter] = identsIn(state);
    return { ident, andreIdenter };
  },
  synchronise: synchroniseBehandling,
  stop: stopBehandling,
};

export function behandlingRoutes(dependencies: RouteDependencies, oppgaver: OppgaveApi): Route[] {
  const { db, workflows, clock } = dependencies;
  return [
    ...recipientRoutes(dependencies, BEHANDLINGER),
    route({
      method: 'post',
      path: '/oppgaver/{id}/gjenopprett',
      summary: 'Make one copy of a closed oppgave on a sak, however often this is called',
      params: z.object({ id: field.wholeNumber(Number.MAX_SAFE_INTEGER) }),
      body: field.withOptionalReason,
      status: 202,
      answer: z.object({ oppgaveId: z.int() }),
      async handle({ params: { id }, audit }) {
        const oppgave = await oppgaver.get(id);
        if (!oppgave) throw new Problem(404, 'id: Oppgave has no such oppgave');
        const obstacle = obstacleToCopy(oppgave);
        if (obstacle) throw new Problem(409, `Oppgave ${id} ${obstacle}`);
        const mottaker = oppgaveRecipient(id);
        await db.transaction(async (sql) => {
          await enqueue(sql, [{ mottaker, melding: { kind: 'gjenopprett', oppgaveId: id } }], clock());
          await audit(sql, 'update', [{ objekt: mottaker, ident: oppgave.aktoerId ?? null }]);
        });
        await followUp([[mottaker]], workflows.wake);
        return { oppgaveId: id };
      },
    }),
  ];
}
