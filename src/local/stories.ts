// The three stories that `npm start` tells. Each is a real run: its steps are read from the service's own timelines.
import { printTimelineStep, type DemoTimelineStep } from './narrator';
import {
  type SampleEventContext,
  sendSampleAnnulledDeath,
  sendSampleBirth,
  sendSampleJournalpost,
} from './samples';
import type { Simulator } from './simulator';

/** Prints the steps of the given subjects until each has had a step of the given kind. False if that does not happen soon. */
export type DemoStepPrinter = (kindsBySubject: Record<string, DemoTimelineStep['kind']>) => Promise<boolean>;

export interface DemoStory {
  opening: string[];
  /** Resolves to whether the story reached its ending. */
  play: (show: DemoStepPrinter) => Promise<boolean>;
  ending: string;
}

export const birthDemoStory = (register: SampleEventContext): DemoStory => ({
  opening: [
    'A child is born, and PDL, the population register, announces it.',
    'In production the event is held for an hour or more, in case PDL annuls it.',
  ],
  play: async (show) => show({ [await sendSampleBirth(register)]: 'SENDT' }),
  ending: "FP-Sak, the parental benefit system, now knows of the birth, and can adjust the parents' benefit.",
});

export const annulledDeathDemoStory = (register: SampleEventContext): DemoStory => ({
  opening: ['A death is registered by mistake, and PDL annuls it while the event is held.'],
  async play(show) {
    const { death, annulment } = await sendSampleAnnulledDeath(register);
    return show({ [death]: 'ERSTATTET', [annulment]: 'ANNULLERT_FOER_SENDING' });
  },
  ending: "FP-Sak never heard of the death, so nobody's benefit was touched.",
});

export const letterDemoStory = (simulator: Simulator, topic: string): DemoStory => ({
  opening: [
    'A letter about child maintenance is scanned, and becomes a journalpost in the archive.',
    "Until the letter is filed in a case, it must have an oppgave: a task in a caseworker's queue.",
  ],
  async play(show) {
    const id = await sendSampleJournalpost(simulator, topic);
    if (!(await show({ [id]: 'OPPRETTET' }))) return false;
    for (const oppgave of simulator.oppgaver
      .all()
      .filter(({ journalpostId }) => journalpostId && id.endsWith(journalpostId))) {
      const text = `Closes oppgave ${oppgave.id} by mistake, without filing the letter`;
      printTimelineStep({ time: new Date(), label: 'a caseworker', text });
      await simulator.oppgaver.change(oppgave.id, { status: 'FERDIGSTILT' });
    }
    return show({ [id]: 'GJENOPPRETTET' });
  },
  ending: 'The letter is in a queue again, and will not be forgotten.',
});
