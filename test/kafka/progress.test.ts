import { PartitionStallDetector } from '../../src/kafka/progress';

const LIMIT = 100;
const at = (offset: number, lag: number, partition = 0) => ({ topic: 't', partition, offset, lag });
const ours = () => true;

let progress: PartitionStallDetector;
beforeEach(() => {
  progress = new PartitionStallDetector(LIMIT);
  progress.observe([at(5, 1)], ours, 0);
});

function stalledAt(now: number, ...positions: ReturnType<typeof at>[]) {
  progress.observe(positions, ours, now);
  return progress.stalled;
}

test('an offset that stands still while the end grows is stalled after the limit, until it moves', () => {
  expect(stalledAt(LIMIT, at(5, 2))).toEqual([]);
  expect(stalledAt(LIMIT + 1, at(5, 3))).toEqual(['t/0']);
  expect(stalledAt(LIMIT + 2, at(6, 2))).toEqual([]);
});

test('a partition that moves does not hide one that does not', () => {
  stalledAt(0, at(5, 1), at(0, 9, 1));
  progress.tried({ topic: 't', partition: 1 }, 150);
  expect(stalledAt(200, at(5, 1), at(4, 5, 1))).toEqual(['t/0']);
  expect(progress.lag).toEqual([
    { topic: 't', partition: 0, lag: 1 },
    { topic: 't', partition: 1, lag: 5 },
  ]);
});

test('time spent with nothing to read does not count', () => {
  expect(stalledAt(1000, at(5, 0))).toEqual([]);
  expect(stalledAt(1000 + LIMIT, at(5, 1))).toEqual([]);
});

test('the limit counts from the last attempt', () => {
  progress.tried({ topic: 't', partition: 0 }, 1000);
  expect(stalledAt(1000 + LIMIT, at(5, 1))).toEqual([]);
  expect(stalledAt(1001 + LIMIT, at(5, 1))).toEqual(['t/0']);
});

test('time spent in an attempt that ended does not count, and is not given twice', () => {
  stalledAt(60, at(5, 1), at(0, 1, 1));
  progress.busy(10, 1000);
  expect(stalledAt(1090, at(5, 1), at(0, 1, 1))).toEqual([]);
  expect(stalledAt(1091, at(5, 1), at(0, 1, 1))).toEqual(['t/0']);
  expect(stalledAt(1101, at(5, 1), at(0, 1, 1))).toEqual(['t/0', 't/1']);
});

test("another replica's partition is not ours to answer for", () => {
  progress.observe([at(5, 1)], () => false, 1000);
  expect(progress.stalled).toEqual([]);
  expect(stalledAt(1000 + LIMIT, at(5, 1))).toEqual([]);
});

test('an outage of the broker clears what was known, and its time does not count', () => {
  expect(stalledAt(200, at(5, 1))).toEqual(['t/0']);
  progress.forget();
  expect(progress).toMatchObject({ lag: [], stalled: [] });
  expect(stalledAt(1000, at(5, 1))).toEqual([]);
});
