import { StoredPositionTracker, offsetToResumeFrom } from '../../src/kafka/bookmarks';
import type { KafkaAdminQueries } from '../../src/kafka/brokers';
import type { CommittedOffset } from '../../src/kafka/offsets';
import type { Database } from '../../src/store/database';
import { kafkaPositionStore } from '../../src/store/kafka-positions';
import { createDatabase, uniqueName } from '../support/database';
import { sharedStack } from '../support/stack';

// What real brokers do only by bad luck. cluster.slow.ts and past.slow.ts have the rest.

const HOUR = 3_600_000;
const HOURLY = [1, 2, 3, 4, 5, 6].map((hour) => hour * HOUR);

let db: Database;
beforeAll(async () => {
  ({ db } = await createDatabase(sharedStack().postgres));
  await db.migrate();
});
afterAll(() => db.close());

/** A group that has read and committed six records in each of two partitions. A record is its timestamp. */
async function afterReading() {
  const groupId = uniqueName();
  const kafka = {
    logs: [[...HOURLY], [...HOURLY]] as (number | null)[][],
    commit: { offset: 6, generation: 0 } as CommittedOffset | undefined,
    /** Each is given once, in place of the first partition's true end. */
    staleEnds: [] as number[],
    asked: 0,
  };
  const brokers: Partial<KafkaAdminQueries> = {
    commits: async () =>
      new Map(kafka.logs.flatMap((_, i) => (kafka.commit ? [[`t/${i}`, kafka.commit]] : []))),
    async ranges() {
      if (++kafka.asked > 20) throw new Error('It spins');
      return kafka.logs.map(({ length }, partition) => ({
        topic: 't',
        partition,
        low: 0,
        high: kafka.staleEnds.shift() ?? length,
      }));
    },
    async offsetsAt(_, instant) {
      const first = kafka.logs[0].findIndex((time) => time !== null && time >= instant.getTime());
      return new Map([['t/0', first < 0 ? kafka.logs[0].length : first]]);
    },
    async fingerprintBefore({ partition, offset }) {
      const time = kafka.logs[partition][offset - 1];
      return time ? `${time}:1` : null;
    },
    isOutOfRange: async ({ partition, offset }) => offset > kafka.logs[partition].length,
  };
  const onRestore = jest.fn(async () => undefined);
  const store = kafkaPositionStore(db, groupId, onRestore);
  const bookmarks = new StoredPositionTracker(store, brokers as KafkaAdminQueries, {
    groupId,
    topics: ['t'],
    start: 'earliest',
  });
  await bookmarks.check();
  const row = (partition: number) => `gruppe = '${groupId}' AND kafka_partition = ${partition}`;
  return {
    kafka,
    bookmarks,
    onRestore,
    row,
    next: async () => offsetToResumeFrom((await bookmarks.check())[0]),
  };
}

const NEW = 6 * HOUR + 1;

test.each([
  ['is shorter', [...HOURLY.slice(0, 3), NEW], 3],
  ['is shorter, with nothing new yet', HOURLY.slice(0, 3), 3],
  ['is as long', [...HOURLY.slice(0, 3), NEW, NEW, NEW], 3],
  ['is longer', [...HOURLY.slice(0, 3), NEW, NEW, NEW, NEW], 3],
  ['has new records that waited for a leader', [...HOURLY.slice(0, 3), NEW - 120_000, NEW, NEW], 3],
  ['has new records whose times tell nothing', [...HOURLY.slice(0, 3), 1, 1, 1], 0],
  ['has only lost the last record to compaction', [...HOURLY.slice(0, 5), null, NEW], 6],
])('where it reads from when the partition %s, without a restore being noted', async (_, log, offset) => {
  const { kafka, next, onRestore } = await afterReading();
  kafka.logs[0] = log;
  expect(await next()).toBe(offset);
  // The commit from before the cut is still there, and now within range again.
  kafka.logs[0].push(NEW, NEW, NEW);
  expect(await next()).toBe(offset);
  expect(onRestore).not.toHaveBeenCalled();
});

test("a cut before this release's first commit is no restore", async () => {
  const { kafka, next, onRestore } = await afterReading();
  kafka.commit = { offset: 6 };
  kafka.logs[0] = [...HOURLY.slice(0, 3), NEW, NEW, NEW, NEW];
  expect(await next()).toBe(3);
  expect(onRestore).not.toHaveBeenCalled();
});

test('one low end offset changes nothing', async () => {
  const { kafka, bookmarks, next } = await afterReading();
  const before = (await bookmarks.check())[0].stored;
  kafka.staleEnds.push(2);
  expect(await next()).toBe(6);
  expect((await bookmarks.check())[0].stored).toEqual(before);
});

test('a new topic, which has no commit, is read whole however old its records are', async () => {
  const { kafka, next } = await afterReading();
  kafka.logs[0] = [1, 2];
  kafka.commit = undefined;
  expect(await next()).toBe(0);
});

test.each([
  ['from before the cut', { offset: 7, generation: 0 }],
  ['from after it, though that is behind the restored position', { offset: 5, generation: 1 }],
])('a cut hides no restore that is shown by a commit %s', async (_, commit) => {
  const { kafka, next, onRestore } = await afterReading();
  kafka.logs[0] = [...HOURLY.slice(0, 3), NEW, NEW, NEW, NEW];
  kafka.commit = commit;
  expect(await next()).toBe(3);
  expect(onRestore).toHaveBeenCalledTimes(1);
});

test('a vanished partition holds up no activity after a restore, and its row is written once', async () => {
  const { kafka, bookmarks, row } = await afterReading();
  kafka.logs.pop();
  await db.sql(`UPDATE kafka_posisjon SET neste_offset = 2, holdt_av = 'REGISTRY_HTTP_503' WHERE ${row(1)}`);
  await bookmarks.confirm();

  const version = () => db.sql(`SELECT xmin::text, holdt_av FROM kafka_posisjon WHERE ${row(1)}`);
  const released = await version();
  expect(released).toMatchObject([{ holdt_av: null }]);
  await bookmarks.check();
  expect(await version()).toEqual(released);
});
