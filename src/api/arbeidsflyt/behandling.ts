import { z } from 'zod';
import type { OppgaveReader } from '../../clients/arbeidsflyt/oppgave';
import { reasonNotToCopyOppgave } from '../../domain/arbeidsflyt/behandling/copy';
import { behandlingKey, soknadAndBehandlingKeys, soknadKey } from '../../domain/arbeidsflyt/behandling/keys';
import { type BehandlingState, childIdentsInBehandling } from '../../domain/arbeidsflyt/behandling/state';
import { RECIPIENT_KINDS, recipientIdForOppgave } from '../../domain/arbeidsflyt/recipients';
import { findRecipientsBySoknadKeys } from '../../store/arbeidsflyt/behandling/owners';
import {
  behandlingSummarySchema,
  type BehandlingSummary,
  listBehandlinger,
} from '../../store/arbeidsflyt/behandling/queries';
import { loadBehandling } from '../../store/arbeidsflyt/behandling/stored';
import { enqueueInboxMessages } from '../../store/arbeidsflyt/inbox';
import {
  stopBehandlingIntervention,
  synchroniseBehandlingIntervention,
} from '../../store/arbeidsflyt/interventions';
import type { Sql } from '../../store/database';
import * as field from '../fields';
import { notifyTemporalBestEffort } from '../follow-up';
import type { SearchByPerson } from '../person';
import { HttpProblemError } from '../problem';
import { type DriftApiRoute, defineRoute } from '../route';
import {
  type RecipientRoutesDefinition,
  recipientRoutes,
  type RecipientRouteDependencies,
  recipientFilterFields,
} from './recipient';

/** An id has at most ten digits, so that a person's ident, which has more, is refused. */
const idNumber = field.wholeNumberSchema(9_999_999_999);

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

export const behandlingAnswerSchema = behandlingSummarySchema.meta({ id: 'Behandling' });

export const behandlingFilterSchema = z.strictObject({
  id: field.optionalFieldSchema(
    z.string().trim().regex(RECIPIENT_KINDS.behandling.id, 'must be behandling-n or soknad-n'),
  ),
  behandlingsid: field.optionalFieldSchema(idNumber),
  soknadsid: field.optionalFieldSchema(idNumber),
  sak: field.optionalFieldSchema(
    z
      .string()
      .trim()
      .regex(/^\d{1,10}$/, 'must be a saksnummer of up to 10 digits'),
  ),
  ferdig: field.optionalFieldSchema(field.booleanFieldSchema),
  stoppet: field.optionalFieldSchema(field.booleanFieldSchema),
  ...recipientFilterFields,
});

export const behandlingSearchByPerson = (sql: Sql): SearchByPerson => ({
  name: 'behandlinger',
  summary: 'The behandlinger with an open søknad about this child',
  item: behandlingAnswerSchema,
  list: ({ identer }) => listBehandlinger(sql, { identer }, { limit: field.MAX_PAGE_SIZE }),
});

const BEHANDLINGER: RecipientRoutesDefinition<
  BehandlingState,
  BehandlingSummary,
  z.output<typeof behandlingFilterSchema>,
  string[]
> = {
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
  filter: behandlingFilterSchema,
  summary: behandlingAnswerSchema,
  async resolve(sql, keys) {
    const owners = await findRecipientsBySoknadKeys(sql, keys);
    return keys.flatMap((key) => owners.get(key) ?? [])[0];
  },
  list(sql, { id, behandlingsid, soknadsid, ...rest }, paging) {
    const keys = [...new Set([...(id ? [id] : []), ...soknadAndBehandlingKeys(behandlingsid, [soknadsid])])];
    return listBehandlinger(sql, { ...rest, keys: keys.length > 0 ? keys : undefined }, paging);
  },
  filterFor: (id) => ({ id }),
  idOf: ({ id }) => id,
  load: loadBehandling,
  peopleIn(state) {
    const [ident = null, ...andreIdenter] = childIdentsInBehandling(state);
    return { ident, andreIdenter };
  },
  synchronise: synchroniseBehandlingIntervention,
  stop: stopBehandlingIntervention,
};

export function behandlingRoutes(
  dependencies: RecipientRouteDependencies,
  oppgaver: OppgaveReader,
): DriftApiRoute[] {
  const { db, workflows, clock } = dependencies;
  return [
    ...recipientRoutes(dependencies, BEHANDLINGER),
    defineRoute({
      method: 'post',
      path: '/oppgaver/{id}/gjenopprett',
      summary: 'Make one copy of a closed oppgave on a sak, however often this is called',
      params: z.object({ id: field.wholeNumberSchema(Number.MAX_SAFE_INTEGER) }),
      body: field.optionalReasonBodySchema,
      status: 202,
      answer: z.object({ oppgaveId: z.int() }),
      async handle({ params: { id }, audit }) {
        const oppgave = await oppgaver.get(id);
        if (!oppgave) throw new HttpProblemError(404, 'id: Oppgave has no such oppgave');
        const obstacle = reasonNotToCopyOppgave(oppgave);
        if (obstacle) throw new HttpProblemError(409, `Oppgave ${id} ${obstacle}`);
        const mottaker = recipientIdForOppgave(id);
        await db.transaction(async (sql) => {
          await enqueueInboxMessages(
            sql,
            [{ mottaker, melding: { kind: 'gjenopprett', oppgaveId: id } }],
            clock(),
          );
          await audit(sql, 'update', [{ objekt: mottaker, ident: oppgave.aktoerId ?? null }]);
        });
        await notifyTemporalBestEffort([[mottaker]], workflows.wake);
        return { oppgaveId: id };
      },
    }),
  ];
}
