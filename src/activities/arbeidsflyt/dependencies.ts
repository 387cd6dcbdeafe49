import { bidragClients, type BidragServices } from '../../clients/arbeidsflyt/bidrag';
import type { OppgaveApi } from '../../clients/arbeidsflyt/oppgave';
import type { SoknadServices } from '../../clients/arbeidsflyt/soknad';
import type { Context } from '../../domain/arbeidsflyt/shared/look-ups';
import type { OwnerDependencies } from '../../store/arbeidsflyt/behandling/owners';

/** What a recipient is given. It can read Oppgave, but only the outlet writes there. */
export interface Dependencies extends OwnerDependencies {
  oppgaver: OppgaveApi;
  bidrag: BidragServices;
  /** Absent without TOPIC_BEHANDLING. Søknadsoppgaver are then left alone. */
  soknader?: SoknadServices;
  exemptEnheter: readonly string[];
}

export const CONCURRENT_READS = 5;

/** For one decision, so that no answer from a Bidrag service is older than the oppgaver that were read. */
export function newContext({ bidrag, exemptEnheter, clock }: Dependencies): Context {
  const remarks = new Set<string>();
  return { ...bidragClients(bidrag, remarks), exemptEnheter, now: clock(), remarks, failures: [] };
}
