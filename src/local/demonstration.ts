import { flowMayWrite } from '../domain/flow-state';
import type { FlowName } from '../domain/flow-names';
import { repeatUntilStopped, sleepUnlessStopped } from '../runtime/supervise';
import { Database, type Sql } from '../store/database';
import { loadFlowState } from '../store/flow-state';
import { startupGuideText, type StartupGuideFacts } from './guide';
import { followTimelines, printTimelineStep, type DemoTimelineStep } from './narrator';
import { type LocalStackConfig, arbeidsflytTopicsIfSimulated } from './plan';
import { holdSampleDeath, sendSampleBehandling } from './samples';
import type { Simulator } from './simulator';
import {
  annulledDeathDemoStory,
  birthDemoStory,
  letterDemoStory,
  type DemoStepPrinter,
  type DemoStory,
} from './stories';

const POLL_MS = 100;
const STORY_PATIENCE_MS = 30_000;

/** Steps of other subjects are left out, so that a story is told alone. */
function showWith(newSteps: () => Promise<DemoTimelineStep[]>, stop: AbortSignal): DemoStepPrinter {
  return async (kindsBySubject) => {
    const awaited = new Map(Object.entries(kindsBySubject));
    const deadline = Date.now() + STORY_PATIENCE_MS;
    while (awaited.size > 0 && Date.now() < deadline && !stop.aborted) {
      await sleepUnlessStopped(POLL_MS, stop);
      for (const step of (await newSteps()).filter(({ subject }) => subject in kindsBySubject)) {
        printTimelineStep(step);
        if (step.kind === awaited.get(step.subject)) awaited.delete(step.subject);
        else if (step.kind === 'FEILET' || step.isPutOff) return false;
      }
    }
    return awaited.size === 0;
  };
}

async function tell(stories: DemoStory[], show: DemoStepPrinter, stop: AbortSignal): Promise<void> {
  for (const [index, { opening, play, ending }] of stories.entries()) {
    if (stop.aborted) return;
    console.log(`\n${index + 1}. ${opening.join('\n   ')}`);
    console.log(
      `   ${(await play(show)) ? ending : 'This story has not ended yet. The drift page shows what it waits for.'}`,
    );
  }
}

/** The stories end as they are told only when the flow really writes. */
async function isWriting(sql: Sql, flyt: FlowName): Promise<boolean> {
  const state = await loadFlowState(sql, flyt);
  if (!flowMayWrite(state))
    console.log(
      `${flyt} is ${state.mode === 'SHADOW' ? 'a shadow' : 'paused'}, so its stories are left out.`,
    );
  return flowMayWrite(state);
}

/** Tells the stories, prints the guide, and from then on prints each step that the service takes. */
export async function runStartupDemo(
  plan: LocalStackConfig,
  simulator: Simulator | undefined,
  facts: StartupGuideFacts,
  stop: AbortSignal,
): Promise<void> {
  const { core, abonnent } = plan.config;
  const db = new Database({ url: core.DB_URL });
  const { sql } = db;
  const newSteps = await followTimelines(sql);

  const stories: DemoStory[] = [];
  let heldId: string | undefined;
  // Settings that point at a real environment must never get samples on its topics.
  if (simulator && abonnent?.KAFKA_SCHEMA_REGISTRY.startsWith(simulator.url)) {
    const register = { simulator, sql, settings: abonnent };
    heldId = await holdSampleDeath(register);
    if (await isWriting(sql, 'abonnent'))
      stories.push(birthDemoStory(register), annulledDeathDemoStory(register));
  }
  const { journalpost: [letterTopic] = [], behandling: [soknadTopic] = [] } =
    arbeidsflytTopicsIfSimulated(plan) ?? {};
  // The søknad has no story. It gives the drift page one to show.
  if (simulator && soknadTopic) await sendSampleBehandling(simulator, soknadTopic);
  if (simulator && letterTopic && (await isWriting(sql, 'arbeidsflyt')))
    stories.push(letterDemoStory(simulator, letterTopic));
  await tell(stories, showWith(newSteps, stop), stop);

  if (!stop.aborted) console.log(startupGuideText(plan, facts, heldId));
  await repeatUntilStopped('Showing the steps', 2 * POLL_MS, stop, async () =>
    (await newSteps()).forEach(printTimelineStep),
  );
  await db.close();
}
