import * as workflows from '../../src/workflows';
import { type Player, startPlayer } from './player';
import { STORIES } from './stories';

let player: Player;
beforeAll(async () => void (player = await startPlayer()));
afterAll(() => player.stop());

test('every workflow has stories', () => {
  expect(new Set(Object.values(STORIES).map(({ type }) => type))).toEqual(new Set(Object.keys(workflows)));
});

test('the workflows go as every story says', async () => {
  const results = await Promise.allSettled(Object.entries(STORIES).map((entry) => player.play(...entry)));
  expect(results.flatMap((result) => (result.status === 'rejected' ? result.reason.message : []))).toEqual(
    [],
  );
});

test('a story that the workflow does not follow is named, with the activity', async () => {
  const paused = STORIES['hendelse-paused'];
  await expect(player.play('new-step', { ...paused, usual: {} })).rejects.toThrow(
    'The story new-step, in act 1, has no answer for vurder',
  );
  await expect(
    player.play('ends-early', { ...paused, usual: { vurder: { utfall: 'UENDRET' } } }),
  ).rejects.toThrow('The story ends-early, in act 1, has answers left for sorter');
});
