// This folder shows on-call what the service does, through the log, metrics and traces. None of them may name a person.
// This file keeps track of which piece of work the running code belongs to, so that log lines and spans can carry its id.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Span } from '@opentelemetry/api';

/** The piece of work that the running code belongs to. */
export interface WorkContext {
  /** An event's or journalpost's id. It goes on every log line and outgoing call, and decides the trace id. */
  callId: string;
  /** The id that a message's producer gave it, for the log. */
  correlationId?: string;
  /** When outgoing calls must end, in epoch milliseconds: before Temporal gives the work to another worker. */
  deadline: number;
  /** The innermost span that is open, if tracing is on. */
  span?: Span;
}

export const currentWorkContext = new AsyncLocalStorage<WorkContext>();

/** Work that belongs to no event or journalpost, such as a request to the drift API. It gets a random id. */
export const newWorkContext = (): WorkContext => ({ callId: crypto.randomUUID(), deadline: Infinity });

export const currentOrNewWorkContext = (): WorkContext => currentWorkContext.getStore() ?? newWorkContext();

/** Runs a task whose outgoing calls must end within a time limit. */
export const runWithDeadline = <T>(ms: number, task: () => Promise<T>): Promise<T> =>
  currentWorkContext.run({ ...currentOrNewWorkContext(), deadline: Date.now() + ms }, task);
