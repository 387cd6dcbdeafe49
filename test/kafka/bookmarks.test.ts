import { offsetToResumeFrom } from '../../src/kafka/bookmarks';

test.each([
  ['a commit that was not made', { offset: 50 }, 60, 50],
  ['a database that is behind', { offset: 50 }, 40, 40],
  ['offsets that Kafka has forgotten', undefined, 60, 60],
  ['a committed offset before the oldest record', { offset: 5 }, 60, 10],
  ['a commit from before records were replaced', { offset: 50, generation: 0 }, 60, 60],
])('where to read from, with %s', (_, commit, stored, offset) => {
  const partition = { topic: 't', partition: 0 };
  const marks = {
    low: 10,
    high: 100,
    commit,
    stored: { ...partition, offset: stored, fingerprint: null, generation: 1 },
  };
  expect(offsetToResumeFrom({ ...partition, ...marks })).toBe(offset);
});
