import { resumeAt } from '../../src/kafka/bookmarks';

test.each([
  ['a new group', {}, 30],
  ['a committed offset', { committed: 50, stored: 60 }, 50],
  ['a database that is behind', { committed: 50, stored: 40 }, 40],
  ['one that is behind the oldest record', { committed: 50, stored: 5 }, 10],
  ['a start that was settled before records came', { stored: 20 }, 20],
  ['a topic that is made anew, and is shorter', { stored: 500 }, 10],
  ['one that has grown longer already', { stored: 60, start: 10 }, 10],
  ['an offset past the end', { committed: 500, stored: 500 }, 10],
])('where to read from, with %s', (_, marks, offset) => {
  expect(resumeAt({ low: 10, high: 100, start: 30, ...marks })).toBe(offset);
});
