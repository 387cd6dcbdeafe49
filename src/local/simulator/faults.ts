import { setTimeout } from 'node:timers/promises';
import type { RequestHandler } from 'express';
import { z } from 'zod';

export const injectedFaultSchema = z.strictObject({
  /** Answer with this status, and an error text that quotes the request, as real services do. */
  status: z.int().min(200).max(599).optional(),
  /** Wait this long first. */
  delayMs: z.int().min(0).max(120_000).optional(),
  /** `before`: cut the connection without acting. `after`: act, and lose the reply. */
  cut: z.enum(['before', 'after']).optional(),
  /** Only requests whose method and path, as in `POST /motta`, match this pattern. */
  only: z.string().optional(),
  /** End by itself after this many requests. */
  times: z.int().positive().optional(),
});

export type InjectedFault = z.infer<typeof injectedFaultSchema>;

export interface RecordedSimulatorCall {
  service: string;
  at: number;
  method: string;
  url: string;
  headers: Record<string, unknown>;
  body: unknown;
}

const KEPT_CALLS = 20_000;

/** Stands in front of each simulated service: notes its calls, and fails them on request. */
export class FaultInjector {
  readonly calls: RecordedSimulatorCall[] = [];
  /** How many requests to each service have met a fault. */
  readonly met: Record<string, number> = {};
  private readonly active = new Map<string, InjectedFault>();
  private readonly services = new Set<string>();

  has(service: string): boolean {
    return this.services.has(service);
  }

  set(service: string, fault: InjectedFault): void {
    this.active.set(service, { ...fault });
  }

  clear(service?: string): void {
    if (service) this.active.delete(service);
    else this.active.clear();
  }

  gate(service: string): RequestHandler {
    this.services.add(service);
    return async (request, response, next) => {
      const { method, originalUrl: url, headers } = request;
      const body: unknown = request.body;
      if (this.calls.push({ service, at: Date.now(), method, url, headers, body }) > KEPT_CALLS)
        this.calls.shift();

      const fault = this.active.get(service);
      if (!fault || !new RegExp(fault.only ?? '').test(`${method} ${request.path}`)) {
        next();
        return;
      }
      this.met[service] = (this.met[service] ?? 0) + 1;
      if (fault.times !== undefined && --fault.times === 0) this.clear(service);
      if (fault.delayMs) await setTimeout(fault.delayMs, undefined, { ref: false });

      if (fault.cut === 'before') return void request.socket.destroy();
      if (fault.status)
        return void response.status(fault.status).send(`Cannot handle ${JSON.stringify(body)}`);
      if (fault.cut === 'after') response.end = () => response.destroy();
      next();
    };
  }
}
