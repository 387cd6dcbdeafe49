import { AsyncLocalStorage } from 'node:async_hooks';
import type { Span } from '@opentelemetry/api';

/** The piece of work that the running code belongs to. */
export interface Work {
  /** An event's or journalpost's id. It goes on every log line and outgoing call, and decides the trace id. */
  callId: string;
  /** The id that a message's producer gave it, for the log. */
  correlationId?: string;
  /** When outgoing calls must end, in epoch milliseconds: before Temporal gives the work to another worker. */
  deadline: number;
  /** The innermost span that is open, if tracing is on. */
  span?: Span;
}

export const currentWork = new AsyncLocalStorage<Work>();

/** Work that no event or journalpost has given an id, such as a drift request. */
export const newWork = (): Work => ({ callId: crypto.randomUUID(), deadline: Infinity });

export const currentOrNewWork = (): Work => currentWork.getStore() ?? newWork();

/** Runs a task whose outgoing calls must end within a time limit. */
export const withinMs = <T>(ms: number, task: () => Promise<T>): Promise<T> =>
  currentWork.run({ ...currentOrNewWork(), deadline: Date.now() + ms }, task);
