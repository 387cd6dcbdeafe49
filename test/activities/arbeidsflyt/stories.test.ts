import { readFileSync } from 'node:fs';
import { usePasses } from '../../support/passes';
import { type Ending, readStories, startStoryPlayer } from '../../support/stories';

const current = usePasses();
let player: Awaited<ReturnType<typeof startStoryPlayer>>;
beforeAll(async () => void (player = await startStoryPlayer(current.p)));
afterAll(() => player.stop());

const sortKey = ({ saksreferanse, journalpostId, oppgavetype, metadata }: Record<string, unknown>) =>
  [saksreferanse, journalpostId, oppgavetype, Object(metadata).SOKNAD_ID].join();
const inOrder = ({ open }: Ending) => open.toSorted((a, b) => sortKey(a).localeCompare(sortKey(b)));

/** A copy of an oppgave that had no label may be given one. */
function expectSame(left: Ending, wanted: Ending) {
  const open = inOrder(left).map((one, i) => ({ ...one, label: inOrder(wanted)[i]?.label && one.label }));
  expect({ open, closed: left.closed }).toEqual({ open: inOrder(wanted), closed: wanted.closed });
}

describe.each([
  ['journalpost', 'docs/arbeidsflyt.md'],
  ['behandling', 'docs/soknader.md'],
])("bidrag-arbeidsflyt's %s stories", (kind, page) => {
  const stories = readStories(kind);
  const agreeing = stories.filter(({ instead }) => !instead);

  test.each(agreeing.map((story) => [story.name, story] as const))('%s', async (_, story) => {
    expectSame(await player.play(story), story.original);
  });

  test.each(
    stories.flatMap((story) => (story.instead ? [[story.name, story.instead.why, story] as const] : [])),
  )('%s, unlike the original: %s', async (_, __, story) => {
    const left = await player.play(story);
    const { open, openOn, closed = left.closed } = story.instead!;
    if (open) expectSame(left, { open, closed });
    else
      expect([left.open.map(({ tildeltEnhetsnr }) => tildeltEnhetsnr), left.closed]).toEqual([
        openOn,
        closed,
      ]);
  });

  test(`${page} says how many end as they did in the original`, () => {
    expect(readFileSync(page, 'utf8')).toContain(`${agreeing.length} of ${stories.length} stories`);
  });
});
