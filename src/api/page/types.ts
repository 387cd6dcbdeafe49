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
import type { planAnswer } from '../plans';
import type { problemDocument } from '../problem';

type Json<T> = T extends Date ? string : T extends object ? { [Key in keyof T]: Json<T[Key]> } : T;
type Of<Schema extends z.ZodType> = Json<z.output<Schema>>;

/** A filter as it is in an address, where every value is text. */
type Query<Schema extends z.ZodType> = { [Name in keyof z.output<Schema>]?: string };

export type List<Item> = ReturnType<typeof field.paged<Item>>;
export type Problem = Of<typeof problemDocument>;
export type TimelineLine = Of<typeof field.tidslinje>;
export type Plan = Of<typeof planAnswer>;

export type Overview = Of<typeof flyter.overview>;
export type Day = Of<typeof flyter.day>;

export type Hendelse = Of<typeof abonnent.eventSummary>;
export type HendelseDetails = Of<typeof abonnent.eventDetails>;
export type HendelseContent = Of<typeof abonnent.eventContent>;
export type NextOpening = Of<typeof abonnent.nextOpening>;
export type History = Of<typeof abonnent.history>;
export type PlanResult = Of<typeof abonnent.planResult>;
export type HendelseFilter = Query<typeof abonnent.filter>;
export type HendelsePlan = Of<typeof abonnent.bulkAnswer>;

export type Journalpost = Of<typeof journalpost.journalpost>;
export type JournalpostFilter = Query<typeof journalpost.filter>;
export type Difference = Of<typeof recipient.differences>;
export type RecipientDetails = Of<z.ZodObject<typeof recipient.detailFields>>;

export type Behandling = Of<typeof behandling.behandling>;
export type BehandlingFilter = Query<typeof behandling.filter>;

export type DeadLetter = Of<typeof deadLetters.deadLetter>;
export type WholeDeadLetter = Of<typeof deadLetters.withPayload>;
export type DeadLetterFilter = Query<typeof deadLetters.filter>;

export type AuditEntry = Of<typeof audit.entry>;

export interface Warned {
  advarsel: Of<typeof field.advarsel>;
}

/** A search by person has a list for each kind that the deployment keeps. */
export interface PersonFound extends Warned {
  hendelser?: List<Hendelse>;
  journalposter?: List<Journalpost>;
  behandlinger?: List<Behandling>;
}
