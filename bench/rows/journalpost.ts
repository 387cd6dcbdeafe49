import { journalpostEvent } from '../../test/support/journalposter';
import { until } from '../../test/support/until';
import { caughtUp, compare, number, quiet, rateOf, service, takeTurns } from '../measure';
import { emptyWorkflows } from './kept';

const EVENTS = 200;

/** With OPPGAVE_MAX_PER_SECOND lifted, as it is in every test's world. */
export async function journalpost() {
  const world = await service({ FLOWS: 'arbeidsflyt' });
  const { sim, settings } = world;
  const empty = await emptyWorkflows(world);
  const echoesRead = await caughtUp(
    `${settings.KAFKA_GROUP_ID}-arbeidsflyt`,
    settings.TOPIC_OPPGAVE_HENDELSE!,
  );
  let next = 500_000_000;

  const rates = await takeTurns({
    async ours() {
      const ids = Array.from({ length: EVENTS }, () => `JOARK-${++next}`);
      const records = ids.map((key) => ({ key, value: JSON.stringify(journalpostEvent(sim, key)) }));
      const goal = sim.state.oppgave.sisteId + EVENTS;
      const rate = await rateOf(
        EVENTS,
        () => sim.producer.send(settings.TOPIC_JOURNALPOST!, records),
        () => sim.state.oppgave.sisteId === goal,
      );
      await until(echoesRead);
      await quiet(world.temporal, '"JournalpostWorkflow", "OppgaveWorkflow"');
      return rate;
    },
    async empty() {
      const rate = await rateOf(
        EVENTS,
        () => empty.ask({ type: 'SignalledStep', count: EVENTS, taskQueue: 'empty' }),
        () => true,
      );
      await quiet(world.temporal, '"SignalledStep"');
      return rate;
    },
  });
  const posts = sim.oppgaver.all().length;
  const calls = sim.faults.calls.filter(({ service }) => service !== 'entra').length;
  const { count: workflows } = await world.temporal.workflow.count('TaskQueue = "arbeidsflyt"');
  return [
    compare('200 journalpost events to JFRs', rates.ours, 'a signal and an empty activity', rates.empty, 0.9),
    {
      work: 'For each of them',
      ours: `${number(calls / posts)} calls, ${number(workflows / posts)} workflows`,
    },
  ];
}
