import fc from 'fast-check';
import { EVENT_TYPE_RULES } from '../../src/domain/abonnent/verification';
import type { Steps } from '../support/steps';
import { exportLine, importLines } from './export';

// The import's part in the random stories of test/activities/abonnent/aim.test.ts.

export const fpMottakAct = fc.record({
  do: fc.constant('fp-mottak'),
  pick: fc.nat(20),
  as: fc.constantFrom('SENDT', 'GROVSORTERT', 'MOTTATT'),
});

/** fp-mottak has had an event that nothing follows yet, and has sent it to the mother unless it still holds it. */
export async function importFromFpMottak(steps: Steps, story, id: string, as: string, drawn: Set<string>) {
  const event = story.chainOf(id).events.at(-1);
  if (event.hendelseId !== id || event.endringstype !== 'OPPRETTET' || story.called.has(id)) return;
  const { fpsak } = Object.values(EVENT_TYPE_RULES).find(
    ({ leesah }) => leesah.opplysningstype === event.opplysningstype,
  )!;
  const { aktoerId } = story.first.mor ?? story.first.person;
  const line = exportLine(event, as, { at: +steps.time.now, facts: { aktørIdForeldre: [aktoerId] } });
  if (as !== 'MOTTATT') {
    const fpsakId = `${fpsak.type}_${id}`;
    const told = JSON.parse(JSON.parse(line).payload)[fpsak.dato];
    steps.sim.state.fpsak[fpsakId] = {
      id: fpsakId,
      [fpsak.aktoerer]: [{ aktørId: aktoerId }],
      [fpsak.dato]: told,
    };
    story.called.add(id);
  }
  await importLines(steps, line);
  drawn.add(`fp-mottak: ${as}`);
}
