import { z } from 'zod';
import {
  resolveJournalpostId,
  candidatePosts,
  parseJournalpostId,
  looksLikeIdent,
  type WrittenId,
} from '../../domain/arbeidsflyt/shared/journalpost-id';
import type { Post } from '../../domain/arbeidsflyt/journalpost/state';
import { stopPost, synchronisePost } from '../../store/arbeidsflyt/interventions';
import { knownPosts } from '../../store/arbeidsflyt/journalpost/owners';
import { listPosts, postSummary, type PostSummary } from '../../store/arbeidsflyt/journalpost/queries';
import { loadPost } from '../../store/arbeidsflyt/journalpost/stored';
import type { Sql } from '../../store/database';
import * as field from '../fields';
import type { PersonSearch } from '../person';
import type { Route } from '../route';
import { type RecipientApi, recipientRoutes, type RouteDependencies, sharedFilters } from './recipient';

const params = z.object({
  id: z
    .string()
    .meta({ description: 'The prefixed id, such as BID-30000001 or JOARK-500000001' })
    .transform((value, context) => {
      const id = parseJournalpostId(value.replace(/^\s*journalpost-/i, ''));
      if (!id || id.prefiks === 'BIF' || looksLikeIdent(id)) context.addIssue('must be BID-n or JOARK-n');
      return id as WrittenId;
    }),
});

export const journalpost = postSummary.meta({ id: 'Journalpost' });

export const filter = z.strictObject({
  journalpostId: field.optional(field.shortText.toUpperCase()),
  sporet: field.optional(field.flag),
  underveis: field.optional(field.flag),
  doble: field.optional(field.flag),
  utenJfr: field.optional(field.flag),
  ...sharedFilters,
});

export const journalpostSearch = (sql: Sql): PersonSearch => ({
  name: 'journalposter',
  summary: 'The journalposter that a person is gjelder of',
  item: journalpost,
  list: ({ identer }) => listPosts(sql, { identer }, { limit: field.MAX_PAGE }),
});

const JOURNALPOSTER: RecipientApi<Post, PostSummary, z.output<typeof filter>, WrittenId> = {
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
  filter,
  summary: journalpost,
  resolve: async (sql, id) =>
    resolveJournalpostId(id, await knownPosts(sql, candidatePosts(id)), 'oppgave') ?? undefined,
  list: listPosts,
  filterFor: (journalpostId) => ({ journalpostId }),
  idOf: ({ journalpostId }) => journalpostId,
  load: loadPost,
  peopleIn: ({ gjelder }) => ({
    ident: gjelder ? ('fnr' in gjelder ? gjelder.fnr : gjelder.aktoerId) : null,
  }),
  synchronise: synchronisePost,
  stop: stopPost,
};

export const journalpostRoutes = (dependencies: RouteDependencies): Route[] =>
  recipientRoutes(dependencies, JOURNALPOSTER);
