// A pass that has no `writer` compares: what it would still write, the old application has not done.

import type { Message } from '../../domain/arbeidsflyt/fate';
import type { NyMedGrunn, Patch } from '../../domain/arbeidsflyt/oppgave';
import { type Linje, villeEndret, villeOpprettet } from '../../domain/arbeidsflyt/tidslinje';
import { INTERNAL_TOPIC } from '../../store/arbeidsflyt/inbox';
import type { Postponed } from './contract';
import type { Pass } from './dependencies';

/** Waits for the newest message from Kafka, since a pass decides on all of them at once. */
export function postponed({ writer, messages, shadowDelayMs, clock }: Pass): Postponed | undefined {
  if (writer) return undefined;
  const received = messages.flatMap(({ mottatt, record }) =>
    record.topic === INTERNAL_TOPIC ? [] : Number(mottatt),
  );
  const waitMs = Math.max(0, ...received) + shadowDelayMs - clock().getTime();
  return waitMs > 0 ? { waitMs } : undefined;
}

export function noteInstead(
  pass: Pass,
  opprett: NyMedGrunn | undefined,
  endringer: { patch: Patch; grunn?: string }[],
): 'FERDIG' {
  if (opprett) pass.skrivinger.push(villeOpprettet(opprett));
  for (const { patch, grunn } of endringer) pass.skrivinger.push(villeEndret(patch, grunn));
  return 'FERDIG';
}

/** The messages that are kept, since they may call for what is unwritten. An event about an oppgave that is in order does not. */
export function stillOwed<M extends Message>(messages: M[], skrivinger: Linje[]): M[] {
  if (skrivinger.length === 0) return [];
  const owed = messages.filter(
    ({ melding }) =>
      melding?.kind !== 'oppgave' || skrivinger.some(({ oppgaveId }) => oppgaveId === melding.oppgaveId),
  );
  return owed.length > 0 ? owed : messages;
}
