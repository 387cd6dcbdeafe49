import { type Schema, Type } from 'avsc';
import express, { type Router } from 'express';
import { z } from 'zod';
import type { SimulatorOptions } from '../../local/simulator';
import type { SimPopulation } from '../../local/simulator/folk';
import { followKafkaTopics, type KafkaTopicFollower } from '../../local/simulator/follower';
import type { LeesahEvent } from '../../local/simulator/leesah';
import { LEESAH_AVRO_SCHEMA } from '../../local/simulator/leesah-schema';
import type { SimulatorState } from '../../local/simulator/state';
import { repeatUntilStopped } from '../../runtime/supervise';
import { leesahToFpMottakRow } from './payload';
import { SimFpMottakDatabase } from './tables';
import { SimFpMottakTaskRunner } from './tasks';

// A stand-in for fp-mottak, to rehearse the cut-over against. It follows fp-mottak's source of February 2026. It has
// a PostgreSQL database of its own, so the statements of the cut-over run as they will in production.

const WORK_EVERY_MS = 100;
/** A schema's id comes before the Avro in each record. */
const HEADER_BYTES = 5;

const settingsSchema = z.strictObject({
  /** Whether it has its Leesah consumer. Its tasks run either way. */
  running: z.boolean(),
  holdMs: z.int().nonnegative().default(5000),
});
export type SimFpMottakSettings = z.infer<typeof settingsSchema>;

interface Started {
  tables: SimFpMottakDatabase;
  tasks: SimFpMottakTaskRunner;
  follower: KafkaTopicFollower;
}

export class SimFpMottak {
  /** Every record on the topic, and the next offset that the consumer group is to read in each partition. */
  private readonly topic: { partition: number; offset: number; value: Buffer }[] = [];
  private readonly offsets = new Map<number, number>();
  private readonly settings: SimFpMottakSettings = { running: false, holdMs: 0 };
  private readonly stopping = new AbortController();
  private started?: Promise<Started>;
  private working?: Promise<void>;
  private turn: Promise<unknown> = Promise.resolve();
  private avro?: Type;

  /** The stand-in does nothing until somebody first switches it on. From then on it starts with the simulator. */
  constructor(
    private readonly options: SimulatorOptions,
    private readonly state: SimulatorState,
    private readonly folk: SimPopulation,
  ) {
    if (state.fpMottakSettings) void this.switch(state.fpMottakSettings);
  }

  /** A consumer that is switched off first reads what is on the topic, as if one had waited for a lag of 0. */
  async switch(settings: SimFpMottakSettings): Promise<void> {
    const isNew = !this.state.fpMottakSettings;
    await this.catchUp();
    // A consumer group that is new begins at the end of the topic.
    for (const { partition, offset } of isNew ? this.topic : []) this.offsets.set(partition, offset + 1);
    this.state.fpMottakSettings = Object.assign(this.settings, settings);
    await this.catchUp();
  }

  /** Resolves when the consumer, if it is on, has a lag of 0. */
  private async catchUp(): Promise<void> {
    await (await this.start()).follower.caughtUp();
    await this.inTurn((started) => this.consume(started));
  }

  router(): Router {
    const rewind = z.string().regex(/^--group fpmottak --topic \S+:\d+ --to-offset \d+$/);
    return express
      .Router()
      .put('/', async ({ body }, response) => {
        await this.switch(settingsSchema.parse(body));
        response.sendStatus(204);
      })
      .get('/database', async (_, response) => {
        const url = new URL((await this.start()).tables.url);
        url.password = '';
        response.type('text').send(url.href);
      })
      .post('/rewind', ({ body }, response) => {
        const [, , , place = '', , offset] = z.object({ arguments: rewind }).parse(body).arguments.split(' ');
        const [topic, partition] = place.split(':');
        if (this.settings.running) throw new Error('Offsets can be reset only while the group is inactive');
        if (topic !== this.options.leesahTopic) throw new Error('fp-mottak does not read that topic');
        this.offsets.set(Number(partition), Number(offset));
        response.sendStatus(204);
      })
      .post('/night', async (_, response) => {
        await this.inTurn(({ tables }) => tables.deleteOldRows());
        response.sendStatus(204);
      });
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    const started = await this.started?.catch(() => undefined);
    await this.working;
    await Promise.all([started?.tables.close(), started?.follower.close()]);
  }

  private start(): Promise<Started> {
    return (this.started ??= this.connect());
  }

  private async connect(): Promise<Started> {
    const { databaseUrl, kafka, leesahTopic } = this.options;
    if (!databaseUrl) throw new Error('This simulator has no PostgreSQL');
    const tables = await SimFpMottakDatabase.open(databaseUrl);
    const follower = await followKafkaTopics(kafka, [leesahTopic], (_, value, at) =>
      this.topic.push({ ...at, value }),
    );
    // The real one also runs the tasks that are due before its consumer has read what waits.
    this.working = repeatUntilStopped("fp-mottak's stand-in", WORK_EVERY_MS, this.stopping.signal, () =>
      this.inTurn((started) => this.runDueTasks(started).then(() => this.consume(started))),
    );
    return {
      tables,
      follower,
      tasks: new SimFpMottakTaskRunner(tables, this.folk, this.state.fpsak, this.settings),
    };
  }

  /** The stand-in has one connection, so it does one thing at a time. */
  private inTurn(work: (started: Started) => Promise<void>): Promise<void> {
    const done = this.turn.then(async () => {
      const started = await this.start();
      await started.tables.inTransaction(() => work(started));
    });
    this.turn = done.catch(() => undefined);
    return done;
  }

  private async runDueTasks({ tables, tasks }: Started): Promise<void> {
    for (const task of await tables.dueTasks()) {
      const [result] = await Promise.allSettled([tasks.run(task)]);
      await tables.endTask(task, result.status === 'fulfilled' ? 'FERDIG' : 'FEILET');
    }
  }

  private async consume({ tables, tasks }: Started): Promise<void> {
    this.avro ??= Type.forSchema(JSON.parse(LEESAH_AVRO_SCHEMA) as Schema);
    for (const { partition, offset, value } of this.settings.running ? this.topic : []) {
      if (offset < (this.offsets.get(partition) ?? 0)) continue;
      this.offsets.set(partition, offset + 1);
      const row = leesahToFpMottakRow(
        this.avro.fromBuffer(value.subarray(HEADER_BYTES)) as Required<LeesahEvent>,
      );
      if (!row || (await tables.find(row.hendelse_id))) continue;
      await tables.insert(row);
      await tasks.schedule(row);
    }
  }
}
