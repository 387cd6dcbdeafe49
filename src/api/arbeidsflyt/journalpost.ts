import { z } from 'zod';
import {
  resolveJournalpostId,
  candidateJournalpostIds,
  parseJournalpostId,
  looksLikePersonIdent,
  type UnresolvedJournalpostId,
} from '../../domain/arbeidsflyt/common/journalpost-id';
import type { JournalpostState } from '../../domain/arbeidsflyt/journalpost/state';
import {
  stopJournalpostIntervention,
  synchroniseJournalpostIntervention,
} from '../../store/arbeidsflyt/interventions';
import { findKnownJournalpostIds } from '../../store/arbeidsflyt/journalpost/owners';
import {
  listJournalposter,
  journalpostSummarySchema,
  type JournalpostSummary,
} from '../../store/arbeidsflyt/journalpost/queries';
import { loadJournalpost } from '../../store/arbeidsflyt/journalpost/stored';
import type { Sql } from '../../store/database';
import * as field from '../fields';
import type { SearchByPerson } from '../person';
import type { DriftApiRoute } from '../route';
import {
  type RecipientRoutesDefinition,
  recipientRoutes,
  type RecipientRouteDependencies,
  recipientFilterFields,
} from './recipient';

const params = z.object({
  id: z
    .string()
    .meta({ description: 'The prefixed id, such as BID-30000001 or JOARK-500000001' })
    .transform((value, context) => {
      const id = parseJournalpostId(value.replace(/^\s*journalpost-/i, ''));
      if (!id || id.prefiks === 'BIF' || looksLikePersonIdent(id))
        context.addIssue('must be BID-n or JOARK-n');
      return id as UnresolvedJournalpostId;
    }),
});

export const journalpostAnswerSchema = journalpostSummarySchema.meta({ id: 'Journalpost' });

export const journalpostFilterSchema = z.strictObject({
  journalpostId: field.optionalFieldSchema(field.shortTextSchema.toUpperCase()),
  sporet: field.optionalFieldSchema(field.booleanFieldSchema),
  underveis: field.optionalFieldSchema(field.booleanFieldSchema),
  doble: field.optionalFieldSchema(field.booleanFieldSchema),
  utenJfr: field.optionalFieldSchema(field.booleanFieldSchema),
  ...recipientFilterFields,
});

export const journalpostSearchByPerson = (sql: Sql): SearchByPerson => ({
  name: 'journalposter',
  summary: 'The journalposter that a person is gjelder of',
  item: journalpostAnswerSchema,
  list: ({ identer }) => listJournalposter(sql, { identer }, { limit: field.MAX_PAGE_SIZE }),
});

const JOURNALPOSTER: RecipientRoutesDefinition<
  JournalpostState,
  JournalpostSummary,
  z.output<typeof journalpostFilterSchema>,
  UnresolvedJournalpostId
> = {
  path: '/journalposter',
  summaries: {
    list: 'List the journalposter that the service knows, without idents',
    details: "A journalpost's state, open JFRs and timeline. Audited",
    synchronise: 'Track it, and reconcile it with bidrag-dokument and Oppgave now',
    stop: 'Make no JFR for it until it leaves mottatt or is synchronised. Closes nothing',
  },
  problems: {
    notFound: 'id: no such journalpost',
    finished: 'The journalpost is no longer mottatt in BID or FAR',
  },
  params,
  filter: journalpostFilterSchema,
  summary: journalpostAnswerSchema,
  resolve: async (sql, id) =>
    resolveJournalpostId(id, await findKnownJournalpostIds(sql, candidateJournalpostIds(id)), 'oppgave') ??
    undefined,
  list: listJournalposter,
  filterFor: (journalpostId) => ({ journalpostId }),
  idOf: ({ journalpostId }) => journalpostId,
  load: loadJournalpost,
  peopleIn: ({ gjelder }) => ({
    ident: gjelder ? ('fnr' in gjelder ? gjelder.fnr : gjelder.aktoerId) : null,
  }),
  synchronise: synchroniseJournalpostIntervention,
  stop: stopJournalpostIntervention,
};

export const journalpostRoutes = (dependencies: RecipientRouteDependencies): DriftApiRoute[] =>
  recipientRoutes(dependencies, JOURNALPOSTER);
