import express, { type Router } from 'express';
import { z } from 'zod';
import { simulateOldJournalpostHandler, simulateOldBehandlingHandler } from './bidrag-arbeidsflyt';
import type { SimOppgaveStore } from './oppgave';
import type { SimulatorState } from './state';

/** Runs the stand-in for bidrag-arbeidsflyt, which arbeidsflyt takes over from. It is off until someone starts it. */
export class OldApplicationSimulator {
  private turn = Promise.resolve();

  constructor(
    private readonly state: SimulatorState,
    private readonly oppgaver: SimOppgaveStore,
  ) {}

  onJournalpost(value: Buffer): Promise<void> {
    return this.inTurn(() => simulateOldJournalpostHandler(value, this.oppgaver));
  }

  onBehandling(value: Buffer): Promise<void> {
    return this.inTurn(() => simulateOldBehandlingHandler(value, this.oppgaver, this.state));
  }

  /** One event at a time. One that cannot be read does nothing. */
  private inTurn(act: () => Promise<void>): Promise<void> {
    if (!this.state.bidragArbeidsflyt.running) return this.turn;
    return (this.turn = this.turn.then(act).catch(() => undefined));
  }

  router(): Router {
    const switched = z.strictObject({ running: z.boolean() });
    return express.Router().put('/bidrag-arbeidsflyt', ({ body }, response) => {
      this.state.bidragArbeidsflyt.running = switched.parse(body).running;
      response.sendStatus(204);
    });
  }
}
