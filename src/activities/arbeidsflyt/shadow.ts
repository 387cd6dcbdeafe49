// A pass that has no `writer` compares: what it would still write, the old application has not done.

import type { NyMedGrunn, Patch } from '../../domain/arbeidsflyt/oppgave';
import { villeEndret, villeOpprettet } from '../../domain/arbeidsflyt/tidslinje';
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
