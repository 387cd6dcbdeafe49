// The writes that a rule can ask for, and how a recipient's state keeps track of them.

import { createHash } from 'node:crypto';
import type { NewOppgave, Oppgave, OppgavePatch } from './oppgave';

interface AnyWrite {
  /** The rest of the plan counts on this write, so a new plan is needed if Oppgave refuses it. */
  othersDependOnIt?: boolean;
}

export interface OppgaveCreation extends AnyWrite {
  oppgave: NewOppgave;
  /** Oppgave makes one oppgave for each uuid, however often it is asked. */
  uuid: string;
  /** For the timeline, which says "Made oppgave 700001 <purpose>. It is at enhet 4806, since <reason>". */
  purpose: string;
  reason: string;
  /** The id of the oppgave that it comes instead of. */
  replaces?: number;
}

export interface OppgaveUpdate extends AnyWrite {
  patch: OppgavePatch;
  reason?: string;
  /** For a patch that names an assignee: the patch to send instead if Oppgave refuses it. */
  unassigned?: OppgavePatch;
}

export type OppgaveWrite = OppgaveCreation | OppgaveUpdate;

/** Oppgave's answer to a write that has been made. It is the only proof that an oppgave is ours. */
export interface OppgaveWriteResult {
  /** The oppgave as it is now. */
  oppgave: Oppgave;
  /** Oppgave already had an oppgave for our uuid, from a call whose answer we never got. */
  isFromEarlierCall: boolean;
}

/** How a recipient's state records its writes. The outlet stores the result of each function. */
export interface OppgaveWriteRecorder<State, W extends OppgaveWrite> {
  /** Right before the call. This is all that we will know if the answer is lost. */
  intend(state: State, write: W): State;
  /** After the answer. */
  adopt(state: State, write: W, written: OppgaveWriteResult, now: Date): State;
}

/** A uuid that is the same for the same parts. */
export function deterministicUuid(...parts: (string | number)[]): string {
  const hex = createHash('sha256').update(JSON.stringify(parts)).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
