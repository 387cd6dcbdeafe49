import { abonnentActivities } from '../../src/activities/abonnent/steps';
import { FpSakReadClient, FpSakDeliveryClient } from '../../src/clients/abonnent/fpsak';
import { PdlClient } from '../../src/clients/abonnent/pdl';
import { entraTokenSource } from '../../src/clients/entra';
import { httpClient } from '../../src/clients/http';
import { addMilliseconds, initialHold } from '../../src/domain/abonnent/waiting';
import { decodeLeesahRecord } from '../../src/ingest/abonnent/leesah';
import { toPersonhendelse } from '../../src/ingest/abonnent/personhendelse';
import { AvroReader } from '../../src/ingest/avro';
import { freePort } from '../../src/local/ports';
import { type Simulator, startSimulator } from '../../src/local/simulator';
import { simulatedTokenScope } from '../../src/local/simulator/entra';
import type { LeesahEvent } from '../../src/local/simulator/leesah';
import { LEESAH_AVRO_SCHEMA } from '../../src/local/simulator/leesah-schema';
import { createIdentHasher } from '../../src/store/abonnent/ident-hash';
import { insertHendelser } from '../../src/store/abonnent/intake';
import { createDatabase, uniqueName } from './database';
import { flowIn } from './flow-state';
import { MONDAY, TIDSREGLER } from './hendelse';
import { sharedStack } from './stack';

const TABLES = ['inngaaende_hendelse', 'hendelse_levering', 'hendelse_tidslinje'];

export async function startQuietSimulator() {
  return startSimulator({
    port: await freePort(),
    kafka: { brokers: [sharedStack().kafka] },
    leesahTopic: uniqueName(),
  });
}

/** A client for one of the simulated services, with tokens for it. */
export function httpTo(sim: Simulator, app: string, path: string) {
  const entra = { tokenEndpoint: `${sim.url}/rest/azuread/nais` };
  return httpClient(
    app.toUpperCase(),
    sim.url + path,
    entraTokenSource(entra, simulatedTokenScope(app), () => new Date()),
  );
}

/** The abonnent activities in this process, on a real database, with a clock that the test sets. */
export async function startSteps(database = createDatabase(sharedStack().postgres)) {
  const [sim, { db }] = await Promise.all([startQuietSimulator(), database]);
  await db.migrate();
  const hash = createIdentHasher('k'.repeat(32));
  const reader = AvroReader.from(LEESAH_AVRO_SCHEMA, 'opplysningstype');
  const time = { now: MONDAY };
  const flow = flowIn(db, 'abonnent', () => time.now);
  await flow.start({}, new Date(0));
  const woken: string[] = [];
  let offset = 0;
  const withoutTokens = ({ shadow = false } = {}) =>
    abonnentActivities({
      db,
      hash,
      timing: TIDSREGLER,
      clock: () => time.now,
      wake: async ({ hendelseId }) => void woken.push(hendelseId),
      pdl: new PdlClient(httpTo(sim, 'pdl', '/rest/api/pdl/graphql')),
      mottak: shadow ? null : new FpSakDeliveryClient(httpTo(sim, 'fpsak', '/fpsak')),
      fpsak: new FpSakReadClient(httpTo(sim, 'fpsak', '/fpsak')),
    });

  const activities = withoutTokens();

  return {
    sim,
    db,
    /* eslint-disable-next-line @typescript-eslint/no-explicit-any */
    sql: db.sql<any>,
    hash,
    time,
    flow,
    activities,
    /** The events whose workflows a step has woken. */
    woken,
    /** The same activities as a replica has them that has only just started. */
    withoutTokens,
    /** Stores an event as received now. */
    async receive(event: LeesahEvent) {
      const { value } = sim.leesah.encode({ opprettet: time.now.getTime(), ...event });
      const hendelse = toPersonhendelse(decodeLeesahRecord(reader, value)!);
      const { aarsak, til } = initialHold(hendelse.hendelseId, time.now, TIDSREGLER);
      const row = {
        offset: offset++,
        personHashes: hash(hendelse.personidenter),
        nesteKjoering: til,
        venterPaa: aarsak,
      };
      await insertHendelser(db.sql, [{ hendelse, ...row, isOnlyLink: false, tekst: 'Received' }], time.now);
      return hendelse.hendelseId;
    },
    /** Runs the steps as the workflow does. Gives the utfall, or the reason for a wait. */
    async run(id: string, steps: ('vurder' | 'sorter' | 'send')[] = ['vurder', 'sorter', 'send']) {
      for (const step of steps) {
        const result = await activities[step](id);
        if ('vent' in result) return result.vent.aarsak;
        if (result.utfall) return result.utfall;
      }
      return null;
    },
    /** Makes the flow a shadow, runs the steps, and gives the utfall. */
    async runAsShadow(id: string) {
      const shadow = withoutTokens({ shadow: true });
      await flow.start({ shadow: true });
      for (const step of ['vurder', 'sorter'] as const) await shadow[step](id);
      const result = await shadow.send(id);
      return result['utfall'];
    },
    /** Copies the events' tables. What it gives puts them back, and the flow is paused and continued as after a restore. */
    async backUp() {
      const copies = await Promise.all(
        TABLES.map((table) =>
          db.sql<{ rows: string }>(`SELECT coalesce(json_agg(t), '[]')::text AS rows FROM ${table} t`),
        ),
      );
      return async () => {
        await db.sql('DELETE FROM inngaaende_hendelse');
        for (const [i, table] of TABLES.entries()) {
          const insert = `INSERT INTO ${table} OVERRIDING SYSTEM VALUE SELECT * FROM json_populate_recordset(NULL::${table}, $1)`;
          await db.sql(insert, [copies[i][0].rows]);
        }
        await flow.restore();
        await flow.continue();
        time.now = addMilliseconds(time.now, 1);
      };
    },
    /** Begins again on Monday, with no events. */
    async reset() {
      await db.sql('DELETE FROM inngaaende_hendelse');
      await flow.startAnew();
      sim.faults.clear();
      woken.length = 0;
      time.now = MONDAY;
    },
    stop: () => Promise.all([sim.stop(), db.close()]),
  };
}

export type Steps = Awaited<ReturnType<typeof startSteps>>;
