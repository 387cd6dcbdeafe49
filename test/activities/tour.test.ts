import { readFileSync } from 'node:fs';
import { toOsloDateTime } from '../../src/domain/dates';
import { abonnentKafkaIntake } from '../../src/ingest/abonnent/source';
import { loadEventTimeline as eventTimeline } from '../../src/store/abonnent/queries';
import { loadRecipientTimeline as postTimeline } from '../../src/store/arbeidsflyt/timeline';
import { MONDAY, oslo, TIDSREGLER } from '../support/hendelse';
import { journalfoering, openJfr, SPORING } from '../support/journalposter';
import { usePasses } from '../support/passes';
import { startSteps, type Steps } from '../support/steps';

// docs/tour.md calls its timelines real. These tests play its stories, and compare them with its `text` blocks.

const [death, annulledDeath, annulment, letter] = [
  ...readFileSync('docs/tour.md', 'utf8').matchAll(/```text\n([^`]*)\n```/g),
].map(([, block]) => block.replace(/\n +/g, ' '));

const at = (time: string) => oslo(`2026-03-02 ${time}`);
const shown = (lines: { tidspunkt: Date; tekst: string }[]) =>
  lines.map(({ tidspunkt, tekst }) => `${toOsloDateTime(tidspunkt).toFormat('HH:mm')}  ${tekst}`).join('\n');

describe('a death', () => {
  const [DEATH, ANNULMENT, dato] = ['7c1e52a9', 'f40b86d3', '2026-03-01'];
  let steps: Steps;
  beforeEach(async () => void (steps = await startSteps()));
  afterEach(() => steps.stop());

  async function receive(time: string, event: object) {
    steps.time.now = at(time);
    const { fnr, aktoerId } = steps.sim.folk.put({ fnr: '15412650015', doedsfall: [{ doedsdato: dato }] });
    const told = { type: 'DOED', opprettet: +steps.time.now, personidenter: [fnr, aktoerId], ...event };
    const source = abonnentKafkaIntake(
      new Map([['leesah', { setting: 'TOPIC_LEESAH', read: () => told as never }]]),
      {
        ...steps,
        workflows: { start: async () => undefined },
        timing: TIDSREGLER,
        clock: () => steps.time.now,
      },
    );
    await source.receive([
      { topic: 'leesah', partition: 0, offset: 0, timestamp: MONDAY, value: Buffer.of() },
    ]);
  }
  async function run(time: string, id: string) {
    steps.time.now = at(time);
    await steps.run(id);
  }
  const timeline = async (id: string) => shown(await eventTimeline(steps.sql, id));

  test('goes to FP-Sak as the tour says', async () => {
    await receive('09:00', { hendelseId: DEATH, endringstype: 'OPPRETTET', dato });
    await run('10:00', DEATH);
    expect(await timeline(DEATH)).toBe(death);
  });

  test('is annulled as the tour says', async () => {
    await receive('09:00', { hendelseId: DEATH, endringstype: 'OPPRETTET', dato });
    await receive('09:20', { hendelseId: ANNULMENT, endringstype: 'ANNULLERT', tidligereHendelseId: DEATH });
    await run('10:00', DEATH);
    await run('10:20', ANNULMENT);
    expect([await timeline(DEATH), await timeline(ANNULMENT)]).toEqual([annulledDeath, annulment]);
    expect(steps.sim.state.fpsak).toEqual({});
  });
});

describe('a letter', () => {
  const current = usePasses();

  test('keeps its oppgave as the tour says', async () => {
    const [{ p }, id] = [current, 'BID-30000001'];
    await p.send(id, { enhet: '4806' });
    p.time.now = at('10:15');
    await p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, { status: 'FERDIGSTILT' });
    await p.settle();
    p.time.now = at('11:00');
    await p.send(id, { enhet: '4812' });
    p.time.now = at('13:30');
    await p.send(id, {
      ...journalfoering(['2600001']),
      enhet: '4812',
      sporing: { ...SPORING, enhetsnummer: '4812' },
    });
    expect(shown(await postTimeline(p.sql, id))).toBe(letter);
  });
});
