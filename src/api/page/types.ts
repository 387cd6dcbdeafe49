// The API's own types, as they are in JSON. Only types are imported, so none of the server is in the bundle.

import type { z } from 'zod';
import type * as abonnent from '../abonnent/schemas';
import type * as behandling from '../arbeidsflyt/behandling';
import type * as journalpost from '../arbeidsflyt/journalpost';
import type * as recipient from '../arbeidsflyt/recipient';
import type * as audit from '../audit';
import type * as deadLetters from '../dead-letters';
import type * as field from '../fields';
import type * as flyter from '../flows';
import type { planAnswerSchema } from '../plans';
import type { httpProblemSchema } from '../problem';

type Json<T> = T extends Date ? string : T extends object ? { [Key in keyof T]: Json<T[Key]> } : T;
type Of<Schema extends z.ZodType> = Json<z.output<Schema>>;

/** A filter as it is in an address, where every value is text. */
type Query<Schema extends z.ZodType> = { [Name in keyof z.output<Schema>]?: string };

export type PagedListJson<Item> = ReturnType<typeof field.toPageWithCursor<Item>>;
export type HttpProblemJson = Of<typeof httpProblemSchema>;
export type TimelineLineJson = Of<typeof field.timelineLineSchema>;
export type PlanJson = Of<typeof planAnswerSchema>;

export type FlowOverviewJson = Of<typeof flyter.flowOverviewSchema>;
export type DailyUtfallCountsJson = Of<typeof flyter.dailyUtfallCountsSchema>;

export type HendelseSummaryJson = Of<typeof abonnent.hendelseSummarySchema>;
export type HendelseDetailsJson = Of<typeof abonnent.hendelseDetailsSchema>;
export type HendelseContentJson = Of<typeof abonnent.hendelseContentSchema>;
export type NextOpeningHoursJson = Of<typeof abonnent.nextOpeningHoursSchema>;
export type TimelineAndChainJson = Of<typeof abonnent.timelineAndChainSchema>;
export type PlanResultJson = Of<typeof abonnent.planResultSchema>;
export type HendelseListQuery = Query<typeof abonnent.hendelseFilterSchema>;
export type HendelsePlanJson = Of<typeof abonnent.hendelsePlanAnswerSchema>;

export type JournalpostJson = Of<typeof journalpost.journalpostAnswerSchema>;
export type JournalpostListQuery = Query<typeof journalpost.journalpostFilterSchema>;
export type ShadowDifferenceJson = Of<typeof recipient.shadowDifferenceSchema>;
export type RecipientDetailsJson = Of<z.ZodObject<typeof recipient.recipientDetailFields>>;

export type BehandlingJson = Of<typeof behandling.behandlingAnswerSchema>;
export type BehandlingListQuery = Query<typeof behandling.behandlingFilterSchema>;

export type DeadLetterJson = Of<typeof deadLetters.deadLetterSummarySchema>;
export type DeadLetterWithPayloadJson = Of<typeof deadLetters.deadLetterWithPayloadSchema>;
export type DeadLetterListQuery = Query<typeof deadLetters.deadLetterFilterSchema>;

export type AuditEntryJson = Of<typeof audit.auditEntrySchema>;

export interface WithSearchWarning {
  advarsel: Of<typeof field.searchWarningSchema>;
}

/** A search by person has a list for each kind that the deployment keeps. */
export interface PersonSearchResultJson extends WithSearchWarning {
  hendelser?: PagedListJson<HendelseSummaryJson>;
  journalposter?: PagedListJson<JournalpostJson>;
  behandlinger?: PagedListJson<BehandlingJson>;
}
