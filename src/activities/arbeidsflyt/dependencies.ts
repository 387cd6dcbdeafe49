import { createBidragLookUps, type BidragHttpClients } from '../../clients/arbeidsflyt/bidrag';
import type { OppgaveReader } from '../../clients/arbeidsflyt/oppgave';
import type { SoknadHttpClients } from '../../clients/arbeidsflyt/soknad';
import type { OppgaveDecisionContext } from '../../domain/arbeidsflyt/common/look-ups';
import type { RecipientRoutingDependencies } from '../../store/arbeidsflyt/behandling/owners';

/** What a recipient is given. It can read Oppgave, but only the outlet writes there. */
export interface RecipientDependencies extends RecipientRoutingDependencies {
  oppgaver: OppgaveReader;
  bidrag: BidragHttpClients;
  /** Absent without TOPIC_BEHANDLING. Søknadsoppgaver are then left alone. */
  soknader?: SoknadHttpClients;
  exemptEnheter: readonly string[];
}

export const MAX_CONCURRENT_OPPGAVE_READS = 5;

/** For one decision, so that no answer from a Bidrag service is older than the oppgaver that were read. */
export function newDecisionContext({
  bidrag,
  exemptEnheter,
  clock,
}: RecipientDependencies): OppgaveDecisionContext {
  const remarks = new Set<string>();
  return { ...createBidragLookUps(bidrag, remarks), exemptEnheter, now: clock(), remarks, failures: [] };
}
